import re
import time

import pytest
from playwright.sync_api import sync_playwright
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from support import tools
from support.history import MIDNIGHT, record, report_data, write_history, write_readings
from support.payloads import DAY, HOUR, boundary, recording
from support.transcripts import line, prompt, response, result, stamp, write_transcript

pytestmark = pytest.mark.slow

HOSTILE = '</script><img src=x onerror="console.error(1)">'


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
    assert page.inner_text("#cost-by-model table").split() == [
        "Opus",
        "5.6",
        "$1.09",
        "Sonnet",
        "5.6",
        "$0.21",
        "Total",
        "$1.30",
    ]
    assert "+100k" in page.locator("#heaviest tr").nth(1).inner_text()
    assert page.locator("canvas").count() == 4
    page.fill("#search", "sonnet")
    page.click("#sessions tbody a")
    page.locator("#session .u-over").hover()
    page.locator("#session .u-legend", has_text="200k").wait_for()


@pytest.mark.parametrize(
    ("scheme", "width", "background"), [("light", 1200, "245, 246, 248"), ("dark", 360, "15, 19, 24")]
)
def test_the_demo_in_light_and_dark_and_on_a_phone(home, opened, scheme, width, background):
    page = opened("--demo", width=width, color_scheme=scheme)
    assert "generated data" in page.inner_text("header")
    assert background in page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert page.locator("#sessions tbody tr").count() == 14
    assert "Read" in page.inner_text("#growth-by-source")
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
    home.options("history_days = 0")
    assert "history is off" in opened().inner_text("main")


def test_another_login_with_an_earlier_reset_and_many_run_outs(home, opened):
    write_readings(home, [*((hour, 100, hour + 5) for hour in range(-40, -10, 6)), (0, 40, 5), (1, 100, 3)])
    page = opened()
    assert "Highest reading 100%. Ran out 6 times" in page.inner_text("#quota")
    page.click("text=Every time that it ran out")
    page.locator("#quota tbody tr").nth(5).wait_for()


def test_any_session_can_be_found_sorted_and_filtered(home, opened):
    fields = ({"session": f"s{number}", "name": f"task {number}", "project": f"p{number % 2}"} for number in range(400))
    write_history(home, [record(MIDNIGHT + place, cost=place % 77, **one) for place, one in enumerate(fields)])
    page = opened()
    page.evaluate("document.querySelector('#list .scroller').scrollTop = 900")
    page.click("#sessions button:text('Cost')")
    assert page.evaluate("document.querySelector('#list .scroller').scrollTop") == 0
    assert page.inner_text("#sessions tfoot").split() == ["Total", "400", "$14,735.00"]
    assert "$76.00" in page.inner_text("#sessions tbody tr")
    page.select_option("#project", "p1")
    assert page.inner_text("#found").startswith("200 of 400")
    page.fill("#search", "s399")
    page.click("#sessions tbody a")
    page.locator("#session h3", has_text="task 399").wait_for()
    page.reload()
    assert page.inner_text("#session h3") == "task 399"
    assert report_data(home, "--project", "p0", "--until", stamp(MIDNIGHT + 10))["totals"]["sessions"] == 5


def test_digits_find_a_name_and_not_an_id_and_enter_opens_a_single_match(home, opened):
    fields = ({"session": f"abc{number}f7-77", "name": f"task {number}"} for number in range(9))
    write_history(home, [record(MIDNIGHT + place, **one) for place, one in enumerate(fields)])
    page = opened()
    page.fill("#search", "7")
    assert page.inner_text("#found").startswith("1 of 9")
    page.press("#search", "Enter")
    page.locator("#session h3", has_text="task 7").wait_for()


def test_on_a_phone_the_cost_and_the_picker_are_whole(opened):
    page = opened("--demo", width=390)
    last_cell = page.locator("#sessions tbody tr:first-child td:visible").last
    assert last_cell.inner_text().startswith("$")
    for part in (last_cell, *page.locator("select:visible").all()):
        box = part.bounding_box()
        assert box["x"] + box["width"] <= 390


