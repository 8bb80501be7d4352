"""One measured figure beside its limit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    name: str
    measured: float
    limit: float
    unit: str

    @property
    def holds(self) -> bool:
        return self.measured <= self.limit
