import os
import time

from support.history import MIDNIGHT, record, report_data, write_history, write_readings
from support.payloads import DAY, HOUR, boundary, payload, with_quota
from support.transcripts import append, cost_state, prompt, response, stamp, used, write_transcript


def test_an_unknown_cost_is_not_zero(home):
    home.line(payload())
    assert report_data(home)["totals"]["cost"] is None


def test_cost_is_split_at_local_midnight(home):
    midnight = (time.time() // DAY - 2) * DAY - 9 * HOUR
    write_history(home, [record(midnight - 60, cost=3), record(midnight + 60, cost=5)])
    assert [cost for _, cost in report_data(home, TZ="JST-9")["costByDay"]] == [3, 2]
    assert [cost for _, cost in report_data(home)["costByDay"]] == [5]


def test_a_window_runs_out_once_at_its_true_time(home):
    write_readings(home, [(0, 80, 3), (1, 100, 3), (1.5, 99, 3), (2, 100, 3.01), (4, 5, 9), (4.1, 100, 3), (5, 100, 9)])
    for since in ("7d", stamp(MIDNIGHT + 1.7 * HOUR)):
        (five_hour,) = report_data(home, "--since", since)["quotas"]
        assert [(moment - MIDNIGHT) / HOUR for moment, _ in five_hour["ranOut"]] == [1, 5]
        assert [used for _, used in five_hour["windows"][1]["readings"]] == [5, 100]


def test_a_long_session_is_thinned_without_losing_its_peak(home):
    sizes = (190_000 if turn == 1234 else 1000 + turn for turn in range(5000))
    write_history(home, [record(MIDNIGHT + turn, turn=turn, tokens=size) for turn, size in enumerate(sizes)])
    (session,) = report_data(home)["sessions"]
    assert len(session["points"]) <= 412
    assert max(size for *_, size in session["points"]) == 190_000


def test_accounts_keep_their_names(home):
    home.line_at(-2 * DAY, with_quota(5), CLAUDE_CONFIG_DIR=str(home.path / ".claude-work"))
    home.line(with_quota(9, session="other"))
    names = [
        {one["id"]: one["account"] for one in report_data(home, "--since", since)["sessions"]} for since in ("7d", "1h")
    ]
    assert names == [{"s1": "work", "other": "default"}, {"other": "default"}]


def test_the_default_file_is_never_written_through_a_link(installed):
    before = installed.settings.read_bytes()
    (installed.path / "nazar-report.html").symlink_to(installed.settings)
    assert report_data(installed)["sessions"] == []
    assert installed.settings.read_bytes() == before


def turns(*sizes, first=0):
    """A prompt each hour from midnight, answered ten minutes later."""
    lines = []
    for hour, size in enumerate(sizes, first):
        asked = MIDNIGHT + hour * HOUR
        lines += [prompt("go on", at=asked), response(f"r{hour}", size, at=asked + 600)]
    return lines


def test_a_session_starts_with_its_first_prompt_however_old_its_file_looks(home):
    os.utime(write_transcript(home, *turns(20_000, 30_000)), (1e9, 1e9))
    (session,) = report_data(home)["sessions"]
    assert session["start"] == MIDNIGHT
    assert session["turns"] == 2


def test_a_light_session_has_its_own_heaviest_turns(home):
    write_transcript(home, *turns(1000, 1100, 6100, 6200, 6300, 6400))
    write_history(home, [record(MIDNIGHT + turn, turn=turn, tokens=turn * 50_000, delta=50_000) for turn in range(12)])
    data = report_data(home)
    assert {turn["session"] for turn in data["heaviest"]} == {"earlier"}
    heaviest = next(one for one in data["sessions"] if one["id"] == "s1")["notable"][0]
    assert heaviest["turn"] == 3
    assert heaviest["growth"] == 5000
    assert heaviest["cause"] == "other"


def test_growth_and_cost_are_told_apart_and_subagents_count(home):
    main = write_transcript(home, *turns(20_000, 50_000, 50_200))
    helper = used("h", 2_000_000, at=MIDNIGHT + 2 * HOUR + 60, isSidechain=True, agentId="a1")
    write_transcript(home, helper, session="s1/subagents/agent-a1")
    data = report_data(home)
    assert [turn["turn"] for turn in data["heaviest"]] == [2, 1, 3]
    costliest = data["costliest"][0]
    assert costliest["turn"] == 3
    assert costliest["tokens"] == 2_050_300
    assert costliest["cost"] is None
    assert costliest["subagents"] > 0.99
    assert [(one["count"], one["tokens"]) for one in data["sessions"][0]["subagents"]] == [(1, 2_000_000)]
    append(main, cost_state(10, MIDNIGHT))
    priced = report_data(home)["costliest"]
    assert round(sum(turn["cost"] for turn in priced), 2) == 10


def test_a_session_that_was_running_at_the_install_adds_only_what_it_added(home):
    earlier = [prompt("one"), response("a", 90_000), prompt("two"), response("b", 150_000)]
    path = write_transcript(home, *earlier)
    home.line(payload(150_000, prompt="two", transcript_path=str(path)))
    append(path, prompt("three"), response("c", 152_700))
    home.line(payload(152_700, prompt="three", transcript_path=str(path)))
    assert [(one["turn"], one["growth"]) for one in report_data(home)["heaviest"]] == [(1, 90e3), (2, 60e3), (3, 2700)]


def test_so_does_one_without_a_transcript(home):
    home.lines([payload(150_000, prompt="two"), payload(152_700, prompt="three")])
    assert [one["growth"] for one in report_data(home)["heaviest"]] == [2700]


def test_a_compaction_has_the_size_that_it_left_and_not_that_of_its_turns_end(home):
    compacted = boundary("auto", "a", timestamp=stamp(MIDNIGHT + 700))
    later = response("b", 35_000, at=MIDNIGHT + 800), response("c", 67_000, at=MIDNIGHT + 900)
    write_transcript(home, *turns(300_000), compacted, *later)
    sizes = [(300_000, None), (None, "auto"), (35_000, None), (67_000, None)]
    write_history(home, [record(MIDNIGHT + at, tokens=size, compaction=how) for at, (size, how) in enumerate(sizes)])
    assert [[mark[-1] for mark in one["marks"]] for one in report_data(home)["sessions"]] == [[35_000], [35_000]]


def test_a_session_of_which_only_subagents_are_left_is_in_the_one_count(home):
    write_transcript(home, *turns(20_000))
    write_transcript(home, used("h", 500, session="gone", isSidechain=True), session="gone/subagents/agent-a1")
    data = report_data(home)
    assert data["totals"]["sessions"] == data["totals"]["sessionsWithoutCost"] == 2
    assert len(home.json("usage", "--by", "session")) == 2


def test_only_days_that_the_period_cuts_are_partial(home):
    def partial(since, until):
        return report_data(home, "--since", stamp(MIDNIGHT + since), "--until", stamp(MIDNIGHT + until))["partialDays"]

    assert partial(-DAY, DAY) == []
    assert partial(HOUR, DAY) == [stamp(MIDNIGHT)[:10]]


def test_a_window_has_the_shares_of_explain_and_names_no_other_project(home):
    write_readings(home, [(0.1, 1, 5), (2.2, 100, 5)])
    write_transcript(home, *turns(20_000, 50_000))
    write_transcript(home, used("x", 9000, at=MIDNIGHT + HOUR, session="s2", cwd="/work/secret"), session="s2")
    explained = home.json("explain", "--quota", "--at", stamp(MIDNIGHT + HOUR))
    (window,) = report_data(home)["fiveHourWindows"]
    assert [(session, share) for _, share, session in window["sessions"]] == [
        (one["sessionId"], one["share"]) for one in explained["sessions"]
    ]
    assert len(window["sessions"]) == 2
    assert "secret" not in str(report_data(home, "--project", "shop"))
