"""The benchmark. Linux only; needs git, ip, npm, jq, strace, tmux, unshare and GNU time.

It installs the product and its rivals into a scratch folder, then measures where there is no network.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import readers
import renders

_PARTS = ("renders", "readers", "past", "turns")
_USAGE_RIVAL = "@ccusage/ccusage-linux-x64"
_CLIENT, _CLIENT_VERSION = "@anthropic-ai/claude-code-linux-x64", "2.1.358"
_CHECKOUT = Path(__file__).resolve().parent.parent


def install(scratch: Path, with_rivals: bool) -> None:
    rivals = {name: [name] for name in renders.PYPI_RIVALS if with_rivals}
    # The turns are run by the tests' helpers, which import pytest.
    for folder, packages in {"product": [str(_CHECKOUT), "pytest"], **rivals}.items():
        venv.create(scratch / folder, symlinks=True, with_pip=True)
        subprocess.run([scratch / folder / "bin/pip", "install", "--quiet", *packages], check=True)
    if with_rivals:
        npm = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(scratch / "npm")]
        subprocess.run([*npm, *renders.NPM_RIVALS, _USAGE_RIVAL, f"{_CLIENT}@{_CLIENT_VERSION}"], check=True)
        (scratch / "npm/node_modules/@cometix/ccline-linux-x64/ccline").chmod(0o755)


def rival_versions(scratch: Path) -> list[str]:
    wheels = [found.stem for name in renders.PYPI_RIVALS for found in scratch.glob(f"{name}/**/*status*.dist-info")]
    listing = subprocess.run(["npm", "ls", "--prefix", scratch / "npm"], capture_output=True, text=True).stdout
    return wheels + [line.split()[-1] for line in listing.splitlines()[1:] if line]


def measure(scratch: Path, arguments: argparse.Namespace) -> None:
    import past  # these two need what only the product's environment has
    import turns

    os.chdir(scratch)
    modules = scratch / "npm/node_modules"
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    print(", ".join(rival_versions(scratch)) if not arguments.quick else "")
    reports = {
        "renders": lambda: renders.report(scratch, arguments.rounds, arguments.quick),
        "readers": lambda: readers.report(scratch),
        "past": lambda: past.report(scratch, modules / _USAGE_RIVAL, arguments.transcripts),
        "turns": lambda: turns.report(scratch, modules / _CLIENT / "claude"),
    }
    for part in ["renders"] if arguments.quick else arguments.only:
        print(flush=True)
        reports[part]()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--quick", action="store_true", help="only our own renders, less the long session")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument(
        "--transcripts", type=lambda path: Path(path).resolve(), help="a `projects` folder to time `usage` on too"
    )
    parser.add_argument("--installed-in", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.installed_in:
        measure(arguments.installed_in, arguments)
        return
    with tempfile.TemporaryDirectory(prefix="nazar-benchmark-") as folder:
        install(Path(folder), with_rivals=not arguments.quick)
        offline = ["unshare", "--map-root-user", "--net", f"{folder}/product/bin/python", "-u", __file__]
        clean = {"PATH": os.environ["PATH"], "HOME": folder, "LANG": "C.UTF-8"}
        sys.exit(subprocess.call([*offline, *sys.argv[1:], "--installed-in", folder], env=clean))


if __name__ == "__main__":
    main()
