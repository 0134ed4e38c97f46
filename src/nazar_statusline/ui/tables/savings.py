"""What would have saved, in words."""

import time

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from nazar_statusline.core import formats
from nazar_statusline.core.savings.history import QUOTA
from nazar_statusline.core.savings.options import NOT_COUNTED, SMALLER_START
from nazar_statusline.history.savings import FEWEST_PROMPTS, FEWEST_REQUESTS, SavingsAnswer, Trial


def basis(answer: SavingsAnswer) -> str:
    if answer.basis == QUOTA:
        return "Estimates, in quota."
    return "Estimates, in dollars."


def notes(answer: SavingsAnswer) -> list[str]:
    if not answer.has_enough_history:
        had = formats.plural(answer.requests, "request")
        return [f"Too little history to tell: this period has {had}, and a replay needs {FEWEST_REQUESTS}."]
    if not answer.savings:
        return ["Nothing worth changing: no option would have saved 3% or more."]
    summary = []
    if answer.together and answer.together_without:
        left_out = " and ".join(answer.together_without)
        summary.append(f"Together {answer.together.span}, without {left_out}, which would add nothing to the rest.")
    elif answer.together and len(answer.savings) > 1:
        summary.append(f"Together {answer.together.span}.")
    if answer.ran_out:
        fewest, most = answer.would_have_lasted
        if fewest == most:
            lasted = str(most or "none")
        else:
            lasted = f"{fewest} to {most}"
        summary.append(f"Of the {formats.plural(answer.ran_out, 'window')} that ran out, {lasted} would have lasted.")
    not_counted = f"Not counted: {'; '.join(NOT_COUNTED[saving.name] for saving in answer.savings)}."
    if summary:
        return [" ".join(summary), not_counted]
    return [not_counted]


def _trial(trial: Trial) -> str:
    applied = f"{trial.name}, applied on {_day(trial.applied_at)}:"
    prompts = f"{formats.plural(trial.prompts_before, 'prompt')} before and {trial.prompts_since} since"
    if trial.change is None:
        return f"{applied} too early to tell, with {prompts}. It takes {FEWEST_PROMPTS} of each."
    way = "less" if trial.change < 0 else "more"
    return (
        f"{applied} {formats.share(abs(trial.change))} {way} use a prompt, over {prompts}. Other work moves that too."
    )


def _day(moment: float) -> str:
    return time.strftime("%b %d", time.localtime(moment))


def _period(answer: SavingsAnswer) -> str:
    now = time.time()
    if answer.scope.until < now or now - answer.scope.since < formats.DAY:
        return f"{_day(answer.scope.since)} to {_day(min(now, answer.scope.until - 1))}"
    return f"Your last {formats.plural(round((now - answer.scope.since) / formats.DAY), 'day')}"


def whole(answer: SavingsAnswer) -> list[RenderableType]:
    parts: list[RenderableType] = [Text(f"{_period(answer)}, replayed. {basis(answer)}", "bold"), ""]
    if answer.savings:
        table = Table.grid(padding=(0, 3))
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True)
        for saving in answer.savings:
            table.add_row(saving.name, saving.span, saving.how)
        parts += [table, ""]
    parts += map(Text, notes(answer))
    applicable = [saving.name for saving in answer.savings if saving.name != SMALLER_START]
    parts += [f"nazar-statusline savings --apply {name}" for name in applicable[:1]]
    if answer.trials:
        parts += ["", *(Text(_trial(trial)) for trial in answer.trials)]
    return parts
