"""Which definitions can wait, since only seldom functions or modules outside the bundle have a use for them.

`Capture` is one: a render writes captures, and it takes a seldom function to read one.
"""

import ast
from collections.abc import Iterable


def can_wait(statements: list[ast.stmt], wanted: set[str]) -> set[ast.stmt]:
    """The statements are linked, so a name means the same in all of them. `wanted` are names that must not wait."""
    waiting = {statement: names for statement in statements if (names := _defined_by(statement))}
    needed = wanted | _named_in(statement for statement in statements if statement not in waiting)
    while woken := [statement for statement, names in waiting.items() if names & needed]:
        needed |= _named_in(woken)
        for statement in woken:
            del waiting[statement]
    return set(waiting)


def _defined_by(statement: ast.stmt) -> set[str]:
    """Empty if it may do more than define names. A function that has no stand-in is a usual one, and never waits."""
    if isinstance(statement, ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import):
        return {alias.asname or alias.name for alias in statement.names}
    if isinstance(statement, ast.Assign):
        targets = [node for target in statement.targets for node in ast.walk(target)]
        if not any(isinstance(node, ast.Attribute | ast.Subscript) for node in targets):
            return {node.id for node in targets if isinstance(node, ast.Name)}
    return set()


def _named_in(statements: Iterable[ast.stmt]) -> set[str]:
    return {node.id for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)}
