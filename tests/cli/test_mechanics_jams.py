"""What cannot move as it is asked to: it must hold together, and take the way that is open."""

import math
import random

import pytest
from driver import box, floor, of_type, sphere
from physics import MOVABLE, WEIGHTLESS, G, always, dynamic, shape, sheet, static, within

pytestmark = pytest.mark.usefixtures("release")


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("ground", ["box", "mesh"])
@pytest.mark.parametrize("pillar", ["box", "cylinder"])
def test_a_body_in_the_foot_of_a_pillar_comes_out_of_its_side(physsim, kind, ground, pillar):
    """The shortest way out, 0.2 m, is through the floor. The nearest side is 0.3 m away."""
    physsim.log({"frames": 10, "bodies": [
        floor() if ground == "box" else static("floor", [0, 0, 0], sheet(5)),
        static("pillar", [0, 0.5, 0], shape(pillar, 0.5)),
        dynamic("crate", [0.3, 0.1, 0], shape(kind, 0.1)),
    ], "expect": [always("crate", 2, position=[within(0.555, 0.61), 0.1, 0], speed={"max": 0.01},
                         tolerance=0.002)]})


@pytest.mark.parametrize("half", [0.6, 1.1, 3.5])
def test_a_crate_leaves_a_wide_pillar_too(physsim, half):
    physsim.log({"frames": 10, "bodies": [
        floor(), static("pillar", [0, 2, 0], box(half, 2, half)),
        dynamic("crate", [0.1, 0.2, 0], box(0.2, 0.2, 0.2)),
    ], "expect": [always("crate", 2, position=[half + 0.2, 0.2, 0], tolerance=0.005)]})


def test_a_crate_in_a_low_plinth_comes_out_on_top(physsim):
    physsim.log({"frames": 10, "bodies": [
        floor(), static("plinth", [0, 0.5, 0], box(5, 0.5, 5)),
        dynamic("crate", [1, 0.2, 0], box(0.2, 0.2, 0.2)),
    ], "expect": [always("crate", 2, position=[1, 1.2, 0], tolerance=0.005)]})


def test_a_crate_that_is_shut_in_a_floor_is_put_neither_under_it_nor_over_its_edge(physsim):
    physsim.log({"frames": 10, "bodies": [
        static("floor", [0, -0.5, 0], box(5, 0.5, 5)), static("lid", [0, 0.1, 0], box(5, 0.1, 5)),
        dynamic("crate", [1, -0.1, 0], box(0.2, 0.2, 0.2)),
    ], "expect": [always("crate", 2, position=[1, within(-0.3, 0.5), 0], tolerance=0.05)]})


@pytest.mark.parametrize("seed", range(3))
def test_a_torn_joint_changes_no_bit_of_a_distant_ring(physsim, seed):
    """The ring has too many free axes to be solved directly, and whips about."""
    def at(place):
        return [1.5 * math.cos(place * math.pi / 12), 2, 1.5 * math.sin(place * math.pi / 12)]

    def ring(x):
        rng = random.Random(seed)
        log = physsim.log({"frames": 12, "log": {"states": 1, "bodies": ["r*"]}, "bodies": [
            *(dynamic(f"r{i}", at(i), sphere(0.1), mass=rng.choice([1, 1, 30]),
                      velocity=[rng.uniform(-8, 8) for _ in "xyz"]) for i in range(24)),
            dynamic("far", [100, 2, 0], sphere(0.1)),
        ], "joints": [
            *({"type": "ball", "a": f"r{i}", "b": f"r{(i + 1) % 24}", "anchor": at(i + 0.5),
               "limits": [-1, 1]} for i in range(24)),
            {"type": "ball", "a": "far"},
        ], "script": [{"frame": frame, "do": "set", "body": "far", "position": [x, 2, 0]}
                      for frame in range(1, 12)]})
        return of_type(log, "state")

    assert ring(101) == ring(100)


@pytest.mark.parametrize("hz", [2, 10, 30])
@pytest.mark.parametrize("lock", [{"lock_position": True}, {"lock_rotation": True}],
                         ids=["position", "rotation"])
