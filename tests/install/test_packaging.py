"""Each way of installing, from outside the checkout. These tests fetch the dependencies."""

import os
import platform
import shutil
import sys
from pathlib import Path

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


@pytest.fixture
def stock_mac(home):
    """Its `python3` is 3.9, and no other Python can be found."""
    old = tools.from_variable("TESTS_OLD_PYTHON")
    copy_of_the_checkout(fetching(home).path / "clone")
    (home.path / "bin").mkdir()
    for name, target in {"python3": old, "sh": "/bin/sh"}.items():
        (home.path / "bin" / name).symlink_to(target)
    home.env["PATH"] = str(home.path / "bin")
    # The installer also looks where Homebrew keeps its own.
    script = 'mount -t tmpfs none /usr/local/bin && exec "$@"'
    hidden = *tools.unshare("--map-root-user", "--mount"), "/bin/sh", "-c", f"PATH=/bin; {script}", "sh"
    return lambda *command: succeed(home, *hidden, "env", f"PATH={home.path}/bin", "python3", *command)


def newer_python(version):
    return Path(tools.from_variable("TESTS_PYTHONS"), version)


@pytest.mark.parametrize("place", ["bin/python3.13", ".pyenv/versions/3.13.1/bin/python3"])
def test_python_3_9_uses_a_newer_one_and_purge_removes_all(home, stock_mac, place):
    (home.path / place).parent.mkdir(parents=True, exist_ok=True)
    (home.path / place).symlink_to(newer_python("3.13") / "bin/python3.13")
    assert "Using " in stock_mac("clone/install.py")
    main_job(home)
    succeed(home, home.path / ".local/bin/nazar-statusline", "uninstall", "--purge", "--yes")
    assert not (home.nazar.exists())
    assert list((home.path / ".local/bin").iterdir()) == []


def test_python_3_9_runs_the_tests(home, stock_mac):
    (home.path / "bin/python3.13").symlink_to(newer_python("3.13") / "bin/python3.13")
    home.write("clone/tests/test_version.py", "import sys\ndef test_it():\n    assert sys.version_info >= (3, 13)")
    stock_mac("-m", "venv", "--without-pip", "clone/.venv")
    assert "1 passed" in stock_mac("clone/scripts/test.py", "-n0")


def test_with_no_newer_python_uv_fetches_one(home, stock_mac):
    archive, prefix = home.path / "python.tar.gz", newer_python("3.13")
    succeed(
        home,
        "/bin/sh",
        "-c",
        f"PATH=/bin; tar -C {prefix.parent} --transform 's/^3.13/python/' -cf - 3.13 | gzip -1 > {archive}",
    )
    version = succeed(home, prefix / "bin/python", "-V").split()[1].split(".")
    download = dict(zip(("major", "minor", "patch"), map(int, version), strict=True))
    download |= {
        "name": "cpython",
        "arch": {"family": platform.machine(), "variant": None},
        "os": "linux",
        "libc": "gnu",
    }
    download |= {"prerelease": "", "url": archive.as_uri(), "sha256": None, "variant": None}
    home.env["UV_PYTHON_DOWNLOADS_JSON_URL"] = str(home.write("downloads.json", {"local": download}))
    assert "Getting uv from PyPI" in stock_mac("clone/install.py")
    assert (home.nazar / "venv/bin/python").resolve().is_relative_to(home.nazar / "python")
    main_job(home)


def test_a_homebrew_upgrade_breaks_nothing_and_a_removal_names_the_repair(home, stock_mac):
    cellar, link = home.path / "brew/Cellar/python@3.13", home.path / "brew/opt/python@3.13"
    shutil.copytree(newer_python("3.13"), cellar / "3.13.1", symlinks=True)
    link.parent.mkdir(), link.symlink_to(cellar / "3.13.1")
    home.env["HOMEBREW_PREFIX"] = str(home.path / "brew")
    stock_mac("clone/install.py")
    (cellar / "3.13.1").rename(cellar / "3.13.2"), link.unlink(), link.symlink_to(cellar / "3.13.2")
    main_job(home)

    shutil.rmtree(cellar), shutil.rmtree(home.path / "clone")
    repair = ".nazar/source/install.py"
    assert repair in home.line(payload())
    assert repair in home.process([home.path / ".local/bin/nazar-statusline", "uninstall"]).stderr.decode()
    (home.path / "bin/python3.12").symlink_to(newer_python("3.12") / "bin/python3.12")
    stock_mac(repair)
    assert home.line(payload()) == LINE


def test_without_pypi_the_installer_says_what_to_do(home):
    copy_of_the_checkout(home.path / "clone")
    (home.path / "no packages").mkdir()
    result = home.process(
        [sys._base_executable, "clone/install.py"],
        PIP_INDEX_URL=(home.path / "no packages").as_uri(),
        PIP_CONFIG_FILE=os.devnull,
    )
    assert result.returncode == 1
    assert result.stderr.decode().startswith("Installing fetches packages from PyPI, which could not be reached.")
    assert not home.settings.exists()
