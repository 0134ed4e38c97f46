"""What a transcript's records say, checked and typed. Times are epoch seconds, and None where no record had one yet."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    Counts = tuple[int, int, int, int]  # input, output, cache writes and cache reads


class Event:
    """`uuid` is its record's. The client sometimes writes a record twice."""

    uuid: str | None = None
    session: str | None = None
    time: float | None = None


class Response(Event):
    """One copy of what a request used. `key` is the same in all its copies, whichever file they lie in.

    A side question replays its parent's responses under other keys, and only `message` shows that.
    """

    key: str
    message_id: str
    is_named = True  # by a request id; some gateways give none
    model: str | None
    counts: Counts
    written_for_an_hour = 0  # of the cache writes; the others last five minutes
    has_lifetime = False  # whether the record says how its writes were split
    agent: str | None = None  # a subagent's id, which may be empty. None in the main conversation
    is_copy = False  # a fork's, of its parent's response
    is_final = True  # else the count of its output may be far too low
    effort: str | None = None
    requested_model: str | None = None  # as the client names it, which a gateway may not
    requested_lifetime: object = None
    miss_reason: str | None = None
    # With the advisor, a response is several requests. These are the first one's counts, and the last one's.
    opening: Counts
    closing: Counts | None  # None if it says nothing of the conversation's size

    @property
    def message(self) -> str:
        sent, _, written, read = self.counts
        return f"{self.message_id} {sent + written + read}"

    @property
    def context(self) -> int | None:
        """The size of the main conversation."""
        if self.agent is not None or self.closing is None:
            return None
        sent, _, written, read = self.closing
        return sent + written + read or None


class Call:
    __slots__ = ("arguments", "identity", "tool")

    def __init__(self, identity: str | None, tool: str | None, arguments: object) -> None:
        self.identity = identity
        self.tool = tool
        self.arguments = arguments


class Reply(Event):
    """What the model wrote in one record. `characters` are counted only where the tokens were not."""

    calls: list[Call]
    characters = 0


class ToolResult:
    __slots__ = ("call", "characters", "has_failed")

    def __init__(self, call: str | None, characters: int, has_failed: bool) -> None:
        self.call = call
        self.characters = characters
        self.has_failed = has_failed


class ToolResults(Event):
    """`outcome` is the client's own account of them, which differs by tool."""

    results: list[ToolResult]
    outcome: object


class Prompt(Event):
    """Anything else that was sent as the user: what a person typed, a skill, a notice or a summary."""

    characters: int
    is_from_a_human: bool


class Compaction(Event):
    trigger: str
    tokens_before: int | None


class Place(Event):
    """Where a session runs. It comes with the first record of each session, and again when the branch changes."""

    folder: str | None
    branch: str | None
    is_headless: bool


class Title(Event):
    name: str | None


class Exit(Event):
    """A process has ended. `total` is its running cost in dollars, or None if the client knew no price."""

    started: float
    total: float | None
    by_model: dict[str, float]


class TaskReminder(Event):
    """The client's whole list of tasks."""

    tasks: list[object]
