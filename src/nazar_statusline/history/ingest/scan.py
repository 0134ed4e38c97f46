"""One transcript, read into rows for the index. This may run in a worker process, and knows no database."""

import hashlib
import json
import time
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from nazar_statusline.core.values import text
from nazar_statusline.history.ingest import bookmarks
from nazar_statusline.history.ingest.bookmarks import Bookmark
from nazar_statusline.history.ingest.sessions import SessionRow
from nazar_statusline.history.ingest.turns import CompactionRow, TurnRow
from nazar_statusline.history.ledger.rows import ResponseRow, Values, values_of
from nazar_statusline.history.queries.scope import UNKNOWN
from nazar_statusline.store.home import Home
from nazar_statusline.system import files
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.decoder import Decoder
from nazar_statusline.transcript.events import Compaction, Ending, Event, LimitHit, Place, Response, Title
from nazar_statusline.transcript.folds.summary import Summary
from nazar_statusline.transcript.folds.turns import Turn
from nazar_statusline.workspace.repository import Project, repository_of

if TYPE_CHECKING:
    from nazar_statusline.transcript.decoder import Parse

_BYTES_WORTH_A_BOOKMARK = 8 * 1024 * 1024
_BYTES_BETWEEN_LOOKS_AT_THE_CLOCK = 512 * 1024


class Task(NamedTuple):
    """One transcript to read. `cursor` is how far the index has read the file. With no `home`, no bookmark is kept."""

    key: int
    account: str
    file: files.Version
    cursor: Cursor
    home: Home | None
    parse: "Parse"
    deadline: float


@dataclass
class Scan:
    """The rows of one file. `is_whole` says that the reading began at its start."""

    cursor: Cursor
    is_whole: bool
    sessions: dict[str, SessionRow] = field(default_factory=dict)
    responses: dict[int, Values] = field(default_factory=dict)
    outdated_keys: set[int] = field(default_factory=set)
    turns: list[TurnRow] = field(default_factory=list)
    compactions: list[tuple[int, CompactionRow]] = field(default_factory=list)  # with a response of its turn
    cost_states: list[Values] = field(default_factory=list)
    limit_hits: list[Values] = field(default_factory=list)
    moves: list[Values] = field(default_factory=list)
    agent_types: list[Values] = field(default_factory=list)


def key_of(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode("utf-8", "surrogatepass"), digest_size=8).digest(), signed=True)


def scan(task: Task) -> Scan | OSError:
    """Read a file until its end or the deadline. One that has changed is read from its start, or from its bookmark."""
    file = task.file
    try:
        resumed = None
        if task.home:
            resumed = bookmarks.load(task.home, file, task.cursor)
        reader = resumed or Bookmark(Cursor(), Decoder(agent=paths.agent_of(file.path)), Summary(keeps_targets=False))
        reader.decoder.parse = task.parse
        _read(reader, file, task.deadline)
    except OSError as error:
        return OSError(error.errno, error.strerror or str(error), file.path)
    found = _RowMaker(task, reader.summary, Scan(reader.cursor, is_whole=not resumed)).scan()
    is_worth_a_bookmark = resumed or file.size >= _BYTES_WORTH_A_BOOKMARK or not reader.cursor.has_read(file)
    if task.home and is_worth_a_bookmark:
        bookmarks.save(task.home, file, reader)
    return found


def _read(reader: Bookmark, file: files.Version, deadline: float) -> None:
    """Read a file until the deadline. Half of the time that is left is kept for saving what was read."""
    until = (time.monotonic() + deadline) / 2
    while not reader.cursor.has_read(file):
        for lines in reader.cursor.read_on(file, _BYTES_BETWEEN_LOOKS_AT_THE_CLOCK):
            reader.summary.add(reader.decoder.events(lines))
        if time.monotonic() > until:
            return


@cache
def _project(folder: str) -> Project:
    return Project(folder, repository_of(folder))


