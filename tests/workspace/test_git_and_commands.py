"""The segments that start a process."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import tools
from support.home import eventually
from support.kill_harness import Harness
from support.payloads import payload

NO_FILTERS = 'case "$*" in *" config "*) exit 1; esac'
# Only on Linux can a process be found once it has left its group.
DETACHED = "setsid sleep 600 & (timeout 600 sleep 600 &)" if tools.HAS_PROC else "sleep 600 & (sleep 600 &)"
ESCAPING = f"{DETACHED}; touch started"


class Repository:
    def __init__(self, home):
        self.home, self.path = home, home.write("shop/file", "one\ntwo\n").parent
        self.git("init", "-b", "main"), self.git("add", "."), self.git("commit", "-m", "first")
        home.options('rows = [["branch", { segment = "git", every = 0 }, { segment = "changes", every = 0 }]]')

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        self.home.process([tools.program("git"), "-C", self.path, *identity, *arguments])

    def commit(self, text):
        (self.path / "file").write_text(text)
        self.git("commit", "-am", "more")

    def line(self, folder=None, **env):
        return self.home.line(payload(cwd=str(folder or self.path)), **env)


def with_commands(home, *commands, **settings):
    extra = "".join(f", {key} = {value}" for key, value in settings.items())
    entries = (f"{{ segment = {json.dumps('command:' + command)}{extra} }}" for command in commands)
    home.options(f'rows = [["model", {", ".join(entries)}]]')


def test_clean_dirty_ahead_behind_and_a_conflict(home):
    shop = Repository(home)
    assert shop.line() == "main"
    shop.git("checkout", "-b", "fix", "--track", "main"), shop.commit("ours\n")
    shop.git("checkout", "main"), shop.commit("theirs\n"), shop.commit("theirs again\n"), shop.git("checkout", "fix")
    (shop.path / "file").write_text("a\nb\n")
    assert shop.line() == "fix | * ↑1 ↓2 | +2 -1"
    shop.git("checkout", "file"), shop.git("merge", "main")
    assert "* ↑1 ↓2 merge 1 conflict" in shop.line()
    (home.path / "link").symlink_to(home.write("shop/deep/ignored", "").parent)
    assert shop.line(home.path / "link").startswith("fix | ")


def test_git_writes_nothing_and_runs_no_file_monitor(home):
    shop, monitor = Repository(home), home.write("monitor", "#!/bin/sh\ntouch ~/monitored")
    monitor.chmod(0o755)
    shop.git("config", "core.fsmonitor", str(monitor))
    os.utime(shop.path / "file", (1, 1))
    before = {path: path.stat().st_mtime_ns for path in (shop.path / ".git", *shop.path.rglob("*"))}
    assert shop.line() == "main"
    assert {path: path.stat().st_mtime_ns for path in (shop.path / ".git", *shop.path.rglob("*"))} == before
    assert not (home.path / "monitored").exists()


@pytest.mark.parametrize("kind", ["clean", "process"])
def test_the_repositorys_filters_do_not_run_and_the_users_do(home, kind):
    shop = Repository(home)
    home.write("shop/.git/info/attributes", "file filter=y")
    home.write("shop/.git/included", f'[filter "y"]\n{kind} = "touch ~/theirs; cat"\nrequired = true')
    shop.git("config", "include.path", "included")
    os.utime(shop.path / "file", (1, 1))
    assert shop.line() == "main"
    shop.git("config", "--global", f"filter.y.{kind}", "touch ~/mine; cat")
    shop.line()
    assert [(home.path / name).exists() for name in ("theirs", "mine")] == [False, True]


def test_before_the_first_commit_in_a_rebase_and_in_git_am(home):
    shop = Repository(home)
    shop.git("checkout", "-b", "fix/cart"), shop.commit("ours\n"), shop.git("format-patch", "-1", "-o", home.path)
    shop.git("checkout", "main"), shop.commit("theirs\n"), shop.git("rebase", "main", "fix/cart")
    assert shop.line().startswith("fix/cart | * rebase 1 conflict")
    shop.git("rebase", "--abort"), shop.git("checkout", "main"), shop.git("am", next(home.path.glob("*.patch")))
    assert shop.line() == "main | am"
    shop.path = home.write("new/file", "1\n2\n3\n").parent
    shop.git("init", "-b", "main"), shop.git("add", ".")
    home.write("new/file", "1\n2\n3\n4\n5\n")
    assert shop.line() == "main | * | +5 -0"


def test_a_bare_layout_is_named_after_its_folder(home):
    shop = Repository(home)
    shop.git("clone", "--bare", ".", home.path / "project/.bare")
    shop.path = home.path / "project/.bare"
    shop.git("worktree", "add", "../fix")
    shop.line(home.path / "project/fix")
    home.line(payload(140_000, "t2", cwd=str(home.path / "project/fix"), cost={"total_cost_usd": 1}))
    assert [row["key"] for row in home.json("usage", "--by", "project")] == ["project"]


def test_a_failing_git_is_explained_by_doctor_and_left_alone(installed):
    shop = Repository(installed)
    installed.options('rows = [["git"]]')
    installed.write("bin/git", "#!/bin/sh\necho >> ~/asked; echo 'fatal: dubious ownership' >&2; exit 128").chmod(0o755)
    installed.env["PATH"] = f"{installed.path}/bin:{installed.env['PATH']}"
    assert installed.line(payload(cwd=str(shop.path))) == installed.line_at(10, payload(cwd=str(shop.path))) == "git ?"
    assert (installed.path / "asked").read_text() == "\n"
    installed.path = shop.path
    assert any(
        one["check"] == "git" and "dubious ownership" in one["problem"] for one in installed.json("doctor")["faults"]
    )


def test_unknown_is_not_clean_and_git_names_a_branch_that_its_files_do_not(home):
    shop = Repository(home)
    assert shop.line(PATH="/nowhere") == "main | git ? | +? -?"
    home.write("shop/.git/HEAD", "ref: refs/heads/.invalid")
    home.write("bin/git", "#!/bin/sh\necho '# branch.head from-reftable'").chmod(0o755)
    assert shop.line(PATH=f"{home.path}/bin") == "from-reftable"


def test_sessions_share_one_answer_until_an_edit_hints_that_it_is_old(home):
    shop = Repository(home)
    home.options('rows = [[{ segment = "git", every = 600 }]]')
    home.write("bin/git", f"#!/bin/sh\n{NO_FILTERS}; echo asked >> ~/asked; /bin/sleep 0.3; echo '? new'").chmod(0o755)

    def render(session, **fields):
        return home.line(payload(session=str(session), cwd=str(shop.path), **fields), PATH=f"{home.path}/bin")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(render, range(6)))
    assert render("later") == "*"
    assert (home.path / "asked").read_text() == "asked\n"
    render("later", cost={"total_lines_added": 3})
    assert (home.path / "asked").read_text() == "asked\n" * 2


def test_a_command_gets_the_payload_and_only_colours_and_links_come_out(home):
    folder = home.write("shop/name", "here").parent
    noisy = r"printf '\033[2J\033]0;title\007\033[31mred\r \033]8;;https://example.com\033\\link\nsecond'"
    with_commands(
        home, "cat name; grep -c Opus", noisy, "yes long | tr -d '\\n' | head -c 5000000", "echo lost; exit 3"
    )
    shown = home.line(payload(cwd=str(folder)), NO_COLOR="").split(" | ")
    assert shown[1:3] == ["here1", "\x1b[31mred \x1b]8;;https://example.com\alink\x1b]8;;\a\x1b[0m"]
    assert [len(cell) for cell in shown[3:]] == [200]
    assert home.line(payload(cwd=str(folder))).split(" | ")[2] == "red link"


def test_a_failure_shows_in_doctor_and_a_command_that_calls_us_ends(installed):
    with_commands(installed, "exit 3", str(installed.launcher))
    assert "`exit 3`: it failed with exit code 3" in json.dumps(installed.json("doctor"))
    assert installed.line(payload()) == "Opus | Opus"


def test_commands_run_side_by_side(home):
    waiting = "touch {}; until [ -e {} ]; do sleep 0.01; done; echo met"
    with_commands(home, waiting.format("a", "b"), waiting.format("b", "a"), timeout=20)
    assert home.line(payload()) == "Opus | met | met"


def test_a_slow_command_leaves_its_last_value_dimmed_and_is_left_alone_for_a_while(home):
    with_commands(home, "echo >> runs; [ -e slow ] && sleep 600; echo value", every=0)
    assert home.line(payload(), NO_COLOR="") == "Opus | value"
    home.write("slow", "")
    assert home.lines([payload()] * 2, NO_COLOR="") == ["Opus | \x1b[2mvalue\x1b[0m"] * 2
    assert (home.path / "runs").read_text() == "\n" * 2


@pytest.mark.parametrize("ending", ["exit", "previous command", "timeout", signal.SIGKILL, signal.SIGTERM])
def test_whatever_a_command_starts_is_gone_with_us(installed, ending):
    hangs = ending not in ("exit", "previous command")
    with_commands(installed, ESCAPING + "; sleep 600" * hangs, timeout=1 if ending == "timeout" else 30)
    previous = {"NAZAR_SHOW": "above", "CCT_WRAP": "echo mine"} if ending == "previous command" else {}
    with Harness(installed) as harness:
        render = harness.start(installed.command, payload(), **previous)
        eventually((installed.path / "started").exists)
        if isinstance(ending, signal.Signals):
            render.send_signal(ending)
        render.wait()
        assert harness.survivors() == []


def test_killed_renders_leave_no_git_and_no_command_behind(installed, pytestconfig):
    shop = Repository(installed)
    row = [{"segment": name, "every": 0} for name in ("git", "changes", f"command:{ESCAPING}; sleep 0.05")]
    installed.run("config", "set", "rows", json.dumps([row]).replace('": ', '" = '))
    with Harness(installed, cwd=str(shop.path)) as harness:
        harness.storm(installed.command, pytestconfig.getoption("--kill-renders"), "exec sleep 600")
        assert harness.survivors() == []
    assert {-9, -15} <= set(harness.exit_codes) <= {0, -9, -15}
    assert (shop.path / "started").exists()
    assert harness.torn == []
    assert list(shop.path.rglob("*.lock")) == []
    print(f"{len(harness.exit_codes)} renders with git and a command, {sum(map(bool, harness.exit_codes))} killed")
