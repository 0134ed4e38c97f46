"""A main conversation, step by step: what each response's context was made of, and the turns that the steps form."""

import msgspec
from msgspec import Struct, field

from nazar_statusline.core.context import growth
from nazar_statusline.core.context.growth import OTHER, OUTPUT, PROMPTS, START
from nazar_statusline.ledger.rows import Compaction, Response, Rows, Turn
from nazar_statusline.transcript.rebuilds import CacheWatch, Request


class Item(Struct, array_like=True, gc=False):
    """What entered the context: a tool's result, or a prompt. Only `explain` asks for the call's `target`."""

    source: str
    file_name: str | None = None
    agent_type: str | None = None
    argument: str | None = None  # which one the target is
    target: str | None = None
    characters: int = 0
    tokens: int = 0


class Step(Struct, array_like=True, gc=False):
    """One response, with what came since the one before. `before` is None for the first one of a context."""

    request: Request
    items: list[Item]
    turn_number: int
    prompted_at: float | None
    compaction: Compaction | None
    is_resumed: bool  # a process has ended since the step before
    written_characters: int = 0  # while its output is not counted
    before: int | None = None
    tokens: int = 0
    output: int = 0  # the part of the growth that the response before it wrote

    @property
    def results(self) -> list[Item]:
        return [item for item in self.items if item.source != PROMPTS]


class Makeup(Struct, array_like=True, gc=False):
    """What a context holds. Each request sends all of it again, so a result counts for as long as it stays."""

    start: float = 0
    results: float = 0
    prompts: float = 0

    def add(self, step: Step, new_results: int) -> None:
        """Note on the step's response what it read and what it sent fresh. The rest is the model's earlier output."""
        response = step.request.response
        grown = self._resize(step)
        new_prompts = grown - step.output - new_results
        fresh = max(0, response.input + response.written - (response.lost or 0))
        # What is new cannot have been in the cache. Whatever else missed it is old.
        new = min(grown, fresh)
        old = step.tokens - grown
        share_read = response.read / old
        share_fresh = (fresh - new) / old
        share_new = new / (grown or 1)
        response.read_start = round(share_read * self.start)
        response.read_results = round(share_read * self.results)
        response.read_prompts = round(share_read * self.prompts)
        response.fresh_start = round(share_fresh * self.start)
        response.fresh_results = round(share_fresh * self.results + share_new * new_results)
        response.fresh_prompts = round(share_fresh * self.prompts + share_new * new_prompts)
        self.results += new_results
        self.prompts += new_prompts

    def _resize(self, step: Step) -> int:
        """Start anew or shrink, if the context has. Returns its growth otherwise."""
        if step.before is None:
            self.start = step.tokens
            self.results = self.prompts = 0
            return 0
        if step.tokens > step.before:
            return step.tokens - step.before
        # The client has dropped some of it, and does not say which.
        start = min(self.start, step.tokens)
        kept = 0.0
        if step.before > self.start:
            kept = (step.tokens - start) / (step.before - self.start)
        self.start = start
        self.results *= kept
        self.prompts *= kept
        return 0


class OpenTurn(Struct, array_like=True, gc=False):
    """The turn that is under way, with its growth by source."""

    row: Turn
    tokens_before: int | None
    sources: dict[str, int] = {}
    heaviest: Item | None = None

    def add(self, step: Step) -> None:
        response = step.request.response
        row = self.row
        row.time = response.time
        row.model = response.model
        row.tokens = step.tokens
        row.peak = max(row.peak, step.tokens)
        if step.compaction:
            row.compaction = step.compaction.trigger
        elif step.before is None:
            self._count(START, step.tokens)
        elif step.tokens > step.before:
            unexplained = step.tokens - step.before - step.output
            self._count(OUTPUT, step.output)
            for item in step.items:
                self._count(item.source, item.tokens)
                unexplained -= item.tokens
                if item.source != PROMPTS and (self.heaviest is None or item.tokens > self.heaviest.tokens):
                    self.heaviest = item
            self._count(OTHER, unexplained)

    def _count(self, source: str, tokens: int) -> None:
        if tokens > 0:
            self.sources[source] = self.sources.get(source, 0) + tokens

    def as_it_stands(self) -> Turn:
        """Return the row. Its cause is the one result that was over half of its growth, else its largest source."""
        row = self.row
        row.growth = sum(self.sources.values())
        row.sources = msgspec.json.encode(self.sources).decode()
        if self.tokens_before is not None and row.tokens is not None:
            row.delta = row.tokens - self.tokens_before
        if self.heaviest and 2 * self.heaviest.tokens > row.growth:
            row.cause = " ".join(filter(None, (self.heaviest.source, self.heaviest.file_name)))
        else:
            row.cause = max(self.sources, key=self.sources.__getitem__, default=None)
        return row


