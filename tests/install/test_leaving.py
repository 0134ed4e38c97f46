"""What stays after `uninstall`, and `--purge`."""

import pytest
from support.payloads import with_quota
from support.transcripts import used, write_transcript

THEIRS = {".nazar/limits.json": "{}", ".nazar/statusline/theirs.json": '{"wrapper": "other"}', ".nazar/bin/other": ""}


@pytest.fixture
def lived_in(home):
    write_transcript(home, used("a", 1))
    home.install(previous="echo mine")
    home.run("guard", "install"), home.run("plugin", "path"), home.run("config", "set", "theme", "dark")
    home.line(with_quota(22))
    return home


def test_uninstall_says_what_stays(lived_in):
    assert "What stays in" in (told := lived_in.run("uninstall"))
    assert " kB, options " in told


def test_purge_asks_and_no_changes_nothing(lived_in):
    before = lived_in.files()
    done = lived_in.process([lived_in.program, "uninstall", "--purge"], b"n\n")
    assert done.returncode == 1
    assert b"cannot be had back" in done.stdout
    assert lived_in.files() == before


def test_purge_leaves_nothing_but_the_backups(lived_in):
    lived_in.run("uninstall", "--purge", stdin=b"y\n")
    assert not (lived_in.nazar.exists())
    assert bool(lived_in.backups())
    assert lived_in.read(lived_in.settings) == {"statusLine": {"type": "command", "command": "echo mine"}}


def test_purge_leaves_other_tools_files(lived_in):
    theirs = {lived_in.write(name, text) for name, text in THEIRS.items()}
    lived_in.run("uninstall", "--purge", "--yes")
    assert {path for path in lived_in.nazar.rglob("*") if path.is_file()} == theirs


def test_purge_leaves_what_another_config_dir_needs(lived_in):
    lived_in.run("install", "--config-dir", "work")
    assert "still in use" in lived_in.run("uninstall", "--purge", "--yes")
    lived_in.command = lived_in.read("work/settings.json")["statusLine"]["command"]
    assert lived_in.line(with_quota(22)).startswith("Opus (132k")
    assert (lived_in.nazar / "index/history.sqlite").exists()
