"""Where a launcher enters. It imports this file as the top-level module `boot`, which spares a search for the package.

Importing some forty modules the usual way takes longer than all the rest of a render. So they come from one file
of bytecode, made by `bundle`, for as long as their sources stay as they were.
"""

import _imp
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import gc
    import os
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any
else:
    os = __import__("nt" if sys.platform == "win32" else "posix")
    gc = __import__("gc")
    ModuleSpec = type(sys.__spec__)  # importing `importlib` for it would cost more than the bundle saves

_PACKAGE = __file__.removesuffix("boot.py")
_DIGEST_BYTES, _LENGTH_BYTES = 8, 2


def main(job: str, home: str, record_path: str = "", previous: str | None = None) -> None:
    """Does not return, unless by raising: then the package is damaged, and the launcher falls back.

    `previous` is the launcher's copy of the previous command, for when the record cannot be read.
    """
    gc.disable()  # the process is gone in a few milliseconds
    sys.path[-1] = _PACKAGE[:-1].removesuffix("nazar_statusline")
    sys.meta_path.insert(0, _BundleFinder(home))
    if job == "hook":
        from nazar_statusline.render import guard_hook

        guard_hook.run(home)
    elif job == "plugin":
        from nazar_statusline.render import plugin_call

        plugin_call.run(home)
    else:
        from nazar_statusline.render import status_line

        status_line.run(home, record_path, previous)


def prepare(home: str) -> None:
    """Write the bundle. It only saves time, so a home that cannot be written to goes without.

    The file is the length of a table of contents, that table, and the parts. Each of them starts with its digest.
    """
    from nazar_statusline.system import files

    try:
        files.write(_bundle_path(home), b"-")  # fails before the work rather than after it
        from nazar_statusline import bundle

        contents: dict[str, object] = {}
        parts = b""
        for modules in bundle.parts():
            part = _sealed({name: bundle.compiled(path) for name, path in modules.items()})
            contents |= {name: (path, _stamp(path), len(parts), len(part)) for name, path in modules.items()}
            parts += part
        table = _sealed(contents)
        files.write(_bundle_path(home), len(table).to_bytes(_LENGTH_BYTES) + table + parts)
    except OSError:
        pass


class _BundleFinder:
    """Finds and loads the bundled modules. Any other is left to the usual finders."""

    def __init__(self, home: str) -> None:
        self.home = home
        # Without O_NONBLOCK, a FIFO in the bundle's place would wait for a writer.
        flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
        try:
            self.descriptor = os.open(_bundle_path(home), flags)
            length = int.from_bytes(os.read(self.descriptor, _LENGTH_BYTES))
        except OSError:
            self.descriptor, length = -1, 0
        self.start = _LENGTH_BYTES + length
        self.contents: dict[str, tuple[str, object, int, int]] = self._read(_LENGTH_BYTES, length)
        if not self.contents:
            self._discard_bundle()
            prepare(home)

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name not in self.contents:
            return None
        part = self._read(self.start + self.contents[name][2], self.contents[name][3])
        if not part or any(self.contents[member][1] != _stamp(self.contents[member][0]) for member in part):
            self._discard_bundle()  # it is damaged, or the package was upgraded
            return None
        return self._spec(name, part)

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        """The rest of its part is about to be imported too. Loading that now spares each module a search and a lock."""
        assert module.__spec__
        for name, code in module.__spec__.loader_state.items():
            if name == module.__name__:
                exec(code, vars(module))
            elif name not in sys.modules:
                self._load(name, code)

    def _spec(self, name: str, part: "dict[str, CodeType] | None" = None) -> "ModuleSpec":
        spec, source = ModuleSpec(name, self, loader_state=part), self.contents[name][0]  # type: ignore[arg-type]
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [_PACKAGE + source.removesuffix("__init__.py")]
        return spec

    def _load(self, name: str, code: "CodeType") -> None:
        module = type(sys)(name)
        if (folders := self._spec(name).submodule_search_locations) is not None:
            module.__path__ = folders
        exec(code, vars(module))
        package, _, own_name = name.rpartition(".")
        sys.modules[name] = module
        setattr(sys.modules[package], own_name, module)

    def _read(self, offset: int, length: int) -> "dict[str, Any]":
        try:
            os.lseek(self.descriptor, offset, 0)
            data = memoryview(os.read(self.descriptor, length))
        except OSError:
            return {}
        content = data[_DIGEST_BYTES:]
        return marshal.loads(content) if data[:_DIGEST_BYTES] == _digest(content) else {}

    def _discard_bundle(self) -> None:
        """This render imports the usual way, and the next one has a new bundle."""
        self.contents = {}
        try:
            os.close(self.descriptor)  # Windows removes no file that is open
            os.unlink(_bundle_path(self.home))
        except OSError:
            pass


def _sealed(value: "dict[str, Any]") -> bytes:
    content = marshal.dumps(value)
    return _digest(content) + content


def _bundle_path(home: str) -> str:
    """Each copy of the package has its own, or two copies would discard each other's on every render."""
    copy = _digest(_PACKAGE.replace("\\", "/").encode("utf-8", "surrogatepass")).hex()
    return f"{home}/cache/modules.{copy}.{sys.implementation.cache_tag}"


def _digest(content: bytes | memoryview) -> bytes:
    return _imp.source_hash(sys.hexversion, content)


def _stamp(path: str) -> object:
    try:
        status = os.stat(_PACKAGE + path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
