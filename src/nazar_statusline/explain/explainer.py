"""Reading a session's transcripts into an explanation."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from nazar_statusline.core import prices
from nazar_statusline.core.context.policy import StatedWindow
from nazar_statusline.core.context.window import client_percent
from nazar_statusline.core.values import text, whole
from nazar_statusline.explain.advice import advice_on
from nazar_statusline.explain.results import Explanation, Rebuild, Reread, Result, Source, Subagents
from nazar_statusline.explain.targets import program_of, without_secrets
from nazar_statusline.sessions.snapshots import Snapshot, Snapshots
from nazar_statusline.store import captures
from nazar_statusline.system import files, timestamps
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.decoder import Decoder, parse_line
from nazar_statusline.transcript.events import Place, Response
from nazar_statusline.transcript.folds.attribution import START, Item
from nazar_statusline.transcript.folds.contents import Contents
from nazar_statusline.transcript.folds.summary import Summary

if TYPE_CHECKING:
    from nazar_statusline.transcript.decoder import Parse

_HEAVIEST = 10
_REREADS = 5
_LONGEST_TARGET = 120


class Explainer:
    """Explains one session. Asked again, it reads only what has been added to its transcripts."""

    def __init__(self, path: str, parse: "Parse" = parse_line) -> None:
        self.path = path
        self._parse = parse
        self._start()

    def _start(self) -> None:
        self.summary = Summary()
        self.contents = Contents()
        self.readers: dict[str, tuple[Cursor, Decoder]] = {}

    def explanation(self) -> Explanation:
        self._read_on()
        last = self.summary.cache.previous
        session_id = (last and last.session) or paths.session_id_of(self.path)
        found = Explanation(session_id=session_id, subagents=self._subagents(), rebuilds=self._rebuilds())
        if not self.summary.attribution.compaction:  # what is left of a context shows only with the next response
            found = self._with_contents(found)
        snapshots = Snapshots()
        optional_start = 0
        for snapshot in snapshots.of([captures.find(snapshots.home, session_id)]):
            found = _with_what_the_client_said(found, snapshot)
            optional_start = max((one.stated.optional_start for one in snapshot.state.processes), default=0)
        return replace(found, advice=advice_on(self.summary, optional_start, snapshots.options))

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
        found = []
        for step in self.summary.rebuild_steps:
            loss = self.summary.losses[step.response.key]
            moment = None
            if step.response.time:
                moment = timestamps.write(step.response.time)
            found.append(
                Rebuild(time=moment, turn=step.turn, tokens=loss.tokens, cause=loss.cause, pause_seconds=loss.pause)
            )
        return tuple(found)

    def _subagents(self) -> tuple[Subagents, ...]:
        by_type = defaultdict(list)
        responses = self.summary.of_subagents()
        for response in responses:
            by_type[self.summary.agents.by_agent.get(response.agent or "")].append(response)
        own = [response for response in self.summary.responses.values() if response.agent is None]
        whole_weight = sum(map(weight_of, [*own, *responses])) or 1
        found = (
            Subagents(
                type=kind,
                count=len({response.agent for response in its}),
                tokens=sum(response.tokens.total for response in its),
                share=round(sum(map(weight_of, its)) / whole_weight, 6),
            )
            for kind, its in by_type.items()
        )
        return tuple(sorted(found, key=lambda subagents: -subagents.share))

    def _target(self, item: Item) -> str | None:
        target = item.target or ""
        if item.argument == "command":
            return program_of(target)
        if item.argument == "url":
            target = without_secrets(target)
        elif not item.is_file:
            target = " ".join(without_secrets(word) if "://" in word else word for word in target[:1000].split())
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


def weight_of(response: Response) -> float:
    tokens = response.tokens
    return prices.weight(response.model, tokens.input + tokens.written, tokens.read, tokens.output)


def _with_what_the_client_said(found: Explanation, snapshot: Snapshot) -> Explanation:
    figures = snapshot.figures
    tokens = found.tokens
    stated = next((process.stated for process in snapshot.state.processes if process.stated.start), StatedWindow())
    start = next((source.tokens for source in found.sources if source.name == START), 0)
    percent = None
    if tokens and tokens == figures.tokens:
        percent = figures.percent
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
    """Split the start by the client's own estimates. What they leave of it is the first prompt, or a summary."""
    total = sum(parts.values())
    if total > start:
        parts = {name: tokens * start // total for name, tokens in parts.items()}
    return _sources(parts | {"messages": start - sum(parts.values())} if parts else {})


def _counts(saved: dict[str, object]) -> dict[str, int]:
    return {text(name) or "": whole(tokens) or 0 for name, tokens in saved.items()}


def _sources(counts: dict[str, int]) -> tuple[Source, ...]:
    return tuple(Source(name=name, tokens=tokens) for name, tokens in counts.items() if tokens)
