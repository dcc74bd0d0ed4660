"""Faults in the input, and doubts about it."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Diagnostic:
    """One fault or doubt. `text` is how the command shows it, with its line of the source."""

    is_error: bool
    code: str
    message: str
    file: str | None
    line: int | None
    text: str

    def __str__(self) -> str:
        return self.text


class Error(Exception):
    """The input can't be used. `code`, `file` and `line` are those of the first error among its `diagnostics`."""

    def __init__(self, records: Sequence[Mapping[str, Any]]) -> None:
        super().__init__(records)
        self.diagnostics = [Diagnostic(**record) for record in records]
        first = next((own for own in self.diagnostics if own.is_error), self.diagnostics[0])
        self.code, self.file, self.line = first.code, first.file, first.line

    def __str__(self) -> str:
        return "\n\n".join(own.text for own in self.diagnostics if own.is_error)


class BrisanceWarning(UserWarning):
    """A doubt about the input, such as a stand-in for something that isn't defined."""


def warn(records: Iterable[Mapping[str, Any]], depth: int = 1) -> None:
    """Warn of each once, on the line of the user's that lies so many calls further out."""
    for text in dict.fromkeys(record["text"] for record in records):
        warnings.warn(text, BrisanceWarning, stacklevel=depth + 2)
