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

// The explanation is that of `physsim diff`: a heading with the record's type and names, the values
// that differ, and then the lines themselves.
function listDifferences(replay) {
  const {comparison, deviations, names, lastFrame} = replay;
  if (!comparison || !comparison.explanation) return [];
  const [heading, ...lines] = comparison.explanation.trimEnd().split("\n");
  const values = lines.slice(0, lines.findIndex((line) => !/^ +\w/.test(line)));
  const subject = heading.replace(/^.*?: \S+| (is \w+|comes earlier in its frame)$/g, "");
  const named = (subject.match(/"(\\.|[^"\\])*"|\S+/g) || [])
    .map((word) => replay.bodyNamed(word.startsWith("\"") ? JSON.parse(word) : word))
    .filter((body) => body !== undefined);
  const [worst] = deviations.keys();
  const first = {
    frame: Math.min(comparison.firstDifference, lastFrame),
    text: `${heading}\n${values.map((line) => line.trim()).join(", ")}`.trimEnd(),
    details: lines.slice(values.length).join("\n"),
    bodies: named.length > 0 || worst === undefined ? named.reverse() : [worst],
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
    ...failures.slice().sort((a, b) => a[0] - b[0]).map(([frame, text, names]) => ({
      frame, text, group: "failure", kind: "failed",
      bodies: names.map((name) => replay.bodyNamed(name)).filter((body) => body !== undefined),
    })),
  ];
  if (stopped) {
    problems.push({frame: replay.lastFrame, text: stopped.trimEnd(), group: "failure",
      kind: "stopped", bodies: []});
  }
  return problems.map((each) => ({...each, parts: [{text: each.text.replace(/\n/g, "; ")}]}));
}
