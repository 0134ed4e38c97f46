"""The folder that the user syncs. It may be a mount that hangs, so each access runs beside us and is given up on."""

import gzip
import os
import re
import threading
import zlib
from collections.abc import Callable
from typing import TypeVar

from nazar_statusline.history.archive_format import OPENING, Unreadable
from nazar_statusline.store import own_files
from nazar_statusline.system import files, paths

MOST_BYTES = 64 * 1024 * 1024  # of a file, packed or unpacked
PATIENCE_SECONDS = 5
_MOST_FILES = 50_000
_OF_OTHER_PROGRAMS = re.compile(r"[.~].*|desktop\.ini|thumbs\.db|icon\r|.*\.(tmp|part|partial)", re.IGNORECASE)
_OF_A_MACHINE = re.compile(r"[0-9a-f]{8}")  # a sync tool's copy of a folder has more behind that
WRITTEN = re.compile(r"\d{4}-\d\d-\d\d(\.[0-9a-f]{8})?\.jsonl\.gz")

Result = TypeVar("Result")


class TooSlow(OSError):
    def __init__(self) -> None:
        super().__init__(None, "it does not answer in time")


class SyncFolder:
    """Files are named by their path within it. Each method raises OSError, and none waits longer than `patience`."""

    def __init__(self, chosen: str, patience: float = PATIENCE_SECONDS) -> None:
        self.path = paths.absolute(chosen)
        self._patience = patience

    def listed(self) -> dict[str, files.Version | None]:
        """Return what lies in it and in the machines' folders. What is no regular file has no version."""
        return self._patiently(self._list)

    def _list(self) -> dict[str, files.Version | None]:
        names = []
        for name in sorted(os.listdir(self.path)):
            if (
                _OF_A_MACHINE.match(name)
                and os.path.isdir(f"{self.path}/{name}")
                and os.access(f"{self.path}/{name}", os.R_OK | os.X_OK)
            ):
                names += [f"{name}/{inner}" for inner in sorted(os.listdir(f"{self.path}/{name}"))]
            else:
                names.append(name)
        if len(names) > _MOST_FILES:
            raise OSError(None, f"it holds more than {_MOST_FILES:,} files")
        wanted = (name for name in names if not _OF_OTHER_PROGRAMS.fullmatch(name.rpartition("/")[2]))
        return {name: files.version(f"{self.path}/{name}") for name in wanted}

    def read(self, file: files.Version) -> bytes:
        if file.size > MOST_BYTES:
            raise Unreadable(f"it is larger than {MOST_BYTES // 2**20} MiB")
        return self._patiently(lambda: files.read_at(file.path, 0, file.size))

    def write(self, name: str, data: bytes) -> files.Version | None:
        def put() -> files.Version | None:
            folder = paths.parent(f"{self.path}/{name}")
            os.stat(self.path)  # a drive that is not mounted must not get a folder in its place
            if os.path.islink(folder):
                raise OSError(None, f"{folder} is a link")
            for stray in filter(own_files.writer_of_temporary, files.names(folder)):
                files.remove(f"{folder}/{stray}")
            files.write(f"{self.path}/{name}", data)
            return files.version(f"{self.path}/{name}")

        return self._patiently(put)

    def remove(self, name: str) -> None:
        self._patiently(lambda: files.remove(f"{self.path}/{name}"))

    def written_by(self, machine: str) -> list[str]:
        """Return the paths of the files that this machine has written, by their names and how they begin."""
        own = (file for name, file in self.listed().items() if file and name.partition("/")[0] == machine)
        named = [file.path for file in own if WRITTEN.fullmatch(file.path.rpartition("/")[2])]
        return self._patiently(lambda: list(filter(_is_of_our_format, named)))

    def try_writing(self) -> None:
        import tempfile

        def probe() -> None:
            with tempfile.TemporaryFile(dir=self.path, prefix=".", buffering=0) as file:
                file.write(b"a full disk shows only on a write")

        self._patiently(probe)

    def _patiently(self, access: Callable[[], Result]) -> Result:
        results: list[Result] = []
        errors: list[OSError] = []

        def run() -> None:
            try:
                results.append(access())
            except OSError as error:
                errors.append(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join(self._patience)
        if not results:
            raise errors[0] if errors else TooSlow
        return results[0]


def _is_of_our_format(path: str) -> bool:
    try:
        with gzip.open(path) as file:
            return file.read(len(OPENING)) == OPENING
    except (OSError, EOFError, zlib.error):
        return False
