"""What was gathered for a line beside the session's figures. A segment names what it needs, and does no I/O itself."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.quota import QuotaWindow
    from nazar_statusline.core.tokens import Tokens


class Answer:
    """What git or a command said. `value` is None if it failed, and stale if the latest attempt was too slow."""

    def __init__(self, value: dict[str, object] | None, is_stale: bool = False) -> None:
        self.value = value
        self.is_stale = is_stale


class Facts:
    branch: str | None = None
    operation: str | None = None  # such as a rebase that is under way
    path: str | None = None
    account: str | None = None
    tokens: Tokens | None = None
    todo: tuple[int, int, str | None] | None = None
    today: tuple[float, bool] | None = None  # the dollars, and whether some are missing
    model_limits: list[QuotaWindow] = []  # of the current model, where they are near
    waiting: list[str] = []  # the names of the other sessions that need the user
    answers: dict[str, Answer] = {}  # by "status", "changes", or "command" and its text
