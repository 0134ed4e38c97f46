"""The render path's bytecode, less what only people read: each kilobyte is paid for on every render."""

import __future__

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType

_PACKAGE = Path(__file__).resolve().parent
_LAYERS = ("core", "system", "client", "workspace", "store", "line", "options", "render")
# Modules that are loaded together come fastest in one part, where they share their names. Each list gives a part:
# these modules, and those that they import at the top and that no part before has.
_LOADED_TOGETHER = (
    [
        "render/stored_figures.py",
        "options/load.py",
        "render/stdin.py",
        "render/output.py",
        "store/captures.py",
        "store/error_log.py",
    ],
    ["render/status_line.py"],
    ["line/layout.py", "line/draw.py", "render/gathering.py"],
    ["line/segments/context.py", "line/segments/allowance.py", "line/segments/modes.py"],
)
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
    "render/sample.py",
    "render/windows.py",
    "store/known_accounts.py",
    "store/sweep.py",
    "system/durable.py",
    "system/windows_children.py",
}


def parts() -> Iterator[dict[str, str]]:
    """For each part of the bundle, its modules' names and their paths within the package."""
    files = (file for layer in _LAYERS for file in sorted((_PACKAGE / layer).rglob("*.py")))
    paths = ["__init__.py", *(file.relative_to(_PACKAGE).as_posix() for file in files)]
    remaining = {_module_name(path): path for path in paths if path not in _LEFT_OUT}

    def taken(names: Iterable[str]) -> dict[str, str]:
        """Each comes after its package and after what it imports."""
        part: dict[str, str] = {}
        for name in names:
            if path := remaining.pop(name, None):
                part |= taken([name.rpartition(".")[0], *_imported_at_the_top(path)]) | {name: path}
        return part

    yield from (taken(map(_module_name, roots)) for roots in _LOADED_TOGETHER)
    yield from ({name: path} for name, path in remaining.items())


@cache
def compiled(path: str) -> CodeType:
    """Line numbers stay, so that the error log can say where a fault happened. Columns go."""
    tree = _tree(path)
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            vars(node).update(end_lineno=node.lineno, col_offset=-1, end_col_offset=-1)
    code: CodeType = compile(tree, path, "exec", flags=__future__.annotations.compiler_flag, optimize=2)
    return code


def _module_name(path: str) -> str:
    return f"nazar_statusline/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")


@cache
def _tree(path: str) -> ast.Module:
    tree: ast.Module = _WithoutTypes().visit(ast.parse((_PACKAGE / path).read_bytes()))
    return ast.fix_missing_locations(tree)


def _imported_at_the_top(path: str) -> Iterator[str]:
    for node in _tree(path).body:
        if isinstance(node, ast.ImportFrom):
            yield from (node.module or "", *(f"{node.module}.{alias.name}" for alias in node.names))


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
