"""Which modules are loaded together, and which of their functions only when they are called."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from types import CodeType

from nazar_statusline.bundle import bytecode, linking, sources

# It stores a function apart from its module, and gives its place in the bundle.
Store = Callable[[CodeType], tuple[int, int]]

# Modules come fastest in one part, where they share their strings. Each list gives a part: these modules, and those
# that they import at the top and that no part before has. Any other module is a part of its own.
_LOADED_TOGETHER = (
    ["render.status_line", "system.pipes"],
    [
        *("line.layout", "line.draw", "render.gathering"),
        *("line.segments.context", "line.segments.allowance", "line.segments.modes"),
    ],
    ["line.segments.place", "line.segments.details"],
    ["render.guard_hook"],
    ["client.transcript"],
)


def parts(store: Store) -> Iterator[tuple[list[str], CodeType]]:
    """The modules of each part, and the code that runs them all."""
    trees = {module: sources.tree(module) for module in sources.bundled()}
    groups = grouped(trees)
    for group in groups:
        statements = []
        for module in group:
            have_run = {*groups[0], *group}  # `boot` links the first part before any other
            statements += _with_stand_ins(module, trees[module], have_run, store).body
        yield group, bytecode.compiled(statements, "<bundle>")


def seldom_function(name: str) -> CodeType:
    """From the source, for when the bundle's copy cannot be read."""
    module = max((module for module in sources.bundled() if name.startswith(f"{module}.")), key=len)
    tree = sources.tree(module)
    function = dict(sources.functions_in(tree, module))[name]
    linking.linked(module, tree, have_run=set())
    return _on_its_own(module, function)


def grouped(trees: dict[str, ast.Module]) -> list[list[str]]:
    remaining = dict(trees)

    def taken(modules: Iterable[str]) -> list[str]:
        """Each comes after what it imports."""
        group = []
        for module in modules:
            if tree := remaining.pop(module, None):
                group += [*taken(_imported_at_the_top(tree)), module]
        return group

    together = [taken(f"{sources.ROOT}.{module}" for module in group) for group in _LOADED_TOGETHER]
    return together + [[module] for module in remaining]


def _imported_at_the_top(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.ImportFrom):
            yield from (found[0] for name in node.names if (found := sources.imported_by(node, name)))


@cache
def seldom_names() -> set[str]:
    lines = (sources.PACKAGE / "bundle/seldom.txt").read_text("utf-8").splitlines()
    entries = (line.partition(": ") for line in lines if not line.startswith("#"))
    return {f"{module}.{name}" for module, _, names in entries for name in names.split()}


def _with_stand_ins(module: str, tree: ast.Module, have_run: set[str], store: Store) -> ast.Module:
    seldom = {function: name for name, function in sources.functions_in(tree, module) if name in seldom_names()}

    class Replacer(ast.NodeTransformer):
        def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
            if function not in seldom or sources.needs_its_class(function):
                return function
            decorators = function.decorator_list
            value = linking.finder_call("stand_in", seldom[function], *store(_on_its_own(module, function)))
            for decorator in reversed(decorators):
                value = ast.Call(decorator, [value], [])
            return ast.copy_location(ast.Assign([ast.Name(function.name, ast.Store())], value), function)

    replaced: ast.Module = Replacer().visit(linking.linked(module, tree, have_run))
    return replaced


def _on_its_own(module: str, function: ast.FunctionDef) -> CodeType:
    """Code that defines the function. Its decorators are for the stand-in."""
    function.decorator_list = []
    return bytecode.compiled([function], str(sources.bundled()[module]))
