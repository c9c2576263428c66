#!/usr/bin/env python3
"""Time the benchmarks, ours as whole processes, and print a Markdown table.

  peers    physsim beside Jolt and Bullet, with peak memory; a ratio above 1 means we are faster
  threads  physsim on one thread and on --threads (2)
  growth   physsim at scale 1 and at --scale (10): how time and memory grow

A peer runs under `physsim bench --engine`. Its time is only that spent in its adapter, and its
memory leaves out physsim's copy of its bodies.

Runs alternate, and the fastest counts. Our run must meet the scene's `expect`, and its number of
query hits must be within 2% of the first peer's. The exit status is 1 if not, or if --need is
missed.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from make_scenes import BENCHMARKS, benchmark_name, scale_value, write_scene

BUILD = Path(__file__).resolve().parents[2] / "build"
HIT_TOLERANCE = 0.02


class RunFailed(Exception):
    """A benchmark has no valid time."""


@dataclass(order=True)
class Result:
    seconds: float
    mebibytes: float
    hits: int


@dataclass
class Row:
    cells: list[str]
    ratio: float  # What the mode is about: a speed-up, or the growth of time.


def measure(command: list[str]) -> Result:
    # A child of this process would start with Python's peak memory; one of GNU time does not.
    start = time.perf_counter()
    run = subprocess.run(["time", "--quiet", "--format", "%M", *command], capture_output=True)
    seconds = time.perf_counter() - start
    *messages, kibibytes = run.stderr.decode(errors="replace").splitlines()
    if run.returncode:
        first = messages[0] if messages else "no message"
        raise RunFailed(f"{Path(command[0]).name} exited with {run.returncode}: {first}")
    return Result(seconds, int(kibibytes) / 1024, json.loads(run.stdout.splitlines()[-1])["hits"])


def measure_peer(args: argparse.Namespace, peer: str, scene: Path) -> Result:
    command = [str(args.physsim), "bench", str(scene), "--format", "jsonl", "--engine", peer,
               "--threads", str(args.threads)]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.returncode > 1:  # A peer need not meet the scene's expectations.
        raise RunFailed(f"{peer} exited with {run.returncode}: {run.stderr.strip()}")
    figures = json.loads(run.stdout)
    return Result(figures["build_seconds"] + figures["run_seconds"],
                  (figures["peak_memory_bytes"] - figures["peak_mirror_bytes"]) / 2**20,
                  figures["hits"])


def fastest(racers: list[Callable[[], Result]], runs: int) -> list[Result]:
    rounds = [[racer() for racer in racers] for _ in range(runs)]
    return [min(results) for results in zip(*rounds)]


def ours(args: argparse.Namespace, scene: Path, threads: int) -> Callable[[], Result]:
    return partial(measure, [str(args.physsim), "run", str(scene), "--format", "jsonl",
                             "--threads", str(threads)])


def race_peers(args: argparse.Namespace, name: str, folder: Path) -> Row:
    scene = write_scene(name, folder, args.scale, args.seed)
    others = [partial(measure_peer, args, peer, scene) for peer in args.peers]
    us, *peers = fastest([ours(args, scene, args.threads), *others], args.runs)
    if abs(us.hits - peers[0].hits) > HIT_TOLERANCE * peers[0].hits:
        raise RunFailed(f"{us.hits} hits, where {args.peers[0]} has {peers[0].hits}")
    cells = [f"{us.seconds:.2f}", f"{us.mebibytes:.0f}"]
    for peer in peers:
        cells += [f"{peer.seconds:.2f}", f"{peer.mebibytes:.0f}"]
    return Row(cells, min(peer.seconds for peer in peers) / us.seconds)


def race_threads(args: argparse.Namespace, name: str, folder: Path) -> Row:
    scene = write_scene(name, folder, args.scale, args.seed)
    one, many = fastest([ours(args, scene, 1), ours(args, scene, args.threads)], args.runs)
    return Row([f"{one.seconds:.2f}", f"{many.seconds:.2f}"], one.seconds / many.seconds)


def race_growth(args: argparse.Namespace, name: str, folder: Path) -> Row:
    (folder / "scaled").mkdir()
    scenes = [write_scene(name, folder, 1, args.seed),
              write_scene(name, folder / "scaled", args.scale, args.seed)]
    base, scaled = fastest([ours(args, scene, args.threads) for scene in scenes], args.runs)
    cells = [f"{base.mebibytes:.0f}", f"{scaled.mebibytes:.0f}",
             f"{scaled.mebibytes / base.mebibytes:.2f}",
             f"{base.seconds:.2f}", f"{scaled.seconds:.2f}"]
    return Row(cells, scaled.seconds / base.seconds)


MODES: dict[str, Callable[[argparse.Namespace, str, Path], Row]] = {
    "peers": race_peers,
    "threads": race_threads,
    "growth": race_growth,
}


def headings(args: argparse.Namespace) -> list[str]:
    if args.mode == "threads":
        return ["1 thread, s", f"{args.threads} threads, s", "speed-up"]
    if args.mode == "growth":
        scaled = f"at {args.scale:g}"
        return ["MiB", f"MiB {scaled}", "memory growth", "s", f"s {scaled}", "time growth"]
    names = [Path(peer).stem.removesuffix("-stock").capitalize() for peer in args.peers]
    engines = ["physsim", *names]
    columns = [f"{engine}, {unit}" for engine in engines for unit in ("s", "MiB")]
    return columns + ["fastest peer / physsim"]


def print_row(first: str, cells: list[str], titles: list[str]) -> None:
    padded = [cell.rjust(max(len(title), 6)) for cell, title in zip(cells, titles)]
    print("|", " | ".join([first.ljust(14), *padded]), "|", flush=True)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=MODES)
    parser.add_argument("names", nargs="*", type=benchmark_name, help=", ".join(BENCHMARKS))
    parser.add_argument("--physsim", type=Path, default=BUILD / "physsim")
    parser.add_argument("--peer", action="append", dest="peers", metavar="ENGINE",
                        help="may be repeated (default: jolt-stock and bullet-stock, "
                             "which tools/peers/build makes)")
    parser.add_argument("--threads", type=count)
    parser.add_argument("--scale", type=scale_value)
    parser.add_argument("--runs", type=count, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--need", type=float, metavar="X",
                        help="peers: the mean must reach X, and each scene 1; "
                             "threads: each scene must reach X; growth: none may pass X")
    args = parser.parse_intermixed_args()
    args.threads = args.threads or (2 if args.mode == "threads" else 1)
    args.scale = args.scale or (10 if args.mode == "growth" else 1)
    args.peers = args.peers or ["jolt-stock", "bullet-stock"]
    args.physsim = args.physsim.absolute()

    if not shutil.which("time"):
        parser.error("GNU time is missing: install Debian's package `time`")
    if not os.access(args.physsim, os.X_OK):
        parser.error(f"there is no program {args.physsim}; tools/run builds it")
    return args


def meets_need(args: argparse.Namespace, ratios: list[float]) -> bool:
    need: float | None = args.need
    if need is None:
        return True
    if args.mode == "growth":
        return max(ratios) <= need
    if args.mode == "threads":
        return min(ratios) >= need
    return statistics.geometric_mean(ratios) >= need and min(ratios) >= 1


def main() -> int:
    args = parse_arguments()
    names, titles, ratios = args.names or list(BENCHMARKS), headings(args), []
    print_row("scene", titles, titles)
    print_row("-" * 14, ["-" * max(len(title) - 1, 5) + ":" for title in titles], titles)
    for name in names:
        try:
            with tempfile.TemporaryDirectory() as folder:
                row = MODES[args.mode](args, name, Path(folder))
        except RunFailed as failure:
            print(f"{name}: {failure}", file=sys.stderr)
            continue
        ratios.append(row.ratio)
        print_row(name, [*row.cells, f"{row.ratio:.2f}"], titles)

    if len(ratios) < len(names):
        return 1
    mean = statistics.geometric_mean(ratios)
    print_row("geometric mean", [""] * (len(titles) - 1) + [f"{mean:.2f}"], titles)
    if not meets_need(args, ratios):
        print(f"--need {args.need:g} is not met", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
