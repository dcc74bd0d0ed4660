"""The installed wheel, held to the command line. BRISANCE names the binary."""

import html
import json
import os
import pickle
import re
import runpy
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import brisance

PROJECT = Path(__file__).resolve().parents[3]
BINARY = os.environ.get("BRISANCE", str(PROJECT / "target/debug/brisance"))
COVER, BUNKER = (PROJECT / "examples" / name for name in ["cover.scn", "bunker.scn"])
LUCK = """{scenario (define "luck" 0.5) {duration 1}
  {patterns {"tower" {on spawn {if rand ("luck") {die}}}}} {entity "tower"} {place "tower" "tower"}
  {outcome "falls" "tower" dead} {measure "when" time "tower" dead} {expect "tower" dead}}"""


def command(*words):
    done = subprocess.run([BINARY, *map(str, words), "--json"], capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def luck(tmp_path):
    (tmp_path / "luck.scn").write_text(LUCK)
    return tmp_path / "luck.scn"


def test_a_run_is_that_of_the_command():
    run = brisance.Scenario(COVER, knobs={"bags": 3}).run(seed=5)
    theirs = command("run", COVER, "--set", "bags=3", "--seed", 5)
    assert (run.hash, run.outcomes, run.measures) == (theirs["hash"], theirs["outcomes"], theirs["measures"])
    assert run.entities[["x", "y", "z"]].to_numpy().tolist() == [own["position"] for own in theirs["entities"]]
    assert run.entities["dead"].to_dict() == {own["name"]: own["dead"] for own in theirs["entities"]}


def test_a_sweep_has_the_commands_figures_and_all_that_qualifies_them(luck):
    sweep = brisance.Scenario(luck).sweep({"luck": np.array([0, 0.3])}, 200, seed=9)
    for point in command("odds", luck, "--vary", "luck=0,0.3", "--trials", 200, "--seed", 9)["points"]:
        rows, falls, when = sweep.loc[point["knobs"]["luck"]], point["outcomes"]["falls"], point["measures"]["when"]
        assert rows.loc["falls", ["value", "low", "high"]].tolist() == [falls["p"], falls["low"], falls["high"]]
        assert (rows.loc["when", "never"], rows.loc["when", "failed"]) == (when["never"], 200 - falls["count"])
    assert np.isnan(sweep.loc[(0, "when"), "value"])
    assert brisance.Scenario(text="{scenario}").odds(1).empty


def test_tuning_finds_the_commands_value(luck):
    scenario = brisance.Scenario(luck)
    tuned = scenario.tune("luck", 0, 1, goal="falls", at_least=0.7, trials=500)
    theirs = command("tune", luck, "--vary", "luck=0..1", "--until", "falls>=0.7", "--trials", 500)
    assert (tuned.value, tuned.paste, len(tuned.curve)) == (
        theirs["value"],
        theirs["paste"]["text"],
        len(theirs["curve"]),
    )
    hopeless = scenario.tune("luck", 0, 0.2, goal="falls", at_least=0.7, trials=500)
    assert (hopeless.verdict, hopeless.value) == ("out_of_reach", None)


def test_an_armour_map_and_a_table_are_those_of_the_commands():
    content = brisance.Content()
    armor = content.armor("tank", "ap_45", range=100, bearing=70, turret=30)
    theirs = command("armor", "--target", "tank", "--weapon", "ap_45", "--range", 100, "--bearing", 70, "--turret", 30)
    assert armor.shares == pytest.approx(theirs["shares"])
    assert np.nanmean(armor.pierces) == pytest.approx(theirs["shares"]["pierces"])
    assert set(armor.thickness[armor.volume == "hull"]) == {45, 90}
    assert round(armor.greatest_ranges.loc["left", "in_places"]) == theirs["greatest_ranges"]["left"]["in_places"]
    assert content.vehicles.loc["tank", "armor"] == 90

    table = content.table("ap_*", "tank", trials=20)
    rows = command("table", "--weapons", "ap_*", "--targets", "tank", "--trials", 20)["rows"]
    assert table.astype(object).where(table.notna(), None).to_dict("records") == rows


def test_a_cluster_gives_the_same_answers(luck):
    scenario, content = brisance.Scenario(luck), brisance.Content()
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        for ask in [
            lambda **options: scenario.odds(101, **options),
            lambda **options: scenario.sweep({"luck": [0.2, 0.9]}, 50, **options),
            lambda **options: content.table("ap_75", "tank", trials=9, **options),
        ]:
            pd.testing.assert_frame_equal(ask(client=client), ask(), check_exact=True)
        with pytest.raises(brisance.Error, match="no kind of entity"):
            content.table("ap_75", "zeppelin", client=client)


def test_a_pickle_refuses_files_that_have_changed(luck):
    sent = pickle.dumps(brisance.Scenario(luck))
    luck.write_text(LUCK.replace("0.5", "0.6"))
    with pytest.raises(RuntimeError, match="first loaded with"):
        pickle.loads(sent)


def test_a_world_is_stepped_and_copied():
    world = brisance.Content().world()
    man = world.spawn("soldier", np.array([4, 0, 0]))
    world.spawn("concrete_wall", (2, 0, 0))
    open_air, covered = world.blast_energies((0, 0, 1), 2, 5, 9, [[[-4, 0, 1]], [[3, 0, 1]]])
    assert open_air == [2] and covered < 0.5
    twin = world.copy()
    world.shoot("rifle", (20, 0, 1.2), (4, 0, 1.2))
    for own in (world, twin):
        own.step(30)
    assert world.time == 0.5
    assert world.entities().loc[man, "health"] < twin.entities("sold*").loc[man, "health"] == 100
    with pytest.raises(KeyError, match="nobody"):
        world.run("nobody", "{die}")

    played = brisance.Scenario(BUNKER).start()
    played.step(60)
    assert played.hash == command("run", BUNKER)["hash"]


def test_a_replay_is_a_page_that_a_notebook_shows_as_it_is():
    replay = brisance.Scenario(BUNKER).replay()
    assert (
        html.unescape(re.fullmatch(r'<iframe [^>]*srcdoc="([^"<]*)"></iframe>', replay._repr_html_())[1]) == replay.html
    )
    data = json.loads(re.search(r'id="data">(.*?)</script>', replay.html, re.DOTALL)[1])
    assert (data["title"], data["data"]["replay"]["ticks"]) == ("bunker.scn", 60)


def test_errors_have_their_file_and_line_and_doubts_are_warnings(luck):
    luck.write_text(LUCK.replace("{die}", "{dye}"))
    with pytest.raises(brisance.Error, match="did you mean `die`") as caught:
        brisance.Scenario(luck)
    for error in [caught.value, pickle.loads(pickle.dumps(caught.value))]:
        assert (error.file, error.line, error.code) == (str(luck), 2, "unknown-action")
    with pytest.warns(brisance.BrisanceWarning, match="unheard") as doubts:
        brisance.Scenario(text=LUCK.replace("{on spawn", '{on "unheard"'))
    assert doubts[0].filename == __file__
    with pytest.raises(ValueError, match="trials"):
        brisance.Scenario(COVER).odds(0)


@pytest.mark.parametrize(
    "work",
    [
        lambda: brisance.Scenario(COVER).odds(100_000_000),
        lambda: brisance.Content().table("*", "*", trials=100_000_000),
        lambda: brisance.Content().world().step(1 << 60),
    ],
)
def test_long_work_lets_other_threads_run_and_stops_at_ctrl_c(work):
    # A shell starts a job in the background with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can send the signal only if the interpreter is free.
    threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        work()


def test_the_example_fits_both_absorptions():
    example = runpy.run_path(str(PROJECT / "bindings/python/examples/fit_absorptions.py"))
    odds = brisance.Scenario(text=example["SCENARIO"], knobs=example["fit"](400)).odds(2000, seed=2)
    assert odds["value"][list(example["WANTED"])].to_dict() == pytest.approx(example["WANTED"], abs=0.07)


def test_the_manuals_examples_work():
    blocks = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/python.md").read_text(), re.DOTALL)
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=PROJECT, check=True)
    assert len(blocks) >= 3
