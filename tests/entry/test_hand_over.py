"""The previous command cannot tell that we were there."""

import os
import pty
import socket
import subprocess

import pytest
from support.home import encoded
from support.kill_harness import Harness
from support.payloads import payload
from support.tools import needs_proc

SENT = encoded(payload())
LINE = "Opus (132k/1M, 13%)"


def outcome(result):
    return result.returncode, result.stdout, result.stderr


@pytest.mark.parametrize(
    "previous",
    [
        "cat",
        "cat | tr a-z A-Z; echo done && echo 'it'\"'\"'s' >&2",
        'NAME=x sh -c \'echo "$NAME"\'; echo ~ "$(cat)"',
        "printf 'no line end \\377'; exit 7",
        "kill -TERM $$",
        "yes | head -n 1",
        "no-such-program",
        "echo one\necho two # é",
        pytest.param("grep -E '^Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd; umask", marks=needs_proc),
    ],
)
def test_the_same_output_and_exit_code_as_when_run_directly(home, previous):
    home.install(previous=previous)
    assert outcome(home.render(SENT)) == outcome(home.process(["/bin/sh", "-c", previous], SENT))
    assert (home.captures / "s1.json").exists()


@needs_proc
@pytest.mark.parametrize("locale", [{"LANG": "C"}, {"LANG": "C", "LC_CTYPE": "POSIX"}, {"LC_CTYPE": "C.UTF-8"}])
def test_the_same_environment_and_one_marker(home, locale):
    home.install(previous="env")
    variables = locale | {"ODD": "\udcff"}
    direct = set(home.process(["/bin/sh", "-c", "env"], **variables).stdout.splitlines())
    assert set(home.render(SENT, **variables).stdout.splitlines()) ^ direct == {b"NAZAR_CHAINED=1"}


def test_the_same_process_on_sockets_that_stay_open(home):
    home.install(previous="echo $$; cat; echo end")
    ours, theirs = socket.socketpair()
    with ours, theirs, home.start("/bin/sh", "-c", home.command, stdin=theirs, stdout=theirs) as process:
        ours.sendall(SENT)
        assert process.wait(20) == 0
        assert ours.recv(10_000) == b"%d\n%bend\n" % (process.pid, SENT)


@pytest.mark.parametrize(
    ("sent", "line"), [(SENT.strip(), LINE), (b'{"cut', "context ?"), (b"", "context ?")], ids=["whole", "cut", "none"]
)
def test_stdin_that_never_ends(home, sent, line):
    with home.start(home.program, stdin=subprocess.PIPE) as process:
        process.stdin.write(sent)
        process.stdin.flush()
        assert process.wait(20) == 0
        assert process.stdout.read().decode() == line + "\n"


@pytest.mark.parametrize("previous", ["echo unread", "wc -c"])
def test_a_large_payload(home, previous):
    sent = encoded(payload(padding="x" * 1_000_000))
    assert home.line(sent, CCT_WRAP=previous).strip() in ("unread", str(len(sent)))


def test_cct_wrap_outranks_the_record(home):
    home.install(previous="echo recorded")
    assert home.line(SENT, CCT_WRAP="echo variable") == "variable"
    assert home.run(stdin=SENT) == "recorded\n"


def test_a_chain_that_leads_back_to_us_ends(installed):
    assert installed.line(SENT, CCT_WRAP=f"{installed.launcher} | tr O o") == "opus (132k/1M, 13%)"
    assert len(installed.json("history")) == 1


@pytest.mark.parametrize(
    ("show", "output"),
    [("previous", "mine"), ("above", f"{LINE}\nmine"), ("before", f"{LINE} | mine"), ("own", LINE), ("none", "")],
)
def test_show(home, show, output):
    home.install("--show", show, previous="echo mine")
    assert home.line(SENT) == output
    assert (home.captures / "s1.json").exists()


def test_on_a_shared_row_we_take_half_at_most(home):
    assert home.line(SENT, CCT_WRAP="echo mine", NAZAR_SHOW="before", COLUMNS="40") == "Opus 13% | mine"


def test_a_failure_to_record_never_stops_the_hand_over(home):
    home.write(".nazar", "a file where the folder should be")
    assert home.line(SENT, CCT_WRAP="echo mine") == "mine"
    assert home.line(SENT) == LINE


def test_the_project_folder_is_never_imported_from(installed):
    for name in ("json", "_json", "boot", "nazar_statusline", "__future__"):
        installed.write(f"{name}.py", "raise SystemExit(9)")
    assert installed.line(SENT, PYTHONPATH=str(installed.path)) == LINE


def test_on_a_terminal_it_prints_help(home):
    ours, terminal = pty.openpty()
    with home.start(home.program, stdin=terminal) as process:
        assert b"Usage: nazar-statusline" in process.communicate(timeout=20)[0]
    os.close(ours)
    os.close(terminal)


def test_a_previous_command_that_fails_leaves_our_line(home):
    home.install("--show", "above", previous="echo half; exit 1")
    assert home.line(payload()) == "Opus (132k/1M, 13%)"


def test_a_previous_command_that_hangs_leaves_our_line_current_and_no_process(home):
    home.install("--show", "above", previous="echo >> runs; [ -e slow ] && sleep 600; echo mine")
    home.line(payload(70_000))
    home.write("slow", "")
    with Harness(home) as harness:
        harness.start(home.command, payload(100_000)).wait()
        assert harness.survivors() == []
    ours, theirs = home.line(payload(300_000)).split("\n")
    assert "300k" in ours
    assert theirs == "mine"
    assert (home.path / "runs").read_text() == "\n" * 2
