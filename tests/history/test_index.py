"""The client deletes its transcripts. Under any fault our figures are exact, or say that they are not."""

import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path, PureWindowsPath

import psutil
import pytest
from support import tools
from support.history import record, usage_of, write_history
from support.home import eventually
from support.payloads import payload
from support.terminal import Terminal
from support.transcripts import append, cost_state, prompt, result, used, write_transcript

from nazar_statusline.history.database import address_of

WHOLE = {"gone": 9500, "s1": 200}


@pytest.fixture
def index(home):
    """It has read two sessions, and the transcript of one is gone."""
    gone = write_transcript(home, used("a", 9500, session="gone"), session="gone")
    write_transcript(home, used("b", 200))
    assert usage_of(home) == WHOLE
    gone.unlink()
    return home.nazar / "index/history.sqlite"


def usage(home, *before):
    """The totals and stderr."""
    done = home.process([*before, home.program, "usage", "--by", "session", "--json"])
    assert done.returncode == 0, done
    return {row["key"]: row["inputTokens"] for row in json.loads(done.stdout)}, done.stderr.decode()


def as_a_user():
    return tools.unshare("--map-user=1000", "--map-group=1000") if os.geteuid() == 0 else []


def index_faults(home, *before):
    found = json.loads(home.process([*before, home.program, "doctor", "--json"]).stdout)["faults"]
    return " ".join(fault["problem"] for fault in found if fault["check"] == "index")


def patched(script):
    """Words that run the command after this Python."""
    return sys.executable, "-c", f"{script}\nimport sys; from nazar_statusline.cli import cli; cli(sys.argv[2:])"


def test_install_reads_what_is_there_with_its_turns_and_status_says_so(home):
    path = write_transcript(home, *(prompt("go") + used(f"r{size}", size) for size in (1, 2, 3, 4)))
    home.install()
    path.unlink()
    assert usage_of(home) == {"s1": 10}
    assert len(home.json("history")) == 4
    write_transcript(home, used("new", 5))
    assert "1 transcript" in home.run("status")


def test_install_succeeds_without_an_index(home):
    write_transcript(home, used("a", 1))
    home.write(".nazar/index", "a file")
    home.install()
    assert home.line(payload()) == "Opus (132k/1M, 13%)"


def test_a_file_that_cannot_be_read_is_named_and_read_next_time(home):
    path = write_transcript(home, used("a", 500))
    path.chmod(0)
    found, told = usage(home, *as_a_user())
    assert found == {}
    assert f"{path} could not be read" in told
    path.chmod(0o600)
    assert usage(home, *as_a_user()) == ({"s1": 500}, "")


def test_a_read_only_index_still_answers(home, index):
    write_transcript(home, used("c", 1, session="new"), session="new")
    index.chmod(0o400), index.parent.chmod(0o500)
    found, told = usage(home, *as_a_user())
    assert found == WHOLE | {"new": 1}
    assert "What is new was not kept" in told
    assert str(index) in index_faults(home, *as_a_user())
    index.parent.chmod(0o700)


def test_a_full_disk(home, index):
    script = """cp -a .nazar saved && mount -t tmpfs -o size=1m none .nazar && cp -a saved/. .nazar || exit 9
        cat /dev/zero > .nazar/filler 2> /dev/null; exec "$@" """
    on_a_full_disk = *tools.unshare("--map-root-user", "--mount"), "sh", "-c", script, "sh"
    write_transcript(home, used("c", 1, session="new"), session="new")
    found, told = usage(home, *on_a_full_disk)
    assert found == WHOLE | {"new": 1}
    assert "cannot be used" in told
    assert str(index) in index_faults(home, *on_a_full_disk)


