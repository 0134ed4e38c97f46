"""Lines of a transcript, in the shapes that the client writes."""

import json
import time
import uuid


def stamp(moment=None):
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(moment))


def line(kind, at=None, session="s1", **fields):
    record = {"type": kind, "sessionId": session, "timestamp": stamp(at), "cwd": "/work/shop"}
    return json.dumps(record | fields, separators=(",", ":")) + "\n"


def prompt(text, **fields):
    return line("user", message={"role": "user", "content": text}, **fields)


def response(identity, tokens, output=100, calls=(), model="claude-opus", **fields):
    """Each call is an id, a tool and its input."""
    usage = {"input_tokens": 10, "cache_read_input_tokens": tokens - 10, "output_tokens": output}
    content = [{"type": "tool_use", "id": call, "name": tool, "input": given} for call, tool, given in calls]
    message = {"id": identity, "model": model, "content": content, "stop_reason": "end_turn", "usage": usage}
    return line("assistant", requestId=f"request-{identity}", message=message, **fields)


def result(call, text="", **fields):
    return line("user", message={"content": [{"type": "tool_result", "tool_use_id": call, "content": text}]}, **fields)


def cost_state(total, started, session="s1", model="claude-opus"):
    record = {"type": "cost-state", "sessionId": session, "totalCostUSD": total, "startTime": 1000 * started}
    return json.dumps(record | {"modelUsage": {model: {"costUSD": total}}}) + "\n"


def ending(by_model, started=0, session="s1", **fields):
    """A `cost-state` with these dollars for each model."""
    record = {"type": "cost-state", "sessionId": session, "totalCostUSD": sum(by_model.values())}
    usage = {model: {"costUSD": dollars} for model, dollars in by_model.items()}
    return json.dumps(record | {"startTime": 1000 * started, "modelUsage": usage, **fields}) + "\n"


def refusal(at, resets_at, session="s1"):
    limits = {"status": "rejected", "rateLimitType": "five_hour", "resetsAt": resets_at}
    message = {"model": "<synthetic>", "usage": {"input_tokens": 0}}
    return line("assistant", at, session, message=message, error="rate_limit", quotaLimits=limits)


def with_usage(record, **members):
    parsed = json.loads(record)
    parsed["message"]["usage"] |= members
    return json.dumps(parsed) + "\n"


def write_transcript(home, *lines, session="s1", folder="-work-shop", config_dir=".claude"):
    return home.write(f"{config_dir}/projects/{folder}/{session}.jsonl", "".join(lines))


def append(path, *lines):
    with path.open("a") as file:
        file.write("".join(lines))


def used(identity, tokens, written=0, read=0, output=0, request=True, model="claude-opus", split=None, **fields):
    """A response with exactly these counts. `tokens` are its plain input."""
    usage = {"input_tokens": tokens, "output_tokens": output}
    usage |= {"cache_creation_input_tokens": written, "cache_read_input_tokens": read}
    if split:
        usage["cache_creation"] = dict(
            zip(("ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"), split, strict=True)
        )
    message = {"id": identity, "model": model, "content": [], "stop_reason": "end_turn", "usage": usage}
    named = {"requestId": f"request-{identity}"} if request else {}
    return line("assistant", message=message, **{"uuid": str(uuid.uuid4())} | named | fields)
