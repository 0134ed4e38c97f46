"""The command. It tells a render or a hook call from the rest before the CLI is imported."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    piped = sys.stdin is None or not sys.stdin.isatty()
    if piped and not arguments:
        from nazar_statusline.render import status_line

        status_line.run()
    elif piped and arguments == ["hook"]:
        from nazar_statusline.render import hook

        hook.run()
    else:
        from nazar_statusline.cli import cli

        cli(arguments or ["--help"], prog_name="nazar-statusline")


if __name__ == "__main__":
    main()
