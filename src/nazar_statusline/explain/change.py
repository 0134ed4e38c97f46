"""`explain --change`: one period's use against that of the period before it."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from nazar_statusline.core import models, prices, quota
from nazar_statusline.core.change import PeriodUse, parts_of_change, steps_in
from nazar_statusline.core.formats import DAY
from nazar_statusline.core.quota.payer import FAST_MODE, paid_otherwise
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries import causes
from nazar_statusline.history.queries.quota_windows import windows_in
from nazar_statusline.history.queries.scope import ACTIVE_SESSIONS, IN_THE_PERIOD, Scope, Selection, outside_the_plans
from nazar_statusline.history.queries.window_sizes import WindowSizes
from nazar_statusline.history.queries.window_work import compaction_request
from nazar_statusline.history.tables import RESPONSES
from nazar_statusline.ledger.rows import Response
from nazar_statusline.savings.requests import QUOTA, USD, rates_of

USUAL_SECONDS = 7 * DAY
FEWEST_PROMPTS = 5
_MOST_OF_IT_MISSING = 0.3  # of the earlier period. A history may begin after a weekend
_LOOKED_BACK_FOR_STEPS = 60 * DAY
_FEWEST_WINDOWS = 2
_SESSIONS_BESIDE_A_STEP = 4


class Start(NamedTuple):
    """The size of a session at its first response."""

    time: float
    tokens: int
    version: str | None
    model: str | None


class StartStep(NamedTuple):
    """A lasting jump in a project's starts. `model` is set if another came with it."""

    project: str
    time: float
    version: str | None
    before: int
    after: int
    is_new_version: bool
    model: str | None


@dataclass
class Period:
    use: PeriodUse = field(default_factory=PeriodUse)
    by_family: Counter[str] = field(default_factory=Counter)  # of the tokens
    prompts: set[int] = field(default_factory=set)
    usual_start: int | None = None


@dataclass(frozen=True)
class ChangeAnswer:
    """`change` is None where there is too little history, and `lacking` then says what it takes."""

    scope: Scope
    basis: str
    before: Period
    now: Period
    steps: list[StartStep]
    window_size: float | None
    change: float | None = None
    parts: dict[str, float] = field(default_factory=dict)
    lacking: str | None = None
    warnings: tuple[str, ...] = ()


def find_change(database: Database, scope: Scope) -> ChangeAnswer:
    length = scope.until - scope.since
    earlier = replace(scope, since=scope.since - length, until=scope.since)
    by_basis = [_periods(database, period) for period in (earlier, scope)]
    weights = {basis: sum(periods[basis][1] for periods in by_basis) for basis in (QUOTA, USD)}
    basis = USD if weights[USD] > weights[QUOTA] else QUOTA
    before, now = (periods[basis][0] for periods in by_basis)
    starts = _starts(database, replace(scope, since=earlier.since - _LOOKED_BACK_FOR_STEPS))
    for period, span in ((before, earlier), (now, scope)):
        sizes = [one.tokens for own in starts.values() for one in own if span.since <= one.time < span.until]
        period.usual_start = int(statistics.median(sizes)) if sizes else None
    steps = [
        step for (project, _), own in starts.items() for step in _steps(project, own) if step.time >= earlier.since
    ]
    window_size = _window_size(database, earlier, scope) if basis == QUOTA else None
    answer = ChangeAnswer(scope, basis, before, now, sorted(steps, key=lambda step: step.time), window_size)
    missing = _history_begins(database, scope) - earlier.since
    if missing > _MOST_OF_IT_MISSING * length:
        had = length_in_words(max(0, 2 * length - missing))
        return replace(answer, lacking=f"it takes {length_in_words(2 * length)} of history, and you have {had}")
    if before.use.prompts < FEWEST_PROMPTS or not before.use.total:
        period_before = f"the {length_in_words(length)} before"
        return replace(
            answer, lacking=f"it takes {FEWEST_PROMPTS} prompts in {period_before}, which had {before.use.prompts}"
        )
    warnings = []
    if missing > max(DAY, length / 7):
        warnings.append(
            f"Your history begins {length_in_words(missing)} into the earlier period, so that may be incomplete."
        )
    if min(weights.values()) > max(weights.values()) / 100:
        warnings.append(f"Work that was paid {'by the token' if basis == QUOTA else 'by a subscription'} is left out.")
    change = round(now.use.total / before.use.total - 1, 9)
    return replace(answer, change=change, parts=parts_of_change(before.use, now.use), warnings=tuple(warnings))


def length_in_words(seconds: float) -> str:
    if not seconds:
        return "none"
    if seconds >= 2 * DAY - 60:
        return f"{round(seconds / DAY, 1):g} days"
    return f"{round(seconds / 3600, 1):g} hours"


def _history_begins(database: Database, scope: Scope) -> float:
    query = "SELECT min(first) FROM sessions WHERE ?1 IS NULL OR local_account = ?1"
    return float(database.execute(query, [scope.account]).fetchone()[0] or scope.until)


