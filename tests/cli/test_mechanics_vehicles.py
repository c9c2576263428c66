"""Vehicles against theory, on a box, a mesh and a heightfield."""

import math

import pytest
from driver import box, of_type
from physics import always, dynamic, static, within

pytestmark = pytest.mark.usefixtures("release")
G = 9.81
MASS, WHEELBASE, TRACK, RADIUS, STIFFNESS = 1200, 2.6, 1.6, 0.3, 30000
SAG = MASS * G / (4 * STIFFNESS)
HEIGHT = RADIUS + 0.2 - SAG  # Of its centre of mass, at rest.
GROUNDS = ["box", "mesh", "heightfield"]


def ground(kind, **keys):
    """A level square of 1,200 m, which has edges every 30 m unless it is a box."""
    if kind == "box":
        return static("ground", [0, -5, 0], box(600, 5, 600, **keys))
    if kind == "heightfield":
        field = {"shape": "heightfield", "heights": [[0] * 41] * 41, "cell": [30, 30]}
        return static("ground", [-600, 0, -600], field | keys)
    cells = [41 * row + column for row in range(40) for column in range(40)]
    return static("ground", [-600, 0, -600], {
        "shape": "mesh", "vertices": [[30 * x, 0, 30 * z] for z in range(41) for x in range(41)],
        "triangles": [t for i in cells for t in ([i, i + 41, i + 1], [i + 1, i + 41, i + 42])],
        **keys})


def car(speed=0, bars=0, wheel=None, height=HEIGHT, **keys):
    wheels = [{"position": [x * WHEELBASE / 2, -0.2, z * TRACK / 2], "steering": max(x, 0),
               "drive": 0.25, **(wheel or {})} for x in (1, -1) for z in (-1, 1)]
    vehicle = {"wheels": wheels, "anti_roll_bars": [
        {"wheels": pair, "stiffness": bars} for pair in ([0, 1], [2, 3])]}
    return dynamic("car", [0, height, 0], box(2, 0.1, 0.8), mass=MASS, velocity=[speed, 0, 0],
                   vehicle=vehicle) | keys


def controls(frame=0, **keys):
    return [{"frame": frame, "do": "set", "body": "car", **keys}]


def last_state(log):
    return [state for state in of_type(log, "state") if state["body"] == "car"][-1]


@pytest.mark.parametrize("kind", GROUNDS)
@pytest.mark.parametrize("width", [0, 0.2])
@pytest.mark.parametrize("speed", [0, 50])
def test_it_sags_by_its_weight_over_its_springs(physsim, kind, width, speed):
    physsim.log({"frames": 240, "bodies": [
        ground(kind), car(speed, wheel={"width": width}, height=0.6),
    ], "expect": [
        {"body": "car", "position": [None, HEIGHT, 0], "tolerance": 0.002},
        {"body": "car", "velocity": [speed, 0, 0], "asleep": speed == 0, "tolerance": 0.02},
        {"wheels": "car", "load": MASS * G / 4, "tolerance": 15}]})


@pytest.mark.parametrize("kind", GROUNDS)
@pytest.mark.parametrize("speed", [10, 50])
@pytest.mark.parametrize("friction", [0.125, 0.5])
def test_locked_wheels_stop_it_in_v2_over_2_mu_g(physsim, kind, speed, friction):
    distance = speed * speed / (2 * math.sqrt(2 * friction) * G)
    physsim.log({"frames": 720, "bodies": [ground(kind, friction=friction), car(speed)],
                 "script": controls(brake=1e5), "expect": [
        {"body": "car", "position": [distance, None, 0], "tolerance": 0.01 * distance},
        {"body": "car", "asleep": True}]})


@pytest.mark.parametrize("kind", GROUNDS)
@pytest.mark.parametrize("speed", [3, 20, 50])
@pytest.mark.parametrize("rear", [15, 30])
def test_its_yaw_rate_is_the_bicycle_models(physsim, kind, speed, rear):
    """r = v steer / (L + K v^2), where K = (1 / front - 1 / rear) / g by cornering stiffness."""
    gradient = (1 / 15 - 1 / rear) / G
    steer = min(2 * (WHEELBASE + gradient * speed ** 2) / speed ** 2, 0.05)
    body = car(speed)
    for wheel in body["vehicle"]["wheels"][2:]:
        wheel["cornering_stiffness"] = rear
    state = last_state(physsim.log({
        "frames": 240, "bodies": [ground(kind), body], "log": {"states": 240},
        "script": controls(steer=math.degrees(steer))}))
    now = math.hypot(*state["velocity"])
    wanted = now * steer / (WHEELBASE + gradient * now * now)
    assert state["angular_velocity"][1] == pytest.approx(wanted, rel=0.02)


@pytest.mark.parametrize("bars", [0, 30000])
def test_it_rolls_by_its_moment_over_its_springs_and_bars(physsim, bars):
    """Gravity leans by 0.2 g. An axle resists roll with (k + 2 bar) track^2 / 2."""
    stiffness = (STIFFNESS + 2 * bars) * TRACK ** 2 - MASS * G * HEIGHT
    state = last_state(physsim.log({
        "frames": 180, "world": {"gravity": [0, -G, 0.2 * G]}, "log": {"states": 180},
        "bodies": [ground("box"), car(bars=bars)], "script": controls(brake=1000)}))
    assert 2 * state["rotation"][0] == pytest.approx(0.2 * MASS * G * HEIGHT / stiffness, rel=0.03)


