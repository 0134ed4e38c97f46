"""The past boiled down to what the report shows, to a bounded size."""

from collections import defaultdict
from typing import Any

from nazar_statusline.core import models, quota
from nazar_statusline.core.quota.work_days import EVERY_DAY
from nazar_statusline.explain.change import find_change
from nazar_statusline.history.database import Database
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.quota_windows import PastWindow, windows_in
from nazar_statusline.history.queries.scope import Scope, local_day, model_names
from nazar_statusline.history.queries.session_use import SessionUse, Use
from nazar_statusline.history.queries.usage import BY_RESPONSE, Total, Usage
from nazar_statusline.ledger.rows import Compaction
from nazar_statusline.savings.answer import SavingsAnswer, find_savings
from nazar_statusline.savings.options import Setup, command_for
from nazar_statusline.ui.report import quotas
from nazar_statusline.ui.report.session import WeighedTurn, costliest, curve, heaviest, subagents
from nazar_statusline.ui.tables import change as change_wording
from nazar_statusline.ui.tables import savings as savings_wording
from nazar_statusline.ui.tables.past import TITLES, title_of

_POINTS_IN_ALL, _MOST_POINTS = 80_000, 400  # for the sessions' curves
_TURNS_OF_ALL = 10
_TURNS_OF_A_SESSION = 3
_MOST_NAMES = 12


def report_data(
    database: Database, scope: Scope, account_names: dict[str, str], setup: Setup, work_days: list[str] = EVERY_DAY
) -> dict[str, Any]:
    def account_name(key: str | None) -> str:
        return account_names.get(key or "") or (f"#{key[:4]}" if key else "unknown")

    usage = Usage(database, scope)
    sessions = _Sessions(database, scope, usage)
    listed = [one | {"account": account_name(usage.sessions[one["id"]].account)} for one in sessions.listed]
    total = usage.total
    windows: dict[tuple[str, str], list[PastWindow]] = defaultdict(list)
    for window in windows_in(database, scope):
        if window.readings[0].time < scope.until:
            windows[window.account, window.name].append(window)
    five_hour = {account: seen for (account, name), seen in windows.items() if name == quota.FIVE_HOUR}
    identities = {one["id"] for one in listed}
    without_cost = total.sessions_without_cost | {one["id"] for one in listed if one["cost"] is None}
    explained = [
        one | {"account": account_name(account)}
        for account, seen in five_hour.items()
        for one in quotas.explained(database, account, seen, identities, setup)
    ]
    weeks = [
        one | {"account": account_name(account)}
        for (account, name), seen in windows.items()
        if name == quota.SEVEN_DAY
        for one in quotas.explained(database, account, [week for week in seen if week.full_at], identities, setup)
    ]
    limits = {account_name(account): quotas.limit_answer(database, account) for account in five_hour}
    return {
        **scope.times,
        "project": scope.project,
        "totals": {
            "cost": total.cost,
            "sessionsWithoutCost": len(without_cost),
            "tokens": total.tokens.total if total.has_tokens else None,
            "sessions": len(listed),
            "turns": sum(one["turns"] for one in listed),
            "compactions": sum(one["compactions"] for one in listed),
            "ranOut": sum(quotas.ran_out(window, scope) for seen in windows.values() for window in seen),
            "fiveHourWindows": sum(map(len, five_hour.values())),
        },
        "sessions": sorted(listed, key=lambda one: -(one["start"] or 0)),
        "heaviest": [one.as_row() for one in heaviest(sessions.notable, _TURNS_OF_ALL)],
        "costliest": [one.as_row() for one in costliest(sessions.notable, _TURNS_OF_ALL)],
        "quotas": [
            quotas.readings(name, seen, scope, work_days) | {"account": account_name(account)}
            for (account, name), seen in sorted(windows.items())
        ],
        "fiveHourWindows": sorted(explained, key=lambda window: -window["end"]),
        "weeks": weeks,
        "limit": [f"{name}: {said}" if len(limits) > 1 else said for name, said in limits.items()],
        "change": _change(database, scope),
        "breakdowns": _breakdowns(database, scope) if total.has_tokens else [],
        "savings": _savings(find_savings(database, scope, setup, {})),
        "growthBySource": _largest(dict(turns_taken.growth_by_source(database, scope))),
        **_by_day(usage, scope),
        **_by_name(usage, model_names(database)),
    }


def _savings(answer: SavingsAnswer) -> dict[str, Any]:
    return {
        "options": [
            {"name": one.name, "span": one.span, "how": one.how, "command": command_for(one, answer.setup)}
            for one in answer.savings
        ],
        "tradeOffs": [{"name": one.name, "span": one.span, "how": one.how} for one in answer.trade_offs],
        "tradeOffsNote": savings_wording.TRADE_OFFS,
        "basis": savings_wording.basis(answer),
        "notes": savings_wording.notes(answer),
    }


