"""The render path's bytecode, less what only people read: each kilobyte is paid for on every render."""

import __future__

import ast
import marshal
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_LAYERS = ("core", "system", "client", "workspace", "store", "line", "options", "render")
# A usual render never imports these, so they come the usual way when they are wanted.
_LEFT_OUT = {
    "client/quoting.py",
    "client/projects.py",
    "client/session_registry.py",
    "options/ccstatusline.py",
    "options/ccstatusline_widgets.py",
    "options/editing.py",
    "options/entries.py",
    "options/kinds.py",
    "options/parse.py",
    "options/spec.py",
    "render/sample.py",
    "render/windows.py",
    "store/sweep.py",
    "system/durable.py",
    "system/windows_children.py",
}


def modules() -> Iterator[tuple[str, str]]:
    """Each module's name, and its path within the package."""
    yield "nazar_statusline", "__init__.py"
    for layer in _LAYERS:
        for file in sorted((_PACKAGE / layer).rglob("*.py")):
            path = file.relative_to(_PACKAGE).as_posix()
            if path not in _LEFT_OUT:
                yield "nazar_statusline." + path.removesuffix(".py").removesuffix("/__init__").replace("/", "."), path


@cache
def compiled(path: str) -> bytes:
    """Line numbers stay, so that the error log can say where a fault happened."""
    tree = _WithoutTypes().visit(ast.parse((_PACKAGE / path).read_bytes()))
    flags = __future__.annotations.compiler_flag
    return marshal.dumps(compile(ast.fix_missing_locations(tree), path, "exec", flags=flags, optimize=2))


class _WithoutTypes(ast.NodeTransformer):
    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if node.module == "__future__" else node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        is_for_types = isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING"
        return node.orelse if is_for_types else node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if ast.unparse(node.annotation).startswith("Annotated["):  # an option's check is read from there
            return node
        return ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)
