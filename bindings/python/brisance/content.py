"""Resources, and the questions that need no scenario."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native
from ._loading import Extras, Knobs, StrPath, listed
from ._sharing import Executor, count_all, require_same
from .errors import warn
from .world import World

_KIND_COLUMNS = ["name", "mass", "length", "width", "height", "armor"]


@dataclass(frozen=True, eq=False)
class ArmorMap:
    """A vehicle as a gun sees it. The arrays are pictures from the top left, with NaN beside the silhouette."""

    shares: dict[str, float]
    """Of the silhouette: `pierces`, `ricochets` and `stopped`."""
    penetration: float
    """The round's, at that range, in millimetres."""
    area: float
    """Of the silhouette, in square metres."""
    size: tuple[float, float]
    """The pictures' width and height, in metres."""
    pierces: NDArray[np.float64] = field(repr=False)
    """The chance that the round gets in."""
    needed: NDArray[np.float64] = field(repr=False)
    """The penetration that it takes to get through the deciding plate and all before it, in millimetres."""
    thickness: NDArray[np.float64] = field(repr=False)
    angle: NDArray[np.float64] = field(repr=False)
    volume: NDArray[np.str_] = field(repr=False)
    greatest_ranges: pd.DataFrame = field(repr=False)
    """For each side, in metres: where it is pierced `in_places`, and `over_half` of it. NaN is at no range."""


class Content:
    """Rules, kinds and rounds: a game's and its mods' folders, or with none those of brisance.toml or the library.

    The options are those of the command line. It can be pickled, and is then loaded again from the same paths.
    """

    def __init__(
        self,
        *paths: StrPath,
        library: bool = False,
        dialect: str | None = None,
        knobs: Knobs | None = None,
        features: str | Iterable[str] = (),
        keep_going: bool = False,
    ) -> None:
        whole = [Path(path).absolute() for path in paths or _native.Content.project_paths()]
        self._recipe = (whole, library, dialect, Extras.of(knobs, features, keep_going))
        self._loaded = _native.Content(*self._recipe)
        warn(self._loaded.warnings())

    def __getstate__(self) -> tuple[Any, int]:
        return self._recipe, self._loaded.hash()

    def __setstate__(self, state: tuple[Any, int]) -> None:
        self._recipe, wanted = state
        self._loaded = _native.Content(*self._recipe)
        require_same(self._loaded.hash(), wanted)

    @property
    def dialect(self) -> str:
        return self._loaded.dialect()

    @cached_property
    def _listing(self) -> dict[str, list[dict[str, Any]]]:
        return self._loaded.listing()

    @property
    def vehicles(self) -> pd.DataFrame:
        """By name, in kilograms, metres, and millimetres of the thickest plate."""
        return pd.DataFrame(self._listing["vehicles"], columns=_KIND_COLUMNS).set_index("name")

    @property
    def cover(self) -> pd.DataFrame:
        """As `vehicles`."""
        return pd.DataFrame(self._listing["cover"], columns=_KIND_COLUMNS).set_index("name")

    @property
    def rounds(self) -> pd.DataFrame:
        """Each weapon with each sort of its ammunition. The penetration is that at the muzzle."""
        columns = ["weapon", "ammo", "calibre", "penetration", "mass", "explosives"]
        return pd.DataFrame(self._listing["rounds"], columns=columns)

    def armor(
        self,
        target: str,
        weapon: str,
        ammo: str | None = None,
        *,
        range: float = 50,
        bearing: float = 0,
        elevation: float = 0,
        turret: float | None = None,
    ) -> ArmorMap:
        """Find where a round gets in, as `brisance armor` does."""
        head, layers, ranges = self._loaded.armor(target, (weapon, ammo), (range, bearing, elevation), turret)
        warn(head["warnings"])
        pierces, needed, thickness, angle = np.array(layers, dtype=np.float64).reshape(4, -1, head["columns"])
        sides = pd.DataFrame(ranges, columns=["side", "in_places", "over_half"]).set_index("side").astype(float)
        volume = np.array(head["volumes"], dtype=np.str_).reshape(pierces.shape)
        figures = (head["shares"], head["penetration"], head["area"], tuple(head["size"]))
        return ArmorMap(*figures, pierces, needed, thickness, angle, volume, sides)

    def table(
        self,
        weapons: str | Iterable[str],
        targets: str | Iterable[str],
        *,
        ammo: str | None = None,
        ranges: Iterable[float] = (50,),
        bearings: Iterable[float] = (0, 90),
        trials: int = 100,
        max_hits: int = 10,
        seed: int = 1,
        client: Executor | None = None,
    ) -> pd.DataFrame:
        """Fire every gun at every target, as `brisance table` does. Names may have `*`."""
        names = {"weapons": listed(weapons), "ammo": ammo, "targets": listed(targets)}
        query = names | {"ranges": list(ranges), "bearings": list(bearings), "max_hits": max_hits, "seed": seed}
        [shares] = count_all([partial(self._count_table, query)], trials, client)
        rows = pd.DataFrame(self._loaded.join_table(query, shares))
        return rows.astype({"pierce": float, "knock_out": float, "hits_median": float})

    def _count_table(
        self, query: dict[str, Any], trials: tuple[int, int], threads: int | None
    ) -> tuple[object, list[dict[str, Any]]]:
        return self._loaded.count_table(query, trials, threads)

    def world(self, *, seed: int = 1, rate: float = 60, gravity: float = 9.81) -> World:
        """Make an empty world on level ground."""
        return World(_native.World(self._loaded, seed, rate, gravity))
