"""`check SCENE --log FILE`: any program's log is judged, and passes nothing that it leaves out."""

import json

import pytest
from driver import ball, box, drop, sphere, weightless, zone

CART = {"name": "my.cart", "type": "dynamic", "colliders": [sphere(name="wheel"), box(1, 1, 1)]}
COIN = {"name": "coin", "position": [50, 0, 0], "collider": sphere(trigger=True)}
SCENE = weightless(
    zone(), CART, COIN, ball("bob", y=30),
    joints=[{"name": "pin", "type": "hinge", "a": "bob", "break_force": 9}],
    script=[
        {"frame": {"from": 1}, "do": "raycast", "name": "ray", "origin": [0, 5, 0],
         "direction": [0, -1, 0]},
        {"frame": {"from": 2}, "do": "spawn", "body": ball("shot")},
        {"on": "trigger_enter", "self": "coin", "do": "remove", "body": "$self"},
    ],
)


def state(frame, body, y=0, **keys):
    return {"type": "state", "frame": frame, "body": body, "position": [0, y, 0], **keys}


def enter(frame, b, **keys):
    return {"type": "trigger_enter", "frame": frame, "a": "zone", "b": b, **keys}


def ray(frame, *hits):
    hits = [{"collider": name, "distance": 4} for name in hits]
    return {"type": "raycast", "frame": frame, "name": "ray", "hits": hits}


def end(frame=3, **keys):
    return {"type": "end", "frame": frame, **keys}


