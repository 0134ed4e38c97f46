"""What the weight of a response went on. A new cause needs a label here, and its part in `split_by_cause`."""

from collections.abc import Callable
from functools import partial

from nazar_statusline.core import prices
from nazar_statusline.ledger.rows import Response

COMPACTIONS = "compactions"
REBUILDS = "rebuilds"
START = "start"
SUBAGENTS = "subagents"
UNKNOWN = "unknown"
LABELS = {
    REBUILDS: "cache rebuilds",
    SUBAGENTS: "subagents",
    START: "start of the context",
    "results": "tool results",
    "prompts": "prompts and notices",
    "output": "the model's output",
    "advisor": "/advisor",
    COMPACTIONS: "compactions",
    UNKNOWN: "unknown causes",
}


MEANINGS = {
    REBUILDS: "conversations sent again in full",
    START: "system prompt, tools, memory files",
    "results": "files read, commands' output",
    "advisor": "a second model that Claude consults",
}


def weights_by_cause(row: Response) -> dict[str, float]:
    return split_by_cause(row, row.weight, partial(prices.weight, row.model))


def split_by_cause(row: Response, whole: float, use_of: Callable[[int, int], float]) -> dict[str, float]:
    """Return parts that add up to what the response used. `use_of` measures so many fresh and read tokens."""
    if row.agent is not None:
        return {SUBAGENTS: whole}
    if row.message is None:  # the first version of the index kept only its counts
        return {UNKNOWN: whole}
    if row.read_start is None and row.input + row.written + row.read:
        return {"advisor": whole}
    parts = {
        REBUILDS: use_of(min(row.lost or 0, row.input + row.written), 0),
        START: use_of(row.fresh_start or 0, row.read_start or 0),
        "results": use_of(row.fresh_results or 0, row.read_results or 0),
        "prompts": use_of(row.fresh_prompts or 0, row.read_prompts or 0),
    }
    parts["output"] = max(0, round(whole - sum(parts.values()), 12))
    return parts


def rebuild_weight(row: Response) -> float:
    return prices.weight(row.model, min(row.lost or 0, row.input + row.written))
