"""Each segment's exact text, the themes, and fitting to a width."""

import json
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import tools
from support.payloads import DAY, HOUR, payload, window
from wcwidth import wcswidth

from nazar_statusline.line import registry
from nazar_statusline.line.paint.themes import GLYPHS, THEMES
from nazar_statusline.options.model import Options
from nazar_statusline.sessions import sample

ESCAPES = re.compile(r"\x1b\[[0-9;]*m|\x1b\]8;;[^\a]*\a")
SOON = int(time.time()) + 3 * HOUR
CLOCK = time.strftime("%H:%M", time.gmtime(SOON))


def everything(tokens=132_000, turn="b"):
    return payload(tokens, turn, window=400_000) | {
        "session_name": "checkout bug",
        "version": "2.1.358",
        "effort": {"level": "high"},
        "thinking": {"enabled": True},
        "fast_mode": True,
        "vim": {"mode": "NORMAL"},
        "agent": {"name": "reviewer"},
        "output_style": {"name": "Explanatory"},
        "workspace": {
            "current_dir": "/nowhere/shop",
            "repo": {"owner": "example", "name": "shop"},
            "added_dirs": ["/a"],
        },
        "worktree": {"name": "hotfix", "branch": "fix/checkout"},
        "pr": {"number": 128, "url": "https://example.com/128", "review_state": "approved"},
        "cost": {
            "total_cost_usd": 1.239,
            "total_duration_ms": 4_320_000,
            "total_lines_added": 156,
            "total_lines_removed": 23,
        },
        "prompt_cache": {"warm": True, "ttl": "1h", "expires_at": SOON, "hit_ratio": 0.9}
        | {"recache_tokens_if_cold": 132_000, "last_miss_cause": "ttl_expired"},
        "rate_limits": {
            "five_hour": window(45, 4 * HOUR + 15),
            "seven_day": window(41, 4 * DAY),
            "spend_limit": {"used_percentage": 112},
        },
    }


EXACT = {
    "context": "(132k/400k, 33%)",
    "context:bar": "███░░░░░░░ 33% 132k/400k",
    "context:percent": "33%",
    "context:tokens": "132k",
    "context:tokens window": "132k/400k",
    "context:left": "67% left",
    "context:tokens left": "268k left",
    "5h:plain left": "5h 55% left",
    "path": "/nowhere/shop",
    "cache:cost": f"cache until {CLOCK}, a miss re-reads 132k, last miss: ttl expired",
    "delta": "▲+32k",
    "trend": "█▁▅",
    "forecast:always": "~235k left",
    "compactions": "⟲1",
    "quota": "5h 45% | 7d 41% | spend 112%",
    "5h:bar countdown": "5h ██░░░ 45% resets in 4h",
    "5h:pace": "5h 45% out in ~1h13m",
    "7d:countdown": "7d 41% resets in 4d",
    "spend": "spend 112%",
    "model": "Opus",
    "effort": "high",
    "thinking": "thinking",
    "fast": "fast",
    "folder": "shop",
    "repo": "example/shop",
    "branch": "fix/checkout",
    "worktree": "worktree hotfix",
    "pr": "PR #128 approved",
    "cost": "$1.24",
    "duration": "1h12m",
    "lines": "+156 -23",
    "cache": f"cache until {CLOCK}, 90% hits",
    "session": "checkout bug",
    "agent": "agent reviewer",
    "vim": "NORMAL",
    "style": "style Explanatory",
    "version": "v2.1.358",
    "text:at: work": "at: work",
    "field:prompt_cache.ttl": "1h",
    "field:workspace.added_dirs.0": "/a",
}


TESTED_ELSEWHERE = {
    "account",
    "cause",
    "changes",
    "cold",
    "command",
    "fill",
    "git",
    "today",
    "todo",
    "tokens",
    "waiting",
}


def drawn(home, entry, sent, **env):
    home.options(f"rows = [[{json.dumps(entry)}]]")
    return home.line(sent, **env)


@pytest.mark.parametrize("entry", EXACT)
def test_each_segment(home, entry):
    home.lines([everything(160_000, "first"), everything(100_000, "a")])
    assert drawn(home, entry, everything()) == EXACT[entry]


