"""Several homes that share one folder."""

import gzip
import itertools
import json
import random
import shutil
import time

import pytest
from support.history import record, usage_of, write_history
from support.home import Home
from support.payloads import DAY, HOUR, payload
from support.transcripts import line, prompt, response, result, used, write_transcript

from nazar_statusline.client.profile import account_key

START = (time.time() // DAY - 2) * DAY + 9 * HOUR  # of a window
OPUS = "claude-opus-5"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "synced").mkdir()
    return tmp_path / "synced"


@pytest.fixture
def machine(tmp_path, folder):
    def make(name):
        home = Home(tmp_path / name)
        home.options(f'sync_folder = "{folder}"\nmachine_name = "{name}"')
        return home

    return make


def work(home, session, minute, percent=None, tokens=100_000, reset=START + 5 * HOUR, before="", **fields):
    moment = START + 60 * minute
    fields = {"at": moment, "session": session, "cwd": f"{home.path}/shop", **fields}
    lines = before, prompt("go", **fields), used(f"{session}-{minute}", tokens, model=OPUS, **fields)
    write_transcript(home, *lines, session=session)
    if percent:
        account = account_key(str(home.settings.parent))
        quota = {"five_hour": [percent, reset]}
        write_history(home, [record(moment + 1, session=session, account=account, tokens=None, quota=quota)])


def warnings(home):
    return home.process([home.program, "usage"]).stderr.decode()


@pytest.fixture
def pair(machine):
    laptop, server = machine("laptop"), machine("server")
    for place, home in enumerate((laptop, server, laptop, laptop)):
        work(home, f"s{place}", 1 + place, 10 + 10 * place)
    work(laptop, "late", 90, 65, tokens=10)
    return laptop, server


def test_the_meter_is_shared_among_the_machines_and_the_rest_came_from_none(pair):
    laptop, server = pair
    server.run("usage")
    screen = laptop.run("explain", "--quota")
    assert (
        "laptop ~30 points, server ~10. ~25 came from none of your machines: the web, an app, or somebody else."
        in screen
    )
    assert "How far the files reach: server to" in screen
    for home in pair:
        shares = {one["name"]: round(one["share"], 2) for one in home.json("explain", "--quota")["machines"]}
        assert shares == {"laptop": 0.75, "server": 0.25}
        assert usage_of(home, "machine") == {"laptop": 300_010, "server": 100_000}
        assert usage_of(home, "project", "inputTokens", "--machine", "Server") == {"shop": 100_000}
        assert usage_of(home, "project") == {"shop": 400_010}
    assert [turn["sessionId"] for turn in laptop.json("history", "--machine", "server")] == ["s1"]


def test_a_machine_that_is_behind_is_not_reported_as_none_of_yours(pair):
    laptop, server = pair
    server.set_clock(START + 600)
    server.run("usage")
    screen = laptop.run("explain", "--quota")
    assert "they may be from server, which is behind" in screen
    assert "none of your machines" not in screen
    assert laptop.json("explain", "--quota")["elsewherePct"] is None


def test_a_late_file_holds_the_reach_back_until_it_comes(pair, folder):
    laptop, server = pair
    work(server, "next day", 24 * 60)
    server.run("usage")
    late = min(folder.glob("*/*.gz"))
    aside = late.rename(folder.parent / "aside")
    assert "which is behind" in laptop.run("explain", "--quota")
    aside.rename(late)
    assert "none of your machines" in laptop.run("explain", "--quota")


@pytest.mark.parametrize("told_by", ["resets", "transcripts"])
def test_another_logins_readings_stay_apart(machine, told_by):
    laptop, server = machine("laptop"), machine("server")
    for home, percent, later in ((laptop, 20, 0), (server, 90, 2 * HOUR if told_by == "resets" else 0)):
        name = home.path.name
        owner = line("session-owner", session=name, accountUuid=name) if told_by == "transcripts" else ""
        work(home, name, 130 + percent, percent, reset=START + 5 * HOUR + later, before=owner)
    server.run("usage")
    found = laptop.json("explain", "--quota")
    assert (found["usedPct"], found["machines"]) == (20, [{"name": "laptop", "share": 1}])
    assert usage_of(laptop, "machine") == {"laptop": 100_000, "server": 100_000}


def test_any_order_gives_what_one_home_gives(home, machine):
    homes = [machine(name) for name in "abc"]
    chance = random.Random(3)
    for number in range(30):
        for place in (home, *chance.sample(homes, chance.choice([1, 1, 2]))):  # some transcripts are synced too
            work(place, f"s{number}", 97 * number, tokens=1000 + number, cwd=f"/work/p{number % 4}")
    for one in chance.sample(homes, 3) + chance.sample(homes, 3):
        one.run("usage")
    for one, question in itertools.product(homes, (["usage", "--by", "project"], ["history"])):
        assert one.json(*question) == home.json(*question)
    assert usage_of(homes[0], "machine") == usage_of(homes[1], "machine") == usage_of(homes[2], "machine")


@pytest.mark.parametrize("keeps_its_id", [False, True])
def test_a_clone_a_conflicted_copy_and_a_new_name_count_nothing_twice(pair, folder, tmp_path, keeps_its_id):
    laptop, server = pair
    server.run("usage")
    clone = Home(tmp_path / "clone")
    shutil.copytree(server.path, clone.path, dirs_exist_ok=True)
    if keeps_its_id:  # as the image of a disk does
        clone.run("usage", NAZAR_HOME=str(clone.nazar))
        own = server.read(".nazar/state/machine.json")["id"]
        clone.write(".nazar/state/machine.json", clone.read(".nazar/state/machine.json") | {"id": own})
    for minute, home in enumerate((server, clone), 100):
        work(home, f"after {minute}", minute, tokens=minute)
        home.run("config", "set", "machine_name", "box")
    for home in (server, clone, server, clone):
        home.run("usage")
    first = min(folder.glob("*/*.gz"))
    shutil.copy(first, first.with_name("2026-01-01.jsonl (conflicted copy).gz"))
    assert usage_of(laptop, "machine") == {"laptop": 300_010, "box": 100_201}
    assert warnings(laptop) == ""


