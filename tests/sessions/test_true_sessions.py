"""A model of true sessions, against which turns, compactions, cost and quota always agree.

The renders run in this process, on real files: thousands of them through the command would take minutes.
"""

import os
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from support.payloads import DAY, payload
from support.transcripts import append, line

from nazar_statusline.core.payload import Payload
from nazar_statusline.core.step import Inputs
from nazar_statusline.history import database
from nazar_statusline.history.job import Job
from nazar_statusline.history.queries import turns_taken
from nazar_statusline.history.queries.scope import Scope
from nazar_statusline.history.update import update
from nazar_statusline.options.model import Options
from nazar_statusline.recorder import Recorder
from nazar_statusline.store.home import Home
from nazar_statusline.store.known_accounts import Accounts
from nazar_statusline.store.state import Journal, QuotaJournal, SessionJournal

START, RESET = 2_000_000_000, 2_000_000_000 + 100 * DAY
any_one, growths = st.integers(0, 99), st.integers(1000, 40_000)


class Killed(BaseException):
    pass


@dataclass
class Session:
    id: str
    path: Path
    turns: int = 0
    compactions: int = 0
    spent: int = 0


@dataclass
class Client:
    pid: str
    session: Session
    sizes: list = field(default_factory=list)  # empty before a response, and after a compaction
    timer: int = 0
    cost: int = 0
    prompt: str | None = None
    quota: int | None = None


