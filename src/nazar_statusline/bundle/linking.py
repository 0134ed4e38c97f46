"""Rewrite a module so that it can share one namespace with all the others, which makes importing them needless.

Each global gets its full name. In `store/state.py`,

    from nazar_statusline.system import files
    _FULL_JOURNAL = files.LARGEST_INPUT

becomes, if dots could be typed in a name,

    nazar_statusline.store.state._FULL_JOURNAL = nazar_statusline.system.files.LARGEST_INPUT

Where an imported module may not have run yet, the import becomes a call of `link` on the finder in `boot`. So bundled
code may only take attributes of a module, and cannot use `global`. `tests/test_bundle.py` finds any name left behind.
"""

import ast
from collections.abc import Iterator

from nazar_statusline.bundle import sources

# What each name in reach stands for: the full name of a global or of a module, or None for a local.
Names = dict[str, str | None]
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def linked(module: str, tree: ast.Module, have_run: set[str]) -> ast.Module:
    """`have_run` names the modules that are sure to have run before any code that imports them."""
    names: Names = {name: imported or f"{module}.{name}" for name, imported in _bound_in(tree).items()}
    rewritten: ast.Module = _Scope(names, have_run).visit(tree)
    return rewritten


def finder_call(method: str, argument: object) -> ast.expr:
    return ast.Call(_finder(method), [ast.Constant(argument)], [])  # type: ignore[arg-type]  # a tuple will do


def _finder(attribute: str) -> ast.expr:
    return ast.Attribute(ast.Name("__loader__", ast.Load()), attribute, ast.Load())


def _nodes_in(scope: ast.AST) -> Iterator[ast.AST]:
    """Without those that bind a name of an inner scope."""
    for node in ast.iter_child_nodes(scope):
        if not (isinstance(scope, ast.comprehension) and node is scope.target):
            yield node
            if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda):
                yield from _nodes_in(node)


def _bound_in(scope: ast.AST) -> Names:
    """All that it binds counts as local, except what it imports from a bundled module."""
    names: Names = {}
    imported: Names = {}
    for node in _nodes_in(scope):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names[node.id] = None
        elif isinstance(node, ast.arg):
            names[node.arg] = None
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            names[node.name] = None
        elif isinstance(node, ast.alias):
            names[node.asname or node.name] = None
        elif isinstance(node, ast.ImportFrom):
            found = {name.asname or name.name: sources.imported_by(node, name) for name in node.names}
            imported |= {name: ".".join(filter(None, source)) for name, source in found.items() if source}
    return names | imported


class _Scope(ast.NodeTransformer):
    """`enclosing` is what an inner scope sees. That differs from `names` only in a class, whose members it does not."""

    def __init__(self, names: Names, have_run: set[str], enclosing: Names | None = None) -> None:
        self.names = names
        self.have_run = have_run
        self.enclosing = enclosing or names

    def _full_name(self, name: str) -> str:
        return self.names.get(name) or name

    def _inner(self, own: Names) -> "_Scope":
        return _Scope(self.enclosing | own, self.have_run)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id == "__import__":  # how the registry finds a segment
            return _finder("link")
        node.id = self._full_name(node.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.value, ast.Name) and node.value.id in sources.bundled():
            return ast.copy_location(ast.Name(f"{node.value.id}.{node.attr}", node.ctx), node)
        return node

    def visit_alias(self, node: ast.alias) -> ast.AST:
        node.asname = self.names.get(node.asname or node.name) or node.asname
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        found = {name: sources.imported_by(node, name) for name in node.names}
        modules = dict.fromkeys(one[0] for one in found.values() if one and one[0] not in self.have_run)
        statements: list[ast.stmt] = [ast.Expr(finder_call("link", module)) for module in modules]
        if others := [self.visit(name) for name, one in found.items() if not one]:
            statements.append(ast.ImportFrom(node.module, others, 0))
        return [ast.copy_location(statement, node) for statement in statements or [ast.Pass()]]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """The annotation is kept as text, and read later beside the module's own names."""
        node.target, node.value = self.visit(node.target), node.value and self.visit(node.value)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        members = _Scope(self.names | _bound_in(node), self.have_run, self.enclosing)
        members.generic_visit(node)
        node.name = self._full_name(node.name)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        inner = self._inner(_bound_in(node))
        node.decorator_list = [self.visit(decorator) for decorator in node.decorator_list]
        node.name, node.args = self._full_name(node.name), self.visit(node.args)
        node.body = inner.visit(ast.Module(node.body, [])).body
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.args, node.body = self.visit(node.args), self._inner(_bound_in(node)).visit(node.body)
        return node

    def _visit_comprehension(self, node: Comprehension) -> ast.AST:
        targets = ast.Tuple([loop.target for loop in node.generators])
        return self._inner(_bound_in(targets)).generic_visit(node)

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _visit_comprehension
