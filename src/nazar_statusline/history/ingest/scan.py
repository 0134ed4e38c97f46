"""One transcript, read into rows for the index. This runs in a worker process, and knows no database."""

import hashlib
import pickle
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from nazar_statusline import __version__
from nazar_statusline.core.values import digest, text
from nazar_statusline.history.queries.scope import UNKNOWN
from nazar_statusline.store.home import Home
from nazar_statusline.system import files
from nazar_statusline.transcript import fast, paths
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.decoder import Decoder
from nazar_statusline.transcript.events import Compaction, Event, Exit, Place, Title
from nazar_statusline.transcript.folds.summary import Summary
from nazar_statusline.transcript.folds.weights import weight_of

Row = tuple[Any, ...]
_BYTES_WORTH_A_BOOKMARK = 8 * 1024 * 1024
_NO_SPLIT, _NO_REBUILD = (None,) * 4, (None,) * 3


class Task(NamedTuple):
    """`cursor` is how far the index has read the file. With no `home`, no bookmark is kept."""

    key: int
    account: str
    file: files.Version
    cursor: Cursor
    home: Home | None

    @property
    def size(self) -> int:
        return self.file.size


@dataclass
class SessionNotes:
    name: str | None = None
    folder: str | None = None
    branch: str | None = None
    is_headless: bool | None = None
    last: float | None = None


@dataclass
class Scan:
    """`is_whole` says that it began at the start of the file. Each compaction comes with a response of its turn."""

    cursor: Cursor
    is_whole: bool
    sessions: dict[str, SessionNotes] = field(default_factory=dict)
    responses: list[Row] = field(default_factory=list)
    outdated_keys: set[int] = field(default_factory=set)
    turns: list[Row] = field(default_factory=list)
    compactions: list[tuple[int, Row]] = field(default_factory=list)
    cost_states: list[Row] = field(default_factory=list)
    agent_types: list[Row] = field(default_factory=list)


def key_of(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode("utf-8", "surrogatepass"), digest_size=8).digest(), signed=True)


def scan(task: Task) -> Scan | OSError:
    """A file that has changed is read again from its start, unless it is large and has a bookmark."""
    file = task.file
    try:
        resumed = _bookmark(task)
        fresh = Cursor(), Decoder(fast.parse_line, paths.agent_of(file.path)), Summary(keeps_targets=False)
        cursor, decoder, summary = resumed or fresh
        for lines in cursor.read_on(file):
            summary.add(decoder.events(lines))
    except OSError as error:
        return OSError(error.errno, error.strerror or str(error), file.path)
    found = _Rows(task, Scan(cursor, is_whole=not resumed)).of(summary)
    if task.home and file.size >= _BYTES_WORTH_A_BOOKMARK:
        summary.start_anew()
        with suppress(OSError):
            files.write(_bookmark_path(task.home, task), pickle.dumps((cursor, decoder, summary)))
    return found


def _bookmark(task: Task) -> tuple[Cursor, Decoder, Summary] | None:
    """Where the last reading stopped, if the index has saved exactly that reading."""
    if not task.home or not task.cursor.offset or not task.cursor.fits(task.file):
        return None
    try:
        cursor, decoder, summary = pickle.loads(files.read(_bookmark_path(task.home, task), 2**30) or b"")
    except Exception:
        return None  # it lies in the cache, and may be gone or damaged
    return (cursor, decoder, summary) if cursor.dump() == task.cursor.dump() else None


def _bookmark_path(home: Home, task: Task) -> str:
    return f"{home.results}/bookmark-{digest(f'{__version__} {task.file.path}')}"


class _Rows:
    def __init__(self, task: Task, found: Scan) -> None:
        self.task = task
        self.found = found
        self.own_session = text(paths.session_id_of(task.file.path)) or UNKNOWN

    def of(self, summary: Summary) -> Scan:
        # The responses before a file's first time are given that one, and with none at all the file's own.
        times = (response.time for response in summary.responses.values())
        self.first_time = next(filter(None, times), self.task.file.modified_at)
        self._responses(summary)
        self._turns(summary)
        for note in summary.notes:
            self._note(note)
        if summary.turns:
            session = self._session(summary.turns[-1].last.response)
            self.found.agent_types += [(session, *pair) for pair in summary.agents.by_agent.items()]
        self._own_agent_type()
        return self.found

    def _session(self, event: Event) -> str:
        return event.session or self.own_session

    def _responses(self, summary: Summary) -> None:
        rebuilds = {step.response.key: (one.tokens, one.cause, one.pause) for step, one in summary.rebuilds}
        latest: dict[str, float] = {}
        for key, response in summary.responses.items():
            session, moment = response.session or self.own_session, response.time or self.first_time
            latest[session] = max(moment, latest.get(session, 0))
            self.found.responses.append(
                (key_of(key), session, int(response.is_copy), moment, response.model, response.agent)  # noqa: RUF005
                + (key_of(response.message), self.task.key, *response.counts, weight_of(response))
                + summary.splits.get(key, _NO_SPLIT)
                + rebuilds.get(key, _NO_REBUILD)
            )
            if not response.is_named:  # version 1 of the index knew it by its message id alone
                self.found.outdated_keys.add(key_of(f"{response.message_id}:"))
        self.found.sessions = {session: SessionNotes(last=moment) for session, moment in latest.items()}

    def _turns(self, summary: Summary) -> None:
        for turn in summary.turns:
            first, last = turn.first, turn.last
            start = first.prompted_at or first.response.time or self.first_time
            times = start, last.response.time or self.first_time
            sizes = last.tokens, turn.peak, turn.delta, turn.growth, turn.compaction
            causes = key_of(first.response.key), turn.cause, msgspec.json.encode(turn.sources).decode()
            self.found.turns.append(
                (self._session(first.response), first.turn, *times, last.response.model, *sizes, *causes)
            )
        for step in summary.after_compactions:
            assert step.compaction
            self._compaction(step.compaction, step.response.key, step.tokens)
        if summary.attribution.compaction and summary.turns:
            self._compaction(summary.attribution.compaction, summary.turns[-1].last.response.key, None)

    def _compaction(self, compaction: Compaction, response: str, after: int | None) -> None:
        moment, before = compaction.time or self.first_time, compaction.tokens_before
        row = self._session(compaction), f"{moment:.3f} {before or 0}", 1, moment, compaction.trigger, before, after
        self.found.compactions.append((key_of(response), row))

    def _note(self, note: Place | Title | Exit) -> None:
        notes = self.found.sessions.setdefault(self._session(note), SessionNotes())
        if isinstance(note, Title):
            notes.name = note.name
        elif isinstance(note, Place):
            notes.folder, notes.branch = notes.folder or note.folder, note.branch or notes.branch
            notes.is_headless = note.is_headless
        elif note.total is not None:
            by_model = msgspec.json.encode(note.by_model).decode()
            after = note.time or notes.last or note.started
            self.found.cost_states.append((self._session(note), note.started, note.total, after, by_model))

    def _own_agent_type(self) -> None:
        path = self.task.file.path
        if (agent := paths.agent_of(path)) and (kind := paths.noted_agent_type(path)):
            self.found.agent_types += [(session, agent, kind) for session in self.found.sessions]
