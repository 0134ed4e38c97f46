"""One settings file on two machines, and other tools around our command."""

import json
import shlex
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import tools
from support.home import Home
from support.payloads import payload

from nazar_statusline.install import command_text

PREVIOUS = {"type": "command", "command": 'echo "it\'s ~ $(grep -c .)" # mine\necho two', "padding": 1}
SHOWN = "it's ~ 1\ntwo"
PIECES = [
    "echo a",
    "'",
    '"',
    "\\",
    "\n",
    " # c",
    ";",
    " | cat",
    "$(",
    ")",
    "$HOME",
    "~",
    "é",
    "`",
    "exit 3",
    " ",
    "!",
    "&&",
]


@pytest.fixture
def second(home, tmp_path):
    home.write(home.settings, {"statusLine": PREVIOUS})
    home.install()
    home.run("guard", "install")
    other = Home(tmp_path / "another machine")
    other.write(other.settings, home.settings.read_bytes())
    other.command = home.command
    return other


def set_command(home, command):
    document = home.read(home.settings)
    home.write(home.settings, document | {"statusLine": document["statusLine"] | {"command": command}})
    home.command = command


def test_without_us_the_previous_line_shows_and_the_hooks_are_silent(second):
    assert second.line(payload()) == SHOWN
    for (group,) in second.read(second.settings)["hooks"].values():
        result = second.process(["sh", "-c", group["hooks"][0]["command"]])
        assert result.returncode == 0
        assert result.stdout == b""
        assert result.stderr == b""


@pytest.mark.parametrize("installs", [True, False])
def test_install_there_changes_no_byte_and_uninstall_restores(second, installs):
    synced = second.settings.read_bytes()
    if installs:
        assert "Installed on this machine" in second.install()
        assert second.settings.read_bytes() == synced
        assert second.line(payload()) == SHOWN
        assert second.json("status").items() >= {"previousCommand": PREVIOUS["command"], "warnings": []}.items()
        assert second.json("session", "s1")["tokens"] == 132_000
    second.run("uninstall")
    assert second.read(second.settings) == {"statusLine": PREVIOUS}


def test_a_further_profile_has_the_same_command_on_both(home, second):
    home.run("install", "--config-dir", "work")
    synced = second.write("work/settings.json", (home.path / "work/settings.json").read_bytes())
    before = synced.read_bytes()
    second.run("install", "--config-dir", "work")
    second.install()
    assert synced.read_bytes() == before
    assert second.settings.read_bytes() == home.settings.read_bytes()


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_any_previous_command_gives_what_it_gave_alone(home, shell):
    program, launcher = tools.program(shell), home.path / "missing"

    @settings(max_examples=100)
    @given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip))
    def check(previous):
        command = command_text.for_status_line(launcher, previous)
        assert command_text.parse(command).fallback == previous
        alone, ours = home.process(["/bin/sh", "-c", previous]), home.process([program, "-c", command])
        assert ours.returncode == alone.returncode
        assert ours.stdout == alone.stdout

    check()


@pytest.mark.parametrize("shell", ["dash", "bash"])
@pytest.mark.parametrize("damage", ["none", "record", "launcher", "folder"])
def test_the_previous_command_is_still_the_same_process(home, shell, damage):
    home.install(previous="echo $$")
    if damage == "folder":
        shutil.rmtree(home.nazar)
    elif damage != "none":
        home.write({"record": home.captures / "chain.json", "launcher": home.launcher}[damage], "if {damaged")
    with home.start(tools.program(shell), "-c", home.command) as process:
        assert int(process.communicate()[0]) == process.pid


def test_with_no_previous_line_there_is_a_hint(installed):
    shutil.rmtree(installed.nazar)
    assert installed.line(payload()) == "nazar-statusline is not installed on this machine"


def test_an_edited_fallback_is_named_and_adopted(home):
    home.install(previous="echo mine")
    set_command(home, home.command.replace("mine", "edited"))
    assert "differs from the record" in home.run("status")
    assert "Adopted" in home.install()
    assert home.line(payload()) == "edited"
    assert home.json("status")["warnings"] == []
    home.run("uninstall")
    assert home.read(home.settings)["statusLine"]["command"] == "echo edited"


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("installs_again", [True, False])
def test_a_tool_that_wraps_us_never_costs_the_original_line(home, inline, installs_again):
    home.install(previous="echo mine")
    wrapping = f"sh -c {shlex.quote(home.command)} | sed 's/^/wrapped /'"
    theirs = wrapping if inline else f"sh {home.write('wrapper', wrapping)}"
    set_command(home, theirs)
    if installs_again:
        home.install()
        assert home.line(payload()) == "wrapped mine"
        assert len(home.json("history")) == 1
    assert "this file stays" in home.run("uninstall")
    home.command = home.read(home.settings)["statusLine"]["command"]
    assert home.command == theirs
    assert home.line(payload(session="after")) == "wrapped mine"
    assert not (home.captures / "after.json").exists()


def test_a_previous_line_of_another_type_is_kept_and_not_run(home):
    original = home.write(home.settings, {"statusLine": {"type": "static", "command": "echo run"}}).read_bytes()
    home.install()
    assert home.line(payload()) == "Opus (132k/1M, 13%)"
    home.run("uninstall")
    assert home.settings.read_bytes() == original


@pytest.mark.skipif(sys.platform == "darwin", reason="APFS refuses such a name")
def test_a_home_whose_path_is_not_utf_8(tmp_path):
    home = Home(tmp_path / "jos\udce9")
    home.install(previous="echo mine")
    assert home.line(payload()) == "mine"
    assert json.loads((home.captures / "s1.json").read_bytes())["sessionId"] == "s1"


def test_commands_that_the_first_release_wrote_on_another_machine_are_replaced(home):
    launcher = "exec /elsewhere/.nazar/bin/nazar-statusline"
    hooks = {"PostToolUse": [{"hooks": [{"type": "command", "command": f"{launcher}-hook"}]}]}
    home.write(home.settings, {"statusLine": {"type": "command", "command": launcher}, "hooks": hooks})
    home.install()
    assert "elsewhere" not in home.settings.read_text()
    assert home.json("status").items() >= {"installed": True, "guardInstalled": True, "warnings": []}.items()
