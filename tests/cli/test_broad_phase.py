"""Crowds in one place, and compounds of many parts."""

import math


def crowd(count, **collider):
    ball = {"shape": "sphere", "radius": 0.5, **collider}
    return {"frames": 1, "log": {"events": False, "bodies": []},
            "bodies": [{"name": "b", "type": "dynamic", "collider": ball,
                        "grid": {"count": [count, 1, 1], "step": [0, 0, 0]}}]}


def test_a_crowd_in_one_place_stops_at_the_limit(physsim):
    physsim.write("few.json", crowd(100))
    physsim("run", "few.json")
    physsim.write("many.json", crowd(2000))  # 2 million pairs, where 1.2 million are allowed.
    assert "in one place" in physsim("run", "many.json", status=3).stderr


def test_a_crowd_that_filters_itself_out_may_be_larger(physsim):
    physsim.write("many.json", crowd(2000, layer=2, mask=1))
    physsim("run", "many.json")


def test_the_tip_of_a_spinning_compound_meets_what_is_in_its_way(physsim):
    """A bar of 80 cubes turns at 3 rad/s. Its tip passes a thin trigger, and then hits a ball."""
    def at(angle):
        return [9.8 * math.cos(angle), 0, -9.8 * math.sin(angle)]

    cubes = [{"shape": "box", "half_extents": [0.125] * 3, "offset": [(i - 39.5) / 4, 0, 0]}
             for i in range(80)]
    physsim.write("bar.json", {
        "frames": 30, "world": {"gravity": [0, 0, 0]},
        "bodies": [
            {"name": "bar", "type": "kinematic", "angular_velocity": [0, 3, 0], "colliders": cubes},
            {"name": "gate", "position": at(0.525),
             "collider": {"shape": "sphere", "radius": 0.02, "trigger": True}},
            {"name": "ball", "type": "dynamic", "position": at(1.05),
             "collider": {"shape": "sphere", "radius": 0.1}}],
        "expect": [{"event": "trigger_enter", "between": ["bar", "gate"], "first": 11},
                   {"event": "collision_enter", "between": ["bar", "ball"], "first": 21},
                   {"body": "ball", "speed": {"min": 0.95 * 3 * 9.8, "max": 2 * 3 * 9.8}}]})
    physsim("run", "bar.json", "--paranoid")
