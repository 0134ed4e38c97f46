"""The one error that is meant for the user."""


class Refusal(Exception):
    """Its message names the cause and the way out."""
