"""How each live source is doing. The collector writes here, and the server reads."""

from msgspec import Struct, field


class Health(Struct):
    problem: str | None = "connecting"  # None while it is up
    messages: int = 0
    failures: int = 0
    gaps: int = 0


class Board(Struct):
    sources: dict[str, Health] = field(default_factory=dict)
    began: int | None = None  # when the state's first run started: what is older is its backlog

    @property
    def is_all_down(self) -> bool:
        return bool(self.sources) and all(each.problem for each in self.sources.values())

    def lines(self) -> list[str]:
        return [f"{name}: {health.problem or 'ok'}" for name, health in self.sources.items()]
