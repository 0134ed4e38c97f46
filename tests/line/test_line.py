"""The default line: fill, delta, trend, colours."""

import pytest
from support.payloads import payload, recording, window

RECORDED = {
    "turns-compact-clear": [
        "Sonnet 5.6",
        "Sonnet 5.6 (21k/400k, 5%) | 5h 23% | 7d 41%",
        "Sonnet 5.6 (22k/400k, 6%) ▲+1k ▁█ | 5h 24% | 7d 41%",
        "Sonnet 5.6 (23.1k/400k, 6%) ▲+2.1k ▁█ | 5h 24% | 7d 41%",
        "Sonnet 5.6 (24.4k/400k, 6%) ▲+3.4k ▁█ | 5h 24% | 7d 41%",
        "Sonnet 5.6 (24.4k/400k, 6%) ▲+3.4k ▁█ | 5h 24% | 7d 41%",
        "Sonnet 5.6 (24.4k/400k, 6%) ▲+3.4k ▁█ | 5h 24% | 7d 41%",
        "Sonnet 5.6 (60k/400k, 15%) ▲+35.6k ▁▂█ | 5h 25% | 7d 41%",
        "Sonnet 5.6 (132k/400k, 33%) ▲+108k ▁▁█ | 5h 25% | 7d 41%",
        "Sonnet 5.6 (132k/400k, 33%) ▲+108k ▁▁█ | 5h 25% | 7d 41%",
        "Sonnet 5.6 (38k/400k, 10%) ⟲ -94k ▁▁█▂ | 5h 27% | 7d 41%",
        "Sonnet 5.6 (41.4k/400k, 10%) ▲+3.4k ▁▁█▂▂ | 5h 28% | 7d 41%",
        "Sonnet 5.6 | 5h 28% | 7d 41%",
        "Sonnet 5.6 (18k/400k, 5%) | 5h 29% | 7d 41%",
    ],
    "auto-compact-400k": [
        "Opus 5.6",
        "Opus 5.6 (100k/400k, 25%) | 5h 23% | 7d 41%",
        "Opus 5.6 (160k/400k, 40%) ▲+60k ▁█ | 5h 24% | 7d 41%",
        "Opus 5.6 (220k/400k, 55%) ▲+60k ▁▅█ | 5h 25% | 7d 41%",
        "Opus 5.6 (280k/400k, 70%) ▲+60k ▁▃▆█ | 5h 27% | 7d 41%",
        "Opus 5.6 (340k/400k, 85%) ▲+60k ▁▃▅▆█ ~27k left | 5h 28% | 7d 41%",
        "Opus 5.6 (370k/400k, 93%) ▲+30k ▁▃▄▆▇█ ~0 left | 5h 29% | 7d 41%",
        "Opus 5.6 (370k/400k, 93%) ▲+30k ▁▃▄▆▇█ | 5h 31% | 7d 41%",
        "Opus 5.6 (45k/400k, 11%) ⟲ -325k ▂▃▅▆▇█▁ | 5h 31% | 7d 41%",
        "Opus 5.6 (52k/400k, 13%) ▲+7k ▂▃▅▆▇█▁▁ | 5h 32% | 7d 41%",
    ],
    "window-200k": [
        "Sonnet 5.6",
        "Sonnet 5.6 (50k/200k, 25%) | 5h 23% | 7d 41%",
        "Sonnet 5.6 (80k/200k, 40%) ▲+30k ▁█ | 5h 24% | 7d 41%",
        "Sonnet 5.6 (110k/200k, 55%) ▲+30k ▁▅█ | 5h 25% | 7d 41%",
        "Sonnet 5.6 (140k/200k, 70%) ▲+30k ▁▃▆█ ~27k left | 5h 27% | 7d 41%",
        "Sonnet 5.6 (168k/200k, 84%) ▲+28k ▁▃▅▆█ ~0 left | 5h 28% | 7d 41%",
        "Sonnet 5.6 (168k/200k, 84%) ▲+28k ▁▃▅▆█ | 5h 29% | 7d 41%",
        "Sonnet 5.6 (30k/200k, 15%) ⟲ -138k ▂▄▅▇█▁ | 5h 29% | 7d 41%",
    ],
}


@pytest.mark.parametrize("name", RECORDED)
def test_recordings(installed, name):
    assert installed.lines(recording(name)) == RECORDED[name]
    assert not installed.error_log.exists()


