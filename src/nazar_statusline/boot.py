"""Where a launcher enters. It runs a compiled copy of this file, or imports it as the top-level module `boot`.

Importing some fifty modules the usual way takes longer than all the rest of a render. So they come from one file
of bytecode, made by `bundle`, for as long as their sources stay as they were.
"""

import _imp
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    Place = tuple[int, int]  # of a block: its offset after the table of contents, and its length
    Deferred = tuple[str, int, int]  # the name of a seldom function or of a postponed part's module, and its place
else:
    os = __import__("nt" if sys.platform == "win32" else "posix")
    ModuleSpec = type(sys.__spec__)  # importing `importlib` for it would cost more than the bundle saves

_ROOT = "nazar_statusline"
_PACKAGE = __file__.removesuffix("boot.py")[:-1]
_OTHER_JOBS = {"hook": "guard_hook", "plugin": "plugin_call"}
_DIGEST_BYTES, _LENGTH_BYTES = 8, 2
_FORMAT = 3  # it enters each digest, so a bundle of another format counts as damaged


def main(job: str, home: str, record_path: str = "", previous: str | None = None) -> None:
    """Does not return, unless by raising: then the package is damaged, and the launcher falls back.

    `previous` is the launcher's copy of the previous command, for when the record cannot be read.
    """
    del sys.path[0 if sys.path[0] == _PACKAGE else -1]  # older launchers put this folder last
    _load_without_search("gc")
    _load_without_search("_json")
    import gc

    gc.disable()  # the process is gone in a few milliseconds
    sys.path.append(_PACKAGE.removesuffix(_ROOT))
    finder = _BundleFinder(home)
    sys.meta_path.insert(0, finder)
    module = f"{_ROOT}.render.{_OTHER_JOBS.get(job, 'status_line')}"
    finder.link(_ROOT)  # it is in the first part, which every other part counts on
    finder.link(module)
    run = finder.namespace[f"{module}.run"]
    if job in _OTHER_JOBS:
        run(home)
    else:
        run(home, record_path, previous)


def prepare(home: str) -> None:
    """Write the bytecode. It only saves time, so a home that cannot be written to goes without."""
    from nazar_statusline.system import files

    try:
        files.write(_bundle_path(home), b"-")  # fails before the work rather than after it
        from nazar_statusline.bundle import start
        from nazar_statusline.bundle.packing import packed

        if sys.platform != "win32":
            start.write(start_path(home))
        files.write(_bundle_path(home), packed(_sealed, _stamps, _LENGTH_BYTES))
    except OSError:
        pass


def start_path(home: str) -> str:
    """Of this module as a bytecode file: see `bundle/start.py`."""
    return _cached(home, "start") + ".pyc"


def _load_without_search(name: str) -> None:
    """Finding a standard C module takes longer than loading it. If it is not where we expect, `import` finds it."""
    try:
        spec = ModuleSpec(name, None, origin=f"{sys.path[-1]}/{name}{_imp.extension_suffixes()[0]}")
        module = _imp.create_builtin(spec) if name in sys.builtin_module_names else _imp.create_dynamic(spec)
        _imp.exec_dynamic(module)
    except Exception:
        return
    sys.modules[name] = module


