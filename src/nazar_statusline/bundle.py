"""The render path's bytecode, less what only people read: each kilobyte is paid for on every render."""

import __future__

import ast
import marshal
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

_PACKAGE = Path(__file__).resolve().parent
_LAYERS = ("core", "store", "line", "options", "render")
_HARDLY_EVER_NEEDED = ("kinds", "parse", "sample", "spec", "sweep", "windows")
_NOT_ALWAYS_NEEDED = ("line/", "core/guard", "render/hook", "store/git", "store/transcript")


def modules() -> Iterator[tuple[str, str]]:
    """Each module's name, and its path within the package."""
    yield "nazar_statusline", "__init__.py"
    for layer in _LAYERS:
        for file in sorted((_PACKAGE / layer).rglob("*.py")):
            path = file.relative_to(_PACKAGE).as_posix()
            if file.stem not in _HARDLY_EVER_NEEDED:
                yield "nazar_statusline." + path.removesuffix(".py").removesuffix("/__init__").replace("/", "."), path


def compiled(path: str) -> CodeType | bytes:
    """Code that every render needs loads fastest in one piece. The rest stays packed until it is imported."""
    tree = ast.parse((_PACKAGE / path).read_bytes())
    tree.body = [node for node in tree.body if getattr(node, "module", None) != "__future__"]
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    code = _without_positions(compile(tree, path, "exec", flags=__future__.annotations.compiler_flag, optimize=2))
    return marshal.dumps(code) if path.startswith(_NOT_ALWAYS_NEEDED) else code


def _without_positions(code: CodeType) -> CodeType:
    constants = tuple(_without_positions(item) if isinstance(item, CodeType) else item for item in code.co_consts)
    return code.replace(co_consts=constants, co_linetable=b"")
