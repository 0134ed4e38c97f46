import json
import os
import shutil
import sys

import pytest
from support import tools
from support.home import Home
from support.payloads import payload

import nazar_statusline

LINE = "Opus (132k/1M, 13%)"
PREVIOUS = {"type": "command", "command": "echo mine", "padding": 2, "later": {"x": 1.0}}


def test_the_diff_the_backup_and_the_record(home):
    original = home.write(home.settings, json.dumps({"a": 1, "statusLine": PREVIOUS, "z": 2}, indent=4)).read_text()
    output = home.install()
    launcher = "~/.nazar/bin/nazar-statusline"
    sourcing = f"{{ [ -z $ZSH_VERSION ] || emulate sh; command . {launcher}; }}"
    assert home.command == f"[ -f {launcher} ] && {sourcing}; exec /bin/sh -c 'echo mine'"
    assert home.settings.read_text() == original.replace("echo mine", home.command)
    assert f'- "statusLine": {{"command": "echo mine"}}\n+ "statusLine": {{"command": "{home.command}"}}\n' in output
    assert "install --show above" in output
    (backup,) = home.backups()
    assert backup.read_text() == original
    assert home.record == {
        "schemaVersion": 1,
        "installedAt": home.record["installedAt"],
        "settingsPath": str(home.settings),
        "backupPath": str(backup),
        "installedCommand": home.command,
        "previous": PREVIOUS,
    }


@pytest.mark.parametrize("command", [["install", "--preset", "full"], ["uninstall"], ["guard", "install"]], ids=str)
def test_a_dry_run_writes_nothing(home, command):
    if command == ["uninstall"]:
        home.install()
    before = home.files()
    assert "nazar-statusline" in home.run(*command, "--dry-run")
    assert home.files() == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n  "a": 1,\n}', "a trailing comma"),
        ('{\n  // mine\n  "a": 1\n}', "line 2, column 3: a comment"),
        ('{"a": 1}'.encode("utf-16"), "UTF-16"),
        ('{"a": 1}'.encode("utf-16-le"), "UTF-16"),
        ('{\n"a": "é"}'.encode("cp1252"), "not UTF-8 (line 2"),
        ('{"NaN": "\\"NaN",\n"a": NaN}', "line 2, column 6: NaN"),
        ("```json\n{}\n```", "code fence"),
        ("[]", "not a JSON object"),
        ('{"statusLine": {},\n"status\\u004cine": {}}', 'two "statusLine" keys, on lines 1 and 2'),
        ('{"a": "' + "x" * 8 * 1024 * 1024 + '"}', "8 MiB"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=range(11),
)
def test_bad_settings_are_refused_by_name(home, content, cause):
    home.write(home.settings, content)
    before = home.files()
    assert cause in home.run("install", code=1)
    assert home.files() == before


@pytest.mark.parametrize("lock", ["settings.json.lock", ".settings.json.lck"])
def test_a_lock_is_refused(home, lock):
    home.write(home.settings, {})
    (home.settings.parent / lock).mkdir()
    before = home.files()
    assert "another program" in home.run("install", code=1)
    assert home.files() == before


@pytest.mark.parametrize(
    ("obstacle", "cause"), [("settings.json", "read-only"), (".", "read-only"), (None, "mount point")]
)
def test_settings_that_cannot_be_written_get_a_value_to_declare(home, obstacle, cause):
    original = home.write(home.settings, {"statusLine": PREVIOUS}).read_bytes()
    if obstacle:
        (home.settings.parent / obstacle).chmod(0o555)
        told = home.run("install", code=1)
        (home.settings.parent / obstacle).chmod(0o755)
    else:
        script = 'mount --bind "$1" "$1" && exec "$0" install'
        mounted = [*tools.unshare("--map-root-user", "--mount"), "sh", "-c", script, home.program, home.settings]
        told = home.process(mounted).stderr.decode()
    assert cause in told
    assert home.settings.read_bytes() == original
    home.write(home.settings, "{" + told.splitlines()[-1] + "}")
    home.command = home.read(home.settings)["statusLine"]["command"]
    assert home.json("status").items() >= {"installed": True, "warnings": []}.items()
    assert home.line(payload()) == "mine"
    assert home.json("session", "s1")["tokens"] == 132_000


