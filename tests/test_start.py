"""Python is started on `boot`'s bytecode file only while that cannot cost the line."""

import os
import shutil
import sys

import pytest
from support import tools
from support.payloads import payload
from support.transcripts import append

LINE = "Opus (132k/1M, 13%)"


def starts_on_bytecode(home, shell="sh"):
    """With -v, Python says so when it imports `boot`. The line must be right either way."""
    result = home.process([shell, home.with_python_flags(home.launcher, "-v")], payload())
    assert result.stdout.decode() == LINE + "\n"
    return b"import 'boot'" not in result.stderr


def replaced_by(make):
    def damage(start):
        start.unlink()
        make(start)

    return damage


DAMAGE = {
    "emptied": lambda start: start.write_bytes(b""),
    "cut short": lambda start: os.truncate(start, 2000),
    "overwritten": lambda start: start.write_bytes(b"x" * start.stat().st_size),
    "dated back": lambda start: (start.write_bytes(b"x"), os.utime(start, (1, 1))),
    "deleted": lambda start: start.unlink(),
    "a folder": replaced_by(os.mkdir),
    "a FIFO": replaced_by(os.mkfifo),
}


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_file_that_was_touched_is_not_used_until_it_is_made_again(installed, shell):
    start = installed.start_file()
    for name, damage in DAMAGE.items():
        assert starts_on_bytecode(installed, shell), name
        damage(start)
        assert not starts_on_bytecode(installed, shell), name
        shutil.rmtree(installed.nazar / "cache")
        assert installed.line(payload()) == LINE
    assert starts_on_bytecode(installed, shell)


def test_a_changed_boot_runs_at_once(home, copy):
    home.install()
    assert starts_on_bytecode(home)
    append(copy / "nazar_statusline/boot.py", 'print("new", flush=True)\n')
    assert home.line(payload()) == f"new\n{LINE}"


def test_a_broken_boot_falls_back_to_the_previous_line(home, copy):
    home.install(previous="grep -c Opus")
    append(copy / "nazar_statusline/boot.py", "this is no Python")
    assert home.line(payload()) == "1"


@pytest.mark.parametrize("version", ["3.11", "3.13", "3.15"])
def test_another_python_behind_the_pinned_link(home, copy, version):
    home.install()
    (copy / "python").unlink()
    (copy / "python").symlink_to(f"{tools.from_variable('TESTS_PYTHONS')}/{version}/bin/python")
    assert [starts_on_bytecode(home) for _ in range(2)] == [False, False]


def test_a_python_whose_name_gives_no_version_is_never_started_on_bytecode(home, copy):
    """It could be replaced by another version, and the launcher would not know."""
    (copy / "python").unlink()
    shutil.copy(os.path.realpath(sys.executable), copy / "python")
    home.write(copy / "pyvenv.cfg", f"home = {os.path.dirname(os.path.realpath(sys.executable))}\n")
    home.install()
    assert not starts_on_bytecode(home)


def test_the_bundle_is_made_although_the_start_file_cannot_be(installed):
    replaced_by(os.mkdir)(installed.start_file())
    (bundle,) = installed.bundles()
    bundle.unlink()
    assert not starts_on_bytecode(installed)
    assert bundle.stat().st_size > 10_000
