"""Where a launcher enters. It imports this file as the top-level module `boot`, which spares a search for the package.

Importing some forty modules the usual way takes longer than all the rest of a render. So they come from one file
of bytecode, made by `bundle`, for as long as their sources stay as they were.
"""

import _imp
import builtins
import gc
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from types import CodeType
else:
    os = __import__("nt" if sys.platform == "win32" else "posix")

_PACKAGE = __file__.removesuffix("boot.py")
_DIGEST_BYTES = 8


def main(job: str, home: str, record_path: str = "") -> None:
    """Does not return, unless by raising: then the package is damaged, and the launcher falls back."""
    gc.disable()  # the process is gone in a few milliseconds
    sys.path[-1] = _PACKAGE[:-1].removesuffix("nazar_statusline")
    builtins.__import__ = _Importer(home).import_module  # type: ignore[assignment]
    if job == "hook":
        from nazar_statusline.render import hook

        hook.run(home)
    else:
        from nazar_statusline.render import status_line

        status_line.run(home, record_path)


def prepare(home: str) -> None:
    """Write the bundle. It only saves time, so a home that cannot be written to goes without."""
    from nazar_statusline.store import files

    try:
        files.write(_bundle_path(home), b"-")  # fails before the work rather than after it
        from nazar_statusline import bundle

        entries = {name: (path, _stamp(path), bundle.compiled(path)) for name, path in bundle.modules()}
        content = marshal.dumps(entries)
        files.write(_bundle_path(home), _digest(content) + content)
    except OSError:
        pass


class _Importer:
    def __init__(self, home: str) -> None:
        self.home = home
        self.usual_import = builtins.__import__
        self.unloaded: dict[str, tuple[str, object, CodeType | bytes]] = {}
        try:
            with open(_bundle_path(home), "rb", buffering=0) as file:
                digest, content = file.read(_DIGEST_BYTES), file.readall()
            if digest == _digest(content):
                self.unloaded = marshal.loads(content)
        except OSError:
            pass
        if not self.unloaded:
            prepare(home)

    def import_module(
        self, name: str, scope: None = None, _: None = None, fromlist: list[str] | None = None, level: int = 0
    ) -> object:
        if name in self.unloaded:
            self._load(name)
        for member in fromlist or ():
            if f"{name}.{member}" in self.unloaded:
                self._load(f"{name}.{member}")
        return self.usual_import(name, scope, None, fromlist or (), level)

    def _load(self, name: str) -> None:
        parent, _, child = name.rpartition(".")
        if parent in self.unloaded:
            self._load(parent)
        if name not in self.unloaded:
            return
        path, stamp, code = self.unloaded.pop(name)
        if stamp != _stamp(path):  # as after an upgrade
            self._discard_bundle()
            return
        module = sys.modules[name] = type(sys)(name)
        if path.endswith("__init__.py"):
            module.__path__ = [_PACKAGE + path.removesuffix("__init__.py")]
        if parent:
            setattr(sys.modules[parent], child, module)
        exec(marshal.loads(code) if isinstance(code, bytes) else code, vars(module))

    def _discard_bundle(self) -> None:
        """This render imports the usual way, and the next one makes a new bundle."""
        self.unloaded.clear()
        try:
            os.unlink(_bundle_path(self.home))
        except OSError:
            pass


def _bundle_path(home: str) -> str:
    return f"{home}/cache/modules.{sys.implementation.cache_tag}"


def _digest(content: bytes) -> bytes:
    return _imp.source_hash(sys.hexversion, content)


def _stamp(path: str) -> object:
    try:
        status = os.stat(_PACKAGE + path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
