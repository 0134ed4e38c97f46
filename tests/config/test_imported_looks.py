"""How an imported layout looks."""

import pytest
from support.payloads import payload, with_quota
from support.screen import blocks, shown, text_of
from support.transcripts import prompt, used, write_transcript

COLOUR = {"NO_COLOR": ""}
MODEL = {"type": "model", "rawValue": True}
LAST_RESPONSE = {"input_tokens": 5, "cache_creation_input_tokens": 10_000, "cache_read_input_tokens": 40_000}


def text(shown, **keys):
    return {"type": "custom-text", "customText": shown, **keys}


def imported(home, *line, powerline=None, **settings):
    if powerline is not None:
        settings |= {"powerline": {"enabled": True, **powerline}, "defaultPadding": " "}
    path = home.write("theirs.json", {"version": 4, "lines": [line], **settings})
    return home.run("config", "import", "ccstatusline", path)


def test_merged_widgets_are_one_block(home):
    imported(home, MODEL | {"merge": True}, text("x"), text("y"), powerline={"theme": "nord"})
    assert blocks(home.line(payload(), **COLOUR)) == [("Opus  x", "5;73"), ("y", "5;239")]


def test_a_merge_without_padding_is_tight(home):
    imported(home, text("(", merge="no-padding"), MODEL | {"merge": "no-padding"}, text(")"), defaultPadding=" ")
    assert home.line(payload(model={"display_name": "Sonnet 5 (1M context)"})) == "(Sonnet 5)"


def test_what_is_merged_with_an_empty_widget_keeps_its_separator(home):
    imported(home, MODEL, {"type": "vim-mode", "merge": True}, text("x"), defaultSeparator="|")
    assert home.line(payload()) == "Opus | x"


def test_timers_stand_on_their_own(home):
    usage, timer = ({"type": kind, "rawValue": True} for kind in ("session-usage", "reset-timer"))
    imported(home, usage, text(" ["), timer, text("] "), {"type": "block-timer"})
    assert home.line(with_quota(37, 7815)) == "37% [2h10m] Block: 2h50m"


def test_the_cache_of_the_last_response_and_of_the_session(home):
    path = write_transcript(home, prompt("hi"), used("a", 5, 0, 14_000), used("b", 5, 10_000, 40_000))
    whole = {"type": "cache-read", "metadata": {"cacheScopeSession": "true"}}
    imported(home, whole, {"type": "cache-read"}, {"type": "cache-hit-rate"}, defaultSeparator="|", minimalistMode=True)
    sent = payload(context_window={"current_usage": LAST_RESPONSE}, transcript_path=str(path))
    assert home.line(sent) == "54k | 40k | 80%"


def test_a_theme_outranks_the_widgets_and_caps_are_kept(home):
    round_ends = {"theme": "minimal", "startCaps": ["\ue0b6"], "endCaps": ["\ue0b4"], "separators": ["\ue0b4"]}
    imported(home, MODEL | {"color": "blue"}, text("x", color="black"), powerline=round_ends)
    cells = shown(home.line(payload(), **COLOUR))
    assert text_of(cells) == "\ue0b6 Opus \ue0b4 x \ue0b4"
    assert [cell[1:] for cell in cells if cell.character in "Ox"] == [("5;255", "5;240"), ("5;232", "5;251")]


@pytest.mark.parametrize("powerline", [None, {}])
def test_text_is_made_readable_and_the_import_says_so(home, powerline):
    told = imported(home, MODEL | {"color": "brightYellow", "backgroundColor": "bgBrightWhite"}, powerline=powerline)
    assert "model: its text was hard to read" in told
    assert {cell.ink for cell in shown(home.line(payload(), **COLOUR)) if cell.character.isalpha()} == {"5;16"}


def test_a_warning_does_not_vanish_in_the_background(home):
    imported(home, {"type": "session-usage", "color": "black", "backgroundColor": "bgYellow"})
    assert shown(home.line(with_quota(55), **COLOUR))[0][1:] == ("33", None)


def test_settings_that_are_not_followed_are_named(home):
    folder = {"type": "git-root-dir", "dim": True, "metadata": {"linkToIDE": "cursor"}}
    told = imported(home, folder, powerline={"autoAlign": True}, numberFormat={"token": {"style": "whole"}})
    assert all(name in told for name in ("autoAlign", "numberFormat", "git-root-dir: `linkToIDE`", "`dim`"))


def test_a_plain_layout_takes_away_the_blocks_of_an_earlier_one(home):
    imported(home, MODEL, powerline={"theme": "nord"})
    imported(home, MODEL)
    assert home.run("config", "get", "powerline.backgrounds") == "\n"
    assert blocks(home.line(payload(), **COLOUR)) == []
