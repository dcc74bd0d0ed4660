"""Simulate damage scenarios, tune blast absorption, and ask what a gun does to a tank.

Each figure is the one that the `brisance` command gives for the same seed.
"""

from ._native import VERSION as __version__
from .content import ArmorMap, Content
from .errors import BrisanceWarning, Diagnostic, Error
from .scenario import Replay, Run, Scenario, Tuned
from .world import World

__all__ = [
    "ArmorMap",
    "BrisanceWarning",
    "Content",
    "Diagnostic",
    "Error",
    "Replay",
    "Run",
    "Scenario",
    "Tuned",
    "World",
    "__version__",
]
