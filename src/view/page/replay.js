// The recorded run, unpacked, and the list of what happened in it.
/* global THREE, Status, Tracks, Wheels, countUpTo, listProblems, readContacts, readDeviations,
   readQueries */
/* exported Replay, counted */

const EVENT_KINDS = ["collision_enter", "collision_stay", "collision_exit", "trigger_enter",
  "trigger_stay", "trigger_exit", "joint_break", "collision_hit"];

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const vectorAt = (numbers, at) => new THREE.Vector3().fromArray(numbers, at);

const bodiesOf = (parts) => parts.map(({body}) => body).filter((body) => body !== undefined);

// A joint that changes is listed again. Its `frames` are on its `bodies`, where -1 is the world.
function readJoints({joints, jointEnds}) {
  const ends = new Map(jointEnds);
  return joints.map(([name, type, first, freeAxes, ratio, ...sides], row) => ({
    name, type, first, freeAxes, ratio,
    end: ends.has(row) ? ends.get(row) : Infinity,
    bodies: [sides[0], sides[8]],
    frames: [1, 9].map((at) => new THREE.Matrix4()
      .makeRotationFromQuaternion(new THREE.Quaternion().fromArray(sides, at + 3))
      .setPosition(vectorAt(sides, at))),
  }));
}

class Replay {
  constructor(data) {
    this.data = data;
    this.lastFrame = data.lastFrame;
    this.names = data.names;
    this.numbers = new Map(data.names.map((name, body) => [name, body]));
    this.tracks = new Tracks(data.tracks);
    this.wheels = new Wheels(data);
    this.joints = readJoints(data);
    this.contacts = readContacts(data.contacts);
    this.queries = readQueries(data.queries);
    this.comparison = data.comparison || null;
    this.compared = this.comparison && new Tracks(this.comparison.tracks);
    this.comparedFrames = new Set(this.comparison ? this.comparison.frames : []);
    this.deviations = readDeviations(this);
    this.problems = listProblems(this);
    // Each is {frame, group, kind, parts, bodies}. The group gives its colour. A part is {text}, or
    // {text, body} for a name. Of the bodies, the first that moves is the one to pick. A
    // collision's enter or hit has an `impact`, and a hit has a point in that.
    this.events = this.problems
      .concat(this.listEvents(), this.listBodyChanges(), this.listQueries(), this.listOtherEvents())
      .sort((a, b) => a.frame - b.frame);
  }

  // Takes a body's name or a collider's. Undefined if there is none.
  bodyNamed(name) {
    const dot = name.lastIndexOf(".");
    return this.numbers.has(name) || dot < 0 ? this.numbers.get(name) :
      this.bodyNamed(name.slice(0, dot));
  }

  listEvents() {
    const names = this.data.eventNames;
    return this.data.events.map(([frame, type, a, nameA, b, nameB, speed, ...rest]) => {
      const sides = [{text: names[nameA], body: a}];
      if (b !== undefined) sides.push({text: names[nameB], body: b});
      const impact = speed !== undefined &&
        {speed, triangle: rest[0], material: rest[1], point: rest.length > 2 && vectorAt(rest, 2)};
      return {frame, group: EVENT_KINDS[type].split("_")[0], kind: EVENT_KINDS[type], impact,
        parts: sides, bodies: bodiesOf(sides).reverse()};
    });
  }

  listBodyChanges() {
    const changes = [], {frames, statuses} = this.tracks;
    this.names.forEach((text, body) => {
      const [first, end] = this.tracks.span(body);
      const add = (key, kind) => changes.push(
        {frame: frames[key], group: "body", kind, parts: [{text, body}], bodies: [body]});
      if (first < end && frames[first] > 0) add(first, "spawn");
      for (let key = first + 1; key < end && statuses[key] !== 0; key++) {
        const disabled = Status.disabled(statuses[key]);
        if (disabled !== Status.disabled(statuses[key - 1])) {
          add(key, disabled ? "disable" : "enable");
        }
      }
      if (first < end && statuses[end - 1] === 0) add(end - 1, "remove");
    });
    return changes;
  }

  listQueries() {
    return this.queries.map(({frame, entry, copies}) => {
      const hits = copies[0].hits.map(({body}) => ({text: this.names[body], body}));
      const parts = entry.total > 1 ?
        [{text: `${entry.name} \u00d7 ${entry.total.toLocaleString("en")}`}] :
        [{text: `${entry.name} \u2192${hits.length > 0 ? "" : " nothing"}`}, ...hits];
      return {frame, group: "query", kind: entry.kind, parts, bodies: bodiesOf(parts)};
    });
  }

  listOtherEvents() {
    if (!this.comparison || !this.comparison.explanation) return [];
    return this.comparison.events.map(([frame, type, ...rest]) => {
      const sides = rest.slice(0, 2).map((text) => ({text, body: this.bodyNamed(text)}));
      return {frame, group: "other", kind: `other: ${EVENT_KINDS[type]}`, parts: sides,
        bodies: bodiesOf(sides).reverse(),
        contact: rest.length > 2 ? [vectorAt(rest, 2), vectorAt(rest, 5)] : null};
    });
  }

  contactsAt(frame) {
    const count = countUpTo(frame, this.contacts.length, (i) => this.contacts[i].frame);
    const cutShort = this.data.stopped && frame === this.lastFrame;
    return count > 0 && !cutShort ? this.contacts[count - 1] : {total: 0, points: []};
  }

  // The items of a list, in the order of frames, from one frame to another.
  static between(list, from, to) {
    const upTo = (frame) => countUpTo(frame, list.length, (i) => list[i].frame);
    return list.slice(upTo(from - 1), upTo(to));
  }

  // The comparison log's key for a body; -1 unless both runs have a state for this very frame.
  comparedKey(body, frame) {
    const known = this.comparedFrames.has(frame) &&
      [this.tracks, this.compared].every((tracks) => tracks.keptFrame(body, frame) === frame);
    return known ? this.compared.find(body, frame) : -1;
  }

  // What the page leaves out of the whole run.
  listOmissions() {
    const {eventsLeftOut, queries} = this.data, comparison = this.comparison;
    const periods = Math.max(this.tracks.period, this.compared ? this.compared.period : 1);
    return [
      periods > 1 && `The run is long, so states are kept only every ${periods} frames.`,
      eventsLeftOut > 0 && `The list leaves out ${counted(eventsLeftOut, "event")}.`,
      queries.leftOut > 0 && `The last ${counted(queries.leftOut, "query call")} are left out.`,
      comparison && !comparison.compared && "The logs are too long to compare.",
      comparison && comparison.frames.length === 0 &&
        `${comparison.name} has no states to draw as ghosts.`,
      comparison && comparison.unknownNames.length > 0 &&
        `No ghost for ${counted(comparison.unknownNames.length, "name")} that this run lacks, ` +
        `such as ${comparison.unknownNames[0]}.`,
    ].filter(Boolean);
  }
}
