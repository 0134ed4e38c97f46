"""History of earlier days, which no render can write today."""

import json
import time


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
