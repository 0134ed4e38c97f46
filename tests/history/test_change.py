"""`explain --change`, and the groupings of `usage` that say what it was spent on."""

import json
import random
import sys
import time

import pytest
from support.history import record, report_data, usage_of, write_history
from support.payloads import DAY, HOUR
from support.transcripts import line, prompt, refusal, used, write_transcript

from nazar_statusline.client.profile import account_key
from nazar_statusline.core.change import PeriodUse, parts_of_change, steps_in

OPUS, SONNET = "claude-opus-5", "claude-sonnet-5"


def period(prompts, *uses):
    found = PeriodUse(prompts)
    for use in uses:
        found.add(*use)
    return found


def test_each_kind_of_change_alone_is_one_part():
    before = period(10, ("start", 60, 2), ("output", 40, 2))

    def parts(*now):
        return {name: part for name, part in parts_of_change(before, period(*now)).items() if part}

    assert parts(20, ("start", 120, 2), ("output", 80, 2)) == {"activity": 1}
    assert parts(10, ("start", 150, 5), ("output", 100, 5)) == {"models": 1.5}
    assert parts(10, ("start", 60, 2), ("output", 40, 2), ("subagents", 30, 0.1)) == {"subagents": 0.3}
    assert parts(0) == {"activity": -1}


def test_the_parts_add_up_whatever_the_data():
    chance = random.Random(1)
    for _ in range(200):
        before, now = (
            period(
                chance.randint(1, 99),
                *((chance.choice("abcd"), chance.random(), chance.randint(1, 9)) for _ in range(5)),
            )
            for _ in range(2)
        )
        assert sum(parts_of_change(before, now).values()) == pytest.approx(now.total / before.total - 1, abs=1e-6)


def test_a_step_is_a_lasting_jump_and_shuffled_values_have_none():
    chance = random.Random(2)
    values = [int(level * chance.uniform(0.97, 1.03)) for level in [20_000] * 15 + [45_000] * 14 + [30_000] * 9]
    values[5] = 90_000  # a long first prompt
    assert [(step.place, round(step.after, -4)) for step in steps_in(values)] == [(15, 40_000), (29, 30_000)]
    assert steps_in([20_000] * 20 + [45_000] * 2) == steps_in([20_000] * 20 + [21_000] * 20) == []
    assert not any(steps_in(chance.sample(values, len(values))) for _ in range(200))


def fortnight(home, days=14, **later):
    """Two sessions a day, of three prompts. `later` is what is different in the last week."""
    for half_day in range(2 * days):
        given = {"start": 20_000, "model": SONNET, "version": "2.1.350"} | (later if half_day < 14 else {})
        start, session, lines = given.pop("start"), f"s{half_day}", []
        for step in range(3):
            fields = {"at": time.time() - (half_day + 0.9) * DAY / 2 + 60 * step, "session": session}
            counts = (0, 0, start, 500) if step else (0, start, 0, 500)
            lines += [prompt("go", **fields), used(f"{session}-{step}", *counts, **fields, **given)]
        write_transcript(home, *lines, session=session)


def test_it_says_how_much_more_and_why_on_every_surface(home):
    fortnight(home, start=45_000, model=OPUS, version="2.1.360")
    found = home.json("explain", "--change")
    before, after = (1.02 * start + 7500 for start in (20_000, 45_000))
    assert found["change"] == pytest.approx(2.5 * after / before - 1)
    parts = {part["name"]: part["change"] for part in found["parts"] if part["change"]}
    assert parts == pytest.approx({"models": 1.5 * after / before, "start": after / before - 1})
    (step,) = found["steps"]
    assert (step["project"], step["version"], step["before"], step["after"]) == ("shop", "2.1.360", 20_000, 45_000)
    screen = " ".join(home.run("explain", "--change").split())
    assert screen.startswith("You used 378% more quota than in the 7 days before. +287 More of the work ran on Opus.")
    assert "+91 Sessions start larger: 45k tokens, from 20k. Since" in screen
    assert "in shop, with Claude Code 2.1.360 and claude-opus-5." in screen
    script = "import json, nazar_statusline as n; print(json.dumps(n.explain_change().as_dict()))"
    assert json.loads(home.process([sys.executable, "-c", script]).stdout) == found
    assert report_data(home)["change"]["heading"] in screen
    assert home.json("explain", "--change", "--since", "2d")["change"] == 0
    assert home.json("explain", "--change", "--project", "other")["change"] is None


