import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.payloads import HOUR, payload, with_quota
from support.transcripts import prompt, response


def said(home, name="PostToolUse", **fields):
    output = home.run("hook", stdin={"session_id": "s1", "hook_event_name": name, **fields})
    if not output:
        return None
    message = json.loads(output)["systemMessage"]
    assert json.loads(output)["hookSpecificOutput"] == {"hookEventName": name, "additionalContext": message}
    return message


def said_after(home, tokens, window=400_000):
    home.line(payload(tokens, str(tokens), window=window))
    return said(home)


def test_once_for_each_threshold_in_each_compaction_cycle(home):
    messages = [
        said_after(home, tokens) for tokens in (275_000, 276_000, 280_000, 331_000, 340_000, 40_000, 335_000, 336_000)
    ]
    assert (
        messages[1] == "Context is 75% of the way to auto-compaction: 276k of 400k tokens are in use, about 91k left."
    )
    assert [bool(message) for message in messages] == [False, True, False, True, False, False, True, False]


def test_it_speaks_before_compaction_on_a_small_window_too(home):
    assert "90% of the way" in said_after(home, 151_000, window=200_000)


def test_once_for_each_quota_window_and_in_subagents_too(home):
    home.line(with_quota(91, HOUR + 20, tokens=900_000, api=1))
    assert said(home, "UserPromptSubmit", agent_id="helper") == "The 5h quota is 91% used and resets in ~1h."
    home.line(with_quota(95, HOUR + 40, api=2))
    assert said(home, agent_id="helper") is None
    assert [bool(said(home)), said(home)] == [True, None]
    home.line(with_quota(92, 4 * HOUR, api=3))
    assert "92%" in said(home)


@pytest.mark.parametrize("data", ["unknown", "stale", "held"])
def test_silent_on_data_that_may_be_wrong(home, data):
    home.line(payload(900_000, session="other" if data == "unknown" else "s1"))
    if data == "stale":
        home.age_capture("s1", 500)
    if data == "held":
        home.line(payload(0))
    assert said(home) is None


def test_after_a_pause_it_speaks_unless_the_transcript_has_moved_on(home):
    for session, later in [("idle", prompt("go on")), ("moved", response("next", 40_000))]:
        path = home.write(f"{session}.jsonl", response("first", 900_000))
        home.line(payload(900_000, session=session, transcript_path=str(path)))
        home.age_capture(session, 500)
        path.write_text(path.read_text() + later)
        assert bool(said(home, "UserPromptSubmit", session_id=session)) == (session == "idle")


def test_thresholds_and_wording_are_options(home):
    home.options('[guard]\ncontext = [10]\ncontext_message = "{percent}% \\"full\\""')
    assert said_after(home, 40_000) == '10% "full"'


def test_parallel_hooks_say_it_once(home):
    home.line(payload(900_000))
    with ThreadPoolExecutor(6) as pool:
        assert sum(map(bool, pool.map(lambda _: said(home), range(6)))) == 1


@pytest.mark.parametrize(
    "event",
    [b"", b"{", b"[]", {"session_id": [], "hook_event_name": {}}, {"session_id": "s1", "hook_event_name": "Stop"}],
    ids=str,
)
def test_it_always_exits_0(home, event):
    home.line(payload(900_000))
    assert home.run("hook", stdin=event) == ""
