"""What the plugin has the command do, because it needs the index or a library. These are not for people to run."""

import json
import sys

import click

from nazar_statusline.api import Explanation
from nazar_statusline.client import profile
from nazar_statusline.core import quota
from nazar_statusline.core.values import clean, string, whole
from nazar_statusline.explain.explainer import Explainer
from nazar_statusline.explain.quota import explain_window
from nazar_statusline.history.index import Index
from nazar_statusline.sessions.accounts import account_quota
from nazar_statusline.sessions.snapshots import Snapshots
from nazar_statusline.store import plans
from nazar_statusline.store.error_log import Logged
from nazar_statusline.store.home import Home
from nazar_statusline.system import codec, files

_WIDEST_PANE = 100
_SESSIONS_LOOKED_AT = 100


@click.command("catch-up", hidden=True)
def catch_up() -> None:
    with Logged(Home(), "index"):
        Index(Home()).catch_up()


@click.command(hidden=True)
def pane() -> None:
    from nazar_statusline.ui import pane as drawing

    message = codec.parse_object(sys.stdin.buffer.read()) or {}
    index = Index(Home())
    answer = explain_window(index, quota.FIVE_HOUR, None, None)
    disk = Snapshots()
    session_id = string(message.get("sessionId"))
    path = string(message.get("transcriptPath"))
    columns = min(whole(message.get("columns")) or _WIDEST_PANE, _WIDEST_PANE)
    own = disk.find(session_id or "")
    if path and files.regular_size(path):
        found = Explainer(path).explanation()
    else:
        found = Explanation()
    windows = (own and own.figures.quota) or quota.current(account_quota(disk.home, None) or [], disk.now)
    limits = plans.refresh(index.home, profile.config_dir()).limits(disk.now)
    sections = [
        drawing.context(found, own.figures if own else None, columns),
        drawing.quota(windows, limits, answer, index.options.work_days, disk.now),
        drawing.waiting([one for one in disk.latest(_SESSIONS_LOOKED_AT) if one.session_id != session_id]),
        [*drawing.tips(found, answer), *map(clean, index.problems)],
    ]
    click.echo(json.dumps(drawing.as_spans(sections, columns)))
