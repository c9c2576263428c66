#!/usr/bin/env python3
"""Write the benchmark scenes into a folder.

Each scene that simulates carries `expect` entries, so that a fast wrong answer does not count.
"""

import argparse
import json
import math
import random
from collections.abc import Callable
from pathlib import Path

from field_scenes import boulders, curtain, great_pyramid, junkyard, ragdolls, trees, washer
from game_scenes import barrels, furniture, slabs
from parts import (Json, between, bin_around, cloud, dynamic, floor, grid, rounded, scene, sheet,
                   slab)

CUBE = {"shape": "box", "half_extents": [0.5, 0.5, 0.5]}
PRIMITIVES: list[Json] = [
    {"shape": "sphere", "radius": 0.45},
    {"shape": "box", "half_extents": [0.4, 0.3, 0.35]},
    {"shape": "capsule", "radius": 0.28, "half_height": 0.3},
]


def wall_of_cubes(name: str, base: int, x: float, z: float) -> list[Json]:
    rows = [
        dynamic(f"{name}-r{row}", [x - (base - row - 1) / 2 * 1.05, row + 0.5, z], CUBE,
                grid=grid([base - row, 1, 1], [1.05, 0, 0]))
        for row in range(base - 1)
    ]
    return rows + [dynamic(f"{name}-top", [x, base - 0.5, z], CUBE)]


def bowl(scale: float) -> Json:
    """A bumpy dish between y = -0.6 and y = 8.6, of 51,200 triangles at scale 1."""
    cells, half = round(160 * math.sqrt(scale)), 80 * math.sqrt(scale)

    def height(x: float, z: float) -> float:
        return 4 * (x * x + z * z) / half**2 + 0.6 * math.sin(x * 0.5) * math.cos(z * 0.4)

    ticks = [-half + 2 * half * i / cells for i in range(cells + 1)]
    mesh = sheet(cells, cells, lambda z, x: [ticks[x], height(ticks[x], ticks[z]), ticks[z]])
    return {"name": "terrain", "collider": mesh}


def pyramid(rng: random.Random, scale: float) -> Json:
    """One island. A taller pyramid would sag, so a larger scale adds more of them."""
    count = max(1, round(scale))
    bodies = [floor(60 + 3 * count)]
    for i in range(count):
        bodies += wall_of_cubes(f"p{i}", 50, 0, 3 * i)
    top = [between(-0.5, 0.5), between(48.8, 49.6), None]
    expect = {"body": "*-top", "position": top, "speed": {"max": 0.5}}
    return scene("A pyramid of 1,275 cubes stands.", 900, bodies, expect)


