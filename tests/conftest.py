import os
import shutil
import signal
import sys
import sysconfig
import tempfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, settings
from support import isolation
from support.client import Client
from support.home import Home
from support.windows import WindowsHome

import nazar_statusline

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--kill-renders", type=int, help="renders for the kill harness: 40, or 200 with --slow")
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        slow = [item for item in items if item.get_closest_marker("slow") or "client" in item.fixturenames]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]


def pytest_configure(config):
    config.option.kill_renders = config.option.kill_renders or (200 if config.option.slow else 40)
    scratch = tempfile.TemporaryDirectory(prefix="nazar-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(scratch.cleanup)
    isolation.move_home(os.environ, scratch.name)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in a background job it is ignored, by children too
    sys.addaudithook(isolation.audit)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def installed(home):
    if sys.platform == "win32" or isinstance(home, WindowsHome):
        home.install()
    else:
        home.copy_an_installation()
    return home


@pytest.fixture
def client(home):
    with Client(home) as offline_client:
        yield offline_client


@pytest.fixture
def plugged(installed, client):
    assert "The plugin is installed" in installed.run("plugin", "install")
    return installed


@pytest.fixture
def copy(home):
    """A package and an interpreter that a test may destroy."""
    folder = home.path / "environment"
    shutil.copytree(Path(nazar_statusline.__file__).parent, folder / "nazar_statusline")
    (folder / "msgspec").symlink_to(Path(msgspec.__file__).parent)  # a render takes it from beside the package
    (folder / "python").symlink_to(os.path.realpath(sys.executable))
    home.program = home.write("program", f'#!/bin/sh\nexec {folder}/python -m nazar_statusline "$@"')
    home.program.chmod(0o755)
    home.env["PYTHONPATH"] = os.pathsep.join([str(folder), sysconfig.get_path("purelib")])
    return folder
