"""Each field of each kind of record is given each odd value in turn, and spoils nothing else."""

import copy
import json
import time

import pytest
from support.history import record, usage_of, write_history
from support.payloads import HOUR
from support.transcripts import ending, line, prompt, refusal, response, result, used, with_usage, write_transcript

from nazar_statusline.client.profile import account_key

ODD_NUMBERS = [True, 0, -1, 0.5, 1e-320, 999_999_999, 31_999_999_999, 2**63, 1e308, float("nan")]
ODD_TEXTS = ["", "x" * 300, "\ud83d", "\0", "\x1b[31m", "[/b]", "1970-01-01T00:00:01+23:59", "2983-12-31T23:59:59Z"]
ODD_VALUES = [None, [], [[]], {}, {"type": []}, *ODD_NUMBERS, *ODD_TEXTS]
COMMANDS = [
    *("usage --by window", "usage --by model", "usage --by project --csv", "history --json"),
    *("explain --quota", "explain --quota 7d --json", "savings", "report"),
]


def paths_in(value, above=()):
    if above:
        yield above
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths_in(value[key], (*above, key))


def spoiled_copies(sound):
    for *above, last in paths_in(sound):
        for value in ODD_VALUES:
            spoiled = holder = copy.deepcopy(sound)
            for key in above:
                holder = holder[key]
            holder[last] = value
            yield spoiled


def spoil_the_log(home, moment):
    quota = {"five_hour": [40, moment + HOUR]}
    account = account_key(str(home.settings.parent))
    names = {"name": "n", "branch": "b", "model": "Opus", "model_id": "claude-opus-5", "origin": ["0", "shop"]}
    costs = {"cost": 1, "spent": 1, "added": 1, "since": moment, "began": moment, "is_first": False}
    sizes = {"delta": 5, "compaction": "auto", "compactions": 1, "optional_start": 9000}
    older = record(moment, session="ODD", cost=1)
    newer = older | {"v": 2, "account": account, "quota": quota} | names | costs | sizes
    write_history(home, [older])
    (day,) = (home.nazar / "history").iterdir()
    spoiled = map(json.dumps, [*spoiled_copies(older), *spoiled_copies(newer)])
    day.write_text("\n".join(text.replace("ODD", f"odd{number}") for number, text in enumerate(spoiled)))


def spoil_a_transcript(home, moment):
    fields = {"session": "ODD", "at": moment}
    iterations = [{"type": "message", "input_tokens": 5}, {"type": "advisor_message", "model": "m", "input_tokens": 5}]
    kinds = [
        line("api-request-route", credential="login", **fields),
        line("ai-title", aiTitle="title", **fields),
        prompt("go", **fields),
        response("ODD", 9000, calls=[("call", "Agent", {"subagent_type": "Explore", "file_path": "a"})], **fields),
        result("call", "text", toolUseResult={"agentId": "1"}, **fields),
        line("system", subtype="compact_boundary", compactMetadata={"trigger": "auto", "preTokens": 9000}, **fields),
        line("relocated", relocatedCwd="/work/other", **fields),
        with_usage(used("ODD+", 5, 5, 5, 5, model="claude-opus-5", split=(0, 5), **fields), iterations=iterations),
        refusal(moment, moment + HOUR, "ODD"),
        ending({"claude-opus-5": 1}, moment, "ODD", hasUnknownModelCost=False),
    ]
    sessions = [
        "".join([*kinds[:place], json.dumps(spoiled) + "\n", *kinds[place + 1 :]])
        for place, kind in enumerate(kinds)
        for spoiled in spoiled_copies(json.loads(kind))
    ]
    write_transcript(
        home, *(text.replace("ODD", f"odd{number}") for number, text in enumerate(sessions)), session="odd"
    )


@pytest.mark.parametrize("spoil", [spoil_the_log, spoil_a_transcript])
def test_an_odd_value_spoils_no_command_and_no_other_session(home, spoil):
    moment = time.time() - HOUR / 2
    write_transcript(home, used("sound", 0, output=40_000, model="claude-opus-5", at=moment))
    spoil(home, moment)
    assert usage_of(home, "session", "costUsd")["s1"] == 1
    for command in COMMANDS:
        printed = home.run(*command.split())
        assert not any(odd in printed for odd in ("\x1b", "\0", "NaN", "Infinity")), command
