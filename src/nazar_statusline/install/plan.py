"""What a command is about to change, and the safe way to change it."""

import errno
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import settings_diff, splice
from nazar_statusline.install.launcher import Launcher
from nazar_statusline.install.settings_file import Settings, Unwritable, read_bytes
from nazar_statusline.store.home import Home
from nazar_statusline.system import durable, files

_ATTEMPTS = 3
_LOCK_SECONDS = 20
_CANNOT_REPLACE = (errno.EBUSY, errno.EROFS, errno.EACCES, errno.EPERM, errno.EXDEV)


@dataclass
class Plan:
    """The order is backup, our own files, settings, removals. Cut short anywhere, it can be undone or run again."""

    settings: Settings
    data: bytes | None  # the settings as they will be
    outcome: str = ""
    backup: Path | None = None
    obstacle: str | None = None  # why the settings cannot be written
    writes: list[tuple[Path, bytes, int | None]] = field(default_factory=list)
    late_writes: list[tuple[Path, bytes, int | None]] = field(default_factory=list)  # after the settings
    removals: list[Path] = field(default_factory=list)
    other_changes: list[str] = field(default_factory=list)  # to files of ours, as lines of the diff
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def edits_settings(self) -> bool:
        return self.data != self.settings.data

    @property
    def changes_anything(self) -> bool:
        return bool(self.edits_settings or self.writes or self.late_writes or self.removals)

    def edit(self, data: bytes | None, back_up: bool = True) -> None:
        self.data = data
        if back_up and self.edits_settings and self.settings.data is not None:
            self.backup = self.settings.backup_path()

    def write(self, path: Path, data: bytes, mode: int | None = None, late: bool = False) -> None:
        if files.read(str(path)) != data or (mode and path.stat().st_mode & mode != mode):
            (self.late_writes if late else self.writes).append((path, data, mode))

    def remove(self, *paths: Path) -> None:
        self.removals += [path for path in paths if path.exists() and not Launcher(path).is_anothers()]

    @property
    def document(self) -> dict[str, Any]:
        """The settings as they will be, parsed."""
        return dict(splice.parse((self.data or b"").decode("utf-8-sig").strip() or "{}"))

    def diff(self) -> list[str]:
        """Return the values that go and those that come, under the file's name."""
        if not self.edits_settings:
            return self.other_changes
        removed = settings_diff.only_in(self.settings.document, self.document)
        added = settings_diff.only_in(self.document, self.settings.document)
        lines = [f"In {self.settings.path}:"]
        lines += [f"- {line}" for line in settings_diff.as_lines(removed)]
        lines += [f"+ {line}" for line in settings_diff.as_lines(added)]
        return lines


class _Changed(Exception):
    pass


def carry_out(
    home: Home,
    make_plan: Callable[[], Plan],
    announce: Callable[[Plan], None],
    dry_run: bool,
    smoke_test: Callable[[], None] = lambda: None,
) -> Plan:
    """Make a plan, announce it, and write it. `smoke_test` runs before anything is written, and may refuse."""
    # The first plan is made without the lock, which is a file: a refusal or a dry run must write nothing.
    plan = _checked(make_plan())
    if dry_run or not plan.changes_anything:
        if plan.obstacle:
            raise _by_hand(plan, plan.obstacle)
        announce(plan)
        return plan
    smoke_test()
    files.make_folder(home.installs)
    try:
        with FileLock(f"{home.installs}/.lock", timeout=_LOCK_SECONDS, mode=0o600):
            for _ in range(_ATTEMPTS):
                plan = _checked(make_plan())
                if not plan.obstacle:
                    announce(plan)
                try:
                    _apply(plan)
                except (_Changed, FileExistsError):
                    continue
                return plan
    except Timeout:
        raise Refusal("another nazar-statusline is editing the settings. Try again when it has finished.") from None
    raise Refusal(f"{plan.settings.path} keeps changing. Try again when nothing else is writing to it.")


def without_our_edit(
    settings: Settings, add: Callable[[str], str], remove: Callable[[str], str], backups: Iterable[Settings]
) -> bytes | None:
    """Return the settings without our edit.

    If nothing else has changed since one of the backups, the result is its very bytes.
    """
    text = remove(settings.text)
    for backup in backups:
        with suppress(Refusal):  # our edit was never made to that one
            if remove(add(backup.text)) == text:
                return backup.data
    return settings.encode(text)


def _checked(plan: Plan) -> Plan:
    try:
        if plan.edits_settings:
            plan.settings.check_writable()
    except Unwritable as cause:
        plan.obstacle = str(cause)
    return plan


def _apply(plan: Plan) -> None:
    settings = plan.settings

    def check_unchanged() -> None:
        if read_bytes(settings.path) != settings.data:
            raise _Changed

    if plan.backup and not plan.obstacle:
        settings.back_up(plan.backup)
    # With our own files in place, a value that is declared by hand works at once.
    for path, data, mode in plan.writes:
        durable.write(path, data, mode)
    if plan.obstacle:
        raise _by_hand(plan, plan.obstacle)
    try:
        if plan.edits_settings:
            durable.write(settings.path, plan.data or b"", last_check=check_unchanged)
    except OSError as error:
        if error.errno not in _CANNOT_REPLACE:
            raise
        cause = error.strerror
        if error.errno == errno.EBUSY:
            cause = "it is a mount point, as a file bound into a container is"
        raise _by_hand(plan, f"cannot replace {settings.path}: {cause}") from None
    for path, data, mode in plan.late_writes:
        durable.write(path, data, mode)
    for path in plan.removals:
        path.unlink(missing_ok=True)


def _by_hand(plan: Plan, cause: str) -> Refusal:
    removed = settings_diff.only_in(plan.settings.document, plan.document)
    added = settings_diff.only_in(plan.document, plan.settings.document)
    gone = {key: value for key, value in removed.items() if key not in added}
    steps = [f"Remove {line}" for line in settings_diff.as_lines(gone)] + settings_diff.as_lines(added)
    where = "Declare this wherever that file comes from, beside what it has, or make it writable and try again:"
    return Refusal("\n".join([f"{cause}. {where}", *steps]))
