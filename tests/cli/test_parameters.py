"""Parameters, cases and --set."""

import json
from xml.etree import ElementTree

import jsonschema
import pytest
from driver import ball, box, sphere, weightless

# In a second of free flight, a body goes as far as its speed.
THROW = weightless(
    ball("ball", velocity=["$speed", 0, 0], collider="$shape", mass="$mass"),
    frames=60,
    parameters={"mass": 2},
    cases={"speed": [1, 2.5, -4], "shape": {"ball": sphere(), "crate": box(1, 1, 1)}},
    expect=[{"body": "ball", "position": ["$speed", 0, 0]}],
)
CASES = [f"speed={speed},shape={shape}" for speed in (1, 2.5, -4) for shape in ("ball", "crate")]


def packed(physsim, scene, *arguments):
    physsim.write("scene.json", scene)
    return json.loads(physsim("pack", "scene.json", *arguments).stdout)


@pytest.fixture
def suite(physsim):
    physsim.write("scenes/throw.json", THROW)
    physsim("check", "--update")
    return physsim


def test_each_case_is_checked_by_name_against_its_own_golden(suite):
    paths = [f"scenes/throw.json@{name}" for name in CASES]
    assert suite("check", "--list").stdout.split() == paths
    assert suite.files()[:-1] == sorted(f"expected/throw@{name}.log" for name in CASES)
    assert "6 passed, 0 failed\n" == suite("check", "--junit", "all.xml").stderr
    results = ElementTree.parse(suite.folder / "all.xml")
    assert [case.get("name") for case in results.iter("testcase")] == paths
    golden = suite.read("expected/throw@speed=2.5,shape=crate.log")
    assert "position=(2.5000 " in golden and suite("run", paths[3]).stdout == golden
    picks = ["--set", "shape=crate", "--set=speed=2.50"]
    assert suite("run", "scenes/throw.json", *picks).stdout == golden


def test_a_failing_case_is_named_and_reported_alone(suite):
    slow = {"body": "ball", "speed": {"max": 3}}
    suite.write("scenes/throw.json", {**THROW, "expect": [slow]})
    message = suite("check", "--set", "shape=ball", "--report", "out", status=1).stderr
    assert message.count("FAIL") == 1 and "FAIL scenes/throw.json@speed=-4,shape=ball\n" in message
    assert "2 passed, 1 failed" in message
    assert "out/scenes/throw@speed=-4,shape=ball.html" in suite.files()


def test_cases_are_chosen_by_name_and_shared_out(suite):
    listed = suite("check", "--list", "scenes/throw.json@shape=ball", "scenes/throw.json@speed=1")
    assert sorted(line.split("@")[1] for line in listed.stdout.split()) == sorted(
        name for name in CASES if "ball" in name or "=1," in name)
    shares = [suite("check", "--list", "--shard", f"{i}/2").stdout.split() for i in (1, 2)]
    assert len(shares[0]) == len(shares[1]) == 3 and len({*shares[0], *shares[1]}) == 6


def test_an_overridden_value_is_judged_by_expectations_and_leaves_the_goldens(suite):
    suite.write("scenes/other.json", weightless(expect=[{"event": "trigger_enter"}]))
    before = {name: suite.read(name) for name in suite.files()}
    assert "2 passed" in suite("check", "--set", "speed=7").stderr
    assert "6 passed" in suite("check", "--set", "mass=3").stderr
    assert "2 failed" in suite("check", "--set", "speed=5000", status=1).stderr  # Over max_speed.
    assert "no golden" in suite("check", "--set", "mass=3", "--update", status=2).stderr
    assert "no scene has" in suite("check", "--set", "sped=7", status=2).stderr
    assert {name: suite.read(name) for name in suite.files()} == before


def test_an_overridden_value_does_not_pass_with_nothing_to_check(physsim):
    physsim.write("a.json", weightless(ball("ball", mass="$m"), parameters={"m": 1}))
    assert "nothing was checked" in physsim("check", "a.json", "--set", "m=7", status=2).stderr
    physsim("check", "a.json", "--set", "m=7", "--paranoid")


def test_cases_that_cannot_be_listed_are_an_error(suite):
    suite.write("scenes/a.json", weightless(ball("$n"), cases={"n": ["a", "A"]}))
    done = suite("check", "--list", status=2)
    assert done.stderr.startswith("scenes/a.json:") and len(done.stdout.split()) == len(CASES)


