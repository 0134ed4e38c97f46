"""What used a window of the quota, on one screen."""

import time
from collections.abc import Container

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from nazar_statusline.core import formats, models, quota
from nazar_statusline.core.quota.budget import points
from nazar_statusline.core.quota.payer import REASONS
from nazar_statusline.explain.quota import Week, WindowAnswer
from nazar_statusline.history.queries import causes
from nazar_statusline.history.queries.quota_use import QuotaUse
from nazar_statusline.ui.tables.explanation import bar, clock, rewrote, subagents
from nazar_statusline.ui.tables.live import model_limit_lines
from nazar_statusline.ui.tables.past import reach_notes

SHARES_OF = "Shares are estimates, and add up to 100% of your own work."
_SESSIONS_LISTED = 4
_PROJECTS_LISTED = 6
_COSTLIEST_LISTED = 3
_BAR_CELLS = 20
_WORTH_LISTING = 0.01
_LONGEST_NAME = 24


def heading(use: QuotaUse) -> str:
    """Return a sentence such as "5h window 13:00 to 18:00: 100% used at 16:21."."""
    window = use.window
    if window.percent is None:
        return f"Your work from {_span(use)}. The {quota.label(window.name)} quota was not reported for that time."
    said = f"{quota.label(window.name)} window {_span(use)}: {formats.percent(window.percent)} used"
    if window.ran_out_at:
        said += f" at {_when(use, window.ran_out_at)}"
    if window.fell_after:
        said += ", since its figure fell"
    return f"{said}."


def summary(use: QuotaUse, named: Container[str] | None = None) -> list[str]:
    """Return the sentence on who took most and on what, if there was work. A session is named only if it may be."""
    if not use.sessions:
        return []
    cause, cause_share = cause_shares(use)[0]
    spent_on = f"{cause} ({formats.share(cause_share)})"
    session, share = next(iter(use.sessions.items()))
    if named is not None and session not in named:
        return [f"The largest part went on {spent_on}."]
    who = session_name(use, session, _LONGEST_NAME)
    if use.window.name != quota.FIVE_HOUR and named is None:
        who, share = next(iter(use.projects.items()))
    return [f"{who} took the most ({formats.share(share)}), and the largest part went on {spent_on}."]


def _span(use: QuotaUse) -> str:
    ends = use.start, use.window.end
    if use.window.name != quota.FIVE_HOUR:
        return " to ".join(time.strftime("%b %d %H:%M", time.localtime(moment)) for moment in ends)
    span = " to ".join(map(clock, ends))
    is_today = time.localtime(use.window.end)[:3] == time.localtime()[:3] or use.window.end > time.time()
    if is_today:
        return span
    return time.strftime("%b %d ", time.localtime(use.start)) + span


def _when(use: QuotaUse, moment: float) -> str:
    return clock(moment, with_day=use.window.name != quota.FIVE_HOUR)


def session_name(use: QuotaUse, session: str, longest: int = 200) -> str:
    """Return its name or title. Two of one name, as after /clear, get the start of their ids."""
    name = use.facts[session].name
    if not name:
        return session[:8]
    shown = name if len(name) <= longest else name[: longest - 1] + "…"
    twins = [other for other, facts in use.facts.items() if (facts.name or "")[:longest] == name[:longest]]
    if len(twins) == 1:
        return shown
    is_start_enough = len({other[:4] for other in twins}) == len(twins)
    return f"{shown} #{session[:4] if is_start_enough else session[-4:]}"


def session_with_place(use: QuotaUse, session: str, longest: int = _LONGEST_NAME + 8) -> str:
    facts = use.facts[session]
    if facts.is_headless:
        place = f"{facts.project}, headless"
    else:
        place = facts.project
    return f"{session_name(use, session, longest)} ({place})"


def session_shares(use: QuotaUse, most: int = _SESSIONS_LISTED) -> list[tuple[str, float]]:
    shares = [(session_with_place(use, session), share) for session, share in use.sessions.items()]
    if len(shares) <= most + 1:
        return shares
    return [*shares[:most], (f"{len(shares) - most} more sessions", sum(share for _, share in shares[most:]))]


def cause_shares(use: QuotaUse) -> list[tuple[str, float]]:
    return [(causes.LABELS[name], share) for name, share in use.causes.items()]


def model_shares(use: QuotaUse) -> list[tuple[str, float]]:
    return [(models.plain_name(name), share) for name, share in use.models.items()]


def notes(answer: WindowAnswer) -> list[str]:
    """Return a sentence for each thing that the shares leave out, and one if the limit seems to have changed."""
    use = answer.use
    sentences = []
    if answer.reach or len(answer.machines) > 1:
        sentences += _machines(answer)
    elif use.elsewhere and use.elsewhere >= 1:
        sentences.append(
            f"~{round(use.elsewhere)} points of it came while nothing ran here: the web, or another computer."
        )
    elif not use.sessions:
        sentences.append("No session on this machine is known to have drawn on it.")
    if answer.ran_out_earlier_at:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(answer.ran_out_earlier_at))
        sentences.append(f'Before its figure fell, it ran out. Add --at "{when}" to see that part.')
    if use.apart:
        amounts = (f"{_about(dollars)} {REASONS[reason]}" for reason, dollars in use.apart.items())
        sentences.append(f"Not from this window: {', '.join(amounts)}.")
    if answer.is_unusual and answer.size:
        sentences.append(_unusual_size(answer.size))
    return sentences


