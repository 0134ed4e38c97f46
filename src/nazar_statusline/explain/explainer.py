"""Reading a session's transcripts into an explanation."""

from collections import Counter, defaultdict
from dataclasses import replace

from nazar_statusline.core.context.growth import START
from nazar_statusline.core.context.policy import StatedWindow
from nazar_statusline.core.context.window import client_percent
from nazar_statusline.core.values import text, whole
from nazar_statusline.explain.contents import Contents
from nazar_statusline.explain.results import Explanation, Rebuild, Reread, Result, Source, Subagents
from nazar_statusline.explain.targets import program_of, without_secrets
from nazar_statusline.ledger import merging
from nazar_statusline.ledger.rows import Compaction, Response, Rows
from nazar_statusline.savings.from_transcript import advice_on
from nazar_statusline.sessions.snapshots import Snapshot, Snapshots
from nazar_statusline.store import captures
from nazar_statusline.system import files, timestamps
from nazar_statusline.transcript import paths
from nazar_statusline.transcript.conversation import Item, Step
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.reader import Reader
from nazar_statusline.transcript.reader import Source as Transcript

_HEAVIEST = 10
_REREADS = 5
_LONGEST_TARGET = 120


class Explainer:
    """Explains one session. Asked again, it reads only what has been added to its transcripts."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._start()

    def _start(self) -> None:
        self.readers: dict[str, tuple[Cursor, Reader]] = {}
        self._responses: dict[int, Response] = {}
        self._compactions: dict[float, Compaction] = {}
        self._agent_types: dict[str, str] = {}

    def explanation(self) -> Explanation:
        self._read_on()
        steps = list(self.readers[self.path][1].steps.values()) if self.path in self.readers else []
        session_id = steps[-1].request.response.session if steps else paths.session_id_of(self.path)
        compactions = list(self._compactions.values())
        own = {response.message for response in self._responses.values() if response.agent is None}
        # A side question replays its parent's responses.
        responses = [one for one in self._responses.values() if one.agent is None or one.message not in own]
        found = Explanation(session_id=session_id, subagents=self._subagents(responses), rebuilds=_rebuilds(steps))
        if not compactions or compactions[-1].after:  # what is left of a context shows only with the next response
            found = self._with_contents(found, Contents(steps))
        snapshots = Snapshots()
        optional_start = 0
        for snapshot in snapshots.of([captures.find(snapshots.home, session_id)]):
            found = _with_what_the_client_said(found, snapshot)
            optional_start = max((one.stated.optional_start for one in snapshot.state.processes), default=0)
        return replace(found, advice=advice_on(responses, compactions, optional_start, snapshots.options))

    def _read_on(self) -> None:
        sources = list(filter(None, map(files.version, (self.path, *paths.of_subagents(self.path)))))
        if not all(self.readers[file.path][0].fits(file) for file in sources if file.path in self.readers):
            self._start()
        for file in sources:
            if file.path not in self.readers:
                self.readers[file.path] = Cursor(), Reader(Transcript(file.path, file.modified_at), keeps_steps=True)
            cursor, reader = self.readers[file.path]
            if not cursor.has_read(file):
                for lines in cursor.read_on(file):
                    reader.read(lines)
                self._take(reader.rows_so_far())

    def _take(self, found: Rows) -> None:
        for response in found.responses:
            response.work_out_price()
            known = self._responses.get(response.key)
            self._responses[response.key] = merging.response(known, response) if known else response
        self._compactions |= {one.time: one for one in found.compactions}
        self._agent_types |= {one.agent: one.type for one in found.agents}

    def _with_contents(self, found: Explanation, contents: Contents) -> Explanation:
        results = contents.results()
        heaviest = sorted(results, key=lambda pair: -pair[0].tokens)[:_HEAVIEST]
        return replace(
            found,
            tokens=contents.tokens,
            sources=_sources(contents.sources()),
            heaviest=tuple(
                Result(tool=item.source, target=self._target(item), tokens=item.tokens, turn=turn)
                for item, turn in heaviest
            ),
            rereads=self._rereads([item for item, _ in results if item.source == "Read" and item.file_name]),
        )

    def _subagents(self, responses: list[Response]) -> tuple[Subagents, ...]:
        by_type = defaultdict(list)
        for response in responses:
            if response.agent is not None:
                by_type[response.agent_type or self._agent_types.get(response.agent)].append(response)
        whole_weight = sum(response.weight for response in responses) or 1
        found = (
            Subagents(
                type=kind,
                count=len({response.agent for response in its}),
                tokens=sum(response.tokens for response in its),
                share=round(sum(response.weight for response in its) / whole_weight, 6),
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
        elif not item.file_name:
            target = " ".join(without_secrets(word) if "://" in word else word for word in target[:1000].split())
        folder = self.readers[self.path][1].started_in
        if item.file_name and folder and target.startswith((folder + "/", folder + "\\")):
            target = target[len(folder) + 1 :]
        target = " ".join(target[-1000:].split() if item.file_name else target[:1000].split())
        return text(target[-_LONGEST_TARGET:] if item.file_name else target[:_LONGEST_TARGET])

    def _rereads(self, reads: list[Item]) -> tuple[Reread, ...]:
        counts: Counter[str] = Counter()
        tokens: Counter[str] = Counter()
        for item in reads:
            target = self._target(item) or ""
            counts[target] += 1
            tokens[target] += item.tokens
        again = [Reread(target=name, reads=counts[name], tokens=size) for name, size in tokens.most_common()]
        return tuple(reread for reread in again if reread.reads > 1)[:_REREADS]


def _rebuilds(steps: list[Step]) -> tuple[Rebuild, ...]:
    numbered = ((step.turn_number, step.request.response) for step in steps)
    return tuple(
        Rebuild(
            time=timestamps.write(one.time), turn=turn, tokens=one.lost, cause=one.cause or "", pause_seconds=one.pause
        )
        for turn, one in numbered
        if one.lost
    )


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
