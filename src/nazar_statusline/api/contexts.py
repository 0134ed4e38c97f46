"""What is in a session's context now, from its transcript."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from nazar_statusline.api.naming import json_members
from nazar_statusline.api.sessions import ConfigDir, path_of
from nazar_statusline.core import advice
from nazar_statusline.core.context.policy import StatedWindow
from nazar_statusline.core.context.window import client_percent
from nazar_statusline.core.values import text, whole
from nazar_statusline.sessions.finding import find_transcript
from nazar_statusline.sessions.snapshots import Ambiguous, Snapshot, Snapshots
from nazar_statusline.store import captures
from nazar_statusline.system import files, timestamps
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.decoder import Decoder, parse_line
from nazar_statusline.transcript.events import Place
from nazar_statusline.transcript.folds.attribution import START, Item
from nazar_statusline.transcript.folds.contents import Contents
from nazar_statusline.transcript.folds.summary import Summary
from nazar_statusline.transcript.folds.weights import weight_of

if TYPE_CHECKING:
    from nazar_statusline.transcript.decoder import Parse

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
class Rebuild:
    """A request that wrote `tokens` to the cache again. `time` is in UTC."""

    time: str | None
    turn: int
    tokens: int
    cause: str
    pause_seconds: float | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Subagents:
    """Those of one type. `tokens` are all that they sent and received, and `share` their part of the session's use."""

    type: str | None
    count: int
    tokens: int
    share: float


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """`tokens` is exact, and `sources` add up to it. Each share is an estimate.

    The window needs a line or the plugin, and `start_parts` and `memory_files` the plugin. `subagents` and `rebuilds`
    cover the whole session.
    """

    schema_version: int = 1
    session_id: str | None = None
    tokens: int | None = None
    estimated: bool = True
    sources: tuple[Source, ...] = ()
    heaviest: tuple[Result, ...] = ()
    rereads: tuple[Reread, ...] = ()
    start_parts: tuple[Source, ...] = ()
    effective_window: int | None = None
    context_pct: float | None = None
    tokens_left: int | None = None
    memory_files: tuple[Source, ...] = ()
    subagents: tuple[Subagents, ...] = ()
    rebuilds: tuple[Rebuild, ...] = ()
    advice: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """What `explain --json` prints."""
        return json_members(self)


def explain_session(
    session_id: str | os.PathLike[str] | None = None, *, config_dir: ConfigDir = None
) -> Explanation | None:
    """For a session's id or name, or a transcript's path. By default the current session, else this folder's latest.

    None if there is no such transcript, more than one, or it cannot be read.
    """
    try:
        path = find_transcript(path_of(session_id), path_of(config_dir))
        return Explainer(path).explanation() if path else None
    except (Ambiguous, OSError):
        return None


