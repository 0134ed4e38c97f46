"""Where a launcher enters. It imports this file as the top-level module `boot`, with our folder on `sys.path`."""

import gc
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from importlib.machinery import ModuleSpec
    from importlib.util import MAGIC_NUMBER
    from types import CodeType, ModuleType
else:
    # The same things, from modules that Python has loaded already. `os` and `importlib` would cost a fifth of a render.
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import MAGIC_NUMBER

    os = __import__("nt" if sys.platform == "win32" else "posix")

_NAME = "nazar_statusline"
_FOLDER = __file__.removesuffix("boot.py")[:-1]
_PARENT = _FOLDER.removesuffix(_NAME)


def main(job: str, home: str, record_path: str = "", previous: str | None = None) -> None:
    """Run a launcher's job, and exit. If this raises, the package is damaged, and the launcher falls back.

    `previous` is the launcher's copy of the previous command, for when the record cannot be read.
    """
    gc.disable()  # the process is gone in a few milliseconds
    place = 0 if sys.path[0] == _FOLDER else -1  # launchers of format 1 put our folder last
    del sys.path[place]
    sys.path.append(_PARENT)
    sys.meta_path.insert(0, _BytecodeFinder())
    sys.meta_path.append(_LibraryFinder())
    if job == "hook":
        from nazar_statusline.entry import guard_hook

        guard_hook.run(home)
    elif job == "plugin":
        from nazar_statusline.entry.plugin import call

        call.run(home)
    else:
        from nazar_statusline.entry import status_line

        status_line.run(home, record_path, previous)


class _BytecodeFinder:
    """Loads our modules straight from `__pycache__`, which spares Python a search through each folder.

    A module whose bytecode is missing or out of date is left to the usual import, which compiles it.
    """

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name.partition(".")[0] != _NAME:
            return None
        place = _PARENT + name.replace(".", "/")
        for source, search_in in ((f"{place}.py", None), (f"{place}/__init__.py", [place])):
            if code := _current_bytecode(source):
                spec = ModuleSpec(name, self, origin=source, loader_state=code)  # type: ignore[arg-type]
                spec.submodule_search_locations = search_in
                return spec
        return None

    def create_module(self, spec: "ModuleSpec") -> None:
        """Leave it to Python to make the usual empty module."""

    def exec_module(self, module: "ModuleType") -> None:
        assert module.__spec__
        # `has_location` would set this too, and work out `__cached__`, which adds a twentieth to a render.
        module.__file__ = module.__spec__.origin
        exec(module.__spec__.loader_state, vars(module))


class _LibraryFinder:
    """Finds the one library that a render may need, where it is not installed beside us.

    A launcher starts Python without `site`, which is slow, and which is what puts the other folders on the path.
    """

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name != "msgspec":
            return None
        import site
        from importlib.machinery import PathFinder

        site.main()
        return PathFinder.find_spec(name)


def _current_bytecode(source: str) -> "CodeType | None":
    """Return the cached code of a source file, if it passes Python's own test of its header (PEP 552)."""
    folder, _, name = source.removesuffix(".py").rpartition("/")
    try:
        status = os.stat(source)
        data = _read(f"{folder}/__pycache__/{name}.{sys.implementation.cache_tag}.pyc")
    except OSError:
        return None
    modified_at = int(status.st_mtime) & 0xFFFFFFFF
    header = MAGIC_NUMBER + bytes(4) + modified_at.to_bytes(4, "little") + status.st_size.to_bytes(4, "little")
    if not data.startswith(header):
        return None
    code: CodeType = marshal.loads(data[len(header) :])
    return code


def _read(path: str) -> bytes:
    """Read a whole file in four system calls, where `open` makes seven. A render reads some seventy modules."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        return os.read(descriptor, os.fstat(descriptor).st_size)
    finally:
        os.close(descriptor)
