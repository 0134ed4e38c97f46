"""One command to run, and what came of it."""

from __future__ import annotations

MOST_OUTPUT = 1024 * 1024


class Job:
    """In `variables`, None takes a variable away. Once it has run, an `exit_code` of None says that it was too slow."""

    exit_code: int | None = None
    output = b""
    keeps_errors = False  # whether stderr is part of its output

    def __init__(
        self, arguments: list[str], folder: str, stdin: bytes, variables: dict[str, str | None], seconds: float
    ) -> None:
        self.arguments = arguments
        self.folder = folder
        self.stdin = stdin
        self.variables = variables
        self.seconds = seconds

    def go_on(self) -> bool:
        """Asked each time its command has ended. A job of several commands puts the next in place, and says so."""
        return False
