"""`savings` replays the user's own history, and applies and undoes what it advises."""

import json
import re
import shlex
import sys
import time

import pytest
from support.history import record, report_data, write_history
from support.payloads import DAY, HOUR
from support.transcripts import append, line, prompt, refusal, used, with_usage, write_transcript

from nazar_statusline.core.price_table import RATES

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


def subagents(home, model, at=None, read=30_000, agent="1", **more):
    conversation(home, "parent", 20)
    fields = {"model": model, "at": at or time.time() - DAY, "session": "parent", "isSidechain": True, **more}
    responses = (used(f"h{agent}{step}", 0, 8000, read, 900, **fields) for step in range(60))
    write_transcript(home, *responses, session=f"parent/subagents/agent-{agent}")


def large_start(home):
    conversation(home, "measured", 30, growth=100, first=60_000)
    write_history(home, [record(time.time() - 3 * DAY, session="measured", tokens=None, optional_start=45_000)])


def options(home, *arguments):
    return [option["name"] for option in settings_in(home.json("savings", *arguments))]


def settings_in(found):
    return [option for option in found["options"] if option["name"] not in ("main-model", "advisor")]


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        (long_contexts, ["compact-earlier"]),
        (cold_returns, ["fresh-start"]),
        (lambda home: subagents(home, OPUS), ["subagent-model"]),
        (large_start, ["smaller-start"]),
        (lambda home: subagents(home, "claude-haiku-4-5-20251001"), []),
        (lambda home: subagents(home, OPUS, attributionAgent="fork"), []),
        (lambda home: [conversation(home, f"short{number}", 8) for number in range(20)], []),
        (lambda home: conversation(home, "under 150k", 1200, growth=100), []),
    ],
    ids=["long", "cold", "dear subagents", "large start", "cheap subagents", "forks", "short", "long but small"],
)
def test_each_history_gets_its_own_advice(home, history, expected):
    history(home)
    found = home.json("savings")
    assert [option["name"] for option in found["options"]] == [*expected, "main-model"]
    assert all(0 <= option["low"] < option["high"] < 1 for option in found["options"])
    assert ("No setting would have saved" in home.run("savings")) == (not expected)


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
    highs = [option["high"] for option in settings_in(found)]
    assert len(highs) == 2
    assert max(highs) <= found["togetherHigh"] < min(1, sum(highs))


def test_together_leaves_out_a_compaction_of_a_context_that_is_then_cleared(home):
    after_the_break = time.time() - 2 * DAY
    with conversation(home, "s1", 22, growth=14_000).open("a") as transcript:
        transcript.write(prompt("go", at=after_the_break, session="s1"))
        transcript.write(used("back", 0, 315_000, 0, 300, model=OPUS, at=after_the_break, session="s1"))
    found = home.json("savings")
    fresh_start, compact_earlier = settings_in(found)
    assert found["togetherWithout"] == [compact_earlier["name"]] == ["compact-earlier"]
    assert found["togetherLow"] == fresh_start["low"]
    assert found["togetherHigh"] == fresh_start["high"]
    assert "compact-earlier adds nothing to the rest" in home.run("savings")


def test_it_says_how_many_windows_would_have_lasted(home):
    start = time.time() - 3 * DAY - 60
    with long_contexts(home).open("a") as transcript:
        transcript.write(refusal(start + 4.9 * HOUR, start + 5 * HOUR, "long"))
    assert "You would not have hit the limit on" in home.run("savings")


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
    (option,) = settings_in(home.json("savings"))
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
    screen = home.run("savings")
    assert f"{name} is applied" in screen
    assert "would have saved 3%" not in screen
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


@pytest.mark.parametrize(("model", "since"), [("claude-haiku-4-5", 0), (OPUS, 1)])
def test_after_a_change_it_shows_the_use_that_the_change_aims_at(home, model, since):
    subagents(home, OPUS)
    home.run("savings", "--apply", "subagent-model", "--yes")
    subagents(home, model, at=time.time() + 2, agent="2")
    (trial,) = home.json("savings")["applied"]
    assert (round(trial["before"], 2), trial["since"], trial["promptsBefore"]) == (0.91, since, 20)
    screen = " ".join(home.run("savings").split())
    assert f"Subagents on larger models: 91% of your use before, {since:.0%} since." in screen
    assert ("not taking effect" in screen) == bool(since)


