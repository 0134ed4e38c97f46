"""Nothing is forgotten unless the user asks for it."""

import re
import shutil
import time

import pytest
from support.history import MIDNIGHT, record, usage_of, write_history, write_readings
from support.home import Home
from support.payloads import DAY, payload, with_quota
from support.transcripts import append, prompt, result, used, write_transcript

from nazar_statusline.client.profile import path_key


def everything(home, **env):
    return {row["key"] for row in home.json("usage", "--by", "session", "--since", "2020-01-01", **env)}


def old_session(home, name, days):
    moment = time.time() - days * DAY
    return write_transcript(home, used(name, 1000, at=moment, session=name), session=name)


def test_the_line_alone_keeps_what_the_client_deletes_after_30_days(home):
    transcripts = {}
    for days in range(80, -1, -5):
        for path in [path for age, path in transcripts.items() if age - days > 30]:
            path.unlink(missing_ok=True)
        home.line_at(-days * DAY, payload(session=f"day-{days}"))
        transcripts[days] = old_session(home, f"day-{days}", days)
    assert len(everything(home)) == 17


def test_renders_work_off_a_transcript_that_is_too_large_for_one(home):
    path = write_transcript(home, *(prompt("go") + used(f"r{n}", 1) + result("c", "x" * 900) for n in range(12_000)))
    for number in range(200):
        home.line_at(20 * number, payload(1000 + number, str(number)))
        if home.json("status")["unreadTranscripts"] == 0:
            break
    path.unlink()
    assert usage_of(home) == {"s1": 12_000}


def test_a_days_log_that_is_removed_takes_no_reading_with_it(home):
    write_readings(home, [(1, 20, 5), (2, 45, 5)])
    home.run("usage")
    for log in home.nazar.glob("history/*.jsonl"):
        log.unlink()
    assert home.json("explain", "--quota")["usedPct"] == 45
    shutil.rmtree(home.nazar / "index")
    assert home.json("explain", "--quota")["usedPct"] == 45


@pytest.mark.parametrize("folders", [["history"], ["history", "index"]])
def test_a_copy_of_the_history_moves_everything_to_another_home(home, tmp_path, folders):
    write_readings(home, [(1, 20, 5), (2, 45, 5)])
    write_transcript(home, prompt("go", at=MIDNIGHT + 5000), used("a", 9000, at=MIDNIGHT + 5000))
    commands = "usage", "history", "explain --quota"
    before = [home.json(*command.split()) for command in commands]
    assert before[-1]["sessions"]
    other = Home(tmp_path / "elsewhere")
    for folder in folders:
        shutil.copytree(home.nazar / folder, other.nazar / folder)
    assert [other.json(*command.split()) for command in commands] == before


def test_a_long_day_is_added_to_and_stays_whole(home):
    path = write_transcript(home, *(used(f"r{n}", 1, at=MIDNIGHT + n) for n in range(6000)))
    usage_of(home)
    (day,) = home.nazar.glob("history/ledger/*/*")
    before = day.read_bytes()
    append(path, used("new", 1000, at=MIDNIGHT + 7000))
    usage_of(home)
    assert day.read_bytes().startswith(before)
    path.unlink()
    shutil.rmtree(home.nazar / "index")
    assert usage_of(home) == {"s1": 7000}


def test_by_default_nothing_ages_out(home):
    write_history(home, [record(time.time() - 900 * DAY, cost=1)])
    path = old_session(home, "old", 900)
    everything(home)
    path.unlink()
    home.line(payload())
    assert everything(home) == {"old", "earlier"}


@pytest.mark.parametrize(("answer", "is_deleted"), [(b"", False), (b"n\n", False), (b"y\n", True), (None, True)])
def test_a_number_of_days_says_what_it_deletes_and_asks(home, answer, is_deleted):
    paths = [old_session(home, "recent", 40), old_session(home, "old", 400)]
    everything(home)
    for path in paths:
        path.unlink()
    yes = ["--yes"] if answer is None else []
    done = home.process([home.program, "config", "set", "history_days", "90", *yes], answer or b"")
    assert b"older than 90 days: 1 session (1k tokens)" in done.stdout
    assert done.returncode == (0 if is_deleted else 1)
    assert ("old" not in everything(home)) == is_deleted
    shutil.rmtree(home.nazar / "index")
    home.options("")
    assert ("old" not in everything(home)) == is_deleted
    assert "recent" in everything(home)


def test_a_config_dir_that_is_reached_through_a_link_is_one_account(home):
    home.line(with_quota(20))
    home.write(home.settings, {})
    (home.path / "link").symlink_to(home.settings.parent)
    home.line(with_quota(95, session="linked"), CLAUDE_CONFIG_DIR=str(home.path / "link"))
    home.run("check", "--5h-below", "90", code=1)
    assert {one["account"] for one in home.json("sessions")} == {"default"}


def test_what_an_earlier_release_kept_under_a_links_own_key_joins_its_account(home):
    home.line(with_quota(20))
    home.write(home.settings, {})
    link = home.path / "link"
    link.symlink_to(home.settings.parent)
    (journal,) = home.nazar.glob("state/accounts/*.jsonl")
    later = journal.read_text().replace(":20,", ":95,").replace(str(home.settings.parent), str(link))
    journal.with_stem(path_key(str(link))).write_text(re.sub(r'(?<="observed_at":)[\d.]+', str(time.time()), later))
    write_history(home, [record(time.time(), cost=1, account=path_key(str(link)))])
    assert "95%" in home.run("limits")
    assert everything(home, CLAUDE_CONFIG_DIR=str(home.settings.parent)) == {"earlier"}


def test_two_accounts_that_share_their_transcripts_have_the_sessions_that_they_ran(home):
    for name in ("private", "job"):
        old_session(home, name, 0)
    work = home.write("work/settings.json", {}).parent
    (work / "projects").symlink_to(home.path / ".claude/projects")
    everything(home)
    home.line(payload(session="job"), CLAUDE_CONFIG_DIR=str(work))
    assert everything(home, CLAUDE_CONFIG_DIR=str(work)) == {"job"}
    assert everything(home, CLAUDE_CONFIG_DIR=str(home.path / ".claude")) == {"private"}
    assert {row["sessionId"] for row in home.json("history", CLAUDE_CONFIG_DIR=str(work))} == {"job"}
    home.run("report", CLAUDE_CONFIG_DIR=str(work))
    assert '"id":"private"' not in (home.path / "nazar-report.html").read_text()
