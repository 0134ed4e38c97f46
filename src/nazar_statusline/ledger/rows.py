"""The rows of the ledger: numbers and short names, with no conversation text and no path.

The index's tables and the archive's files take their columns from these types. A new fact goes after the last one of
its type, before the `Derived` fields, with a default. Raise `VERSION` with it, so that transcripts are read again.
"""

from hashlib import blake2b
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from nazar_statusline.core import prices, quota
from nazar_statusline.core.values import LATEST_TIME

VERSION = 4

# The bounds are checked where rows come from outside.
Time = Annotated[float, Meta(ge=0, le=LATEST_TIME)]
Count = Annotated[int, Meta(ge=0, le=10**15)]
Difference = Annotated[int, Meta(ge=-(10**15), le=10**15)]
Amount = Annotated[float, Meta(ge=-1e15, le=1e15)]
Key = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Flag = Annotated[int, Meta(ge=0, le=1)]
Name = Annotated[str, Meta(max_length=600)]
Json = Annotated[str, Meta(max_length=100_000)]

Readings = dict[Name, tuple[Amount, Time | None]]  # the percentage and the reset of each window

Value = TypeVar("Value")
DERIVED = "derived"
CHARGED = "charged"
Derived = Annotated[Value, DERIVED]  # worked out from the facts, and so not archived
Charged = Annotated[Value, CHARGED]  # of two copies of a response, these come from the more finished one

RENDER, ENDING, REFUSAL = "render", "ending", "refusal"


def key_of(name: str) -> int:
    return int.from_bytes(blake2b(name.encode("utf-8", "surrogatepass"), digest_size=8).digest(), signed=True)


class Row(Struct, array_like=True, gc=False):
    """Every row belongs to a session, and lies in the archive's file of its machine and its day."""

    session: Name
    time: Time
    machine: Name


class Response(Row, array_like=True, gc=False):
    """The answer to one request. `key` is the same in all its copies, whichever file they lie in."""

    key: Key
    model: Name | None = None
    input: Charged[Count] = 0
    output: Charged[Count] = 0
    written: Charged[Count] = 0
    written_for_an_hour: Charged[Count] = 0
    read: Charged[Count] = 0
    web_searches: Charged[Count] = 0
    is_fast: Charged[Flag] = 0
    is_us_only: Charged[Flag] = 0
    is_final: Charged[Flag] = 0  # else its counts are those with which its stream began
    message: Key | None = None  # a side question replays its parent's responses under other keys, but with this
    is_copy: Flag = 0  # a fork was given it
    turn: Key | None = None  # the key of its turn's first response
    agent: Name | None = None  # a subagent's id, which may be empty. None in a main conversation
    credential: Name | None = None  # who pays: `login`, `key`, `token` or `cloud`
    login: Name | None = None  # a digest
    requested_at: Time | None = None
    # In a main conversation: its size, and what the tokens that were read and the fresh ones were made of.
    context: Count | None = None
    read_start: Difference | None = None
    read_results: Difference | None = None
    read_prompts: Difference | None = None
    fresh_start: Difference | None = None
    fresh_results: Difference | None = None
    fresh_prompts: Difference | None = None
    # A rebuild of the cache: its tokens, why, and the seconds since the response before.
    lost: Count | None = None
    cause: Name | None = None
    pause: Amount | None = None
    branch: Name | None = None
    version: Name | None = None
    skill: Name | None = None
    plugin: Name | None = None
    mcp_server: Name | None = None
    agent_type: Name | None = None

    price: Derived[float | None] = None
    weight: Derived[float] = 0
    cost: Derived[float | None] = None  # its share of what the client stated, or else its price
    late_output: Derived[int] = 0  # what an ending has of its output, and its unfinished record lacks

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.written + self.read

    def work_out_price(self) -> None:
        self.price = self.cost = prices.price(self)
        self.weight = prices.weight(self.model, self.input + self.written, self.read, self.output + self.late_output)


class ModelTotal(Struct, array_like=True, gc=False):
    """What an ending says of one model."""

    dollars: Amount
    input: Count = 0
    output: Count = 0
    written: Count = 0
    written_for_an_hour: Count = 0
    read: Count = 0


