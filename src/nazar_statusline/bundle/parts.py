"""Which modules are loaded together, and which of their functions only when they are called."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from types import CodeType
from typing import NamedTuple

import nazar_statusline
from nazar_statusline.bundle import bytecode, linking, postponing, sources

# It stores a function apart from its module, and gives its place in the bundle.
Store = Callable[[CodeType], tuple[int, int]]
_NOWHERE = (0, 0)  # no block can be read there, so a function with this place is compiled from its source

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


class Part(NamedTuple):
    """`code` runs the modules, except for the definitions that can wait, which are in `postponed`."""

    modules: list[str]
    code: CodeType
    postponed: CodeType


def parts(store: Store) -> Iterator[Part]:
    trees = {module: sources.tree(module) for module in sources.bundled()}
    groups, wanted = grouped(trees), _never_postponed(trees)  # before linking rewrites the trees
    bodies = []
    for group in groups:
        have_run = {*groups[0], *group}  # `boot` links the first part before any other
        bodies.append([node for module in group for node in _with_stand_ins(module, trees[module], have_run, store)])
    waiting = postponing.can_wait(list(chain.from_iterable(bodies)), wanted)
    for group, body in zip(groups, bodies, strict=True):
        code = bytecode.compiled([statement for statement in body if statement not in waiting], "<bundle>")
        postponed = bytecode.compiled([statement for statement in body if statement in waiting], "<bundle>")
        yield Part(group, code, postponed)


def _never_postponed(trees: dict[str, ast.Module]) -> set[str]:
    # A decorator may register its function, as `@segment` does.
    functions = (named for module, tree in trees.items() for named in sources.functions_in(tree, module))
    decorated = {name for name, function in functions if function.decorator_list}
    # `compiled_again` cannot be imported without the root, so that has to be whole already.
    return decorated | {f"{sources.ROOT}.{name}" for name in vars(nazar_statusline)}


def compiled_again(name: str) -> CodeType:
    """A seldom function, or the postponed code of a module's part, for when the bundle's copy cannot be read."""
    if name in sources.bundled():
        return next(part.postponed for part in parts(lambda _: _NOWHERE) if name in part.modules)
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


def _with_stand_ins(module: str, tree: ast.Module, have_run: set[str], store: Store) -> list[ast.stmt]:
    seldom = {function: name for name, function in sources.functions_in(tree, module) if name in seldom_names()}

    class Replacer(ast.NodeTransformer):
        def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
            if function not in seldom or sources.needs_its_class(function):
                return function
            decorators = function.decorator_list
            value = linking.finder_call("stand_in", (seldom[function], *store(_on_its_own(module, function))))
            for decorator in reversed(decorators):
                value = ast.Call(decorator, [value], [])
            return ast.copy_location(ast.Assign([ast.Name(function.name, ast.Store())], value), function)

    replaced: ast.Module = Replacer().visit(linking.linked(module, tree, have_run))
    return replaced.body


def _on_its_own(module: str, function: ast.FunctionDef) -> CodeType:
    """Code that defines the function. Its decorators are for the stand-in."""
    function.decorator_list = []
    return bytecode.compiled([function], str(sources.bundled()[module]))
