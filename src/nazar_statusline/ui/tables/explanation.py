"""What is in a context, for a terminal."""

import time

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from nazar_statusline.api import Explanation, Rebuild, Subagents
from nazar_statusline.core import formats
from nazar_statusline.core.context.growth import OTHER, OUTPUT, PROMPTS, START
from nazar_statusline.system import timestamps

MEANINGS = {
    START: "system prompt, tools, memory files",
    OUTPUT: "the model's own, edits too",
    PROMPTS: "yours, skills and notices",
    OTHER: "of unknown origin",
}
_REBUILDS_LISTED = 5
NOTHING = "No response has come since this session began or was last compacted, so there is nothing to explain yet."


def sources(
    explanation: Explanation, cells: int, most: int | None = None, with_meanings: bool = True, with_parts: bool = True
) -> Table:
    table = Table.grid(padding=(0, 1))
    for justify in ("left", "left", "right", "right"):
        table.add_column(justify=justify, no_wrap=True, max_width=32)
    largest = max(source.tokens for source in explanation.sources)
    for source in explanation.sources[:most]:
        share = formats.percent(100 * source.tokens / (explanation.tokens or 1))
        drawn = bar(source.tokens / largest, cells)
        meaning = [Text(MEANINGS.get(source.name, ""), "dim")] * with_meanings
        table.add_row(Text(source.name), drawn, f"~{formats.count(source.tokens)}", share, *meaning)
        shows_parts = source.name == START and with_meanings and with_parts
        for part in explanation.start_parts if shows_parts else ():
            table.add_row(Text(f"  {part.name}", "dim"), "", Text(f"~{formats.count(part.tokens)}", "dim"))
            for file in explanation.memory_files if part.name == "memory files" else ():
                table.add_row(Text(f"    {file.name}", "dim"), "", Text(f"~{formats.count(file.tokens)}", "dim"))
    return table


def heaviest(explanation: Explanation, most: int | None = None, longest_target: int = 56) -> list[Text]:
    lines = []
    for result in explanation.heaviest[:most]:
        target = result.target or ""
        if len(target) > longest_target:  # a path is known by its end, and a command by its start
            if " " not in target:
                target = "…" + target[1 - longest_target :]
            else:
                target = target[: longest_target - 1] + "…"
        line = " ".join(filter(None, (result.tool, target, formats.count(result.tokens))))
        lines.append(Text(f"{line}, turn {result.turn}", no_wrap=True, overflow="ellipsis"))
    return lines


def bar(fraction: float, cells: int) -> Text:
    return Text("■" * max(1, round(cells * fraction)), "color(74)")


def fill(explanation: Explanation) -> str:
    """Describe the fill, as in "132k tokens in the context, 33% of 400k, ~235k left until compaction"."""
    parts = [f"{formats.count(explanation.tokens or 0)} tokens in the context"]
    if explanation.effective_window and explanation.context_pct is not None:
        parts.append(f"{formats.percent(explanation.context_pct)} of {formats.count(explanation.effective_window)}")
    if explanation.tokens_left is not None:
        parts.append(f"~{formats.count(explanation.tokens_left)} left until compaction")
    return ", ".join(parts)


def rewrote(tokens: int, cause: str, pause_seconds: float | None) -> str:
    """Describe a rebuild, as in "rewrote 312k after 1h48m idle"."""
    why = {
        "idle": f"after {formats.duration(pause_seconds or 0)} idle",
        "compaction": "after a compaction",
        "resume": "after a resume",
        "model": "on a change of model",
        "effort": "on a change of effort",
        "fast_mode_changed": "on a change of fast mode",
    }
    in_the_servers_words = f"({cause.replace('_', ' ')})"
    return f"rewrote {formats.count(tokens)} {why.get(cause, in_the_servers_words)}"


def subagents(count: int, kind: str | None) -> str:
    return " ".join(filter(None, (str(count), kind, "subagent" if count == 1 else "subagents")))


def clock(moment: float, with_day: bool = False) -> str:
    """Write a time. A weekday names a day only within the last week."""
    day = "%a" if time.time() - moment < 6 * formats.DAY else "%b %d"
    return time.strftime(f"{day} %H:%M" if with_day else "%H:%M", time.localtime(moment))


def whole(explanation: Explanation, title: str) -> list[RenderableType]:
    parts: list[RenderableType] = [Text(title, "bold"), NOTHING]
    if explanation.tokens:
        parts = [Text(f"{title}: {fill(explanation)}", "bold")]
        parts += [
            Text("The total is exact. The shares of this context are estimates.", "dim"),
            "",
            sources(explanation, 20),
        ]
    sections = {
        "Heaviest results": heaviest(explanation),
        "Read again and again": [
            Text(f"{one.target} {one.reads} times, ~{formats.count(one.tokens)}") for one in explanation.rereads
        ],
        "Subagents, outside this context": list(map(_used_by, explanation.subagents)),
        "Cache rebuilds, where the conversation was sent again": _rebuilds(explanation.rebuilds),
    }
    for heading, lines in sections.items():
        parts += ["", Text(heading, "bold"), *(Text("  ") + line for line in lines)] if lines else []
    return parts + (["", *map(Text, explanation.advice)] if explanation.advice else [])


def _used_by(group: Subagents) -> Text:
    used = f"{formats.count(group.tokens)} tokens, {formats.share(group.share)} of all that the session has used"
    return Text(f"{subagents(group.count, group.type)}: {used}")


def _rebuilds(rebuilds: tuple[Rebuild, ...]) -> list[Text]:
    largest = sorted(rebuilds, key=lambda rebuild: -rebuild.tokens)
    lines = []
    for rebuild in sorted(largest[:_REBUILDS_LISTED], key=rebuilds.index):
        moment = timestamps.read(rebuild.time)
        when = f"{clock(moment, with_day=True)}, " if moment else ""
        lines.append(
            Text(f"{when}turn {rebuild.turn}: {rewrote(rebuild.tokens, rebuild.cause, rebuild.pause_seconds)}")
        )
    if rest := largest[_REBUILDS_LISTED:]:
        lines.append(Text(f"and {len(rest)} more, of {formats.count(sum(one.tokens for one in rest))} together", "dim"))
    return lines
