"""--engine: shared objects, programs behind pipes, and each command on them."""

import json
import os
import shutil
import xml.etree.ElementTree as xml

import pytest
from driver import ROOT, ball, drop, floor, of_type, weightless

PIPED = ROOT / "tests/cli/engines/unruly.py"
# The masses that make unruly.c misbehave.
CRASH, HANG, NOT_FINITE, LACK, FAIL, STRAY_CONTACT, OVERFLOW_HEAP, LEAK = range(101, 109)
EXIT_0, EXIT_1 = 109, 110


def drift(mass=1, **keys):
    expect = [{"body": "ball", "position": [1, 0, 0]}]
    return weightless(ball("ball", velocity=[2, 0, 0], mass=mass), frames=30, expect=expect, **keys)


def is_sanitized(physsim):
    return b"__asan_init" in physsim.binary.read_bytes()


# ---- Our own library, behind the interface


def test_the_interface_loses_nothing_that_a_bundled_scene_expects(physsim):
    done = physsim("conform", "--format", "jsonl", "--engine", "physsim", "--engine",
                   "physsim-adapter", "conform/*", "core/*", "joints/*", "character/meets-*",
                   status=None)
    results = [json.loads(line)["result"] for line in done.stdout.splitlines()]
    assert results.count("passed") > 100
    assert results[0::2] == results[1::2]


def test_both_paths_raise_the_same_events(physsim):
    def events(*options):
        log = physsim.log(drop(), *options)
        return [(record["frame"], record["type"]) for record in log if "frame" in record]

    assert events("--engine", "physsim-adapter") == events() == events("--engine", "physsim")


# ---- Finding and loading


def test_a_log_names_its_engine_and_leaves_out_what_that_lacks(physsim, adapter):
    header, state, _ = physsim.log(drift(), "--engine", adapter("unruly"))
    assert header["engine"] == "unruly"
    assert state["position"] == pytest.approx([1, 0, 0], abs=1e-5)
    assert not {"grounded", "asleep"} & set(state)


def test_a_name_is_looked_for_on_the_path_and_not_beside_the_scenes(physsim, adapter, monkeypatch):
    physsim.write("scene.json", drift())
    shutil.copy(adapter("unruly"), physsim.folder / "mine.so")
    done = physsim("run", "scene.json", "--engine", "mine", status=2)
    assert "none has that name" in done.stderr
    monkeypatch.setenv("PHYSSIM_ENGINE_PATH", f"/nowhere:{physsim.folder}")
    assert "engine=unruly" in physsim("run", "scene.json", "--engine", "mine").stdout


def test_a_scene_cannot_name_an_engine(physsim, adapter):
    physsim.write("scene.json", drift(engine=str(adapter("unruly"))))
    assert "unknown key" in physsim("run", "scene.json", status=2).stderr


@pytest.mark.parametrize("option, message", [
    ('-DFEATURES="trigers"', 'unknown feature, "trigers"; did you mean "triggers"?'),
    ('-DFEATURES="rays"', 'declares "rays", but has no query'),
    ('-DNAME="../up"', "its name must be"),
    ('-DNAME="physsim"', "is taken"),
    ("-Dphyssim_adapter=misspelt", "does not define physsim_adapter"),
])
def test_a_faulty_adapter_is_refused(physsim, adapter, option, message):
    physsim.write("scene.json", drift())
    done = physsim("run", "scene.json", "--engine", adapter("unruly", option), status=2)
    assert message in done.stderr


def test_a_sanitized_adapter_asks_for_a_sanitized_command(physsim, adapter, release):
    physsim.write("scene.json", drift())
    sanitized = adapter("unruly", "-fsanitize=address")
    done = physsim("run", "scene.json", "--engine", sanitized, status=4)
    assert "use a physsim that was built with the sanitizers" in done.stderr


# ---- Skips and faults