@pytest.mark.parametrize("command", ["check", "validate", "bench"])
def test_a_part_that_a_glob_names_is_passed_over(suite, command):
    suite.write("scenes/a.part.json", {"expect": [{"body": "ball", "speed": 1}]})
    suite(command, "scenes/a.part.json", "scenes/throw.json")
    suite(command, "scenes/a.part.json", status=2)
    suite(command, "scenes/gone.part.json", "scenes/throw.json", status=3)


def test_only_the_goldens_of_cases_that_have_gone_are_orphans(suite):
    suite.write("scenes/throw.json", "{")
    assert "throw@" not in suite("check", status=2).stderr
    suite.write("scenes/throw.json", THROW | {"cases": THROW["cases"] | {"speed": [1, 2.5]}})
    suite.write("expected/throw.log", suite.read("expected/throw@speed=1,shape=ball.log"))
    named = [word for word in suite("check", status=1).stderr.split() if word.endswith(".log")]
    assert named == ["expected/throw.log", *(f"expected/throw@{name}.log" for name in CASES[4:])]
    assert "3 removed" in suite("check", "--update", "--set", "speed=1").stderr
    assert suite.files()[:-1] == sorted(f"expected/throw@{name}.log" for name in CASES[:4])


PLAIN = weightless(ball("ball"))
FAMILY = weightless(ball("ball", mass="$m"), cases={"m": [1, 2]})


@pytest.mark.parametrize("old, new", [
    (FAMILY, weightless(ball("ball", mass="$m"), casess=FAMILY["cases"])),
    (FAMILY, {**FAMILY, "cases": {"m": [1, -2]}}),
    (PLAIN, {**FAMILY, "frams": 3}),
])
def test_a_scene_that_fails_to_load_keeps_all_its_goldens(physsim, old, new):
    physsim.write("scenes/t.json", old)
    physsim("check", "--update")
    before = physsim.files()
    physsim.write("scenes/t.json", new)
    physsim.write("expected/tt@m=1.log", physsim.read(before[0]))
    physsim("check", "--update", status=2)
    for choice in "--shard=1/2", "--set=m=1":
        physsim("check", "--update", choice, status=None)
    assert physsim.files() == before


@pytest.mark.parametrize("name", ["throw.scene", "throw.part.json"])
def test_the_cases_of_a_file_that_must_be_named_keep_their_goldens(suite, name):
    suite.write(f"scenes/{name}", THROW)
    assert "6 updated" in suite("check", f"scenes/{name}", "--update").stderr
    before = suite.files()
    suite("check", "--update", "--prune")
    assert suite.files() == before


def test_a_case_may_have_its_own_golden_policy(physsim):
    scene = weightless(cases={"policy": ["exact", "none"]}, golden="$policy")
    physsim.write("scenes/a.json", scene)
    physsim("check", "--update")
    assert physsim.files() == ["expected/a@policy=exact.log", "scenes/a.json"]


def test_another_programs_log_is_judged_by_a_case(physsim):
    physsim.write("scene.json", THROW)
    physsim("run", "scene.json@speed=1,shape=ball", "-o", "run.jsonl")
    physsim("check", "scene.json@speed=1", "--set", "shape=ball", "--log", "run.jsonl")
    physsim("check", "scene.json@speed=2.5,shape=ball", "--log", "run.jsonl", status=1)


@pytest.mark.parametrize("command", ["run", "pack", "view", "shrink"])
def test_a_command_for_one_scene_asks_for_a_case(physsim, command):
    physsim.write("scene.json", THROW)
    message = physsim(command, "scene.json", "-o", "out", status=2).stderr
    assert "there are 6 to choose from; pick one, as with --set speed=1 --set shape=ball" in message
    case = "scene.json@speed=1,shape=ball"
    assert "destroy" in physsim(command, case, "-o", "scene.json", status=2).stderr
    assert physsim.files() == ["scene.json"]


def test_every_command_takes_a_case(physsim):
    physsim.write("scene.json", THROW)
    assert physsim("validate", "scene.json").stderr == "6 valid, 0 faulty\n"
    physsim("view", "scene.json@speed=1", "--set", "shape=crate", "-o", "page.html")
    timed = json.loads(physsim("bench", "scene.json@speed=1", "--json").stdout)
    assert [figures["scene"] for figures in timed] == [f"scene.json@{name}" for name in CASES[:2]]
    assert "--set needs a scene" in physsim("fuzz", "--set", "speed=1", status=2).stderr
    physsim("fuzz", "scene.json", "--set", "speed=1")


