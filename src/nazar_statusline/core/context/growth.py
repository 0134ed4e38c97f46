"""What made a context grow from one response to the next.

The growth less the model's own output is shared among what came between the two, by its length. No transcript counts
the tokens of a single result, so each share is an estimate.
"""

START = "start"
OUTPUT = "output"
PROMPTS = "prompts"
OTHER = "other"
IMAGE_CHARACTERS = 6000
_OVERHEAD = 100  # of each result
# Text runs at 2 to 3 characters a token. Growth beyond 1.5, with some slack, cannot have come from it.
_DENSEST_CHARACTERS = 1.5
_SLACK_TOKENS = 300
_USUAL_CHARACTERS = 2.5


def own_output(output: int, uncounted_characters: int) -> int:
    """Return the tokens that the model wrote. Older clients never write the real count, so the text stands in."""
    return max(output, int(uncounted_characters / _USUAL_CHARACTERS))


def shares(tokens: int, lengths: list[int]) -> list[int]:
    """Return how many of these tokens each text of such a length accounts for."""
    characters = sum(lengths)
    overhead = _OVERHEAD * len(lengths)
    shared = min(tokens, int(characters / _DENSEST_CHARACTERS) + overhead + _SLACK_TOKENS)
    return [shared * (length + _OVERHEAD) // (characters + overhead) for length in lengths]
