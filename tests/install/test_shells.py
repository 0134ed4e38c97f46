"""The commands written for Windows, judged by real bash and real PowerShell."""

import json
import sys

import pytest
from support import tools

from nazar_statusline.client import quoting
from nazar_statusline.client.quoting import Shell

RUNNERS = {Shell.GIT_BASH: ["bash", "-c"], Shell.POWERSHELL: ["pwsh", "-NoProfile", "-NonInteractive", "-Command"]}
FOLDERS = ["plain", "PROGRA~1", "größe", "with space", "it's", "it’s", "$HOME `x` (x86) & co; #1"]


def run(home, shell, command):
    program, *options = RUNNERS[shell]
    return home.process([tools.program(program), *options, command], POWERSHELL_TELEMETRY_OPTOUT="1")


def words_in(home, folder):
    script = home.write(f"{folder}/arguments.py", "import json, sys; print(json.dumps(sys.argv))")
    script.with_name("python").symlink_to(sys.executable)
    return [str(script.with_name("python")), "-I", "-S", str(script)]


@pytest.mark.parametrize("folder", FOLDERS)
@pytest.mark.parametrize("shell", RUNNERS)
def test_the_shell_finds_the_very_words(home, shell, folder):
    words = words_in(home, folder)
    command = quoting.join(words, shell)
    assert json.loads(run(home, shell, command).stdout) == words[-1:]
    assert [word for word in quoting.split(command, shell) if word != "&"] == words
    assert ("'" in command) == (folder not in FOLDERS[:3])
    assert quoting.syntax_fault(command, shell) is None


@pytest.mark.parametrize(("written_for", "run_in"), [tuple(RUNNERS), tuple(reversed(RUNNERS))])
def test_a_quoted_command_fails_in_the_other_shell_and_we_know(home, written_for, run_in):
    command = quoting.join(words_in(home, "with space"), written_for)
    assert run(home, run_in, command).returncode != 0
    assert f"run it in {run_in}" in quoting.syntax_fault(command, run_in)


def test_backslashes_become_slashes():
    assert quoting.join(["C:\\Python\\python.exe"], Shell.GIT_BASH) == "C:/Python/python.exe"