def test_pack_and_shrink_write_plain_scenes(physsim):
    wrong = THROW | {"expect": [{"body": "p-ball", "speed": 1}]}
    scene = {**wrong, "bodies": [], "prefabs": {"it": {"bodies": THROW["bodies"]}},
             "include": {"prefab": "it", "prefix": "p-"}}
    picks = ["--set", "speed=-4", "--set", "shape=crate", "--set", "mass=9"]
    body = {"name": "p-ball", "type": "dynamic", "velocity": [-4, 0, 0], "mass": 9}
    assert packed(physsim, scene, *picks)["bodies"] == [{**body, "collider": box(1, 1, 1)}]
    physsim("shrink", "scene.json", *picks, "-o", "small.json")
    assert set(json.loads(physsim.read("small.json"))) <= {"frames", "world", "bodies", "expect"}
    physsim("run", "small.json", status=1)


def test_a_reference_may_lead_into_a_value_or_a_table(physsim):
    scene = {
        "parameters": {
            "size": 3, "start": [7, "$size", 9], "kind": "kinematic", "note": "$not a reference",
            "table": {"0.5": {"low": 11, "high": 12}},
        },
        "cases": {"speed": [0.5], "throw": {"low": {"at": "$start"}, "high": {"at": [1, 2, 3]}}},
        "description": "$5 says $size",
        "bodies": [{"type": "$kind", "position": "$throw.at",
                    "velocity": ["$table.$speed.$throw", "$start.2", 0]}],
    }
    assert packed(physsim, scene, "--set", "throw=low") == {
        "description": "$5 says $size",
        "bodies": [{"type": "kinematic", "position": [7, 3, 9], "velocity": [11, 9, 0]}],
    }
    settings = ["throw=low", "start=[4, 5, 6]", "kind=dynamic"]
    assert packed(physsim, scene, *(f"--set={each}" for each in settings))["bodies"] == [
        {"type": "dynamic", "position": [4, 5, 6], "velocity": [11, 6, 0]}]


def test_values_without_a_label_go_by_their_index(physsim):
    scene = {"cases": {"g": [[0, 0, 0], [1, 0, 0]], "sleep": [True, False]}, "bodies": [],
             "world": {"gravity": "$g", "sleep": "$sleep"}}
    assert packed(physsim, scene, "--set", "g=1", "--set", "sleep=false")["world"] == {
        "gravity": [1, 0, 0], "sleep": False}
    assert physsim("check", "--list", "scene.json").stdout.startswith("scene.json@g=0,sleep=true\n")


def test_an_include_sets_parameters_and_picks_cases(physsim):
    physsim.write("throw.json", THROW)
    scene = {"parameters": {"mass": 5, "which": "throw.json"}, "include": [
        {"file": "$which", "prefix": "a-", "set": {"speed": 1, "shape": "crate"}},
        {"file": "$which", "prefix": "b-", "set": {"speed": 8, "shape": "ball", "mass": "$mass"}},
    ]}
    bodies = packed(physsim, scene)["bodies"]
    found = [(body["velocity"][0], body["collider"]["shape"], body["mass"]) for body in bodies]
    assert found == [(1, "box", 2), (8, "sphere", 5)]
    physsim.write("scene.json", {"include": "throw.json"})
    assert '"set": {"speed": "1"}' in physsim("run", "scene.json", status=2).stderr


def test_cases_that_nothing_uses_are_warned_of(physsim):
    shapes = {"ball": {"shape": "sphere", "radius": "$sizes.$size"}, "crate": box(1, 1, 1)}
    cases = {"shape": shapes, "size": ["s", "l"], "speed": [1, 2]}
    physsim.write("scene.json", {"cases": cases, "parameters": {"sizes": {"s": 1, "l": 2}},
                                 "bodies": [{"collider": "$shape"}]})
    message = physsim("validate", "scene.json").stderr
    assert 'warning: cases.speed: no "$speed" uses it' in message and message.count("warning") == 1


def test_a_scene_without_parameters_keeps_its_dollars(physsim):
    scene = {"description": "$cost", "bodies": []}
    assert packed(physsim, scene) == scene
    physsim.write("a@b=c.json", scene)
    physsim("run", "a@b=c.json")