class TrueSessions(RuleBasedStateMachine):
    @initialize()
    def begin(self):
        self.scratch = tempfile.TemporaryDirectory()
        self.home = Home(self.scratch.name, is_movable=False)
        self.sessions, self.clients, self.sent = [], [], []
        self.serial, self.now, self.used, self.kill_at = 0, START, None, None
        self.open(Client(self.next_name(), self.new_session()))

    def teardown(self):
        if hasattr(self, "scratch"):
            self.the_history_agrees()
            self.scratch.cleanup()

    def next_name(self):
        self.serial += 1
        return str(self.serial)

    def new_session(self, transcript=""):
        path = Path(self.scratch.name, f"{self.next_name()}.jsonl")
        path.write_text(transcript)
        self.sessions.append(Session(path.stem, path))
        return self.sessions[-1]

    def pick(self, number):
        return self.clients[number % len(self.clients)]

    def open(self, client):
        self.clients.append(client)
        self.render(client)

    def frame(self, client):
        self.serial += 1
        cost = {"total_cost_usd": client.cost, "total_api_duration_ms": client.timer, "total_duration_ms": self.serial}
        quota = {} if client.quota is None else {"five_hour": {"used_percentage": client.quota, "resets_at": RESET}}
        where = {"session": client.session.id, "transcript_path": str(client.session.path)}
        sent = payload(client.sizes[-1] if client.sizes else 0, client.prompt, cost=cost, rate_limits=quota, **where)
        self.sent.append((client.pid, sent))
        return sent

    def deliver(self, pid, sent):
        inputs = Inputs(Payload(sent), Options(), self.now)
        inputs.pid = pid
        return Recorder(self.home, Options(), inputs).record(save=True)

    def render(self, client):
        """The client follows a render that it has killed with another."""
        sent = self.frame(client)
        if self.kill_at is not None:
            with mock.patch.object(*self.kill_at, side_effect=Killed), pytest.raises(Killed):
                self.deliver(client.pid, sent)
                raise Killed
            self.kill_at = None
        figures = self.deliver(client.pid, sent)
        if client.sizes:
            assert figures.tokens == client.sizes[-1]
        if client.quota is not None:
            assert [window.percent for window in figures.quota] == [self.used]

    def respond(self, client, size):
        client.sizes, client.timer, client.cost = [*client.sizes, size], client.timer + 500, client.cost + 1
        client.session.spent += 1
        client.quota = self.used = 1 if self.used in (None, 100) else self.used + 1
        append(client.session.path, line("assistant", self.now))

    def record_compaction(self, client):
        record = line("system", self.now, subtype="compact_boundary", uuid=self.next_name())
        append(client.session.path, record)
        client.session.compactions += 1

    @rule(who=any_one, steps=st.lists(growths, min_size=1, max_size=3), first_is_late=st.booleans())
    def turn(self, who, steps, first_is_late):
        client, delayed = self.pick(who), []
        client.prompt = self.next_name()
        client.session.turns += 1
        for place, growth in enumerate(steps):
            self.respond(client, (client.sizes[-1] if client.sizes else 20_000) + growth + self.serial)
            if first_is_late and place == 0 and len(steps) > 1:
                delayed.append(self.frame(client))
            else:
                self.render(client)
        for sent in delayed:
            self.deliver(client.pid, sent)

    @rule(who=any_one)
    def slash_command(self, who):
        self.pick(who).prompt = self.next_name()
        self.render(self.pick(who))

    @rule(who=any_one)
    def redraw(self, who):
        self.render(self.pick(who))

    @rule(who=any_one)
    def rewind(self, who):
        client = self.pick(who)
        if len(client.sizes) > 1:
            client.sizes, client.prompt = client.sizes[:-1], self.next_name()
            self.render(client)

    @rule(who=any_one, order=st.sampled_from(["by hand", "record first", "drop first"]))
    def compact(self, who, order):
        client = self.pick(who)
        if not client.sizes or client.sizes[-1] < 15_000:
            return
        client.prompt = self.next_name()
        if order != "drop first":
            self.record_compaction(client)
        client.sizes = []
        if order == "by hand":
            client.timer, client.quota = client.timer + 100, self.used  # the summary is a response too
        else:
            client.session.turns += 1
            self.respond(client, 10_000 + self.serial)
        self.render(client)
        if order == "drop first":
            self.record_compaction(client)
            self.render(client)

    @rule(who=any_one)
    def refusal(self, who):
        client = self.pick(who)
        if client.quota != 100:
            client.prompt, client.quota, self.used = self.next_name(), 100, 100
            self.render(client)

    @precondition(lambda self: len(self.clients) < 6)
    @rule(who=any_one, how=st.sampled_from(["resume", "second terminal", "fork", "clear"]))
    def another_process(self, who, how):
        old = self.pick(who)
        new = replace(old, pid=self.next_name(), prompt=None, quota=None)
        if how == "second terminal":
            new.timer = new.cost = 0
        elif how == "fork":
            new.session = self.new_session(old.session.path.read_text())
        elif how == "clear":
            new = Client(old.pid, self.new_session())
        if how in ("resume", "clear"):
            self.clients.remove(old)
        self.open(new)

    @rule(which=st.integers(0, 999))
    def an_old_payload_comes_again(self, which):
        self.deliver(*self.sent[which % len(self.sent)])

    @rule(target_class=st.sampled_from([(Journal, "save"), (Recorder, "_log"), (SessionJournal, "save")]))
    def the_next_render_is_killed(self, target_class):
        self.kill_at = target_class

    @rule(seconds=st.sampled_from([-DAY, -30, 30, DAY]))
    def the_clock_steps(self, seconds):
        self.now += seconds

    @invariant()
    def the_state_agrees(self):
        for session in self.sessions:
            state = SessionJournal(self.home, session.id).state
            assert state.turn == session.turns
            assert state.compactions == session.compactions
            assert state.spent == session.spent
        (account,) = [name.removesuffix(".jsonl") for name in os.listdir(self.home.accounts) if name != ".lock"]
        logins = QuotaJournal(self.home, account).logins
        assert [window.percent for login in logins for window in login] == [self.used] * (self.used is not None)

    def the_history_agrees(self):
        index = database.in_memory()
        update(index, Job(self.home, Options(), Accounts(self.home), is_kept=False, only=[]))
        for session in self.sessions:
            turns = {one.number for one in turns_taken.turns_of(index, session.id, Scope(), {}) if one.tokens}
            compactions = [one for one in turns_taken.compactions(index, Scope()) if one.session == session.id]
            (spent,) = index.execute("SELECT total(cost) FROM quarters WHERE session = ?", [session.id]).fetchone()
            assert [len(turns), len(compactions), spent] == [session.turns, session.compactions, session.spent]


TestTrueSessions = TrueSessions.TestCase
TestTrueSessions.settings = settings(max_examples=150, stateful_step_count=40)
