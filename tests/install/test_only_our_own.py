"""`NAZAR_HOME` may be a folder in use. We delete and replace only what we wrote, and a purge is one plan."""

import os
import runpy
import time

import pytest
from support.home import CHECKOUT
from support.payloads import DAY, payload
from support.transcripts import used, write_transcript

THEIRS = (
    *("source/app/main.py", "python/tool.py", "venv/bin/python", "plugin/notes/hooks.txt", "logs/errors.log"),
    *("cache/results/run-1.json", "cache/upload.tmp", "cache/options.bak", "state/sessions/mine.json"),
    *("state/accounts/bank.jsonl", "history/2020-01-01.jsonl", "history/1-notes.jsonl", "statusline/theirs.json"),
    "index/rescue-plan.md",
)
INSTALLER = runpy.run_path(str(CHECKOUT / "install.py"))


def old_files_of_theirs(home):
    paths = [home.write(home.nazar / name, '{"mine": true}') for name in THEIRS]
    for path in paths:
        os.utime(path, (time.time() - 400 * DAY,) * 2)
    return paths


def test_neither_a_sweep_nor_a_purge_deletes_a_file_of_the_users(installed):
    theirs = old_files_of_theirs(installed)
    installed.options("history_days = 1")
    installed.write(".nazar/state/sweep.json", {"schemaVersion": 1, "trusted": time.time()})
    installed.line(payload())
    installed.run("uninstall", "--purge", "--yes")
    assert {path for path in installed.nazar.rglob("*") if path.is_file()} == set(theirs)


@pytest.mark.parametrize("kind", ["venv", "source", "python"])
def test_the_installer_goes_round_a_folder_of_the_users(installed, kind):
    theirs = old_files_of_theirs(installed)
    folder = INSTALLER["folder_for"](installed.nazar, kind)
    assert folder == installed.nazar / f"nazar-statusline-{kind}"
    INSTALLER["clear"](folder, kind)
    installed.write(folder / {"venv": "bin/python", "source": "src/a.py", "python": "cpython-3/a"}[kind], "ours")
    installed.run("uninstall", "--purge", "--yes")
    assert not folder.exists()
    assert all(path.exists() for path in theirs)


def test_what_the_user_puts_into_our_copy_of_the_sources_stays(home):
    folder = home.path / "source"
    INSTALLER["keep_sources"](folder)
    note = home.write(folder / "notes.txt", "mine")
    INSTALLER["keep_sources"](folder)
    assert note.exists()


@pytest.mark.parametrize(
    ("name", "command"), [("bin/nazar-statusline-hook", "guard install"), ("plugin/hooks/hooks.json", "plugin path")]
)
def test_a_program_of_the_users_is_not_replaced(home, name, command):
    theirs = home.write(home.nazar / name, "#!/bin/sh\nset -e\necho mine\n")
    assert "we did not write" in home.run(*command.split(), code=1)
    assert theirs.read_text().endswith("echo mine\n")


def test_a_config_dir_with_linked_settings_does_not_spare_the_question(installed):
    write_transcript(installed, used("a", 1))
    (installed.path / "second").mkdir()
    (installed.path / "second/settings.json").symlink_to(installed.settings)
    installed.line(payload(), CLAUDE_CONFIG_DIR=str(installed.path / "second"))
    before = installed.files()
    assert "history and index" in installed.run("uninstall", "--purge", "--dry-run")
    installed.run("uninstall", "--purge", stdin=b"n\n", code=1)
    assert installed.files() == before
    installed.run("uninstall", "--purge", stdin=b"y\n")
    assert not installed.nazar.exists()


def test_a_purge_undoes_the_savings_first_and_leaves_nothing(home):
    original = home.write(home.settings, '{\n  "model": "opus"\n}\n').read_bytes()
    home.install()
    for name in ("subagent-model", "compact-earlier", "fresh-start"):
        home.run("savings", "--apply", name, "--yes")
    home.write(".nazar/statusline.toml.before-import", "")
    assert "This undoes subagent-model" in home.run("uninstall", "--purge", "--yes")
    assert home.settings.read_bytes() == original
    assert not home.nazar.exists()


def test_a_saving_that_was_taken_out_by_hand_is_not_applied(installed):
    before = installed.settings.read_text()
    installed.run("savings", "--apply", "subagent-model", "--yes")
    assert [one["name"] for one in installed.json("savings")["applied"]] == ["subagent-model"]
    installed.settings.write_text(before)
    assert installed.json("savings")["applied"] == []
    assert "still applied" not in installed.run("uninstall")
