"""Whatever comes in, a clean line goes out."""

import itertools
import json
import random
import time
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.home import encoded
from support.payloads import payload, recording, window

from nazar_statusline.line import registry
from nazar_statusline.options.model import Options
from nazar_statusline.sessions import sample

LINE = "Opus (132k/1M, 13%)"
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters())
    | st.sampled_from([0, 1e308, 10**400]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


def paths_in(document, path=()):
    for key, value in document.items() if isinstance(document, dict) else ():
        yield (*path, key)
        yield from paths_in(value, (*path, key))


def put(document, path, value):
    for key in path[:-1]:
        document = document.get(key) if isinstance(document, dict) else None
    if isinstance(document, dict):
        document[path[-1]] = value


def test_any_json_value_at_any_field_gives_a_clean_line(installed):
    extra = {"pr": {"number": 1, "url": "https://example.com", "review_state": "draft"}, "vim": {"mode": "NORMAL"}}
    original = json.dumps(json.loads(recording("turns-compact-clear")[2]) | extra)
    names = [segment.name for segment in registry.everything() if not segment.placeholder]
    rows = [[*names, "field:model", "quota:bar clock pace", "7d:today"]]
    installed.options(f"rows = {json.dumps(rows)}")
    options = Options({"rows": rows, "color": False})
    examples = itertools.count()

    @settings(max_examples=300)
    @given(
        st.lists(st.tuples(st.sampled_from(list(paths_in(json.loads(original)))), json_values), min_size=1, max_size=4)
    )
    def check(changes):
        sent = json.loads(original)
        for path, value in changes:
            put(sent, path, value)
        if next(examples) % 10:  # most need only the rules
            line = sample.line(sample.Replay(options).turn(sent, time.time()).figures(), options, None)
        else:
            line = installed.line(sent)
        assert line.strip()
        assert line != "context ?"
        assert not any(unicodedata.category(char) == "Cc" for char in line)

    check()
    logged = installed.error_log.read_text().splitlines() if installed.error_log.exists() else []
    assert [entry for entry in logged if "no JSON object" not in entry] == []  # NaN is none
    assert installed.json("sessions")
    installed.run("report")


@pytest.mark.parametrize(
    ("sent", "line"),
    [
        ({}, "context ?"),
        (payload(model="Opus 9"), "Opus 9 (132k/1M, 13%)"),
        (payload(size="200000"), "Opus (132k/1M, 13%)"),
        (payload(model={"display_name": "O\x1b[31mp\aus\n\u202e"}), "O[31mpus (132k/1M, 13%)"),
        (payload(rate_limits={"five_hour": window(1776950400), "seven_day": window(41)}), LINE + " | 7d 41%"),
        (payload(rate_limits={"spend_limit": {"used_percentage": 112}}), LINE + " | spend 112%"),
        (payload(360_236, window=200_000), "Opus (360k/200k, 100%)"),
        (b"\xef\xbb\xbf" + encoded(payload()), LINE),
        (encoded(payload(odd=float("nan"))), LINE),
    ],
)
def test_one_odd_field_never_costs_the_others(home, sent, line):
    assert home.line(sent) == line


@pytest.mark.parametrize(
    "sent", [b"", b"{", encoded(payload())[:-20], b"hello", b"[1]", b"\xff\xfe{\0}\0", b"[" * 100_000], ids=len
)
def test_input_that_is_no_object_is_not_captured(home, sent):
    assert home.line(sent) == "context ?"
    assert home.render(sent, CCT_WRAP="cat").stdout == sent
    assert not home.captures.exists()


def test_input_past_the_limit_is_handed_over_but_not_captured(home):
    sent = encoded(payload(padding="x" * 8 * 1024 * 1024))
    result = home.render(sent, CCT_WRAP="wc -c")
    assert int(result.stdout) == len(sent)
    assert result.stderr.count(b"\n") == 1
    assert b"8 MiB" in result.stderr
    assert not home.captures.exists()


@pytest.mark.parametrize("nonsense", ["", "abc", "-1", "nan", "inf", "1e999", "９" * 50])
def test_nonsense_in_a_variable_is_ignored(home, nonsense):
    names = "CTX_SPARK_WIDTH CTX_COMPACT_MIN CCT_TTL_SEC COLUMNS NAZAR_SHOW CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"
    variables = dict.fromkeys(names.split(), nonsense)
    assert home.lines([payload(130_000, "a"), payload(132_000, "b")], **variables)[1] == LINE + " ▲+2k ▁█"


@pytest.mark.parametrize(
    "damage", [b"", b"null", b'{"schemaVersion":1,"session_id":"s1","turns":{"points":"x"},"windows":3}', None]
)
def test_damaged_files_cost_only_what_they_held(installed, damage):
    installed.options("spark_width = 8")
    installed.line(payload(rate_limits={"five_hour": window(22)}))
    for path in installed.nazar.rglob("*"):
        if path.is_file() and path != installed.launcher and path.suffix != ".toml":
            path.write_bytes(random.Random(1).randbytes(500) if damage is None else damage)
    assert installed.line(payload(rate_limits={"five_hour": window(23)})) == LINE + " | 5h 23%"
    assert installed.line(payload(133_000, "next")).startswith("Opus (133k/1M, 13%) ▲+1k")


def test_the_error_log_is_capped_and_keeps_the_latest(home):
    home.write(home.error_log, "2020-01-01T00:00:00Z an old entry\n" * 2000)
    home.line(b"oops")
    assert home.error_log.stat().st_size <= 64 * 1024
    assert home.error_log.read_text().endswith("4 bytes that are no JSON object were not captured\n")
