"""`todo` shows what the client shows."""

import pytest
from support.payloads import payload
from support.transcripts import line, write_transcript


def task(number, status):
    return {"id": str(number), "subject": f"Do {number}", "activeForm": f"Doing {number}", "status": status}


@pytest.fixture
def shown(home):
    home.options('rows = [["model", "todo"]]')
    tasks = [task(1, "completed"), task(2, "in_progress")]
    path = write_transcript(home, line("attachment", attachment={"type": "task_reminder", "content": tasks}))
    return lambda **env: home.line(payload(transcript_path=str(path)), **env)


def test_the_transcript_tells_until_there_are_files(home, shown):
    assert shown() == "Opus | 1/2 Doing 2"
    path = home.write(".claude/tasks/s1/3.json", task(3, "in_progress"))
    home.write(".claude/tasks/s1/.highwatermark", "3")
    assert shown() == "Opus | 0/1 Doing 3"
    path.unlink()
    assert shown() == "Opus"


def test_a_shared_list(home, shown):
    for number, status in enumerate(["completed"] * 3 + ["in_progress"] + ["pending"] * 2, 1):
        home.write(f".claude/tasks/team-a/{number}.json", task(number, status))
    assert shown(CLAUDE_CODE_TASK_LIST_ID="team a") == "Opus | 3/6 Doing 4"
