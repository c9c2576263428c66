"""Shapes and checks for tests that try one rule of the step on many neighbouring scenes."""

import itertools
import math

from driver import Json, box, sphere

CORNERS = [list(corner) for corner in itertools.product((-1, 1), repeat=3)]
CUBE_TRIANGLES = [
    [0, 1, 3], [0, 3, 2], [4, 6, 7], [4, 7, 5], [0, 4, 5], [0, 5, 1],
    [2, 3, 7], [2, 7, 6], [0, 2, 6], [0, 6, 4], [1, 5, 7], [1, 7, 3],
]
CONVEX = ["sphere", "box", "capsule", "cylinder", "hull"]
MOVABLE = CONVEX + ["mesh"]
G = 9.81
WEIGHTLESS = {"gravity": [0, 0, 0]}


def shape(kind: str, half: float, **keys: object) -> Json:
    """A shape that reaches `half` up and down from its centre, and no further along any axis."""
    return {
        "sphere": sphere(half),
        "box": box(half, half, half),
        "capsule": {"shape": "capsule", "radius": 0.6 * half, "half_height": 0.4 * half},
        "cylinder": {"shape": "cylinder", "radius": half, "half_height": half},
        "hull": {"shape": "hull", "points": CORNERS, "scale": half},
        "mesh": {"shape": "mesh", "vertices": CORNERS, "triangles": CUBE_TRIANGLES, "scale": half},
    }[kind] | keys


def sheet(half: float, **keys: object) -> Json:
    """A square of two triangles in the plane y = 0."""
    corners = [[-half, 0, -half], [half, 0, -half], [half, 0, half], [-half, 0, half]]
    return {"shape": "mesh", "vertices": corners, "triangles": [[0, 2, 1], [0, 3, 2]], **keys}


def dynamic(name: str, position: list[float], collider: Json, **keys: object) -> Json:
    return {"name": name, "type": "dynamic", "position": position, "collider": collider, **keys}


def static(name: str, position: list[float], collider: Json, **keys: object) -> Json:
    return {"name": name, "position": position, "collider": collider, **keys}


def within(low: float, high: float) -> Json:
    return {"min": low, "max": high}


def always(body: str, start: int = 0, **checks: object) -> Json:
    return {"body": body, "frame": {"from": start}, **checks}


def events(kind: str, a: str, b: str, count: object, **checks: object) -> Json:
    return {"event": kind, "between": [a, b], "count": count, **checks}


def heading(degrees: float, speed: float, up: float = 0) -> list[float]:
    angle = math.radians(degrees)
    return [speed * math.cos(angle), up, speed * math.sin(angle)]


def turned(rotation, vector):
    """v + 2 q x (q x v + w v)"""
    def cross(a, b):
        return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]

    *axis, w = rotation
    inner = [c + w * v for c, v in zip(cross(axis, vector), vector)]
    return [v + 2 * c for v, c in zip(vector, cross(axis, inner))]
