"""Programs beyond Python. Without one its tests are skipped, except in CI, where they fail."""

import os
import shutil
import subprocess

import pytest

HAS_PROC = os.path.exists("/proc/self")
needs_proc = pytest.mark.skipif(not HAS_PROC, reason="needs /proc, as on Linux")


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("TESTS_NEED_TOOLS") else pytest.skip)(f"needs {what}")
    return present


def program(name):
    return need(shutil.which(name), name)


def from_variable(name):
    return need(os.environ.get(name), f"{name}, which .ci/run sets")


def unshare(*options):
    if not HAS_PROC:
        pytest.skip("needs Linux's namespaces")
    command = [program("unshare"), *options]
    need(subprocess.run([*command, "true"], capture_output=True).returncode == 0, "user namespaces")
    return command
