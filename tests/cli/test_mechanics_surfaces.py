"""Conveyors, rolling resistance, one-way sides and position locks, over shapes and speeds."""

import math

import pytest
from driver import box, sphere
from physics import (CONVEX, MOVABLE, WEIGHTLESS, always, dynamic, events, shape, sheet, static,
                     within)

pytestmark = pytest.mark.usefixtures("release")
G = 9.81


def slab(**keys):
    return static("floor", [0, -0.5, 0], box(100, 0.5, 100, **keys))


@pytest.mark.parametrize("kind, share", [("box", 1), ("hull", 1), ("mesh", 1), ("sphere", 2 / 7)])
@pytest.mark.parametrize("speed", [0.02, 3])
def test_a_turned_belt_carries_along_its_own_axis(physsim, kind, share, speed):
    belt = slab(surface_velocity=[speed, 0, 0]) | {"rotation": {"axis": [0, 1, 0], "degrees": 90}}
    physsim.log({"frames": 120, "bodies": [belt, dynamic("b", [0, 0.25, 0], shape(kind, 0.25))],
                 "expect": [{"body": "b", "velocity": [0, 0, -share * speed],
                             "tolerance": 0.01 * speed + 0.001}]})


def test_a_track_drives_its_own_body_the_other_way(physsim):
    tank = dynamic("b", [0, 0.25, 0], box(1, 0.25, 1, surface_velocity=[2, 0, 0]))
    physsim.log({"frames": 60, "bodies": [slab(), tank],
                 "expect": [{"body": "b", "velocity": [-2, 0, 0], "tolerance": 0.01}]})


@pytest.mark.parametrize("kind, share", [("sphere", 5 / 7), ("cylinder", 2 / 3)])
@pytest.mark.parametrize("radius, mass", [(0.03, 0.2), (1, 500)])
@pytest.mark.parametrize("resistance", [0.02, 0.2])
def test_rolling_resistance_stops_it_on_time(physsim, kind, share, radius, mass, resistance):
    distance = 1 / (2 * share * resistance * G)
    physsim.log({"frames": 540, "bodies": [
        slab(rolling_resistance=resistance),
        dynamic("b", [0, radius, 0], shape(kind, radius), mass=mass, velocity=[1, 0, 0],
                angular_velocity=[0, 0, -1 / radius], rotation={"axis": [1, 0, 0], "degrees": 90}),
    ], "expect": [{"body": "b", "position": [distance, radius, 0], "asleep": True,
                   "tolerance": 0.02 * distance}]})


@pytest.mark.parametrize("slope", [0.08, 0.15])
def test_rolling_resistance_holds_on_a_slope_below_it(physsim, slope):
    end = 0.5 * 5 / 7 * max(slope - 0.1, 0) * G * 9
    physsim.log({"frames": 180, "world": {"gravity": [slope * G, -G, 0]}, "bodies": [
        slab(), dynamic("b", [0, 0.2, 0], sphere(0.2, rolling_resistance=0.1)),
    ], "expect": [{"body": "b", "position": [end, 0.2, 0], "tolerance": 0.003 + 0.02 * end}]})


def shelf(kind):
    return {"box": static("shelf", [0, 1.9, 0], box(2, 0.1, 2, one_way=[0, 1, 0])),
            "sheet": static("shelf", [0, 2, 0], sheet(2, one_way=[0, 1, 0]))}[kind]


@pytest.mark.parametrize("platform", ["box", "sheet"])
@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("speed", [6.8, 7.3, 30])
def test_a_body_rises_through_a_one_way_shelf_and_lands_on_it(physsim, platform, kind, speed):
    frames = round(120 * speed / G) + 30
    physsim.log({"frames": frames, "bodies": [
        shelf(platform),
        dynamic("b", [0.5, 0, 0.2], shape(kind, 0.25), velocity=[0, speed, 0], lock_rotation=True),
    ], "expect": [
        {"body": "b", "frame": 40, "velocity": [0, speed - G * 40 / 60, 0], "tolerance": 0.001},
        {"body": "b", "position": [0.5, 2.25, 0.2], "tolerance": 0.003},
        events("collision_enter", "shelf", "b", 1)]})


@pytest.mark.parametrize("platform", ["box", "sheet"])
@pytest.mark.parametrize("kind", CONVEX)
@pytest.mark.parametrize("start, velocity", [([0, 0, 0], [0, 6.5, 0]), ([-3, 1.95, 0], [8, 1, 0])])
def test_a_body_that_does_not_clear_it_falls_back(physsim, platform, kind, start, velocity):
    physsim.log({"frames": 90, "bodies": [
        shelf(platform), dynamic("b", start, shape(kind, 0.25), velocity=velocity),
    ], "expect": [
        {"body": "b", "velocity": [velocity[0], velocity[1] - 1.5 * G, 0], "tolerance": 0.001},
        events("collision_enter", "shelf", "b", 0)]})


