"""A scenario: one run, its odds, a sweep, and the search for a value."""

import html
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from . import _native
from ._loading import Extras, Knobs, StrPath
from ._sharing import Executor, count_all, require_same
from .errors import Diagnostic, warn
from .world import World, entity_frame

_FIGURES = dict.fromkeys(["value", "low", "high", "never"], float)


@dataclass(frozen=True, eq=False)
class Run:
    """How one run has ended."""

    seed: int
    time: float
    hash: str
    outcomes: dict[str, bool]
    measures: dict[str, float | None]
    failures: list[Diagnostic]
    """One for each expectation that didn't hold."""
    entities: pd.DataFrame = field(repr=False)


@dataclass(frozen=True)
class Replay:
    """The page of `run --report`. A notebook shows it, and `html` can be written to a file."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        size = "width: 100%; height: 720px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{size}" srcdoc="{html.escape(self.html)}"></iframe>'


@dataclass(frozen=True, eq=False)
class Tuned:
    """What a search has found. There is a `value` only if fresh trials have confirmed it."""

    verdict: Literal["confirmed", "out_of_reach", "undecided"]
    value: float | None
    bounds: tuple[float, float] | None
    """Between which the true boundary lies, if a setting was found that surely misses the goal."""
    is_monotone: bool
    paste: str | None
    """What to write to keep the value: at `place`, or with none at the end of the scenario."""
    place: str | None
    curve: pd.DataFrame = field(repr=False)


class Scenario:
    """A `.scn` file, or with `text` what stands in for its contents. The options are those of the command line.

    It can be pickled, and is then loaded again from the same paths.
    """

    def __init__(
        self,
        path: StrPath = "scenario.scn",
        *,
        text: str | None = None,
        knobs: Knobs | None = None,
        features: str | Iterable[str] = (),
        keep_going: bool = False,
    ) -> None:
        self._load(Path(path).absolute(), text, Extras.of(knobs, features, keep_going))
        warn(self._loaded.warnings())

    def _load(self, path: Path, text: str | None, extras: Extras) -> None:
        self._recipe = (path, text, extras)
        self._loaded = _native.Scenario(path, text, extras)

    def __copy__(self) -> "Scenario":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> tuple[Any, int]:
        return self._recipe, self._loaded.hash()

    def __setstate__(self, state: tuple[Any, int]) -> None:
        recipe, wanted = state
        self._load(*recipe)
        require_same(self._loaded.hash(), wanted)

    def _seed(self, seed: int | None) -> int:
        return self._loaded.seed() if seed is None else seed

    def with_knobs(self, knobs: Knobs) -> "Scenario":
        """Load it again with further knobs turned, as `--set` does."""
        path, text, extras = self._recipe
        turned = copy(self)
        turned._load(path, text, extras.turned(knobs))
        known = self._loaded.warnings()
        warn(warning for warning in turned._loaded.warnings() if warning not in known)
        return turned

    def run(self, seed: int | None = None) -> Run:
        """Run it once. A failed expectation is among the `failures`, and raises nothing."""
        run = self._loaded.run(self._seed(seed), False)
        warn(run["warnings"])
        failures = [Diagnostic(**record) for record in run["failures"]]
        answers = (dict(run["outcomes"]), dict(run["measures"]))
        return Run(self._seed(seed), run["time"], run["hash"], *answers, failures, entity_frame(run["entities"]))

    def replay(self, seed: int | None = None) -> Replay:
        """Run it once, to be looked at."""
        run = self._loaded.run(self._seed(seed), True)
        warn(run["warnings"])
        return Replay(run["page"])

    def start(self, seed: int | None = None) -> World:
        """Build its world, whose steps play the timeline."""
        return World(self._loaded.start(self._seed(seed)))

    def odds(self, trials: int = 1000, *, seed: int | None = None, client: Executor | None = None) -> pd.DataFrame:
        """Give a row for each question: its chance or mean as `value`, and a 95% interval from `low` to `high`.

        `never` is the share of the trials without a value, and `failed` counts those in which an expectation failed.
        """
        [shares] = count_all([partial(self._count, self._seed(seed))], trials, client)
        return pd.DataFrame(self._loaded.estimate(self._seed(seed), shares)).pipe(_indexed, [])

    def sweep(
        self,
        knobs: Mapping[str, Iterable[float | str]],
        trials: int = 1000,
        *,
        seed: int | None = None,
        client: Executor | None = None,
    ) -> pd.DataFrame:
        """Give the `odds` at each setting of a grid, all on the same seeds. The knobs come first in the index."""
        settings = [dict(zip(knobs, values, strict=True)) for values in product(*knobs.values())]
        own_seed, rows = self._seed(seed), []
        # A cluster gets all settings at once. Here only one is loaded at a time, since each holds a game's rules.
        for group in [settings] if client else [[setting] for setting in settings]:
            points = [self.with_knobs(setting) for setting in group]
            counts = count_all([partial(point._count, own_seed) for point in points], trials, client)
            for setting, point, shares in zip(group, points, counts, strict=True):
                keys = {f"knob {name}": value for name, value in setting.items()}
                rows += [keys | row for row in point._loaded.estimate(own_seed, shares)]
        return _indexed(pd.DataFrame(rows), [f"knob {name}" for name in knobs]).rename_axis([*knobs, "question"])

    def _count(self, seed: int, trials: tuple[int, int], threads: int | None) -> tuple[object, list[dict[str, Any]]]:
        return self._loaded.count(seed, trials, threads)

    def tune(
        self,
        knob: str,
        low: float,
        high: float,
        *,
        goal: str,
        at_least: float | None = None,
        at_most: float | None = None,
        trials: int = 4000,
        seed: int | None = None,
    ) -> Tuned:
        """Find the setting of a knob at which the question `goal` just meets its limit, as `brisance tune` does."""
        limits = [limit for limit in (at_least, at_most) if limit is not None]
        if len(limits) != 1 or not -float("inf") < low < high < float("inf") or trials < 1:
            raise ValueError("expected one of at_least and at_most, a low below the high, and some trials")
        tuned = self._loaded.tune((knob, (low, high)), (goal, at_most is None, limits[0]), trials, self._seed(seed))
        warn(tuned["warnings"])
        curve = pd.DataFrame(tuned["curve"]).astype(_FIGURES).set_index("setting")
        if tuned["verdict"] != "confirmed":
            return Tuned(tuned["verdict"], None, None, tuned["is_monotone"], None, None, curve)
        bounds = tuned["bounds"] and tuple(tuned["bounds"])
        return Tuned("confirmed", tuned["nearest"], bounds, tuned["is_monotone"], tuned["paste"], tuned["place"], curve)


def _indexed(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Keep the columns even if there is no row."""
    whole = rows.reindex(columns=[*keys, "question", *_FIGURES, "trials", "failed"])
    return whole.astype(_FIGURES).set_index([*keys, "question"])
