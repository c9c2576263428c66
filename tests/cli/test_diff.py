"""`physsim diff`."""

import json

import pytest
from driver import drop

HEADER = "# physsim log=1 engine=1\n"


def state(frame, body, x="0.0", w="1.0", asleep="false"):
    return (
        f"{frame} state {body} position=({x} 0.0 0.0) rotation=(0.0 0.0 0.0 {w}) "
        f"velocity=(0.0 0.0 0.0) angular_velocity=(0.0 0.0 0.0) "
        f"grounded=false on_wall=false asleep={asleep}"
    )


def leave(frame, other, stays=1):
    return f"{frame} trigger_exit zone {other} stays={stays}"


def ray(*hits):
    rest = "point=(0.0 0.0 0.0) normal=(0.0 1.0 0.0)"
    listed = "".join(f" {name} distance={distance} {rest}" for name, distance in hits)
    return f"1 raycast probe hits={len(hits)}{listed}"


def diff(physsim, before, after, *options, status=1):
    physsim.write("a.log", HEADER + "\n".join(before) + "\n")
    physsim.write("b.log", HEADER + "\n".join(after) + "\n")
    return physsim("diff", "a.log", "b.log", *options, status=status).stdout


def test_the_first_difference_and_the_summary(physsim):
    before = [state(1, "a"), state(1, "b"), leave(2, "a"), leave(3, "b"), state(9, "b")]
    after = [state(1, "a"), state(1, "b", 0.5), leave(4, "b"), leave(5, "c"), state(9, "b", 2.0)]
    assert diff(physsim, before, after).splitlines() == [
        "first difference at frame 1: state b",
        "  position differs by 0.5",
        f"  - a.log:3: {before[1]}",
        f"  + b.log:3: {after[1]}",
        "in all:",
        "  1 event lost:",
        "    trigger_exit zone a, at frame 2",
        "  1 event gained:",
        "    trigger_exit zone c, at frame 5",
        "  1 event moved in time:",
        "    trigger_exit zone b, from frame 3 to 4",
        "  2 records with other values, the last at frame 9",
        "  largest drift: 2 m, of b at frame 9",
    ]


@pytest.mark.parametrize(
    "before, after, message",
    [
        ([leave(1, "a")], [leave(1, "a", 2)], "stays was 1, is 2"),
        ([state(1, "a")], [state(1, "a", asleep="true")], "asleep was false, is true"),
        ([state(1, "a"), "1 end events=0 hits=0"], [state(1, "a")], "frame 1: end is missing"),
        ([state(1, "b")], [leave(1, "a"), state(1, "b")], "trigger_exit zone a is new"),
        ([leave(1, "a"), leave(1, "b")], [leave(1, "b"), leave(1, "a")], "another order"),
        ([ray(("a", 1))], [ray()], "hits was 1, is 0"),
        ([ray(("a", 1), ("b", 2))], [ray(("a", 1), ("c", 2))], "hit 2: collider was b, is c"),
        ([ray(("a", 1))], [ray(("a", 101))], "hit 1: distance differs by 100"),
        ([state(1, "a")], [state(1, "a", "nan")], "position differs by inf"),
        ([leave(1, "a"), leave(9, "a")], [leave(8, "a")], "from frame 9 to 8"),
    ],
)
def test_what_no_tolerance_forgives(physsim, before, after, message):
    assert message in diff(physsim, before, after, "--tolerance", 10)


def test_tolerance_loosens_reals_and_skips_hashes(physsim):
    before, after = [state(1, "a", 0.3), "1 hash ab"], [state(1, "a", 0.4, -1.0), "1 hash cd"]
    assert diff(physsim, before, after, "--tolerance", 0.1, status=0) == ""
    diff(physsim, before, after, "--tolerance", 0.09)
    assert "hash was 00000000000000ab" in diff(physsim, before[1:], after[1:])


def test_headers_are_mentioned_only_with_a_mismatch(physsim):
    physsim.write("a.log", HEADER + leave(1, "a"))
    physsim.write("b.log", "# physsim log=1 engine=7\n" + leave(1, "a"))
    assert physsim("diff", "a.log", "b.log").stdout == ""
    physsim.write("a.log", HEADER + leave(2, "a"))
    assert "revisions differ (1 and 7)" in physsim("diff", "a.log", "b.log", status=1).stdout


def test_every_form_of_one_log_matches(physsim):
    script = [
        {"do": "overlap", "shape": "sphere", "radius": 9, "position": [0, 0, 0]},
        {"on": "trigger_enter", "do": "log"},
        {"on": "trigger_exit", "do": "log"},
    ]
    physsim.write("scene.json", drop(script=script, log={"states": 7, "hash": 9, "stay": True}))
    text = physsim("run", "scene.json").stdout
    lines = physsim("run", "scene.json", "--format", "jsonl").stdout
    physsim.write("plain.log", text)
    for form in (text, lines):
        for encoding, newline in (("utf-8", "\r"), ("utf-8-sig", "\r\r\n"), ("utf-16", "\r\n")):
            physsim.write("other.log", form.replace("\n", newline).encode(encoding))
            physsim("diff", "plain.log", "other.log")
            physsim("diff", "other.log", "-", input=lines)
    reals = (json.dumps(json.loads(line, parse_int=float)) for line in lines.splitlines())
    physsim("diff", "plain.log", "-", input="\n".join(reals))
    physsim.write("scene.json", drop(4.001, script=script, log={"states": 7}))
    other = physsim("run", "scene.json", "--format", "jsonl").stdout
    assert "differs by 0.001" in physsim("diff", "plain.log", "-", input=other, status=1).stdout


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "bad.log: not a log"),
        ("hello", "bad.log:1:1: not a log record: expected a frame number"),
        (HEADER + "1 explosion", "bad.log:2:3: not a log record: expected a type of record"),
        (HEADER + state(1, "a")[:31], "expected a closing bracket"),
        (HEADER + leave(1, "a") + " more", "expected the end of the line"),
        (HEADER + leave(1, "a") + "\0", "expected the end of the line"),
        (HEADER + leave(2, "a") + "\n" + leave(1, "a"), "bad.log:3:1: this frame comes before"),
        (HEADER + "1 raycast r hits=999999999999", "expected a name"),
        ('{"type":"state","frame":1}', "expected body"),
        ('{"type":"end","frame":-1}', "expected a frame number"),
        ('{"type":"end","frame":1.05}', "expected a frame number"),
        ('{"type":"end","frame":1,"x":' + "[" * 99, "64 levels"),
        ('{"type":"joint_break","frame":1,"joint":"\\u0000"}', "a valid escape"),
    ],
)
def test_what_is_not_a_log(physsim, content, message):
    physsim.write("bad.log", content)
    done = physsim("diff", "-", "bad.log", input=HEADER, status=2)
    assert message in done.stderr and done.stdout == ""


def test_a_missing_or_huge_log(physsim):
    assert "none.log: cannot read" in physsim("diff", "-", "none.log", input="", status=3).stderr
    with physsim.write("huge.log", HEADER).open("ab") as file:
        file.truncate((256 << 20) + 1)
    assert "256 MiB" in physsim("diff", "huge.log", "huge.log", status=2).stderr