@pytest.mark.parametrize("kind", CONVEX)
@pytest.mark.parametrize("degrees", [10, 45, 70])
def test_a_locked_body_stays_where_it_lands_on_a_slope(physsim, kind, degrees):
    slope = static("slope", [0, 0, 0], box(5, 0.5, 5, friction=0),
                   rotation={"axis": [1, 0, 0], "degrees": degrees})
    body = dynamic("b", [0, 4, 0], shape(kind, 0.25), lock_position=[True, False, True],
                   lock_rotation=True)
    physsim.log({"frames": 150, "bodies": [slope, body], "expect": [
        always("b", position=[0, within(0.5 / math.cos(math.radians(degrees)), 4), 0], tolerance=0),
        {"body": "b", "asleep": True}]})


@pytest.mark.parametrize("mass", [0.01, 1, 100])
def test_a_locked_body_is_a_wall_along_its_lock(physsim, mass):
    physsim.log({"frames": 60, "world": WEIGHTLESS, "bodies": [
        dynamic("post", [0, 0, 0], sphere(), mass=mass, lock_position=[True, False, False]),
        dynamic("b", [-2, 0, 0], sphere(restitution=0.5), velocity=[4, 0, 0]),
    ], "expect": [{"body": "b", "velocity": [-2, 0, 0], "tolerance": 0.02},
                  {"body": "post", "position": [0, 0, 0], "tolerance": 0}]})


def test_a_light_locked_body_bears_a_heavy_one_on_a_joint(physsim):
    physsim.log({"frames": 60, "bodies": [
        dynamic("pin", [0, 0, 0], sphere(0.1), lock_position=True),
        dynamic("b", [0, -1, 0], sphere(0.2), mass=1000),
    ], "joints": [{"type": "ball", "a": "b", "b": "pin", "anchor": [0, 0, 0]}],
        "expect": [always("b", position=[0, -1, 0], tolerance=0.002)]})


def test_overlap_is_removed_along_what_is_free(physsim):
    physsim.log({"frames": 5, "world": WEIGHTLESS, "bodies": [
        dynamic("a", [0, 0, 0], sphere(), lock_position=True), dynamic("b", [0.6, 0, 0], sphere()),
    ], "expect": [{"body": "a", "position": [0, 0, 0], "tolerance": 0},
                  {"body": "b", "position": [1, 0, 0], "speed": 0, "tolerance": 0.001}]})


@pytest.mark.parametrize("speed", [2, 7.5, 15, 30, 60, 120])
@pytest.mark.parametrize("start", [0, 0.125, 0.0625])
def test_a_square_hit_that_arrives_on_the_dot_stops_dead(physsim, speed, start):
    """These reach the wall at the very end of a sub-step, where rounding sets the corners apart."""
    physsim.log({"frames": 70, "world": {"hit_speed": 1}, "bodies": [
        slab(friction=0), static("wall", [3, 0, 0], box(1, 5, 5, friction=0)),
        dynamic("b", [start, 0.25, 0], box(0.25, 0.25, 0.25), velocity=[speed, 0, 0]),
    ], "expect": [always("b", position=[None, 0.25, 0], tolerance=0.003),
                  {"body": "b", "velocity": [0, 0, 0], "tolerance": 0.002 * speed},
                  events("collision_hit", "wall", "b", 1, speed=speed, tolerance=0.01)]})


@pytest.mark.parametrize("ledge", [box(2, 0.1, 2, offset=[0, -0.1, 0]), sheet(2)],
                         ids=["box", "mesh"])
@pytest.mark.parametrize("feet", [box(0.25, 0.1, 0.25, offset=[0, -0.4, 0]),
                                  shape("capsule", 0.35, offset=[0, -0.15, 0])],
                         ids=["apart", "joined"])
@pytest.mark.parametrize("rise, rests", [(1.77, 0.5), (2.2, 2.5)])
def test_a_one_way_ledge_catches_a_compound_only_by_its_feet(physsim, ledge, feet, rise, rests):
    physsim.log({"frames": 180, "bodies": [
        slab(), static("ledge", [0, 2, 0], ledge | {"one_way": [0, 1, 0]}),
        {"name": "b", "type": "dynamic", "position": [0.3, 0.5, 0], "lock_rotation": True,
         "velocity": [0, math.sqrt(2 * G * rise), 0],
         "colliders": [feet, sphere(0.2, offset=[0, 0.3, 0])]},
    ], "expect": [{"body": "b", "position": [0.3, rests, 0], "tolerance": 0.005}]})
