"""The week's budget and one model's week, on every screen."""

import calendar
import time

import pytest
from support.history import record, report_data, write_history
from support.payloads import DAY, HOUR, payload
from support.transcripts import append, refusal, stamp, used, write_transcript

from nazar_statusline.client.profile import account_key

MONDAY = calendar.timegm((2026, 9, 7, 0, 0, 0))
RESET = MONDAY + 7 * DAY
WEDNESDAY = MONDAY + 2 * DAY
FABLE = {"id": "claude-fable-5-2", "display_name": "Fable 5.2"}
SECRETS = "made-up-secret", "someone@example.com", "login-one"


def render(home, moment, percent, **fields):
    limits = {"seven_day": {"used_percentage": percent, "resets_at": RESET}}
    sent = payload(1000 * percent, f"at {percent}", rate_limits=limits, **fields)
    home.set_clock(moment + 1)
    return home.line_at(moment - time.time(), sent)


@pytest.fixture
def midweek(home):
    for moment, percent in ((MONDAY + 9 * HOUR, 22), (WEDNESDAY - HOUR, 40), (WEDNESDAY + 15 * HOUR, 55)):
        name = "shop" if percent < 50 else "blog"
        write_transcript(
            home, used(f"r{percent}", 1000, at=moment - 1, session=name, cwd=f"/{name}"), session=f"{percent}"
        )
        render(home, moment, percent)
    return home


def test_every_screen_says_what_a_day_may_take(midweek):
    sentence = "7d 55%: 12% a day lasts until Monday. Today: 15%."
    for command in (["limits"], ["explain", "--quota", "7d"], ["watch"]):
        assert sentence in midweek.run(*command)
    found = midweek.json("explain", "--quota", "7d")
    assert (found["allowancePct"], found["todayPct"]) == (12, 15)
    assert [tuple(day.values()) for day in found["days"]] == [
        ("2026-09-07", 22),
        ("2026-09-08", 18),
        ("2026-09-09", 15),
    ]
    assert [(one["name"], round(one["share"], 2)) for one in found["projects"]] == [("shop", 0.73), ("blog", 0.27)]
    assert "today is at 15% of the week, and its allowance is 12%" in midweek.run("check", "--within-allowance", code=1)
    midweek.run("wait", "--within-allowance", "--timeout", "1", code=1)


def test_work_days_move_the_allowance_the_run_out_and_the_even_pace(midweek):
    assert "out in" in midweek.run("limits")
    midweek.run("config", "set", "work_days", "Mon-Fri")
    midweek.run("config", "set", "rows", '[["7d:today"]]')
    assert render(midweek, WEDNESDAY + 22 * HOUR, 58) == "7d 58% today 18% of 20%"
    assert "out in" not in midweek.run("limits")
    midweek.run("check", "--within-allowance")
    (drawn,) = report_data(midweek)["quotas"][0]["windows"]
    assert [percent for _, percent in drawn["evenPace"]] == [0, 20, 40, 60, 80, 100, 100, 100]
    assert render(midweek, MONDAY + 5.5 * DAY, 69) == "7d 69% today 11%"
    midweek.run("check", "--within-allowance")


def test_on_day_one_today_is_unknown_until_the_history_tells(home):
    render(home, WEDNESDAY + 15 * HOUR, 55)
    found = home.json("explain", "--quota", "7d")
    assert (found["allowancePct"], found["todayPct"], [day["pct"] for day in found["days"]]) == (None, None, [None] * 3)
    assert "known from tomorrow on" in home.run("check", "--within-allowance", code=3)
    account = account_key(str(home.settings.parent))
    write_history(home, [record(WEDNESDAY - HOUR, account=account, quota={"seven_day": [40, RESET]})])
    assert "12% a day lasts until Monday. Today: 15%." in home.run("limits")


@pytest.mark.parametrize(
    ("key", "typed", "named"),
    [
        ("pause_at_prompt", "15", "'15%'"),
        ("pause_at_prompt", "150%", "'15%'"),
        ("pause_at_day", "0", "single quotes"),
        ("pause_at_day", "alowance", "did you mean allowance"),
        ("work_days", "mon-fir", "did you mean fri"),
        ("work_days", "[]", "names no day"),
    ],
)
def test_a_mistyped_amount_or_day_is_named(home, key, typed, named):
    assert named in home.run("config", "set", key, typed, code=1)


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("pause_at_prompt", "5 $", "$5"),
        ("pause_at_day", "$1,000", "$1000"),
        ("work_days", "Saturday to monday, wed", '["mon", "wed", "sat", "sun"]'),
    ],
)
def test_an_amount_or_days_as_people_type_them(home, key, typed, meant):
    home.run("config", "set", key, typed)
    assert home.run("config", "get", key) == f"{meant}\n"


def write_client_state(home, plan="claude_max", login="login-one"):
    limit = {
        "kind": "weekly_scoped",
        "percent": 93,
        "resets_at": stamp(RESET),
        "scope": {"model": {"display_name": "Fable"}},
    }
    usage = {
        "fetchedAtMs": 1000 * MONDAY,
        "accountUuid": "login-one",
        "utilization": {"limits": [{"kind": "session"}, limit]},
    }
    account = {"organizationType": plan, "emailAddress": SECRETS[1], "accountUuid": login}
    home.write(".claude.json", {"primaryApiKey": SECRETS[0], "oauthAccount": account, "cachedUsageUtilization": usage})


def test_a_models_own_week_is_shown_with_its_age_and_nothing_else_of_the_file_is_kept(home):
    write_client_state(home)
    assert render(home, WEDNESDAY, 41, model=FABLE).endswith("7d 41% | Fable 93% (2d ago)")
    assert render(home, WEDNESDAY + 9, 42).endswith("7d 42%")
    for command in (["limits"], ["explain", "--quota", "7d"]):
        assert "Fable's own week: 93% used, resets in 5d, read 2d ago. /usage refreshes it." in home.run(*command)
    times = {"resetsAt": "2026-09-14T00:00:00Z", "readAt": "2026-09-07T00:00:00Z"}
    assert home.json("explain", "--quota", "7d")["modelLimits"] == [{"name": "Fable", "usedPct": 93, **times}]
    kept = b"".join(path.read_bytes() for path in home.nazar.rglob("*") if path.is_file())
    assert not [secret for secret in SECRETS if secret.encode() in kept]
    write_client_state(home, login="login-two")
    assert "Fable" not in home.run("limits")


def test_a_refusal_for_one_model_is_all_of_its_week_until_the_reset(home):
    path = write_transcript(home, used("a", 1000, at=WEDNESDAY - 1))
    sent = {"model": FABLE, "transcript_path": str(path)}
    render(home, WEDNESDAY, 41, **sent)
    append(path, refusal(WEDNESDAY + 5, RESET).replace("five_hour", "seven_day_overage_included"))
    assert render(home, WEDNESDAY + 6, 41, **sent).endswith("7d 41% | Fable 100% resets in 5d")
    assert home.json("explain", "--quota", "7d")["modelLimits"][0]["usedPct"] == 100
    home.set_clock(RESET + 1)
    assert "Fable" not in home.run("limits")


@pytest.mark.parametrize(("plan", "apart"), [("claude_pro", ["credits"]), ("claude_max", [])])
def test_a_model_that_the_plan_does_not_include_is_paid_with_credits(midweek, plan, apart):
    write_client_state(midweek, plan)
    write_transcript(midweek, used("dear", 9000, model=FABLE["id"], at=WEDNESDAY + HOUR))
    assert [one["reason"] for one in midweek.json("explain", "--quota", "7d")["apart"]] == apart
