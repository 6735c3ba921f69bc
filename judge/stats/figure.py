"""A measured number with its interval."""

from pydantic import BaseModel, Field


class Figure(BaseModel, frozen=True):
    """`low` and `high` are a 95% interval. What is undefined is None, and `why` says so."""

    value: float | None
    low: float | None = None
    high: float | None = None
    why: str | None = Field(default=None, exclude_if=lambda why: why is None)

    def show(self, style: str = ".2f") -> str:
        if self.value is None:
            return f"undefined ({self.why})" if self.why else "undefined"
        if self.low is None or self.high is None:
            return f"{self.value:{style}}"
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"

    def __str__(self) -> str:
        return self.show()
