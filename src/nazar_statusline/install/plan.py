"""What a command is about to change, and the safe way to change it."""

import difflib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install.settings_file import Settings, read_bytes
from nazar_statusline.store.home import Home
from nazar_statusline.system import durable, files

_ATTEMPTS = 3
_LOCK_SECONDS = 20


@dataclass
class Plan:
    """The order is backup, our own files, settings, removals. Cut short anywhere, it can be undone or run again."""

    settings: Settings
    data: bytes | None  # the settings as they will be
    outcome: str = ""
    backup: Path | None = None
    writes: list[tuple[Path, bytes, int | None]] = field(default_factory=list)
    removals: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def edits_settings(self) -> bool:
        return self.data != self.settings.data

    @property
    def changes_anything(self) -> bool:
        return bool(self.edits_settings or self.writes or self.removals)

    def edit(self, data: bytes | None, back_up: bool = True) -> None:
        self.data = data
        if back_up and self.edits_settings and self.settings.data is not None:
            self.backup = self.settings.next_backup_path()

    def write(self, path: Path, data: bytes, mode: int | None = None) -> None:
        if files.read(str(path)) != data or (mode and path.stat().st_mode & mode != mode):
            self.writes.append((path, data, mode))

    def remove(self, *paths: Path) -> None:
        self.removals += filter(Path.exists, paths)

    def diff(self) -> list[str]:
        before, after = ((data or b"").decode("utf-8-sig").splitlines() for data in (self.settings.data, self.data))
        name = str(self.settings.path)
        return list(difflib.unified_diff(before, after, name, name, lineterm="")) if self.edits_settings else []


class _Changed(Exception):
    pass


def carry_out(home: Home, make_plan: Callable[[], Plan], announce: Callable[[Plan], None], dry_run: bool) -> Plan:
    # The first plan is made without the lock, which is a file: a refusal or a dry run must write nothing.
    plan = _checked(make_plan())
    if dry_run or not plan.changes_anything:
        announce(plan)
        return plan
    files.make_folder(home.installs)
    try:
        with FileLock(f"{home.installs}/.lock", timeout=_LOCK_SECONDS, mode=0o600):
            for _ in range(_ATTEMPTS):
                plan = _checked(make_plan())
                announce(plan)
                try:
                    _apply(plan)
                except (_Changed, FileExistsError):
                    continue
                return plan
    except Timeout:
        raise Refusal("another nazar-statusline is editing the settings. Try again when it has finished.") from None
    raise Refusal(f"{plan.settings.path} keeps changing. Try again when nothing else is writing to it.")


def undone(
    settings: Settings, do: Callable[[str], str], undo: Callable[[str], str], originals: Iterable[Settings]
) -> bytes | None:
    """The settings without our edit. If nothing else has changed since a backup, they are its very bytes."""
    text = undo(settings.text)
    for original in originals:
        with suppress(Refusal):  # our edit was never made to that one
            if undo(do(original.text)) == text:
                return original.data
    return settings.encode(text)


def _checked(plan: Plan) -> Plan:
    if plan.edits_settings:
        plan.settings.check_writable()
    return plan


def _apply(plan: Plan) -> None:
    settings = plan.settings

    def check_unchanged() -> None:
        if read_bytes(settings.path) != settings.data:
            raise _Changed

    if plan.backup:
        durable.create(plan.backup, settings.data or b"", like=settings.path)
    for path, data, mode in plan.writes:
        durable.write(path, data, mode)
    if plan.edits_settings:
        durable.write(settings.path, plan.data or b"", last_check=check_unchanged)
    for path in plan.removals:
        path.unlink(missing_ok=True)
