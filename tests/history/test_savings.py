"""`savings` replays the user's own history, and applies and undoes what it advises."""

import json
import sys
import time

import pytest
from support.history import record, report_data, write_history
from support.payloads import DAY, HOUR
from support.transcripts import line, prompt, refusal, used, write_transcript

OPUS = "claude-opus-5"
ORIGINAL = b'{\r\n\t"model": "opus",\r\n\t"env": {"TOKEN": "SECRET"}\r\n}'


def conversation(home, name, steps, growth=1000, first=20_000, pause=10, ago=3 * DAY, before=""):
    """One request a prompt. After a pause of over five minutes, the cache is cold."""
    lines = [before]
    for step in range(steps):
        moment = time.time() - ago + pause * step
        context = first + growth * step
        written = context if step == 0 or pause > 300 else growth
        counts = 0, written, context - written, 300
        lines += [
            prompt("go", at=moment, session=name),
            used(f"{name}{step}", *counts, model=OPUS, at=moment, session=name),
        ]
    return write_transcript(home, *lines, session=name)


def long_contexts(home, **more):
    return conversation(home, "long", 1100, growth=300, **more)


def cold_returns(home):
    return conversation(home, "cold", 25, growth=200, first=120_000, pause=2 * HOUR)


def subagents(home, model):
    conversation(home, "parent", 20)
    fields = {"model": model, "at": time.time() - DAY, "session": "parent", "isSidechain": True}
    responses = (used(f"h{step}", 0, 8000, 30_000, 900, **fields) for step in range(60))
    write_transcript(home, *responses, session="parent/subagents/agent-1")


def large_start(home):
    conversation(home, "measured", 30, growth=100, first=60_000)
    write_history(home, [record(time.time() - 3 * DAY, session="measured", tokens=None, optional_start=45_000)])


def options(home, *arguments):
    return [option["name"] for option in home.json("savings", *arguments)["options"]]


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        (long_contexts, ["compact-earlier"]),
        (cold_returns, ["fresh-start"]),
        (lambda home: subagents(home, OPUS), ["subagent-model"]),
        (large_start, ["smaller-start"]),
        (lambda home: subagents(home, "claude-haiku-4-5-20251001"), []),
        (lambda home: [conversation(home, f"short{number}", 8) for number in range(20)], []),
        (lambda home: conversation(home, "under 150k", 1200, growth=100), []),
    ],
    ids=["long", "cold", "dear subagents", "large start", "cheap subagents", "short", "long but small"],
)
def test_each_history_gets_its_own_advice(home, history, expected):
    history(home)
    found = home.json("savings")
    assert [option["name"] for option in found["options"]] == expected
    assert all(0 <= option["low"] < option["high"] < 1 for option in found["options"])
    assert ("Nothing worth changing" in home.run("savings")) == (not expected)


def test_a_lower_point_is_not_advised_for_what_the_applied_one_saves_already(home):
    long_contexts(home)
    home.write(home.settings, {"autoCompactWindow": 190_000})  # it compacts at 157k
    assert options(home) == []
    home.write(home.settings, {"autoCompactWindow": 400_000})
    assert options(home) == ["compact-earlier"]


def test_the_figure_of_one_cold_prompt_by_hand(home):
    conversation(home, "s1", 2, growth=0, first=300_000, pause=2 * HOUR)
    conversation(home, "filler", 18, growth=0, first=1000)
    real = 2 * (300_000 + 5 * 300) + 1000 + 17 * 10 + 18 * 5 * 300
    afresh = 50_000 + 9600 + 3 * ((50_000 + 4800) / 100 + 5 * 150)
    option = next(one for one in home.json("savings")["options"] if one["name"] == "fresh-start")
    assert option["high"] == pytest.approx((300_000 - afresh) / real, abs=0.0001)


def test_nothing_counts_twice_in_together(home):
    conversation(home, "both", 25, growth=200, first=300_000, pause=2 * HOUR)
    found = home.json("savings")
    highs = [option["high"] for option in found["options"]]
    assert len(highs) == 2
    assert max(highs) <= found["togetherHigh"] < min(1, sum(highs))


def test_together_leaves_out_a_compaction_of_a_context_that_is_then_cleared(home):
    after_the_break = time.time() - 2 * DAY
    with conversation(home, "s1", 22, growth=14_000).open("a") as transcript:
        transcript.write(prompt("go", at=after_the_break, session="s1"))
        transcript.write(used("back", 0, 315_000, 0, 300, model=OPUS, at=after_the_break, session="s1"))
    found = home.json("savings")
    fresh_start, compact_earlier = found["options"]
    assert found["togetherWithout"] == [compact_earlier["name"]] == ["compact-earlier"]
    assert found["togetherLow"] == fresh_start["low"]
    assert found["togetherHigh"] == fresh_start["high"]
    assert "without compact-earlier, which would add nothing" in home.run("savings")


def test_it_says_how_many_windows_would_have_lasted(home):
    start = time.time() - 3 * DAY - 60
    with long_contexts(home).open("a") as transcript:
        transcript.write(refusal(start + 4.9 * HOUR, start + 5 * HOUR, "long"))
    assert "Of the 1 window that ran out, 1 would have lasted." in home.run("savings")


def test_too_little_history_is_said(home):
    conversation(home, "s1", 3, first=300_000, pause=2 * HOUR)
    assert "Too little history" in home.run("savings")
    assert home.json("savings")["hasEnoughHistory"] is False


