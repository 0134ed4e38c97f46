"""What the weight of a response went on. A new cause needs a label here, and its part in `weights_by_cause`."""

from nazar_statusline.core import prices
from nazar_statusline.ledger.rows import Response

COMPACTIONS = "compactions"
REBUILDS = "rebuilds"
SUBAGENTS = "subagents"
UNKNOWN = "unknown"
LABELS = {
    REBUILDS: "cache rebuilds",
    SUBAGENTS: "subagents",
    "start": "start of the context",
    "results": "tool results",
    "prompts": "prompts and notices",
    "output": "the model's output",
    "advisor": "the advisor",
    COMPACTIONS: "compactions",
    UNKNOWN: "unknown causes",
}


def weights_by_cause(row: Response) -> dict[str, float]:
    """Return parts that add up to the response's weight."""
    if row.agent is not None:
        return {SUBAGENTS: row.weight}
    if row.message is None:  # the first version of the index kept only its counts
        return {UNKNOWN: row.weight}
    if row.read_start is None and row.input + row.written + row.read:
        return {"advisor": row.weight}
    parts = {
        REBUILDS: rebuild_weight(row),
        "start": prices.weight(row.model, row.fresh_start or 0, row.read_start or 0),
        "results": prices.weight(row.model, row.fresh_results or 0, row.read_results or 0),
        "prompts": prices.weight(row.model, row.fresh_prompts or 0, row.read_prompts or 0),
    }
    parts["output"] = max(0, round(row.weight - sum(parts.values()), 12))
    return parts


def rebuild_weight(row: Response) -> float:
    return prices.weight(row.model, min(row.lost or 0, row.input + row.written))
