"""`config import ccstatusline` and `customize`."""

import json
import tomllib

import pytest
from support.home import eventually
from support.payloads import payload, with_quota
from support.terminal import Terminal

THEIRS = ".config/ccstatusline/settings.json"
LAYOUT = [
    [
        {"type": "model", "color": "brightCyan", "rawValue": True, "bold": True},
        {"type": "separator"},
        {"type": "context-percentage", "color": "hex:FF8800", "backgroundColor": "bgBlue"},
        {"type": "separator"},
        {"type": "free-memory"},
        {"type": "separator"},
        {"type": "custom-text", "customText": 'say "hi"', "merge": True, "color": "ansi256:208"},
        {"type": "custom-command", "commandPath": "touch ran; echo 'mine'", "timeout": 2000, "maxWidth": 20},
        {"type": "flex-separator"},
        {"type": "session-usage", "rawValue": True},
        {"type": "reset-timer"},
    ],
    [],
]


def options(home):
    return tomllib.loads((home.nazar / "statusline.toml").read_text())


@pytest.mark.parametrize(("version", "encoding"), [(3, "utf-8"), (4, "utf-8-sig"), (4, "utf-16")])
def test_the_nearest_layout_with_its_colours_texts_commands_and_alignment(home, version, encoding):
    home.write(THEIRS, json.dumps({"version": version, "lines": LAYOUT}).encode(encoding))
    home.options("# mine\nhistory_days = 400\n")
    before = home.files()
    told = home.run("config", "import", "ccstatusline", "--dry-run")
    assert all(text in told for text in ("left out:\n  free-memory", "\n  touch ran; echo 'mine'", "Ctx Used: 33%"))
    assert home.files() == before
    home.run("config", "import", "ccstatusline")
    assert (home.nazar / "statusline.toml.before-import").read_text() == "# mine\nhistory_days = 400\n"
    assert options(home)["history_days"] == 400
    assert options(home)["rows"][0][:2] == [
        {"segment": "model:short", "color": "bright_cyan", "bold": True},
        {"segment": "context:percent", "label": "Ctx Used:", "color": "#ff8800", "background": "blue", "join": False},
    ]
    drawn = home.line(with_quota(22, 3620), COLUMNS="60")
    assert drawn == 'Opus | Ctx Used: 13% | say "hi"mine         22%Reset: 1h'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"lines": [[]],}', "not valid JSON"),
        ({"version": 5, "lines": []}, "version 5"),
        ({"lines": [[{"id": "1"}]]}, "each have a `type`"),
        ({"lines": [[{"type": "skills"}]]}, "counterpart here: skills"),
        ({"model": "opus"}, "not a settings file of ccstatusline"),
    ],
)
def test_a_bad_file_loses_nothing(home, content, cause):
    path = home.write("theirs.json", content)
    home.options('theme = "dark"')
    before = home.files()
    assert cause in home.run("config", "import", "ccstatusline", path, code=1)
    assert home.files() == before


def test_the_file_named_in_the_previous_command_is_found(home):
    home.write("elsewhere.json", {"version": 4, "lines": [[{"type": "context-length", "rawValue": True}]]})
    home.install("--show", "own", previous="npx ccstatusline --config ~/elsewhere.json")
    home.run("config", "import", "ccstatusline")
    assert home.line(payload()) == "132k"


def press(terminal, *steps):
    """Each step is some keys, and what the screen then shows."""
    for *keys, shown in steps:
        for key in keys:
            before = terminal.tmux("capture-pane", "-p", "-e")
            terminal.keys(key)
            # Keys that come at once can overtake a change of focus.
            eventually(lambda before=before: terminal.tmux("capture-pane", "-p", "-e") != before)
        terminal.wait_for(shown)


def test_add_style_move_remove_and_save_by_keyboard(home):
    home.options('# mine\nrows = [["model", "context"]]  # two\nspark_width = 4\n')
    with Terminal(home, [home.program, "customize"]) as terminal:
        terminal.wait_for("Opus (132k/400k, 33%)")
        press(
            terminal,
            ("a", "Add a segment"),
            ("cost", "Enter", "Opus | $2.64 | (132k"),
            ("Enter", "Enter keeps"),
            ("Down", "purple", "is no colour"),
            ("C-u", "red", "Down", "Down", "Down", "spent", "spent $2.64"),
            ("Enter", 'color "red", label "spent"'),
            ("K", "spent $2.64 | Opus"),
            ("Down", "d", "spent $2.64 | (132k"),
            ("r", "a", "Add a segment"),
            ("5h", "Enter", "5h 22%"),
            ("p", "349k"),
            ("w", "60 columns"),
            ("t", "theme dark"),
            ("s", "· saved"),
        )
    rows = [[{"segment": "cost", "color": "red", "label": "spent"}, "context"], ["5h"]]
    assert options(home) == {"rows": rows, "spark_width": 4, "theme": "dark"}
    assert all(comment in (home.nazar / "statusline.toml").read_text() for comment in ("# mine", "# two"))


@pytest.mark.parametrize(("answer", "saved"), [("y", True), ("n", False)])
def test_leaving_with_changes_asks_first(home, answer, saved):
    with Terminal(home, ["sh", "-c", f"{home.program} customize; echo left $?; sleep 60"]) as terminal:
        terminal.wait_for("Row 1")
        press(terminal, ("t", "not saved"), ("q", "Save your changes"), (answer, "left 0"))
    assert home.run("config", "get", "theme") == ("dark\n" if saved else "default\n")
    assert home.run("config", "get", "rows") == "\n"


def test_one_key_chooses_whose_line_shows(home):
    home.install(previous="echo mine")
    with Terminal(home, [home.program, "customize"]) as terminal:
        terminal.wait_for("Row 1")
        press(terminal, ("o", "not saved"), ("s", "· saved"))
    assert options(home)["show"] != "previous"
    assert "Opus" in home.line(payload())


def test_the_editor_starts_from_a_preset_which_stays_one(home):
    with Terminal(home, [home.program, "customize"]) as terminal:
        terminal.wait_for("preset context")
        press(terminal, ("P", "Start from a preset"), ("End", "Enter", "preset dev"), ("s", "· saved"))
    assert options(home) == {"version": 1, "preset": "dev"}
