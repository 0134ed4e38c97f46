"""Compile a linked tree to as few bytes as will still let the error log say where a fault happened."""

import __future__

import ast
from itertools import groupby
from types import CodeType

from nazar_statusline.bundle import sources

# See "The locations table" in CPython's InternalDocs/code_objects.md.
_ENTRY_WITHOUT_COLUMNS, _MOST_UNITS, _MORE_FOLLOWS = 0b1_1101_000, 8, 64


def compiled(statements: list[ast.stmt], filename: str) -> CodeType:
    tree = ast.fix_missing_locations(ast.Module(statements, []))
    return _lean(compile(tree, filename, "exec", flags=__future__.annotations.compiler_flag, optimize=2), filename)


def _lean(code: CodeType, filename: str) -> CodeType:
    """The modules of a part are compiled as one, so a function or class gets its file back from its full name."""
    if file := sources.bundled().get(code.co_name.rpartition(".")[0]):
        filename = str(file)
    constants = code.co_consts  # the compiler has shared equal ones, so a tuple is only replaced if it must be
    if any(isinstance(value, CodeType) for value in constants):
        constants = tuple(_lean(value, filename) if isinstance(value, CodeType) else value for value in constants)
    code = code.replace(co_consts=constants, co_filename=filename, co_qualname=code.co_name)
    lines = _lines(code)
    shorter = code.replace(co_linetable=_line_table(lines, code.co_firstlineno))
    return shorter if _lines(shorter) == lines else code  # the table's format is private to each Python


def _lines(code: CodeType) -> list[int]:
    """One for each unit of code."""
    return [position[0] or code.co_firstlineno for position in code.co_positions()]


def _line_table(lines: list[int], previous: int) -> bytes:
    """The compiler notes the columns of each instruction, in over a fifth of all the bytes. Lines will do."""
    table = bytearray()
    for line, units in groupby(lines):
        for left in range(len(list(units)), 0, -_MOST_UNITS):
            table.append(_ENTRY_WITHOUT_COLUMNS + min(left, _MOST_UNITS) - 1)
            step, previous = 2 * abs(line - previous) + (line < previous), line
            while step >= _MORE_FOLLOWS:
                step, low_bits = divmod(step, _MORE_FOLLOWS)
                table.append(_MORE_FOLLOWS + low_bits)
            table.append(step)
    return bytes(table)
