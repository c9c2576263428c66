"""What the benchmark scenes are made of."""

import math
import random
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Vector = list[float]


def scene(description: str, frames: int, bodies: list[Json], expect: Json | None,
          **world: Any) -> Json:
    """A scene that logs only the last state of the bodies that `expect` names."""
    return {
        "description": description,
        "frames": frames,
        "world": {"sleep": False, **world},
        "log": {"events": False, "queries": False, "bodies": [expect["body"]] if expect else []},
        "bodies": bodies,
        "expect": [expect] if expect else [],
    }


def between(low: float, high: float) -> Json:
    return {"min": low, "max": high}


def grid(count: list[int], step: Vector) -> Json:
    return {"count": count, "step": step}


def rounded(*values: float) -> Vector:
    return [round(value, 3) for value in values]


def dynamic(name: str, position: Vector, collider: Json, **more: Any) -> Json:
    return {"name": name, "type": "dynamic", "position": position, "collider": collider, **more}


def slab(name: str, position: Vector, half: Vector) -> Json:
    return {"name": name, "position": position, "collider": {"shape": "box", "half_extents": half}}


def floor(half: float) -> Json:
    return slab("floor", [0, -1, 0], [half, 1, half])


def bin_around(half: float) -> list[Json]:
    out = half + 1
    return [
        floor(out + 1),
        slab("east", [out, 20, 0], [1, 20, out]),
        slab("west", [-out, 20, 0], [1, 20, out]),
        slab("north", [0, 20, out], [out, 20, 1]),
        slab("south", [0, 20, -out], [out, 20, 1]),
    ]


def random_rotation(rng: random.Random) -> Vector:
    parts = [rng.gauss(0, 1) for _ in range(4)]
    return [round(part / math.hypot(*parts), 5) for part in parts]


def cloud(rng: random.Random, side: int, layers: int, gap: float, y: float,
          colliders: list[Json]) -> list[Json]:
    """Randomly turned bodies on a jittered lattice, none touching."""
    bodies = []
    for i in range(side * side * layers):
        x, z = ((n - (side - 1) / 2) * gap + rng.uniform(-0.05, 0.05)
                for n in (i % side, i // side % side))
        position = rounded(x, y + i // (side * side) * gap, z)
        collider = colliders[i % len(colliders)]
        bodies.append(dynamic(f"b{i}", position, collider, rotation=random_rotation(rng)))
    return bodies


def box(half: Vector, **more: Any) -> Json:
    return {"shape": "box", "half_extents": half, **more}


def hull(points: list[Vector], **more: Any) -> Json:
    return {"shape": "hull", "points": [[round(c, 4) for c in p] for p in points], **more}


def prism(radius: float, low: float, high: float, sides: int, **more: Any) -> Json:
    turns = [2 * math.pi * k / sides for k in range(sides)]
    return hull([[radius * math.cos(a), y, radius * math.sin(a)]
                 for y in (low, high) for a in turns], **more)


def sheet(rows: int, columns: int, point: Callable[[int, int], Vector], **more: Any) -> Json:
    """A mesh of rows by columns cells. It faces up if rows run along z and columns along x."""
    vertices = [rounded(*point(row, column))
                for row in range(rows + 1) for column in range(columns + 1)]
    triangles = []
    for row in range(rows):
        for a in range(row * (columns + 1), row * (columns + 1) + columns):
            triangles += [[a, a + columns + 1, a + columns + 2], [a, a + columns + 2, a + 1]]
    return {"shape": "mesh", "vertices": vertices, "triangles": triangles, **more}