def _change(database: Database, scope: Scope) -> dict[str, Any]:
    answer = find_change(database, scope)
    notes = [*change_wording.notes(answer), *answer.warnings]
    return {"heading": change_wording.heading(answer), "rows": change_wording.rows(answer), "notes": notes}


def _breakdowns(database: Database, scope: Scope) -> list[dict[str, Any]]:
    usage = Usage(database, scope, by_response=True)
    return [
        {
            "name": grouping,
            "title": TITLES.get(grouping, grouping.capitalize()),
            "rows": _largest({title_of(group): group.total.cost or 0 for group in usage.groups(grouping)}),
        }
        for grouping in (*BY_RESPONSE, *["machine"] * (len(usage.by("machine")) > 1))
    ]


class _Sessions:
    """The sessions with a turn, a token or a cost in the period. `notable` are the turns that may top a list of all."""

    def __init__(self, database: Database, scope: Scope, usage: Usage) -> None:
        self._database = database
        self._scope = scope
        self._facts = usage.sessions
        self._selection = usage.selection
        self._totals = usage.by("session")
        self._by_project: dict[str, dict[str, Total]] = defaultdict(lambda: defaultdict(Total))
        for amount in usage.amounts:
            self._by_project[amount.session][usage.selection.project_at(amount.session, amount.time)].add(amount)
        self._model_names = model_names(database)
        self._compactions: dict[str, list[Compaction]] = defaultdict(list)
        for compaction in turns_taken.compactions(database, scope):
            self._compactions[compaction.session].append(compaction)
        self.listed: list[dict[str, Any]] = []
        self.notable: list[WeighedTurn] = []
        for identity in self._facts:
            self._add(identity)

    def _add(self, identity: str) -> None:
        in_the_period = turns_taken.turns_of(self._database, identity, self._scope, self._model_names)
        turns = [turn for turn in in_the_period if turn.tokens and self._selection.holds(identity, turn.time)]
        if not turns and identity not in self._totals:
            return
        use = SessionUse(self._database, identity, self._scope)
        unknown = Use()
        weighed = [WeighedTurn(turn, use.by_turn.get(turn.response, unknown)) for turn in turns]
        self.notable = list(_standing_out(self.notable + weighed, _TURNS_OF_ALL).values())
        own = _standing_out(weighed, _TURNS_OF_A_SESSION)
        marked = {*own, *(one.key for one in self.notable)}
        start = int(turns[0].start if turns else use.first_time or 0)
        facts = self._facts[identity]
        cost = self._totals.get(identity, Total()).cost
        compactions = self._compactions[identity]
        most_points = min(_MOST_POINTS, _POINTS_IN_ALL // len(self._facts))
        self.listed.append(
            {
                "id": identity,
                "name": facts.name,
                "project": facts.project,
                "costs": {project: total.cost for project, total in self._by_project[identity].items()},
                "end": int(turns[-1].time) if turns else None,
                "branch": facts.branch,
                "model": turns[-1].model if turns else None,
                "window": turns[-1].window if turns else None,
                "start": start or None,
                "turns": len(turns),
                "compactions": len(compactions),
                "cost": None if cost is None else round(cost, 6),
                "notable": [one.as_row() for one in own.values()],
                "subagents": subagents(use),
                **curve(turns, compactions, marked, start, most_points),
            }
        )


def _standing_out(turns: list[WeighedTurn], most: int) -> dict[object, WeighedTurn]:
    return {one.key: one for one in heaviest(turns, most) + costliest(turns, most)}


def _by_day(usage: Usage, scope: Scope) -> dict[str, Any]:
    by_day = usage.by("day")
    return {
        "costByDay": [(day, round(one.cost, 6)) for day, one in by_day.items() if one.cost is not None],
        "tokensByDay": [(day, *one.tokens.as_list()) for day, one in by_day.items() if one.has_tokens],
        "partialDays": [local_day(end) for end in (scope.since, scope.until) if local_day(end - 1) == local_day(end)],
    }


def _by_name(usage: Usage, names: dict[str, str]) -> dict[str, Any]:
    by_model: dict[str, list[Total]] = defaultdict(list)
    for model, one in usage.by("model").items():
        by_model[names.get(model) or models.shown_name(model)].append(one)
    return {
        "costByProject": _largest({name: one.cost or 0 for name, one in usage.by("project").items()}),
        "costByModel": _largest({name: sum(one.cost or 0 for one in ones) for name, ones in by_model.items()}),
        "tokensByModel": _largest({name: sum(one.tokens.total for one in ones) for name, ones in by_model.items()}),
    }


def _largest(totals: dict[str, float]) -> list[tuple[str, float]]:
    ranked = sorted((item for item in totals.items() if item[1]), key=lambda item: -item[1])
    rest = ranked[_MOST_NAMES:]
    largest = ranked[:_MOST_NAMES]
    if rest:
        largest.append((f"{len(rest)} more", sum(amount for _, amount in rest)))
    return largest
