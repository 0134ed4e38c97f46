"""Every response has a price, what the client stated outranks it, and each view only adds up that one table."""

import json
import os
import random
import sqlite3
import time
from contextlib import closing

import pytest
from support.history import report_data, usage_of
from support.payloads import DAY, HOUR, payload
from support.transcripts import append, ending, prompt, used, with_usage, write_transcript

OPUS = "claude-opus-5"
HAIKU = "claude-haiku-4-5"


@pytest.fixture
def today(home):
    """A line with `today`, in a time zone where it is about noon."""
    home.move_to_midday()
    home.options('rows = [["today"]]')
    return home


def spent(identity, dollars, ago=0, **fields):
    """A turn whose one response costs so much."""
    moment = time.time() - ago
    session = fields.get("session", "s1")
    response = used(identity, 0, output=round(40_000 * dollars), read=1, model=OPUS, at=moment, **fields)
    return prompt("go", at=moment, session=session) + response


def running(total, turn, tokens=None, **fields):
    cost = {"total_cost_usd": total, "total_api_duration_ms": 1000 * total}
    return payload(tokens or round(1000 * total), turn, cost=cost, **{"model": {"id": OPUS}} | fields)


def costs(home, by="session", *arguments):
    found = usage_of(home, by, "costUsd", "--since", "2025-01-01", *arguments)
    return {key: dollars and round(dollars, 3) for key, dollars in found.items()}


@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        (OPUS, {}, 1),
        ("claude-opus-5-20260801", {}, 1),
        ("claude-opus-5[1m]", {}, 1),
        ("us.anthropic.claude-opus-4-1-20250805-v1:0", {}, 3),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-sonnet-4-5-20250929-v1:0", {}, 0.6),
        ("claude-haiku-4-5@20251001", {}, 0.2),
        ("anthropic/claude-sonnet-4.6", {}, 0.6),
        ("kimi-k2.5", {}, 0.12),
        ("claude-mythos-5", {}, 2),
        ("claude-mythos-5-1", {}, 2),
        ("claude-opus-4-6-thinking", {}, 1),
        (OPUS, {"speed": "fast", "inference_geo": "us", "server_tool_use": {"web_search_requests": 3}}, 2.23),
        (OPUS, {"cache_creation": {"ephemeral_1h_input_tokens": 100_000, "ephemeral_5m_input_tokens": 160_000}}, 3),
        ("claude-haiku-5-5", {"cache_read_input_tokens": 100_000}, 0.021),
        ("claude-haiku-5-5", {"cache_read_input_tokens": 200_000}, 0.11),
        ("a-model-of-our-own", {}, None),
    ],
)
def test_the_price_of_40000_tokens_of_output(home, model, usage, dollars):
    write_transcript(home, with_usage(used("a", 0, output=40_000, model=model), **usage))
    assert costs(home) == {"s1": dollars}


def test_a_running_total_is_shared_by_price_and_not_by_tokens(home):
    home.line(running(0, None, 1))
    write_transcript(home, spent("a", 6))
    write_transcript(home, used("h", 0, read=20_000_000, model=HAIKU, isSidechain=True), session="s1/subagents/agent-1")
    home.line(running(8.8, "one"))
    assert costs(home, "model") == {OPUS: 6.6, HAIKU: 2.2}


def test_an_ending_is_shared_by_model_and_a_model_has_one_row(home):
    responses = spent("a", 1), used("h", 1000, model=f"{HAIKU}-20251001")
    write_transcript(home, *responses, ending({f"{OPUS}[1m]": 3, HAIKU: 0.5, "claude-sonnet-5": 0.01}))
    assert costs(home, "model") == {OPUS: 3, f"{HAIKU}-20251001": 0.5, "claude-sonnet-5": 0.01}


def test_each_ending_is_about_the_responses_since_the_one_before(home):
    reads = used("b", 0, read=800_000, model=OPUS, at=time.time() - DAY)
    write_transcript(home, spent("a", 2, 2 * DAY), ending({OPUS: 2}), reads, ending({OPUS: 2.4}))
    assert list(costs(home, "day").values()) == [2, 0.4]


