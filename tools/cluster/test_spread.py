"""The driver, on clusters that listen on loopback. BRISANCE names the binary."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import LocalCluster

PROJECT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("BRISANCE", str(PROJECT / "target/debug/brisance"))
STUDY = [str(PROJECT / "examples/cover.scn"), "--trials", "120", "--vary", "bags=0,7", "--json"]


@pytest.fixture(scope="module")
def whole():
    return subprocess.run([BINARY, "odds", *STUDY], capture_output=True, text=True, check=True).stdout


def spread(folder, *options, binary=BINARY):
    driver = [sys.executable, str(Path(__file__).with_name("spread.py"))]
    command = [*driver, *STUDY, "--shards", "6", "--folder", str(folder), "--binary", str(binary), *options]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)


def saboteur(folder, deed):
    """A binary that does `deed` instead of its work, the first time that it is asked for shard 3."""
    script = folder / "saboteur"
    script.write_text(
        f'#!/bin/sh\ncase "$*" in *"--shard 3/6"*) mkdir "{folder}/done" 2>/dev/null && {{ {deed}; }};; esac\n'
        f'exec "{BINARY}" "$@"\n'
    )
    script.chmod(0o755)
    return script


def test_a_worker_killed_midway_loses_nothing(tmp_path, whole):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        before = {nanny.pid for nanny in cluster.workers.values()}
        killer = saboteur(tmp_path, f'echo $PPID > "{tmp_path}/victim"; kill -9 $PPID; exit 1')
        done = spread(tmp_path / "shards", "--scheduler", cluster.scheduler_address, binary=killer)
    assert int((tmp_path / "victim").read_text()) in before
    assert (done.returncode, done.stdout) == (0, whole), done.stderr


def test_a_failed_shard_is_retried_and_a_study_resumes(tmp_path, whole):
    folder = tmp_path / "shards"
    done = spread(folder, "--workers", "2", binary=saboteur(tmp_path, "exit 101"))
    assert done.stdout == whole, done.stderr
    assert "shard 3 was lost" in done.stderr

    shards = sorted(folder.iterdir())
    shards[0].unlink()
    shards[1].write_text(shards[1].read_text()[:100])
    done = spread(folder, "--workers", "1")
    assert done.stdout == whole, done.stderr
    assert "4 of 6 shards are on disk" in done.stderr
    assert done.stderr.count("is done") == 2


def test_bad_input_is_refused_before_a_cluster_starts(tmp_path):
    done = spread(tmp_path, "--set", "bgas=1")
    assert done.returncode == 2
    assert "did you mean `bags`" in done.stderr


def test_a_failed_expectation_keeps_the_answer_and_all_that_qualifies_it(tmp_path):
    scenario = tmp_path / "false.scn"
    scenario.write_text(
        '{scenario (define "x" 0) {patterns {"it" {on "unheard" {die}}}} {entity "it"}\n'
        '{place "it" "it" {position ("x") 0 0}} {expect "it" dead}}'
    )
    study = [str(scenario), "--trials", "4", "--set", "x=2"]
    alone = subprocess.run([BINARY, "odds", *study], capture_output=True, text=True, check=False)
    options = ["--shards", "2", "--workers", "1", "--binary", BINARY, "--csv", "out.csv", "--report", "out.html"]
    command = [sys.executable, str(Path(__file__).with_name("spread.py")), *study, *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, alone.stdout), done.stderr
    assert "--set x=2" in done.stdout
    for text in [done.stderr, *((tmp_path / name).read_text() for name in ["out.csv", "out.html"])]:
        assert "never-raised" in text


def test_a_table_is_spread_too(tmp_path):
    (tmp_path / "kinds.set").write_text('{round "dart" {tags "ap"} {penetration 70}}')
    table = ["table", "kinds.set", "--library", "--weapons", "dart", "--targets", "tank", "--trials", "20", "--json"]
    alone = subprocess.run([BINARY, *table], capture_output=True, text=True, check=True, cwd=tmp_path)
    options = ["--shards", "3", "--workers", "1", "--binary", BINARY]
    command = [sys.executable, str(Path(__file__).with_name("spread.py")), *table, *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, alone.stdout), done.stderr