def stacks(rng: random.Random, scale: float) -> Json:
    side = round(10 * math.sqrt(scale))
    bodies = [floor(7 * side + 10)]
    for i in range(side * side):
        bodies += wall_of_cubes(f"p{i}", 10, (i % side - side / 2) * 13, (i // side - side / 2) * 4)
    expect = {"body": "*-top", "position": [None, between(9.4, 9.52), None], "speed": {"max": 0.05}}
    return scene("A hundred pyramids of 55 cubes stand.", 240, bodies, expect)


def heap(description: str, rng: random.Random, side: int, colliders: list[Json]) -> Json:
    half = side * 0.7 + 0.5
    bodies = bin_around(half) + cloud(rng, side, 10, 1.4, 1, colliders)
    inside = [between(-half, half), between(0.1, 9), between(-half, half)]
    return scene(description, 300, bodies, {"body": "b*", "position": inside})


def pile(rng: random.Random, scale: float) -> Json:
    side = round(20 * math.sqrt(scale))
    return heap("Spheres, boxes and capsules fall into a bin.", rng, side, PRIMITIVES)


def rock(rng: random.Random) -> Json:
    points = []
    for k in range(16):
        y = 1 - (2 * k + 1) / 16
        angle, ring = k * 2.4 + rng.uniform(-0.3, 0.3), math.sqrt(1 - y * y)
        size = rng.uniform(0.5, 0.6)
        unit = (ring * math.cos(angle), y, ring * math.sin(angle))
        points.append(rounded(*(size * part for part in unit)))
    return {"shape": "hull", "points": points}


def hulls(rng: random.Random, scale: float) -> Json:
    rocks = [rock(rng) for _ in range(8)]
    return heap("Convex rocks fall into a bin.", rng, round(14 * math.sqrt(scale)), rocks)


def terrain(rng: random.Random, scale: float) -> Json:
    bodies = [bowl(scale)] + cloud(rng, round(36 * math.sqrt(scale)), 2, 2.5, 6, PRIMITIVES)
    expect = {"body": "b*", "position": [None, between(-0.5, 6), None]}
    return scene("Bodies tumble over a terrain mesh.", 300, bodies, expect)


def net(rng: random.Random, scale: float) -> Json:
    side = 32
    bodies, joints = [], []
    for k in range(max(1, round(4 * scale))):
        z = 80.0 * k
        bodies.append(dynamic(f"n{k}", [0, 0, z], {"shape": "sphere", "radius": 0.3},
                              grid=grid([side, 1, side], [1, 0, 1])))
        for i in range(side * side):
            row, column = divmod(i, side)
            ball: Json = {"type": "ball", "a": f"n{k}-{i}"}
            behind: Json = {"b": f"n{k}-{i - side}"} if row else {}
            joints.append(dict(ball, **behind, anchor=[column, 0, z + row - 0.5]))
            if column:
                joints.append(dict(ball, b=f"n{k}-{i - 1}", anchor=[column - 0.5, 0, z + row]))
    reach = [between(-2, side + 1), between(-side - 2, 3), between(-side - 2, side + 2)]
    made = scene("Nets of ball joints swing down from one edge.", 300, bodies,
                 {"body": "n0-*", "position": reach})
    return {**made, "joints": joints}


def triggers(rng: random.Random, scale: float) -> Json:
    side = round(60 * math.sqrt(scale))
    edge = -2 * side
    zone = {"shape": "box", "half_extents": [1, 1, 1], "trigger": True}
    bodies = [
        {"name": "zone", "position": [edge, 0, edge], "collider": zone,
         "grid": grid([side, 1, side], [4, 0, 4])},
        dynamic("runner", [edge - 2.01, 0, edge], {"shape": "sphere", "radius": 0.4},
                velocity=[3, 0, 0], grid=grid([2 * side, 1, 2 * side], [2, 0, 2])),
    ]
    expect = {"body": "runner-0", "position": [edge + 12.99, 0, edge], "tolerance": 0.02}
    return scene("Spheres stream through a field of triggers.", 300, bodies, expect,
                 gravity=[0, 0, 0])


def queries(description: str, rng: random.Random, scale: float, side: int, query: Json) -> Json:
    """One level serves every kind of query. Engines must agree on the number of hits."""
    root = math.sqrt(scale)
    props = [{**prop, "type": "static"}
             for prop in cloud(rng, round(50 * root), 3, 3, 10, PRIMITIVES)]
    count, width = round(side * root), 150 * root
    copies = grid([count, 1, count], [width / count, 0, width / count])
    script = []
    for frame in range(1, 9):
        x, z = rounded(-width / 2 + rng.random(), -width / 2 + rng.random())
        direction = rounded(rng.uniform(-1, 1), -1, rng.uniform(-1, 1))
        place: Json = {"origin": [x, 19, z], "direction": direction, "max_distance": 60}
        if query["do"] == "overlap":
            place = {"position": [x, 8 + frame, z]}
        script.append({"frame": frame, "name": f"q{frame}", **query, **place, "grid": copies})
    return {**scene(description, 8, [bowl(scale)] + props, None), "script": script}


def rays(rng: random.Random, scale: float) -> Json:
    return queries("Four million rays into a level.", rng, scale, 707, {"do": "raycast"})


def sweeps(rng: random.Random, scale: float) -> Json:
    query = {"do": "sweep", "shape": "capsule", "radius": 0.3, "half_height": 0.5}
    return queries("Capsules are swept into a level.", rng, scale, 200, query)


def overlaps(rng: random.Random, scale: float) -> Json:
    query = {"do": "overlap", "shape": "sphere", "radius": 1.5}
    return queries("Spheres are tested against a level.", rng, scale, 400, query)


def city(rng: random.Random, scale: float) -> Json:
    side = round(300 * math.sqrt(scale))
    edge = -2.0 * side
    bodies = [
        {**slab("tile", [edge, -0.5, edge], [2, 0.5, 2]), "grid": grid([side, 1, side], [4, 0, 4])},
        dynamic("crate", [edge, 0.5, edge], CUBE,
                grid=grid([side // 3, 2, side // 3], [12, 1, 12])),
        dynamic("ball", [edge + 4, 0.5, edge + 4], {"shape": "sphere", "radius": 0.5},
                velocity=[3, 0, 0], grid=grid([side // 15, 1, side // 15], [48, 0, 48])),
    ]
    expect = {"body": "ball-*", "position": [None, 0.5, None], "tolerance": 0.03}
    return scene("A large world that mostly sleeps.", 1200, bodies, expect, sleep=True)


# Each benchmark, and the scale of its small copy: still large enough to be shared between threads.
BENCHMARKS: dict[str, tuple[Callable[[random.Random, float], Json], float]] = {
    maker.__name__: (maker, small_scale)
    for maker, small_scale in (
        (pyramid, 1), (stacks, 0.2), (pile, 0.25), (hulls, 0.4), (terrain, 0.3), (net, 0.25),
        (triggers, 0.1), (rays, 0.005), (sweeps, 0.03), (overlaps, 0.01), (city, 0.05),
        (furniture, 0.08), (barrels, 0.1), (slabs, 0.06),
        (curtain, 0.03), (great_pyramid, 0.04), (washer, 0.04), (trees, 0.04), (junkyard, 0.02),
        (boulders, 0.04), (ragdolls, 0.04),
    )
}
SMALL_FRAMES = 60
MIN_SCALE = 0.005  # Below this, some grids have no cells.


def write_scene(name: str, folder: Path, scale: float = 1, seed: int = 1,
                small: bool = False) -> Path:
    """A small copy is cut short, so it expects nothing; it logs its queries, for comparing bits."""
    maker, small_scale = BENCHMARKS[name]
    made = maker(random.Random(seed), small_scale if small else scale)
    if small:
        made.update(frames=min(made["frames"], SMALL_FRAMES), expect=[])
        made["log"]["queries"] = True
    path = folder / f"{name}.json"
    path.write_text(json.dumps(made, separators=(",", ":")) + "\n")
    return path


def benchmark_name(text: str) -> str:
    if text not in BENCHMARKS:
        raise argparse.ArgumentTypeError(f"no benchmark {text!r}; try {', '.join(BENCHMARKS)}")
    return text


def scale_value(text: str) -> float:
    if not MIN_SCALE <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be at least {MIN_SCALE}")
    return float(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", type=benchmark_name, help=", ".join(BENCHMARKS))
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--scale", type=scale_value, default=1,
                      help="multiplies the number of bodies and queries")
    size.add_argument("--small", action="store_true",
                      help="short copies, for slow builds: sanitizers and emulation")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_intermixed_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.names or BENCHMARKS:
        write_scene(name, args.folder, args.scale, args.seed, args.small)


if __name__ == "__main__":
    main()
