"""What a transcript's records say, checked and typed. Times are epoch seconds, and None where no record had one yet."""

from __future__ import annotations

from nazar_statusline.system import timestamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.tokens import Tokens


class Event:
    """Something that a transcript tells. `uuid` is its record's. The client sometimes writes a record twice."""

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
    tokens: Tokens
    written_for_an_hour = 0  # of the cache writes; the others last five minutes
    has_lifetime = False  # whether the record says how its writes were split
    web_searches = 0
    is_fast = False
    is_us_only = False
    agent: str | None = None  # a subagent's id, which may be empty. None in the main conversation
    copied_from: str | None = None  # in a fork, the session whose response this is
    is_final = True  # else the count of its output may be far too low
    effort: str | None = None
    requested_model: str | None = None  # as the client names it, which a gateway may not
    requested_lifetime: object = None
    request_timestamp: object = None  # of the prompt or result that it answers, as written
    miss_reason: str | None = None
    credential: str | None = None  # who pays: `login`, `key`, `token` or `cloud`
    folder: str | None = None  # the project's, which `/cd` changes
    # With the advisor or a fallback, a response is several requests.
    first_request: Tokens
    last_request: Tokens | None  # None for a call of the advisor, which is outside the conversation
    context: int | None = None  # the size of the main conversation

    @property
    def message(self) -> str:
        return f"{self.message_id} {self.tokens.sent}"

    def requested_at(self, previous_time: float) -> float | None:
        """Return the time of the prompt or result that it answers, if that came after the response before it."""
        moment = timestamps.read(self.request_timestamp)
        if moment is not None and previous_time <= moment <= (self.time or 0):
            return moment
        return None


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
    """The results of tool calls. `outcome` is the client's own account of them, which differs by tool."""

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
    """A session's name: one that the user chose, or the client's own."""

    name: str | None
    is_chosen: bool


class Ending(Event):
    """A process has ended. `total` is its running cost in dollars, and `tokens` all that it was charged for."""

    started: float
    total: float | None
    by_model: dict[str, float]
    tokens: int
    has_unknown_model: bool  # whose price the client has guessed


class LimitHit(Event):
    """The server has refused a request, as a window of the quota was used up."""

    window: str
    resets_at: float


class TaskReminder(Event):
    """The client's whole list of tasks."""

    tasks: list[object]
