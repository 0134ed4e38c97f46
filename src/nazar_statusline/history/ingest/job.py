"""What one update of the index is to read, and by when."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nazar_statusline.options.model import Options
from nazar_statusline.store.home import Home
from nazar_statusline.store.known_accounts import Accounts

if TYPE_CHECKING:
    from nazar_statusline.transcript.decoder import Parse


@dataclass
class Job:
    """One update of the index. `only` names transcripts in place of all, and `first` one to read before the others."""

    home: Home
    options: Options
    accounts: Accounts
    parse: "Parse"
    only: list[str] | None = None
    first: str | None = None
    deadline: float = math.inf  # by `time.monotonic`
    advance: Callable[[int], None] = lambda size: None  # called with the bytes that were read
    unreadable: list[OSError] = field(default_factory=list)

    @property
    def is_in_a_hurry(self) -> bool:
        return self.deadline < math.inf
