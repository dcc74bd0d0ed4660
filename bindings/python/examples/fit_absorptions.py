"""Fits two absorptions at once, so that the men behind a hedge and behind a fence die as often as a designer wants."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import brisance

SCENARIO = """{scenario
  {library} {blast_model line} {duration 0.5}
  {entity "hedge" {props "hedge"} {volume "body" {box 0.6 8 3} {position 0 0 1.5}}}
  {entity "fence" {props "fence"} {volume "body" {box 0.1 8 3} {position 0 0 1.5}}}
  {patterns {"hedge" {blast_absorption 0.5}} {"fence" {blast_absorption 0.5}}}

  ; One man has the hedge before him, and the other both, so each figure bears on his fate.
  {place "hedge" "hedge" {position 2 0 0}}
  {place "near" "soldier" {position 3 1 0}}
  {place "fence" "fence" {position 3.6 0 0}}
  {place "far" "soldier" {position 4.2 -1 0}}
  {at 0 {blast c4 3 r0 1 r1 8 position -1 0 1 scatter 2.5 1}}}"""
WANTED = {"near knocked_out": 0.5, "far knocked_out": 0.1}
KNOBS = ["hedge.blast_absorption", "fence.blast_absorption"]


def fit(trials: int = 1000) -> dict[str, float]:
    scenario = brisance.Scenario(text=SCENARIO)

    def misses(values: NDArray[np.float64]) -> NDArray[np.float64]:
        # Every setting gets the same seeds, so the odds are a steady function of the knobs.
        odds = scenario.with_knobs(dict(zip(KNOBS, values, strict=True))).odds(trials)
        return np.array([odds["value"][question] - wanted for question, wanted in WANTED.items()])

    # A chance moves in steps of one trial, so slopes are taken over a good stretch.
    found = least_squares(misses, [0.5, 0.5], bounds=(0.01, 3), diff_step=[0.1, 0.1], xtol=1e-3)
    return {knob: round(float(value), 3) for knob, value in zip(KNOBS, found.x, strict=True)}


if __name__ == "__main__":
    knobs = fit()
    print(knobs)
    print("On other seeds:")
    print(brisance.Scenario(text=SCENARIO, knobs=knobs).odds(4000, seed=2).loc[list(WANTED)])
