// What is wrong with a run: differences from the comparison log, failed expectations, a stop.
/* global THREE */
/* exported describeDeviation, listProblems, readDeviations */

// A map from a body to {frame, errors}, the worst first. See ../deviations.c.
function readDeviations({comparison, numbers}) {
  const rows = (comparison && comparison.deviations || []).map(([name, frame, ...errors]) =>
    [numbers.get(name), {frame, errors: errors.map((error) => error === null ? Infinity : error)}]);
  const worseFirst = (a, b) => a.map((error, i) => b[i] - error).find(Boolean) || 0;
  return new Map(rows.sort(([, a], [, b]) => worseFirst(a.errors, b.errors)));
}

// The weightiest of a body's errors, with its unit.
function describeDeviation({frame, errors}) {
  const [metres, chord, velocity, spin] = errors;
  const degrees = THREE.Math.radToDeg(4 * Math.asin(Math.min(chord / 2, 1)));
  const measured = [[metres, "m"], [degrees, "degrees"], [velocity, "m/s"], [spin, "rad/s"]]
    .find(([error]) => error > 0);
  const amount = errors.includes(Infinity) ? "a value that is not finite" :
    measured ? `${Number(measured[0].toPrecision(4))} ${measured[1]}` : "a flag";
  return `${amount} at frame ${frame}`;
}

const bodiesNamed = (replay, names) =>
  names.map((name) => replay.bodyNamed(name)).filter((body) => body !== undefined);

const bodiesOfJoint = ({joints}, name) => joints.filter((joint) => joint.name === name)
  .flatMap(({bodies}) => bodies).filter((body) => body >= 0);

// The two bodies of "a, b". A name may hold a comma too.
function bodiesOfPair(replay, subject) {
  const words = subject.split(", ");
  const splits = words.map((_, i) =>
    bodiesNamed(replay, [words.slice(0, i).join(", "), words.slice(i).join(", ")]));
  return splits.find((bodies) => bodies.length === 2) || [];
}

// The run has matched a pair already. A pattern's two ends are enough to tell which side it meant.
function resembles(name, pattern) {
  const [head, ...rest] = pattern.split("*");
  return pattern !== "*" && name.startsWith(head) && name.endsWith(rest.pop() || "");
}

// What a failure is about, or if it selected nothing, what its entry names. See ../failures.c.
function bodiesOfFailure(replay, {frame, about, subject, hit, patterns}) {
  if (about === "joint") return bodiesOfJoint(replay, subject || patterns[0]);
  const named = bodiesNamed(replay, patterns.filter((pattern) => !pattern.includes("*")));
  if (about === "query") {
    const call = replay.queries.find((each) => each.frame === frame && each.entry.name === subject);
    const hits = call ? call.copies[0].hits.map(({body}) => body) : [];
    return [...bodiesNamed(replay, [hit]), ...hits, ...named].slice(0, 1);
  }
  if (!subject) return named;
  if (about === "body") return bodiesNamed(replay, [subject]);
  const pair = bodiesOfPair(replay, subject).reverse();
  const likely = patterns.flatMap((pattern) =>
    pair.filter((body) => resembles(replay.names[body], pattern)));
  return [...named.filter((body) => pair.includes(body)), ...likely, ...pair];
}

// The explanation is that of `physsim diff`: a heading with the record's type and names, the values
// that differ, and then the lines themselves.
function listDifferences(replay) {
  const {comparison, deviations, names, lastFrame} = replay;
  if (!comparison || !comparison.explanation) return [];
  const [heading, ...lines] = comparison.explanation.trimEnd().split("\n");
  const values = lines.slice(0, lines.findIndex((line) => !/^ +\w/.test(line)));
  const [type, ...words] = heading.replace(/^.*?: | (is \w+|comes earlier in its frame)$/g, "")
    .match(/"(\\.|[^"\\])*"|\S+/g).map((word) => word.startsWith("\"") ? JSON.parse(word) : word);
  const named = type.startsWith("joint") ? bodiesOfJoint(replay, words[0]) :
    bodiesNamed(replay, words).reverse();
  const [worst] = deviations.keys();
  const first = {
    frame: Math.min(comparison.firstDifference, lastFrame),
    text: `${heading}\n${values.map((line) => line.trim()).join(", ")}`.trimEnd(),
    details: lines.slice(values.length).join("\n"),
    bodies: named.length > 0 || worst === undefined ? named : [worst],
  };
  if (worst === undefined) return [first];
  const text = `${names[worst]} differs by ${describeDeviation(deviations.get(worst))}` +
    (deviations.size > 1 ? `, the most of ${deviations.size.toLocaleString("en")} bodies` : "");
  return [first, {frame: deviations.get(worst).frame, text, bodies: [worst]}];
}

// Each is an event with a `text`, and perhaps `details`. The one to look at first is in front.
function listProblems(replay) {
  const {stopped, failures} = replay.data;
  const problems = [
    ...listDifferences(replay).map((each) => ({...each, group: "other", kind: "differs"})),
    ...failures.slice().sort((a, b) => a.known - b.known || a.frame - b.frame).map((failure) => ({
      frame: failure.frame, text: failure.text, group: "failure", kind: "failed",
      bodies: bodiesOfFailure(replay, failure),
    })),
  ];
  if (stopped) {
    problems.push({frame: replay.lastFrame, text: stopped.trimEnd(), group: "failure",
      kind: "stopped", bodies: []});
  }
  return problems.map((each) => ({...each, parts: [{text: each.text.replace(/\n/g, "; ")}]}));
}