def _machines(answer: WindowAnswer) -> list[str]:
    """Return each machine's points, those of none, and how far the other machines' files reach."""
    use = answer.use
    parts = []
    for name, share in answer.machines.items():
        if use.window.percent is None:
            parts.append(f"{name} {formats.share(share)}")
        else:
            parts.append(f"{name} ~{round(share * use.own_points)}" + ("" if parts else " points"))
    said = [f"{', '.join(parts)}."] if parts else []
    if use.elsewhere and use.elsewhere >= 1:
        if answer.may_be_elsewhere:
            whose = " or ".join(answer.may_be_elsewhere)
            said.append(
                f"~{round(use.elsewhere)} are not accounted for yet: they may be from {whose}, which is behind."
            )
        else:
            said.append(f"~{round(use.elsewhere)} came from none of your machines: the web, an app, or somebody else.")
    return list(filter(None, (" ".join(said), *(note.plain for note in reach_notes(answer.reach)))))


def _about(dollars: float | None) -> str:
    if dollars is None:
        return "work without a price"
    return f"~{formats.dollars(dollars)}"


def _unusual_size(size: float) -> str:
    if size < 1:
        return (
            f"The same work filled it ~{1 / size:.1f} times as fast as your usual window. "
            "Use elsewhere can do that, or a changed limit."
        )
    return (
        f"~{size:.1f} times as much work fitted in as in your usual window. "
        "A changed limit can do that, or use elsewhere in your other windows."
    )


def using_now(use: QuotaUse, now: float) -> str | None:
    shares = list(use.using_now(now).items())[:2]
    if not shares:
        return None
    named = (f"{session_name(use, session, _LONGEST_NAME)} {formats.share(share)}" for session, share in shares)
    return f"Using the 5h window now, of the last 10 minutes: {', '.join(named)}"


def costliest_events(use: QuotaUse) -> list[tuple[float, str, str]]:
    """Return the time, the session and what happened, for the largest rebuilds and subagents, in the order of time."""
    events = []
    for rebuild in use.rebuilds:
        what = rewrote(rebuild.tokens, rebuild.cause, rebuild.pause_seconds)
        if rebuild.is_subagents:
            what = f"a subagent {what}"
        events.append((rebuild.share, rebuild.time, rebuild.session, what))
    for group in use.subagents:
        what = f"{subagents(group.agents, group.type)}, {formats.share(group.share)}"
        events.append((group.share, group.time, group.session, what))
    largest = sorted(events, reverse=True)[:_COSTLIEST_LISTED]
    return sorted((moment, session, what) for share, moment, session, what in largest if share >= _WORTH_LISTING)


def costliest_turns(use: QuotaUse) -> list[tuple[float, str, str]]:
    return [
        (
            turn.time,
            turn.session,
            f"turn {turn.number}, {formats.share(turn.share)}, mostly {causes.LABELS[turn.cause]}",
        )
        for turn in use.turns[:_COSTLIEST_LISTED]
        if turn.share >= _WORTH_LISTING
    ]


def shares_table(*groups: list[tuple[str, float]], with_meanings: bool = False) -> Table:
    meanings = {causes.LABELS[cause]: meaning for cause, meaning in causes.MEANINGS.items()}
    table = Table.grid(padding=(0, 1))
    for justify in ("left", "left", "right"):
        table.add_column(justify=justify, no_wrap=True, max_width=52, overflow="ellipsis")
    for group in filter(None, groups):
        if table.row_count:
            table.add_row()
        for name, share in group:
            table.add_row(
                Text(name),
                bar(share, _BAR_CELLS),
                formats.share(share),
                *[Text(meanings.get(name, ""), "dim")] * with_meanings,
            )
    return table


def project_shares(use: QuotaUse) -> list[tuple[str, float]]:
    shares = list(use.projects.items())
    rest = shares[_PROJECTS_LISTED:]
    if len(rest) < 2:
        return shares
    return [*shares[:_PROJECTS_LISTED], (f"{len(rest)} more projects", sum(share for _, share in rest))]


def _days(week: Week) -> Text:
    named = ((time.strftime("%a", time.strptime(day.date, "%Y-%m-%d")), day.points) for day in week.days)
    return Text("By day: " + ", ".join(f"{name} {'?' if used is None else points(used)}" for name, used in named))


def _timed_list(use: QuotaUse, title: str, events: list[tuple[float, str, str]]) -> list[RenderableType]:
    if not events:
        return []
    table = Table.grid(padding=(0, 2))
    for moment, session, what in events:
        table.add_row(f"  {_when(use, moment)}", Text(session_name(use, session, _LONGEST_NAME)), Text(what))
    return [Text(title, "bold"), table]


def whole(answer: WindowAnswer) -> list[RenderableType]:
    use = answer.use
    parts: list[RenderableType] = [Text(heading(use), "bold")]
    parts += map(Text, (*summary(use), *notes(answer)))
    if week := answer.week:
        parts += [Text(week.budget.sentence())] if week.budget else []
        parts += model_limit_lines(week.model_limits, time.time())
        parts += [_days(week)] if use.window.readings else []
    if use.sessions:
        projects = project_shares(use) if week else []
        sessions = [] if week and len(use.sessions) > _SESSIONS_LISTED + 1 else session_shares(use)
        parts += ["", shares_table(projects, sessions, cause_shares(use), with_meanings=True)]
    if len(use.models) > 1:
        parts.append(Text(", ".join(f"{name} {formats.share(share)}" for name, share in model_shares(use)[:4])))
    if use.sessions:
        parts.append(Text(SHARES_OF, "dim"))
    if use.prediction_error is not None:
        error = max(1, round(100 * use.prediction_error))
        parts.append(Text(f"On your account these estimates have been within about {error}%.", "dim"))
    listed = _timed_list(use, "Costliest turns", costliest_turns(use))
    listed += _timed_list(use, "Conversations sent again, and subagents", costliest_events(use))
    if listed:
        parts += ["", *listed]
    if answer.advice:
        parts += ["", *map(Text, answer.advice)]
    return parts
