"""What in the client's own settings and environment keeps our line from being shown."""

import os
from collections.abc import Iterator

from nazar_statusline.client import settings
from nazar_statusline.core.context.policy import is_on
from nazar_statusline.core.values import at
from nazar_statusline.doctor import policies
from nazar_statusline.doctor.installation import Fault, Status
from nazar_statusline.install import ownership
from nazar_statusline.system import files
from nazar_statusline.workspace.repository import repository_of

_SAFE_MODE = "CLAUDE_CODE_SAFE_MODE"


def client_faults(found: Status, config_dir: str, folder: str) -> Iterator[Fault]:
    repository = repository_of(folder)
    managed = settings.managed_paths(config_dir)
    documents = {}
    main_root = repository.main_root() if repository else None
    for path in settings.paths(config_dir, folder, main_root):
        document = files.read_object(path)
        if document is None:
            if (files.read(path) or b"").strip() and not ownership.same_path(path, found.settings_path):
                yield Fault("skipped", f"the client skips {path}: it is not a JSON object", "Mend it, or remove it.")
        elif key := settings.rejected_key(document):
            problem = f'the client skips all of {path}, as the value of "{key}" is of the wrong type'
            yield Fault("skipped", problem, f'Mend "{key}", or remove it.')
        else:
            documents[path] = document
    of_the_system = policies.of_the_system()
    from_the_server = {path: documents.pop(path) for path in managed[-1:] if path in documents}
    documents |= of_the_system | from_the_server
    managed += of_the_system

    def deciding(*keys: str) -> tuple[str, object]:
        """Return the file that decides a key, and its value.

        Files are merged deeply, so each value comes from the strongest file that has it.
        """
        holders = [(path, at(document, *keys)) for path, document in documents.items()]
        return next(((path, value) for path, value in reversed(holders) if value is not None), ("", None))

    def fix(path: str, key: str) -> str:
        if path in managed:
            return f"Ask your administrator about {key}."
        return f"Remove {key} from that file."

    path, command = deciding("statusLine", "command")
    if path and not ownership.same_path(path, found.settings_path) and command != found.command:
        yield Fault("outranked", f"the statusLine in {path} outranks ours", fix(path, "statusLine"))
    for key in ("disableAllHooks", "allowManagedHooksOnly"):
        path, value = deciding(key)
        if value is True and (key == "disableAllHooks" or path in managed):  # only there does the client heed it
            yield Fault(key, f"{key} in {path} turns the status line off", fix(path, key))
    path, value = deciding("env", _SAFE_MODE)
    if is_on(os.environ.get(_SAFE_MODE)) or is_on(str(value)):
        problem = f"safe mode turns the status line off: {_SAFE_MODE} is set in {path or 'this environment'}"
        yield Fault("safeMode", problem, "Start Claude Code without it.")