@pytest.mark.parametrize("torque, acceleration", [
    (900, 900 / RADIUS / (MASS + 4 / RADIUS ** 2)), (1e4, G)])
def test_a_torque_pulls_it_away_as_far_as_its_tyres_grip(physsim, torque, acceleration):
    physsim.log({"frames": 180, "bodies": [ground("mesh"), car()],
                 "script": controls(60, torque=torque), "expect": [
        {"body": "car", "frame": 59, "asleep": True},
        {"body": "car", "velocity": [2 * acceleration, 0, 0], "tolerance": 0.03 * acceleration}]})


@pytest.mark.parametrize("brake, rolls", [(400, False), (0, True)])
def test_its_brakes_hold_it_on_a_hill(physsim, brake, rolls):
    end = 0.5 * 0.3 * G * MASS / (MASS + 4 / RADIUS ** 2) * 16 if rolls else 0
    physsim.log({"frames": 240, "world": {"gravity": [0.3 * G, -G, 0]},
                 "bodies": [ground("box"), car()], "script": controls(brake=brake), "expect": [
        {"body": "car", "position": [end, None, 0], "asleep": not rolls,
         "tolerance": 0.02 + 0.01 * end}]})


def test_a_hard_landing_meets_the_stops_and_gains_no_height(physsim):
    physsim.log({"frames": 300, "bodies": [
        ground("mesh"), car(wheel={"travel": 0.2}, height=10),
    ], "expect": [always("car", 90, position=[0, within(0.295, 1), 0], tolerance=0.005),
                  {"event": "collision_enter", "count": 0}]})


def test_it_pushes_what_it_stands_on(physsim):
    """A barge of the car's mass, on ice, goes back as fast as the car goes forward."""
    speed = 900 / RADIUS / (MASS + 8 / RADIUS ** 2)
    physsim.log({"frames": 60, "bodies": [
        static("ice", [0, -1.5, 0], box(50, 0.5, 50, friction=0)),
        dynamic("barge", [0, -0.5, 0], box(10, 0.5, 3), mass=MASS), car(),
    ], "script": controls(torque=900), "expect": [
        {"body": "car", "velocity": [speed, 0, 0], "tolerance": 0.03},
        {"body": "barge", "velocity": [-speed, 0, 0], "tolerance": 0.03}]})


@pytest.mark.parametrize("kind, change, height", [
    ("static", {"do": "remove"}, within(-100, -10)),
    ("static", {"do": "set", "position": [0, -6, 0]}, HEIGHT - 1),
    ("kinematic", {"do": "set", "velocity": [0, 0.02, 0]}, HEIGHT + 0.08)])
def test_a_parked_car_follows_its_ground(physsim, kind, change, height):
    physsim.log({"frames": 300, "bodies": [ground("box") | {"type": kind}, car()],
                 "script": [{"frame": 60, "body": "ground", **change}], "expect": [
        {"body": "car", "frame": 59, "asleep": True},
        {"body": "car", "position": [0, height, 0], "tolerance": 0.003}]})


def test_a_wheel_climbs_a_kerb(physsim):
    physsim.log({"frames": 180, "bodies": [
        ground("box"), static("kerb", [55, 0, 0], box(50, 0.15, 5)), car(6),
    ], "expect": [{"body": "car", "position": [within(14, 18), HEIGHT + 0.15, 0],
                   "tolerance": 0.01}]})


@pytest.mark.parametrize("radius, speed", [(10, 25), (10, 40), (20, 50)])
@pytest.mark.parametrize("width", [0, 0.2])
def test_a_coasting_car_gains_no_speed_in_a_loop(physsim, radius, speed, width):
    turns = [2 * math.pi * i / 360 for i in range(360)]
    loop = {"shape": "mesh", "vertices": [
        [radius * math.sin(a), radius * (1 - math.cos(a)), z] for a in turns for z in (-3, 3)],
        "triangles": [[k % 720 for k in t] for i in range(0, 720, 2)
                      for t in ([i, i + 1, i + 2], [i + 1, i + 3, i + 2])]}
    body = car(speed, wheel={"stiffness": 300000, "damping": 10000, "width": width},
               height=0.5 + (WHEELBASE / 2) ** 2 / (2 * radius), collider=box(1.3, 0.1, 0.8),
               angular_velocity=[0, 0, speed / (radius - 0.5)])
    physsim.log({"frames": 360, "bodies": [static("loop", [0, 0, 0], loop), body], "expect": [
        always("car", speed={"max": 1.01 * speed}),
        {"body": "car", "take": "max", "position": [None, {"min": 2 * radius - 0.7}, None]}]})


def test_a_jack_lifts_the_wheel_of_a_sleeping_car(physsim):
    jack = {"name": "jack", "type": "kinematic", "position": [WHEELBASE / 2, -0.3, TRACK / 2],
            "collider": box(0.2, 0.1, 0.2)}
    physsim.log({"frames": 420, "bodies": [ground("box"), car(), jack], "script": [
        *controls(brake=2000),
        {"frame": 180, "do": "move_to", "body": "jack", "position": [None, 0, None], "frames": 60},
    ], "expect": [{"body": "car", "frame": 179, "asleep": True},
                  {"body": "car", "position": [None, HEIGHT + 0.1 / 4, None], "tolerance": 0.004}]})
