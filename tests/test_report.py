import json
import re
import time

import pytest
from playwright.sync_api import sync_playwright
from support import tools
from support.history import record, write_history
from support.payloads import DAY, HOUR, payload, recording

HOSTILE = '</script><img src=x onerror="console.error(1)">'


def report_data(home, *arguments, **env):
    home.run("report", *arguments, **env)
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', (home.path / "nazar-report.html").read_text())[1])


@pytest.fixture
def opened(home):
    """Opens the report in Chromium, and fails on any console message, error or request."""
    chromium, events = tools.program("chromium"), []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, env=home.env) as browser:

        def open_report(*arguments, width=1200, **context):
            home.run("report", *arguments)
            address = (home.path / "nazar-report.html").as_uri()
            page = browser.new_page(viewport={"width": width, "height": 900}, **context)
            page.on("console", events.append)
            page.on("pageerror", events.append)
            page.on("request", lambda request: request.url == address or events.append(request))
            page.goto(address)
            return page

        yield open_report
    assert events == []


def test_totals_match_the_recordings_and_charts_answer_to_the_pointer(home, opened):
    for name in ("auto-compact-400k", "window-200k"):
        home.lines(recording(name))
    page = opened()
    totals = [page.inner_text(f"#total-{name}") for name in ("cost", "sessions", "turns", "compactions")]
    assert totals == ["$1.30", "2", "14", "2"]
    assert page.inner_text("#cost-by-model").split()[2:] == ["Opus", "5.6", "$1.09", "Sonnet", "5.6", "$0.21"]
    assert "+60k" in page.locator("#heaviest tr").nth(1).inner_text()
    assert page.locator("canvas").count() == 5
    page.locator("#sessions .u-over").first.hover()
    page.locator("#sessions .u-legend", has_text="200k").wait_for()


@pytest.mark.parametrize(
    ("scheme", "width", "background"), [("light", 1200, "245, 246, 248"), ("dark", 360, "15, 19, 24")]
)
def test_the_demo_in_light_and_dark_and_on_a_phone(home, opened, scheme, width, background):
    page = opened("--demo", width=width, color_scheme=scheme)
    assert "generated data" in page.inner_text("header")
    assert background in page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#more")
    assert page.locator("#sessions canvas").count() == 12
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert not home.nazar.exists()


def test_names_stay_text_and_times_are_local(home, opened):
    moment = (time.time() // DAY - 1) * DAY
    write_history(home, [record(moment, delta=5, cost=1, project=HOSTILE, model=HOSTILE)])
    page = opened(timezone_id="Asia/Kolkata", locale="en-GB")
    assert all(HOSTILE in page.inner_text(part) for part in ("#sessions", "#cost-by-project", "#heaviest"))
    assert "5:30" in page.inner_text("#heaviest time")


def test_with_no_data_it_says_what_to_do(home, opened):
    assert "nazar-statusline install" in opened().inner_text("main")


def test_an_unknown_cost_is_not_zero(home):
    home.line(payload())
    assert report_data(home)["totals"]["cost"] is None


def test_cost_is_split_at_local_midnight(home):
    midnight = (time.time() // DAY - 2) * DAY - 9 * HOUR
    write_history(home, [record(midnight - 60, cost=3), record(midnight + 60, cost=5)])
    assert [cost for _, cost in report_data(home, TZ="JST-9")["costByDay"]] == [3, 2]
    assert [cost for _, cost in report_data(home)["costByDay"]] == [5]


def test_resets_and_the_times_the_quota_ran_out(home):
    start = int(time.time() - DAY)
    readings = [(0, 80, 3), (1, 100, 3), (2, 100, 3.01), (4, 5, 9), (4.1, 100, 3), (5, 100, 9)]
    write_history(
        home,
        [record(start + at * HOUR, quota={"five_hour": [used, start + reset * HOUR]}) for at, used, reset in readings],
    )
    ((five_hour,),) = report_data(home)["accounts"]
    assert [(moment - start) / HOUR for moment, _ in five_hour["ranOut"]] == [1, 5]
    assert [round((moment - start) / HOUR) for moment in five_hour["resets"]] == [3, 9]


def test_a_long_session_is_thinned_without_losing_its_peak(home):
    write_history(
        home,
        [record(time.time() - 5000 + step, tokens=190_000 if step == 1234 else 1000 + step) for step in range(5000)],
    )
    (session,) = report_data(home)["sessions"]
    assert len(session["tokens"]) <= 402
    assert max(session["tokens"]) == 190_000
