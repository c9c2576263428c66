// The chosen body's state, and a plot of its height and speed.
/* global THREE, Replay, Status, byId, colourOf, element, penFor */
/* exported inspect */

const MOST_ROWS = 6; // Of each kind that a body may have many of.
const PLOTS = [
  {measure: "height", unit: "m", colour: "query"},
  {measure: "speed", unit: "m/s", colour: "collision"},
];

// With as many decimals as were kept, and no negative zero.
const printed = (numbers, parts) => numbers
  .map((number) => number.toFixed(Math.log10(parts)).replace(/^-([0.]+)$/, "$1")).join("  ");

function describeGhost(replay, body, frame, key) {
  const {tracks, compared} = replay, ghost = replay.comparedKey(body, frame);
  if (ghost < 0) return [];
  if (!Status.finite(compared.statuses[ghost])) return [["ghost", "not finite"]];
  const gap = compared.position(ghost).distanceTo(tracks.position(key));
  return [["ghost", printed(compared.part(ghost, "position"), compared.poseParts)],
    ["apart by", printed([gap], tracks.poseParts)]];
}

const describeFacet = ({triangle, material}) =>
  (triangle >= 0 ? `\ntriangle ${triangle}` : "") + (material >= 0 ? `, material ${material}` : "");

// The collisions that began or hit hard in this frame, and the queries that hit the body.
function describeImpacts(replay, body, frame) {
  const collisions = Replay.between(replay.events, frame, frame)
    .filter(({impact, bodies}) => impact && bodies.includes(body))
    .map(({kind, parts, impact}) => [kind.replace("collision_", ""),
      `${parts.find((part) => part.body !== body).text} at ${printed([impact.speed], 1000)} m/s` +
      describeFacet(impact)]);
  const hits = Replay.between(replay.queries, frame, frame).flatMap(({entry, copies}) => {
    const hit = copies.flatMap((copy) => copy.hits).find((each) => each.body === body);
    return hit ? [[entry.kind, entry.name + describeFacet(hit)]] : [];
  });
  return [...collisions.slice(0, MOST_ROWS), ...hits.slice(0, MOST_ROWS)];
}

function describeWheel({place, grounded, compression, spin, load, slipRatio, slipAngle}) {
  const degrees = printed([THREE.Math.radToDeg(slipAngle)], 10);
  const slip = `${printed([slipRatio], 100)}, ${degrees}\u00b0`;
  return [`wheel ${place}`, `${printed([spin], 10)} rad/s, up ${printed([compression], 1000)} m\n` +
    (grounded ? `${printed([load], 1)} N, slip ${slip}` : "in the air")];
}

function describeState(replay, body, frame) {
  const {tracks, joints} = replay, key = tracks.find(body, frame);
  if (key < 0) return [["state", tracks.latest(body, frame) < 0 ? "not made yet" : "removed"]];
  const status = tracks.statuses[key], {poseParts, velocityParts} = tracks;
  if (!Status.finite(status)) return [["state", "not finite"]];
  const words = [Status.type(status), Status.disabled(status) && "disabled",
    Status.walking(status) && "walking", Status.asleep(status) && "asleep",
    Status.grounded(status) && "grounded", Status.onWall(status) && "on a wall"];
  const held = joints.filter(({bodies, first, end}) =>
    bodies.includes(body) && first <= frame && frame < end);
  return [
    ["state", words.filter(Boolean).join(", ")],
    ...describeImpacts(replay, body, frame),
    ["position", printed(tracks.part(key, "position"), poseParts)],
    ...describeGhost(replay, body, frame, key),
    ["rotation", printed(tracks.part(key, "rotation"), poseParts)],
    ["speed", printed([tracks.speed(key)], velocityParts)],
    ["velocity", printed(tracks.part(key, "velocity"), velocityParts)],
    ["spin", printed(tracks.part(key, "spin"), velocityParts)],
    ...held.slice(0, MOST_ROWS).map(({type, name, ratio}) =>
      type === "gear" ? [type, `${name}, ratio ${ratio}`] : [`${type} joint`, name]),
    ...replay.wheels.of(body, frame).map(describeWheel),
  ];
}