def check(physsim, entry, records, status, *arguments):
    """These logs are written by hand: no engine would give them."""
    physsim.write("scene.json", {**SCENE, "expect": [entry]})
    physsim.write("theirs.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    return physsim("check", "scene.json", "--log", "theirs.jsonl", *arguments, status=status).stderr


EVERY = {"from": 0}
NEVER = {"event": "trigger_enter", "between": ["zone", "my.cart"], "count": 0}
STAYS = {"event": "trigger_stay", "count": 0}
RAYS = [ray(frame, "my.cart.wheel") for frame in (1, 2, 3)]
BREAK = {"type": "joint_break", "frame": 2, "joint": "pin"}


@pytest.mark.parametrize(
    "entry, records",
    [
        ({"body": "bob", "position": [0, 7, 0]}, [state(3, "bob", 7), end()]),
        ({"body": "bob", "relative_to": "zone", "speed": 5},
         [state(3, "bob", velocity=[3, 4, 0]), end()]),
        ({"body": "zone", "frame": EVERY, "position": [0, 0, 0]}, [end()]),
        ({"body": "coin", "exists": False}, [state(0, "coin"), end()]),
        ({"body": "shot", "frame": 1, "exists": False}, [end()]),
        (NEVER, [enter(1, "bob"), end(events=1)]),
        ({**NEVER, "count": 2}, [enter(1, "my.cart.wheel"), enter(2, "my.cart.1"), end()]),
        (STAYS, [enter(3, "bob"), end(events=1)]),
        ({"query": "ray", "hit": "my.cart", "distance": 4}, [*RAYS, end()]),
        ({"event": "joint_break", "between": ["bob", "*"], "first": 2}, [BREAK, end()]),
        ({"joint": "pin", "exists": False}, [BREAK, end()]),
        ({"joint": "pin", "angle": 20},
         [{"type": "joint", "frame": 3, "joint": "pin", "angle": 20}, end()]),
    ],
)
def test_a_log_that_bears_an_entry_out(physsim, entry, records):
    assert check(physsim, entry, records, 0) == "1 passed, 0 failed\n"
    assert physsim.files() == ["scene.json", "theirs.jsonl"]


@pytest.mark.parametrize(
    "entry, records, message",
    [
        ({"body": "bob", "position": [0, 30, 0]}, [state(3, "bob", 7), end()], "is [0, 7, 0]"),
        ({"body": "zone", "position": [0, 0, 0]}, [state(3, "zone", 1), end()], "is [0, 1, 0]"),
        ({"body": "shot", "position": [0, 0, 0]},
         [state(3, "shot"), state(3, "shot#2", 1), end()], "(shot#2)"),
        ({"body": "bob", "frame": {"from": 1}, "take": "max", "position": [0, {"max": 9}, 0]},
         [state(1, "bob"), state(2, "bob", None), state(3, "bob"), end()], "not a number"),
        (NEVER, [enter(1, "my.cart.wheel"), end()], "count is 1"),
        ({**NEVER, "between": ["*", "shot"]}, [enter(3, "shot#2"), end()], "count is 1"),
        # Names that the scene cannot have
        (NEVER, [enter(1, "bob"), enter(1, "Bob"), end()],
         'theirs.jsonl:2:1: the scene has no body or collider named "Bob"; did you mean "bob"?'),
        (NEVER, [enter(1, "my.cart.weel"), end()], 'did you mean "my.cart.wheel"?'),
        (NEVER, [enter(1, "bob#2"), end()], 'named "bob#2"'),
        (NEVER, [state(1, "Coin"), end()], 'no body named "Coin"'),
        (NEVER, [{"type": "wheel", "frame": 1, "wheel": "car.0"}, end()], 'no body named "car"'),
        (NEVER, [{**BREAK, "joint": "Pin"}, end()], 'no joint named "Pin"'),
        (NEVER, [ray(1, "Zone"), end()], 'named "Zone"'),
        (NEVER, [{**ray(1), "name": "Ray"}, end()], 'no query named "Ray"'),
        # What is left out
        ({"body": "bob", "grounded": False}, [state(3, "bob"), end()], "there is no grounded"),
        ({"body": "bob", "exists": False}, [end()], 'no state record of "bob" at frame 3'),
        ({"body": "coin", "exists": False}, [state(3, "bob"), end()], 'record of "coin"'),
        ({"body": "*b*", "take": "max", "position": [0, 0, 0]}, [state(3, "bob"), end()],
         '"bob" at frame 0'),
        ({"body": "*", "position": [None, 0, None]}, [state(3, "bob"), end()], '"my.cart"'),
        ({"body": "coin", "frame": EVERY, "position": [0, 0, 0]},
         [state(0, "coin"), state(3, "coin"), end()], '"coin" at frame 1'),
        ({"body": "zone", "relative_to": "bob", "exists": False}, [end()], '"bob"'),
        ({"joint": "pin", "exists": False}, [end()], 'no joint record of "pin"'),
        (NEVER, [end(events=4)], "the log lists no events"),
        (STAYS, [enter(1, "bob"), end(events=3)], "the log lists no stays"),
        (STAYS, [enter(1, "bob"), end()], "the log lists no stays"),
        ({"query": "ray", "hit": "my.cart"}, [*RAYS[1:], end()], "has 2 of its 3 results"),
        (NEVER, [enter(1, "bob")], "no end record: its run stopped at frame 1 of 3"),
        (NEVER, [end(2)], "theirs.jsonl:1:1: the log does not end at the scene's last frame, 3"),
        (NEVER, [end(4)], "does not end at the scene's last frame"),
        (NEVER, [end(), end()], "theirs.jsonl:2:1: the log goes on after its end"),
        ({"body": "bob", "speed": 1, "known_failure": "slow"}, [end()], "cannot be judged"),
    ],
)
def test_a_log_that_does_not(physsim, entry, records, message):
    assert message in check(physsim, entry, records, 1)


def test_known_failures_and_junit(physsim):
    known = {**NEVER, "known_failure": "theirs"}
    said = check(physsim, known, [enter(1, "my.cart.1"), end()], 0, "--junit", "out.xml")
    assert "1 known to fail" in said and "<skipped" in physsim.read("out.xml")
    assert "holds now" in check(physsim, known, [end()], 1)


def test_a_log_as_people_save_it(physsim):
    physsim.write("scene.json", drop(expect=[{"body": "ball", "position": [0, 0.5, 0],
                                              "tolerance": 0.01}]))
    for form in ("text", "jsonl"):
        log = physsim("run", "scene.json", "--format", form).stdout
        physsim("check", "scene.json", "--log", "-", input=log)
        for encoding in ("utf-8-sig", "utf-16"):
            physsim.write("saved", log.replace("\n", "\r\n\r\n").encode(encoding))
            physsim("check", "scene.json", "--log", "saved")


def test_bad_requests(physsim):
    assert "not a log record" in check(physsim, NEVER, [{"type": "boom", "frame": 1}], 2)
    assert "no golden" in check(physsim, NEVER, [end()], 2, "--update")
    assert "exactly one scene" in check(physsim, NEVER, [end()], 2, "scene.json")
    physsim("check", "scene.json", "--log", "missing", status=3)
    physsim.write("bare.json", SCENE)
    done = physsim("check", "bare.json", "--log", "theirs.jsonl", status=2)
    assert "no expectation" in done.stderr
