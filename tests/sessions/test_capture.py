import json
import os
import re
import time

import pytest
from support.payloads import DAY, payload

from nazar_statusline import __version__


def test_the_envelope_holds_the_very_bytes(home):
    sent = '{"session_id": "abc",  "n": 1.0, "e": "\\u00e9é"}'.encode()
    home.line(b"\xef\xbb\xbf \n" + sent + b"\r\n")
    stored = (home.captures / "abc.json").read_bytes()
    envelope = json.loads(stored)
    assert stored.endswith(b'"payload":' + sent + b"}\n")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", envelope.pop("updatedAt"))
    wrapper = f"nazar-statusline/{__version__}"
    assert envelope == {"schemaVersion": 1, "wrapper": wrapper, "sessionId": "abc", "payload": json.loads(sent)}


@pytest.mark.parametrize(
    ("session", "name"),
    [
        *[
            (unsafe, "unknown")
            for unsafe in ("../../x", ".hidden", "", "a" * 129, "é", 7, None, "NUL", "con.x", "COM1")
        ],
        ("a" * 128, "a" * 128),
        ("Chain", "Chain-session"),
    ],
)
def test_only_safe_ids_are_file_names(home, session, name):
    home.line(payload(session=session))
    assert os.listdir(home.captures) == [f"{name}.json"]
    assert os.listdir(home.path) == [".nazar"]


def test_everything_is_private(installed):
    installed.line(payload())
    for path in (installed.nazar, *installed.nazar.rglob("*")):
        assert path.stat().st_mode & 0o777 == (0o700 if path.is_dir() or path == installed.launcher else 0o600), path


def test_nazar_home_moves_everything(home):
    home.line(payload(), NAZAR_HOME=str(home.path / "else/where"))
    assert (home.path / "else/where/statusline/s1.json").exists()
    assert not home.nazar.exists()


def test_old_files_are_swept_only_when_a_session_first_appears(installed):
    installed.options("history_days = 90")
    installed.lines(payload(session=name) for name in ("old", "recent", "current"))
    stray = installed.write(installed.captures / ".99999999.tmp", "{")
    old_state, old_day = (
        installed.nazar / "state/sessions/old.jsonl",
        installed.write(".nazar/history/2020-01-01.jsonl", ""),
    )
    for path, days in {"old.json": 8, "chain.json": 8, "recent.json": 6, old_state: 8}.items():
        os.utime(installed.captures / path, (time.time() - days * DAY,) * 2)

    installed.line(payload(133_000, "next", session="current"))
    assert all(path.exists() for path in (stray, old_state, old_day, installed.captures / "old.json"))
    installed.line(payload(session="new"))
    assert sorted(os.listdir(installed.captures)) == ["chain.json", "current.json", "new.json", "recent.json"]
    assert not old_state.exists()
    assert not old_day.exists()


def test_state_stays_small_and_survives_a_line_cut_short(installed):
    installed.lines(payload(100_000 + 1000 * turn, str(turn)) for turn in range(40))
    journal = installed.nazar / "state/sessions/s1.jsonl"
    assert journal.stat().st_size <= 16 * 1024
    journal.write_bytes(journal.read_bytes() + b'\n{"schemaVersion":1,"sess')
    assert installed.line(payload(140_000, "last")) == "Opus (140k/1M, 14%) ▲+1k ▁▂▃▄▅▆▇█"
