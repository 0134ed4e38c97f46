"""Where the session is working."""

from __future__ import annotations

from nazar_statusline.core.values import at, last_part, string, text, whole
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.registry import segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.registry import Cells

_REVIEW_ROLES = {"approved": "calm", "pending": "highlight", "changes_requested": "critical", "draft": "dim"}


@segment("folder", "The current folder's name", "shop", 55)
def folder(scene: Scene, entry: Entry) -> Cells:
    if name := text(last_part(scene.figures.payload.current_dir or "")):
        yield Cell(name, role="accent")


@segment("path", "The current folder, from your home", "~/w/shop/api", 55, words=("full",), needs="path")
def path(scene: Scene, entry: Entry) -> Cells:
    if whole_path := text((scene.facts.path or "").replace("\\", "/")):
        *above, name = whole_path.rstrip("/").split("/")
        # All but the last two folders are cut to an initial. A hidden one keeps its dot.
        initials = [part[: 2 if part.startswith(".") or part.endswith(":") else 1] for part in above[:-1]]
        short = "/".join([*initials, *above[-1:], name]) or whole_path
        yield Cell(whole_path if entry.words else short, short, name or short, role="accent")


@segment("account", "The config dir's name, which the option `accounts` can set", "work", 45, needs="account")
def account(scene: Scene, entry: Entry) -> Cells:
    if scene.facts.account:
        yield Cell(scene.facts.account, role="accent")


@segment("repo", "The repository", "example/shop", 35)
def repo(scene: Scene, entry: Entry) -> Cells:
    if name := scene.text("workspace", "repo", "name"):
        owner = scene.text("workspace", "repo", "owner")
        yield Cell(f"{owner}/{name}" if owner else name, name)


@segment("branch", "The git branch, or the commit of a detached head", "fix/checkout", 50, needs="branch")
def branch(scene: Scene, entry: Entry) -> Cells:
    status = scene.facts.answers.get("status")  # only git can read the reftable layout
    from_git = text(at(status.value, "branch")) if status else None
    if name := scene.facts.branch or from_git or scene.text("worktree", "branch"):
        yield Cell(name, last_part(name))


@segment("worktree", "The linked worktree", "worktree hotfix", 35)
def worktree(scene: Scene, entry: Entry) -> Cells:
    if name := scene.figures.payload.worktree:
        yield Cell(f"worktree {name}" if entry.label is None else name, name)


@segment("pr", "The pull or merge request and its review state, as a link", "PR #128 approved", 45)
def pull_request(scene: Scene, entry: Entry) -> Cells:
    number = whole(scene.field("pr", "number"))
    if not number:
        return
    if scene.field("pr", "kind") == "mr":
        kind = "MR"
        reference = f"!{number}"
    else:
        kind = "PR"
        reference = f"#{number}"
    review = scene.text("pr", "review_state") or ""
    sign = ""
    if review in ("approved", "changes_requested"):
        sign = scene.glyphs[review]
    url = string(scene.field("pr", "url")) or ""
    is_web_address = url.startswith(("https://", "http://")) and url.isascii() and url.isprintable()
    yield Cell(
        f"{kind} {reference} {review.replace('_', ' ')}".rstrip(),
        reference + sign,
        role=_REVIEW_ROLES.get(review, "plain"),
        link=url if is_web_address and len(url) <= 2000 else None,
    )
