"""What a scenario and a set of resources are loaded with."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import TypeAlias

StrPath: TypeAlias = str | PathLike[str]
Knobs: TypeAlias = Mapping[str, float | str]


@dataclass(frozen=True)
class Extras:
    """The options `--set`, `--mod` and `--keep-going`."""

    knobs: tuple[tuple[str, str], ...] = ()
    features: tuple[str, ...] = ()
    keep_going: bool = False

    @classmethod
    def of(cls, knobs: Knobs | None, features: str | Iterable[str], keep_going: bool) -> "Extras":
        return cls((), tuple(listed(features)), keep_going).turned(knobs or {})

    def turned(self, knobs: Knobs) -> "Extras":
        spelt = {name: str(value) for name, value in knobs.items()}
        return replace(self, knobs=tuple((dict(self.knobs) | spelt).items()))


def listed(names: str | Iterable[str]) -> list[str]:
    """Take one name for a list of one, and not for its letters."""
    return [names] if isinstance(names, str) else list(names)