def test_an_ending_adds_only_what_the_log_has_missed(today):
    path = write_transcript(today, spent("a", 7, DAY + 1))
    today.line_at(-DAY, running(8, "one"))
    append(path, spent("b", 2))
    today.line(running(9, "two"))
    append(path, ending({OPUS: 9.01}))
    assert list(costs(today, "day").values()) == [8, 1.01]


@pytest.mark.parametrize("is_drawn_before_the_turn", [True, False])
def test_installed_in_mid_session_each_earlier_day_keeps_its_cost(today, is_drawn_before_the_turn):
    path = write_transcript(today, spent("a", 20, 2 * DAY), spent("b", 10, DAY))
    if is_drawn_before_the_turn:
        assert "$" not in today.line(running(30, "two"))
    append(path, spent("c", 1, -2))
    assert today.line_at(3, running(31, "three")) == "today $1.00"
    assert [round(row["turnCostUsd"], 3) for row in today.json("history") if row["turnCostUsd"]] == [20, 10, 1]


@pytest.mark.parametrize("pid", [os.getpid(), None], ids=["known to run", "its state was swept"])
def test_a_terminal_that_stays_open_for_a_week_is_booked_once(today, pid):
    variables = {"CLAUDE_PID": str(pid)} if pid else {}
    today.line_at(-9 * DAY, running(5, "one"), **variables)
    for path in (today.captures / "s1.json", today.nazar / "state/sessions/s1.jsonl"):
        os.utime(path, (time.time() - 9 * DAY,) * 2)
    for days in (4, 0):
        today.line_at(-days * DAY, payload(session=f"other-{days}"))
    assert (today.nazar / "state/sessions/s1.jsonl").exists() == bool(pid)
    assert today.line(running(6, "two"), **variables) == "today $1.00"
    assert costs(today) == {"s1": 6}


@pytest.mark.parametrize("has_ended", [True, False], ids=["it had ended", "it was killed"])
def test_today_never_falls_when_a_session_that_only_a_transcript_knows_is_resumed(today, has_ended):
    path = write_transcript(today, spent("a", 3, 60), ending({OPUS: 3}) if has_ended else "")
    total = 3 if has_ended else 0
    assert today.line(running(total, None, 500)) == "today $3.00"
    append(path, spent("b", 1, -1))
    assert today.line_at(2, running(total + 1, "next")) == "today $4.00"
    assert costs(today) == {"s1": 4}


def test_work_that_the_index_has_seen_before_the_line_counts_once(today):
    today.line(running(0, None, 1))
    write_transcript(today, spent("a", 2, -1))
    assert costs(today) == {"s1": 2}
    assert today.line_at(2, running(2, "one")) == "today $2.00"


@pytest.mark.parametrize(("model", "dollars"), [("kimi-k2.5", 0.12), ("a-model-of-our-own", None)])
def test_where_the_client_has_guessed_a_price_the_table_wins(home, model, dollars):
    responses = spent("a", 1), used("k", 0, output=40_000, model=model)
    write_transcript(home, *responses, ending({OPUS: 1.5, model: 0.4}, hasUnknownModelCost=True))
    assert costs(home, "model") == {OPUS: 1.5, model: dollars}
    assert ("$1.50+" in home.run("usage")) == (dollars is None)


def test_a_running_session_of_another_vendor_has_the_tables_price(today):
    today.line(running(0, None, 1))
    write_transcript(today, used("k", 0, output=40_000, model="kimi-k2.5"))
    assert today.line(running(0.4, "one", model={"id": "kimi-k2.5"})) == "today $0.12"


