"""Each way of installing, from outside the checkout. These tests fetch the dependencies."""

import shutil
import sys

import pytest
from support import tools
from support.fetching import copy_of_the_checkout, fetching, succeed
from support.home import SCRIPTS, Home
from support.payloads import payload

from nazar_statusline import __version__

pytestmark = pytest.mark.slow

LINE = "Opus (132k/1M, 13%) ▲+3.4k ▁█"


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    home = fetching(Home(tmp_path_factory.mktemp("sources") / "home"))
    clone = copy_of_the_checkout(home.path / "clone")
    git = [tools.program("git"), "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "all"]):
        succeed(home, *git, *command)
    succeed(home, f"{SCRIPTS}/uv", "build", clone, "--out-dir", "dist")
    return {"path": clone, "wheel": next(home.path.glob("dist/*.whl")), "git": f"git+{clone.as_uri()}"}


def main_job(home):
    home.command = home.read(home.settings)["statusLine"]["command"]
    assert home.lines([payload(128_600, "a"), payload()])[1] == LINE
    assert not home.error_log.exists()


@pytest.mark.parametrize(
    ("installer", "source", "version"),
    [
        *[("uv", "wheel", version) for version in ("3.11", "3.12", "3.13", "3.14", "3.15")],
        ("uv", "git", "3.15"),
        ("uv", "path", "3.13"),
        *[("pipx", source, version) for source, version in (("path", "3.11"), ("wheel", "3.12"), ("git", "3.13"))],
    ],
)
def test_uv_and_pipx(home, sources, installer, source, version):
    python = f"{tools.from_variable('TESTS_PYTHONS')}/{version}/bin/python"
    command = ["uv", "tool", "install"] if installer == "uv" else ["pipx", "install"]
    succeed(fetching(home), *command, "--python", python, sources[source])
    home.program = home.path / ".local/bin/nazar-statusline"
    assert "warning" not in succeed(home, home.program, "install")
    main_job(home)
    assert home.json("doctor")["ok"]
    assert home.run("report", "--demo") == "Wrote nazar-report.html\n"


def test_the_readmes_command_then_an_upgrade_in_place(home):
    clone = copy_of_the_checkout(fetching(home).path / "clone")
    assert "warning" not in succeed(home, sys._base_executable, clone / "install.py")
    main_job(home)

    for name, old, new in [("__init__.py", __version__, "99.0"), ("line/paint/themes.py", "▲", "↑")]:
        source = clone / "src/nazar_statusline" / name
        source.write_text(source.read_text().replace(old, new))
    succeed(home, home.nazar / "venv/bin/pip", "install", "--upgrade", clone)
    shutil.rmtree(clone)
    assert home.lines([payload()] * 2) == [LINE.replace("▲", "↑")] * 2
    assert succeed(home, home.path / ".local/bin/nazar-statusline", "--version") == "nazar-statusline 99.0\n"
