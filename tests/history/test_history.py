import csv
import io
import json
import time

import pytest
from support.history import record, write_history
from support.payloads import DAY, payload, recording


def history_text(home):
    return "".join(path.read_text() for path in (home.nazar / "history").glob("*.jsonl"))


def test_one_row_a_turn_with_totals_that_match_the_recording(home):
    home.lines(recording("turns-compact-clear"))
    rows = home.json("history")
    assert [(row["tokens"], row["turnDelta"], row["compaction"]) for row in rows] == [
        (21_000, None, None),
        (24_400, 3400, None),
        (132_000, 107_600, None),
        (38_000, -94_000, "inferred"),
        (41_400, 3400, None),
        (18_000, None, None),
    ]
    assert sum(row["turnCostUsd"] for row in rows) == pytest.approx(0.13519 + 0.0073276)
    assert (
        rows[1].items()
        >= {"project": "project", "model": "Sonnet 5.6", "effectiveWindow": 400_000, "fiveHourPct": 24.6}.items()
    )
    assert "/home/user" not in history_text(home)
    assert "+108k" in home.run("history")


def test_a_clock_that_goes_back_and_forth_and_a_resume_after_months(home):
    def spending(total, turn, **fields):
        return payload(1000 * total, turn, cost={"total_cost_usd": total, "total_api_duration_ms": total}, **fields)

    for total, shift in [(2, 0), (4, -DAY), (6, 0), (8, -DAY)]:
        home.line_at(shift, spending(total, str(total)))
    home.lines([spending(30, None, session="old"), spending(32, "back", session="old")])
    assert {row["key"]: row["costUsd"] for row in home.json("usage", "--by", "session")} == {"s1": 8, "old": 2}


@pytest.mark.parametrize(
    ("options", "records"),
    [
        ('history_days = 730\ntheme = "drak"', True),
        ('history_days = "two years"', False),
        ("history_days = 730\ntheme = ", False),
        ("history_days = 0\ntheme = ", False),
        ("histroy_days = 0", False),
        ("theme = ", True),
    ],
)
def test_nothing_is_deleted_or_recorded_on_a_doubt(home, options, records):
    write_history(home, [record(time.time() - days * DAY, turn=days) for days in (300, 1)])
    home.options(options)
    home.line(payload())
    assert len(home.json("history")) == 2 + records
    assert "statusline.toml" in home.json("status")["warnings"][0]


def test_a_clock_that_is_a_year_ahead_deletes_nothing_until_it_has_lasted_a_week(home):
    home.options("history_days = 90")
    home.line(payload())
    for days in (365, 365.1, 368):
        home.line_at(days * DAY, payload(session=f"day-{days}"))
        assert "s1" in [row["sessionId"] for row in home.json("history")]
        assert (home.captures / "s1.json").exists()
    home.line_at(373 * DAY, payload(session="later"))
    assert "s1" not in [row["sessionId"] for row in home.json("history")]


def test_a_redraw_adds_no_record(home):
    home.lines([payload()] * 3)
    assert len(history_text(home).split()) == 1


def test_a_record_cut_short_loses_only_itself(home):
    home.lines([payload(1000, "a"), payload(2000, "b")])
    (day,) = (home.nazar / "history").glob("*.jsonl")
    day.write_bytes(day.read_bytes()[:-30] + b"\xc3")
    home.line(payload(3000, "c"))
    assert [row["tokens"] for row in home.json("history")] == [1000, 3000]


def test_an_option_shortens_it_or_turns_it_off(home):
    write_history(home, [record(time.time() - days * DAY, turn=days) for days in (10, 2)])
    home.options("history_days = 0")
    home.line(payload())
    assert [row["turn"] for row in home.json("history")] == [10, 2]
    home.options("history_days = 5")
    home.line(payload(session="new"))
    assert [row["turn"] for row in home.json("history")] == [2, 1]


@pytest.mark.parametrize(
    ("totals", "spent"),
    [([1, 3, 3, 4], 4), ([1, 3, 0, 0.5], 3.5), ([2, 5, 0.3], 5.3), ([1, 5, 4.9, 5.1], 5.1), ([1, None, 2], 2)],
    ids=["resumed with its total", "resumed from zero", "resumed and already spending", "a late render", "a gap"],
)
def test_a_cumulative_cost_is_counted_once(home, totals, spent):
    start = time.time() - 5 * DAY
    write_history(home, [record(start + index * DAY, turn=index + 1, cost=total) for index, total in enumerate(totals)])
    assert sum(row["turnCostUsd"] or 0 for row in home.json("history")) == pytest.approx(spent)


def test_since_counts_only_what_was_spent_within(home):
    write_history(home, [record(time.time() - 9 * DAY, cost=10), record(time.time() - 60, turn=2, cost=11)])
    for since in ("7d", time.strftime("%Y-%m-%d", time.gmtime(time.time() - 2 * DAY))):
        assert [row["turnCostUsd"] for row in home.json("history", "--since", since)] == [1]
    assert "12h or 30d" in home.run("history", "--since", "lately", code=2)


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", '=a,"b"'])
def test_a_name_like_a_formula_stays_text_in_csv(home, name):
    home.lines(payload(tokens, str(tokens), cwd=f"/x/{name}", model=name) for tokens in (2000, 1200))
    row = list(csv.DictReader(io.StringIO(home.run("history", "--csv"))))[1]
    assert row["project"] == f"'{name}"
    assert row["model"] == f"'{name}"
    assert row["turnDelta"] == "-800"
    assert row["costUsd"] == ""
    assert json.loads(home.run("history", "--json"))[1]["project"] == name
