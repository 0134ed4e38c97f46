"""One layout and one payload, drawn by ccstatusline itself and by what we import from it."""

import random
import re
import subprocess

import pytest
from support import tools
from support.payloads import DAY, payload, window
from support.screen import shown, text_of
from support.transcripts import prompt, used, write_transcript

from nazar_statusline.config.ccstatusline import colours, widgets

pytestmark = pytest.mark.slow
COLUMNS = "400"
# These draw the very same text, so any difference in a layout of them is one of layout.
EXACT = ("model", "output-style", "version", "session-cost", "claude-session-id", "git-branch", "worktree-name")
EMPTY = "worktree-original-branch"
COLOURS = ("red", "brightBlue", "black", "white", "brightYellow", "ansi256:208", "hex:336699")
BACKGROUNDS = ("bgBlue", "bgBrightWhite", "bgBlack", "bgYellow", "ansi256:236", "hex:FFCC00")


@pytest.fixture
def sent(home):
    shop = home.path / "shop"
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", shop], check=True, env=home.env)
    transcript = write_transcript(
        home, prompt("hi"), used("a", 100, 2000, 14_000, 50), prompt("more"), used("b", 500, 10_000, 40_000, 70)
    )
    usage = {"input_tokens": 500, "cache_creation_input_tokens": 10_000, "cache_read_input_tokens": 40_000}
    return payload(
        model={"id": "claude-sonnet-5", "display_name": "Sonnet 5 (1M context)"},
        context_window={"context_window_size": 200_000, "used_percentage": 25, "current_usage": usage},
        cwd=str(shop),
        workspace={"current_dir": str(shop), "project_dir": str(shop)},
        transcript_path=str(transcript),
        version="2.1.358",
        output_style={"name": "default"},
        effort={"level": "high"},
        vim={"mode": "NORMAL"},
        worktree={"name": "hotfix", "branch": "main"},
        cost={"total_cost_usd": 1.24, "total_duration_ms": 4_320_000},
        rate_limits={"five_hour": window(37, 7825), "seven_day": window(41, 4 * DAY + 60)},
    )


def both(home, settings, sent):
    """Their rows, ours, and what the import says."""
    home.write(".config/ccstatusline/settings.json", {"version": 4, "flexMode": "full"} | settings)
    (home.nazar / "statusline.toml").unlink(missing_ok=True)
    env = {"NO_COLOR": "", "COLORTERM": "truecolor", "COLUMNS": COLUMNS, "CCSTATUSLINE_WIDTH": COLUMNS}
    told = home.run("config", "import", "ccstatusline")
    theirs = home.process([tools.program("ccstatusline")], sent, **env).stdout.decode()
    ours = home.line(sent, **env)
    notes = "\n".join(re.findall(r"^  .*", told.partition("sample session")[2], re.MULTILINE))
    return [shown(row) for row in theirs.splitlines()], [shown(row) for row in ours.splitlines()], notes


def plain(cells):
    """A flexible gap is as wide as each of the two thinks the terminal is."""
    return re.sub(" {20,}", " <gap> ", text_of(cells)).strip()


def words(cells):
    return re.sub(r"\W", "", text_of(cells))


def coloured(cells):
    return [
        cell._replace(ink=None) if cell.character == " " else cell
        for cell in cells
        if cell.character != " " or cell.background
    ]


@pytest.mark.parametrize("is_raw", [False, True])
def test_each_widget_is_the_same_or_is_named(home, sent, is_raw):
    kinds = [kind for kind in widgets._WIDGETS if kind not in ("flex-separator", "git-pr", "git-review")]
    for start in range(0, len(kinds), 8):
        some = kinds[start : start + 8]
        lines = [[{"id": "0", "type": "version"}, {"id": "1", "type": kind, "rawValue": is_raw}] for kind in some]
        theirs, ours, notes = both(home, {"lines": lines, "defaultSeparator": "|"}, sent)
        for kind, their_row, our_row in zip(some, theirs, ours, strict=True):
            assert plain(their_row) == plain(our_row) or re.search(rf" {kind}[,:]", notes), kind
            # Where only the way of writing a figure is named, the figure is the same.
            if set(widgets._WIDGETS[kind].differences) & {widgets._COUNT, widgets._PERCENT}:
                figure = re.sub(r"\.0(?=[k%])| \(.*%\)", "", plain(their_row))
                assert figure == plain(our_row)


