"""A generated week of work, taken through the real rules and kept in memory."""

import json
import random
import time
from dataclasses import dataclass

from msgspec.structs import replace

from nazar_statusline.api import Explanation, Result
from nazar_statusline.api import Source as Part
from nazar_statusline.client.session_registry import ENDED, IDLE, WAITING, WORKING, Activity
from nazar_statusline.core.formats import DAY, HOUR, MINUTE
from nazar_statusline.core.step import Outcome
from nazar_statusline.history import archive, database, logs, settlement
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.ledger.rows import Response, Rows, Statement, Turn
from nazar_statusline.options.model import Options
from nazar_statusline.sessions import sample
from nazar_statusline.sessions.snapshots import Snapshot
from nazar_statusline.store import turn_log
from nazar_statusline.ui.dashboard.source import MOST_TURNS, Overview, five_hour_use

_WORK = (
    ("shop", "fix/checkout", "checkout bug", "Opus", 400_000),
    ("api", "limits", "rate limiter", "Sonnet", 400_000),
    ("docs", "main", "upgrade guide", "Haiku", 200_000),
    ("mobile", "sync", "offline sync", "Opus", 400_000),
    ("infra", "main", "flaky deploy", "Sonnet", 200_000),
)
_MODEL_IDS = {"Opus": "claude-opus-5", "Sonnet": "claude-sonnet-5", "Haiku": "claude-haiku-4-5"}
_SOURCES = {"output": 0.42, "Read": 0.3, "Bash": 0.18, "Grep": 0.04, "prompts": 0.03, "other": 0.03}
_CAUSES = ("Read schema.sql", "Bash", "Read package-lock.json", "output")
_DOLLARS_A_WINDOW = 48
_DOLLARS_A_WEEK = 400
_START_TOKENS = 18_000


@dataclass
class _Session:
    number: int
    replay: sample.Replay
    tokens: int = _START_TOKENS
    cost: float = 0


