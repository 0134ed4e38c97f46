"""What is in a session's context now."""

import os

from nazar_statusline.api.sessions import ConfigDir, path_of
from nazar_statusline.explain.results import Explanation
from nazar_statusline.sessions.snapshots import Ambiguous
from nazar_statusline.sessions.transcript_lookup import find_transcript


def explain_session(
    session_id: str | os.PathLike[str] | None = None, *, config_dir: ConfigDir = None
) -> Explanation | None:
    """Explain a session, given its id, name or transcript. By default it is the current one, or this folder's latest.

    Returns None if there is no such transcript, more than one, or it cannot be read.
    """
    from nazar_statusline.explain.explainer import Explainer  # most of the API needs no library

    try:
        path = find_transcript(path_of(session_id), path_of(config_dir))
        if not path:
            return None
        return Explainer(path).explanation()
    except (Ambiguous, OSError):
        return None