def test_a_bad_value_is_shown_where_it_is_used_and_where_it_is_given(physsim):
    physsim.write("scene.json", '{"cases": {"m": [1, -1], "n": [1, 2, 3]},\n'
                  ' "bodies": [{"type": "dynamic", "mass": "$m"}], "frames": "$n"}')
    fault = "scene.json:2:41: bodies[0].mass: must be positive, not -1 (the value is from "
    assert physsim("validate", "scene.json", status=2).stderr == (
        f"{fault}scene.json:1:21)\nnote: that is in the case m=-1,n=1\n3 valid, 3 faulty\n")
    message = physsim("run", "scene.json@n=1", "--set", "m=heavy", status=2).stderr
    assert '--set m: "m" has no case "heavy"' in message
    message = physsim("run", "scene.json@n=1", "--set", "m=0", status=2).stderr
    assert message.endswith("not 0 (the value is from --set m)\n")


DOUBLING = {f"p{i}": [f"$p{i + 1}"] * 10 for i in range(20)} | {"p20": "x" * 100}
CHAIN = {f"p{i}": f"$p{i + 1}" for i in range(100)} | {"p100": 1}


@pytest.mark.parametrize(
    "keys, mass, message",
    [
        ({}, "$mass", 'expected a number, and "$mass" is no parameter of this file'),
        ({"parameters": {"a": 1}}, "-$a", "with no arithmetic"),
        ({"parameters": {"a": 1}}, "$a*2", "with no arithmetic"),
        ({"prefabs": [{"name": "a"}]}, 1, "prefabs: expected an object of named prefabs"),
        ({"parameters": {"mass": 1}}, "$mas", 'no parameter is named "mas"; did you mean "mass"?'),
        ({"parameters": {"a": {"mass": 1}}}, "$a.mas", 'an object that has no "mas"; did you'),
        ({"parameters": {"a": [1]}}, "$a.1", 'an array that has no "1"'),
        ({"parameters": {"a": {}}}, "$a.$a", "cannot pick a member"),
        ({"parameters": {"a": ["$b"], "b": "$a"}}, "$a", "in terms of itself"),
        ({"parameters": DOUBLING}, "$p0", "limit of 256 MiB"),
        ({"parameters": CHAIN}, "$p0", "limit of 64"),
        ({"parameters": {"a b": 1}}, 1, "parameters.a b: a parameter's name has"),
        ({"parameters": {"self": 1}}, 1, "a side of an event"),
        ({"parameters": [1]}, 1, "parameters: expected an object"),
        ({"parameters": {"a": 1}, "cases": {"a": [1]}}, 1, "cases.a: this parameter is declared"),
        ({"cases": {"a": 1}}, 1, "expected an array of values"),
        ({"cases": {"a": []}}, 1, "no value to try"),
        ({"cases": {"a": [1, 1.0]}}, 1, 'the case "1" is repeated'),
        ({"cases": {"a": {"up": 1, "UP": 2}}}, 1, 'the case "UP" is repeated'),
        ({"cases": {"a": {"../b": 1}}}, 1, "cannot label a case"),
        ({"cases": {name: list(range(10)) for name in "abcde"}}, 1, "limit of 10000 cases"),
    ],
)
def test_bad_parameters_give_one_message(physsim, keys, mass, message):
    physsim.write("scene.json", {**keys, "bodies": [{"type": "dynamic", "mass": mass}]})
    found = physsim("validate", "scene.json", status=2).stderr
    assert found.startswith("scene.json:") and message in found and found.count("\n") == 1


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("scene.json --set mas=1", 'no parameter is named "mas"; did you mean "mass"?'),
        ("scene.json --set mass", "--set mass: expected NAME=VALUE"),
        ("scene.json --set mass=[1", "--set mass: expected ',' or ']'"),
        ("scene.json --set shape=crat", 'has no case "crat"; did you mean "crate"?'),
        ("scene.json@speed=3", 'no case has "speed=3"'),
    ],
)
def test_a_bad_setting_is_refused(physsim, arguments, message):
    physsim.write("scene.json", THROW)
    for command in ("run", "check", "validate"):
        assert message in physsim(command, *arguments.split(), status=2).stderr


def test_the_schema_knows_includes_and_parameters(physsim):
    schema = jsonschema.Draft7Validator(json.loads(physsim("schema").stdout))
    good = THROW | {"prefabs": {"it": THROW}, "include": ["a.json", {"prefab": "it", "set": {}}]}
    schema.validate(good)
    for bad in ({"include": [{}]}, {"cases": {"a": 1}}, {"prefabs": {"it": {"bodys": []}}}):
        assert not schema.is_valid(good | bad)
