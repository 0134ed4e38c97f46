"""The four kinds of tokens that a request is charged for."""

from __future__ import annotations


class Tokens:
    """The four counts of tokens.

    `written` went into the cache and `read` came from it. `input` is the rest of what was sent.
    """

    __slots__ = ("input", "output", "read", "written")

    def __init__(self, input: int = 0, output: int = 0, written: int = 0, read: int = 0) -> None:
        self.input = input
        self.output = output
        self.written = written
        self.read = read

    @property
    def sent(self) -> int:
        return self.input + self.written + self.read

    @property
    def total(self) -> int:
        return self.input + self.output + self.written + self.read

    def __add__(self, other: Tokens) -> Tokens:
        return Tokens(
            self.input + other.input, self.output + other.output, self.written + other.written, self.read + other.read
        )

    def __sub__(self, other: Tokens) -> Tokens:
        return Tokens(
            self.input - other.input, self.output - other.output, self.written - other.written, self.read - other.read
        )

    def as_list(self) -> list[int]:
        """Return the counts in the order that the constructor takes them, for storing and for tables."""
        return [self.input, self.output, self.written, self.read]