def test_a_file_that_cannot_be_taken_is_named_and_read_once_it_is_whole(pair, folder):
    laptop, server = pair
    server.run("usage")
    (path,) = folder.glob("*/*.gz")
    whole = path.read_bytes()
    spoilt = {
        "cut short": whole[:-9],
        "a later release": gzip.compress(gzip.decompress(whole).replace(b'"version":1', b'"version":2')),
        "none of our files": b"notes",
        "larger than 64 MiB": gzip.compress(bytes(65 * 2**20), 1),
    }
    for reason, content in spoilt.items():
        path.write_bytes(content)
        assert f"{path} is skipped" in warnings(laptop)
        assert reason in warnings(laptop)
    assert "is skipped" in laptop.json("doctor")["faults"][-1]["problem"]
    assert "server" not in usage_of(laptop, "machine")
    path.write_bytes(whole)
    assert "server" in usage_of(laptop, "machine")
    shutil.rmtree(folder)
    shutil.rmtree(laptop.nazar / "index")
    assert usage_of(laptop, "machine")["server"] == 100_000
    assert "cannot be read" in warnings(laptop)
    assert not folder.exists()


def test_names_from_the_folder_stay_text(pair, folder):
    laptop, server = pair
    server.run("usage")
    (path,) = folder.glob("*/*.gz")
    document = json.loads(gzip.decompress(path.read_bytes())) | {"name": "=[red]\x1b[2Jx"}
    path.write_bytes(gzip.compress(json.dumps(document, separators=(",", ":")).encode()))
    screen = laptop.run("usage", "--by", "machine") + laptop.run("explain", "--quota")
    assert "\x1b" not in screen
    assert screen.count("=[red]") == 4
    assert "\n'=[red]" in laptop.run("usage", "--by", "machine", "--csv")


def test_renders_alone_exchange_the_files_and_a_folder_that_hangs_costs_no_line(pair, folder):
    laptop, server = pair
    hanging = (
        f"import os; os.listdir = lambda path, real=os.listdir: time.sleep(999) if '{folder}' in path else real(path)"
    )
    assert server._line_after(hanging, payload()) == "Opus (132k/1M, 13%)"
    assert not list(folder.iterdir())
    server.unhurried_line(payload(session="next"))
    laptop.unhurried_line(payload())
    shutil.rmtree(folder)
    assert usage_of(laptop, "machine")["server"] == 100_000


def test_the_days_budget_covers_all_machines(machine):
    laptop, server = machine("laptop"), machine("server")
    midnight = time.time() // DAY * DAY
    for home, moment, percent in (
        (server, midnight - HOUR, 40),
        (laptop, midnight - DAY, 30),
        (server, midnight + 9, 55),
    ):
        quota = {"seven_day": [percent, midnight + 5 * DAY]}
        account = account_key(str(home.settings.parent))
        write_history(home, [record(moment, session=home.path.name, account=account, quota=quota)])
        home.set_clock(midnight + HOUR)
    server.run("usage")
    assert "7d 55%: 12% a day lasts until" in laptop.run("limits")
    laptop.run("check", "--within-allowance", code=1)


def test_setting_it_says_what_is_written_and_no_text_or_path_is(home, folder):
    reading = response("a", 1000, calls=[("c", "Read", {"file_path": "/private/plans.md"})])
    write_transcript(home, prompt("my private words"), reading, result("c", "x" * 9000), response("b", 9000))
    assert "No conversation text and no path" in home.run("config", "set", "sync_folder", folder / "nazar")
    home.run("usage")
    written = b"".join(gzip.decompress(path.read_bytes()) for path in folder.rglob("*.gz"))
    assert b'"shop"' in written
    assert not [word for word in (b"private", b"plans.md", b"/work", bytes(home.path)) if word in written]


def test_a_days_work_rewrites_only_that_days_file(pair, folder):
    _, server = pair
    work(server, "next day", 24 * 60)
    server.run("usage")
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*.gz")}
    work(server, "more", 24 * 60 + 5)
    server.run("usage")
    assert [path for path in folder.rglob("*.gz") if path.stat().st_mtime_ns != before.get(path)] == [max(before)]


def test_deleting_touches_only_this_machines_files_and_another_can_be_forgotten(pair, folder):
    laptop, server = pair
    server.run("usage")
    servers = {path: path.read_bytes() for path in folder.rglob("*.gz")}
    laptop.run("usage")
    assert "There are: server" in laptop.run("config", "forget-machine", "laptop", code=1)
    laptop.run("config", "forget-machine", "server", "--yes")
    assert usage_of(laptop, "machine") == {"laptop": 300_010}
    shutil.rmtree(laptop.path / ".claude/projects")
    laptop.line(payload())
    laptop.run("config", "set", "history_days", "1", "--yes")
    laptop.run("usage")
    assert [path for path in folder.rglob("*.gz") if path.name == min(servers).name] == list(servers)
    laptop.run("uninstall", "--purge", "--yes")
    assert {path: path.read_bytes() for path in folder.rglob("*.gz")} == servers
    assert len(list(folder.iterdir())) == 1