def test_the_heaviest_turns_and_a_compaction_at_its_own_time(home, opened):
    def at(hours):
        return MIDNIGHT + hours * HOUR

    call = ("read", "Read", {"file_path": "/work/shop/dump.sql"})
    write_transcript(
        home,
        *(prompt("one"), response("a", 250_000, at=at(9.67)), boundary("manual", "m", timestamp=stamp(at(10.5)))),
        *(prompt("two"), response("b", 20_000, at=at(11.75)), prompt("three")),
        *(
            response("c", 20_100, calls=[call], at=at(12)),
            result("read", "x" * 800_000),
            response("d", 360_000, at=at(12.1)),
        ),
        *(boundary("auto", "a", timestamp=stamp(at(12.2))), response("e", 30_000, at=at(12.3))),
    )
    page = opened(timezone_id="UTC", locale="en-GB")
    top = [row.split("\t")[3:5] for row in page.locator("#heaviest tbody tr").all_inner_texts()]
    assert top == [["+340k", "Read dump.sql"], ["+250k", "start"]]
    page.click("#heaviest a")
    page.locator("#session .told", has_text="turn 3").wait_for()
    assert "turn 3 added 340k, Read dump.sql" in page.inner_text("#session .told")
    assert page.locator("#session .mark.heavy").count() >= 2
    assert page.locator("#session-turns tbody tr").count() == 3  # turn 2 added nothing that is known, but has a cost
    assert 360_000 in page.evaluate("[...charts].at(-1).data[1]")
    page.hover("#session .mark:text('⟲M')")
    assert re.search("10:30: manual compaction.* to 20k$", page.inner_text("#session .told"))
    page.click("#session summary")
    assert page.locator("#session details tbody tr").nth(1).inner_text().endswith("10:30\tmanual compaction\t20k")


def test_a_session_of_three_mornings_is_drawn_by_turn(home, opened):
    moments = [MIDNIGHT - day * DAY + 9 * HOUR + 300 * step for day in (2, 1, 0) for step in range(9)]
    write_history(home, [record(moment, turn=turn, tokens=5000 * turn) for turn, moment in enumerate(moments, 1)])
    page = opened("--since", "365d")
    assert page.inner_text("#session [aria-pressed=true]") == "By turn"
    labels = page.evaluate("[...charts][0].axes[0]._values")
    assert sum("\n" in label for label in labels) == 3
    assert len(set(labels)) == len(labels)
    assert time.strftime("%Y") in page.inner_text("#period")


def test_the_keyboard_reaches_every_charts_figures(opened):
    page, tables = opened("--demo"), 0
    for _ in range(60):
        page.keyboard.press("Tab")
        tag, top = page.evaluate("[document.activeElement.tagName, document.activeElement.getBoundingClientRect().top]")
        assert tag == "BODY" or 0 <= top < 900
        if tag == "SUMMARY" and not page.evaluate("document.activeElement.parentNode.open"):
            page.keyboard.press("Enter")
            page.locator("details table").nth(tables).wait_for()
            tables += 1
    assert tables == page.locator("canvas").count() == 6


@pytest.mark.parametrize("width", [320, 390])
def test_a_long_project_name_breaks_no_time(home, opened, width):
    write_history(home, [record(MIDNIGHT + 11.6 * HOUR, project="p" * 69, cost=1234)])
    page = opened(width=width)
    assert set(
        page.evaluate("[...document.querySelectorAll('time span')].map((one) => one.getClientRects().length)")
    ) == {1}
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_tab_passes_a_list_in_one_stop_and_the_arrows_move_in_it(home, opened):
    write_history(home, [record(MIDNIGHT + place, session=f"s{place}", delta=5, cost=1) for place in range(200)])
    page, stops = opened(), 0
    while page.keyboard.press("Tab") or page.evaluate("document.activeElement.tagName") != "BODY":
        stops += 1
    assert 8 < stops < 20
    page.focus("#sessions tbody a")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.locator("#session h3", has_text="s197").wait_for()


