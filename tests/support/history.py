"""History of earlier days, which no render can write today."""

import json
import re
import time

from nazar_statusline.client import profile
from support.payloads import DAY, HOUR

MIDNIGHT = (time.time() // DAY - 1) * DAY


def record(moment, **fields):
    return {"v": 1, "time": moment, "session": "earlier", "turn": 1, "tokens": 1000, "window": 200_000, **fields}


def write_history(home, records):
    folder = home.nazar / "history"
    folder.mkdir(parents=True, exist_ok=True)
    for one in records:
        with (folder / time.strftime("%Y-%m-%d.jsonl", time.gmtime(one["time"]))).open("a") as file:
            file.write("\n" + json.dumps(one))


def usage_of(home, by="session", key="inputTokens", *arguments):
    return {row["key"]: row[key] for row in home.json("usage", "--by", by, *arguments)}


def write_readings(home, readings):
    """Each is the hour, the percentage, and the hour of the reset."""
    quotas = ((at, {"five_hour": [used, MIDNIGHT + reset * HOUR]}) for at, used, reset in readings)
    account = profile.account_key(str(home.settings.parent))
    write_history(home, [record(MIDNIGHT + at * HOUR, account=account, quota=quota) for at, quota in quotas])


def report_data(home, *arguments, **env):
    home.run("report", *arguments, **env)
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', (home.path / "nazar-report.html").read_text())[1])