@pytest.mark.parametrize("theme", colours._THEMES)
@pytest.mark.parametrize("level", [2, 3])
def test_each_theme_colours_the_blocks_alike(home, sent, theme, level):
    line = [{"id": kind, "type": kind, "color": "blue"} for kind in EXACT]
    powerline = {"enabled": True, "theme": theme}
    theirs, ours, _ = both(
        home, {"lines": [line], "colorLevel": level, "defaultPadding": " ", "powerline": powerline}, sent
    )
    assert coloured(ours[0]) == coloured(theirs[0])


def random_widget(chance, is_powerline):
    kind = chance.choice([*EXACT, *EXACT, "custom-text", "custom-text", "custom-text", "separator", "separator", EMPTY])
    widget = {"id": "1", "type": kind, "rawValue": chance.random() < 0.5}
    if kind == "separator":
        return widget
    if kind == "custom-text":
        widget["customText"] = chance.choice(["(", "]", "a b", *([] if is_powerline else [" :: ", " ", "x "])])
    if kind != EMPTY and chance.random() < 0.35:
        widget["merge"] = chance.choice([True, "no-padding"])
    if chance.random() < 0.6:
        widget["color"] = chance.choice(COLOURS)
    if is_powerline:
        widget["backgroundColor"] = chance.choice(BACKGROUNDS)
    return widget


def random_layout(chance):
    is_powerline = chance.random() < 0.5
    lines = []
    for _ in range(chance.randint(1, 3)):
        line = [random_widget(chance, is_powerline) for _ in range(chance.randint(1, 7))]
        line[chance.randint(0, len(line)) : 0] = [{"id": "1", "type": "model", "backgroundColor": "bgRed"}]
        if chance.random() < 0.3:
            line += [{"id": "1", "type": "flex-separator"}, {"id": "1", "type": "version", "backgroundColor": "bgRed"}]
        lines.append(line)
    settings = {"lines": lines, "colorLevel": chance.choice([2, 3]), "minimalistMode": chance.random() < 0.2}
    if not is_powerline:
        spacing = {"defaultPadding": chance.choice(["", " "]), "defaultPaddingSide": chance.choice(["both", "left"])}
        return settings | spacing | chance.choice([{}, {}, {"defaultSeparator": chance.choice("|,·")}])
    arrows = chance.choice([["\ue0b0"], ["\ue0b4"], ["\ue0b0", "\ue0b2"]])
    powerline = {
        "enabled": True,
        "theme": chance.choice([*colours._THEMES, *["custom"] * 6]),
        "separators": arrows,
        "separatorInvertBackground": [arrow == "\ue0b2" for arrow in arrows],
        "startCaps": chance.choice([[], ["\ue0b6"], ["\ue0b2", "\ue0b6"]]),
        "endCaps": chance.choice([[], ["\ue0b4"], ["\ue0b0", "\ue0b4"]]),
        "continueThemeAcrossLines": chance.random() < 0.5,
    }
    return settings | {"defaultPadding": " ", "powerline": powerline}


@pytest.mark.parametrize("seed", range(40))
def test_a_random_layout_has_the_same_text_order_and_blocks(home, sent, seed):
    settings = random_layout(random.Random(seed))
    theirs, ours, notes = both(home, settings, sent)
    if EMPTY in str(settings) and "shows nothing, the gap" in notes:
        assert [words(row) for row in ours] == [words(row) for row in theirs]
        return
    if "before a flex-separator" not in notes:
        assert list(map(plain, ours)) == list(map(plain, theirs))
    if "powerline" in settings:
        for their_row, our_row in zip(theirs, ours, strict=True):
            letters = [[cell for cell in row if cell.character != " "] for row in (their_row, our_row)]
            if "hard to read" in notes:
                letters = [[cell._replace(ink=None) for cell in row] for row in letters]
            assert letters[1] == letters[0]