def test_sessions_on_an_api_key_count_in_dollars(home):
    long_contexts(home, before=line("api-request-route", session="long", credential="key"))
    assert home.json("savings")["basis"] == "usd"


def test_it_takes_periods_and_projects_works_without_transcripts_and_is_in_the_api(home):
    path = long_contexts(home)
    found = home.json("savings")
    path.unlink()
    assert options(home, "--since", "1d") == options(home, "--project", "other") == []
    script = "import json, nazar_statusline as n; print(json.dumps(n.estimate_savings().as_dict()['options']))"
    assert json.loads(home.process([sys.executable, "-c", script]).stdout) == found["options"]


def test_every_surface_has_the_replays_advice_and_figure(home):
    cold_returns(home)
    (option,) = home.json("savings")["options"]
    figure = f"~{round(100 * option['low'])} to {round(100 * option['high'])}%"
    assert figure in home.json("explain", "cold")["advice"][0]
    assert figure in home.json("explain", "--quota", "7d")["advice"][0]
    assert report_data(home)["savings"]["options"][0]["span"] == figure


@pytest.mark.parametrize(
    ("name", "history"),
    [
        ("compact-earlier", long_contexts),
        ("fresh-start", cold_returns),
        ("subagent-model", lambda home: subagents(home, OPUS)),
    ],
)
def test_an_applied_option_is_so_already_and_its_undoing_gives_the_same_bytes(home, name, history):
    history(home)
    home.write(home.settings, ORIGINAL)
    home.options("# mine\ncolor = false")
    before = [path.read_bytes() for path in (home.settings, home.nazar / "statusline.toml")]
    assert home.process([home.program, "savings", "--apply", name], b"n\n").returncode == 1
    assert name in options(home)
    assert "SECRET" not in home.run("savings", "--apply", name, "--yes")
    assert name not in options(home)
    assert "too early to tell" in home.run("savings")
    assert f"{name} is still applied" in home.run("uninstall")
    home.run("savings", "--undo", name)
    assert [path.read_bytes() for path in (home.settings, home.nazar / "statusline.toml")] == before
    assert "not applied" in home.run("savings", "--undo", name, code=1)


def test_a_models_own_window_is_lowered_too_and_later_edits_stay(home):
    by_model = {"large": {"autoCompactWindow": "auto"}, "small": {"autoCompactWindow": 120_000}}
    home.write(home.settings, {"modelSettings": by_model})
    for name in ("compact-earlier", "subagent-model"):
        home.run("savings", "--apply", name, "--yes")
    applied = home.read(home.settings)
    assert applied["modelSettings"] == by_model | {"large": {"autoCompactWindow": 233_000}}
    home.write(home.settings, applied | {"theme": "dark", "autoCompactWindow": 250_000})
    for name in ("compact-earlier", "subagent-model"):
        home.run("savings", "--undo", name)
    assert home.read(home.settings) == {"modelSettings": by_model, "theme": "dark", "autoCompactWindow": 250_000}


def test_a_variable_that_would_outrank_the_window_is_named(home):
    said = home.run("savings", "--apply", "compact-earlier", "--yes", code=1, CLAUDE_CODE_AUTO_COMPACT_WINDOW="400000")
    assert "CLAUDE_CODE_AUTO_COMPACT_WINDOW is set" in said


def test_after_a_change_it_compares_the_use_a_prompt(home):
    conversation(home, "before", 60, growth=2000)
    home.run("savings", "--apply", "compact-earlier", "--yes")
    conversation(home, "since", 55, growth=500, pause=1, ago=-2)
    (trial,) = home.json("savings")["applied"]
    assert trial["promptsBefore"] == 60
    assert trial["promptsSince"] == 55
    assert trial["change"] == pytest.approx(-0.42, abs=0.01)
    assert f"~{-trial['change']:.0%} less use a prompt, over 60 prompts before and 55 since" in home.run("savings")


@pytest.mark.parametrize(("split", "is_cold"), [((300_000, 0), True), ((0, 300_000), False)], ids=["5m", "1h"])
def test_a_real_compaction_is_cold_by_the_caches_own_lifetime(home, split, is_cold):
    began = time.time() - DAY
    boundary = {"subtype": "compact_boundary", "compactMetadata": {"trigger": "manual", "preTokens": 300_000}}
    write_transcript(
        home,
        used("before", 0, 300_000, split=split, model=OPUS, at=began),
        line("system", at=began + 1200, **boundary),
        used("after", 0, 30_000, model=OPUS, at=began + 1210),
    )
    fields = {"model": OPUS, "at": began, "isSidechain": True}
    write_transcript(home, *(used(f"h{step}", 20_000, **fields) for step in range(20)), session="s1/subagents/agent-1")
    compaction = 5 * 8000 + (300_000 if is_cold else 3000)
    (option,) = home.json("savings")["options"]
    assert option["how"].endswith(f"took ~{400_000 / (730_000 + compaction):.0%}")


def test_a_damaged_record_of_a_change_is_named_and_the_settings_stay(home):
    home.run("savings", "--apply", "compact-earlier", "--yes")
    applied = home.settings.read_bytes()
    (path,) = (home.nazar / "installs").glob("savings-*.json")
    path.write_text(path.read_text().replace('"path"', '"mistyped"'))
    assert f"{path} is damaged" in home.run("savings", "--undo", "compact-earlier", code=1)
    assert home.settings.read_bytes() == applied
