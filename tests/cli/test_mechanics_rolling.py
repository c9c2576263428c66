"""Rolling without slip does no work, however the point of contact wanders."""

import math

import pytest
from driver import box, floor, of_type, sphere
from physics import G, always, dynamic, events, sheet, static, turned

pytestmark = pytest.mark.usefixtures("release")
GROUNDS = {"box": floor(), "mesh": static("floor", [0, 0, 0], sheet(50))}


def assert_keeps_energy(physsim, ground, body, lowest, tolerance):
    """Of the energy that it has beyond lying still with its centre of mass at `lowest`."""
    log = physsim.log({"frames": 1200, "log": {"states": 30, "bodies": [body["name"]]},
                       "bodies": [GROUNDS[ground], body]})
    energies = []
    for state in of_type(log, "state")[2:]:
        *axis, w = state["rotation"]
        spin = turned([*axis, -w], state["angular_velocity"])
        height = state["position"][1] + turned(state["rotation"], body["centre_of_mass"])[1]
        energies.append(G * (height - lowest) + math.hypot(*state["velocity"]) ** 2 / 2
                        + sum(i * part ** 2 / 2 for i, part in zip(body["inertia"], spin)))
    assert energies == pytest.approx([energies[0]] * len(energies), rel=tolerance)


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("radius, tolerance", [(0.02, 0.05), (0.5, 0.01)])
@pytest.mark.parametrize("offset, spin", [(0.3, [0.5, 1, 0.3]), (0.5, [0.3, 2, 0.2]),
                                          (0.2, [1.5, 1.5, 0]), (0.3, [0, 0, 1.5])])
def test_a_weighted_ball_keeps_its_energy(physsim, ground, radius, tolerance, offset, spin):
    spin = [part * math.sqrt(G / radius) for part in spin]
    height = radius * (1 - offset)
    assert_keeps_energy(physsim, ground, dynamic(
        "ball", [0, radius, 0], sphere(radius, friction=2), mass=1, angular_velocity=spin,
        velocity=[-spin[2] * height, 0, spin[0] * height], centre_of_mass=[0, -offset * radius, 0],
        inertia=[0.4 * radius ** 2] * 3), height, tolerance)


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("radius, speed", [(0.012, 0.5), (0.05, 1.5), (0.3, 2)])
def test_a_leaning_coin_keeps_its_energy(physsim, ground, radius, speed):
    lean, rate = math.radians(5), speed / radius
    coin = {"shape": "cylinder", "radius": radius, "half_height": radius / 50, "friction": 2}
    assert_keeps_energy(physsim, ground, dynamic(
        "coin", [0, radius * (math.cos(lean) + math.sin(lean) / 50), 0], coin, mass=1,
        rotation={"axis": [1, 0, 0], "degrees": 95}, velocity=[speed, 0, 0],
        angular_velocity=[0, rate * math.sin(lean), -rate * math.cos(lean)],
        centre_of_mass=[0, 0, 0], inertia=[radius ** 2 / 4, radius ** 2 / 2, radius ** 2 / 4]),
        0, 0.005)


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("radius, half_height", [(0.05, 0.1), (0.3, 0.45)])
def test_a_cylinder_topples_over_one_point_of_its_rim(physsim, ground, radius, half_height):
    lean = math.atan2(radius, half_height) + 0.05
    height = half_height * math.cos(lean) + radius * math.sin(lean)
    can = {"shape": "cylinder", "radius": radius, "half_height": half_height, "friction": 2}
    physsim.log({
        "frames": 120,
        "bodies": [GROUNDS[ground], dynamic("can", [5, height, 0], can,
                                            rotation={"axis": [0, 0, 1],
                                                      "degrees": math.degrees(lean)})],
        "expect": [always("can", position=[None, None, 0], tolerance=0.0005),
                   events("collision_exit", "floor", "can", 0)]})


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("kind", ["box", "capsule", "cylinder"])
@pytest.mark.parametrize("radius, half_height", [(0.05, 0.5), (0.2, 1.5), (0.3, 3)])
@pytest.mark.parametrize("degrees", [14, 30, 45, 62])
def test_a_toppling_pole_stops_at_the_floor(physsim, ground, kind, radius, half_height, degrees):
    """No landing compresses a contact by more than 7% of the inner radius."""
    pole = (box(radius, half_height, radius) if kind == "box"
            else {"shape": kind, "radius": radius, "half_height": half_height})
    lean = math.radians(degrees)
    height = half_height * math.cos(lean) + radius * (1 if kind == "capsule" else math.sin(lean))
    log = physsim.log({"frames": 150, "log": {"stay": True}, "bodies": [
        GROUNDS[ground],
        dynamic("pole", [5, height, 0], pole, rotation={"axis": [0, 0, 1], "degrees": degrees})]})
    assert max(stay["penetration"] for stay in of_type(log, "collision_stay")) < 0.07 * radius


@pytest.mark.parametrize("ground", GROUNDS)
def test_an_egg_that_spins_on_its_end_keeps_its_energy(physsim, ground):
    radius, spin = 0.02, [11, 44, 7]
    egg = {"shape": "capsule", "radius": radius, "half_height": 0.4 * radius, "friction": 2}
    assert_keeps_energy(physsim, ground, dynamic(
        "egg", [0, 1.4 * radius, 0], egg, mass=1, angular_velocity=spin,
        velocity=[-spin[2] * 1.4 * radius, 0, spin[0] * 1.4 * radius], centre_of_mass=[0, 0, 0],
        inertia=[share * radius ** 2 for share in (0.7, 0.42, 0.7)]), radius, 0.02)