class _RowMaker:
    def __init__(self, task: Task, summary: Summary, found: Scan) -> None:
        self.task = task
        self.summary = summary
        self.found = found
        self.own_session = text(paths.session_id_of(task.file.path)) or UNKNOWN
        self.is_main_file = not paths.is_subagents(task.file.path)
        # The responses before a file's first time are given that one, and with none at all the file's own.
        times = (response.time for response in summary.responses.values())
        self.first_time = next(filter(None, times), task.file.modified_at)
        self.latest_times: dict[str | None, float] = {}  # of a response, by subagent

    def scan(self) -> Scan:
        for response in self.summary.responses.values():
            self._add_response(response)
        self.found.turns = [self._turn_row(turn) for turn in self.summary.turns]
        self._add_compactions()
        self._add_moves()
        for note in self.summary.notes:
            self._add_note(note)
        self._add_agent_types()
        return self.found

    def _session(self, event: Event) -> SessionRow:
        identity = event.session or self.own_session
        if identity not in self.found.sessions:
            self.found.sessions[identity] = SessionRow(identity, self.task.account)
        return self.found.sessions[identity]

    def _add_response(self, response: Response) -> None:
        session = self._session(response)
        moment = response.time or self.first_time
        session.last = max(moment, session.last or 0)
        session.parent = response.copied_from or session.parent
        key = key_of(response.key)
        tokens = response.tokens
        row = ResponseRow(
            key=key,
            session=session.id,
            is_copy=int(response.copied_from is not None),
            time=moment,
            model=response.model,
            agent=response.agent,
            message=key_of(response.message),
            file=self.task.key,
            credential=response.credential,
            input=tokens.input,
            output=tokens.output,
            written=tokens.written,
            written_for_an_hour=response.written_for_an_hour,
            read=tokens.read,
            web_searches=response.web_searches,
            is_fast=int(response.is_fast),
            is_us_only=int(response.is_us_only),
            requested_at=response.requested_at(self.latest_times.get(response.agent, 0)),
            context=response.context,
        )
        self.latest_times[response.agent] = moment
        if makeup := self.summary.makeups.get(response.key):
            row.read_start, row.read_results, row.read_prompts = makeup[:3]
            row.fresh_start, row.fresh_results, row.fresh_prompts = makeup[3:]
        if loss := self.summary.losses.get(response.key):
            row.lost = loss.tokens
            row.cause = loss.cause
            row.pause = loss.pause
        row.work_out_price()
        self.found.responses[key] = values_of(row)
        if not response.is_named:  # version 1 of the index knew it by its message id alone
            self.found.outdated_keys.add(key_of(f"{response.message_id}:"))

    def _turn_row(self, turn: Turn) -> TurnRow:
        first_response = turn.first.response
        first_time = first_response.time or self.first_time
        return TurnRow(
            id=None,
            session=self._session(first_response).id,
            number=turn.first.turn,
            start=min(first_time, turn.first.prompted_at or first_time),
            time=turn.last.response.time or self.first_time,
            model=turn.last.response.model,
            tokens=turn.last.tokens,
            peak=turn.peak,
            delta=turn.delta,
            growth=turn.growth,
            compaction=turn.compaction,
            response=key_of(first_response.key),
            cause=turn.cause,
            sources=json.dumps(turn.sources, separators=(",", ":")),
        )

    def _add_compactions(self) -> None:
        for step in self.summary.after_compactions:
            assert step.compaction
            self._add_compaction(step.compaction, step.response, step.tokens)
        unanswered = self.summary.attribution.compaction
        if unanswered and self.summary.turns:
            self._add_compaction(unanswered, self.summary.turns[-1].last.response, None)

    def _add_compaction(self, compaction: Compaction, response: Response, after: int | None) -> None:
        moment = compaction.time or self.first_time
        before = compaction.tokens_before
        session = self._session(compaction)
        session.last = max(moment, session.last or 0)
        row = CompactionRow(session.id, f"{moment:.3f} {before or 0}", 1, moment, compaction.trigger, before, after)
        self.found.compactions.append((key_of(response.key), row))

    def _add_moves(self) -> None:
        for before, after in self.summary.moves:
            if before.folder and after.folder and after.time:
                session = self._session(after).id
                for moment, project in ((0, _project(before.folder)), (after.time, _project(after.folder))):
                    self.found.moves.append((session, moment, project.name, project.key))

    def _add_note(self, note: Place | Title | Ending | LimitHit) -> None:
        session = self._session(note)
        if isinstance(note, Place):
            self._add_place(session, note)
        elif isinstance(note, Title):
            if note.is_chosen:
                session.name = note.name
            else:
                session.title = note.name
        elif isinstance(note, LimitHit):
            moment = note.time or self.first_time
            session.last = max(moment, session.last or 0)
            self.found.limit_hits.append((moment, session.id, note.window, note.resets_at))
        elif note.total is not None:
            after = note.time or session.last or note.started
            by_model = json.dumps(note.by_model)
            self.found.cost_states.append(
                (session.id, note.started, note.total, after, by_model, note.tokens, note.has_unknown_model)
            )

    def _add_place(self, session: SessionRow, place: Place) -> None:
        """Note where a session ran.

        A subagent may run in another folder, so its own only stands in for the project's name.
        """
        if place.folder and session.project is None:
            project = _project(place.folder)
            session.project = project.name
            if self.is_main_file:
                session.origin = project.key
        if self.is_main_file:
            session.branch = place.branch or session.branch
            session.is_headless = place.is_headless

    def _add_agent_types(self) -> None:
        if self.summary.turns:
            session = self._session(self.summary.turns[-1].last.response).id
            self.found.agent_types += [(session, *pair) for pair in self.summary.agents.by_agent.items()]
        path = self.task.file.path
        if (agent := paths.agent_of(path)) and (kind := paths.noted_agent_type(path)):
            self.found.agent_types += [(session, agent, kind) for session in self.found.sessions]
