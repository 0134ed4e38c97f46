"""Helpers for the tests that install a package, and so fetch its dependencies."""

import os
import shutil

from support import tools
from support.home import CHECKOUT


def fetching(home):
    tools.from_variable("TESTS_PYTHONS")
    home.env |= {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(("PIP_", "UV_", "SSL_")) or name.upper().endswith("_PROXY")
    }
    return home


def succeed(home, *command):
    result = home.process(list(map(str, command)))
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode() + result.stderr.decode()


def copy_of_the_checkout(folder):
    return shutil.copytree(
        CHECKOUT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "tests", "docs")
    )