def test_every_view_agrees(today):
    today.line(running(0, None, 1))
    write_transcript(today, spent("a", 2))
    write_transcript(today, used("h", 500_000, model=HAIKU, isSidechain=True), session="s1/subagents/agent-1")
    write_transcript(today, spent("b", 3, session="ended"), ending({OPUS: 3.25}, session="ended"), session="ended")
    write_transcript(today, spent("c", 4, session="killed", cwd="/work/api"), session="killed")
    today.line(running(2.75, "one"))
    for grouping in ("hour", "day", "week", "month", "project", "model", "session", "window"):
        assert sum(costs(today, grouping).values()) == pytest.approx(10, abs=0.002), grouping
    assert sum(row["turnCostUsd"] or 0 for row in today.json("history")) == pytest.approx(10)
    assert report_data(today)["totals"]["cost"] == pytest.approx(10)
    assert today.line(running(2.75, "one")) == "today $10.00"
    assert costs(today)["s1"] == 2.75
    assert "$2.75" in today.run("watch")


def test_a_corrected_table_corrects_the_past(home, copy):
    path = write_transcript(home, spent("a", 1))
    assert costs(home) == {"s1": 1}
    path.unlink()
    table = copy / "nazar_statusline/core/price_table.py"
    table.write_text(table.read_text().replace(f'"{OPUS}": [Rate(5, 25,', f'"{OPUS}": [Rate(5, 250,'))
    assert costs(home) == {"s1": 10}


class Story:
    """Made-up sessions in which the client's figures equal the table's. The line is installed at some point."""

    def __init__(self, home, chance):
        self.home = home
        self.chance = chance
        self.ago = 40 * HOUR
        self.is_installed = False
        self.true_costs = {}
        self.records = {}
        self.endings = {}  # each session's last total, with its tokens and its start
        self.serial = 0
        self.start("s0")

    def start(self, session, parent=None):
        self.ago -= 3 * HOUR
        self.began_ago = self.ago
        self.session = session
        self.serial += 1
        self.pid = str(1_000_000_000 + self.serial)
        self.true_costs.setdefault(session, 0)
        self.total, self.tokens, self.started = self.endings.get(parent or session, (0, 0, time.time() - self.ago))
        self.turn = None
        if parent:
            copies = [json.loads(line) for line in self.records[parent] if "cost-state" not in line]
            marks = ({"sessionId": session, "session_id": one.get("session_id", parent)} for one in copies)
            self.write(*(json.dumps(one | mark) + "\n" for one, mark in zip(copies, marks, strict=True)))
        self.draw()

    def write(self, *lines):
        self.records.setdefault(self.session, []).extend("".join(lines).splitlines(keepends=True))
        write_transcript(self.home, *self.records[self.session], session=self.session)

    def draw(self):
        if self.is_installed:
            sent = running(self.total, self.turn, 1000 + self.serial, session=self.session)
            sent["cost"]["total_duration_ms"] = 1000 * (self.began_ago - self.ago + 600)
            self.home.line_at(2 - self.ago, sent, CLAUDE_PID=self.pid)
        self.ago -= 60

    def work(self):
        self.serial += 1
        dollars = self.chance.randint(1, 9)
        self.total += dollars
        self.tokens += 40_000 * dollars + 1
        self.true_costs[self.session] += dollars
        self.turn = f"turn {self.serial}"
        self.write(spent(self.turn, dollars, self.ago, session=self.session))
        self.draw()

    def go_on(self):
        event = self.chance.choice(["nothing", "install", "end", "end", "kill", "fork"])
        if event == "install":
            self.is_installed = True
            self.draw()
        if event in ("end", "fork"):
            usage = {OPUS: {"costUSD": self.total, "outputTokens": self.tokens}}
            self.write(ending({OPUS: self.total}, self.started, self.session, modelUsage=usage))
            self.endings[self.session] = self.total, self.tokens, self.started
        if event == "fork":
            self.start(f"s{self.serial}", parent=self.session)
        elif event in ("end", "kill"):
            self.start(self.chance.choice(sorted(self.true_costs)))
        self.work()


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 16))])
def test_totals_never_fall_and_equal_those_of_one_read_wherever_sessions_are_cut(home, seed):
    story = Story(home, random.Random(seed))
    story.work()
    for _ in range(8):
        story.go_on()
        assert costs(home) == story.true_costs
    (home.nazar / "index/history.sqlite").unlink()
    assert costs(home) == story.true_costs


