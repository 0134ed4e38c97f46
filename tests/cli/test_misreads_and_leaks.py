"""What is typed is understood or refused, looking changes nothing, and no output gives a secret away."""

import shutil
import time

import pytest
from support.history import usage_of
from support.payloads import DAY, HOUR, payload, with_quota
from support.transcripts import prompt, refusal, response, result, used, write_transcript

from nazar_statusline.explain.targets import program_of, without_secrets

OPUS = "claude-opus-5"


def test_a_cost_that_leaves_a_model_out_is_marked(home):
    priced = used("a", 0, output=40_000, model=OPUS)
    write_transcript(home, priced, used("b", 5, model="nobodys"), used("c", 1, model=OPUS, at=time.time() - 2 * DAY))
    assert [row["isCostPartial"] for row in home.json("usage")] == [False, True]
    heading, _, today = home.run("usage", "--csv").splitlines()
    assert (heading.split(",")[-1], today.split(",")[-2:]) == ("isCostPartial", ["1.0", "true"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("usage --since 1M", "for minutes write 1m"),
        ("usage --config-dir .cluade", ".cluade does not exist"),
        ("limits --config-dir .cluade", ".cluade does not exist"),
        ("usage --config-dir . --config-dir ..", "takes one folder"),
    ],
)
def test_what_would_be_misread_is_refused(home, arguments, cause):
    assert cause in home.run(*arguments.split(), code=2)


def test_periods_groupings_and_projects_as_people_type_them(home):
    home.set_clock(1_798_200_000)  # 25 December 2026
    write_transcript(home, *(used(f"r{days}", days, at=1_798_200_000 - days * DAY) for days in (1, 6, 10, 30)))
    for since, tokens in {"7 days": 7, "7days": 7, "2026-12": 17, "2026/12/20": 1}.items():
        assert usage_of(home, "Model", "inputTokens", "--since", since, "--project", "Shop") == {"claude-opus": tokens}
    assert usage_of(home, "session", "inputTokens", "--since", "2026-11", "--until", "2026-11") == {"s1": 30}


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_config_dir_counts_once_the_client_has_run_with_it(home, by_variable):
    write_transcript(home, used("a", 1))
    write_transcript(home, used("b", 2, session="s2"), session="s2", config_dir="copy")
    copy = str(home.path / "copy")
    looked = home.json("usage", CLAUDE_CONFIG_DIR=copy) if by_variable else home.json("usage", "--config-dir", copy)
    assert [row["inputTokens"] for row in looked] == [2]
    assert usage_of(home) == {"s1": 1}
    home.line(payload(session="s2"), CLAUDE_CONFIG_DIR=copy)
    assert usage_of(home) == {"s1": 1, "s2": 2}
    shutil.rmtree(copy)
    assert usage_of(home, "session", "inputTokens", "--config-dir", copy) == {"s2": 2}


def test_a_report_is_private_outlives_a_demo_and_names_no_other_project(home):
    write_transcript(home, used("a", 1, cwd="/work/secret-plan"))
    chosen = home.write("chosen.html", "")
    chosen.chmod(0o644)
    home.run("report", "--output", chosen, "--project", "secret-plam")
    assert chosen.stat().st_mode & 0o077 == 0
    assert "secret-plan" not in chosen.read_text()
    home.run("report")
    real = (home.path / "nazar-report.html").read_bytes()
    assert home.run("report", "--demo") == "Wrote nazar-report-demo.html\n"
    assert "your own work" in home.run("report", "--demo", "--output", "nazar-report.html", code=1)
    assert (home.path / "nazar-report.html").read_bytes() == real


def test_explain_prints_no_arguments_and_no_query(home):
    calls = [
        ("c1", "Bash", {"command": 'curl -H "Authorization: SECRET" https://example.com'}),
        ("c2", "WebFetch", {"url": "https://example.com/a?key=SECRET"}),
    ]
    results = (result(call, "x" * 30_000) for call in ("c1", "c2"))
    write_transcript(home, prompt("hi"), response("a", 1000, calls=calls), *results, response("b", 25_000))
    assert {one["target"] for one in home.json("explain", "s1")["heaviest"]} == {"curl", "https://example.com/a"}
    assert "SECRET" not in home.run("explain", "s1")


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("TOKEN='a SECRET' /usr/bin/curl x", "curl"),
        ("KEY=SECRET; npm test", "npm"),
        ("KEY=$(echo SECRET) make", None),
        ("'never ends SECRET", None),
        ("# SECRET\nls|wc", "ls"),
    ],
)
def test_a_command_is_known_by_its_program(command, program):
    assert program_of(command) == program


def test_a_url_loses_its_password_too():
    assert without_secrets("https://me:SECRET@example.com/a#SECRET") == "https://example.com/a"


def test_later_work_counts_whatever_the_max_age(home):
    home.line_at(-600, with_quota(80, 2 * HOUR))
    write_transcript(home, used("a", 0, output=2_000_000, model=OPUS, session="headless"), session="headless")
    for gate in ("check", "wait"):
        assert "later work" in home.run(gate, "--5h-below", 90, "--max-age", "1h", code=3)
    assert "later work" in home.run("wait", "--5h-below", 90, code=3)
    assert home.json("limits")["providers"]["claude"]["windows"]["five_hour"]["state"] == "old"


@pytest.mark.parametrize("has_a_reading", [True, False])
def test_a_refusal_is_a_reading_of_100(home, has_a_reading):
    if has_a_reading:
        home.line_at(-600, with_quota(80, HOUR))
    write_transcript(home, refusal(time.time() - 60, int(time.time() + HOUR)))
    assert "5h is at 100%" in home.run("check", "--5h-below", 90, "--max-age", "1h", code=1)
    home.run("wait", "--5h-below", 90, "--timeout", 0.1, code=1)
    assert home.json("limits")["providers"]["claude"]["windows"]["five_hour"]["percent"] == 100


@pytest.mark.parametrize("mistaken", ["pause_at_5h = 90\ntheme = dark", 'pause_at_5h = "9O"', "pause_at5h = 90"])
def test_the_last_good_options_stand_and_the_line_says_so(home, mistaken):
    home.install(previous="echo mine")
    home.run("config", "set", "pause_at_5h", 90)
    home.run("config", "set", "show", "above")
    home.options(f'show = "above"\n{mistaken}')
    for _ in range(2):
        assert home.line(payload()).endswith("!options: run doctor\nmine")
        assert home.run("config", "get", "pause_at_5h") == "90\n"
    home.options('show = "above"\nthem = "dark"')
    assert home.run("config", "get", "pause_at_5h") == "\n"


def test_a_history_that_is_deleted_as_the_manual_says_stays_deleted(home):
    write_transcript(home, used("a", 1, gitBranch="secret-branch"))
    home.run("usage")
    home.run("config", "set", "history_days", 0)
    shutil.rmtree(home.nazar / "index")
    shutil.rmtree(home.nazar / "history", ignore_errors=True)
    home.unhurried_line(payload())
    assert not (home.nazar / "index").exists()
    assert not (home.nazar / "history").exists()
