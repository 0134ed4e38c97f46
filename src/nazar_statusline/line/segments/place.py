"""Where the session is working."""

from __future__ import annotations

from nazar_statusline.core.values import last_part, string, text, whole
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.registry import segment
from nazar_statusline.workspace import branch as git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.registry import Cells

_REVIEW_ROLES = {"approved": "calm", "pending": "notice", "changes_requested": "critical", "draft": "dim"}


def _current_dir(scene: Scene) -> str | None:
    return string(scene.field("workspace", "current_dir")) or string(scene.field("cwd"))


@segment("folder", "The current folder's name", "shop", 55)
def folder(scene: Scene, argument: str) -> Cells:
    if name := text(last_part(_current_dir(scene) or "")):
        yield Cell(name, role="accent")


@segment("repo", "The repository", "example/shop", 35)
def repo(scene: Scene, argument: str) -> Cells:
    if name := scene.text("workspace", "repo", "name"):
        owner = scene.text("workspace", "repo", "owner")
        yield Cell(f"{owner}/{name}" if owner else name, name)


@segment("branch", "The git branch, or the commit of a detached head", "fix/checkout", 50)
def branch(scene: Scene, argument: str) -> Cells:
    current_dir = _current_dir(scene)
    if name := (git.branch(current_dir) if current_dir else None) or scene.text("worktree", "branch"):
        yield Cell(name, last_part(name))


@segment("worktree", "The linked worktree", "worktree hotfix", 35)
def worktree(scene: Scene, argument: str) -> Cells:
    if name := scene.text("worktree", "name") or scene.text("workspace", "git_worktree"):
        yield Cell(f"worktree {name}", name)


@segment("pr", "The pull or merge request and its review state, as a link", "PR #128 approved", 45)
def pull_request(scene: Scene, argument: str) -> Cells:
    number = whole(scene.field("pr", "number"))
    if not number:
        return
    kind, reference = ("MR", f"!{number}") if scene.field("pr", "kind") == "mr" else ("PR", f"#{number}")
    review = scene.text("pr", "review_state") or ""
    sign = scene.glyphs[review] if review in ("approved", "changes_requested") else ""
    url = string(scene.field("pr", "url")) or ""
    is_web_address = url.startswith(("https://", "http://")) and url.isascii() and url.isprintable()
    yield Cell(
        f"{kind} {reference} {review.replace('_', ' ')}".rstrip(),
        reference + sign,
        role=_REVIEW_ROLES.get(review, "plain"),
        link=url if is_web_address and len(url) <= 2000 else None,
    )
