"""What one update of the index is to read, and by when."""

import math
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from nazar_statusline.core.values import at, digest, string
from nazar_statusline.options.model import Options
from nazar_statusline.store.home import Home
from nazar_statusline.store.known_accounts import Accounts
from nazar_statusline.system import files, paths


@dataclass
class Job:
    """One update of the index. `only` names transcripts in place of all, and `first` one to read before the others.

    Unless it `is_kept`, it writes nothing outside its database. A `look` reads nothing but the accounts' transcripts.
    """

    home: Home
    options: Options
    accounts: Accounts
    is_kept: bool = True
    is_a_look: bool = False
    only: list[str] | None = None
    first: str | None = None
    deadline: float = math.inf  # by `time.monotonic`
    advance: Callable[[int], None] = lambda size: None  # called with the bytes that were read
    unreadable: list[OSError] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    @cached_property
    def machine(self) -> str:
        """This machine's id.

        It is random, and holds only for the folder in which it was made, so that a copy of that gets its own.
        """
        known = machine_id(self.home)
        if known or not self.is_kept:
            return known or "00000000"
        with files.Lock(self.home.state) as lock:
            lock.wait_for("machine")
            if not machine_id(self.home):
                files.write_versioned(self.home.machine, {"id": os.urandom(4).hex(), "place": _place(self.home)})
        return machine_id(self.home) or ""


def machine_id(home: Home) -> str | None:
    saved = files.read_versioned(home.machine)
    found = string(at(saved, "id"))
    return found if found and re.fullmatch("[0-9a-f]{8}", found) and at(saved, "place") == _place(home) else None


def _place(home: Home) -> str:
    return digest(f"{os.stat(home.state).st_ino} {paths.real(home.state)}")