DAMAGE = {
    "deleted": Path.unlink,
    "emptied": lambda index: index.write_bytes(b""),
    "cut": lambda index: index.write_bytes(index.read_bytes()[:5000]),
    "zeroed": lambda index: index.write_bytes(bytes(512) + index.read_bytes()[512:]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_loses_nothing(home, index, damage):
    DAMAGE[damage](index)
    assert ("damaged" in index_faults(home)) == (damage in ("cut", "zeroed"))
    assert usage(home) == (WHOLE, "")


def test_a_render_mends_a_damaged_index(home, index):
    DAMAGE["zeroed"](index)
    later = write_transcript(home, used("c", 1, session="later"), session="later")
    home.unhurried_line(payload(session="later"))
    later.unlink()
    assert usage(home) == (WHOLE | {"later": 1}, "")
    assert not home.error_log.exists()


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_archive_is_written_again(home, index, damage):
    (day,) = home.nazar.glob("history/ledger/*/*")
    day.write_bytes(day.read_bytes()[:100]) if damage == "cut" else DAMAGE[damage](day)
    assert usage(home) == (WHOLE, "")
    index.unlink()
    assert usage(home) == (WHOLE, "")


def test_what_both_have_lost_is_named(home, index):
    (day,) = home.nazar.glob("history/ledger/*/*")
    day.write_bytes(day.read_bytes()[:100])
    index.unlink()
    assert "had no copy" in usage(home)[1]
    home.run("report")
    assert "had no copy" in (home.path / "nazar-report.html").read_text().partition("<script")[0]


@pytest.mark.parametrize("mistake", ["history_dyas = 120", 'history_days = "many"', 'history_days = 9\ntheme = "dark'])
def test_a_mistake_in_the_options_loses_nothing(home, index, mistake):
    home.options(mistake)
    found, told = usage(home)
    assert found == WHOLE
    assert "statusline.toml" in told


def test_an_old_sqlite_is_named_and_the_index_left_alone(home, index):
    before = index.read_bytes()
    done = home.process([*patched("import sqlite3; sqlite3.sqlite_version_info = 3, 22, 0"), "", "usage"])
    assert done.returncode == 1
    assert b"needs SQLite 3.27" in done.stderr
    assert index.read_bytes() == before


def test_history_days_0_records_nothing_new_and_deletes_nothing(home, index):
    before = index.read_bytes()
    assert "Nothing is deleted" in home.run("config", "set", "history_days", "0")
    home.line(payload(session="new"))
    new = write_transcript(home, used("c", 1, session="new"), session="new")
    assert usage(home) == (WHOLE | {"new": 1}, "")
    assert index.read_bytes() == before
    new.unlink()
    home.run("config", "unset", "history_days")
    assert usage(home) == (WHOLE, "")


def test_a_path_on_a_server_gives_an_address_that_sqlite_opens(tmp_path):
    assert address_of(PureWindowsPath("//server/share/a b")) == "file:////server/share/a%20b"
    (tmp_path / "index").touch()
    address = address_of(PureWindowsPath(f"/{tmp_path.as_posix()}/index"))
    with closing(sqlite3.connect(f"{address}?mode=rw", uri=True)) as opened:
        assert opened.execute("PRAGMA user_version").fetchone() == (0,)


def test_an_unexpected_error_is_one_line_that_names_the_details(home):
    script = "from nazar_statusline.history.index import Index; Index.answer = lambda *arguments: 1 / 0"
    done = home.process([*patched(script), "", "usage"])
    (said,) = done.stderr.decode().splitlines()
    assert done.returncode == 1
    assert "Traceback" in Path(said.rpartition(" ")[2]).read_text()


def test_the_state_of_another_releases_reader_is_not_used(home):
    path = write_transcript(home, used("a", 1), result("call", "x" * 9_000_000))
    usage_of(home)
    with closing(sqlite3.connect(home.nazar / "index/history.sqlite")) as index, index:
        assert index.execute("UPDATE files SET state = ? WHERE state NOT NULL", [b'{"time": []}']).rowcount == 1
    append(path, result("call"), used("b", 2))
    assert usage(home) == ({"s1": 3}, "")


def test_a_lock_stops_neither_ctrl_c_nor_the_dashboard(home, index):
    home.line(payload(session_name="first"))
    write_transcript(home, used("c", 1, session="new"), session="new")
    with closing(sqlite3.connect(index, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        with home.start(home.program, "usage") as waiting:
            eventually(lambda: any(file.path.endswith("-wal") for file in psutil.Process(waiting.pid).open_files()))
            waiting.send_signal(signal.SIGINT)
            assert waiting.wait(5) == 130
            assert waiting.stdout.read() == b""
            assert b"Traceback" not in waiting.stderr.read()
        with Terminal(home, [home.program, "watch"]) as terminal:
            terminal.wait_for("first", 8)
            home.line(payload(session="s2", session_name="second"))
            terminal.wait_for("second", 8)


def test_today_on_the_line_is_the_cost_that_usage_gives(home):
    home.move_to_midday()
    home.options('rows = [["today"]]')
    home.lines(payload(turn=str(cost), cost={"total_cost_usd": cost}) for cost in (0, 2))
    write_transcript(
        home, used("a", 100, session="headless"), cost_state(3, time.time(), "headless"), session="headless"
    )
    assert list(usage_of(home, "day", "costUsd", "--since", "today").values()) == [5]
    assert home.line(payload(turn="next", cost={"total_cost_usd": 2.5})) == "today $5.50"


@pytest.fixture
def much_to_read(home):
    for number in range(6):
        lines = (used(f"{number} {step}", 1, session=str(number)) + result("call", "x" * 4000) for step in range(2500))
        write_transcript(home, *lines, session=str(number))
    tools.need((os.cpu_count() or 1) > 1, "two cores")
    return {str(number): 2500 for number in range(6)}


@pytest.mark.slow
def test_a_killed_worker_costs_nothing(home, much_to_read):
    with home.start(home.program, "usage", "--by", "session", "--json") as command:
        workers = psutil.Process(command.pid).children
        eventually(lambda: [one for one in workers() if "resource_tracker" not in str(one.cmdline())])[0].kill()
        assert {
            row["key"]: row["inputTokens"] for row in json.loads(command.communicate(timeout=60)[0])
        } == much_to_read


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [
        "import multiprocessing; multiprocessing.set_start_method('spawn', force=True)",
        "from multiprocessing import Process\ndef no(self): open('tried', 'w'); raise OSError\nProcess.start = no",
    ],
    ids=["spawned", "not started"],
)
def test_workers_that_start_as_on_a_mac_or_not_at_all(home, much_to_read, script):
    assert usage(home, *patched(script)) == (much_to_read, "")
    assert (home.path / "tried").exists() == ("tried" in script)


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["error=ENOSPC", "error=EIO", "signal=KILL"])
def test_each_write_of_an_import_fails_in_turn(home, index, fault):
    write_transcript(home, prompt("go"), used("b", 200), prompt("more"), used("c", 50))
    write_history(home, [record(time.time(), session="logged", cost=1)])  # a render would do the import itself
    assert home.json("status")["unreadTranscripts"] == 1
    saved = shutil.copytree(home.nazar, home.path / "saved")
    exact = WHOLE | {"s1": 250, "logged": None}
    calls, failed = "pwrite64", 0
    while True:
        tracing = tools.program("strace"), "-o", "trace", "-e", calls, "-e", f"inject={calls}:{fault}:when={failed + 1}"
        done = home.process([*tracing, home.program, "usage", "--by", "session", "--json"])
        if not any(sign in (home.path / "trace").read_text() for sign in ("INJECTED", "SIGKILL")):
            break
        if "KILL" not in fault:
            assert {row["key"]: row["inputTokens"] for row in json.loads(done.stdout)} == exact
        assert usage(home) == (exact, ""), failed
        shutil.rmtree(home.nazar)
        shutil.copytree(saved, home.nazar)
        failed += 1
    assert failed > 20


@pytest.mark.slow
def test_imports_that_are_killed_at_random_end_in_the_exact_total(home):
    for number in range(40):
        lines = (prompt("go") + used(f"{number} {step}", 1, session=str(number)) for step in range(600))
        write_transcript(home, *lines, session=str(number))
    chance, log, killed = random.Random(1), home.nazar / "index/history.sqlite-wal", 0
    for _ in range(8):
        shutil.rmtree(home.nazar, ignore_errors=True)
        size = chance.randrange(3_000_000)
        with home.start(home.program, "usage") as doomed:
            while doomed.poll() is None and not (log.exists() and os.path.getsize(log) > size):
                time.sleep(0.001)
            doomed.kill()
        killed += doomed.returncode == -signal.SIGKILL
        assert usage(home) == ({str(number): 600 for number in range(40)}, "")
    assert killed >= 4
