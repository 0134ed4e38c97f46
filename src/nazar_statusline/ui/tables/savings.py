"""What would have saved, in words."""

import time

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from nazar_statusline.core import formats
from nazar_statusline.savings.answer import FEWEST_REQUESTS, SavingsAnswer, Trial
from nazar_statusline.savings.options import COMPACT_EARLIER, FRESH_START, NOT_COUNTED, Saving, command_for
from nazar_statusline.savings.requests import QUOTA

TRADE_OFFS = "These trade quality, which cannot be measured. So they are advice only, and in no total above."


def basis(answer: SavingsAnswer) -> str:
    return "quota" if answer.basis == QUOTA else "dollars"


def notes(answer: SavingsAnswer) -> list[str]:
    if not answer.has_enough_history:
        had = formats.plural(answer.requests, "request")
        return [f"Too little history to tell: this period has {had}, and it takes {FEWEST_REQUESTS}."]
    if not answer.savings:
        if answer.trials:
            return ["What you have applied is the only setting worth changing."]
        if answer.trade_offs:
            return ["No setting would have saved 3% or more."]
        return ["Nothing worth changing: no option would have saved 3% or more."]
    summary = " ".join(filter(None, (_together(answer), _windows(answer))))
    not_counted = f"Not counted: {'; '.join(NOT_COUNTED[saving.name] for saving in answer.savings)}."
    obstacles = dict(answer.setup.obstacles)
    blocked = [
        f"{one.name} cannot be applied: {obstacles[one.name]}" for one in answer.savings if one.name in obstacles
    ]
    return list(filter(None, (summary, not_counted, *blocked)))


def _together(answer: SavingsAnswer) -> str | None:
    if not answer.together or len(answer.savings) < 2:
        return None
    if not answer.together_without:
        return f"Together {answer.together.span}."
    left_out = " and ".join(answer.together_without)
    verb = "adds" if len(answer.together_without) == 1 else "add"
    return f"Together {answer.together.span}. {left_out} {verb} nothing to the rest."


def _windows(answer: SavingsAnswer) -> str | None:
    if not answer.ran_out:
        return None
    fewest, most = answer.would_have_lasted
    if len(answer.ran_out) == 1:
        day = _day(answer.ran_out[0])
        verb = "would not" if fewest else "might not" if most else "would still"
        return f"You {verb} have hit the limit on {day}."
    spared = str(most or "none") if fewest == most else f"{fewest} to {most}"
    return f"You hit the limit {len(answer.ran_out)} times, and would have been spared {spared} of those."


def trial_sentence(trial: Trial) -> str:
    applied = f"{trial.name} is applied, since {_day(trial.applied_at)}."
    if trial.since is None:
        return f"{applied} It is too early to tell what it does: nothing has run since."
    aim = "Subagents on larger models"
    if trial.name == COMPACT_EARLIER:
        aim = f"Requests beyond {formats.count(trial.compact_at)}"
    elif trial.name == FRESH_START:
        aim = "Returns to a large conversation after a break"
    said = f"{trial.since:.0%} of your use since"
    if trial.before is not None:
        said = f"{trial.before:.0%} of your use before, {trial.since:.0%} since"
    if not trial.is_without_effect:
        return f"{applied} {aim}: {said}."
    advice = (
        "It only asks: /clear when it does."
        if trial.name == FRESH_START
        else "Restart Claude Code, and see that no project sets its own."
    )
    return f"{applied} {aim}: {said}. The change is not taking effect. {advice}"


def _day(moment: float) -> str:
    return time.strftime("%b %d", time.localtime(moment))


def _period(answer: SavingsAnswer) -> str:
    now = time.time()
    since = max(answer.scope.since, answer.first_at or 0)
    if answer.scope.until < now or now - answer.scope.since < formats.DAY:
        return f"from {_day(answer.scope.since)} to {_day(min(now, answer.scope.until - 1))}"
    days = round((now - since) / formats.DAY)
    return f"in your last {days} days" if days > 1 else "in your last day"


def _table(savings: list[Saving]) -> Table:
    table = Table.grid(padding=(0, 3))
    table.add_column(no_wrap=True, min_width=15)
    table.add_column(no_wrap=True, min_width=10)
    for saving in savings:
        table.add_row(saving.name, saving.span, Text(saving.how))
    return table


def whole(answer: SavingsAnswer) -> list[RenderableType]:
    parts: list[RenderableType] = [
        Text(f"What would have saved {basis(answer)} {_period(answer)} (estimates)", "bold"),
        "",
    ]
    if answer.savings:
        parts += [_table(answer.savings), ""]
    parts += map(Text, notes(answer))
    commands = list(filter(None, (command_for(saving, answer.setup) for saving in answer.savings)))
    parts += map(Text, commands[:1])
    if answer.trials:
        parts += ["", *(Text(trial_sentence(trial)) for trial in answer.trials)]
    if answer.trade_offs:
        parts += ["", Text(TRADE_OFFS), _table(answer.trade_offs)]
    return parts
