"""What is remembered between renders: one file for each session, and one for each config dir's quota.

Each is a journal whose last whole line counts. Appending is as safe from a kill as replacing, at a fifth of the cost.
"""

from __future__ import annotations

from nazar_statusline.core import quota
from nazar_statusline.core.session import SessionState
from nazar_statusline.core.values import items
from nazar_statusline.store.home import Home, session_file
from nazar_statusline.system import codec, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.quota.logins import Login

_FULL_JOURNAL = 16 * 1024


class Journal:
    longest_entry = 256 * 1024  # far more than the bounded lists and texts of a state can reach

    def __init__(self, path: str) -> None:
        self.path = path
        self.latest: dict[str, object] | None = None
        content, offset = files.read_tail(path, self.longest_entry) or (b"", 0)
        self.size = offset + len(content)
        end = len(content)
        while end > 0 and self.latest is None:
            begin = max(0, content.rfind(b"\n", 0, end))
            entry = codec.parse_object(content[begin:end])
            if entry and entry.get("schemaVersion") == files.SCHEMA_VERSION:
                self.latest = entry
            end = begin

    def is_as_read(self) -> bool:
        return (files.regular_size(self.path) or 0) == self.size

    def ends_with(self, entry: dict[str, object]) -> bool:
        return self.latest == {"schemaVersion": files.SCHEMA_VERSION, **entry}

    def save(self, entry: dict[str, object]) -> None:
        line = b"\n" + codec.encode({"schemaVersion": files.SCHEMA_VERSION, **entry})
        is_full = self.size + len(line) > _FULL_JOURNAL
        (files.write if is_full else files.append)(self.path, line)


class SessionJournal(Journal):
    def __init__(self, home: Home, session_id: str | None) -> None:
        super().__init__(f"{home.sessions}/{session_file(session_id, '.jsonl')}")
        self.state = SessionState(session_id).restore(self.latest)


class QuotaJournal(Journal):
    """Windows that have reset are still listed. `latest` is None if no session of this config dir has rendered."""

    def __init__(self, home: Home, account: str) -> None:
        super().__init__(f"{home.accounts}/{account if account.isalnum() else 'unknown'}.jsonl")
        saved = self.latest or {}
        logins = [saved.get("windows"), *items(saved.get("others"))]
        self.logins = [windows for login in logins if (windows := quota.reported(login))]

    def save_logins(self, logins: list[Login], config_dir: str) -> None:
        """Save the account's readings.

        The config dir is kept so that a reader can name the account, and find its transcripts and registry.
        """
        first, *others = [quota.dump(login) for login in logins] or [{}]
        self.save({"windows": first, "others": others, "config_dir": config_dir})
