"""What is in a context, for a terminal."""

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from nazar_statusline.api import Explanation
from nazar_statusline.core import formats
from nazar_statusline.core.attribution import OTHER, OUTPUT, PROMPTS, START

_MEANINGS = {
    START: "there at the first response",
    OUTPUT: "the model's own, edits too",
    PROMPTS: "yours, skills and notices",
    OTHER: "not explained by any text",
}
NOTHING = "No response has come since this session began or was last compacted, so there is nothing to explain yet."


def sources(explanation: Explanation, cells: int, most: int | None = None, with_meanings: bool = True) -> Table:
    table = Table.grid(padding=(0, 1))
    for justify in ("left", "left", "right", "right"):
        table.add_column(justify=justify, no_wrap=True, max_width=32)
    largest = max(source.tokens for source in explanation.sources)
    for source in explanation.sources[:most]:
        share = formats.percent(100 * source.tokens / (explanation.tokens or 1))
        drawn = Text("■" * max(1, round(cells * source.tokens / largest)), "color(74)")
        meaning = [Text(_MEANINGS.get(source.name, ""), "dim")] * with_meanings
        table.add_row(Text(source.name), drawn, f"~{formats.count(source.tokens)}", share, *meaning)
        for part in explanation.start_parts if source.name == START and with_meanings else ():
            table.add_row(Text(f"  {part.name}", "dim"), "", Text(f"~{formats.count(part.tokens)}", "dim"))
    return table


def heaviest(explanation: Explanation, most: int | None = None, longest_target: int = 56) -> list[Text]:
    lines = []
    for result in explanation.heaviest[:most]:
        target = result.target or ""
        if len(target) > longest_target:  # a path is known by its end, and a command by its start
            target = "…" + target[1 - longest_target :] if " " not in target else target[: longest_target - 1] + "…"
        line = " ".join(filter(None, (result.tool, target, formats.count(result.tokens))))
        lines.append(Text(f"{line}, turn {result.turn}", no_wrap=True, overflow="ellipsis"))
    return lines


def whole(explanation: Explanation, title: str) -> list[RenderableType]:
    if not explanation.tokens:
        return [Text(title, "bold"), NOTHING]
    parts: list[RenderableType] = [Text(f"{title}: {formats.count(explanation.tokens)} tokens in the context", "bold")]
    parts += [Text("The total is exact. Each share of it is an estimate.", "dim"), "", sources(explanation, 20)]
    if explanation.heaviest:
        parts += ["", Text("Heaviest results", "bold"), *(Text("  ") + line for line in heaviest(explanation))]
    if explanation.rereads:
        parts += ["", Text("Read again and again", "bold")]
        parts += [
            Text(f"  {one.target} {one.reads} times, ~{formats.count(one.tokens)}") for one in explanation.rereads
        ]
    return parts
