"""Install the package and the test tools into `.venv`, and run the tests. Arguments go on to pytest."""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from install import CHECKOUT, adopt_if_bare, program_in, set_up

if __name__ == "__main__":
    adopt_if_bare(CHECKOUT / ".venv")
    set_up(CHECKOUT / ".venv", CHECKOUT / ".fetched", "[test,lint]")
    pytest = program_in(CHECKOUT / ".venv", "pytest")
    sys.exit(subprocess.call([pytest, "--numprocesses=auto", "--dist=worksteal", *sys.argv[1:]], cwd=CHECKOUT))
