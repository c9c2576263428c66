"""A walker that stands still on a dynamic body is only a weight on it."""

import pytest
from driver import box, floor, sphere
from physics import always, dynamic, static, within

pytestmark = pytest.mark.usefixtures("release")
G = 9.81
WALKERS = {"box": box(0.3, 0.9, 0.3),
           "cylinder": {"shape": "cylinder", "radius": 0.3, "half_height": 0.9},
           "capsule": {"shape": "capsule", "radius": 0.3, "half_height": 0.6}}
CORNERS = [(x, z) for x in (-0.23, 0.23) for z in (-0.23, 0.23)]


def stand(physsim, kind, x, y, frames, bodies, **keys):
    walker = {"name": "walker", "type": "kinematic", "position": [x, y + 0.901, 0],
              "collider": WALKERS[kind]}
    physsim.log({"frames": frames, "bodies": [*bodies, walker], "script": [
        {"frame": {"from": 0}, "do": "walk", "body": "walker", "velocity": [0, -1, 0]}], **keys})


@pytest.mark.parametrize("kind", WALKERS)
@pytest.mark.parametrize("mass, aside", [(1, 0), (2, 0.3), (5, 0.7), (50, 0.7)])
def test_a_scale_sinks_by_the_weight_of_its_walker(physsim, kind, mass, aside):
    plate = dynamic("plate", [0, -0.1, 0], box(1, 0.1, 1), mass=mass)
    stand(physsim, kind, aside, 0, 300, [plate], joints=[
        {"type": "slider", "a": "plate", "drive": {"stiffness": 1e4, "damping": 2000}},
    ], expect=[always("plate", 240, position=[0, -0.1 - (80 + mass) * G / 1e4, 0],
                      angular_velocity=[0, 0, 0], tolerance=0.005)])


@pytest.mark.parametrize("kind", ["box", "cylinder"])
@pytest.mark.parametrize("mass", [1, 5])
@pytest.mark.parametrize("parts", [
    [sphere(0.2, offset=[x, 0, z]) for x, z in CORNERS],
    [box(0.25, 0.02, 0.25, offset=[0, 0.18, 0]),
     *[box(0.02, 0.18, 0.02, offset=[x, -0.02, z]) for x, z in CORNERS]],
], ids=["balls", "stool"])
def test_a_light_seat_stays_under_its_walker(physsim, kind, mass, parts):
    seat = {"name": "seat", "type": "dynamic", "position": [0, 0.2, 0], "colliders": parts,
            "mass": mass}
    stand(physsim, kind, 0.02, 0.4, 600, [floor(), seat],
          expect=[always("seat", position=[0, 0.2, 0], tolerance=0.01)])


@pytest.mark.parametrize("kind", WALKERS)
@pytest.mark.parametrize("spin", [1, 3])
def test_a_walker_neither_drives_a_roundabout_nor_brakes_it_much(physsim, kind, spin):
    disc = dynamic("disc", [0, -0.05, 0], {"shape": "cylinder", "radius": 2, "half_height": 0.05},
                   mass=50, angular_velocity=[0, spin, 0])
    stand(physsim, kind, 1.2, 0, 900, [disc], joints=[{"type": "hinge", "a": "disc"}],
          expect=[always("disc", angular_velocity=[None, within(0.9 * spin, 1.001 * spin), None])])


@pytest.mark.parametrize("kind", WALKERS)
def test_a_walker_does_not_propel_a_raft_that_it_rocks(physsim, kind):
    """Every outside force is vertical."""
    lake = static("lake", [0, -50, 0],
                  box(200, 50, 200, trigger=True, fluid={"density": 1000, "drag": 0}))
    raft = dynamic("raft", [0, 0.16, 0], box(1, 0.2, 1), density=50)
    stand(physsim, kind, 0.6, 0.36, 1200, [lake, raft],
          expect=[always("raft", position=[within(-0.1, 0.1), None, None])])


@pytest.mark.parametrize("mass", [1, 10, 300])
@pytest.mark.parametrize("load", ["walker", "crate"])
def test_a_raft_of_any_mass_sinks_by_its_load(physsim, mass, load):
    """It has 9 square metres of waterline, and 80 kg stand to one side."""
    lake = static("lake", [0, -2, 0], box(200, 2, 200, trigger=True, fluid={"drag": 5}))
    level = 0.15 - (mass + 80) / 9000
    bodies = [lake, dynamic("raft", [0, level, 0], box(1.5, 0.15, 1.5), mass=mass)]
    expect = [always("raft", speed=within(0, 1)),
              always("raft", 180, position=[None, level, None], tolerance=0.005)]
    if load == "walker":
        stand(physsim, "capsule", 0.4, level + 0.15, 240, bodies, expect=expect)
    else:
        crate = dynamic("crate", [0.4, level + 0.45, 0], box(0.3, 0.3, 0.3), mass=80)
        physsim.log({"frames": 240, "bodies": [*bodies, crate], "expect": expect})
