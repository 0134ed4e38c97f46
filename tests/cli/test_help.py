"""What a new user is told."""

import re

from support.payloads import with_quota


def test_the_help_is_grouped_and_the_obvious_guesses_work(home):
    listed = re.findall(r"^  (\w+)  ", home.run("--help"), re.MULTILINE)
    assert (listed[:3], "hook" in listed, "hooks" in listed) == (["install", "plugin", "guard"], False, False)
    home.line(with_quota(22))
    assert "22%" in home.run("quota")
    assert "What fills a session's context" in home.run("context", "--help")
    assert home.run("hooks", "install", "--dry-run") == home.run("guard", "install", "--dry-run")
    assert "pause_at_5h" in home.run("config", "set", "--help")


def test_a_first_install_shows_each_preset_with_its_command(home):
    told = home.install()
    assert all(f"nazar-statusline config set preset {name}" in told for name in ("minimal", "full", "dev"))
    assert "fix/checkout" in told
    assert "set preset" not in home.install()


def test_a_preset_that_rows_would_hide_says_so(installed):
    installed.options('rows = [["model"]]')
    done = installed.process([installed.program, "install", "--preset", "dev"])
    assert b"`rows`" in done.stdout + done.stderr