@pytest.mark.parametrize("command", [["run"], ["check"], ["bench"], ["fuzz"], ["shrink"],
                                     ["view", "-o", "page.html"]])
@pytest.mark.parametrize("scene, reason", [(drop(), "unruly lacks triggers"),
                                           (drift(LACK), "unruly lacks <patience>")])
def test_a_scene_that_needs_more_is_skipped(physsim, adapter, command, scene, reason):
    physsim.write("scene.json", scene)
    done = physsim(*command, "scene.json", "--engine", adapter("unruly"), status=5)
    assert reason in done.stderr
    assert physsim.files() == ["scene.json"]


def test_an_expectation_that_the_engine_cannot_judge_does_not_pass(physsim, adapter):
    scene = weightless(ball("a"), ball("b"), expect=[{"event": "collision_enter", "count": 0}])
    physsim.write("scene.json", scene)
    done = physsim("run", "scene.json", "--engine", adapter("unruly"), status=5)
    assert "lacks contacts" in done.stderr


@pytest.mark.parametrize("fault, message", [
    (CRASH, "the engine unruly crashed: Aborted"),
    (NOT_FINITE, "frame 1: the engine unruly gave body 0 a state that is not finite"),
    (FAIL, "frame 1: the engine unruly failed: no luck"),
    (STRAY_CONTACT, "reported a contact outside list_contacts"),
])
def test_a_run_says_how_the_engine_failed(physsim, adapter, fault, message):
    physsim.write("scene.json", drift(fault))
    assert message in physsim("run", "scene.json", "--engine", adapter("unruly"), status=4).stderr


@pytest.mark.parametrize("command", ["run", "view"])
@pytest.mark.parametrize("status, fault", enumerate([EXIT_0, EXIT_1]))
def test_an_adapter_that_exits_has_crashed(physsim, adapter, command, status, fault):
    physsim.write("scene.json", drift(fault))
    done = physsim(command, "scene.json", "--engine", adapter("unruly"), "-o", "out", status=4)
    assert f"the engine unruly crashed: it exited early, with status {status}" in done.stderr
    assert "out" not in physsim.files()


def test_a_crash_a_hang_or_a_report_fails_that_scene_alone(physsim, adapter):
    faults = {"crash": CRASH, "hang": HANG}
    if is_sanitized(physsim):
        faults.update(overflow=OVERFLOW_HEAP, leak=LEAK)
    for name, mass in {"good": 1, "skip": LACK, **faults}.items():
        physsim.write(f"scenes/{name}.json", drift(mass, golden="none"))
    done = physsim("check", "--engine", adapter("unruly"), "--timeout", 4, "--junit", "out.xml",
                   status=4)
    assert f"1 passed, {len(faults)} failed, 1 skipped" in done.stderr
    cases = {case.get("name")[7:-5]: [child.tag for child in case]
             for case in xml.parse(physsim.folder / "out.xml").iter("testcase")}
    assert cases == {"good": [], "skip": ["skipped"], **{name: ["error"] for name in faults}}


# ---- The pipe


def test_a_program_is_an_engine(physsim):
    header, state, _ = physsim.log(drift(), "--engine", PIPED)
    assert header["engine"] == "piped"
    assert state["position"] == pytest.approx([1, 0, 0], abs=1e-5)


def test_events_follow_from_the_contacts_that_are_reported(physsim, monkeypatch):
    contact = {"a": 1, "b": 0, "normal": [0, -1, 0]}
    monkeypatch.setenv("UNRULY", json.dumps({"contacts": [contact, contact]}))
    log = physsim.log({"frames": 3, "bodies": [floor(), ball("ball")]}, "--engine", PIPED)
    assert [(event["frame"], event["normal"]) for event in of_type(log, "collision_enter")] == [
        (1, [0, 1, 0])]
    assert of_type(log, "touching")[0]["stays"] == 2
    assert of_type(log, "state")[0]["grounded"]


