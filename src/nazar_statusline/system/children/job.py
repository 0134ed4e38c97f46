"""One command to run, and what came of it."""

from __future__ import annotations

MOST_OUTPUT = 1024 * 1024


class Job:
    """A command to run.

    In `variables`, None takes a variable away. Once it has run, an `exit_code` of None says that it was too slow.
    """

    exit_code: int | None = None
    output = b""
    spares_helpers = False  # whether what it leaves running on purpose lives on, if it ends by itself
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
        """Return whether there is another command to run, having put it in place. It is asked as each one ends."""
        return False