// A body's values as [frame, value]. With `holding`, a value lasts until the next key.
function curveOf(tracks, body, measure, lastFrame, holding) {
  const [first, end] = tracks.span(body), points = [];
  for (let key = first; key < end; key++) {
    if (tracks.statuses[key] === 0 || !Status.finite(tracks.statuses[key])) continue;
    const frame = tracks.frames[key], value = tracks[measure](key);
    const until = key + 1 < end ? tracks.frames[key + 1] - 1 : lastFrame;
    points.push([frame, value]);
    if (holding && until >= frame + tracks.period) points.push([until, value]);
  }
  return points;
}

// Draws in a strip that starts at the pen's origin.
function drawPlot(pen, width, height, replay, body, {measure, unit, colour}) {
  const {tracks, compared, comparison, lastFrame} = replay;
  const curves = [[colour, curveOf(tracks, body, measure, lastFrame, true)]];
  // A log has a walker's own velocity, which is not how fast it goes.
  const walks = tracks.statuses.subarray(...tracks.span(body)).some(Status.walking);
  if (compared && !(walks && measure === "speed")) {
    const dense = comparison.frames.length > lastFrame;
    curves.unshift(["other", curveOf(compared, body, measure, lastFrame, dense)]);
  }
  const values = curves.flatMap(([, points]) => points.map((point) => point[1]));
  if (values.length === 0) return;
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const xOf = (frame) => width * frame / (lastFrame || 1);
  const yOf = (value) => height - 4 - (height - 24) * (value - low) / (high - low || 1);

  pen.fillStyle = colourOf("well");
  pen.fillRect(0, 16, width, height - 16);
  pen.fillStyle = colourOf(colour);
  pen.textAlign = "left";
  pen.fillText(measure, 0, 11);
  pen.fillStyle = colourOf("quiet");
  pen.textAlign = "right";
  pen.fillText(`${printed([low], 1000)} to ${printed([high], 1000)} ${unit}`, width, 11);
  for (const [name, points] of curves) {
    // The few states of a golden are dots: nothing is known between them.
    const few = name === "other" && comparison.frames.length < 12;
    pen.fillStyle = pen.strokeStyle = colourOf(name);
    pen.beginPath();
    for (const [frame, value] of points) {
      if (few) pen.fillRect(xOf(frame) - 3, yOf(value) - 3, 6, 6);
      else pen.lineTo(xOf(frame), yOf(value));
    }
    pen.stroke();
  }
}

function drawPlots(canvas, replay, body, frame) {
  const pen = penFor(canvas), width = canvas.clientWidth;
  const height = canvas.clientHeight / PLOTS.length;
  Object.assign(pen, {font: "11px system-ui, sans-serif", lineWidth: 1.5, lineJoin: "round"});
  for (const plot of PLOTS) {
    drawPlot(pen, width, height - 4, replay, body, plot);
    pen.fillStyle = colourOf("text");
    pen.fillRect((width - 1) * frame / (replay.lastFrame || 1), 16, 1, height - 20);
    pen.translate(0, height);
  }
}

// `body` is -1 for none.
function inspect(replay, body, frame) {
  byId("inspected").hidden = body < 0;
  byId("hint").hidden = body >= 0;
  byId("body-name").textContent = byId("body-name").title = body < 0 ? "" : replay.names[body];
  if (body < 0) return;
  const kept = replay.tracks.keptFrame(body, frame), label = byId("body-frame");
  label.textContent = kept === frame ? `frame ${frame}` : `frame ${kept}; ${frame} is not kept`;
  label.classList.toggle("stale", kept !== frame);
  byId("state").replaceChildren(...describeState(replay, body, kept).map(
    ([name, value]) => element("tr", "", element("th", "", name), element("td", "", value))));
  drawPlots(byId("plot"), replay, body, frame);
}
