"""Both ways of setting up, from an empty home to the line, /nazar and an alert, and the surfaces without a line."""

import json
import sys

import pytest
from support.client import Client
from support.fetching import copy_of_the_checkout, fetching, succeed
from support.home import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def clone(home):
    """The repository, and the wheels that its installer needs, as the client runs where there is no network."""
    folder = copy_of_the_checkout(home.path / "clone")
    wheels = home.path / "wheels"
    succeed(fetching(home), sys._base_executable, "-m", "pip", "download", "--dest", wheels, folder, "hatchling")
    home.env = {name: value for name, value in home.env.items() if not name.startswith("PIP_")}
    home.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
    return folder


def assert_the_line_the_pane_and_an_alert(client):
    client.api.quota["5h"] = 0.91, client.api.quota["5h"][1]
    client.prompt("hello", 20_000)
    client.terminal.wait_for("(20k/400k, 5%)")
    client.terminal.wait_for("The 5h quota is 91% used")
    client.send("/nazar")
    client.terminal.wait_for("20k tokens in the context")


def test_one_command_from_a_terminal(home, clone):
    original = home.write(home.settings, '{"model": "sonnet"}').read_bytes()
    with Client(home) as client:
        succeed(home, sys._base_executable, clone / "install.py")
        client.start()
        assert_the_line_the_pane_and_an_alert(client)
        succeed(home, home.nazar / "venv/bin/nazar-statusline", "uninstall")
    assert home.settings.read_bytes() == original


def offer_to_set_up(client, clone):
    client.start(renders=False)
    client.send(f"/plugin install nazar-statusline --marketplace {clone}")
    client.terminal.wait_for("marketplace?")
    client.terminal.keys("y")
    eventually(lambda: client.terminal.keys("Enter") or "to set up" in client.terminal.screen())
    client.until_idle()
    client.send("/nazar")
    client.terminal.wait_for("Set up (Enter)")
    client.until_idle()


def test_from_inside_with_nothing_sent_to_the_model_and_again_after_a_failure(home, clone):
    (home.path / "wheels").rename(home.path / "away")
    with Client(home) as client:
        offer_to_set_up(client, clone)
        before = home.settings.read_bytes()
        client.terminal.keys("Enter")
        client.terminal.wait_for("Try again", 120)
        assert home.settings.read_bytes() == before
        (home.path / "away").rename(home.path / "wheels")
        client.until_idle()
        client.terminal.keys("Enter")
        client.terminal.wait_for("Set up. Esc closes this", 180)
        assert client.api.requests == []
        client.terminal.keys("Escape")
        client.until_idle()
        assert_the_line_the_pane_and_an_alert(client)
        assert "Installed in" not in json.dumps(client.api.requests)


def test_with_no_python_it_says_what_to_do(home, client):
    for name in ("python", "python3"):
        home.write(f"bin/{name}", "#!/bin/sh\nexit 127").chmod(0o755)
    offer_to_set_up(client, copy_of_the_checkout(home.path / "clone"))
    client.terminal.keys("Enter")
    client.terminal.wait_for("Install Python 3.9 or later")


def text_of(tree):
    if isinstance(tree, dict):
        return text_of(tree.get("children", []))
    return tree if isinstance(tree, str) else "".join(map(text_of, tree))


@pytest.mark.parametrize("surface", ["desktop", "vscode", "mobile"])
def test_a_surface_without_a_status_line_gets_ours_and_the_pane(plugged, client, surface):
    band = client.band_in(surface, 132_000)
    assert text_of(band) == "Sonnet 5.6 (132k/400k, 33%) | 5h 22% | 7d 41%"
    assert '"color": "#' in json.dumps(band)
    assert "\\u001b" not in json.dumps(band)
    assert "132k tokens in the context" in text_of(client.pane)


def test_the_terminal_has_the_line_once(plugged, client):
    client.start()
    client.prompt("hello", 132_000)
    assert client.terminal.screen().count("132k/400k") == 1
