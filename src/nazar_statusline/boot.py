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
    from types import ModuleType
else:
    os = __import__("nt" if sys.platform == "win32" else "posix")
    gc = __import__("gc")
    ModuleSpec = type(sys.__spec__)  # importing `importlib` for it would cost more than the bundle saves

_PACKAGE = __file__.removesuffix("boot.py")
_DIGEST_BYTES = 8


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
    """Write the bundle. It only saves time, so a home that cannot be written to goes without."""
    from nazar_statusline.system import files

    try:
        files.write(_bundle_path(home), b"-")  # fails before the work rather than after it
        from nazar_statusline import bundle

        modules = {name: (path, _stamp(path), bundle.compiled(path)) for name, path in bundle.modules()}
        content = marshal.dumps(modules)
        files.write(_bundle_path(home), _digest(content) + content)
    except OSError:
        pass


class _BundleFinder:
    """Finds and loads the bundled modules. Any other is left to the usual finders."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.modules = _read_bundle(home)
        if not self.modules:
            prepare(home)

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name not in self.modules:
            return None
        source, stamp, _ = self.modules[name]
        if stamp != _stamp(source):  # as after an upgrade
            self._discard_bundle()
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [_PACKAGE + source.removesuffix("__init__.py")]
        return spec

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        exec(marshal.loads(self.modules[module.__name__][2]), vars(module))

    def _discard_bundle(self) -> None:
        """This render imports the usual way, and the next one makes a new bundle."""
        self.modules = {}
        try:
            os.unlink(_bundle_path(self.home))
        except OSError:
            pass


def _read_bundle(home: str) -> "dict[str, tuple[str, object, bytes]]":
    # Without O_NONBLOCK, a FIFO in the bundle's place would wait for a writer.
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    try:
        descriptor = os.open(_bundle_path(home), flags)
        try:
            digest = os.read(descriptor, _DIGEST_BYTES)
            content = os.read(descriptor, os.fstat(descriptor).st_size)
        finally:
            os.close(descriptor)
    except OSError:
        return {}
    return marshal.loads(content) if digest == _digest(content) else {}


def _bundle_path(home: str) -> str:
    """Each copy of the package has its own, or two copies would discard each other's on every render."""
    copy = _digest(_PACKAGE.replace("\\", "/").encode("utf-8", "surrogatepass")).hex()
    return f"{home}/cache/modules.{copy}.{sys.implementation.cache_tag}"


def _digest(content: bytes) -> bytes:
    return _imp.source_hash(sys.hexversion, content)


def _stamp(path: str) -> object:
    try:
        status = os.stat(_PACKAGE + path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
