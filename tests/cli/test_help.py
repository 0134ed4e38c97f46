"""What a new user is told."""

import re


def test_the_help_is_grouped_and_each_command_has_one_name(home):
    listed = re.findall(r"^  (\w+)  ", home.run("--help"), re.MULTILINE)
    assert listed[:3] == ["install", "plugin", "guard"]
    assert "hook" not in listed
    assert "hooks" not in listed
    for second_name in ("hooks", "quota", "context"):
        assert "No such command" in home.run(second_name, code=2)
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
