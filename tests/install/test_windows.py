import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import tools
from support.home import Home, encoded
from support.payloads import payload
from support.windows import NATIVE, WindowsHome, spelled

pytestmark = pytest.mark.slow

LINE = "Opus (132k/1M, 13%)"
ORIGINAL = b'\xef\xbb\xbf{\r\n\t"statusLine": {"type": "command", "command": "echo gr\xc3\xb6\xc3\x9fe"}\r\n}'


@pytest.fixture(scope="session")
def wine_prefix(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("wine") / "home")
    if NATIVE:
        yield home.path
        return
    tools.from_variable("TESTS_WINDOWS_PYTHON")
    home.env |= {"WINEPREFIX": str(home.path / "prefix"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    (home.path / "prefix").mkdir()
    # A server that stays, or each command would wait for the one that it started, which holds its pipes.
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    home.start(tools.program("wineserver"), "--persistent", **quiet).wait()
    assert home.start(tools.program("wineboot"), "--init", **quiet).wait() == 0
    yield home.path / "prefix"
    home.process(["wineserver", "--kill"])
    shutil.rmtree(home.path / "prefix", ignore_errors=True)


@pytest.fixture
def home(tmp_path, wine_prefix):
    return WindowsHome(tmp_path / "home", wine_prefix)


def test_install_render_and_uninstall_to_the_same_bytes(home):
    home.write(home.settings, ORIGINAL)
    assert "größe" in home.install("--show", "own")
    assert home.command.lower() == f"{home.python} -I -S {spelled(home.launcher)}".lower()
    home.line(payload(130_000, "a"))
    sent = encoded(payload(note="\x1a")).replace(b"}\n", b"\r\n}")
    assert home.render(sent).stdout == f"{LINE} ▲+2k ▁█\n".encode()
    assert sent in (home.captures / "s1.json").read_bytes()
    assert json.loads(home.run("session", "s1", "--json"))["turnDelta"] == 2000
    home.run("guard", "install")
    home.run("uninstall")
    assert home.settings.read_bytes() == ORIGINAL
    assert not home.error_log.exists()


def test_the_installed_command_runs_in_git_bash(installed):
    result = installed.process([*installed.prefix, installed.bash, "-c", installed.command], payload())
    assert result.stdout.decode() == LINE + "\n"


def test_the_hand_over_forwards_stdin_output_and_exit_code(home):
    home.install(previous='read -r line; printf "%s\\n\\xff" "$line"; echo "it\'s" >&2; exit 7')
    sent = '{"session_id": "s1", "note": "é \\"x\\""}\n'.encode()
    result = home.render(sent)
    assert result.returncode == 7
    assert result.stdout == sent + b"\xff"
    assert result.stderr.endswith(b"it's\n")
    assert (home.captures / "s1.json").exists()


def test_the_previous_line_still_shows_when_the_package_is_gone(home):
    home.install(previous="echo mine")
    shutil.rmtree(home.package)
    assert home.render(payload()).stdout == b"mine\n"


KILL = """
import subprocess, sys, psutil
wrapper = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
wrapper.stdin.write(b"{}")
wrapper.stdin.close()
assert wrapper.stdout.readline() == b"running\\n"
children = psutil.Process(wrapper.pid).children(recursive=True)
wrapper.kill()
survivors = psutil.wait_procs(children, timeout=5)[1]
print(bool(children), bool(survivors))
for survivor in survivors:
    survivor.kill()
"""


def test_a_killed_wrapper_leaves_no_child_where_a_plain_one_does(home):
    previous = "echo running; while ((SECONDS < 60)); do :; done"
    home.install(previous=previous)
    ours = home.launch[len(home.prefix) :]
    plain = [
        home.python,
        "-c",
        "import subprocess, sys; subprocess.call(sys.argv[1:], stdout=1)",
        home.bash,
        "-c",
        previous,
    ]
    killer = [*home.program[:-2], "-c", KILL]
    assert [home.process([*killer, *wrapper]).stdout.split() for wrapper in (ours, plain)] == [
        [b"True", b"False"],
        [b"True", b"True"],
    ]


PIPE_LEFT_OPEN = """
import subprocess, sys
render = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE)
render.stdin.write(sys.argv[1].encode())
render.stdin.flush()
sys.exit(render.wait(30))
"""


@pytest.mark.parametrize(("sent", "line"), [('{"model": "Opus"}', b"Opus\n"), ('{"model": ', b"context ?\n")])
def test_a_pipe_that_never_ends(installed, sent, line):
    result = installed.process(installed.script(PIPE_LEFT_OPEN, sent, *installed.launch[len(installed.prefix) :]))
    assert result.returncode == 0
    assert result.stdout == line


HELD_OPEN = """
import os, sys, time
sys.path.append(sys.argv[1])
from nazar_statusline.system import files
files.write("./target", b"old")
reader, attempts = open("target", "rb"), []
def let_go_at_the_third_attempt(event, arguments):
    if event == "os.rename":
        attempts.append(1)
        if len(attempts) == 3:
            reader.close()
sys.addaudithook(let_go_at_the_third_attempt)
files.write("./target", b"new")
print(len(attempts), open("target").read())
"""


def test_a_rename_that_a_reader_blocks_is_tried_again(home):
    result = home.process(home.script(HELD_OPEN, spelled(home.package.parent)))
    assert result.stdout.split() == [b"3", b"new"], result.stderr


def test_a_device_name_is_no_file_name(installed):
    assert installed.lines(payload(session=name) for name in ("NUL", "con")) == [LINE] * 2
    assert sorted(path.name for path in installed.captures.iterdir()) == ["chain.json", "unknown.json"]


def test_other_spellings_are_one_installation_and_backslashes_are_repaired(installed):
    good = installed.command
    for command, outcome in [(good.upper(), "Already installed"), (good.replace("/", "\\"), "backslashes")]:
        installed.write(
            installed.settings, {"statusLine": {"type": "command", "command": command, "refreshInterval": 30}}
        )
        assert outcome in installed.install()
    assert installed.command == good
    assert "previous" not in installed.record


def test_a_home_with_a_space_needs_no_quotes(tmp_path, wine_prefix):
    home = WindowsHome(tmp_path / "First Last", wine_prefix)
    home.install()
    assert len(home.command.split()) == 4
    assert home.process([*home.prefix, *home.command.split()], payload()).stdout.decode() == LINE + "\n"
    assert "Already installed" in home.install()
    assert "Uninstalled" in home.run("uninstall")


@pytest.mark.skipif(NATIVE, reason="Git Bash cannot be hidden there")
def test_status_warns_when_the_shell_changes(installed):
    quoted = f"'{installed.python}' -I -S '{spelled(installed.launcher)}'"
    installed.write(installed.settings, {"statusLine": {"type": "command", "command": quoted}})
    assert "warning" not in installed.run("status")
    assert "now run it in PowerShell" in installed.run("status", CLAUDE_CODE_GIT_BASH_PATH="")


def test_a_command_segment_and_what_it_starts_end_with_us(installed):
    spinning = "(while ((SECONDS < 60)); do :; done) &"
    installed.options(f'rows = [[{{ segment = "command:{spinning} echo shown", timeout = 30 }}]]')
    assert installed.line(payload()) == "shown"
    installed.options(f'rows = [[{{ segment = "command:{spinning} : > started; wait", timeout = 30 }}]]')
    killer = re.sub("assert wrapper.*", "while not os.path.exists('started'): pass", "import os" + KILL)
    ours = installed.launch[len(installed.prefix) :]
    assert installed.process([*installed.program[:-2], "-c", killer, *ours]).stdout.split() == [b"True", b"False"]


def test_the_shell_is_chosen_as_the_client_chooses_it(home):
    script = "import sys; sys.path.append(sys.argv[1]); from nazar_statusline.client import shells"
    script += "; print(*shells.arguments())"
    asked = home.script(script, spelled(home.package.parent))
    ignored = home.process(asked, CLAUDE_CODE_GIT_BASH_PATH=home.python).stdout.decode()
    assert home.python not in ignored
    assert "bash.exe -c" in ignored or "-ExecutionPolicy Bypass -Command" in ignored


def test_powershell_keeps_its_policy_if_the_client_is_told_to(home):
    script = "import sys; sys.path.append(sys.argv[1]); from nazar_statusline.client import shells; "
    script += "shells.git_bash = lambda: None; print(*shells.arguments())"
    asked = home.script(script, spelled(home.package.parent))
    assert b"-ExecutionPolicy Bypass -Command" in home.process(asked).stdout
    assert (
        b"-NonInteractive -Command" in home.process(asked, CLAUDE_CODE_POWERSHELL_RESPECT_EXECUTION_POLICY="1").stdout
    )


def test_sessions_that_render_at_once_lose_no_record(home):
    home.install()
    sessions = [f"s{number}" for number in range(4)]

    def render_turns(session):
        for turn in range(1, 6):
            home.line(payload(1000 * turn, f"t{turn}", session=session))

    with ThreadPoolExecutor(len(sessions)) as pool:
        list(pool.map(render_turns, sessions))
    lines = [line for path in (home.nazar / "history").glob("*.jsonl") for line in path.read_text().splitlines()]
    logged = sorted((record["session"], record["tokens"]) for record in map(json.loads, filter(None, lines)))
    assert logged == [(session, 1000 * turn) for session in sessions for turn in range(1, 6)]
