"""The one error that is meant for the user."""


class Refusal(Exception):
    """An error for the user, whose message names the cause and the way out."""