def test_a_fork_of_a_compacted_session_is_not_charged_for_its_parent(home):
    now = time.time()
    write_transcript(home, spent("a", 1, ago=300), spent("b", 2, ago=200), ending({OPUS: 3}, now - 400))
    copy_without_counts = used("a", 0, request=False, model=OPUS, at=now - 300, session="fork", session_id="s1")
    own = spent("c", 4, ago=100, session="fork")
    write_transcript(home, copy_without_counts, own, ending({OPUS: 7}, now - 400, "fork"), session="fork")
    assert usage_of(home, "session", "costUsd") == pytest.approx({"s1": 3, "fork": 4})


def test_sibling_forks_each_have_their_own_cost(home):
    began = time.time() - 900
    parent = spent("a", 5, 800)
    write_transcript(home, parent, ending({OPUS: 5}, began))
    for number, name in enumerate(("f1", "f2", "f3")):
        copy = parent.replace('"sessionId":"s1"', f'"sessionId":"{name}","session_id":"s1"')
        own = spent(name, 5 + number / 10, 700 - 100 * number, session=name)
        write_transcript(home, copy, own, ending({OPUS: 10 + number / 10}, began, name), session=name)
    assert costs(home) == {"s1": 5, "f1": 5, "f2": 5.1, "f3": 5.2}


def test_reopening_a_session_adds_nothing(home):
    began = time.time() - 900
    path = write_transcript(home, spent("a", 5, 800))
    home.line_at(-798, running(5, "one"), CLAUDE_PID="1000000001")
    append(path, spent("b", 6, 700), ending({OPUS: 11}, began))
    home.line_at(-100, running(11, None), CLAUDE_PID="1000000002")
    append(path, ending({OPUS: 11}, began))
    assert costs(home) == {"s1": 11}


def unfinished(record):
    return record.replace('"end_turn"', "null")


@pytest.mark.parametrize("request_ids", [True, False])
def test_a_proxys_opening_guess_gives_way_to_the_finished_record(home, request_ids):
    guess = unfinished(used("a", 800_000, request=request_ids))
    path = write_transcript(home, prompt("go"), guess)
    usage_of(home)
    append(path, used("a", 2000, read=88_000, request=request_ids))
    assert usage_of(home) == {"s1": 2000}
    assert [row["tokens"] for row in home.json("history")] == [90_000]


def test_output_that_only_the_ending_has_counts(home):
    used_in_all = {OPUS: {"costUSD": 1.5, "outputTokens": 60_000, "cacheReadInputTokens": 1}}
    write_transcript(home, spent("a", 1), ending({OPUS: 1.5}, modelUsage=used_in_all))
    opening = unfinished(used("h", 0, output=1, model=OPUS, isSidechain=True))
    write_transcript(home, opening, session="s1/subagents/agent-1")
    assert (usage_of(home, "session", "outputTokens"), costs(home)) == ({"s1": 60_000}, {"s1": 1.5})


def test_a_gateways_own_model_has_no_cost_while_it_runs_or_after(home):
    home.line(running(0, None, 1))
    path = write_transcript(home, used("a", 1000, model="our-own"))
    home.line(running(0.4, "one", model={"id": "our-own"}))
    assert costs(home) == {"s1": None}
    append(path, ending({"our-own": 0.4}, hasUnknownModelCost=True))
    assert costs(home) == {"s1": None}


def test_today_has_a_headless_run_beside_a_very_long_session_and_says_when_it_is_behind(today):
    write_transcript(today, *(used(f"r{n}", 0, model=OPUS) for n in range(5200)), spent("a", 1))
    costs(today)
    assert today.unhurried_line(running(1, "one")) == "today $1.00"
    write_transcript(today, spent("b", 40, session="headless"), session="headless")
    with closing(sqlite3.connect(today.nazar / "index/history.sqlite", isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert today.line(running(1, "one")) == "today $1.00+"
    assert today.line_at(11, running(1, "one")).startswith("today $41.00")