def test_every_segment_is_tested_listed_and_silent_without_data(home):
    names = [segment.name for segment in registry.everything()]
    assert set(names) == {entry.partition(":")[0] for entry in EXACT} | TESTED_ELSEWHERE
    assert [row.split()[0] for row in home.run("segments").splitlines()[1 : len(names) + 1]] == names
    home.options(f"rows = [{json.dumps([entry for entry in EXACT if not entry.startswith('text')])}]")
    assert home.line({}) == "context ?"


def test_clock_time_cold_cache_and_links(home):
    assert (
        drawn(home, "5h:clock", {"rate_limits": {"five_hour": {"used_percentage": 5, "resets_at": SOON}}})
        == f"5h 5% until {CLOCK}"
    )
    assert drawn(home, "cache", {"prompt_cache": {"warm": True, "expires_at": 1}}) == "cache cold"
    request = {"number": 5, "kind": "mr", "url": "https://example.com/5"}
    assert drawn(home, "pr", {"pr": request}, NO_COLOR="") == "\x1b]8;;https://example.com/5\aMR !5\x1b]8;;\a"
    assert drawn(home, "pr", {"pr": request | {"url": "https://example.com/\a\x1b[2J"}}, NO_COLOR="") == "MR !5"


def test_the_branch_comes_from_gits_files(home):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return home.process([tools.program("git"), "-C", "shop", *identity, *arguments]).stdout.decode()

    def branch(folder):
        return drawn(home, "branch", {"cwd": str(home.path / folder)})

    home.write("shop/deep/down/file", "")
    (
        git("init", "-b", "fix/größe"),
        git("commit", "--allow-empty", "-m", "first"),
        git("worktree", "add", "../linked", "-b", "other"),
    )
    assert [branch("shop/deep/down"), branch("linked")] == ["fix/größe", "other"]
    git("checkout", "--detach")
    assert branch("shop") == git("rev-parse", "HEAD")[:7]
    for head, expected in [
        ("ref: refs/heads/.invalid", "context ?"),
        ("garbage", "context ?"),
        ("ref: refs/heads/a\x1bb", "ab"),
    ]:
        home.write("shop/.git/HEAD", head)
        assert branch("shop") == expected


def test_the_full_preset(home):
    home.options('preset = "full"')
    assert home.lines([everything(100_000, "a"), everything()])[1].split("\n") == [
        "shop | fix/checkout | PR #128 approved | Opus | high | $1.24",
        f"███░░░░░░░ 33% 132k/400k ▲+32k ▁█ ~235k left | cache until {CLOCK}, 90% hits"
        " | 5h 45% out in ~1h13m, resets in 4h | 7d 41% resets in 4d | spend 112%",
    ]


def test_themes_differ_and_the_ascii_set_is_ascii(home):
    def preview(**values):
        options = Options(values)
        return "\n".join(sample.line(one, options, None) for one in sample.telling_states(options, SOON).values())

    assert len({preview(theme=theme) for theme in THEMES}) == len(THEMES)
    for preset in ("context", "minimal", "full", "dev"):
        assert preview(preset=preset, glyphs="ascii", theme="powerline").isascii()
    assert home.run("preview", "--preset", "dev", "--glyphs", "ascii", "--theme", "powerline", NO_COLOR="").isascii()


def test_thresholds_in_tokens_and_a_separator(home):
    home.options('thresholds = [5, "100k", 90]\nseparator = " / "\nrows = [["context", "effort"]]')
    assert home.line(everything(), NO_COLOR="") == "\x1b[38;5;208m(132k/400k, 33%)\x1b[0m / high"


@pytest.mark.parametrize(
    ("columns", "line"),
    [
        ("", "Opus (132k/400k, 33%) ▲+32k ▁█ | 5h 45% | 7d 41% | spend 112%"),
        ("60", "Opus 33% ▲+32k ▁█ | 5h 45% | 7d 41% | spend 112%"),
        ("44", "Opus 33% | 5h 45% | 7d 41% | spend 112%"),
        ("30", "33% | 5h 45% | spend 112%"),
        ("10", "33%"),
    ],
)
def test_a_row_is_shortened_then_loses_whole_segments(home, columns, line):
    assert home.lines([everything(100_000, "a"), everything()], COLUMNS=columns)[1] == line


def test_padding_takes_from_both_sides(home):
    home.write(home.settings, {"statusLine": {"padding": 7}})
    assert home.line(everything(), COLUMNS="44") == "33% | 5h 45% | spend 112%"