def test_the_first_minute(home):
    output = home.install()
    assert "(132k/400k, 33%)" in output
    assert len(output.partition("Next:\n")[2].splitlines()) == 3
    assert not any("statusline install" in home.run(view) for view in ("sessions", "watch", "usage", "history"))
    assert "Updated" in home.install("--refresh-interval", 5)
    home.run("uninstall")
    assert "config import ccstatusline" in home.install(previous="npx -y ccstatusline@latest")
    for command in (["config", "set", "theme", "dark"], ["preview"]):
        assert b"hides this one" in home.process([home.program, *command]).stderr
    home.run("install", "--config-dir", "work")
    assert f"Still installed in {home.path}/work" in home.run("uninstall")


@pytest.mark.parametrize("mode", [0o600, 0o644])
def test_a_link_and_a_mode_survive(home, mode):
    target = home.write("dotfiles/claude.json", {"a": 1})
    target.chmod(mode)
    home.settings.parent.mkdir()
    home.settings.symlink_to("../dotfiles/claude.json")
    home.install()
    assert home.settings.is_symlink()
    assert os.listdir(target.parent) == ["claude.json"]
    assert target.stat().st_mode & 0o777 == mode


def test_a_backup_is_private_and_is_made_once_for_the_same_bytes(home):
    home.write(home.settings, {"env": {"TOKEN": "made-up"}}).chmod(0o644)
    for _ in range(3):
        home.install()
        home.run("uninstall")
    backups = home.backups()
    assert {path.stat().st_mode & 0o777 for path in backups} == {0o600}
    assert len({path.read_bytes() for path in backups}) == len(backups)


def test_backups_are_never_overwritten(home):
    for number in range(3):
        home.write(home.settings, {"number": number})
        home.install()
    assert [home.read(backup) for backup in home.backups()] == [{"number": 0}, {"number": 1}, {"number": 2}]


@pytest.mark.parametrize(
    "spelling", ["~/.nazar/bin/nazar-statusline", '"$HOME"/.nazar//bin/nazar-statusline', "X=1 '{}' | cat"]
)
def test_twice_is_once_however_the_path_is_spelled(home, spelling):
    home.install(previous="echo mine")
    home.write(home.settings, {"statusLine": {"type": "command", "command": spelling.format(home.launcher)}})
    before = home.settings.read_bytes(), home.record, home.backups()
    assert "Already installed" in home.install()
    assert (home.settings.read_bytes(), home.record, home.backups()) == before
    assert home.line(payload()) == "mine"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [("backslashes", "backslashes"), ("quoted tilde", "quoted"), ("launcher", "is gone"), ("mode", "not executable")],
)
def test_an_installation_that_cannot_run_is_repaired(home, damage, cause):
    home.install(previous="echo mine")
    record = home.record | {"fromAnotherTool": [1]}
    commands = {"backslashes": str(home.launcher).replace("/", "\\"), "quoted tilde": "'~/.nazar/bin/nazar-statusline'"}
    command = commands.get(damage, home.command)
    home.write(home.settings, {"statusLine": {"type": "command", "command": command}})
    home.write(home.captures / "chain.json", record | {"installedCommand": command})
    if damage not in commands:
        home.launcher.unlink() if damage == "launcher" else home.launcher.chmod(0o600)
    assert cause in home.run("status").partition("warning: ")[2]
    assert cause in home.install()
    assert home.record == record
    assert home.line(payload()) == "mine"


def test_a_lost_record_is_made_again_from_the_backups(home):
    home.install(previous="echo mine")
    home.write(home.captures / "chain.json", "{damaged")
    assert "Repaired" in home.install()
    assert home.line(payload()) == "mine"


def test_another_copy_is_left_alone_unless_forced(home):
    theirs = "'/opt/Nazar Tray/nazar-statusline'"
    home.write(home.settings, {"statusLine": {"type": "command", "command": theirs}})
    record = {"schemaVersion": 1, "settingsPath": str(home.settings), "installedCommand": theirs, "previous": PREVIOUS}
    home.write(home.captures / "chain.json", record | {"tray": True})
    before = home.files()
    assert "--force" in home.run("install", code=1)
    assert home.files() == before
    home.install("--force")
    assert home.record["previous"] == PREVIOUS
    assert home.record["tray"] is True
    assert home.line(payload()) == "mine"
    home.run("uninstall")
    assert home.read(home.settings) == {"statusLine": PREVIOUS}


