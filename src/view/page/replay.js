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
    this.comparison = data.comparison || null;
    this.compared = this.comparison && new Tracks(this.comparison.tracks);
    // Each is {frame, group, kind, subject, bodies}. The group gives its colour.
    this.alerts = this.listAlerts();
    this.events = this.alerts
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
  listAlerts() {
    const alerts = [], {stopped, failures} = this.data;
    if (this.comparison && this.comparison.explanation) {
      const [subject, ...details] = this.comparison.explanation.trimEnd().split("\n");
      alerts.push({
        frame: Math.min(this.comparison.firstDifference, this.lastFrame),
        group: "other", kind: "differs", subject, details: details.join("\n"),
        bodies: this.bodiesNamed(subject.replace(/^.*?: \S+ | is (missing|new)$/g, "")),
      });
    }
    for (const [frame, subject, about] of failures.slice().sort((a, b) => a[0] - b[0])) {
      alerts.push({frame, group: "failure", kind: "failed", subject,
        bodies: this.bodiesNamed(about)});
    }
    if (stopped) {
      alerts.push({frame: this.lastFrame, group: "failure", kind: "stopped",
        subject: stopped.trimEnd(), bodies: []});
    }
    return alerts;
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
    if (!this.comparison || !this.comparison.explanation) return [];
    return this.comparison.events.map(([frame, type, ...rest]) => ({
      frame, group: "other", kind: `other: ${EVENT_KINDS[type]}`,
      subject: rest.slice(0, 2).join(" \u00b7 "),
      bodies: rest.slice(0, 2).reverse().flatMap((name) => this.bodiesNamed(name)),
      contact: rest.length > 2 ? [vectorAt(rest, 2), vectorAt(rest, 5)] : null,
    }));
  }

  contactsAt(frame) {
    const count = countUpTo(frame, this.contacts.length, (i) => this.contacts[i].frame);
    return count > 0 ? this.contacts[count - 1] : {total: 0, points: []};
  }

  // The items of a list, in the order of frames, from one frame to another.
  static between(list, from, to) {
    const upTo = (frame) => countUpTo(frame, list.length, (i) => list[i].frame);
    return list.slice(upTo(from - 1), upTo(to));
  }

  // The frame whose ghosts stand for this one: the latest that has states, or else the first.
  comparedFrame(frame) {
    const frames = this.comparison ? this.comparison.frames : [];
    if (frames.length === 0) return -1;
    return frames[Math.max(countUpTo(frame, frames.length, (i) => frames[i]) - 1, 0)];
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
