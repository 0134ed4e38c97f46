"""statusline.toml and the config command."""

import json
import tomllib

import jsonschema
import pytest
from support.payloads import payload

LINE = "Opus (132k/1M, 13%)"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('# mine\ntheme = "drak"', "line 2: theme: 'drak' is not one of default, dark"),
        ("\n\nsprak_width = 3", "line 3: sprak_width: no such option (did you mean spark_width?)"),
        ('rows = [["modle"]]', "line 1: rows: 'modle' is no segment (did you mean model?)"),
        ('[guard]\ncontext_message = "{nope}"', "line 2: guard.context_message"),
        ("preset =\u00a0'full'", "line 1, column 9): \"preset =\\xa0'full'\""),
        ('preset = "full"'.encode("utf-16"), "UTF-16"),
        ("#" * 70_000, "larger than 64 KiB"),
        ("".join(f"k{number} = 1\n" for number in range(6000)), "line 1: k0: no such option"),
        ("a." * 30_000 + "a = 1", "more than 100 dots"),
        ('rows = [[{ segment = "model", colour = "red" }]]', "did you mean color?"),
        ('rows = [[{ segment = "model", color = 256 }]]', "256 is no colour"),
    ],
    ids=range(11),
)
def test_a_mistake_is_marked_and_doctor_names_it(installed, text, named):
    installed.options(text)
    assert installed.lines([payload()] * 2) == [LINE + " | !options: run doctor"] * 2
    assert named in installed.json("doctor")["faults"][0]["problem"]


def test_a_mistaken_key_costs_only_itself(home):
    home.options('preset = "minimal"\ntheme = 3')
    assert home.line(payload()) == "Opus · !options: run doctor"


def test_an_edit_applies_at_once_and_a_variable_outranks_it(installed):
    for word in ("one", "two"):
        installed.options(f'\ufeffcolor = true\r\nrows = [["text:{word}", "context"]]\r\n')
        assert installed.line(payload()) == f"{word} | (132k/1M, 13%)"


def test_set_keeps_comments_line_ends_and_a_link(home):
    target = home.write(
        "dotfiles/options.toml", '\ufeff# mine\r\ntheme = "dark"  # at night\r\n\r\n[guard]\r\nquota = [80]\r\n'
    )
    home.nazar.mkdir()
    (home.nazar / "statusline.toml").symlink_to(target)
    for key, value in [("theme", "light"), ("separator", "1"), ("guard.quota", "[70, 95]"), ("window", "300k")]:
        home.run("config", "set", key, value)
    text = target.read_bytes().decode()
    assert text.startswith('\ufeff# mine\r\ntheme = "light"  # at night\r\n')
    assert text.count("\n") == text.count("\r\n")
    assert tomllib.loads(text[1:]) == {
        "theme": "light",
        "separator": "1",
        "window": "300k",
        "guard": {"quota": [70, 95]},
    }
    assert [home.run("config", "get", key) for key in ("theme", "window", "reserve")] == [
        "light\n",
        "300000\n",
        "33000\n",
    ]


@pytest.mark.parametrize(
    ("key", "value", "told"),
    [
        ("preset", "huge", "context, minimal, full"),
        ("colour", "true", "did you mean color?"),
        ("spark_width", "-1", "0 to 64"),
        ("rows", '[[{"segment": "git"}]]', "is not TOML"),
        ("rows", "[[model, context]]", "Texts need quotes"),
    ],
)
def test_set_refuses_a_bad_value_with_the_valid_ones(home, key, value, told):
    assert told in home.run("config", "set", key, value, code=1)
    assert home.files() == {}


def test_unset_and_styled_rows_survive_show(home):
    home.run("config", "set", "rows", '[["model", { segment = "context", color = "#f80", label = "a \\"b\\"" }]]')
    home.options(home.run("config", "show"))
    assert home.line(payload()) == 'Opus a "b" (132k/1M, 13%)'
    home.run("config", "unset", "rows")
    assert home.line(payload()) == LINE
    assert "did you mean rows?" in home.run("config", "unset", "rowz", code=1)


def test_set_leaves_a_broken_file_alone(home):
    home.options("theme = ")
    assert "config edit" in home.run("config", "set", "theme", "dark", code=1)
    assert (home.nazar / "statusline.toml").read_text() == "theme = "


def test_edit_checks_what_the_editor_saved(home):
    assert "line 3: theme" in home.run("config", "edit", code=1, EDITOR="""sh -c 'echo "theme = 1" >> "$0"'""")
    assert home.run("config", "path") == f"{home.nazar}/statusline.toml\n"


def test_show_prints_a_file_that_the_schema_and_the_line_accept(home):
    shown, schema = home.run("config", "show"), json.loads(home.run("config", "schema"))
    jsonschema.validate(tomllib.loads(shown) | {"rows": [["5h:bar clock", "text:hi"]]}, schema)
    home.options(shown)
    assert home.line(payload()) == LINE
    for wrong in ({"theme": "drak"}, {"rows": [["modle"]]}, {"guard": {"extra": 1}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, schema)


@pytest.mark.parametrize(
    ("key", "written", "understood"),
    [("theme", "DARK", "dark"), ("history_days", "365", "365"), ("pause_at_7d", "90%", "90")],
)
def test_a_value_whose_meaning_is_plain_is_understood(home, key, written, understood):
    home.options(f'{key} = "{written}"')
    assert home.run("config", "get", key) == understood + "\n"
    assert home.json("status")["warnings"] == []