def test_with_too_little_history_it_says_how_much_it_takes(home):
    fortnight(home, days=9)
    assert "it takes 14 days of history, and you have 9 days" in home.run("explain", "--change", code=3).replace(
        "8.9", "9"
    )
    assert home.json("explain", "--change")["parts"] == []


def test_windows_that_have_shrunk_are_said_beside_the_parts(home):
    fortnight(home)
    account = account_key(str(home.settings.parent))
    for half_day in range(28):
        moment = time.time() - (half_day + 0.9) * DAY / 2 + 121
        quota = {"five_hour": [40 if half_day < 14 else 20, moment + 4.9 * HOUR]}
        write_history(home, [record(moment, account=account, tokens=None, quota=quota)])
    found = home.json("explain", "--change")
    assert (found["change"], found["windowSize"]) == (0, 0.5)
    assert "your 5h windows have shrunk" in home.run("explain", "--change")


@pytest.fixture
def spent(home):
    """Each response has another power of two as its tokens, so that a sum says which it holds."""
    start = time.time() - DAY

    def work(tokens, session="s1", branch="fix", **fields):
        return used(f"r{tokens}", tokens, at=start + tokens, session=session, gitBranch=branch, model=OPUS, **fields)

    def link(number, at, session):
        return line("pr-link", start + at, session, prNumber=number, prRepository="acme/shop")

    write_transcript(home, work(1, attributionSkill="=deploy"), link(42, 1.5, "s1"), work(2, attributionMcpServer="db"))
    write_transcript(home, work(4, "s2", version="2.1.360"), link(42, 5, "s2"), session="s2")
    write_transcript(home, work(8, "s3", "main"), link(43, 9, "s3"), work(16, "s3", "main"), session="s3")
    keyed = line("api-request-route", start, "s4", credential="key")
    write_transcript(home, keyed, work(32, "s4", cwd="/work/blog"), session="s4", folder="-work-blog")
    helper = work(64, "s3", None, isSidechain=True, attributionAgent="Explore")
    write_transcript(home, helper, session="s3/subagents/agent-1")
    write_transcript(home, refusal(start + 100, start + HOUR, "s5"), work(128, "s5", "main"), session="s5")
    return home


@pytest.mark.parametrize(
    ("grouping", "expected"),
    [
        ("pr", {"acme/shop#42": 7, "acme/shop#43": 8, "(none)": 240}),
        ("skill", {"=deploy": 1, "(none)": 254}),
        ("mcp", {"db": 2, "(none)": 253}),
        ("agent", {"Explore": 64, "(none)": 191}),
        ("version", {"2.1.360": 4, "(none)": 251}),
        ("payer", {"subscription": 95, "apiKey": 32, "credits": 128}),
    ],
)
def test_each_grouping_has_all_the_work(spent, grouping, expected):
    assert usage_of(spent, grouping) == expected


def test_branches_of_two_projects_are_two_rows_and_a_name_stays_text(spent):
    rows = {(row["key"], row["project"]): row["inputTokens"] for row in spent.json("usage", "--by", "branch")}
    assert rows == {("fix", "shop"): 7, ("fix", "blog"): 32, ("main", "shop"): 152, ("(none)", None): 64}
    assert "\n'=deploy," in spent.run("usage", "--by", "skill", "--csv")
    data = report_data(spent)
    totals = [sum(cost for _, cost in one["rows"]) for one in data["breakdowns"]]
    assert totals == pytest.approx([data["totals"]["cost"]] * 7)
