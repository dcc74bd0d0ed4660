"""Cutting trials into shares, for this process or for a cluster. Counts add up exactly, so the cut changes no answer."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Protocol, TypeAlias

from .errors import warn

MAX_TRIALS = 100_000_000
# Enough to keep a cluster busy to the end, and to lose little with a worker.
SHARES = 64

# Takes the first trial and the one after the last, and a number of threads. Gives the counts and the warnings.
Count: TypeAlias = Callable[[tuple[int, int], int | None], tuple[object, list[dict[str, Any]]]]


class Executor(Protocol):
    """A Dask `Client`, or anything else with the `submit` of `concurrent.futures`."""

    def submit(self, function: Any, /, *args: Any) -> Any: ...


def count_all(studies: Sequence[Count], trials: int, client: Executor | None) -> list[list[object]]:
    """Give the shares of each study."""
    if not 1 <= trials <= MAX_TRIALS:
        raise ValueError(f"expected from 1 to {MAX_TRIALS:,} trials, and not {trials}")
    if client is None:
        results = [[count((0, trials), None)] for count in studies]
    else:
        cuts = min(trials, max(1, SHARES // max(1, len(studies))))
        ranges = list(pairwise(trials * cut // cuts for cut in range(cuts + 1)))
        # The cluster's own threads are the parallelism.
        futures = [[client.submit(count, own, 1) for own in ranges] for count in studies]
        try:
            results = [[future.result() for future in own] for own in futures]
        except BaseException:
            for own in futures:
                for future in own:
                    future.cancel()
            raise
    warn([warning for own in results for _, warnings in own for warning in warnings], depth=2)
    return [[share for share, _ in own] for own in results]


def require_same(own: int, wanted: int) -> None:
    """Refuse what has been loaded anew, on a worker or from a pickle, if it has come out differently."""
    if own != wanted:
        raise RuntimeError("the files, or the version of Brisance, aren't those that this was first loaded with")
