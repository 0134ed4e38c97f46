"""The command. It tells a render or a hook call from the rest before the CLI is imported."""

import atexit
import gc
import os
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    arguments = sys.argv[1:]
    piped = not os.isatty(0) and "_NAZAR_STATUSLINE_COMPLETE" not in os.environ
    if piped and not arguments:
        from nazar_statusline.entry import status_line

        status_line.run()
    elif piped and arguments == ["hook"]:
        from nazar_statusline.entry import guard_hook

        guard_hook.run()
    else:
        # A command's imports make many objects and no garbage, and neither they nor its exit need a search for that.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        from nazar_statusline.cli import cli

        cli(arguments or ["--help"], prog_name="nazar-statusline")


if __name__ == "__main__":
    main()
