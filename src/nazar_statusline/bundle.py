"""The render path's bytecode, less what only people read: each kilobyte is paid for on every render."""

import __future__

import ast
import marshal
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

_LAYERS = ("core", "store", "line", "options", "render")


def modules() -> Iterator[tuple[str, str]]:
    """Each module's name, and its path within the package. Those that a render hardly ever needs are left out."""
    package = Path(__file__).resolve().parent
    yield "nazar_statusline", "__init__.py"
    for layer in _LAYERS:
        for file in sorted((package / layer).rglob("*.py")):
            path = file.relative_to(package).as_posix()
            if file.stem not in ("kinds", "parse", "sample", "spec", "sweep", "windows"):
                yield "nazar_statusline." + path.removesuffix(".py").removesuffix("/__init__").replace("/", "."), path


def compiled(path: str) -> bytes:
    tree = ast.parse(Path(path).read_bytes())
    tree.body = [node for node in tree.body if getattr(node, "module", None) != "__future__"]
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    code = compile(tree, Path(path).name, "exec", flags=__future__.annotations.compiler_flag, optimize=2)
    return marshal.dumps(_without_positions(code))


def _without_positions(code: CodeType) -> CodeType:
    constants = tuple(_without_positions(item) if isinstance(item, CodeType) else item for item in code.co_consts)
    return code.replace(co_consts=constants, co_linetable=b"")
