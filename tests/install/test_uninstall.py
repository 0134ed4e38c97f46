"""Every edit can be undone, whatever went wrong on the way."""

import itertools
import json
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support.home import Home
from support.payloads import payload

from nazar_statusline.cli import cli, install

FAULTS = Path(__file__).parent.parent / "support/faults.py"
PREVIOUS = {"type": "command", "command": "echo mine", "padding": 2}
ORIGINAL = json.dumps({"permissions": {"deny": ["Read(.env)"]}, "statusLine": PREVIOUS}, indent=2).encode()
THEIR_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "fmt"}]}

texts = st.text(st.characters(), max_size=6)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(1.0) | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts | st.just("statusLine"), inner, max_size=2),
    max_leaves=4,
)
status_lines = st.sampled_from(
    [PREVIOUS, {"command": "echo é", "refreshInterval": 9}, {}, None, "text", {"type": "static"}]
)
hooks = st.sampled_from([{}, {"PostToolUse": []}, {"PostToolUse": [THEIR_HOOK], "Stop": []}])


@st.composite
def settings_files(draw):
    members = [*draw(st.dictionaries(texts, values, max_size=3)).items()]
    members += draw(st.fixed_dictionaries({}, optional={"statusLine": status_lines, "hooks": hooks})).items()
    layout = {"indent": draw(st.sampled_from([None, 0, 2, 4, "\t"])), "ensure_ascii": draw(st.booleans())}
    separators = draw(st.sampled_from([(",", ":"), (", ", ": "), (" ,", " : ")]))
    text = json.dumps(dict(draw(st.permutations(members))), separators=separators, **layout)
    text = draw(st.sampled_from(["", "\ufeff", "\n "])) + text + draw(st.sampled_from(["", "\n", "\n\n"]))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))).encode("utf-8", "backslashreplace")


ROUND_TRIPS = [
    ["install", "uninstall"],
    ["install --refresh-interval 5", "uninstall"],
    ["guard install", "guard uninstall"],
    ["install", "guard install", "uninstall"],
    ["guard install", "install", "uninstall"],
]


