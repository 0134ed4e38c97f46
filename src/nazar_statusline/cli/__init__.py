"""The commands. Each gets data from a lower layer and prints it."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from nazar_statusline import __version__
from nazar_statusline.core.refusal import Refusal

# A command's module is imported only when it runs, so that a script's `check` does not wait for the dashboard.
_MODULES = {
    "install": ("install", "uninstall", "hooks", "hook"),
    "plugin": ("plugin",),
    "doctor": ("status", "doctor"),
    "preview": ("preview", "segments", "customize"),
    "config": ("config",),
    "session": ("session", "sessions", "limits"),
    "explain": ("explain",),
    "check": ("check", "wait"),
    "watch": ("watch",),
    "usage": ("usage", "report", "history"),
}
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        modules = (import_module(f"{__name__}.{module}") for module, names in _MODULES.items() if cmd_name in names)
        return next((getattr(module, cmd_name) for module in modules), None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except Refusal as refusal:
            raise click.ClickException(str(refusal)) from None
        except OSError as error:
            raise click.ClickException(f"{error}. Remove the cause, then run the command again.") from None
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="%(prog)s %(version)s")
def cli() -> None:
    """A Claude Code status line that tells the truth about context and quota.

    With no command and a payload on stdin, it draws the line. Start with `install`.

    Exit codes: 0 fine, 1 refused or over the limit, 2 wrong usage, 3 unknown.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
