"""Install nazar-statusline from this folder, with nothing but Python. Arguments go on to `nazar-statusline install`.

The package gets an environment of its own in ~/.nazar, so the folder can be deleted afterwards.
"""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

WINDOWS = os.name == "nt"
CHECKOUT = Path(__file__).resolve().parent


def program_in(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def set_up(environment: Path, extras: str = "") -> None:
    """Make the environment if it is missing or broken, and put this folder's package into it."""
    pip = [str(program_in(environment, "python")), "-m", "pip", "--disable-pip-version-check", "--quiet"]
    print(f"Installing the package into {environment}", flush=True)
    if not os.path.exists(pip[0]) or subprocess.run([*pip, "--version"], capture_output=True).returncode:
        venv.create(environment, clear=True, symlinks=not WINDOWS, with_pip=True)
    if subprocess.call([*pip, "install", f".{extras}"], cwd=CHECKOUT):
        sys.exit("pip could not install the package; its reason is above. Your settings were not touched.")


def offer_command(program: Path) -> None:
    link = Path.home() / ".local/bin" / program.name
    if not WINDOWS and not os.path.lexists(link):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(program)
    if not shutil.which("nazar-statusline"):
        folder = link.parent if link.resolve() == program.resolve() else program.parent
        print(f"To use the `nazar-statusline` command, add {folder} to your PATH.")


def install_into(environment: Path, arguments: list[str]) -> int:
    set_up(environment)
    return subprocess.call([program_in(environment, "python"), "-I", "-m", "nazar_statusline", "install", *arguments])


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(
            f"nazar-statusline needs Python 3.11 or later, and this is {platform.python_version()}. uv fetches one:\n"
            f"  uv tool install --python 3.13 {shlex.quote(str(CHECKOUT))}\n"
            "  nazar-statusline install"
        )
    if {"--dry-run", "--help", "-h"} & set(arguments):
        with tempfile.TemporaryDirectory() as scratch:
            return install_into(Path(scratch), arguments)
    home = Path(os.environ.get("NAZAR_HOME") or "~/.nazar").expanduser().absolute()
    home.mkdir(0o700, parents=True, exist_ok=True)
    exit_code = install_into(home / "venv", arguments)
    offer_command(program_in(home / "venv", "nazar-statusline"))
    return exit_code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
