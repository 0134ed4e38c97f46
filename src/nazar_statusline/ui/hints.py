"""What an empty view says. It depends on how far the user has come."""

from nazar_statusline.options.model import Options
from nazar_statusline.store.home import Home
from nazar_statusline.system import files


def first_step(home: Home) -> str:
    is_installed = files.size(home.first_record) or home.further_records() or files.names(home.accounts)
    if is_installed:
        return "Send a prompt in Claude Code."
    return "Run `nazar-statusline install`, then send a prompt in Claude Code."


def no_sessions(home: Home) -> str:
    return f"There are no sessions yet. {first_step(home)}"


def no_history(home: Home, options: Options) -> str:
    if options.history_days == 0:
        return "The history is off, as `history_days` is 0, and nothing that is left covers this period."
    if not options.keeps_history:
        return "The history is paused by a mistake in the options. `nazar-statusline doctor` names it."
    return f"Nothing was recorded in this period. A longer `--since` may find more. {first_step(home)}"
