"""Our note of each account's plan and its models' limits, which spares a render the client's large state file."""

from __future__ import annotations

import time

from nazar_statusline.client import profile
from nazar_statusline.core.quota import QuotaWindow, model_limits
from nazar_statusline.core.values import LATEST_TIME, at, items, number, text
from nazar_statusline.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home


class Plan:
    """`outside` names the families of models that credits pay for."""

    def __init__(self, saved: object) -> None:
        self.stamp = at(saved, "stamp")
        self.outside = [name for name in items(at(saved, "outside")) if isinstance(name, str)]
        self.stated = _windows(items(at(saved, "stated")))
        self.refused = _windows(items(at(saved, "refused")))

    def limits(self, now: float) -> list[QuotaWindow]:
        return model_limits.latest(self.stated + self.refused, now)

    def dump(self) -> dict[str, object]:
        return {"outside": self.outside, "stated": _dump(self.stated), "refused": _dump(self.refused)}


def read(home: Home, account: str) -> Plan:
    return Plan(files.read_versioned(home.plan_of(account)))


def refresh(home: Home, config_dir: str, refusals: list[QuotaWindow] | None = None, is_kept: bool = True) -> Plan:
    """Return the plan as the client has it now, with these refusals, and keep that for the line."""
    from nazar_statusline.client import plan as client_plan

    account = profile.account_key(config_dir)
    plan = read(home, account)
    before = plan.dump()
    file = client_plan.state_file(config_dir)
    if file is None:
        plan.outside, plan.stated = [], []
    elif file.stamp != plan.stamp and (found := client_plan.read(file)):
        plan.outside, plan.stated = found
        plan.stamp = file.stamp
    _keep(home, account, plan, refusals or [], before if is_kept else None)
    return plan


def note_refusals(home: Home, account: str, refusals: list[QuotaWindow]) -> None:
    plan = read(home, account)
    _keep(home, account, plan, refusals, plan.dump())


def _keep(home: Home, account: str, plan: Plan, refusals: list[QuotaWindow], saved: dict[str, object] | None) -> None:
    plan.refused = model_limits.latest(plan.refused + model_limits.from_refusals(refusals), time.time())
    if saved is None or plan.dump() == saved:
        return
    try:
        files.write_versioned(home.plan_of(account), plan.dump() | {"stamp": plan.stamp})
    except OSError:
        return  # a reader has its answer all the same


def _windows(listed: list[object]) -> list[QuotaWindow]:
    found = []
    for entry in listed:
        name = text(at(entry, "name"))
        percent = number(at(entry, "percent"), 1000)
        if name and percent is not None:
            resets_at, read_at = (number(at(entry, key), LATEST_TIME) for key in ("resets_at", "read_at"))
            found.append(QuotaWindow(name, percent, resets_at, read_at or 0))
    return found


def _dump(limits: list[QuotaWindow]) -> list[dict[str, object]]:
    return [
        {"name": limit.name, "percent": limit.percent, "resets_at": limit.resets_at, "read_at": limit.observed_at}
        for limit in limits
    ]
