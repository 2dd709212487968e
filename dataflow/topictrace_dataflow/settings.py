"""What the steps are told."""

from importlib.metadata import version

from msgspec import field

from topictrace_connectors.event_time import LATENESS, MAX_DELAY
from topictrace_connectors.formats import InputOptions
from topictrace_connectors.formats.options import zone_named
from topictrace_core.packing import pack
from topictrace_core.records import record_id
from topictrace_core.settings import PRESETS, AlertRules, Method, Settings
from topictrace_core.summaries import SummarySettings
from topictrace_core.windows import Windows


class FlowSettings(Settings, frozen=True, kw_only=True):
    """Durations are in milliseconds."""

    window: int = 300_000
    calendar: bool = True  # windows of days, weeks or months follow `input.timezone`
    lateness: int = LATENESS
    max_delay: int = MAX_DELAY
    tagger: str = "builtin"
    method: Method = PRESETS["default"]
    alerts: AlertRules = field(default_factory=AlertRules)
    summaries: SummarySettings | None = field(default_factory=SummarySettings)
    input: InputOptions = field(default_factory=InputOptions)
    max_groups: int = 100
    assignments: bool = False
    quotes: bool = False
    keep_posts: bool = False  # beside their assignments
    keep_graphs: bool = False
    snapshots: bool = True  # Bytewax asks for them even with recovery off, and they take time

    @property
    def windows(self) -> Windows:
        return Windows(self.window, zone_named(self.input.timezone) if self.calendar else None)

    def digest(self) -> str:
        """Equal on processes that are of one release and have the same settings."""
        return record_id(version("topictrace"), pack(self))
