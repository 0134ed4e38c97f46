import json
import plistlib
import sys

import psutil
import pytest
from support import tools
from support.home import eventually
from support.payloads import payload


def faults(home):
    return {fault["check"]: f"{fault['problem']} {fault['fix']}" for fault in home.json("doctor")["faults"]}


def test_a_sound_installation_is_timed_and_left_as_it_was(installed):
    before = installed.files()
    assert "(132k/400k, 33%)" in installed.run("doctor")
    assert installed.json("doctor")["milliseconds"] > 0
    assert installed.files() == before


def test_nothing_installed_and_broken_settings(home):
    assert "nazar-statusline install" in faults(home)["installed"]
    home.write(home.settings, "{,}")
    assert "line 1, column 2" in faults(home)["settings"]
    assert home.process([home.program, "doctor"]).returncode == 1


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
@pytest.mark.parametrize(
    ("content", "check"),
    [({"statusLine": {"command": "x"}}, "outranked"), ({"disableAllHooks": True}, "disableAllHooks")],
)
def test_a_projects_settings_are_named(installed, name, content, check):
    path = installed.write(f"shop/.claude/{name}", content)
    installed.path /= "shop"
    assert str(path) in faults(installed)[check]


@pytest.mark.skipif(sys.platform != "linux", reason="mounts a private /etc")
def test_managed_settings_are_named(installed):
    installed.write(
        "etc/claude-code/managed-settings.json", {"allowManagedHooksOnly": True, "statusLine": {"command": "x"}}
    )
    script = 'mount --bind etc /etc && exec "$0" doctor --json'
    result = installed.process([*tools.unshare("--map-root-user", "--mount"), "sh", "-c", script, installed.program])
    found = json.loads(result.stdout)["faults"]
    assert [fault["check"] for fault in found] == ["outranked", "allowManagedHooksOnly"]
    assert all("managed-settings.json" in fault["problem"] and "administrator" in fault["fix"] for fault in found)


@pytest.mark.parametrize(
    ("previous", "told"),
    [
        ("echo boom >&2; exit 3", "exit code 3, which blanks the line: boom"),
        ("true", "prints nothing"),
        ("sleep 1.2; echo late", "is slow"),
        ("sleep 600", "had not finished"),
    ],
)
def test_a_previous_command_that_misbehaves(home, previous, told):
    home.install(previous=previous)
    assert any(told in fault["problem"] for fault in home.json("doctor")["faults"] if fault["check"] == "previous")


def test_processes_left_behind_are_named_and_ended(home):
    home.install(previous="sleep 600 & echo $! > helper; echo mine")
    assert "leaves processes behind on each render: sleep" in faults(home)["previous"]
    helper = home.read("helper")
    eventually(lambda: not psutil.pid_exists(helper) or psutil.Process(helper).status() == psutil.STATUS_ZOMBIE)


def test_a_dead_launcher(installed):
    installed.launcher.unlink()
    assert "is gone" in faults(installed)["launcher"]


def test_an_unwritable_home(installed):
    installed.write(".nazar/state/sessions", "a file")
    assert ".nazar/state" in faults(installed)["home"]


def test_only_recent_errors_count(installed):
    installed.write(installed.error_log, "2020-01-01T00:00:00Z long ago\n")
    assert faults(installed) == {}
    installed.line(b"oops")
    assert "no JSON object" in faults(installed)["errors"]


def test_settings_are_read_as_the_client_reads_them(installed):
    installed.write("shop/.git/HEAD", "")
    installed.write("shop/api/.claude/settings.json", {"statusLine": {"padding": 2}})
    root, installed.path = installed.path, installed.path / "shop/api"
    assert faults(installed) == {}
    local = installed.write(root / "shop/.claude/settings.local.json", {"statusLine": {"command": "x"}})
    assert str(local) in faults(installed)["outranked"]
    installed.write(local, {"statusLine": {"command": "x"}, "cleanupPeriodDays": "thirty"})
    assert list(faults(installed)) == ["skipped"]


def test_safe_mode_and_a_deleted_folder(installed):
    assert installed.json("doctor", CLAUDE_CODE_SAFE_MODE="1")["faults"][0]["check"] == "safeMode"
    result = installed.process(["sh", "-c", 'mkdir gone; cd gone; rmdir ../gone; exec "$0" doctor', installed.program])
    assert b"folder has been deleted" in result.stdout


def test_an_unused_profile_has_no_last_capture(installed):
    installed.line(payload())
    (installed.path / "work").mkdir()
    ages = [installed.json("status", "--config-dir", folder)["lastCaptureAgeSeconds"] for folder in (".claude", "work")]
    assert [age is None for age in ages] == [False, True]


def test_a_worktree_obeys_its_main_checkouts_local_settings(installed):
    installed.write("shop/.git/worktrees/fix/HEAD", "")
    installed.write("shop/.git/worktrees/fix/commondir", "../..")
    local = installed.write("shop/.claude/settings.local.json", {"statusLine": {"command": "x"}})
    installed.path = installed.write("fix/.git", f"gitdir: {installed.path}/shop/.git/worktrees/fix").parent
    assert str(local) in faults(installed)["outranked"]


def test_settings_from_the_server_are_named(installed):
    path = installed.write(".claude/remote-settings.json", {"allowManagedHooksOnly": True})
    assert str(path) in faults(installed)["allowManagedHooksOnly"]


def test_a_macos_profile_is_named(installed):
    path = installed.write("profiles/com.anthropic.claudecode.plist", plistlib.dumps({"allowManagedHooksOnly": True}))
    script = """import pathlib; from nazar_statusline.client import layers; from nazar_statusline.cli import cli
layers._PROFILES = pathlib.Path("profiles").absolute(); cli(["doctor"])"""
    assert f"the profile {path}" in installed.process([sys.executable, "-c", script]).stdout.decode()


def test_a_leaked_process_that_shows_no_environment(home):
    home.install(previous="env -i sleep 600 & echo mine")
    assert "leaves processes behind on each render: sleep" in faults(home)["previous"]
