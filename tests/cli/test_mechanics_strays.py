"""Bodies that a motor, a spring or a bounce takes off their predicted paths within a step."""

import math
import random

import pytest
from driver import box, sphere
from physics import WEIGHTLESS, always, dynamic, events, static, within

pytestmark = pytest.mark.usefixtures("release")


@pytest.mark.parametrize("speed, gap", [(5, 0.02), (10, 0.03), (10, 0.1), (30, 0.2)])
@pytest.mark.parametrize("asleep", [False, True])
def test_a_piston_that_starts_from_rest_hits_the_ball_ahead(physsim, speed, gap, asleep):
    physsim.log({"frames": 3, "world": WEIGHTLESS, "bodies": [
        dynamic("piston", [0, 0, 0], box(0.02, 0.1, 0.1)),
        dynamic("ball", [0.05 + gap, 0, 0], sphere(0.03), mass=0.1, asleep=asleep),
    ], "joints": [{"type": "slider", "a": "piston", "axis": [1, 0, 0], "motor": {"speed": speed}}],
        "expect": [events("collision_enter", "piston", "ball", 1, at=1),
                   {"body": "ball", "velocity": [speed, 0, 0], "tolerance": 0.02 * speed},
                   always("ball", relative_to="piston", position=[{"min": 0.04}, None, None])]})


@pytest.mark.parametrize("spin", [20, 40])
def test_a_bat_that_starts_from_rest_hits_the_ball_ahead(physsim, spin):
    physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [
        dynamic("bat", [0.4, 0, 0], box(0.4, 0.01, 0.05)),
        dynamic("ball", [0.7, 0.09, 0], sphere(0.03, friction=0), mass=0.1),
    ], "joints": [{"type": "hinge", "a": "bat", "anchor": [0, 0, 0], "axis": [0, 0, 1],
                   "motor": {"speed": spin}}],
        "expect": [{"body": "ball", "speed": {"min": 0.95 * 0.7 * spin}}]})


def test_a_spring_plunger_hits_the_ball_ahead(physsim):
    physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [
        dynamic("plunger", [0, 0, 0], box(0.01, 0.1, 0.1)),
        dynamic("ball", [0.07, 0, 0], sphere(0.02), mass=0.01),
    ], "joints": [{"type": "slider", "a": "plunger", "axis": [1, 0, 0],
                   "drive": {"target": 0.3, "stiffness": 1e4}}],
        "expect": [always("ball", relative_to="plunger", position=[{"min": 0.02}, None, None])]})


@pytest.mark.parametrize("seed", range(40))
def test_a_bouncing_ball_stays_in_a_loose_box(physsim, seed):
    rng = random.Random(seed)
    half, wall = rng.choice([0.04, 0.25]), rng.choice([0.002, 0.01])
    way = [rng.gauss(0, 1) for _ in range(3)]
    scale = rng.uniform(50, 200) * half / math.hypot(*way)
    walls = [box(*(wall if k == axis else half + 2 * wall for k in range(3)),
                 offset=[side * (half + wall) if k == axis else 0 for k in range(3)])
             for axis in range(3) for side in (-1, 1)]
    reach = math.sqrt(3) * half
    physsim.log({"frames": 20, "world": WEIGHTLESS, "bodies": [
        {"name": "box", "type": "dynamic", "colliders": walls},
        dynamic("ball", [0, 0, 0], sphere(half / 5, restitution=rng.choice([0.3, 0.8, 0.95])),
                mass=0.005, velocity=[scale * part for part in way]),
    ], "expect": [always("ball", relative_to="box", position=[within(-reach, reach)] * 3)]})


def push(physsim, bodies, expect, joints=(), **keys):
    """A piston starts from rest at 10 m/s, 3 cm short of a cube of 6 cm at x = 0.08."""
    piston = {"type": "slider", "a": "piston", "axis": [1, 0, 0], "motor": {"speed": 10}}
    physsim.log({"frames": 2, "world": WEIGHTLESS, "joints": [piston, *joints], "expect": expect,
                 "bodies": [dynamic("piston", [0, 0, 0], box(0.02, 0.1, 0.1)), *bodies], **keys})


def cube(name, y=0, x=0.08, **keys):
    return dynamic(name, [x, y, 0], box(0.03, 0.03, 0.03), **keys)


def test_a_sleeper_that_it_hits_turns_its_gear_at_once(physsim):
    push(physsim, [cube("a", asleep=True), cube("b", 1, asleep=True)], joints=[
        *({"name": name, "type": "slider", "a": name, "axis": [1, 0, 0]} for name in "ab"),
        {"type": "gear", "joints": ["a", "b"], "ratio": 1},
    ], expect=[always("b", relative_to="a", position=[0, 1, 0], tolerance=0.005),
               {"body": "b", "velocity": [10, 0, 0], "tolerance": 0.2}])


def test_a_sleeper_that_it_hits_is_shown_to_the_modify_callback(physsim):
    wall = static("wall", [0.16, 0, 0], box(0.05, 1, 1, callbacks=True))
    push(physsim, [cube("a", asleep=True), wall], frames=1,
         script=[{"do": "pair", "between": ["wall", name], "enabled": False}
                 for name in ("a", "piston")],
         expect=[{"body": "a", "velocity": [10, 0, 0], "tolerance": 0.2}])


def test_what_it_hits_does_not_pass_through_the_next(physsim):
    push(physsim, [cube("a"), dynamic("plate", [0.16, 0, 0], box(0.005, 0.2, 0.2))],
         [always("plate", relative_to="a", position=[{"min": 0.025}, None, None])])


def test_it_breaks_a_bar_that_is_held_at_both_ends(physsim):
    """The blow has its sub-steps refined, in which the piston's own start must not stall it."""
    links = [cube(f"l{i}", x=0.08 + 0.3 * i, mass=0.2) for i in range(4)]
    ends = [{"a": "l0"}, *({"a": f"l{i}", "b": f"l{i + 1}"} for i in range(3)), {"a": "l3"}]
    push(physsim, links, [{"body": "l0", "velocity": [10, 0, 0], "tolerance": 0.2}], frames=1,
         joints=[{"type": "fixed", "anchor": [0.3 * i - 0.2, 0, 0], "break_force": 1000 + 200 * i}
                 | end for i, end in enumerate(ends)])


def test_a_chain_that_it_hits_breaks_at_its_weakest_link(physsim):
    links = [cube(f"l{i}", x=0.08 + 0.3 * i, mass=0.2) for i in range(4)]
    push(physsim, links, [{"event": "joint_break", "count": 1}], frames=1, joints=[
        {"type": "fixed", "a": f"l{i}", "break_force": 1000 + 200 * i}
        | ({"b": f"l{i + 1}"} if i < 3 else {}) for i in range(4)])
