"""Bodies that float, over densities and rates."""

import math

import pytest
from driver import box, sphere
from physics import G, always, dynamic, static, within

pytestmark = pytest.mark.usefixtures("release")


def lake(drag):
    water = box(200, 50, 200, trigger=True, fluid={"density": 1000, "drag": drag})
    return static("lake", [0, -50, 0], water)


def raft(half, density, lift):
    """A slab that starts `lift` above its level. Gives that level too."""
    level = half * (1 - density / 500)
    return dynamic("raft", [0, level + lift, 0], box(5 * half, half, 5 * half),
                   density=density), level


@pytest.mark.parametrize("hz, substeps", [(60, 4), (60, 1), (120, 4)])
@pytest.mark.parametrize("density, drag", [(150, 0), (500, 0), (850, 0), (500, 0.2), (250, 0.5)])
def test_bobbing_decays_as_the_drag_says(physsim, density, drag, hz, substeps):
    """The drag acts on the share that is under, so the amplitude goes as exp(-share drag t / 2)."""
    body, level = raft(0.2, density, 0.02)
    rate, world = math.sqrt(G * 1000 / (0.4 * density)), {"hz": hz, "substeps": substeps}
    time = round(15 * rate / math.tau) * math.tau / rate
    peak = 0.02 * math.exp(-density / 1000 * drag * time / 2)
    frames = {"from": round((time - 2 / rate) * hz)}
    physsim.log({"frames": round((time + 2 / rate) * hz), "world": world,
                 "bodies": [lake(drag), body],
                 "expect": [{"body": "raft", "frame": frames, "take": "max",
                             "position": [0, level + peak, 0], "tolerance": 0.1 * 0.02}]})


@pytest.mark.parametrize("density", [1, 10, 50, 150, 900])
@pytest.mark.parametrize("collider", [box(1, 0.2, 1), box(1, 0.02, 1), sphere(0.2)])
def test_nothing_leaps_higher_than_it_fell_from(physsim, collider, density):
    physsim.log({"frames": 1800,
                 "bodies": [lake(0), dynamic("float", [0, 1.5, 0], collider, density=density)],
                 "expect": [always("float", position=[None, within(-50, 1.5 * 1.02), None])]})


@pytest.mark.parametrize("half, density", [(0.2, 300), (0.2, 800), (2, 500), (10, 800)])
def test_a_float_sleeps_at_its_level_once_its_bobbing_is_slight(physsim, half, density):
    """A ship is nearly still for a long while at the turn of each swing, far from its level."""
    body, level = raft(half, density, 0.2 * half)
    seconds = math.log(0.2 * half / 0.0005) / (density / 1000 * 0.5 / 2)
    physsim.log({"frames": round(60 * seconds), "bodies": [lake(0.5), body],
                 "expect": [{"body": "raft", "asleep": True, "position": [0, level, 0],
                             "tolerance": 0.0025}]})


@pytest.mark.parametrize("substeps, spin", [(4, 100), (1, 30)])
def test_a_fast_propeller_does_not_feed_the_bobbing(physsim, substeps, spin):
    """It has the boat solved in shorter sub-steps than the world's."""
    body, level = raft(0.2, 500, 0.02)
    rotor = dynamic("rotor", [0.1, level + 0.52, 0], box(0.1, 0.01, 0.02), mass=0.01)
    hinge = {"type": "hinge", "a": "rotor", "b": "raft", "anchor": [0, level + 0.52, 0],
             "axis": [0, 1, 0], "motor": {"speed": spin, "max_force": 1}}
    physsim.log({"frames": 1200, "world": {"substeps": substeps},
                 "bodies": [lake(0), body, rotor], "joints": [hinge],
                 "expect": [always("raft", position=[None, level, None], tolerance=0.0205)]})