class Explainer:
    """Asked again, it reads only what has been added to the session's transcripts."""

    def __init__(self, path: str, parse: "Parse" = parse_line) -> None:
        self.path = path
        self._parse = parse
        self._start()

    def _start(self) -> None:
        self.summary, self.contents = Summary(), Contents()
        self.readers: dict[str, tuple[Cursor, Decoder]] = {}

    def explanation(self) -> Explanation:
        self._read_on()
        last = self.summary.cache.previous
        session_id = (last and last.session) or paths.session_id_of(self.path)
        found = Explanation(session_id=session_id, subagents=self._subagents(), rebuilds=self._rebuilds())
        if not self.summary.attribution.compaction:  # what is left of a context shows only with the next response
            found = self._with_contents(found)
        snapshots = Snapshots()
        for snapshot in snapshots.of([captures.find(snapshots.home, session_id)]):
            found = _with_what_the_client_said(found, snapshot)
        return replace(found, advice=_advice(found))

    def _read_on(self) -> None:
        sources = list(filter(None, map(files.version, (self.path, *paths.of_subagents(self.path)))))
        if not all(self.readers[file.path][0].fits(file) for file in sources if file.path in self.readers):
            self._start()
        for file in sources:
            agent = None if file.path == self.path else paths.agent_of(file.path)
            cursor, decoder = self.readers.setdefault(file.path, (Cursor(), Decoder(self._parse, agent)))
            if agent and not cursor.offset and (kind := paths.noted_agent_type(file.path)):
                self.summary.agents.by_agent[agent] = kind
            for lines in () if cursor.has_read(file) else cursor.read_on(file):
                for step in self.summary.add(decoder.events(lines)):
                    self.contents.add(step)

    def _with_contents(self, found: Explanation) -> Explanation:
        results = self.contents.results()
        heaviest = sorted(results, key=lambda pair: -pair[0].tokens)[:_HEAVIEST]
        return replace(
            found,
            tokens=self.contents.tokens,
            sources=_sources(self.contents.sources()),
            heaviest=tuple(
                Result(tool=item.source, target=self._target(item), tokens=item.tokens, turn=turn)
                for item, turn in heaviest
            ),
            rereads=self._rereads([item for item, _ in results if item.source == "Read" and item.is_file]),
        )

    def _rebuilds(self) -> tuple[Rebuild, ...]:
        return tuple(
            Rebuild(
                time=timestamps.write(step.response.time) if step.response.time else None,
                turn=step.turn,
                tokens=rebuild.tokens,
                cause=rebuild.cause,
                pause_seconds=rebuild.pause,
            )
            for step, rebuild in self.summary.rebuilds
        )

    def _subagents(self) -> tuple[Subagents, ...]:
        by_type, responses = defaultdict(list), self.summary.of_subagents()
        for response in responses:
            by_type[self.summary.agents.by_agent.get(response.agent or "")].append(response)
        own = [response for response in self.summary.responses.values() if response.agent is None]
        whole_weight = sum(map(weight_of, [*own, *responses])) or 1
        found = (
            Subagents(
                type=kind,
                count=len({response.agent for response in its}),
                tokens=sum(sum(response.counts) for response in its),
                share=round(sum(map(weight_of, its)) / whole_weight, 6),
            )
            for kind, its in by_type.items()
        )
        return tuple(sorted(found, key=lambda subagents: -subagents.share))

    def _target(self, item: Item) -> str | None:
        target = item.target or ""
        folder = next((note.folder for note in self.summary.notes if isinstance(note, Place)), None)
        if item.is_file and folder and target.startswith((folder + "/", folder + "\\")):
            target = target[len(folder) + 1 :]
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


def _with_what_the_client_said(found: Explanation, snapshot: Snapshot) -> Explanation:
    figures, tokens = snapshot.figures, found.tokens
    stated = next((process.stated for process in snapshot.state.processes if process.stated.start), StatedWindow())
    start = next((source.tokens for source in found.sources if source.name == START), 0)
    percent = figures.percent if tokens and tokens == figures.tokens else None
    if percent is None and tokens and figures.window:  # the transcript is ahead of the last render
        percent = client_percent(tokens, figures.window)
    return replace(
        found,
        start_parts=_start_parts(_counts(stated.start), start),
        memory_files=_sources(_counts(stated.memory_files)),
        effective_window=figures.window,
        context_pct=None if percent is None else round(percent, 6),
        tokens_left=max(0, figures.compacts_at - tokens) if tokens and figures.compacts_at else None,
    )


def _start_parts(parts: dict[str, int], start: int) -> tuple[Source, ...]:
    """The client's own estimates. What they leave of the start is the first prompt, or a summary."""
    total = sum(parts.values())
    if total > start:
        parts = {name: tokens * start // total for name, tokens in parts.items()}
    return _sources(parts | {"messages": start - sum(parts.values())} if parts else {})


def _counts(saved: dict[str, object]) -> dict[str, int]:
    return {text(name) or "": whole(tokens) or 0 for name, tokens in saved.items()}


def _sources(counts: dict[str, int]) -> tuple[Source, ...]:
    return tuple(Source(name=name, tokens=tokens) for name, tokens in counts.items() if tokens)


def _advice(found: Explanation) -> tuple[str, ...]:
    return advice.chosen(
        advice.on_cold_prompts(found.rebuilds),
        advice.on_switching(found.rebuilds),
        advice.on_subagents(sum(subagents.share for subagents in found.subagents)),
        *(advice.on_a_result(result.tool, result.tokens, found.tokens or 0) for result in found.heaviest[:1]),
        advice.on_the_start({part.name: part.tokens for part in found.start_parts}),
    )