def test_taking_over_from_a_copy_in_another_nazar_home(home):
    home.write(home.settings, {"statusLine": PREVIOUS})
    home.run("install", NAZAR_HOME=str(home.path / "elsewhere"))
    home.backups()[0].unlink()
    home.install("--force")
    assert home.line(payload()) == "mine"


@pytest.mark.parametrize("name", ["with space", 'it\'s "quoted"', "$HOME `x` \\n", "größe 日本"])
def test_odd_home_folders(tmp_path, name):
    home = Home(tmp_path / name)
    home.install(previous="echo mine")
    assert "Already installed" in home.install()
    assert home.line(payload()) == "mine"
    assert (home.captures / "s1.json").exists()
    home.run("uninstall")
    assert home.read(home.settings)["statusLine"]["command"] == "echo mine"


def test_each_config_dir_keeps_its_own_previous_command(home):
    def line(name):
        return home.process(
            ["/bin/sh", "-c", home.read(f"{name}/settings.json")["statusLine"]["command"]], payload()
        ).stdout

    home.install(previous="echo first")
    home.write("work/settings.json", {"statusLine": {"type": "command", "command": "echo second"}})
    home.write("copied/settings.json", home.settings.read_bytes())
    home.run("install", "--config-dir", "work")
    home.run("install", "--config-dir", "copied")
    home.run("install", CLAUDE_CONFIG_DIR=str(home.path / "bare"))
    assert home.record["previous"]["command"] == "echo first"
    home.run("uninstall")
    assert [line(name) for name in ("work", "copied", "bare")] == [b"second\n", b"first\n", LINE.encode() + b"\n"]
    assert [path.name for path in home.captures.glob("*.json")] == ["s1.json"]


@pytest.mark.parametrize(
    ("folder", "place"),
    [("../elsewhere", "temporary"), (".cache/uv", "cache"), ("clone/.venv", "checkout"), ("tools", None)],
)
def test_a_short_lived_copy_gets_a_warning(home, folder, place):
    packages = (home.path / folder).resolve()
    shutil.copytree(os.path.dirname(nazar_statusline.__file__), packages / "nazar_statusline")
    home.write("clone/pyproject.toml", "")
    result = home.process(
        [sys.executable, "-m", "nazar_statusline", "install"], PYTHONPATH=str(packages), TMPDIR=str(home.path.parent)
    )
    about_the_package = [line for line in result.stderr.decode().splitlines() if str(packages) in line]
    assert result.returncode == 0
    assert place in about_the_package[0] if place else not about_the_package


def test_status(home):
    assert home.run("status").startswith("installed: no\n")
    home.install(previous="echo mine")
    home.line(payload())
    home.age_capture("s1", 300)
    lines = ["installed: yes", f"command: {home.command}", "previous command: echo mine", "last capture: 5m ago"]
    assert set(lines) <= set(home.run("status").splitlines())
    assert home.json("status").items() >= {"installed": True, "previousCommand": "echo mine", "warnings": []}.items()


@pytest.mark.parametrize("indent", [None, 2], ids=["one line", "many lines"])
@pytest.mark.parametrize("mode", [0o600, 0o400], ids=["writable", "read-only"])
def test_no_command_prints_a_setting_that_it_does_not_change(home, indent, mode):
    their_hook = {"hooks": [{"type": "command", "command": "notify --token SECRET"}]}
    settings = {"hooks": {"UserPromptSubmit": [their_hook]}, "env": {"TOKEN": "SECRET"}}
    home.write(home.settings, json.dumps(settings, indent=indent)).chmod(mode)
    printed = b""
    for command in ("install --dry-run", "install", "guard install", "doctor", "guard uninstall", "uninstall"):
        done = home.process([home.program, *command.split()])
        printed += done.stdout + done.stderr
    assert b'"statusLine"' in printed
    assert b"SECRET" not in printed


def test_doctor_names_a_rejected_key_without_its_value(installed):
    installed.write(installed.settings, installed.read(installed.settings) | {"env": ["TOKEN=SECRET"]})
    found = json.dumps(installed.json("doctor"))
    assert "wrong type" in found
    assert "SECRET" not in found
