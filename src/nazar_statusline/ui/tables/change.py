"""What changed between two periods, in words."""

import time

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from nazar_statusline.core import formats, models
from nazar_statusline.core.change import ACTIVITY, MODELS
from nazar_statusline.explain.change import ChangeAnswer, StartStep, length_in_words
from nazar_statusline.history.queries import causes
from nazar_statusline.savings.requests import QUOTA

_WORTH_A_ROW = 0.01
_SHRUNK_FROM = 0.8
_OF_A_PROMPT = {  # when it rose, and when it fell
    causes.REBUILDS: (
        "More went on sending conversations again in full (cache rebuilds).",
        "Less went on sending conversations again in full (cache rebuilds).",
    ),
    causes.SUBAGENTS: ("Subagents did more for each prompt.", "Subagents did less for each prompt."),
    causes.START: (
        "Each prompt paid more for what sessions start with.",
        "Each prompt paid less for what sessions start with.",
    ),
    "results": ("Each prompt carried more tool results.", "Each prompt carried fewer tool results."),
    "prompts": ("Prompts and notices were longer.", "Prompts and notices were shorter."),
    "output": ("Claude wrote more for each prompt.", "Claude wrote less for each prompt."),
    "advisor": ("Claude consulted a second model more (/advisor).", "Claude consulted a second model less (/advisor)."),
    causes.COMPACTIONS: ("Compacting took more.", "Compacting took less."),
    causes.UNKNOWN: ("More work of which only the counts are left.", "Less work of which only the counts are left."),
}


def heading(answer: ChangeAnswer) -> str:
    if answer.change is None:
        return f"Too little history to compare: {answer.lacking}."
    before = f"in the {length_in_words(answer.scope.until - answer.scope.since)} before"
    verb, what = ("used", " quota") if answer.basis == QUOTA else ("spent", "")
    if abs(answer.change) < 0.005:
        return f"You {verb} as much{what} as {before}."
    return f"You {verb} {abs(answer.change):.0%} {'more' if answer.change > 0 else 'less'}{what} than {before}."


def rows(answer: ChangeAnswer) -> list[tuple[str, str]]:
    """Return each part in points of the earlier use, with its sentence. The last row makes them add up."""
    shown = {name: part for name, part in answer.parts.items() if abs(part) >= _WORTH_A_ROW}
    found = [(round(100 * part), _sentence(answer, name, part > 0)) for name, part in shown.items()]
    if rest := round(100 * (answer.change or 0)) - sum(points for points, _ in found):
        found.append((rest, "Smaller changes, and rounding."))
    return [(f"{points:+}", sentence) for points, sentence in found]


def _sentence(answer: ChangeAnswer, name: str, has_risen: bool) -> str:
    before, now = answer.before, answer.now
    if name == ACTIVITY:
        return f"You sent {'more' if has_risen else 'fewer'} prompts: {now.use.prompts}, from {before.use.prompts}."
    if name == MODELS:
        return _models(answer, has_risen)
    if name == causes.START and before.usual_start and now.usual_start:
        step = _step_with_the_start(answer)
        earlier, later = (step.before, step.after) if step else (before.usual_start, now.usual_start)
        if abs(later - earlier) > earlier / 20 and (later > earlier) == has_risen:
            said = f"Sessions start {_size_in_words(earlier, later)}."
            return f"{said} {_since(step)}" if step else said
    return _OF_A_PROMPT[name][not has_risen]


def _step_with_the_start(answer: ChangeAnswer) -> StartStep | None:
    """Return the largest step that goes the way of the part for the start, if that part has a row."""
    part = answer.parts.get(causes.START, 0)
    fitting = [step for step in answer.steps if abs(part) >= _WORTH_A_ROW and (step.after > step.before) == (part > 0)]
    if not (answer.before.usual_start and answer.now.usual_start):
        return None
    return max(fitting, key=lambda step: abs(step.after - step.before), default=None)


def _models(answer: ChangeAnswer, has_risen: bool) -> str:
    before, now = answer.before.by_family, answer.now.by_family
    gains = {family: now[family] / (now.total() or 1) - before[family] / (before.total() or 1) for family in now}
    family = max(gains, key=gains.__getitem__, default=None)
    if family and gains[family] >= _WORTH_A_ROW:
        return f"More of the work ran on {family}."
    return f"The work ran on {'dearer' if has_risen else 'cheaper'} models."


def _size_in_words(before: int, after: int) -> str:
    return f"{'larger' if after > before else 'smaller'}: {formats.count(after)} tokens, from {formats.count(before)}"


def _since(step: StartStep) -> str:
    day = time.localtime(step.time)
    came_with = [f"Claude Code {step.version}"] if step.version and step.is_new_version else []
    came_with += [models.plain_name(step.model)] if step.model else []
    said = f"Since {time.strftime('%a', day)} {day.tm_mday} {time.strftime('%b', day)} in {step.project}"
    return f"{said}, with {' and '.join(came_with)}." if came_with else f"{said}."


def notes(answer: ChangeAnswer) -> list[str]:
    """Return what stands beside the parts: further steps, and a change in the windows themselves."""
    told = _step_with_the_start(answer)
    found = [
        f"Sessions start {_size_in_words(step.before, step.after)}. {_since(step)}"
        for step in answer.steps
        if step != told
    ]
    if answer.window_size and answer.window_size <= _SHRUNK_FROM:
        fits = f"~{answer.window_size:.0%} of the work fits in that did before"
        found.append(
            f"Apart from that, your 5h windows have shrunk: {fits}. A lower limit does that, or use elsewhere."
        )
    return found


def whole(answer: ChangeAnswer) -> list[RenderableType]:
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", no_wrap=True)
    for points, sentence in rows(answer):
        table.add_row(points, Text(sentence))
    parts: list[RenderableType] = [Text(heading(answer), "bold")]
    if table.row_count:
        parts += ["", table]
    if said := notes(answer):
        parts += ["", *map(Text, said)]
    return parts