def test_two_fingers_zoom(opened):
    page = opened("--demo", width=390, has_touch=True)
    page.locator("#session .u-over").scroll_into_view_if_needed()
    box, screen = page.locator("#session .u-over").bounding_box(), page.context.new_cdp_session(page)
    width = "(({ min, max }) => max - min)([...charts].at(-1).scales.x)"
    whole = page.evaluate(width)
    for kind, apart in (("touchStart", 20), ("touchMove", 40), ("touchMove", 80)):
        fingers = [{"x": box["x"] + box["width"] / 2 + side * apart, "y": box["y"] + 50} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.wait_for_function(f"() => Math.abs({width} / {whole} - 0.25) < 0.01")


def test_a_period_without_turns_opens_on_the_last_window_that_ran_out(home, opened):
    readings = [(1, 100, 3), (5, 100, 9), (12, 99.96, 15)]
    quotas = ((at, {"five_hour": [used, MIDNIGHT + reset * HOUR]}) for at, used, reset in readings)
    write_history(home, [record(MIDNIGHT + at * HOUR, tokens=None, quota=quota) for at, quota in quotas])
    page = opened(timezone_id="UTC", locale="en-GB")
    assert page.inner_text("#total-turns") == "0"
    assert page.inner_text("#total-ran-out") == "2×"
    assert re.search("4:00 to 0?9:00: 100% used$", page.inner_text("#window h3"))  # before the first reading
    page.select_option("#window-choice", index=0)
    assert page.inner_text("#window h3").endswith("15:00: 99% used")


def test_what_is_missing_or_partial_is_said_on_the_page(home, opened):
    write_transcript(home, prompt("one"), response("a", 20_000))
    assert opened("--project", "shpo").inner_text(".problem") == "No project is named shpo."
    page = opened()
    assert "system prompt, tools" in page.inner_text("#growth-by-source")
    page.click("#tokens-by-day summary")
    assert "(partial)" in page.inner_text("#tokens-by-day details tbody")
    assert page.inner_text("#tokens-by-day tfoot").split() == ["Total", "10", "100", "0", "20k", "20.1k"]


def test_firefox_draws_sorts_and_keeps_the_open_session(home):
    options = webdriver.FirefoxOptions()
    options.binary_location = tools.program("firefox-esr")
    options.add_argument("-headless")
    home.run("report", "--demo")
    with webdriver.Firefox(options, webdriver.FirefoxService(tools.program("geckodriver"), env=home.env)) as browser:

        def find(selector):
            return browser.find_element(By.CSS_SELECTOR, selector)

        browser.get((home.path / "nazar-report.html").as_uri())
        assert len(browser.find_elements(By.TAG_NAME, "canvas")) == 6
        assert "100% used" in find("#window h3").text
        cost = find("#sessions thead th:last-child")
        cost.find_element(By.TAG_NAME, "button").click()
        assert cost.get_attribute("aria-sort") == "descending"
        find("#sessions tbody a").send_keys(Keys.ARROW_DOWN, Keys.ENTER)
        browser.refresh()
        assert find("#sessions tbody tr[aria-current]").text.endswith(find("#session p").text.split()[-1])
        assert browser.current_url.partition("#session=")[2] in find("#session p").text.split()
        assert find("#session canvas").size["width"] > 300


def test_a_date_finds_a_session_a_reload_keeps_the_choices_and_a_project_has_one_total(home, opened):
    moment = (time.time() // DAY - 2) * DAY + 12 * 3600
    moved = (
        prompt("go", at=moment + 9 * place, cwd=folder)
        + response(folder, 90_000, model="claude-opus-5", at=moment + 9 * place, cwd=folder)
        for place, folder in enumerate(("/work/shop", "/work/blog"))
    )
    first, second = moved
    write_transcript(home, first, line("relocated", moment + 5, relocatedCwd="/work/blog"), second)
    write_transcript(home, prompt("go", session="other"), response("b", 9000, session="other"), session="other")
    page = opened(timezone_id="UTC")
    for pattern in ("%Y-%m-%d", "%b %d shop", "%-d %B"):
        page.fill("#search", time.strftime(pattern, time.gmtime(moment)))
        assert page.locator("#sessions tbody tr").count() == 1
    page.select_option("#project", "shop")
    page.select_option("#breakdown-choice", "payer")
    page.reload()
    assert page.inner_text("#found").startswith("1 of 2 sessions")
    assert page.inner_text("#sessions tfoot td:last-child") == page.inner_text(
        "#cost-by-project tr:has-text('shop') .number"
    )
    assert page.is_visible("#cost-by-payer")
    assert not page.is_visible("#cost-by-branch")