class Demo:
    """A made-up source for the dashboard. It answers as `Disk` does, from an index of its own."""

    label = "Demo: generated data"
    why_empty = ""
    account_names = {"sample": "demo"}

    def __init__(self) -> None:
        self.now = time.time()
        self.database = database.in_memory()
        self._chance = random.Random(7)
        self._rows = Rows()
        self._latest: dict[int, Outcome] = {}
        self._spent = self._spent_in_window = self._window_ends = 0.0
        ends = [days * DAY + self._chance.uniform(0, 5) * HOUR for days in (6, 5, 5, 4, 3, 3, 2, 1, 1)]
        ends += [3 * HOUR, 25 * MINUTE, 70, 20, 5]
        sessions = [_Session(number, sample.Replay(Options())) for number in range(len(ends))]
        moments = [(moment, session) for session in sessions for moment in self._turn_times(ends[session.number])]
        for moment, session in sorted(moments, key=lambda pair: pair[0]):
            self._turn(session, moment)
        archive.take_in(self.database, self._rows, is_archived=True)
        self.database.execute("UPDATE sessions SET local_account = account")
        settlement.settle_all(self.database)

    def _turn_times(self, ended_ago: float) -> list[float]:
        times = [self.now - ended_ago]
        for _ in range(self._chance.randint(18, 60)):
            times.append(times[-1] - self._chance.uniform(1, 6) * MINUTE)
        return times

    def _turn(self, session: _Session, moment: float) -> None:
        project, branch, name, model, window = _WORK[session.number % len(_WORK)]
        compacts = session.tokens > window - Options.reserve
        added = int(self._chance.lognormvariate(8.7, 0.8))
        session.tokens = min(window, (30_000 if compacts else session.tokens) + added)
        cost = (session.tokens + 30 * added) / 1e6 * {"Opus": 1.6, "Sonnet": 0.9, "Haiku": 0.3}[model]
        session.cost += cost
        sent = sample.payload(moment, session.tokens, window, f"/demo/{project}") | {
            "session_id": f"demo-{session.number + 1}",
            "session_name": name,
            "model": {"id": _MODEL_IDS[model], "display_name": model},
            "worktree": {"branch": branch},
            "cost": {"total_cost_usd": session.cost},
            "rate_limits": self._quota_after(cost, moment),
        }
        trigger = "auto" if compacts else None
        outcome = session.replay.turn(sent, moment, trigger)
        self._latest[session.number] = outcome
        record = turn_log.record(outcome, outcome.figures(), None) | {"branch": branch}
        logged = logs.rows_of([json.dumps(record).encode()], "demo", {})
        self._rows.sessions += logged.sessions
        self._rows.statements += logged.statements
        self._add_responses(logged.statements[0], added, branch)
        self._add_transcribed_turn(logged.statements[0], added)

    def _add_responses(self, render: Statement, added: int, branch: str) -> None:
        """Add a turn's tokens to the ledger.

        One response stands for all of a turn's requests, each of which reads the context again.
        """
        key = len(self._rows.statements)
        context = render.context or 0
        row = Response(render.session, render.time, render.machine, key, render.model, message=key, turn=key)
        row.context = context
        row.branch = branch
        row.input = 40
        row.output = int(0.4 * added)
        row.written = added
        row.read = 6 * context
        row.read_start = 6 * _START_TOKENS
        row.read_results = max(0, (row.read - row.read_start) // 2)
        row.fresh_results = added // 2
        row.fresh_prompts = added // 25
        made = [row]
        if key % 19 == 0:
            made.append(replace(row, key=-key, message=-key, agent=f"a{key}", context=None, written=5 * added))
            made[-1].agent_type = "Explore"
        if key % 97 == 0:
            row.written += context
            row.lost = context
            row.cause = "idle"
            row.pause = 1.8 * HOUR
        self._rows.responses += made

    def _add_transcribed_turn(self, render: Statement, added: int) -> None:
        key = len(self._rows.statements)
        turn = Turn(render.session, render.time, render.machine, key, render.turn_number, render.time - 40)
        turn.tokens = render.context
        turn.peak = render.context or 0
        turn.delta = render.delta
        turn.growth = added
        turn.compaction = render.compaction
        turn.cause = _CAUSES[key % len(_CAUSES)]
        turn.sources = json.dumps({name: int(share * added) for name, share in _SOURCES.items()})
        self._rows.turns.append(turn)

    def _quota_after(self, cost: float, moment: float) -> object:
        if moment >= self._window_ends:
            self._spent_in_window = 0
            self._window_ends = moment + 5 * HOUR
        self._spent_in_window += cost
        self._spent += cost
        five_hour = min(100, round(100 * self._spent_in_window / _DOLLARS_A_WINDOW, 1))
        seven_day = round(100 * self._spent / _DOLLARS_A_WEEK, 1)
        return sample.rate_limits(five_hour, self._window_ends, seven_day, self.now + DAY / 2)

    def version(self) -> object:
        return None

    def overview(self) -> Overview:
        latest = sorted(self._latest.values(), key=lambda outcome: -outcome.inputs.now)[:8]
        waiting = Activity(WAITING, "permission prompt")
        waiting.since = self.now - 4 * MINUTE
        activities = (Activity(WORKING), waiting, Activity(WORKING), Activity(IDLE), *[Activity(ENDED)] * 4)
        snapshots = []
        for outcome, activity in zip(latest, activities, strict=True):
            outcome.logins = latest[0].logins
            figures = outcome.figures()
            age = self.now - outcome.inputs.now
            figures.now = self.now
            figures.quota = [window for window in figures.quota if window.is_current(self.now)]
            session = figures.payload.session_id
            snapshots.append(Snapshot(session, figures, outcome.state, age, Options(), True, activity, "demo"))
        return Overview(snapshots, [("demo", snapshots[0].figures.quota)], five_hour_use(self.database, snapshots))

    def turns_of(self, snapshot: Snapshot) -> list[Turn]:
        return turns_taken.latest_turns(self.database, snapshot.session_id or "", MOST_TURNS)

    def explanation_of(self, snapshot: Snapshot) -> Explanation | None:
        grown = (snapshot.figures.tokens or _START_TOKENS) - _START_TOKENS
        shares = {"start": _START_TOKENS} | {name: int(share * grown) for name, share in _SOURCES.items()}
        results = (("Read", "db/schema.sql", 0.12), ("Bash", "npm test", 0.07), ("Read", "src/cart.ts", 0.04))
        return Explanation(
            tokens=sum(shares.values()),
            sources=tuple(
                Part(name=name, tokens=shares[name]) for name in sorted(shares, key=lambda name: -shares[name])
            ),
            heaviest=tuple(
                Result(tool=tool, target=target, tokens=int(share * grown), turn=snapshot.state.turn - 3 * place)
                for place, (tool, target, share) in enumerate(results)
            ),
        )
