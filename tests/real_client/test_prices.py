"""Our table against the client's own cost."""

import json
import shutil

import pytest

from nazar_statusline.core.price_table import RATES

USUAL = {
    "input_tokens": 1000,
    "output_tokens": 700,
    "cache_creation_input_tokens": 5000,
    "cache_creation": {"ephemeral_5m_input_tokens": 2000, "ephemeral_1h_input_tokens": 3000},
    "cache_read_input_tokens": 50_000,
    "server_tool_use": {"web_search_requests": 2},
}
SURCHARGED = USUAL | {"cache_read_input_tokens": 250_000, "speed": "fast", "inference_geo": "us"}


@pytest.mark.parametrize("usage", [USUAL, SURCHARGED], ids=["plain", "long, fast and in the US"])
def test_our_price_is_the_clients_cost_for_each_model(home, client, usage):
    home.env["CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP"] = "1"
    client.api.seconds = 0
    client.api.usage = usage
    stated = {}
    for model in (name for name in RATES if name.startswith("claude")):
        done = client.headless("hello", 1000, arguments=["--model", model, "--output-format", "json"])
        stated[model] = json.loads(done.stdout)["total_cost_usd"]
    assert {row["key"]: row["costUsd"] for row in home.json("usage", "--by", "model")} == pytest.approx(stated)

    shutil.rmtree(home.nazar)
    for path in home.path.glob(".claude/projects/*/*.jsonl"):
        path.write_text("".join(line for line in path.read_text().splitlines(True) if '"cost-state"' not in line))
    assert {row["key"]: row["costUsd"] for row in home.json("usage", "--by", "model")} == pytest.approx(stated)
