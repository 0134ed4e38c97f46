"""The request that makes a compaction's summary. No transcript has it, so its tokens are estimated."""

from nazar_statusline.core.tokens import Tokens

SUMMARY_TOKENS = 8000  # what the model writes, in real sessions
_CONTEXT_A_SUMMARY_TOKEN = 10  # a small context has a small summary


def request_tokens(context: int, is_cold: bool, summary: int = SUMMARY_TOKENS) -> Tokens:
    """Return what the request is charged for. It sends the whole context, which a cold cache no longer holds."""
    output = min(summary, context // _CONTEXT_A_SUMMARY_TOKEN)
    if is_cold:
        return Tokens(input=context, output=output)
    return Tokens(read=context, output=output)