class Conversation(Struct, gc=False):
    """A step stays `open` until the next begins, since a later record of its response can correct its counts."""

    open: Step | None = None
    # What the next response will follow.
    calls: dict[str, Item] = {}
    waiting: list[Item] = []
    prompted_at: float | None = None
    compaction: Compaction | None = None
    is_resumed: bool = False
    # What the closed steps have left.
    size: int | None = None
    output: int = 0
    cache: CacheWatch = field(default_factory=CacheWatch)
    makeup: Makeup = field(default_factory=Makeup)
    turn: OpenTurn | None = None
    turn_key: int | None = None
    turn_numbers: dict[str, int] = {}  # by session, since one file can hold several

    def begin(self, request: Request) -> None:
        """Open the step of a new response. Close the one before it first."""
        response = request.response
        number = self.turn_numbers.get(response.session, 0)
        is_of_another_session = self.turn is not None and self.turn.row.session != response.session
        if self.prompted_at is not None or not number:
            number = self.turn_numbers[response.session] = number + 1
            self.turn_key = response.key
        elif is_of_another_session:
            self.turn_key = response.key
        response.turn = self.turn_key
        self.open = Step(request, self.waiting, number, self.prompted_at, self.compaction, self.is_resumed)
        self.waiting = []
        self.prompted_at = self.compaction = None
        self.is_resumed = False

    def close(self, found: Rows) -> Step | None:
        """Work the open step out, and add the turn and the compaction that it ends."""
        step = self.open
        if step is None:
            return None
        self.open = None
        response = step.request.response
        step.tokens = response.context or 1
        step.before = None if step.compaction else self.size
        new_results = self._share_growth(step)
        self.cache.add(step.request, step.compaction is not None, step.is_resumed)
        self.makeup.add(step, new_results)
        if step.compaction:
            step.compaction.after = step.tokens
            step.compaction.response = response.key
            found.compactions.append(step.compaction)
        self._turn_of(step, response, found).add(step)
        self.size = step.tokens
        self.output = growth.own_output(response.output, 0 if response.is_final else step.written_characters)
        return step

    def _share_growth(self, step: Step) -> int:
        """Give the step's items their tokens, and return those of the results."""
        if step.before is None or step.tokens <= step.before:
            step.items = []
            return 0
        grown = step.tokens - step.before
        step.output = min(self.output, grown)
        of_results = 0
        lengths = [item.characters for item in step.items]
        for item, tokens in zip(step.items, growth.shares(grown - step.output, lengths), strict=True):
            item.tokens = tokens
            if item.source != PROMPTS:
                of_results += tokens
        return of_results

    def _turn_of(self, step: Step, response: Response, found: Rows) -> OpenTurn:
        if self.turn and response.turn != response.key:
            return self.turn
        if self.turn:
            found.turns.append(self.turn.as_it_stands())
        start = min(response.time, step.prompted_at or response.time)
        row = Turn(response.session, response.time, response.machine, response.key, step.turn_number, start)
        self.turn = OpenTurn(row, self.size)
        return self.turn

    def add_unfinished(self, found: Rows) -> None:
        """Add the turn that is under way, and a compaction that no response has followed yet."""
        if self.turn:
            found.turns.append(self.turn.as_it_stands())
            if self.compaction and self.cache.previous:
                self.compaction.response = self.cache.previous.response.key
                found.compactions.append(self.compaction)