def test_haikus_higher_price_for_a_long_prompt_counts(home):
    subagents(home, OPUS, read=142_000)
    (option,) = settings_in(home.json("savings"))
    dear = 60 * (8000 + 1420 + 4500)
    real = dear + 20_000 + 19 * 1000 + sum(200 + 10 * step for step in range(19)) + 20 * 1500
    on_haiku = RATES["claude-haiku-5-5"][1].input / RATES[OPUS][0].input
    assert option["high"] == pytest.approx(dear * (1 - 1.25 * on_haiku) / real, abs=0.0001)


def test_the_two_that_trade_quality_come_last_and_are_advice_only(home):
    path = cold_returns(home)
    call = {"type": "advisor_message", "model": OPUS, "input_tokens": 900_000, "output_tokens": 0}
    append(path, with_usage(used("asks", 1, model=OPUS, at=time.time() - 9, session="cold"), iterations=[call]))
    found = home.json("savings")
    fresh_start, main_model, advisor = found["options"]
    assert [main_model["name"], advisor["name"]] == ["main-model", "advisor"]
    assert main_model["high"] == pytest.approx((1 - advisor["high"]) * (1 - 2 / 5), abs=0.001)
    assert found["togetherHigh"] == fresh_start["high"]
    assert "These trade quality" in home.run("savings")
    assert "advice only" in home.run("savings", "--apply", "main-model", code=1)
    assert "main-model" not in home.run("savings", "--help")


@pytest.mark.parametrize(
    ("name", "place", "settings", "named"),
    [
        (
            "subagent-model",
            "shop/.claude",
            {"env": {"CLAUDE_CODE_SUBAGENT_MODEL": "opus"}},
            "CLAUDE_CODE_SUBAGENT_MODEL",
        ),
        ("subagent-model", ".claude", {"model": 5}, "skips all of"),
        ("compact-earlier", ".claude", {"autoCompactEnabled": False}, "autoCompactEnabled"),
        ("compact-earlier", ".claude", {"env": {"DISABLE_AUTO_COMPACT": "1"}}, "DISABLE_AUTO_COMPACT"),
        ("compact-earlier", "shop/.claude", {"autoCompactWindow": 600_000}, "shop/.claude/settings.json"),
    ],
)
def test_a_change_that_would_not_work_is_refused_with_the_reason(home, name, place, settings, named):
    home.write("shop/notes", "")
    write_transcript(home, used("a", 1000, cwd=str(home.path / "shop")))
    home.write(f"{place}/settings.json", settings)
    assert named in home.run("savings", "--apply", name, "--yes", code=1)
    assert not home.settings.exists() or home.read(home.settings) == settings


def test_advice_on_another_period_can_be_followed_as_printed(home):
    long_contexts(home, ago=40 * DAY)
    (advice,) = home.json("explain", "long")["advice"]
    point = int(re.match(r"Compact at (\d+)k", advice)[1])
    said = home.run(*shlex.split(advice.split("`")[1])[1:], "--yes")
    assert "no saving" not in said
    assert home.read(home.settings)["autoCompactWindow"] == 1000 * point + 33_000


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
    (option,) = settings_in(home.json("savings"))
    assert option["how"].endswith(f"took ~{400_000 / (730_000 + compaction):.0%}")


def test_a_damaged_record_of_a_change_is_named_and_the_settings_stay(home):
    home.run("savings", "--apply", "compact-earlier", "--yes")
    applied = home.settings.read_bytes()
    (path,) = (home.nazar / "installs").glob("savings-*.json")
    path.write_text(path.read_text().replace('"path"', '"mistyped"'))
    assert f"{path} is damaged" in home.run("savings", "--undo", "compact-earlier", code=1)
    assert home.settings.read_bytes() == applied
