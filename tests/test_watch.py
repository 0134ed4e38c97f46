from support.payloads import payload, recording, with_quota
from support.terminal import Terminal


def test_from_no_data_to_live_rows_to_one_sessions_curve(home):
    with Terminal(home, [home.program, "watch"]) as terminal:
        terminal.wait_for("nazar-statusline install")
        renders = recording("auto-compact-400k")
        home.lines(renders[:4])
        screen = terminal.wait_for("55%")
        row = next(row for row in screen.splitlines() if "55%" in row).split()
        assert row == [
            "project",
            "70fe" + row[1][4:],
            "Opus",
            "5.6",
            "■■···",
            "55%",
            "▲+60k",
            "▁▅█",
            "~2",
            "$0.33",
            row[-2],
            "<1m",
        ]
        assert "resets in" in screen
        assert {"Open", "Quit"} <= set(screen.splitlines()[23].split())

        terminal.keys("Enter")
        terminal.wait_for("Heaviest turns")
        home.lines(renders[4:])
        screen = terminal.wait_for("13%")
        assert all(text in screen for text in ("400k │", "⟲", "+60k", "compactions: 1"))
        terminal.keys("Escape")
        terminal.wait_for("Project")


def test_long_names_and_markup_stay_text_at_80_columns(home):
    home.line(
        payload(cwd="/x/[b]x", session_name="日本語" * 20, model="[/] " + "long" * 20, cost={"total_cost_usd": 1234.5})
    )
    with Terminal(home, [home.program, "watch"]) as terminal:
        row = next(row for row in terminal.wait_for("13%").splitlines() if "13%" in row)
        assert all(text in row for text in ("[b]x", "[/]", "$1,234.50", "<1m"))
        terminal.keys("Enter")
        assert "[b]x" in terminal.wait_for("Heaviest turns")


def test_quiet_sessions_are_dimmed(home):
    home.env.pop("NO_COLOR")
    home.lines(payload(950_000, session=name) for name in ("live", "quiet"))
    home.age_capture("quiet", 3600)
    output = home.run("watch", FORCE_COLOR="1", TERM="xterm-256color").splitlines()
    live, quiet = (next(row for row in output if name in row) for name in ("live", "quiet"))
    assert "38;5;196m" in live
    assert "38;5;196m" not in quiet
    assert "\x1b[2m" in quiet


def test_without_a_terminal_it_prints_the_table_once(home):
    home.line(with_quota(22, cwd="/x/[red]shop"))
    output = home.run("watch")
    assert all(text in output for text in ("5h ■■■■·", "[red]shop", "13%"))


def test_the_demo_is_labelled_and_writes_nothing(home):
    assert home.run("watch", "--demo").startswith("Demo: generated data\n")
    assert home.files() == {}
