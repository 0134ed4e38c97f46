"""What is in a session's context now, from its transcript."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nazar_statusline.api.naming import json_members
from nazar_statusline.api.sessions import ConfigDir, path_of
from nazar_statusline.client import profile, projects, transcript
from nazar_statusline.core.attribution import START, Attribution, Item
from nazar_statusline.core.contents import Contents
from nazar_statusline.core.values import string, text, whole
from nazar_statusline.sessions.snapshots import Ambiguous, Snapshots
from nazar_statusline.store.home import Home
from nazar_statusline.store.state import SessionJournal
from nazar_statusline.system import codec, files

_HEAVIEST, _REREADS, _LONGEST_TARGET = 10, 5, 120


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    tokens: int


@dataclass(frozen=True, kw_only=True)
class Result:
    tool: str
    target: str | None
    tokens: int
    turn: int


@dataclass(frozen=True, kw_only=True)
class Reread:
    target: str
    reads: int
    tokens: int


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """`tokens` is exact, and `sources` add up to it. Each share is an estimate. `start_parts` needs the plugin."""

    schema_version: int = 1
    session_id: str | None = None
    tokens: int | None = None
    estimated: bool = True
    sources: tuple[Source, ...] = ()
    heaviest: tuple[Result, ...] = ()
    rereads: tuple[Reread, ...] = ()
    start_parts: tuple[Source, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """What `explain --json` prints."""
        members = json_members(self).items()
        return {key: list(map(json_members, value)) if isinstance(value, tuple) else value for key, value in members}


def explain_session(
    session_id: str | os.PathLike[str] | None = None, *, config_dir: ConfigDir = None
) -> Explanation | None:
    """For a session's id or name, or a transcript's path. By default the current session, else this folder's latest.

    None if there is no such transcript, or more than one.
    """
    try:
        path = find_transcript(path_of(session_id), path_of(config_dir))
    except Ambiguous:
        return None
    return Explainer(path).explanation() if path else None


def find_transcript(wanted: str | None, config_dir: str | None) -> str | None:
    if wanted and files.regular_size(wanted) is not None and (wanted.endswith(projects.SUFFIX) or os.sep in wanted):
        return wanted
    snapshots, current = Snapshots(config_dir), os.environ.get("CLAUDE_CODE_SESSION_ID")
    folders = [profile.config_dir(config_dir)] if config_dir else list(snapshots.config_dirs.values())
    if not wanted and not current:
        return _latest_of_this_folder(snapshots, folders)
    known = {projects.session_id_of(path): path for folder in folders for path in projects.session_transcripts(folder)}
    if path := known.get(wanted or current or ""):
        return path
    snapshot = snapshots.find(wanted)
    started = [session_id for session_id in known if wanted and session_id.startswith(wanted)]
    is_by_prefix = not snapshot or (snapshot.session_id != wanted and snapshot.session_id in started)
    if is_by_prefix and len(started) > 1:
        raise Ambiguous(wanted or "", [text(session_id) or "" for session_id in started])
    if snapshot:
        path = snapshot.figures.payload.transcript_path
        return path if path and files.regular_size(path) is not None else known.get(snapshot.session_id or "")
    return known[started[0]] if started else None


def _latest_of_this_folder(snapshots: Snapshots, config_dirs: list[str]) -> str | None:
    """Or of the nearest folder above it that has one, short of the home."""
    readings = [snapshot.figures.payload for snapshot in snapshots.latest(100)]
    here = Path.cwd()
    for folder in (here, *(parent for parent in here.parents if not Path.home().is_relative_to(parent))):
        paths = [path for config_dir in config_dirs for path in projects.session_transcripts(config_dir, str(folder))]
        paths += [payload.transcript_path or "" for payload in readings if Path(payload.project_dir or "") == folder]
        if paths := list(filter(files.regular_size, paths)):
            return max(paths, key=lambda path: files.modified_at(path) or 0)
    return None


class Explainer:
    """Asked again, it reads only what has been added to the transcript."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.offset = 0
        self.attribution, self.contents = Attribution(), Contents()
        self.session_id: str | None = None
        self.folder: str | None = None

    def explanation(self) -> Explanation:
        self._read_on()
        session_id = self.session_id or projects.session_id_of(self.path)
        if self.attribution.compaction:  # what is left of the context shows only with the next response
            return Explanation(session_id=session_id)
        sources, results = self.contents.sources(), self.contents.results()
        heaviest = sorted(results, key=lambda pair: -pair[0].tokens)[:_HEAVIEST]
        return Explanation(
            session_id=session_id,
            tokens=self.contents.tokens,
            sources=tuple(Source(name=name, tokens=tokens) for name, tokens in sources.items()),
            heaviest=tuple(
                Result(tool=item.source, target=self._target(item), tokens=item.tokens, turn=turn)
                for item, turn in heaviest
            ),
            rereads=self._rereads([item for item, _ in results if item.source == "Read" and item.is_file]),
            start_parts=_start_parts(session_id, sources.get(START, 0)),
        )

    def _read_on(self) -> None:
        for lines, end in transcript.chunks(self.path, self.offset):
            self.offset = end
            for record in filter(None, map(codec.parse_object, filter(transcript.is_conversation, lines.split(b"\n")))):
                self.folder = self.folder or string(record.get("cwd"))
                if step := self.attribution.add(record):
                    self.session_id = text(record.get("sessionId")) or self.session_id
                    self.contents.add(step)

    def _target(self, item: Item) -> str | None:
        target = item.target or ""
        if item.is_file and self.folder and target.startswith((self.folder + "/", self.folder + "\\")):
            target = target[len(self.folder) + 1 :]
        target = " ".join(target[-1000:].split() if item.is_file else target[:1000].split())
        return text(target[-_LONGEST_TARGET:] if item.is_file else target[:_LONGEST_TARGET])

    def _rereads(self, reads: list[Item]) -> tuple[Reread, ...]:
        counts: Counter[str] = Counter()
        tokens: Counter[str] = Counter()
        for item in reads:
            target = self._target(item) or ""
            counts[target] += 1
            tokens[target] += item.tokens
        again = [Reread(target=name, reads=counts[name], tokens=size) for name, size in tokens.most_common()]
        return tuple(reread for reread in again if reread.reads > 1)[:_REREADS]


def _start_parts(session_id: str, start: int) -> tuple[Source, ...]:
    """The client's own estimates. What they leave of the start is the first prompt, or a summary."""
    stated = (process.stated.start for process in SessionJournal(Home(), session_id).state.processes)
    parts = {text(name) or "": whole(tokens) or 0 for name, tokens in next(filter(None, stated), {}).items()}
    total = sum(parts.values())
    if total > start:
        parts = {name: tokens * start // total for name, tokens in parts.items()}
    parts |= {"messages": start - sum(parts.values())} if parts else {}
    return tuple(Source(name=name, tokens=tokens) for name, tokens in parts.items() if tokens)
