"""Every option: its type, its description and its default.

A render never evaluates an annotation, so it pays only for the defaults. `config.spec` adds the check of each option,
for `config show`, the docs and the JSON Schema.
"""

from __future__ import annotations

from nazar_statusline.core.context.bands import USUAL_THRESHOLDS
from nazar_statusline.core.context.policy import USUAL_RESERVE
from nazar_statusline.core.quota.work_days import EVERY_DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Annotated

    Colour = str | int  # a name, a number of the 256, or #rrggbb
    Written = str | dict[str, object]  # an entry of a row, as it stands in the file

SHOW_MODES = ("previous", "above", "before", "own", "none")
TABLES = ("guard", "powerline")  # the attribute `guard_quota` is the key `quota` in the table `guard`


class Options:
    show: Annotated[str, "Whose line appears"] = "previous"
    preset: Annotated[str, "A ready-made layout"] = "context"
    rows: Annotated[list[list[Written]] | None, "Rows of segments, in place of the preset's"] = None
    separator: Annotated[str | None, "What goes between segments, in place of the preset's"] = None
    theme: Annotated[str, "The colours"] = "default"
    glyphs: Annotated[str, "The characters for arrows, bars and the trend"] = "unicode"
    color: Annotated[bool, "Whether to use colours and links"] = True
    thresholds: Annotated[list[float], "Where the fill turns yellow, orange and red, each in percent or tokens"] = (
        USUAL_THRESHOLDS
    )
    spark_width: Annotated[int, "Turns in the trend; 0 hides it"] = 8
    compact_min: Annotated[int, "The smallest drop taken for a compaction when there is no transcript"] = 5000
    window: Annotated[int | None, "The context window, in place of the one found"] = None
    reserve: Annotated[int, "How far below the window the client compacts"] = USUAL_RESERVE
    fresh_seconds: Annotated[int, "How long a capture counts as fresh"] = 120
    history_days: Annotated[int | None, "Days of history to keep, in place of all; 0 records nothing new"] = None
    sync_folder: Annotated[str | None, "A folder that you sync, through which your machines share their figures"] = None
    machine_name: Annotated[str | None, "What this machine is called there, in place of its host's name"] = None
    accounts: Annotated[dict[str, str], "A name for each config dir"] = {}
    alerts: Annotated[bool, "Whether the plugin notifies you as a quota runs short, and when it resets"] = True
    alert_at: Annotated[list[float], "Quota percentages at which the plugin notifies you"] = [90]
    confirm_cold_from: Annotated[
        int | None, "With the plugin: ask before a prompt into a cold cache of at least so many tokens"
    ] = None
    pause_at_5h: Annotated[
        float | None, "With the plugin: from this percentage of the 5h quota on, a running turn waits for the reset"
    ] = None
    pause_at_7d: Annotated[float | None, "With the plugin: the same for the 7d quota"] = None
    pause_at_prompt: Annotated[
        str | None, 'With the plugin: ask once a prompt has taken so much, as "15%" of the 5h quota or "$5"'
    ] = None
    pause_at_day: Annotated[
        str | None, 'With the plugin: ask once today has passed its "allowance" of the week, or such as "$40"'
    ] = None
    work_days: Annotated[list[str], "The days over which the week's quota is spread"] = EVERY_DAY
    guard_context: Annotated[list[float], "Shares of the way to compaction at which the guard speaks"] = [
        75,
        90,
    ]
    guard_quota: Annotated[list[float], "Quota percentages at which the guard speaks"] = [90]
    guard_context_message: Annotated[str, "What the guard says about context"] = (
        "Context is {share}% of the way to auto-compaction: {tokens} of {window} tokens are in use, about {left} left."
    )
    guard_quota_message: Annotated[str, "What the guard says about quota"] = (
        "The {name} quota is {percent}% used and resets in {reset}."
    )
    powerline_start: Annotated[list[str] | None, "Characters before the first block, used in turn"] = None
    powerline_between: Annotated[list[str] | None, "Characters between blocks, used in turn"] = None
    powerline_end: Annotated[list[str] | None, "Characters after the last block, used in turn"] = None
    powerline_backgrounds: Annotated[list[Colour] | None, "The blocks' backgrounds, used in turn"] = None
    powerline_colors: Annotated[list[Colour] | None, "The blocks' text colours, used in turn"] = None
    powerline_continues: Annotated[bool, "Whether a row's colours go on from the row above"] = False
    version: Annotated[int, "The version of this file's format"] = 1

    # These are found out, and cannot be set in the file.
    has_mistake = False
    is_history_in_doubt = False  # the mistake may hide a `history_days = 0`
    colours_available = 256

    def __init__(self, values: dict[str, object] | None = None) -> None:
        vars(self).update(values or {})

    @property
    def keeps_history(self) -> bool:
        return self.history_days != 0 and not self.is_history_in_doubt
