"""Install nazar-statusline from this folder, with nothing but Python. Arguments go on to `nazar-statusline install`.

The package gets an environment of its own in ~/.nazar, so the folder can be deleted afterwards. This file runs on
Python 3.9, which is what macOS has, and finds or fetches a newer one for the package.
"""

from __future__ import annotations

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

WINDOWS = os.name == "nt"
CHECKOUT = Path(__file__).resolve().parent
_SOURCES = ("install.py", "pyproject.toml", "README.md", "LICENSE", "src")
# Each folder that we make lists in this file what is ours in it. Nothing else is replaced here, or deleted by a purge.
_MARKER = ".made-by-nazar-statusline"
_OURS = {
    "venv": ("bin", "Scripts", "[Ll]ib", "lib64", "[Ii]nclude", "pyvenv.cfg", ".gitignore"),
    "source": (*_SOURCES, "nazar-statusline", "__pycache__"),
    "python": ("cpython-*", ".lock", ".temp", ".cache", ".gitignore"),
}
_HOMEBREW = ("/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew")
_VERSION = (
    "import sys, ensurepip; print(sys.version_info.releaselevel == 'final', *sys.version_info[:2], sys.executable)"
)
_COMMAND = """\
#!/bin/sh
# Written by the installer of nazar-statusline.
[ -x {python} ] && exec {program} "$@"
printf '%s\\n' {advice} >&2
exit 1
"""


_SIGNS_OF_NO_INDEX = r"ConnectionError|ConnectTimeout|ProxyError|SSLError|from versions: none"
_NO_INDEX = (
    "Installing fetches packages from PyPI, which could not be reached. Your settings were not touched.\n"
    "Connect to the internet, or set HTTPS_PROXY or PIP_INDEX_URL for your network, and try again."
)


