"""The Tab key in real shells, each set up with nothing but its line from the manual."""

import re

import pytest
from support import tools
from support.home import CHECKOUT
from support.payloads import payload
from support.terminal import Terminal

START_UP_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
COMPLETIONS = {"lim": "limits", "session s": "session s1", "config set the": "config set theme"}


def line_in_manual(shell):
    manual = (CHECKOUT / "docs/installing.md").read_text("utf-8")
    return re.search(rf"^\| {shell}[^|]*\| `(.*)` \|$", manual, re.MULTILINE)[1].replace("\\|", "|")


@pytest.mark.parametrize("shell", START_UP_FILES)
def test_tab_completes_commands_sessions_and_options(home, shell):
    program = tools.program(shell)
    tools.need(b"bash, version 3." not in home.process([program, "--version"]).stdout, "bash 4.4 or later")
    home.line(payload())
    start_up = home.path / START_UP_FILES[shell]
    start_up.parent.mkdir(parents=True, exist_ok=True)
    start_up.write_text(f"{line_in_manual(shell)}\necho ready\n")
    # Without this folder, fish starts reading every manual page in the background.
    (home.path / ".local/share/fish/generated_completions").mkdir(parents=True)
    with Terminal(home, [program], columns=200) as terminal:
        assert "not found" not in terminal.wait_for("ready")
        for typed, completed in COMPLETIONS.items():
            # The mark shows that the word was inserted, and is not only suggested.
            terminal.keys("C-u", f"nazar-statusline {typed}", "Tab", "@")
            terminal.wait_for(f"nazar-statusline {completed} @")
