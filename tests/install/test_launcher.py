"""The launcher in an environment that is upgraded, damaged or deleted, and what a render may import."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from support import tools
from support.payloads import payload, with_quota
from support.transcripts import append

LINE = "Opus (132k/1M, 13%)"
CHEAP_MODULES = {"__future__", "_json", "boot", "gc", "select"}


DAMAGE = {
    "all": shutil.rmtree,
    "interpreter": lambda folder: (folder / "python").unlink(),
    "package": lambda folder: shutil.rmtree(folder / "nazar_statusline"),
    "half": lambda folder: shutil.rmtree(folder / "nazar_statusline/store"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_previous_line_still_shows_and_install_repairs(home, copy, damage):
    home.install(previous="grep -c 'Opus'")
    DAMAGE[damage](copy)
    assert home.line(payload()) == "1"
    assert not (home.captures / "s1.json").exists()

    home.program, record = shutil.which("nazar-statusline", path=home.env["PATH"]), home.record
    del home.env["PYTHONPATH"]
    assert not home.json("doctor")["ok"]
    home.install()
    assert home.line(payload()) == "1"
    assert home.record == record
    assert (home.captures / "s1.json").exists()


@pytest.mark.parametrize("shell", ["zsh", "bash", "dash"])
def test_the_installed_command_in_each_shell(installed, shell):
    assert installed.process([tools.program(shell), "-c", installed.command], payload()).stdout.decode() == LINE + "\n"


def test_with_no_previous_line_there_is_a_hint_and_the_guard_is_silent(home, copy):
    home.install()
    home.run("guard", "install")
    shutil.rmtree(copy)
    assert home.line(payload()).startswith("nazar-statusline is gone")
    result = home.process([f"{home.launcher}-hook"])
    assert result.returncode == 0
    assert result.stdout == b""
    assert result.stderr == b""


def test_install_leaves_the_bytecode_compiled(home, copy):
    for folder in list(copy.rglob("__pycache__")):
        shutil.rmtree(folder)
    home.run("install", PYTHONDONTWRITEBYTECODE="1")
    assert len(list(copy.rglob("*.pyc"))) == len(list(copy.rglob("*.py")))


def imported(home, launcher, sent):
    def names(arguments):
        return set(re.findall(r"\| +([\w.]+)$", home.process(arguments, sent).stderr.decode(), re.MULTILINE))

    timed = home.with_python_flags(launcher, "-X importtime")
    ours, bare = names(["sh", timed]), names([sys.executable, "-I", "-S", "-X", "importtime", "-c", "pass"])
    assert "encodings" in ours
    return {name for name in ours - bare if not name.startswith("nazar_statusline")}


@pytest.mark.parametrize("options", ["", "--preset full", "--show above"])
def test_a_render_imports_only_cheap_modules(home, options):
    home.install(*options.split(), previous="echo mine" if "show" in options else None)
    home.run("guard", "install")
    home.line(with_quota(95, tokens=900_000))
    assert imported(home, home.launcher, with_quota(96, turn="next", cwd=".")) <= CHEAP_MODULES
    event = {"session_id": "s1", "hook_event_name": "PostToolUse"}
    assert imported(home, Path(f"{home.launcher}-hook"), event) <= CHEAP_MODULES


def test_the_bare_command_renders_without_the_cli(home):
    result = home.process([sys.executable, "-X", "importtime", "-m", "nazar_statusline"], payload())
    assert result.stdout.decode() == LINE + "\n"
    assert b"click" not in result.stderr


def test_a_render_starts_no_process_and_looks_at_no_other_session_or_history(installed):
    installed.lines([payload(session="other"), payload(1000, "first")])
    installed.process([tools.program("strace"), "-f", "-o", "trace", "sh", "-c", installed.command], payload())
    trace = (installed.path / "trace").read_text()
    in_python = trace.partition('"-I", "-S"')[2]
    assert "s1.json" in in_python
    assert "socket(" not in in_python  # before that, bash may ask a daemon who its user is
    assert not re.search(r"\b(clone3?|v?fork)\(|other\.json|\.nazar.*O_DIRECTORY|history/.*O_RD", trace)


@pytest.mark.parametrize("routine", ["make_scanner", "make_encoder"])
def test_a_private_json_interface_that_has_changed_only_slows_a_render(home, routine):
    script = (
        f"import json, _json, runpy; _json.{routine} = None; runpy.run_module('nazar_statusline', None, '__main__')"
    )
    assert home.process([sys.executable, "-c", script], payload()).stdout.decode() == LINE + "\n"
    assert home.json("session", "s1")["compactions"] == 0


def test_install_refuses_a_copy_that_cannot_render_and_says_where_it_fails(home, copy):
    with (copy / "nazar_statusline/history/update.py").open("a") as source:
        source.write("\nraise KeyError('broken')\n")
    assert re.search(r"trial render .* KeyError at history/update.py:\d+: 'broken'", home.run("install", code=1))
    assert not home.settings.exists()


def test_install_moves_every_launcher_to_its_own_copy(home, copy):
    home.install()
    home.run("guard", "install")
    home.program = shutil.which("nazar-statusline", path=home.env["PATH"])
    del home.env["PYTHONPATH"]
    home.run("plugin", "path")
    home.run("guard", "install")
    assert "different copies" in home.run("status")
    home.install()
    assert not any(str(copy) in path.read_text() for path in home.launcher.parent.iterdir())


@pytest.mark.parametrize("module", ["boot.py", "core/values.py", "store/__init__.py"])
def test_changed_code_runs_at_once(home, copy, module):
    home.install()
    append(copy / "nazar_statusline" / module, 'print("new", flush=True)\n')
    assert home.lines([payload()] * 2) == [f"new\n{LINE}"] * 2


def test_a_broken_boot_falls_back_to_the_previous_line(home, copy):
    home.install(previous="grep -c Opus")
    append(copy / "nazar_statusline/boot.py", "this is no Python")
    assert home.line(payload()) == "1"


def test_a_render_without_bytecode_draws_and_the_next_reads_no_source(home, copy):
    home.install()
    for folder in list(copy.rglob("__pycache__")):
        shutil.rmtree(folder)
    assert home.line(payload()) == LINE
    home.process([tools.program("strace"), "-f", "-e", "openat", "-o", "trace", "sh", "-c", home.command], payload())
    opened = (home.path / "trace").read_text()
    assert "status_line.cpython" in opened
    assert '.py"' not in opened


@pytest.mark.parametrize("version", ["3.11", "3.13", "3.15"])
def test_another_python_behind_the_pinned_link(home, copy, version):
    home.install()
    (copy / "python").unlink()
    (copy / "python").symlink_to(f"{tools.from_variable('TESTS_PYTHONS')}/{version}/bin/python")
    assert home.lines([payload()] * 2) == [LINE] * 2