def program_in(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def _our_entries(folder: Path, kind: str) -> set[Path]:
    return {path for pattern in _OURS[kind] for path in folder.glob(pattern)}


def _is_ours(folder: Path, kind: str) -> bool:
    """Whether it is free, marked, or as an earlier release made it: with its traces, and with nothing else."""
    if not os.path.lexists(folder) or (folder / _MARKER).is_file():
        return True
    if not folder.is_dir() or set(folder.iterdir()) - _our_entries(folder, kind):
        return False
    if not any(folder.iterdir()):
        return True
    if kind == "source":
        return (folder / "src/nazar_statusline").is_dir()
    environment = folder if kind == "venv" else folder.with_name("venv")
    if not any(environment.glob("[Ll]ib/**/site-packages/nazar_statusline")):
        return False
    settings = (environment / "pyvenv.cfg").read_text(errors="replace")
    return "--clear" in settings and (kind == "venv" or str(folder) in settings)


def folder_for(home: Path, kind: str) -> Path:
    """Where `venv`, `source` or `python` goes. If that name is the user's, a longer one is taken."""
    usual, longer = home / kind, home / f"nazar-statusline-{kind}"
    return longer if (longer / _MARKER).is_file() or not _is_ours(usual, kind) else usual


def mark(folder: Path, kind: str) -> None:
    if not _is_ours(folder, kind):
        sys.exit(f"{folder} holds files that we did not write. Move it away, and try again.")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    (folder / _MARKER).write_text("\n".join(_OURS[kind]) + "\n")


def adopt_if_bare(environment: Path) -> None:
    """Take over an environment in which nothing is installed, since replacing that loses nothing."""
    installed = {path.name.partition("-")[0] for path in environment.glob("[Ll]ib/**/site-packages/*.dist-info")}
    if (environment / "pyvenv.cfg").is_file() and installed <= {"pip", "setuptools"}:
        (environment / _MARKER).touch()


def clear(folder: Path, kind: str) -> None:
    """Make the folder, or take out of it what we put there."""
    mark(folder, kind)
    for path in _our_entries(folder, kind):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def examined(python: str | Path) -> tuple[bool, int, str] | None:
    """Whether it is a final release, its minor version and its own path. None if it will not do."""
    try:
        answer = subprocess.run([python, "-I", "-c", _VERSION], capture_output=True, text=True, timeout=20, input="")
        is_final, major, minor, path = answer.stdout.rstrip("\n").split(" ", 3)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return (is_final == "True", int(minor), path) if (int(major), int(minor)) >= (3, 11) else None


def other_pythons(own_folder: Path) -> list[Path]:
    home, variable = Path.home(), os.environ.get
    managers = [
        Path(variable("PYENV_ROOT") or home / ".pyenv", "versions"),
        Path(
            variable("UV_PYTHON_INSTALL_DIR") or Path(variable("XDG_DATA_HOME") or home / ".local/share", "uv/python")
        ),
        folder_for(own_folder, "python"),
    ]
    folders = [Path(folder) for folder in os.get_exec_path() if os.path.isabs(folder)]
    for prefix in filter(None, (variable("HOMEBREW_PREFIX"), *_HOMEBREW)):
        folders += [Path(prefix, "bin"), *Path(prefix).glob("opt/python@3.*/bin")]
    folders += [folder for manager in managers for folder in manager.glob("*" if WINDOWS else "*/bin")]
    named = re.compile(r"python(3(\.(1[1-9]|[2-9]\d))?)?(\.exe)?")
    return [
        path
        for folder in folders
        if os.access(folder, os.R_OK)
        for path in folder.glob("python*")
        if named.fullmatch(path.name)
    ]


def newest_python(own_folder: Path) -> str | None:
    found = filter(None, map(examined, {path.resolve(): path for path in other_pythons(own_folder)}.values()))
    return max(found, default=(False, 0, None))[2]


def fetch_python(own_folder: Path) -> None:
    target = folder_for(own_folder, "python")
    print(
        f"This is Python {platform.python_version()}, and no Python 3.11 or later was found. Getting uv from PyPI, and "
        f"letting it download one into {target}. Nothing outside {own_folder} is changed by that.",
        flush=True,
    )
    own_folder.mkdir(0o700, parents=True, exist_ok=True)
    mark(target, "python")
    with tempfile.TemporaryDirectory(prefix="uv-", dir=own_folder) as scratch:
        fetching = ["python", "install", "--no-cache", "--no-bin", "--no-registry", "--install-dir"]
        for command in (
            [sys.executable, "-m", "venv", scratch],
            [*_pip(Path(scratch)), "install", "--no-cache-dir", "--only-binary=:all:", "uv"],
            [str(program_in(Path(scratch), "uv")), *fetching, str(target), ">=3.11"],
        ):
            if subprocess.call(command, cwd=scratch):
                sys.exit(
                    "No Python could be fetched; the reason is above. Install Python 3.11 or later, and try again."
                )


def python_to_use(own_folder: Path) -> str:
    """A Python that has to be fetched goes into `own_folder`."""
    python = sys.executable if examined(sys.executable) else newest_python(own_folder)
    if python is None:
        fetch_python(own_folder)
        python = newest_python(own_folder) or sys.exit(f"The Python fetched into {own_folder} does not run here.")
    if python != sys.executable:
        print(f"Using {python}", flush=True)
    # Homebrew keeps each version in a folder that an upgrade deletes, and a link under `opt` to the current one.
    real = os.path.realpath(python)
    linked = re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", real)
    return linked if linked != real and os.path.realpath(linked) == real else python


def _pip(environment: Path) -> list[str]:
    return [str(program_in(environment, "python")), "-m", "pip", "--disable-pip-version-check", "--quiet"]


def set_up(environment: Path, own_folder: Path, extras: str = "") -> None:
    """Make the environment if it is missing, broken or too old, and put this folder's package into it."""
    pip = _pip(environment)
    is_usable = examined(pip[0]) and not subprocess.run([*pip, "--version"], capture_output=True).returncode
    if not is_usable:
        python = python_to_use(own_folder)
        clear(environment, "venv")
        if subprocess.call([python, "-m", "venv", environment]):
            sys.exit(f"{environment} could not be made; the reason is above. Your settings were not touched.")
    print(f"Installing the package into {environment}", flush=True)
    result = subprocess.run([*pip, "install", f".{extras}"], cwd=CHECKOUT, stderr=subprocess.PIPE)
    errors = result.stderr.decode(errors="replace")
    if result.returncode and re.search(_SIGNS_OF_NO_INDEX, errors):
        sys.exit(_NO_INDEX)
    sys.stderr.write(errors)
    if result.returncode:
        sys.exit("pip could not install the package; its reason is above. Your settings were not touched.")


def keep_sources(folder: Path) -> None:
    """If the Python is ever removed, `python3 ~/.nazar/source/install.py` repairs everything without this folder."""
    if folder.resolve() == CHECKOUT:
        return
    clear(folder, "source")
    for name in _SOURCES:
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(CHECKOUT / name, folder / name)


def offer_command(environment: Path, source: Path) -> None:
    program = program_in(environment, "nazar-statusline")
    folder = program.parent
    if not WINDOWS:
        link, command = Path.home() / ".local/bin" / program.name, source / program.name
        repair = f"python3 {shlex.quote(str(source / 'install.py'))}"
        words = program_in(environment, "python"), program, f"The Python of nazar-statusline is gone. Run: {repair}"
        python, quoted_program, advice = (shlex.quote(str(word)) for word in words)
        command.write_text(_COMMAND.format(python=python, program=quoted_program, advice=advice))
        command.chmod(0o700)
        if link.is_symlink() and link.resolve() == program.resolve():  # as earlier releases made it
            link.unlink()
        if not os.path.lexists(link):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(command)
        folder = link.parent if link.resolve() == command.resolve() else folder
    if not shutil.which("nazar-statusline"):
        print(f"To use the `nazar-statusline` command, add {folder} to your PATH.")


def run_install(environment: Path, arguments: list[str]) -> int:
    """Set up the line and the plugin. Of two flags the later wins, so `--no-plugin` leaves that out."""
    command = ["install", "--plugin", *arguments]
    return subprocess.call([program_in(environment, "python"), "-I", "-m", "nazar_statusline", *command])


def main(arguments: list[str]) -> int:
    if {"--dry-run", "--help", "-h"} & set(arguments):
        with tempfile.TemporaryDirectory() as scratch:
            set_up(Path(scratch, "venv"), Path(scratch))
            return run_install(Path(scratch, "venv"), arguments)
    home = Path(os.environ.get("NAZAR_HOME") or "~/.nazar").expanduser().absolute()
    home.mkdir(0o700, parents=True, exist_ok=True)
    folders = {kind: folder_for(home, kind) for kind in ("python", "source", "venv")}
    for kind, folder in folders.items():
        if folder.exists() and any(folder.iterdir()):  # an earlier release left no mark
            mark(folder, kind)
    set_up(folders["venv"], home)
    keep_sources(folders["source"])
    exit_code = run_install(folders["venv"], arguments)
    offer_command(folders["venv"], folders["source"])
    return exit_code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
