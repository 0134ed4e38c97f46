"""Running git in a folder that may be anybody's. No program that the repository's own configuration names is run."""

from __future__ import annotations

import sys

from nazar_statusline.system import files, paths
from nazar_statusline.system.calls import WINDOWS, getenv
from nazar_statusline.system.children.job import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from nazar_statusline.workspace.repository import Repository

# Without the first, `status` rewrites the index. Without the second, it runs a program that the repository names.
_HARMLESS = ("--no-optional-locks", "-c", "core.fsmonitor=")
_VARIABLES: dict[str, str | None] = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for a git that does not know the one above
    "LC_ALL": "C",
    **dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG")),
}
_NOT_INTO_SUBMODULES = "--ignore-submodules=dirty"  # each has a configuration of its own
_PROGRAMS = r"^(filter\..*\.(clean|process|required)|lfs\.extension\..*\.clean)$"
_USERS_SCOPES = ("system", "global", "command")
_IS_A_MAC = sys.platform == "darwin"
_APPLES_STUB = "/usr/bin/git"
_DEVELOPER_TOOLS = (
    "/var/db/xcode_select_link",
    "/Library/Developer/CommandLineTools",
    "/Applications/Xcode.app/Contents/Developer",
)


class GitJob(Job):
    """A run of git that executes nothing of the repository's.

    It first asks which filters the repository defines, and turns them off. `steps` then gives its commands in turn.

    Each command's exit code and output are the job's until the next begins.
    """

    keeps_errors = True

    def __init__(self, repository: Repository, steps: Callable[[GitJob], Iterator[list[str]]], seconds: float) -> None:
        self.repository = repository
        program = paths.find_program("git.exe" if WINDOWS else "git")
        self._git = [program or "/git-is-not-installed", *_HARMLESS]
        self._steps = self._without_its_filters(steps)
        asking = ["config", "--show-scope", "--null", "--get-regexp", _PROGRAMS]
        super().__init__([*self._git, *asking], repository.root, b"", _VARIABLES, seconds)

    def go_on(self) -> bool:
        following = next(self._steps, None)
        if following:
            self.arguments = [*self._git, *following]
            self.exit_code = None
            self.output = b""
        return bool(following)

    def _without_its_filters(self, steps: Callable[[GitJob], Iterator[list[str]]]) -> Iterator[list[str]]:
        if self.exit_code not in (0, 1):  # 1 says that there are none
            return
        overrides = _overrides(self.output) if self.exit_code == 0 else {}
        if overrides is None:
            self.exit_code = 1
            self.output = b"the repository's configuration has a filter that cannot be turned off"
            return
        for key, value in overrides.items():
            self._git += ["-c", f"{key}={value}"]
        yield from steps(self)


def _overrides(listing: bytes) -> dict[str, str] | None:
    """Return the variables that turn the repository's filters off.

    For each key that the repository sets, the user's own value, or none. None if that cannot be said for sure.
    """
    if len(listing) > 64 * 1024:
        return None
    fields = listing.decode(sys.getfilesystemencoding(), "surrogateescape").split("\0")
    users = {}
    repositorys = []
    for scope, setting in zip(fields[::2], fields[1::2], strict=False):
        key, _, value = setting.partition("\n")
        if scope in _USERS_SCOPES:
            users[key] = value
        else:
            repositorys.append(key)
    if any("=" in key for key in repositorys):  # `-c` would take it for the end of the key
        return None
    return {key: users.get(key, "") for key in repositorys}


def status(job: GitJob) -> Iterator[list[str]]:
    operation = b""
    for name, reference in job.repository.operations_to_ask_about().items():
        yield ["rev-parse", "--quiet", "--verify", reference]
        if job.exit_code == 0:
            operation = f"# operation {name}\n".encode()
    yield ["status", "--porcelain=v2", "--branch", _NOT_INTO_SUBMODULES]
    job.output = operation + job.output


def changes(job: GitJob) -> Iterator[list[str]]:
    # `git diff` rewrites the index even without optional locks. This one does not.
    compare = ["diff-index", "--shortstat", "--no-ext-diff", "--no-textconv", "--find-renames", _NOT_INTO_SUBMODULES]
    yield [*compare, "HEAD", "--"]
    if job.exit_code and b"bad revision 'HEAD'" in job.output:  # before the first commit, all of it is new
        yield ["hash-object", "-t", "tree", "--stdin"]
        if job.exit_code == 0:
            yield [*compare, job.output.split()[-1].decode(), "--"]


def why_it_cannot_run() -> str | None:
    program = paths.find_program("git.exe" if WINDOWS else "git")
    if program is None:
        return "git is not on the PATH"
    folders = filter(None, (getenv("DEVELOPER_DIR"), *_DEVELOPER_TOOLS))
    is_stub = _IS_A_MAC and program == _APPLES_STUB and not any(files.size(one + _APPLES_STUB) for one in folders)
    if not is_stub:
        return None
    return f"{_APPLES_STUB} only offers to install git; run `xcode-select --install`"
