"""A Claude Code status line, and its numbers for Python programs."""

__version__ = "0.5.0"
__all__ = [
    "Apart",
    "AppliedSaving",
    "CauseShare",
    "Change",
    "ChangePart",
    "ChangeStep",
    "DayUse",
    "Explanation",
    "Limits",
    "MachineShare",
    "ModelLimit",
    "ModelShare",
    "ProjectShare",
    "Provider",
    "QuotaExplanation",
    "QuotaRebuild",
    "Rebuild",
    "Reread",
    "Result",
    "SavingOption",
    "Savings",
    "Session",
    "SessionShare",
    "Source",
    "Subagents",
    "TurnShare",
    "Window",
    "estimate_savings",
    "explain_change",
    "explain_quota",
    "explain_session",
    "read_limits",
    "read_session",
    "read_sessions",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.api import (
        Apart,
        AppliedSaving,
        CauseShare,
        Change,
        ChangePart,
        ChangeStep,
        DayUse,
        Explanation,
        Limits,
        MachineShare,
        ModelLimit,
        ModelShare,
        ProjectShare,
        Provider,
        QuotaExplanation,
        QuotaRebuild,
        Rebuild,
        Reread,
        Result,
        SavingOption,
        Savings,
        Session,
        SessionShare,
        Source,
        Subagents,
        TurnShare,
        Window,
        estimate_savings,
        explain_change,
        explain_quota,
        explain_session,
        read_limits,
        read_session,
        read_sessions,
    )
else:
    # Every render imports this package, and none of them needs the API.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from nazar_statusline import api

        return getattr(api, name)