def test_install_then_uninstall_gives_the_same_bytes(tmp_path, monkeypatch):
    # In this process, as hundreds of cases through the command would take minutes.
    monkeypatch.setattr(install, "smoke_test", lambda: None)
    monkeypatch.setattr(install, "compile_bytecode", lambda: None)
    counter = itertools.count()

    @settings(max_examples=200)
    @given(settings_files(), st.sampled_from(ROUND_TRIPS))
    def check(original, commands):
        home = Home(tmp_path / str(next(counter)))
        home.write(home.settings, original)
        for command in commands:
            result = CliRunner().invoke(cli, command, env=home.env, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            assert (home.settings.read_bytes() == original) == command.endswith("uninstall")
            others = [
                json.loads(data) | {"statusLine": 0, "hooks": 0} for data in (original, home.settings.read_bytes())
            ]
            assert others[0] == others[1]

    check()


@pytest.mark.parametrize(
    "original",
    [
        b"",
        b" \n",
        b"{ }",
        b"{\r\n}",
        b"\xef\xbb\xbf",
        b'\xef\xbb\xbf{\r\n\t"a": "\\u00e9\xc3\xa9",\r\n\t"b": 1.0\r\n}',
        ORIGINAL,
    ],
)
def test_the_same_bytes_through_the_command(home, original):
    home.write(home.settings, original)
    home.install()
    installed = home.settings.read_bytes()
    assert b"\r" not in original or installed.count(b"\n") == installed.count(b"\r\n")
    home.run("uninstall")
    assert home.settings.read_bytes() == original
    assert len(home.backups()) == 1
    assert not home.launcher.exists()
    assert "Not installed" in home.run("uninstall")


def test_with_no_file_before_there_is_no_status_line_after(installed):
    assert "backupPath" not in installed.record
    assert "previous" not in installed.record
    installed.run("uninstall")
    assert installed.read(installed.settings) == {}


def test_later_edits_are_kept(home):
    home.write(home.settings, ORIGINAL)
    home.install("--refresh-interval", 5)
    edited = home.read(home.settings) | {"model": "opus", "permissions": {}}
    assert edited["statusLine"]["refreshInterval"] == 5
    edited["statusLine"]["padding"] = 0
    home.write(home.settings, edited)
    home.run("uninstall")
    assert home.read(home.settings) == {"model": "opus", "permissions": {}, "statusLine": PREVIOUS | {"padding": 0}}


def test_another_tools_status_line_is_left_alone(installed):
    theirs = installed.write(installed.settings, {"statusLine": {"type": "command", "command": "theirs"}}).read_bytes()
    assert "statusLine is left alone" in installed.run("uninstall")
    assert installed.settings.read_bytes() == theirs


def test_a_record_that_disagrees_with_the_backup_needs_force(home):
    home.install(previous="echo mine")
    home.write(home.captures / "chain.json", home.record | {"previous": {"type": "command", "command": "echo other"}})
    before = home.files()
    assert "disagree" in home.run("uninstall", code=1)
    assert home.files() == before
    home.run("uninstall", "--force")
    assert home.read(home.settings)["statusLine"]["command"] == "echo other"


@pytest.mark.parametrize("lost", ["record", "backup"])
def test_either_the_record_or_the_backup_is_enough(home, lost):
    home.write(home.settings, ORIGINAL)
    home.install()
    (home.captures / "chain.json" if lost == "record" else home.backups()[0]).unlink()
    home.run("uninstall")
    assert home.settings.read_bytes() == ORIGINAL


def test_hooks_come_and_go_beside_the_users_own(installed):
    installed.write(installed.settings, installed.read(installed.settings) | {"hooks": {"PostToolUse": [THEIR_HOOK]}})
    installed.run("guard", "install")
    assert "already installed" in installed.run("guard", "install")
    edited = installed.read(installed.settings)
    assert {event: len(groups) for event, groups in edited["hooks"].items()} == {
        "PostToolUse": 2,
        "UserPromptSubmit": 1,
    }
    edited["hooks"]["UserPromptSubmit"][0]["hooks"] += THEIR_HOOK["hooks"]
    installed.write(installed.settings, edited)
    installed.run("guard", "uninstall")
    expected = {"PostToolUse": [THEIR_HOOK], "UserPromptSubmit": [{"hooks": THEIR_HOOK["hooks"]}]}
    assert installed.read(installed.settings) == edited | {"hooks": expected}


@pytest.mark.parametrize("how", ["kill", "fail"])
@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.slow
def test_a_fault_at_any_write_loses_nothing(home, command, how):
    home.write(home.settings, ORIGINAL)
    if command == "uninstall":
        home.install()
    start = shutil.copytree(home.path, home.path.with_name("start"))
    for number in itertools.count(1):
        shutil.rmtree(home.path)
        shutil.copytree(start, home.path)
        result = home.process([sys.executable, FAULTS, how, str(number), command])
        if result.returncode == 99:
            break
        assert b"Traceback" not in result.stderr
        home.command = home.read(home.settings)["statusLine"]["command"]
        assert home.line(payload()) == "mine"
        if number % 2:
            home.install()
            assert home.line(payload()) == "mine"
        home.run("uninstall")
        assert home.settings.read_bytes() == ORIGINAL
        assert all(backup.read_bytes() == ORIGINAL for backup in home.backups())
    assert number > 6


@pytest.mark.parametrize(("edits", "code"), [(1, 0), (3, 1)])
def test_settings_that_change_meanwhile_are_read_again(home, edits, code):
    home.write(home.settings, ORIGINAL)
    assert home.process([sys.executable, FAULTS, "meddle", str(edits), "install"]).returncode == code
    assert home.json("status")["installed"] == (code == 0)
    home.run("uninstall")
    assert home.read(home.settings) == json.loads(ORIGINAL) | {f"meddled{number}": True for number in range(edits)}


def test_racing_installers(home):
    home.write(home.settings, ORIGINAL)
    racers = [
        home.start(home.program, *command.split()) for command in ("install", "guard install", "install", "install")
    ]
    outputs = [racer.communicate()[0] for racer in racers]
    assert [racer.returncode for racer in racers] == [0] * 4
    assert sum(b"Already installed" in output for output in outputs) == 2
    assert home.record["previous"] == PREVIOUS
    assert home.json("status")["guardInstalled"]
    home.run("uninstall")
    assert home.settings.read_bytes() == ORIGINAL
