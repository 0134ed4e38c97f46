"""What in the client's own settings and environment keeps our line from being shown."""

import os
from collections.abc import Iterator

from nazar_statusline.client.layers import Layers
from nazar_statusline.core.context.policy import is_on
from nazar_statusline.doctor.installation import Fault, Status
from nazar_statusline.install import ownership
from nazar_statusline.workspace.repository import repository_of

_SAFE_MODE = "CLAUDE_CODE_SAFE_MODE"


def client_faults(found: Status, config_dir: str, folder: str) -> Iterator[Fault]:
    repository = repository_of(folder)
    layers = Layers(config_dir, folder, repository.main_root() if repository else None)
    for path, rejected in layers.skipped.items():
        if rejected:
            problem = f'the client skips all of {path}, as the value of "{rejected}" is of the wrong type'
            yield Fault("skipped", problem, f'Mend "{rejected}", or remove it.')
        elif not ownership.same_path(path, found.settings_path):
            yield Fault("skipped", f"the client skips {path}: it is not a JSON object", "Mend it, or remove it.")
    path, command = layers.deciding("statusLine", "command")
    if path and not ownership.same_path(path, found.settings_path) and command != found.command:
        yield Fault("outranked", f"the statusLine in {path} outranks ours", layers.fix(path, "statusLine"))
    for key in ("disableAllHooks", "allowManagedHooksOnly"):
        path, value = layers.deciding(key)
        if value is True and (key == "disableAllHooks" or path in layers.managed):  # only there does the client heed it
            yield Fault(key, f"{key} in {path} turns the status line off", layers.fix(path, key))
    path, value = layers.deciding("env", _SAFE_MODE)
    if is_on(os.environ.get(_SAFE_MODE)) or is_on(str(value)):
        problem = f"safe mode turns the status line off: {_SAFE_MODE} is set in {path or 'this environment'}"
        yield Fault("safeMode", problem, "Start Claude Code without it.")
