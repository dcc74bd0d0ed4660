"""Spreads a `brisance odds` study, or a `brisance table`, over a Dask cluster, and prints its answer.

    python spread.py examples/cover.scn --shards 40 --trials 100000 --vary bags=0,7
    python spread.py table /games/as2 --weapons "*" --targets "*" --shards 40 --trials 1000

Options that it doesn't know go to that command. Each finished shard is kept on disk, so a study
that was cut off goes on where it stopped. Workers need the binary and the scenario's files at the
same paths as this machine.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from distributed import Client, Future, as_completed


class StudyError(Exception):
    """The study can't go on."""


class RefusedError(StudyError):
    """Brisance refused its input, so trying again is of no use."""


@dataclass(frozen=True)
class Study:
    """One call of `brisance odds` or `brisance table`, cut into shards."""

    binary: str
    arguments: tuple[str, ...]
    shards: int
    folder: Path
    fingerprint: str

    def path(self, index: int) -> Path:
        """Name the file after the input, so that another study's shards are never taken for it."""
        return self.folder / f"{self.fingerprint}-{index}-of-{self.shards}.json"

    def owns(self, text: str) -> bool:
        """Tell whether `text` is a whole shard of this study."""
        try:
            shard = json.loads(text)
        except ValueError:
            return False
        return isinstance(shard, dict) and shard.get("input") == self.fingerprint

    def is_done(self, index: int) -> bool:
        """Tell whether an earlier call has left that shard."""
        path = self.path(index)
        return path.is_file() and self.owns(path.read_text(encoding="utf-8", errors="replace"))

    def keep(self, index: int, text: str) -> None:
        """Write a shard so that no reader finds half of it."""
        if not self.owns(text):
            raise StudyError(f"the worker of shard {index} has other files or another Brisance than this machine")
        partial = self.path(index).with_suffix(".part")
        partial.write_text(text, encoding="utf-8")
        partial.replace(self.path(index))


def brisance(binary: str, arguments: Sequence[str]) -> str:
    """Run the binary, and return its standard output."""
    done = subprocess.run([binary, *arguments], capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        error = RefusedError if done.returncode == 2 else StudyError
        raise error(done.stderr.strip() or f"{binary} ended with status {done.returncode}")
    return done.stdout


def plan(binary: str, arguments: Sequence[str], outputs: Sequence[str], shards: int, folder: Path) -> Study:
    """Check the input and the outputs here, before any worker is troubled with them."""
    fingerprint = brisance(binary, [*arguments, *outputs, "--fingerprint"]).strip()
    folder.mkdir(parents=True, exist_ok=True)
    return Study(binary, tuple(arguments), shards, folder, fingerprint)


def run_shards(study: Study, missing: Sequence[int], client: Client, retries: int) -> None:
    """Compute the shards in `missing`. Dask moves those of a lost worker; one that fails is sent again."""
    attempts = dict.fromkeys(missing, 0)
    indices: dict[Future[str], int] = {}

    def submit(index: int) -> Future[str]:
        attempts[index] += 1
        # The cluster's own threads are the parallelism.
        arguments = [*study.arguments, "--shard", f"{index}/{study.shards}", "--threads", "1"]
        future: Future[str] = client.submit(brisance, study.binary, arguments, pure=False)
        indices[future] = index
        return future

    pending = as_completed([submit(index) for index in missing])
    for future in pending:
        index = indices.pop(future)
        try:
            text = future.result()
        except RefusedError:
            raise
        except Exception as cause:
            if attempts[index] > retries:
                raise StudyError(f"shard {index} has failed {attempts[index]} times: {cause}") from cause
            print(f"shard {index} was lost, and is sent again: {cause}", file=sys.stderr)
            pending.add(submit(index))
        else:
            study.keep(index, text)
            print(f"shard {index} of {study.shards} is done", file=sys.stderr)


def merge(study: Study, view: Sequence[str]) -> int:
    """Pass on all that `brisance merge` says. Its status 1 is an answer too: an expectation has always failed."""
    shards = [str(study.path(index).absolute()) for index in range(1, study.shards + 1)]
    done = subprocess.run([study.binary, "merge", *shards, *view], capture_output=True, check=False)
    for stream, text in [(sys.stderr, done.stderr), (sys.stdout, done.stdout)]:
        stream.flush()
        stream.buffer.write(text)
        stream.flush()
    return done.returncode if done.returncode in (0, 1) else 2


def count(text: str) -> int:
    """Read a number of 1 or more."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parser() -> argparse.ArgumentParser:
    """Describe the options."""
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    options.add_argument("scenario", type=Path, help="a scenario, or the word `table`")
    options.add_argument("--shards", type=count, default=16, help="how many pieces to cut the study into")
    options.add_argument("--folder", type=Path, default=Path("shards"), help="where finished shards are kept")
    options.add_argument("--scheduler", help="a Dask scheduler's address; by default, a cluster on this machine")
    options.add_argument("--workers", type=count, help="the size of that cluster; by default, one for each core")
    options.add_argument("--retries", type=int, default=3, help="how often a failed shard is sent again")
    options.add_argument("--binary", default="brisance", help="the brisance program")
    options.add_argument("--json", action="store_true", help="print the answer as JSON")
    options.add_argument("--csv", help="also write the answer to this file")
    options.add_argument("--report", help="also write a page with pictures")
    options.add_argument("--all", action="store_true", help="list every entity")
    return options


def connect(scheduler: str | None, workers: int | None) -> Client:
    """Join a cluster, or start one that listens only on loopback."""
    if scheduler:
        return Client(scheduler)
    return Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def call(scenario: Path, rest: Sequence[str]) -> list[str]:
    """Spell the command and its arguments so that they hold in a worker's folder too."""
    if scenario != Path("table"):
        return ["odds", str(scenario.absolute()), *rest]
    is_path = [before == "--overlay" or not before.startswith("-") or "=" in before for before in ["", *rest]]
    pairs = zip(rest, is_path, strict=False)
    return ["table", *(str(Path(word).absolute()) if may and Path(word).exists() else word for word, may in pairs)]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the study, and return the exit status."""
    options, rest = parser().parse_known_args(argv)
    binary = str(Path(options.binary).resolve()) if Path(options.binary).is_file() else options.binary
    outputs = [f"--{name}={path}" for name, path in [("csv", options.csv), ("report", options.report)] if path]
    try:
        study = plan(binary, call(options.scenario, rest), outputs, options.shards, options.folder)
        missing = [index for index in range(1, study.shards + 1) if not study.is_done(index)]
        print(f"{study.shards - len(missing)} of {study.shards} shards are on disk", file=sys.stderr)
        if missing:
            with connect(options.scheduler, options.workers) as client:
                run_shards(study, missing, client, options.retries)
        return merge(study, outputs + ["--json"] * options.json + ["--all"] * options.all)
    except (StudyError, OSError) as error:
        print(f"error: {error}".replace("error: error", "error"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted: the same command goes on from the shards on disk", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
