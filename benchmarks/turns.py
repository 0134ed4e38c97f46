"""Whole turns in the real client, against a stand-in API that answers at once: with the line alone, and with more."""

import os
import random
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

from support.client import Client
from support.home import Home, eventually

_TURNS, _WARM_UP, _TOOL_CALLS = 40, 3, 3
_ALONE, _PLUGGED = "The line alone", "With the plugin, the pause and the cold check"
_SETUPS: dict[str, list[tuple[str, ...]]] = {
    _ALONE: [],
    "With the plugin": [("plugin", "install")],
    _PLUGGED: [
        ("plugin", "install"),
        ("config", "set", "confirm_cold_from", "100000"),
        ("config", "set", "pause_at_5h", "90"),
    ],
    "With the guard": [("guard", "install")],
}


def _turn(client: Client, number: int) -> tuple[float, float]:
    """The seconds from Enter to the turn's first request, and from there to its last."""
    requests_before = len(client.api.arrivals)
    client.type(f"prompt {number}", *(20_000 + 100 * number + step for step in range(_TOOL_CALLS + 1)))
    client.until_idle()
    pressed = time.time()
    client.terminal.keys("Enter")
    eventually(lambda: not client.api.script)
    client.until_idle()
    first, *_, last = client.api.arrivals[requests_before:]
    return first - pressed, last - first


def report(scratch: Path, binary: Path) -> None:
    os.environ["TESTS_CLIENT"] = str(binary)
    clients, order = {}, random.Random(0)
    seconds: dict[str, list[tuple[float, float]]] = {name: [] for name in _SETUPS}
    with ExitStack() as running:
        for place, (name, commands) in enumerate(_SETUPS.items()):
            home = Home(scratch / f"homes/turns-{place}")
            home.install()
            clients[name] = client = running.enter_context(Client(home))
            for command in commands:
                home.run(*command)
            client.api.seconds = 0
            client.start()
        for number in range(_WARM_UP + _TURNS):
            for name in order.sample(list(clients), len(clients)):
                taken = _turn(clients[name], number)
                if number >= _WARM_UP:
                    seconds[name].append(taken)
        # A plugin that had not loaded would cost nothing.
        for name, commands in _SETUPS.items():
            if ("plugin", "install") in commands:
                clients[name].send("/nazar")
                clients[name].terminal.wait_for("tokens in the context")
    print("| Median ms | Enter to the first request | Each tool call | The whole turn | × the line alone |")
    print("|---|--:|--:|--:|--:|")
    alone = statistics.median(map(sum, seconds[_ALONE]))
    for name, turns in seconds.items():
        prompt = statistics.median(to_first for to_first, _ in turns)
        tools = statistics.median(to_last for _, to_last in turns)
        whole = statistics.median(map(sum, turns))
        times = " | ".join(f"{1000 * taken:.0f}" for taken in (prompt, tools / _TOOL_CALLS, whole))
        print(f"| {name} | {times} | {whole / alone:.2f} |")
