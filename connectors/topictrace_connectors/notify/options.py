"""Who is told about alerts."""

from topictrace_connectors.options import Duration, Secret, is_web_address
from topictrace_core.settings import Settings


class NotifyOptions(Settings, frozen=True, kw_only=True):
    webhook: tuple[Secret, ...] = ()  # addresses that take the alert record as JSON
    slack: tuple[Secret, ...] = ()  # Slack's incoming webhooks, or others in that format
    alertmanager: tuple[Secret, ...] = ()  # base addresses, such as http://127.0.0.1:9093
    timeout: Duration = 10_000  # for a whole delivery
    max_age: Duration = 3_600_000  # an older alert pages only if its story goes on; 0 for no limit

    def __post_init__(self) -> None:
        if not self.timeout:
            raise ValueError("the timeout must be more than zero")
        for kind, addresses in self.addresses.items():
            for number, address in enumerate(addresses, 1):
                if not is_web_address(address.reveal()):
                    raise ValueError(
                        f"{kind} address {number} is not of the form http(s)://HOST[:PORT]/PATH"
                    )

    @property
    def addresses(self) -> dict[str, tuple[Secret, ...]]:
        return {"webhook": self.webhook, "slack": self.slack, "alertmanager": self.alertmanager}

    @property
    def has_receivers(self) -> bool:
        return any(self.addresses.values())