def test_the_context_preset(home):
    quota = {"five_hour": window(22), "seven_day": window(41)}
    home.lines(payload(tokens, str(tokens)) for tokens in (100_000, 110_000, 128_600))
    lines = home.lines(payload(tokens, "last", rate_limits=quota) for tokens in (130_000, *[132_000] * 10))
    assert set(lines[1:]) == {"Opus (132k/1M, 13%) ▲+3.4k ▁▃▇█ | 5h 22% | 7d 41%"}


def test_the_minimal_preset(home):
    home.options('preset = "minimal"')
    quota = {"five_hour": window(12), "seven_day": window(31)}
    sent = payload(model={"display_name": "Fable 5.1"}, rate_limits=quota)
    assert home.line(sent | {"effort": {"level": "high"}}) == "Fable 5.1 · high · 5h 12% · 7d 31%"
    assert home.line(sent) == "Fable 5.1 · 5h 12% · 7d 31%"


@pytest.mark.parametrize(
    ("tokens", "written"),
    [
        (850, "850"),
        (1000, "1k"),
        (3400, "3.4k"),
        (38_000, "38k"),
        (99_960, "100k"),
        (999_700, "1M"),
        (1_200_000, "1.2M"),
    ],
)
def test_counts(home, tokens, written):
    assert home.line({"context_window": {"total_input_tokens": tokens}}) == f"({written})"


@pytest.mark.parametrize(("percent", "written"), [(28.999999999999996, "29%"), (99.6, "99%"), (0.4, "0%")])
def test_percentages_lose_noise_then_round_down(home, percent, written):
    assert home.line({"context_window": {"used_percentage": percent}}) == f"({written})"


@pytest.mark.parametrize(
    ("percent", "colour"), [(49, "32"), (50, "33"), (69, "33"), (70, "38;5;208"), (89, "38;5;208"), (90, "31")]
)
def test_colour_bands(home, percent, colour):
    assert f"\x1b[{colour}m({percent}0k/1M, {percent}%)\x1b[0m" in home.line(payload(percent * 10_000), NO_COLOR="")


def test_ctx_no_color(home):
    assert home.line(payload(), NO_COLOR="", CTX_NO_COLOR="1") == "Opus (132k/1M, 13%)"


def test_a_small_drop_is_a_delta_and_a_large_one_a_compaction_until_the_next_turn(home):
    sent = [
        payload(400_800, "a"),
        payload(400_000, "b"),
        payload(28_000, "c"),
        payload(29_000, "c"),
        payload(30_000, "d"),
    ]
    assert [line.partition(") ")[2] for line in home.lines(sent)] == [
        "",
        "▼-800 █▁",
        "⟲ -372k ██▁",
        "⟲ -372k ██▁",
        "▲+1k ██▁▁",
    ]


def test_variables_set_the_trend_and_the_smallest_compaction(home):
    sent = [payload(tokens, str(tokens)) for tokens in (10_000, 20_000, 30_000, 29_000)]
    assert home.lines(sent, CTX_SPARK_WIDTH="3", CTX_COMPACT_MIN="1000")[-1] == "Opus (29k/1M, 3%) ⟲ -1k ▁█▇"


def test_without_a_prompt_id_each_changed_count_is_a_turn(home):
    assert (
        home.lines(payload(tokens, None) for tokens in (10_000, 12_000, 12_000))[1:]
        == ["Opus (12k/1M, 1%) ▲+2k ▁█"] * 2
    )


def test_an_empty_frame_holds_the_last_value_dimmed_and_is_no_point(home):
    home.line(payload(90_000, "a"))
    assert home.line(payload(0, "b"), NO_COLOR="") == "Opus \x1b[2m(90k/1M, 9%)\x1b[0m"
    assert home.line(payload(92_000, "b")) == "Opus (92k/1M, 9%) ▲+2k ▁█"


def test_current_usage_outranks_the_total_unless_it_is_zero(home):
    cumulative, zeroed = payload(80_000), payload(0, session="other")
    cumulative["context_window"]["total_input_tokens"] = 330_050
    zeroed["context_window"]["total_input_tokens"] = 50_000
    assert home.lines([cumulative, zeroed]) == ["Opus (80k/1M, 8%)", "Opus (50k/1M, 5%)"]
