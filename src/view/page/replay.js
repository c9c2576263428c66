// The recorded run, unpacked, and the list of what happened in it.
/* global THREE, Tracks, countUpTo, readContacts, readQueries */
/* exported Replay, counted */

const EVENT_KINDS = ["collision_enter", "collision_stay", "collision_exit", "trigger_enter",
  "trigger_stay", "trigger_exit", "joint_break"];

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const vectorAt = (numbers, at) => new THREE.Vector3().fromArray(numbers, at);

function readJoints({joints, jointEnds}) {
  const ends = new Map(jointEnds);
  return joints.map(([number, name, type, first, ...sides]) => ({
    name, type, first,
    end: ends.has(number) ? ends.get(number) : Infinity,
    bodies: [sides[0], sides[4]],
    anchors: [vectorAt(sides, 1), vectorAt(sides, 5)],
    axis: vectorAt(sides, 8),
  }));
}

class Replay {
  constructor(data) {
    this.data = data;
    this.lastFrame = data.lastFrame;
    this.names = data.names;
    this.numbers = new Map(data.names.map((name, body) => [name, body]));
    this.tracks = new Tracks(data.tracks);
    this.joints = readJoints(data);
    this.contacts = readContacts(data.contacts);
    this.queries = readQueries(data.queries);
    this.other = data.other || null;
    this.ghosts = this.other && new Tracks(this.other.tracks);
    // Each is {frame, group, kind, subject, bodies}. The group gives its colour.
    this.alarms = this.listAlarms();
    this.happenings = this.alarms
      .concat(this.listEvents(), this.listBodyChanges(), this.listQueries(), this.listOtherEvents())
      .sort((a, b) => a.frame - b.frame);
  }

  // The bodies that a message is about: by a body's name, a collider's, or a pair of them.
  bodiesNamed(subject) {
    const words = [subject, ...subject.split(" ")];
    return [...words, ...words.map((word) => word.replace(/\.[^.]*$/, ""))]
      .map((name) => this.numbers.get(name)).filter((body) => body !== undefined);
  }

  // What is wrong with the run, with the thing to look at first in front.
  listAlarms() {
    const alarms = [], {stopped, failures} = this.data;
    if (this.other && this.other.explanation) {
      const [subject, ...details] = this.other.explanation.trimEnd().split("\n");
      alarms.push({
        frame: Math.min(this.other.firstDifference, this.lastFrame),
        group: "other", kind: "differs", subject, details: details.join("\n"),
        bodies: this.bodiesNamed(subject.replace(/^.*?: \S+ | is (missing|new)$/g, "")),
      });
    }
    for (const [frame, subject, about] of failures.slice().sort((a, b) => a[0] - b[0])) {
      alarms.push({frame, group: "failure", kind: "failed", subject,
        bodies: this.bodiesNamed(about)});
    }
    if (stopped) {
      alarms.push({frame: this.lastFrame, group: "failure", kind: "stopped",
        subject: stopped.trimEnd(), bodies: []});
    }
    return alarms;
  }

  listEvents() {
    const names = this.data.eventNames;
    return this.data.events.map(([frame, type, a, nameA, b, nameB]) => ({
      frame, group: EVENT_KINDS[type].split("_")[0], kind: EVENT_KINDS[type],
      subject: b === undefined ? names[nameA] : `${names[nameA]} \u00b7 ${names[nameB]}`,
      bodies: b === undefined ? [a] : [b, a],
    }));
  }

  listBodyChanges() {
    const changes = [], {frames, statuses} = this.tracks;
    this.names.forEach((subject, body) => {
      const [first, end] = this.tracks.span(body);
      const add = (key, kind) =>
        changes.push({frame: frames[key], group: "body", kind, subject, bodies: [body]});
      if (first < end && frames[first] > 0) add(first, "spawn");
      if (first < end && statuses[end - 1] === 0) add(end - 1, "remove");
    });
    return changes;
  }

  listQueries() {
    return this.queries.map(({frame, entry, copies}) => {
      const bodies = entry.total === 1 ? copies[0].hits.map((hit) => hit.body) : [];
      const result = entry.total > 1 ? `\u00d7 ${entry.total.toLocaleString("en")}` :
        `\u2192 ${bodies.map((body) => this.names[body]).join(", ") || "nothing"}`;
      return {frame, group: "query", kind: entry.kind, subject: `${entry.name} ${result}`, bodies};
    });
  }

  listOtherEvents() {
    if (!this.other || !this.other.explanation) return [];
    return this.other.events.map(([frame, type, ...rest]) => ({
      frame, group: "other", kind: `other: ${EVENT_KINDS[type]}`,
      subject: rest.slice(0, 2).join(" \u00b7 "),
      bodies: rest.slice(0, 2).reverse().flatMap((name) => this.bodiesNamed(name)),
      mark: rest.length > 2 ? [vectorAt(rest, 2), vectorAt(rest, 5)] : null,
    }));
  }

  contactsAt(frame) {
    const count = countUpTo(frame, this.contacts.length, (i) => this.contacts[i].frame);
    return count > 0 ? this.contacts[count - 1] : {total: 0, marks: []};
  }

  // The items of a list, in the order of frames, from one frame to another.
  static between(list, from, to) {
    const upTo = (frame) => countUpTo(frame, list.length, (i) => list[i].frame);
    return list.slice(upTo(from - 1), upTo(to));
  }

  // The frame whose ghosts stand for this one: the latest that has states, or else the first.
  ghostFrame(frame) {
    const frames = this.other ? this.other.frames : [];
    if (frames.length === 0) return -1;
    return frames[Math.max(countUpTo(frame, frames.length, (i) => frames[i]) - 1, 0)];
  }

  // What the page leaves out of the whole run.
  listOmissions() {
    const {eventsLeftOut, queries} = this.data, other = this.other;
    const periods = Math.max(this.tracks.period, this.ghosts ? this.ghosts.period : 1);
    return [
      periods > 1 && `The run is long, so states are kept only every ${periods} frames.`,
      eventsLeftOut > 0 && `The list leaves out ${counted(eventsLeftOut, "event")}.`,
      queries.leftOut > 0 && `The last ${counted(queries.leftOut, "query call")} are left out.`,
      other && !other.compared && "The logs are too long to compare.",
      other && other.frames.length === 0 && `${other.name} has no states to draw as ghosts.`,
      other && other.strangers.length > 0 &&
        `No ghost for ${counted(other.strangers.length, "name")} that this run lacks, such as ` +
        `${other.strangers[0]}.`,
    ].filter(Boolean);
  }
}
