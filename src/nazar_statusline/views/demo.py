"""A generated week of work, taken through the real rules and kept in memory."""

import random
import time
from dataclasses import dataclass

import msgspec

from nazar_statusline.api.snapshots import Snapshot
from nazar_statusline.core.formats import DAY, HOUR, MINUTE
from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.history.records import Record
from nazar_statusline.options.model import Options
from nazar_statusline.render import sample
from nazar_statusline.store import turn_log

_WORK = (
    ("shop", "checkout bug", "Opus", 400_000),
    ("api", "rate limiter", "Sonnet", 400_000),
    ("docs", "upgrade guide", "Haiku", 200_000),
    ("mobile", "offline sync", "Opus", 400_000),
    ("infra", "flaky deploy", "Sonnet", 200_000),
)
_DOLLARS_A_WINDOW, _DOLLARS_A_WEEK = 48, 400


@dataclass
class _Session:
    number: int
    replay: sample.Replay
    tokens: int = 18_000
    cost: float = 0


class Demo:
    """It answers as `views.source.Disk` does."""

    label = "Demo: generated data"

    def __init__(self) -> None:
        self.now = time.time()
        self.records: list[Record] = []
        self._chance = random.Random(7)
        self._latest: dict[int, Snapshot] = {}
        self._spent = self._spent_in_window = self._window_ends = 0.0
        ends = [days * DAY + self._chance.uniform(0, 5) * HOUR for days in (6, 5, 5, 4, 3, 3, 2, 1, 1)]
        ends += [3 * HOUR, 25 * MINUTE, 70, 20, 5]
        sessions = [_Session(number, sample.Replay(Options())) for number in range(len(ends))]
        moments = [(moment, session) for session in sessions for moment in self._turn_times(ends[session.number])]
        for moment, session in sorted(moments, key=lambda pair: pair[0]):
            self._turn(session, moment)

    def _turn_times(self, ended_ago: float) -> list[float]:
        times = [self.now - ended_ago]
        for _ in range(self._chance.randint(18, 60)):
            times.append(times[-1] - self._chance.uniform(1, 6) * MINUTE)
        return times

    def _turn(self, session: _Session, moment: float) -> None:
        project, name, model, window = _WORK[session.number % len(_WORK)]
        compacts = session.tokens > window - Options.reserve
        added = int(self._chance.lognormvariate(8.7, 0.8))
        session.tokens = min(window, (30_000 if compacts else session.tokens) + added)
        cost = (session.tokens + 30 * added) / 1e6 * {"Opus": 1.6, "Sonnet": 0.9, "Haiku": 0.3}[model]
        session.cost += cost
        session_id = f"demo-{session.number + 1}"
        payload = sample.payload(moment, session.tokens, window, f"/demo/{project}") | {
            "session_id": session_id,
            "session_name": name,
            "model": {"id": model, "display_name": model},
            "cost": {"total_cost_usd": session.cost},
            "rate_limits": self._quota_after(cost, moment),
        }
        figures = session.replay.turn(payload, moment, "auto" if compacts else None)
        self.records.append(msgspec.convert(turn_log.record(figures, "demo", compacts), Record))
        figures.now = self.now
        state, options = session.replay.state, session.replay.options
        self._latest[session.number] = Snapshot(session_id, figures, state, self.now - moment, options)

    def _quota_after(self, cost: float, moment: float) -> object:
        if moment >= self._window_ends:
            self._spent_in_window, self._window_ends = 0, moment + 5 * HOUR
        self._spent_in_window += cost
        self._spent += cost
        five_hour = min(100, round(100 * self._spent_in_window / _DOLLARS_A_WINDOW, 1))
        seven_day = round(100 * self._spent / _DOLLARS_A_WEEK, 1)
        return sample.rate_limits(five_hour, self._window_ends, seven_day, self.now + DAY / 2)

    def version(self) -> object:
        return None

    def snapshots(self) -> list[Snapshot]:
        return sorted(self._latest.values(), key=lambda snapshot: snapshot.age or 0)[:8]

    def quota(self) -> list[QuotaWindow]:
        latest = self.snapshots()[0].figures.quota
        return [QuotaWindow(window.name, window.percent, window.resets_at, self.now) for window in latest]

    def history_of(self, snapshot: Snapshot) -> list[Record]:
        return [record for record in self.records if record.session == snapshot.session_id]