def test_a_spring_does_not_tear_a_hinge_that_locks_have_jammed(physsim, hz, lock):
    frames = {"frame_a": {"position": [0, 1, 0], "rotation": {"axis": [1, 0, 0], "degrees": 60}},
              "frame_b": {"position": [0, 1, 0]}}
    log = physsim.log({"frames": 60, "world": WEIGHTLESS, "bodies": [
        dynamic("bob", [0, 0, 0], sphere(0.05), **lock),
    ], "joints": [{"type": "hinge", "name": "j", "a": "bob", "spring": {"hz": hz, "damping": 1},
                   **frames}]}, "--states", 60, "--joints")
    give = abs(of_type(log, "joint")[-1]["angle"]) - 60
    # Under a thousand weights a joint yields by half a millimetre, here at an arm of one metre.
    weights = (2 * math.pi * hz) ** 2 * math.radians(60) / G
    assert abs(give) < math.degrees(0.001 * (1 + weights / 1000))


@pytest.mark.parametrize("speed", [0.1, 3, 30])
@pytest.mark.parametrize("mass", [0.1, 50])
def test_a_gear_that_is_forced_against_a_jam_gives_way(physsim, speed, mass):
    physsim.log({"frames": 120, "world": WEIGHTLESS, "bodies": [
        dynamic("wheel", [0, 0, 0], sphere(0.5), mass=mass),
        static("rack", [0, -2, 0], sphere(0.1), type="kinematic", velocity=[speed, 0, 0]),
    ], "joints": [
        {"type": "hinge", "name": "axle", "a": "wheel", "axis": [0, 0, 1]},
        {"type": "ball", "a": "wheel", "anchor": [1, 0, 0]},
        {"type": "slider", "name": "rail", "a": "rack", "axis": [1, 0, 0]},
        {"type": "gear", "joints": ["rail", "axle"]},
    ], "expect": [always("wheel", 10, position=[0, 0, 0], tolerance=0.005)]})


@pytest.mark.parametrize("limited", [0, 1, 2])
@pytest.mark.parametrize("spin", [3, 20])
def test_a_generic_joint_with_one_limit_turns_freely_about_the_other_axes(physsim, limited, spin):
    """Nothing acts on a ball that spins about a free axis, however many turns it makes."""
    angular = [{"limits": [-15, 15]} if axis == limited else {} for axis in range(3)]
    for free in {0, 1, 2} - {limited}:
        velocity = [spin if axis == free else 0.001 for axis in range(3)]
        physsim.log({"frames": 180, "world": WEIGHTLESS, "bodies": [
            dynamic("ball", [0, 0, 0], sphere(), angular_velocity=velocity),
        ], "joints": [{"type": "generic", "a": "ball", "angular": angular}],
            "expect": [always("ball", angular_velocity=velocity, tolerance=0.001 * spin)]})


@pytest.mark.parametrize("friction", [0.6, 1, 2])
def test_a_puck_that_cannot_sink_is_not_thrown_by_a_ram_from_above(physsim, friction):
    """The ram leans 5 degrees towards a wall, and no overlap is pushed out faster than 3 m/s."""
    lean = math.radians(5)
    up = [math.sin(lean), math.cos(lean), 0]
    physsim.log({"frames": 20, "world": WEIGHTLESS, "bodies": [
        static("wall", [-1.25, 0, 0], box(1, 0.1, 1, friction=friction)),
        dynamic("puck", [0, 0, 0], box(0.25, 0.25, 0.25, friction=friction),
                lock_position=[False, True, False]),
        {"name": "ram", "type": "kinematic", "collider": box(0.3, 1, 1, friction=friction),
         "position": [(1.05 + 0.25 * sum(up)) * x for x in up], "velocity": [-x / 2 for x in up],
         "rotation": [0, 0, -math.sin(lean / 2), math.cos(lean / 2)]},
    ], "expect": [always("puck", speed={"max": 3})]})
