"""What the screens say to somebody who is new."""

import time

import pytest
from support.history import record, report_data, write_history
from support.payloads import DAY, HOUR, payload
from support.transcripts import line, prompt, response, used, write_transcript

from nazar_statusline.client.profile import account_key

START = (time.time() // DAY - 1) * DAY + 2 * HOUR


def read(home, moment, percent, reset, window="five_hour", session="s1"):
    account = account_key(str(home.settings.parent))
    write_history(
        home, [record(moment, account=account, session=session, tokens=None, quota={window: [percent, reset]})]
    )


def test_on_day_one_the_sessions_come_from_the_transcripts(home):
    write_transcript(
        home, line("ai-title", aiTitle="checkout bug"), prompt("go"), response("a", 52_000), session="first"
    )
    for command in (["sessions"], ["watch"], ["session", "fir"], ["sessions", "checkout bug"]):
        assert all(word in home.run(*command) for word in ("checkout bug", "shop", "52k"))
    (session,) = home.json("sessions")
    assert (session["tokens"], session["contextPct"], session["fresh"]) == (52_000, None, False)
    home.run("check", "--context-below", "90", "--session", "first", code=3)


def test_a_pause_until_another_day_names_it(home):
    home.line(payload())
    until = time.time() + 3 * DAY
    home.write(".nazar/state/pauses/s1.json", {"schemaVersion": 1, "pid": None, "until": until})
    assert time.strftime("paused until %a %H:%M", time.gmtime(until)) in " ".join(home.run("sessions").split())


def test_the_history_keeps_each_sessions_turns_together_and_is_usage_by_turn(home):
    for offset, session in enumerate(("one", "two")):
        fields = ({"at": START + 60 * minute + offset, "session": session} for minute in range(2))
        lines = (prompt("go", **one) + response(f"{one['at']}", 9000, **one) for one in fields)
        write_transcript(home, *lines, session=session)
    assert [row.split()[0] for row in home.run("history").splitlines()[1:]] == ["Session", "one", "one", "two", "two"]
    assert home.json("usage", "--by", "turn") == home.json("history")


def test_a_command_that_was_renamed_names_its_successor(home):
    assert "Run `nazar-statusline guard`" in home.run("hooks", "install", code=2)


def test_doctor_lists_what_is_counted_and_switched_on_as_status_does(installed):
    installed.options('machine_name = "laptop"\npause_at_prompt = "$5"')
    installed.run("savings", "--apply", "subagent-model", "--yes")
    listing = installed.run("status")
    assert f"config dirs counted: {installed.settings.parent}\nmachines counted: laptop\n" in listing
    assert "limits on: pause_at_prompt = $5\nsavings applied: subagent-model\n" in listing
    assert installed.process([installed.program, "doctor"]).stdout.decode().endswith(listing)


@pytest.mark.parametrize(
    ("later", "answer"), [(80, "Your limit seems to have fallen"), (42, "Your limit shows no change")]
)
def test_whether_the_limit_has_changed_is_answered_whatever_the_period(home, later, answer):
    for days in range(1, 28):
        moment = START - days * DAY
        write_transcript(home, used(f"r{days}", 100_000, at=moment, session=f"s{days}"), session=f"s{days}")
        read(home, moment + 1, later if days < 14 else 40, moment + 4.99 * HOUR, session=f"s{days}")
    (said,) = report_data(home)["limit"]
    assert said.startswith(answer)
    assert ("~50% of the work" in said) == (later == 80)
    assert home.run("usage", "--by", "window", "--since", "4d").startswith(said)


def test_a_window_that_ran_out_and_fell_has_both_parts(home):
    for minute, percent, session in ((1, 50, "early"), (2, 100, "early"), (60, 5, "late"), (61, 9, "late")):
        write_transcript(home, used(f"r{minute}", 1000, at=START + 60 * minute, session=session), session=f"{minute}")
        read(home, START + 60 * minute + 1, percent, START + 5 * HOUR, session=session)
    when = home.run("explain", "--quota").partition('it ran out. Add --at "')[2].partition('"')[0]
    found = home.json("explain", "--quota", "--at", when)
    assert (found["usedPct"], [one["sessionId"] for one in found["sessions"]], found["apart"]) == (100, ["early"], [])
    assert [window["used"] for window in report_data(home)["fiveHourWindows"]] == [9, 100]


def test_a_week_that_ran_out_has_a_card_with_its_costliest_turns(home):
    write_transcript(home, prompt("go", at=START), used("a", 1000, at=START))
    for moment, percent in ((START - 9, 90), (START + 1, 100)):
        read(home, moment, percent, START + DAY, "seven_day")
    (week,) = report_data(home)["weeks"]
    assert week["label"] == "7d"
    assert week["costliest"][0][2].startswith("turn 1, ~100%")
