"""The commands. Each gets data from a lower layer and prints it."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from nazar_statusline import __version__
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.core.values import clean
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

# A command's module is imported only when it runs, so that a script's `check` does not wait for the dashboard.
_MODULES = {
    "install": ("install", "guard", "hook"),
    "uninstall": ("uninstall",),
    "plugin": ("plugin",),
    "doctor": ("status", "doctor"),
    "preview": ("preview", "segments", "customize"),
    "config": ("config",),
    "session": ("session", "sessions", "limits"),
    "explain": ("explain",),
    "check": ("check", "wait"),
    "watch": ("watch",),
    "savings": ("savings",),
    "usage": ("usage", "report", "history"),
}
_HELP = {
    "Set up": {
        "install": "Become the status line, keeping the one you have",
        "plugin": "Add /nazar, and help inside Claude Code",
        "guard": "Tell you and the model when compaction or a limit is near",
        "uninstall": "Put everything back",
    },
    "Change the line": {
        "customize": "Edit it by keyboard, starting from a preset",
        "preview": "See it, or another preset or theme",
        "segments": "List what it can show",
        "config": "Set any option, or import a ccstatusline layout",
    },
    "See what is going on": {
        "explain": "What fills the context; --quota: why you hit the limit; --change: why you use more",
        "limits": "The quota, and what a day may take so that the week lasts",
        "watch": "A live dashboard of every session",
        "sessions": "List the sessions, show one by its id, or go to the one that waits",
        "session": "`sessions` for the current one. Use it in hooks",
    },
    "Look back": {
        "usage": "Tokens and cost, by day, project, branch, session and more",
        "savings": "What would stretch your plan, from your own history",
        "report": "All of that as a page with charts",
        "history": "`usage --by turn` over all time. Use it for spreadsheets",
    },
    "In scripts": {"check": "Exit with 1 above a limit", "wait": "Wait until the quota is below a limit"},
    "When something is wrong": {
        "doctor": "Find the fault, and list what is installed and switched on",
        "status": "Only that list from `doctor`. Use it in scripts",
    },
}
_RENAMED = {"hooks": "guard", "quota": "limits", "context": "explain"}
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for commands in _HELP.values() for name in commands]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in _HELP.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(len("uninstall")), purpose) for name, purpose in commands.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        modules = (import_module(f"{__name__}.{module}") for module, names in _MODULES.items() if cmd_name in names)
        return next((getattr(module, cmd_name) for module in modules), None)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in _RENAMED and not ctx.resilient_parsing:
            ctx.fail(f"No such command '{args[0]}'. Run `nazar-statusline {_RENAMED[args[0]]}` in its place.")
        return super().resolve_command(ctx, args)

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
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            raise click.ClickException(_record_crash(error)) from None


def _record_crash(error: Exception) -> str:
    """Write down the details of an error that we did not expect, and return one line about it."""
    import traceback

    summary = clean(f"{type(error).__name__}: {error}")[:200]
    path = Home().crash_log
    try:
        files.write(path, f"nazar-statusline {__version__}\n{traceback.format_exc()}".encode(errors="replace"))
    except OSError:
        return f"this is a fault of nazar-statusline ({summary}). The details could not be written to {path}"
    return f"this is a fault of nazar-statusline ({summary}). The details are in {path}"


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