class _BundleFinder:
    """Runs the bundled modules, all in one namespace where each global has its full name.

    They reach each other through that. Any other module that imports one of them is served here as by any finder.
    """

    def __init__(self, home: str) -> None:
        self.home = home
        self.namespace: dict[str, Any] = {"__name__": _ROOT, "__loader__": self}
        self.have_run: set[Place] = set()
        self.loaded: dict[Deferred, Callable[..., Any]] = {}
        self.postponed: list[Deferred] = []
        self.may_postpone = True
        # Without O_NONBLOCK, a FIFO in the bundle's place would wait for a writer.
        flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
        try:
            self.descriptor = os.open(_bundle_path(home), flags)
            length = int.from_bytes(os.read(self.descriptor, _LENGTH_BYTES))
        except OSError:
            self.descriptor, length = -1, 0
        self.start = _LENGTH_BYTES + length
        self.contents: dict[str, Place] = self._read(-length, length) or {}
        if not self.contents:
            self._discard_bundle()
            try:
                prepare(home)
            except Exception:
                pass  # `install` reports it, and a render can do without

    def link(self, name: str) -> None:
        """What an import does for bundled code: see that the module has run, and that its globals are at hand."""
        if not self._run_part_with(name):
            __import__(name)
            self.namespace |= {f"{name}.{member}": value for member, value in vars(sys.modules[name]).items()}

    def stand_in(self, seldom: "Deferred") -> "Callable[..., Any]":
        """For a function that is seldom called. It loads the real one on its first call."""
        return lambda *arguments, **keywords: self._load(seldom)(*arguments, **keywords)

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if not self._run_part_with(name):
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        spec.submodule_search_locations = [_PACKAGE] if name == _ROOT else None
        return spec

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        self._stop_postponing()
        for full_name, value in self.namespace.items():
            owner, _, member = full_name.rpartition(".")
            if owner == module.__name__:
                setattr(module, member, value)

    def _run_part_with(self, name: str) -> bool:
        """False if the module has to come the usual way."""
        place = self.contents.get(name)
        if place is None or place in self.have_run:
            return place is not None
        try:
            code, postponed, paths, stamps = self._read(*place)
            if stamps == _stamps(paths):
                exec(code, self.namespace)
                self.have_run.add(place)
                self.postponed.append(postponed)
                if not self.may_postpone:
                    self._stop_postponing()
                return True
        except Exception:
            pass  # if the fault is the source's, the usual import meets it too, and can say where
        self._discard_bundle()
        return False

    def _load(self, seldom: "Deferred") -> "Callable[..., Any]":
        if seldom not in self.loaded:
            defined: dict[str, Callable[..., Any]] = {}
            self._stop_postponing()
            exec(self._deferred_code(*seldom), self.namespace, defined)
            (self.loaded[seldom],) = defined.values()
        return self.loaded[seldom]

    def _stop_postponing(self) -> None:
        """For good, since the code that wants these definitions may go on to link a further part."""
        waiting, self.postponed, self.may_postpone = self.postponed, [], False
        for definitions in waiting:
            exec(self._deferred_code(*definitions), self.namespace)

    def _read(self, offset: int, length: int) -> "Any":
        """None if the block is damaged."""
        try:
            os.lseek(self.descriptor, self.start + offset, 0)
            data = memoryview(os.read(self.descriptor, length))
        except OSError:
            return None
        content = data[_DIGEST_BYTES:]
        return marshal.loads(content) if data[:_DIGEST_BYTES] == _digest(content) else None

    def _deferred_code(self, name: str, offset: int, length: int) -> "Any":
        if code := self._read(offset, length):
            return code
        self._discard_bundle()
        from nazar_statusline.bundle.parts import compiled_again

        return compiled_again(name)

    def _discard_bundle(self) -> None:
        """It is damaged, or the package was upgraded. This render reads the sources, and the next has a new bundle."""
        self.contents = {name: place for name, place in self.contents.items() if place in self.have_run}
        self._stop_postponing()  # while the bundle can still be read
        try:
            if sys.platform == "win32":  # it removes no file that is open
                descriptor, self.descriptor = self.descriptor, -1
                os.close(descriptor)
            os.unlink(_bundle_path(self.home))
        except OSError:
            pass


def _sealed(value: "Any") -> bytes:
    """The digest goes first. Damaged bytecode could crash Python, or worse, run."""
    content = marshal.dumps(value)
    return _digest(content) + content


def _bundle_path(home: str) -> str:
    return _cached(home, "modules")


def _cached(home: str, name: str) -> str:
    """Each copy of the package has its own, or two copies would discard each other's on every render."""
    copy = _digest(f"{sys.platform} {_PACKAGE}".replace("\\", "/").encode("utf-8", "surrogatepass")).hex()
    return f"{home}/cache/{name}.{copy}.{sys.implementation.cache_tag}"


def _digest(content: bytes | memoryview) -> bytes:
    return _imp.source_hash(sys.hexversion + _FORMAT, content)


def _stamps(paths: list[bytes]) -> list[tuple[int, int, int]]:
    return [(status.st_ino, status.st_mtime_ns, status.st_size) for status in map(os.stat, paths)]