@pytest.mark.parametrize("answer, message", [
    ("import os; os._exit(7)", "exited with status 7"),
    ("import os; os.kill(os.getpid(), 9)", "died: Killed"),
    ("hello", 'wrote a line that is not a JSON object: "hello"'),
    ("[]", "not a JSON object"),
    ('{"error": "no luck"}', "said: no luck"),
    ('{"stats": []}', 'gave "stats", which is no part of a reply'),
    ('{"states": [{"body": 0}]}', 'left "position" out'),
    ('{"states": [{"position": [1, 2]}]}', '"position" that is not 3 finite numbers'),
    ('{"states": [{"position": [1e999, 0, 0]}]}', "finite|JSON"),
    ('{"states": [{"position": [NaN, 0, 0]}]}', "a number that is not finite"),
    ('{"contacts": [{"a": 0, "b": 5}]}', "collider 5, which does not exist"),
])
def test_a_program_that_errs_gets_a_clear_message(physsim, monkeypatch, answer, message):
    physsim.write("scene.json", drift())
    monkeypatch.setenv("UNRULY", answer)
    done = physsim("run", "scene.json", "--engine", PIPED, status=4)
    assert "frame 1: the engine piped" in done.stderr
    assert any(part in done.stderr for part in message.split("|"))


def test_a_second_answer_is_not_taken_for_the_next_calls(physsim, monkeypatch):
    physsim.write("scene.json", drift())
    monkeypatch.setenv("UNRULY", '{}\n{"states": []}')
    done = physsim("run", "scene.json", "--engine", PIPED, status=4)
    assert "frame 2" in done.stderr and 'nothing asked for: "{"states": []}"' in done.stderr


def test_a_program_that_stalls_is_ended(physsim, monkeypatch):
    physsim.write("scene.json", drift())
    monkeypatch.setenv("PHYSSIM_ENGINE_TIMEOUT", "3")
    monkeypatch.setenv("UNRULY", "import time; print(os.getpid(), file=sys.stderr); time.sleep(99)")
    done = physsim("run", "scene.json", "--engine", PIPED, status=4)
    assert "asked to step, it gave no answer for 3 s" in done.stderr
    assert not os.path.exists(f"/proc/{done.stderr.split()[0]}")


def test_a_program_must_introduce_itself(physsim, monkeypatch):
    physsim.write("scene.json", drift())
    monkeypatch.setenv("GREETING", "{}")
    assert "its name must be" in physsim("run", "scene.json", "--engine", PIPED, status=2).stderr
    assert "cannot be run" in physsim("run", "scene.json", "--engine", "./scene.json",
                                      status=2).stderr


# ---- Goldens


@pytest.mark.parametrize("folder, goldens", [("scenes", "expected"), ("levels", "levels")])
def test_each_engine_has_its_own_goldens(physsim, adapter, folder, goldens):
    engine = ["--engine", adapter("unruly")]
    physsim.write(f"{folder}/a.json", drift())
    physsim.write(f"{folder}/b.json", drift(cases={"n": [1, 2]}))
    physsim("check", folder, "--update")
    assert "a.unruly.log is missing" in physsim("check", folder, *engine, status=1).stderr
    physsim("check", folder, "--update", *engine)
    names = ["a", "a.unruly", "b@n=1", "b@n=1.unruly", "b@n=2", "b@n=2.unruly"]

    def logs():
        return [name for name in physsim.files() if name.endswith(".log")]

    assert logs() == [f"{goldens}/{name}.log" for name in names]
    physsim("check", folder)
    physsim("check", folder, *engine)
    physsim("run", f"{folder}/a.json", "-o", f"{goldens}/a.unruly.log", status=2)

    (physsim.folder / folder / "a.json").unlink()
    physsim("check", folder, "--update", "--prune")
    assert logs() == [f"{goldens}/{name}.log" for name in names[1:]]
    assert "has no scene" in physsim("check", folder, *engine, status=1).stderr
    physsim("check", folder, "--update", "--prune", *engine)
    assert logs() == [f"{goldens}/{name}.log" for name in names[2:]]


