"""One main transcript's turns: how each ended, what it added, and from which sources."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import msgspec

from nazar_statusline.client import projects, transcript
from nazar_statusline.core.attribution import OTHER, OUTPUT, START, Attribution, Compaction, Item, Step
from nazar_statusline.core.responses import responses_in
from nazar_statusline.core.values import text
from nazar_statusline.history.ingest.cursors import key_of
from nazar_statusline.history.ingest.usage_scan import seconds_of


@dataclass
class _Turn:
    number: int
    response: int
    start: float
    tokens_before: int | None
    time: float = 0
    model: str | None = None
    tokens: int = 0
    peak: int = 0
    compaction: str | None = None
    heaviest: Item | None = None
    sources: Counter[str] = field(default_factory=Counter)

    def add(self, step: Step, moment: float) -> None:
        self.time, self.model, self.tokens, self.peak = moment, step.model, step.tokens, max(self.peak, step.tokens)
        if step.before is None:
            self.sources[START] += 0 if step.compaction else step.tokens
        elif step.tokens > step.before:
            shares = Counter({OUTPUT: step.output})
            for item in step.items:
                shares[item.source] += item.tokens
            self.sources.update(shares)
            self.sources[OTHER] += step.tokens - step.before - shares.total()
        self.heaviest = max(filter(None, (self.heaviest, *step.results)), key=lambda item: item.tokens, default=None)

    def row(self) -> tuple[Any, ...]:
        sources = +self.sources
        largest = max(sources, key=sources.__getitem__, default=None)
        cause = self.heaviest.cause if self.heaviest and 2 * self.heaviest.tokens > sources.total() else largest
        delta = None if self.tokens_before is None else self.tokens - self.tokens_before
        sizes = self.tokens, self.peak, delta, sources.total()
        causes = cause, msgspec.json.encode(sources).decode(), self.compaction
        return self.number, self.response, self.start, self.time, self.model, *sizes, *causes


@dataclass
class Scan:
    """Rows of `transcript_turns` and `transcript_compactions`, less the session."""

    session: str | None
    turns: list[tuple[Any, ...]]
    compactions: list[tuple[Any, ...]]


def scan(path: str) -> Scan:
    attribution, found = Attribution(), Scan(text(projects.session_id_of(path)), [], [])
    turns: list[_Turn] = []

    def note(compaction: Compaction, turn: int) -> None:
        if moment := seconds_of(compaction.timestamp):
            found.compactions.append((moment, compaction.trigger, compaction.tokens_before, turn))

    for lines, _ in transcript.chunks(path):
        for line in filter(transcript.is_conversation, lines.split(b"\n")):
            try:
                record = msgspec.json.decode(line, type=dict[str, Any])
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                continue
            step = attribution.add(record)
            if step is None or not (moment := seconds_of(step.timestamp)):
                continue
            found.session = text(record.get("sessionId")) or found.session
            if not turns or turns[-1].number != step.turn:
                response = next((key_of(response.key) for response in responses_in(record)), 0)
                turns.append(_Turn(step.turn, response, moment, turns[-1].tokens if turns else None))
            turns[-1].add(step, moment)
            if step.compaction:
                turns[-1].compaction = step.compaction.trigger
                note(step.compaction, step.turn)
    if attribution.compaction:
        note(attribution.compaction, attribution.turn)
    found.turns = [turn.row() for turn in turns]
    return found
