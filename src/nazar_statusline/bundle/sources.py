"""The modules that are bundled, each as a syntax tree without what a render on this machine has no use for."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

ROOT = "nazar_statusline"
PACKAGE = Path(__file__).parent.parent
_LAYERS = ("core", "system", "client", "workspace", "store", "line", "options", "render")
# A usual render never imports these, so they come the usual way when they are wanted.
_LEFT_OUT = {
    "client/projects.py",
    "client/quoting.py",
    "client/session_registry.py",
    "options/ccstatusline.py",
    "options/ccstatusline_widgets.py",
    "options/editing.py",
    "options/entries.py",
    "options/kinds.py",
    "options/parse.py",
    "options/spec.py",
    "render/posix.py" if sys.platform == "win32" else "render/windows.py",
    "render/sample.py",
    "store/known_accounts.py",
    "store/sweep.py",
    "system/durable.py",
    "system/windows_children.py",
}


@cache
def bundled() -> dict[str, Path]:
    """Each module's file. The packages below the root have no code, so a render goes without them."""
    files = (file for layer in _LAYERS for file in sorted((PACKAGE / layer).rglob("*.py")) if file.stem != "__init__")
    paths = (file.relative_to(PACKAGE).as_posix() for file in files)
    modules = {
        f"{ROOT}.{path.removesuffix('.py').replace('/', '.')}": PACKAGE / path
        for path in paths
        if path not in _LEFT_OUT
    }
    return {ROOT: PACKAGE / "__init__.py", **modules}


def tree(module: str) -> ast.Module:
    return trimmed(bundled()[module])


def trimmed(path: Path) -> ast.Module:
    remainder: ast.Module = _Trimmer().visit(ast.parse(path.read_bytes(), path))
    return remainder


def imported_by(statement: ast.ImportFrom, name: ast.alias) -> tuple[str, str | None] | None:
    """The bundled module that `from ... import name` needs, and which member of it. None for any other import."""
    if f"{statement.module}.{name.name}" in bundled():
        return f"{statement.module}.{name.name}", None
    is_other_package = statement.module == ROOT and (PACKAGE / name.name).is_dir()
    return (statement.module, name.name) if statement.module in bundled() and not is_other_package else None


def functions_in(scope: ast.Module | ast.ClassDef, prefix: str) -> Iterator[tuple[str, ast.FunctionDef]]:
    """Functions and methods, by full name."""
    for member in scope.body:
        if isinstance(member, ast.ClassDef):
            yield from functions_in(member, f"{prefix}.{member.name}")
        elif isinstance(member, ast.FunctionDef):
            yield f"{prefix}.{member.name}", member


def needs_its_class(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "super" for node in ast.walk(function))


class _Trimmer(ast.NodeTransformer):
    """Takes out the types, and the branches for other platforms."""

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if node.module == "__future__" else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        return None if _is_type_checking(node.targets[0]) else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(False) if _is_type_checking(node) else node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        test = ast.unparse(node.test)
        if test == "False" or (test.startswith("sys.platform == ") and isinstance(node.test, ast.Compare)):
            holds = test == f"sys.platform == {sys.platform!r}"
            return (node.body if holds else node.orelse) or ast.Pass()
        return node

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


def _is_type_checking(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "TYPE_CHECKING"
