import json
import os
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families
from support import tools
from support.payloads import DAY, HOUR, payload, recording, window, with_quota
from support.terminal import Terminal


@pytest.fixture
def two_windows(home):
    home.line(payload(rate_limits={"five_hour": window(91.5, 42 * 60 + 20), "seven_day": window(18.4, 4 * DAY)}))
    return home


def test_nothing_captured(home):
    assert home.json("limits")["providers"] == {"claude": {"configured": False}}
    assert json.loads(home.run("limits", "--format", "waybar")).keys() == {"text", "tooltip", "class"}
    assert all(line.startswith("#") for line in home.run("limits", "--format", "prometheus").splitlines())


def test_the_json_format(home):
    windows = {"five_hour": window(100, -5), "seven_day": {"used_percentage": 18.4, "resets_at": 4102444800}}
    home.line(payload(rate_limits=windows))
    document = home.json("limits")
    assert document == {
        "schemaVersion": 1,
        "updatedAt": document["updatedAt"],
        "providers": {
            "claude": {
                "configured": True,
                "source": "statusline",
                "sourceAt": home.read(home.captures / "s1.json")["updatedAt"],
                "binding": "seven_day",
                "windows": {
                    "five_hour": {"windowMinutes": 300, "state": "error", "error": "reset since the last reading"},
                    "seven_day": {
                        "percent": 18.4,
                        "resetsAt": "2100-01-01T00:00:00Z",
                        "windowMinutes": 10080,
                        "state": "ok",
                    },
                },
            }
        },
    }


def test_the_shorter_window_binds_on_a_tie_and_percent_stops_at_100(home):
    home.line(payload(rate_limits={"seven_day": window(50), "five_hour": window(50)}))
    assert home.json("limits")["providers"]["claude"]["binding"] == "five_hour"
    home.line(payload(session="other", rate_limits={"spend_limit": window(112)}))
    assert home.json("limits")["providers"]["claude"]["windows"]["spend_limit"]["percent"] == 100


def test_no_string_of_a_capture_comes_out(home):
    def marked(value):
        if isinstance(value, dict):
            return {key: marked(member) for key, member in value.items()} | {"note": "marker", "MARKER": window(5)}
        return "marker" + value if isinstance(value, str) else value

    home.line(marked(json.loads(recording("window-200k")[2])))
    home.run("limits", "--write")
    forms = [home.run("limits", "--format", form) for form in ("text", "tmux", "waybar", "xbar", "prometheus")]
    for output in (home.run("limits", "--json"), (home.nazar / "limits.json").read_text(), *forms):
        assert "24" in output
        assert "marker" not in output.lower()
        assert str(home.path) not in output


def test_write_keeps_other_providers_and_unknown_keys(two_windows):
    claude = {"binding": "old", "extra": 1, "windows": {"five_hour": {"error": "old", "extra": 2}}}
    path = two_windows.write(
        "shared/limits.json", {"schemaVersion": 1, "extra": 3, "providers": {"codex": {"a": 4}, "claude": claude}}
    )
    two_windows.run("limits", "--write", path)
    written, expected = two_windows.read(path), two_windows.json("limits")["providers"]["claude"] | {"extra": 1}
    expected["windows"]["five_hour"]["extra"] = 2
    assert written["extra"] == 3
    assert written["providers"] == {"codex": {"a": 4}, "claude": expected}


def test_write_changes_only_what_we_know_better(home):
    detailed = {"percent": 50, "resetsAt": "2100-01-01T00:00:00Z", "state": "ok", "detailed": True}
    windows = dict.fromkeys(("five_hour", "seven_day", "seven_day_opus"), detailed)
    claude = {"configured": True, "source": "endpoint", "sourceAt": "2020-01-01T00:00:00Z", "windows": windows}
    path = home.write(".nazar/limits.json", {"schemaVersion": 1, "updatedAt": "then", "providers": {"claude": claude}})
    theirs = path.read_bytes()
    home.run("limits", "--write")
    assert path.read_bytes() == theirs
    home.line(with_quota(60))
    home.run("limits", "--write")
    written = home.read(path)["providers"]["claude"]["windows"]
    assert written == windows | {"five_hour": home.json("limits")["providers"]["claude"]["windows"]["five_hour"]}
    assert "Nothing newer" in home.run("limits", "--write")


def test_write_gives_way_to_the_tray_and_to_a_foreign_file(two_windows):
    lock = two_windows.write(".nazar/limits.lock", "")
    assert "nazar-tray" in two_windows.run("limits", "--write", code=1)
    os.utime(lock, (time.time() - 301,) * 2)
    two_windows.run("limits", "--write")
    assert two_windows.read(".nazar/limits.json")["providers"]["claude"]["configured"]
    notes = two_windows.write("notes.txt", "mine")
    assert "not a limits file" in two_windows.run("limits", "--write", notes, code=1)
    assert notes.read_text() == "mine"


def test_formats(two_windows):
    def formatted(form):
        return two_windows.run("limits", "--format", form)

    five_hour = "5h 91%, out in ~24m, resets in 42m"
    assert formatted("text") == "5h 91% | 7d 18%\n"
    assert formatted("xbar").splitlines() == [
        "5h 91% · 7d 18% | color=#e0282e",
        "---",
        f"{five_hour} | color=#e0282e",
        "7d 18%, resets in 4d",
    ]
    (waybar,) = map(json.loads, formatted("waybar").splitlines())
    assert waybar == {
        "text": "5h 91% | 7d 18%",
        "tooltip": f"{five_hour}\n7d 18%, resets in 4d",
        "class": "critical",
        "percentage": 91,
    }
    used = next(text_string_to_metric_families(formatted("prometheus")))
    assert used.name == "nazar_quota_used_ratio"
    assert used.type == "gauge"
    assert {sample.labels["window"]: sample.value for sample in used.samples} == {
        "five_hour": 0.915,
        "seven_day": 0.184,
    }
    assert "■■■■■■■■■■■■■■■■■■·· 91% out in ~24m, resets in 42m" in two_windows.run("limits")


def test_in_the_status_bar_of_real_tmux(two_windows):
    two_windows.write(
        "inner.conf", 'set -g status-right "#(nazar-statusline limits --format tmux)"\nset -g status-interval 1\n'
    )
    inner = ["env", "-u", "TMUX", tools.program("tmux"), "-S", "inner.sock", "-f", "inner.conf"]
    with Terminal(two_windows, [*inner, "new-session", "sleep 60"]) as terminal:
        try:
            terminal.wait_for("5h 91% | 7d 18%")
            assert "\x1b[31m5h 91%" in terminal.tmux("capture-pane", "-p", "-e")
        finally:
            two_windows.process([*inner, "kill-server"])


def test_follow_prints_only_changes(home):
    home.line(with_quota(10, 4 * HOUR, api=1))
    with home.start(home.program, "limits", "--format", "text", "--follow") as follower:
        try:
            assert follower.stdout.readline() == b"5h 10%\n"
            for api, percent in enumerate((10,) * 40 + (11,), 2):  # long enough for it to look several times
                home.line(with_quota(percent, 4 * HOUR, api=api))
            assert follower.stdout.readline() == b"5h 11%\n"
        finally:
            follower.terminate()
