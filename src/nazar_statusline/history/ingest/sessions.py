"""What is known of each session apart from its figures."""

from dataclasses import dataclass

from nazar_statusline.history.database import Database


@dataclass
class SessionRow:
    """A row of `sessions`. What is None leaves what was."""

    id: str
    account: str | None = None
    name: str | None = None
    title: str | None = None
    project: str | None = None
    origin: str | None = None
    branch: str | None = None
    last: float | None = None
    is_headless: bool | None = None
    parent: str | None = None
    optional_start: int | None = None


def save(database: Database, row: SessionRow, was_seen_running: bool) -> None:
    """Add to what is known. Two accounts can share their transcripts, so only a running session tells which is its."""
    database.execute(
        """INSERT INTO sessions (id, account, name, title, project, origin, branch, last, is_headless, parent,
            optional_start)
        VALUES (:id, :account, :name, :title, :project, :origin, :branch, :last, :is_headless, :parent, :optional_start)
        ON CONFLICT (id) DO UPDATE SET
            account = CASE WHEN :was_seen_running THEN coalesce(:account, account) ELSE coalesce(account, :account) END,
            name = coalesce(:name, name),
            title = coalesce(:title, title),
            project = CASE WHEN origin IS NULL THEN coalesce(:project, project) ELSE project END,
            origin = coalesce(origin, :origin),
            branch = coalesce(:branch, branch),
            last = max(coalesce(last, 0), coalesce(:last, 0)),
            is_headless = coalesce(:is_headless, is_headless),
            parent = coalesce(:parent, parent),
            optional_start = coalesce(:optional_start, optional_start)""",
        vars(row) | {"was_seen_running": was_seen_running},
    )