class Statement(Row, array_like=True, gc=False):
    """What the client or the server said of a total at one moment: in a render, as a process ended, or in a refusal."""

    key: Key  # tells two of one moment apart
    kind: Name
    total: Amount | None = None  # the process's running total, in dollars
    began: Time | None = None  # when that total began, at the earliest
    five_hour: Amount | None = None
    five_hour_reset: Time | None = None
    seven_day: Amount | None = None
    seven_day_reset: Time | None = None
    other_windows: Json | None = None  # `Readings`
    # A render. `added` is the rise since its process's last one, and `spent` the sum of those in its `series`.
    added: Amount | None = None
    spent: Amount | None = None
    series: Time | None = None
    is_first: Flag = 0  # the first that we saw of its process
    model: Name | None = None
    model_name: Name | None = None
    project: Name | None = None
    turn_number: Difference = 0
    context: Count | None = None
    delta: Difference | None = None
    window: Count | None = None
    compaction: Name | None = None
    compactions: Count | None = None
    # An ending.
    by_model: Json | None = None  # a `ModelTotal` for each
    tokens: Count | None = None
    has_unknown_model: Flag | None = None  # whose price the client has guessed

    reaches: Derived[float | None] = None  # the time of the last response that it can be about
    turn: Derived[int | None] = None  # of the response that it came with
    has_unshared: Derived[int] = 0  # it adds an amount that no response accounts for, as for a session's title
    unshared: Derived[float | None] = None  # that amount, unless the client has guessed it
    unshared_model: Derived[str | None] = None
    is_in_doubt: Derived[int] = 0  # from this ending on, two processes may have run on from one total

    def take_readings(self, readings: Readings) -> None:
        self.five_hour, self.five_hour_reset = readings.pop(quota.FIVE_HOUR, (None, None))
        self.seven_day, self.seven_day_reset = readings.pop(quota.SEVEN_DAY, (None, None))
        if readings:
            self.other_windows = msgspec.json.encode(readings).decode()


class Turn(Row, array_like=True, gc=False):
    """A prompt with its responses, as a transcript has it. `time` is its end, and `response` its first."""

    response: Key
    number: Difference
    start: Time
    model: Name | None = None
    tokens: Count | None = None
    peak: Count = 0
    delta: Difference | None = None
    growth: Count = 0  # the sum of its rises, which a compaction within it does not lessen
    compaction: Name | None = None
    cause: Name | None = None
    sources: Json | None = None  # its growth by source

    # From the renders that came with it, and from the costs. These are filled in when it is asked for.
    project: Derived[str | None] = None
    window: Derived[int | None] = None
    cost: Derived[float | None] = None
    total: Derived[float | None] = None  # the client's running total
    five_hour: Derived[float | None] = None
    seven_day: Derived[float | None] = None


class Compaction(Row, array_like=True, gc=False):
    """`before` and `after` are the sizes of the context, and `before` is 0 if unknown. `response` is one beside it."""

    before: Count
    trigger: Name
    after: Count | None = None
    response: Key | None = None


class Move(Row, array_like=True, gc=False):
    """For a session that has changed its folder, one of its projects, from the time at which it went there."""

    origin: Name
    project: Name | None = None


class Agent(Row, array_like=True, gc=False):
    """A subagent's type, as its parent called for it."""

    agent: Name
    type: Name


class PullRequest(Row, array_like=True, gc=False):
    """A session's first link to a pull request, and the branch that it was on."""

    repository: Name
    number: Count
    branch: Name | None = None


class Session(Row, array_like=True, gc=False):
    """What is known of a session apart from its figures. `time` is its last activity."""

    first: Time | None = None
    account: Name | None = None
    account_name: Name | None = None
    was_seen_running: Flag = 0  # two accounts or machines can share transcripts, so only that tells whose it is
    login: Name | None = None
    name: Name | None = None  # the user's
    title: Name | None = None  # the client's
    project: Name | None = None
    origin: Name | None = None  # a digest of the project's folder, which tells two of one name apart
    branch: Name | None = None
    is_headless: Flag | None = None
    is_fork: Flag = 0  # it has responses of another session, so its totals may not have begun at 0
    optional_start: Count | None = None  # the tokens of MCP servers and memory files

    local_account: Derived[str | None] = None  # the config dir here that it counts for


class Rows(Struct, gc=False):
    """What one reading has found. Each field is a table."""

    sessions: list[Session] = []
    responses: list[Response] = []
    statements: list[Statement] = []
    turns: list[Turn] = []
    compactions: list[Compaction] = []
    moves: list[Move] = []
    agents: list[Agent] = []
    pull_requests: list[PullRequest] = []
