"""What is wrong with the sync folder."""

from nazar_statusline.config.load import load
from nazar_statusline.doctor.installation import Fault
from nazar_statusline.history.index import Index
from nazar_statusline.history.sync_folder import SyncFolder
from nazar_statusline.store.home import Home


def faults(home: Home, config_dir: str) -> list[Fault]:
    options = load(home)
    if not options.sync_folder:
        return []
    folder = SyncFolder(options.sync_folder)
    fix = "Mount it or mend that, or run `nazar-statusline config unset sync_folder`. Nothing is lost meanwhile."
    for verb, attempt in (("read", folder.listed), ("written", folder.try_writing)):
        try:
            attempt()
        except OSError as error:
            return [Fault("sync", f"the sync folder {folder.path} cannot be {verb}: {error.strerror}", fix)]
    if not options.keeps_history:
        return [Fault("sync", "with history_days = 0, nothing is written to the sync folder", "Unset one of the two.")]
    index = Index(home, config_dir)
    index.catch_up()
    own = (problem.removesuffix(".") for problem in index.problems if folder.path in problem)
    return [
        Fault("sync", problem, "It is read once it is whole. Upgrade, or move away what is not ours.")
        for problem in own
    ]