names = st.text(st.characters() | st.sampled_from("日本語😀é\u0301\ufe0f\u200d❤🇩🇪"), max_size=40)


styles = st.fixed_dictionaries(
    {"segment": st.sampled_from([*EXACT, "git", "changes", "todo", "command:日本語 \t"])},
    optional={
        "color": st.sampled_from(["red", 208, "#ff8800"]),
        "background": st.sampled_from(["blue", 0]),
        "bold": st.booleans(),
        "label": st.sampled_from(["", "ctx", "日本"]),
        "max_width": st.integers(1, 30),
        "priority": st.integers(0, 98),
        "join": st.booleans(),
    },
)


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from([*EXACT, "fill"]) | st.just("fill") | styles, max_size=14),
    st.integers(30, 160),
    st.sampled_from(list(THEMES)),
    st.sampled_from(list(GLYPHS)),
    st.tuples(names, names, names),
)
def test_no_row_is_wider_than_allowed_and_the_percentage_stays(row, columns, theme, glyphs, texts):
    options = Options({"rows": [[*row, "context"]], "theme": theme, "glyphs": glyphs})
    sent = everything() | {
        "model": {"display_name": texts[0]},
        "session_name": texts[1],
        "workspace": {"current_dir": texts[2]},
    }
    visible = ESCAPES.sub("", sample.line(sample.Replay(options).turn(sent, time.time()).figures(), options, columns))
    assert 0 < wcswidth(visible) <= columns - 4
    # Another context segment ranks as high as the last one, and may take its place.
    unranked = [entry if isinstance(entry, str) else entry["segment"] for entry in row if "priority" not in entry]
    assert "33%" in visible or any(segment.startswith("context:") for segment in unranked)
    is_last_kept = not any(segment.startswith("context") for segment in unranked)
    if "fill" in row and is_last_kept and "".join(texts).isascii():
        assert wcswidth(visible) == columns - 4


STYLED = '{ segment = "context:percent", color = "#ff8800", background = "blue", bold = true, label = "ctx" }'


@pytest.mark.parametrize(
    ("tokens", "terminal", "codes"),
    [
        (100_000, {"COLORTERM": "truecolor"}, "1;38;2;255;136;0;44"),
        (100_000, {"TERM": "xterm-256color"}, "1;38;5;208;44"),
        (100_000, {"TERM": "linux"}, "1;93;44"),
        (950_000, {}, "1;31;44"),
    ],
)
def test_a_style_is_reduced_to_the_terminal_and_a_warning_shows_through(home, tokens, terminal, codes):
    home.options(f"rows = [[{STYLED}]]")
    assert home.line(payload(tokens), NO_COLOR="", **terminal) == f"\x1b[{codes}mctx {tokens // 10_000}%\x1b[0m"


def test_fill_join_max_width_path_and_account(home):
    row = '["path", { segment = "session", max_width = 8, join = true }, "fill", "account"]'
    home.options(f'rows = [{row}]\naccounts = {{ "~/.claude" = "home" }}')
    sent = payload(cwd=f"{home.path}/work/shop/api", session_name="checkout bug")
    assert home.line(sent, COLUMNS="34") == "~/w/shop/api checkou…     home"
    assert home.line(sent, CLAUDE_CONFIG_DIR=f"{home.path}/.claude-work") == "~/w/shop/api checkou… | work"


def test_only_the_shared_row_is_halved(home):
    home.options('show = "before"\nrows = [["model", "context"], ["model", "context"]]')
    assert home.line(payload(), COLUMNS="34", CCT_WRAP="echo mine") == "Opus (132k/1M, 13%)\nOpus 13% | mine"


def test_preview_shows_the_telling_states_and_writes_nothing(home):
    assert home.run("preview", "--width", 100).splitlines() == [
        "calm",
        "  Opus (132k/400k, 33%) ▲+3.4k ▁▂▄██ | 5h 22% | 7d 41%",
        "nearly full",
        "  Opus (349k/400k, 87%) ▲+38k Read schema.sql ▁▂▄▅█ ~18k left | 5h 22% | 7d 41%",
        "compacted",
        "  Opus (42k/400k, 10%) ⟲A -326k ▆▆▆▇██▁ | 5h 22% | 7d 41%",
        "quota low",
        "  Opus (132k/400k, 33%) ▲+3.4k ▁▂▄██ | 5h 91% out in ~26m, resets in 42m | 7d 64%",
    ]
    assert home.files() == {}
