"""A world that is stepped tick by tick."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _native
from .errors import warn

_ENTITY_COLUMNS = [
    *["name", "kind", "exists", "dead", "knocked_out", "health", "blast", "hits", "intact"],
    *["x", "y", "z", "vx", "vy", "vz", "flags", "components"],
]


def entity_frame(records: Sequence[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(records, columns=_ENTITY_COLUMNS).astype({"health": float}).set_index("name")


def _vector(values: ArrayLike) -> list[float]:
    return [float(value) for value in np.asarray(values, dtype=float).reshape(3)]


class World:
    """It comes from `Content.world` or `Scenario.start`. Lengths are in metres, angles in degrees, and Z is up."""

    def __init__(self, native: _native.World) -> None:
        self._native = native

    def copy(self) -> "World":
        """Make a world that goes on exactly as this one would."""
        return World(self._native.copy())

    __copy__ = copy

    @property
    def time(self) -> float:
        return self._native.time()

    @property
    def hash(self) -> str:
        """Of every effect so far, and of every entity's state."""
        return f"{self._native.hash():016x}"

    def step(self, ticks: int = 1) -> None:
        warn(self._native.step(ticks))

    def entities(self, names: str | None = None) -> pd.DataFrame:
        """Give a row for each entity, or for those whose names match. `*` is a wildcard."""
        return entity_frame(self._native.entities(names))

    def spawn(
        self, kind: str, position: ArrayLike = (0, 0, 0), *, rotation: ArrayLike = (0, 0, 0), name: str | None = None
    ) -> str | None:
        """Put down an entity with its crew, turned by yaw, pitch and roll, and return its name."""
        return self._native.spawn(kind, name, _vector(position), _vector(rotation))

    def shoot(self, round: str, start: ArrayLike, to: ArrayLike, *, ammo: str | None = None) -> None:
        """Fire a round that passes exactly through `to`."""
        self._native.shoot(round, ammo, _vector(start), _vector(to))

    def detonate(self, round: str, position: ArrayLike, *, ammo: str | None = None) -> None:
        self._native.detonate(round, ammo, _vector(position))

    def blast(self, centre: ArrayLike, energy: float, r0: float, r1: float) -> None:
        """Set off so many kilograms of TNT, which are whole up to `r0` and gone at `r1`."""
        self._native.blast(_vector(centre), (energy, r0, r1))

    def blast_energies(
        self, centre: ArrayLike, energy: float, r0: float, r1: float, points: ArrayLike
    ) -> NDArray[np.float64]:
        """Give what that blast would bring to each point of an array whose last axis is X, Y and Z. Nothing goes off."""
        places = np.asarray(points, dtype=float)
        flat = places.reshape(-1, places.shape[-1]).tolist()
        return np.array(self._native.blast_energies(_vector(centre), (energy, r0, r1), flat)).reshape(places.shape[:-1])

    def apply_impulse(self, name: str, impulse: ArrayLike, point: ArrayLike | None = None) -> None:
        """Strike an entity, in newton seconds: at that point, or else at its centre of mass."""
        self._native.apply_impulse(name, _vector(impulse), None if point is None else _vector(point))

    def run(self, name: str, actions: str) -> None:
        """Run actions that are written in SDL on an entity, such as `{components "engine" break}`."""
        self._native.run(name, actions)