def test_a_golden_does_not_replace_that_of_a_scene_with_a_longer_name(physsim, adapter):
    physsim.write("scenes/a.json", drift())
    physsim.write("scenes/a.unruly.json", drift())
    physsim("check", "--update")
    ours = physsim.read("expected/a.unruly.log")
    done = physsim("check", "--update", "--engine", adapter("unruly"), status=2)
    assert "another engine's golden" in done.stderr
    assert physsim.read("expected/a.unruly.log") == ours


# ---- The other commands


def cluttered():
    scene = drop(expect=[{"body": "ball", "position": [0, 0.5, 0], "tolerance": 0.01}])
    scene["bodies"] += [ball(f"idle-{i}", x=5 + 2 * i, y=0.5) for i in range(5)]
    return scene


def body_names(physsim, name):
    return {body["name"] for body in json.loads(physsim.read(name))["bodies"]}


def test_shrink_follows_a_failure_on_the_engine(physsim, adapter):
    physsim.write("scene.json", cluttered())
    physsim("run", "scene.json")
    physsim("shrink", "scene.json", "--engine", adapter("toy"), "-o", "small.json")
    assert body_names(physsim, "small.json") == {"gate", "ball"}
    physsim("run", "small.json", "--engine", adapter("toy"), status=1)


def test_shrink_keeps_a_difference_between_two_engines(physsim, adapter):
    physsim.write("scene.json", cluttered())
    done = physsim("shrink", "scene.json", "--engine", adapter("toy"), "--versus", "physsim",
                   "-o", "small.json")
    assert done.stderr.count("differ about collision_enter ball floor; on toy there is none") == 2
    assert body_names(physsim, "small.json") == {"floor", "gate", "ball"}
    physsim("run", "small.json", "-o", "ours.txt")
    physsim("run", "small.json", "-o", "theirs.txt", "--engine", adapter("toy"))
    physsim("diff", "ours.txt", "theirs.txt", "--outcomes", status=1)
    done = physsim("shrink", "scene.json", "--versus", "physsim-adapter", status=2)
    assert "the two engines agree" in done.stderr


def test_fuzz_fits_its_scenes_to_the_engine(physsim, adapter):
    done = physsim("fuzz", "--engine", adapter("unruly"), "--count", 30, "--max-runs", 0,
                   status=None)
    assert "skipped" not in done.stderr and "refused" not in done.stderr
    for seed in range(1, 6):
        printed = physsim("fuzz", "--engine", adapter("unruly"), "--seed", seed, "--print").stdout
        assert not any(word in printed for word in ("capsule", "trigger", "joints", "kinematic"))


def test_an_invariant_is_checked_on_the_engine(physsim, adapter):
    shot = ball("ball", x=-3, velocity=[120, 0, 0])
    wall = {"name": "wall", "collider": {"shape": "box", "half_extents": [0.1, 5, 5]}}
    physsim.write("scene.json", weightless(wall, shot, ball("idle", y=20)))
    physsim("run", "scene.json", "--paranoid", "--engine", adapter("unruly"))
    boastful = adapter("unruly", '-DFEATURES="continuous"')
    done = physsim("fuzz", "scene.json", "--engine", boastful, status=1)
    assert 'invariant "tunnel" failed' in done.stderr and "(2 bodies" in done.stderr


def test_bench_names_the_engine(physsim, adapter):
    physsim.write("scene.json", drift())
    done = physsim("bench", "scene.json", "--format", "jsonl", "--engine", adapter("unruly"))
    figures = json.loads(done.stdout)
    assert (figures["engine"], figures["steps"]) == ("unruly", 30)
    assert "phases" not in figures and figures["peak_mirror_bytes"] > 0
