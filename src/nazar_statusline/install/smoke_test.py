"""One render through a real launcher, in a scratch folder, before the settings are touched."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from nazar_statusline.core.refusal import Refusal
from nazar_statusline.install import launcher
from nazar_statusline.install.launcher import Launcher, Pins
from nazar_statusline.sessions import sample
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

_TIMEOUT_SECONDS = 60
_OUR_VARIABLES = ("NAZAR_", "CCT_", "CTX_", "COLUMNS")


def smoke_test() -> None:
    payload = sample.payload(time.time())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Home(scratch, is_movable=False)
        trial = Launcher.named(home)
        files.write(trial.path.as_posix(), launcher.for_status_line(home, trial.path, Path(home.first_record), []))
        environment = {name: value for name, value in os.environ.items() if not name.startswith(_OUR_VARIABLES)}
        try:
            result = subprocess.run(
                trial.arguments(),
                input=json.dumps(payload).encode(),
                env=environment | {"CLAUDE_CONFIG_DIR": scratch},
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
            drawn = result.stdout
            said = result.stderr
        except (OSError, subprocess.TimeoutExpired) as error:
            drawn = b""
            said = str(error).encode()
        logged = files.read(home.error_log)
        is_captured = files.read_object(f"{home.captures}/{payload['session_id']}.json") is not None
    if logged or not is_captured or b"132k" not in drawn:
        cause = (logged or said or drawn).decode(errors="replace").strip().split("\n")[-1] or "it printed nothing"
        raise Refusal(
            f"a trial render with {Pins.running().python} failed, so nothing was changed: {cause}\n"
            "Install the package again, or with another Python."
        )