def _periods(database: Database, scope: Scope) -> dict[str, tuple[Period, float]]:
    """Return the work on a subscription and that which is paid by the token, each with its weight."""
    selection = Selection(database, scope)
    outside = outside_the_plans(database)
    periods = {QUOTA: Period(), USD: Period()}
    weights = {QUOTA: 0.0, USD: 0.0}

    def basis_of(session: str, moment: float, credential: str | None, model: str | None, is_fast: int) -> str | None:
        if not selection.holds(session, moment):
            return None
        reason = paid_otherwise(credential, model, bool(is_fast), outside[selection.facts[session].account])
        return None if reason == FAST_MODE else USD if reason else QUOTA

    for values in database.execute(f"SELECT {RESPONSES.columns} FROM responses WHERE {IN_THE_PERIOD}", scope.times):
        row = Response(*values)
        if basis := basis_of(row.session, row.time, row.credential, row.model, row.is_fast):
            weights[basis] += row.weight
            _add(periods[basis], row, basis)
    query = f"SELECT time, session, before FROM compactions WHERE {IN_THE_PERIOD} AND before"
    for work in (compaction_request(database, *row) for row in database.execute(query, scope.times).fetchall()):
        if work and (basis := basis_of(work.session, work.time, work.credential, work.model, work.is_fast)):
            periods[basis].use.add(causes.COMPACTIONS, work.weight, _price_of(work.model))
    for period in periods.values():
        period.use.prompts = len(period.prompts)
    return {basis: (period, weights[basis]) for basis, period in periods.items()}


def _price_of(model: str | None) -> float:
    return prices.usual_rate(model).input or 1


def _add(period: Period, row: Response, basis: str) -> None:
    if basis == QUOTA:
        whole = row.weight
        parts = causes.weights_by_cause(row)
    else:
        rates = rates_of(USD, row.model, row.written_for_an_hour > 0)
        listed = rates.use_of(row.input + row.written, row.read, row.output)
        whole = listed if row.cost is None else row.cost
        parts = causes.split_by_cause(row, listed, partial(rates.use_of, output=0))
    all_parts = sum(parts.values()) or 1
    price = _price_of(row.model)
    for cause, part in parts.items():
        period.use.add(cause, whole * part / all_parts, price)
    period.by_family[models.family(row.model)] += round(1e9 * whole / price)
    if row.turn == row.key:
        period.prompts.add(row.key)


def _starts(database: Database, scope: Scope) -> dict[tuple[str, bool], list[Start]]:
    """Return each project's starts, with headless runs apart. A fork begins with its parent's conversation."""
    selection = Selection(database, scope)
    found: dict[tuple[str, bool], list[Start]] = defaultdict(list)
    first = "SELECT time, context, version, model FROM responses WHERE session = ? AND context ORDER BY time LIMIT 1"
    query = f"SELECT session FROM sessions WHERE session IN ({ACTIVE_SESSIONS}) AND NOT is_fork"
    for (session,) in database.execute(query, scope.times).fetchall():
        for start in map(Start._make, database.execute(first, [session])):
            if selection.holds(session, start.time) and start.time < scope.until:
                found[selection.project_at(session, start.time), selection.facts[session].is_headless].append(start)
    return {key: sorted(starts, key=lambda start: start.time) for key, starts in found.items()}


def _steps(project: str, starts: list[Start]) -> list[StartStep]:
    found = []
    for step in steps_in([start.tokens for start in starts]):
        earlier = starts[max(0, step.place - _SESSIONS_BESIDE_A_STEP) : step.place]
        first = starts[step.place]
        is_new_version = first.version not in {start.version for start in earlier}
        model = None if first.model in {start.model for start in earlier} else first.model
        found.append(StartStep(project, first.time, first.version, step.before, step.after, is_new_version, model))
    return [step for step in found if not any(_takes_it_back(step, other) for other in found)]


def _takes_it_back(first: StartStep, second: StartStep) -> bool:
    """Return whether two steps are the ends of a burst of other sessions, which did not last a day."""
    return abs(first.time - second.time) < DAY and (first.after > first.before) != (second.after > second.before)


def _window_size(database: Database, earlier: Scope, later: Scope) -> float | None:
    """Return how much work fitted into the later period's windows, against the earlier one's."""
    ratios = []
    windows = windows_in(database, replace(later, since=earlier.since), quota.FIVE_HOUR)
    for account in {window.account for window in windows}:
        sizes = WindowSizes(database, account)
        sides: tuple[list[float], list[float]] = [], []
        for window in windows:
            if window.account == account and window.resets_at and (work := sizes.weight_a_point(window)):
                sides[window.readings[0].time >= later.since].append(work)
        if min(map(len, sides)) >= _FEWEST_WINDOWS:
            ratios.append(statistics.median(sides[1]) / statistics.median(sides[0]))
    return round(min(ratios), 3) if ratios else None
