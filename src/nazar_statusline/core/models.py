"""The many spellings of one model's id."""

from __future__ import annotations

FAMILIES = ("fable", "haiku", "mythos", "opus", "sonnet")


def without_window(model_id: str) -> str:
    """Drop a suffix such as `[1m]`, which names a window and no model."""
    return model_id.partition("[")[0]


def plain_name(model_id: str) -> str:
    """Return the one name of a model, without its window, date, revision, region or cloud.

    `claude-opus-4-1[1m]`, `claude-opus-4-1@20250805`, `anthropic/claude-4.1-opus` and
    `us.anthropic.claude-opus-4-1-20250805-v1:0` all give `claude-opus-4-1`.
    """
    name = without_window(model_id).lower().rpartition("/")[2].rpartition("anthropic.")[2]
    name = name.partition("@")[0].partition(":")[0]
    if not name.startswith("claude-"):
        return name
    parts = name.replace(".", "-").split("-")[1:]
    while len(parts) > 1 and _is_suffix(parts[-1]):
        parts.pop()
    is_third_generation = parts[0] == "3"  # only that one has its number before its family
    if parts[-1] in FAMILIES and not is_third_generation:
        parts.insert(0, parts.pop())
    return "-".join(["claude", *parts])


def _is_suffix(part: str) -> bool:
    is_date = len(part) == 8 and part.isdigit()
    is_revision = part.startswith("v") and part[1:].isdigit()
    return is_date or is_revision or part in ("latest", "0", "thinking")


def shown_name(name: str) -> str:
    """Cut a cloud's address for a model down to the model. Any other name stays as it is."""
    if name.startswith("arn:") or "anthropic.claude" in name:
        return plain_name(name) or "Bedrock"
    return name


def family(model_id: str | None) -> str:
    """Return a name such as `Opus`. Another vendor's model keeps its own."""
    name = (model_id or "unknown").lower()
    return next((family.capitalize() for family in FAMILIES if family in name), name)


def is_same(first: str | None, second: str | None) -> bool:
    """Return False only if both are known and differ."""
    if not first or not second or first == second:
        return True
    return plain_name(first) == plain_name(second)


def is_claude(model_id: str) -> bool:
    """Tell Anthropic's models from those of other vendors, which the client can be pointed at."""
    name = model_id.lower()
    return any(word in name for word in ("claude", *FAMILIES))
