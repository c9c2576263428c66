// Puts one frame of the replay into the scene.
/* global THREE, Instances, Overlay, Replay, Status, boundsOfBody, cornersOf, counted, diagonalOf,
   gridSpacing, markAxes, markBurst, markDirection, markRing */
/* exported Painter */

const linear = (hex) => new THREE.Color(hex).convertSRGBToLinear();

// Bodies of a type take these in turn, so that neighbours differ.
const PALETTES = {
  static: [0x556070, 0x8390a3, 0x6c7889, 0x76849a, 0x63707e].map(linear),
  kinematic: [0x9a8cf0, 0x7f74d6].map(linear),
  dynamic: [0xe8804f, 0x5b9be6, 0xe6bd4f, 0x72bf6a, 0xdc6b86, 0x4fb8c9, 0xd9cdb4].map(linear),
};
const COLOURS = {
  trigger: linear(0x4fd6b0), ghost: linear(0xee8cff), selected: linear(0xffffff),
  contact: linear(0xffb454), joint: linear(0xffe27a), query: linear(0x6cb6ff),
  miss: linear(0xa3b0c2), hit: linear(0xff5d73), asleep: linear(0x262b36),
  fluid: linear(0x2f8fe8), tyre: linear(0x454b57), disabled: linear(0xa3b0c2),
  conveyor: linear(0xb6f05a), oneWay: linear(0x5af0e6), flow: linear(0xbfe3ff),
  axes: [0xff6b6b, 0x7be07b, 0x6cb6ff].map(linear),
  silhouette: new THREE.Color(2, 2, 2), // Brighter than white, so that it stands out in shade.
};

// A query lasts for no time at all, so it stays on show for this long, or until it is made again.
const QUERY_SECONDS = 0.5;
const HIT_SECONDS = 0.25;

class Painter {
  constructor(replay, models, scene) {
    Object.assign(this, {replay, models});
    this.solids = new Instances(scene, {});
    this.scenery = new Instances(scene, {grid: true});
    this.glass = new Instances(scene, {opacity: 0.15});
    this.water = new Instances(scene, {opacity: 0.35});
    this.unpickable = new Instances(scene, {opacity: 0.22}); // Ghosts and queries: never picked.
    this.neighbours = new Instances(scene, {opacity: 0.02}); // Little but edges.
    // The picked body is drawn through all else, and then solid wherever nothing hides it.
    this.silhouette = new Instances(scene, {opacity: 0.6, through: true}, 1);
    this.picked = new Instances(scene, {}, 2);
    this.overlay = new Overlay(scene);
    this.pose = new THREE.Matrix4();
    this.colour = new THREE.Color();
  }

  // Returns remarks on what is and is not on show.
  paint({frame, selected, shown, distance}) {
    const {tracks} = this.replay, key = selected < 0 ? -1 : tracks.find(selected, frame);
    // With Isolate, only what reaches into this box is drawn.
    const focus = shown.isolate && key >= 0 ? boundsOfBody(tracks, this.models, key) : null;
    if (focus) focus.expandByScalar(0.02 * diagonalOf(focus));
    const view = {frame, selected, shown, distance, focus};
    const groups = [this.solids, this.scenery, this.glass, this.water, this.unpickable,
      this.neighbours, this.silhouette, this.picked];
    groups.forEach((each) => each.clear());
    this.overlay.normalLength = view.distance / 50;
    gridSpacing.value = 10 ** Math.floor(Math.log10(view.distance / 6));
    this.paintBodies(view);
    if (shown.contacts) this.paintHits(view);
    if (shown.joints) this.paintJoints(view);
    const remarks = [
      shown.ghosts && this.paintGhosts(view),
      shown.contacts && this.paintContacts(view),
      shown.queries && this.paintQueries(view),
    ];
    groups.forEach((each) => each.finish());
    this.overlay.finish();
    return remarks.filter(Boolean);
  }

  // The body on a ray, or -1. One that moves can be picked through glass, but scenery cannot.
  pick(raycaster) {
    const nearest = (...groups) => groups.map((group) => group.pick(raycaster))
      .reduce((a, b) => b.distance < a.distance ? b : a);
    const solid = nearest(this.picked, this.solids), scenery = nearest(this.scenery);
    return solid.distance < scenery.distance ? solid.owner :
      nearest(this.scenery, this.glass, this.water, this.neighbours).owner;
  }

  // Whether scenery hides nearly all that moves from an eye, as the walls of a room do.
  isViewBlocked(eye) {
    const {tracks} = this.replay, raycaster = new THREE.Raycaster();
    this.paint({frame: 0, selected: -1, shown: {}, distance: 1});
    const moving = [...this.solids.batches.values()].flatMap((batch) => batch.owners);
    const sample = moving.filter((_, i) => i % Math.ceil(moving.length / 8) === 0);
    const hidden = sample.filter((body) => {
      const toBody = tracks.position(tracks.find(body, 0)).sub(eye), distance = toBody.length();
      raycaster.set(eye, toBody.normalize());
      return this.scenery.pick(raycaster).distance < 0.999 * distance;
    });
    return hidden.length > 0.8 * sample.length;
  }

  // Where a body's solid colliders are drawn; null if the body is left out.
  groupOf(body, key, {selected, shown, focus}) {
    const {tracks} = this.replay;
    if (Status.disabled(tracks.statuses[key])) return this.glass;
    if (Status.type(tracks.statuses[key]) === "static") {
      return shown.through ? this.glass : this.scenery;
    }
    if (body === selected) return this.picked;
    if (!focus) return this.solids;
    return focus.intersectsBox(boundsOfBody(tracks, this.models, key)) ? this.neighbours : null;
  }

  paintBodies(view) {
    const {tracks} = this.replay, {frame, selected, shown} = view;
    for (let body = 0; body < tracks.count; body++) {
      const key = tracks.find(body, frame);
      let solids = key >= 0 && this.groupOf(body, key, view);
      if (!solids) continue;
      const status = tracks.statuses[key], model = Status.model(status), type = Status.type(status);
      const parts = this.models.bodies[model], bounds = this.models.bounds[model];
      // A floor that showed through would veil all that stands on it.
      const through = body === selected && !Status.disabled(status) &&
        (type !== "static" || diagonalOf(bounds) < view.distance / 2);
      if (through) solids = this.picked;
      tracks.pose(key, this.pose);
      for (const part of parts) {
        if (part.trigger && !shown.triggers) continue;
        this.chooseColour(part, body, status);
        if (body === selected) this.colour.lerp(COLOURS.selected, 0.12);
        const group = part.fluid ? this.water : part.trigger ? this.glass : solids;
        group.add(part, this.pose, this.colour, body);
        if (through && !part.trigger) this.silhouette.add(part, this.pose, COLOURS.silhouette);
      }
      if (parts.length === 0) this.overlay.dot(tracks.position(key), COLOURS.miss);
      this.paintWheels(body, frame, solids);
      for (const direction of Status.disabled(status) ? [] : this.models.directions[model]) {
        if (direction.kind === "flow" && !shown.triggers) continue;
        markDirection(this.overlay, direction, this.pose, COLOURS[direction.kind]);
      }
      if (body === selected) this.paintSelection(body, bounds);
    }
  }

  chooseColour({trigger, fluid}, body, status) {
    const palette = PALETTES[Status.type(status)];
    this.colour.copy(Status.disabled(status) ? COLOURS.disabled : fluid ? COLOURS.fluid :
      trigger ? COLOURS.trigger : palette[body % palette.length]);
    if (Status.asleep(status)) this.colour.lerp(COLOURS.asleep, 0.8);
  }

  // The body's pose is in `this.pose`.
  paintWheels(body, frame, group) {
    for (const {shape, pose} of this.replay.wheels.of(body, frame)) {
      group.add(this.models.shapes[shape][0], pose.premultiply(this.pose), COLOURS.tyre, body);
    }
  }

  // Brackets on the corners of the body, whose pose is in `this.pose`, and its whole path.
  paintSelection(body, bounds) {
    const corners = bounds.isEmpty() ? [] : cornersOf(bounds).map((p) => p.applyMatrix4(this.pose));
    corners.forEach((corner, bits) => {
      for (const axis of [1, 2, 4]) {
        this.overlay.line(corner, corner.clone().lerp(corners[bits ^ axis], 0.2), COLOURS.selected);
      }
    });
    const {tracks} = this.replay, [first, end] = tracks.span(body);
    const last = tracks.statuses[end - 1] === 0 ? end - 2 : end - 1;
    const step = Math.ceil((end - first) / 2000);
    for (let key = first; key < last; key += step) {
      const next = Math.min(key + step, last);
      this.overlay.line(tracks.position(key), tracks.position(next), COLOURS.miss);
    }
  }

  // A ghost borrows its shapes from this run. One that coincides with its body is not drawn.
  paintGhosts({frame, selected, focus}) {
    const {tracks, compared, comparison, comparedFrames, events} = this.replay;
    if (!comparison) return false;
    for (const {contact} of Replay.between(events, frame, frame)) {
      if (contact) this.overlay.arrow(...contact, COLOURS.ghost);
    }
    if (!comparedFrames.has(frame)) {
      const nearer = (a, b) => Math.abs(b - frame) < Math.abs(a - frame) ? b : a;
      return comparedFrames.size > 0 && "No ghosts here: the other log's nearest states are at " +
        `frame ${comparison.frames.reduce(nearer)}.`;
    }
    const ours = new THREE.Matrix4(), close = 2 / Math.min(tracks.poseParts, compared.poseParts);
    for (let body = 0; body < compared.count; body++) {
      const key = this.replay.comparedKey(body, frame), own = tracks.findNearest(body, frame);
      if (key < 0 || own < 0 || !Status.finite(compared.statuses[key])) continue;
      if (focus && body !== selected) continue;
      const theirs = compared.pose(key, this.pose).elements;
      const exists = own === tracks.find(body, frame);
      if (exists &&
          tracks.pose(own, ours).elements.every((n, i) => Math.abs(n - theirs[i]) < close)) {
        continue;
      }
      for (const part of this.models.bodies[Status.model(tracks.statuses[own])]) {
        this.unpickable.add(part, this.pose, COLOURS.ghost);
      }
      if (exists && body === selected) {
        this.overlay.line(tracks.position(own), compared.position(key), COLOURS.ghost);
      }
    }
    return false;
  }

  paintContacts({frame, focus}) {
    const {total, points} = this.replay.contactsAt(frame), count = points.length / 6;
    const point = new THREE.Vector3(), normal = new THREE.Vector3();
    for (let at = 0; at < points.length; at += 6) {
      point.fromArray(points, at);
      if (focus && !focus.containsPoint(point)) continue;
      this.overlay.arrow(point, normal.fromArray(points, at + 3), COLOURS.contact);
    }
    return count === 0 && total > 0 ? "This frame's contacts are left out." :
      count < total && `Showing ${count.toLocaleString("en")} of ${counted(total, "contact")}.`;
  }

  paintHits({frame, focus}) {
    const {events, data} = this.replay;
    for (const {impact} of Replay.between(events, frame - HIT_SECONDS * data.hz, frame)) {
      if (impact && impact.point && (!focus || focus.containsPoint(impact.point))) {
        markBurst(this.overlay, impact.point, COLOURS.hit);
      }
    }
  }

  paintJoints({frame, selected, focus}) {
    const {tracks} = this.replay, {overlay} = this;
    for (const {type, first, end, bodies, frames, freeAxes} of this.replay.joints) {
      if (frame < first || frame >= end || focus && !bodies.includes(selected)) continue;
      // It ends as the frame on `b`, in the world.
      const placed = this.pose;
      const ends = bodies.map((body, side) => {
        const key = body < 0 ? -1 : tracks.findNearest(body, frame);
        (key < 0 ? placed.identity() : tracks.pose(key, placed)).multiply(frames[side]);
        const anchor = new THREE.Vector3().setFromMatrixPosition(placed);
        overlay.dot(anchor, COLOURS.joint);
        if (type === "gear") {
          markRing(overlay, placed, 0, COLOURS.joint, true);
        } else if (key >= 0 && Status.type(tracks.statuses[key]) !== "static") {
          overlay.line(tracks.position(key), anchor, COLOURS.joint);
        }
        return anchor;
      });
      overlay.line(...ends, COLOURS.joint);
      if (type === "hinge" || type === "slider") markAxes(overlay, placed, 1, [COLOURS.selected]);
      else markAxes(overlay, placed, freeAxes, COLOURS.axes);
    }
  }

  paintQueries({frame, distance}) {
    const {queries, data} = this.replay, latest = new Map();
    const calls = Replay.between(queries, frame - Math.ceil(QUERY_SECONDS * data.hz), frame);
    for (const call of calls) latest.set(call.entry, call.frame);
    let drawn = 0, made = 0, hitsLeftOut = 0;
    for (const {entry, copies} of calls.filter((call) => latest.get(call.entry) === call.frame)) {
      for (const copy of copies) {
        this.paintQuery(entry, copy, 4 * distance);
        hitsLeftOut += copy.hitCount - copy.hits.length;
      }
      drawn += copies.length;
      made += entry.total;
    }
    return [
      drawn < made &&
        `Showing ${drawn.toLocaleString("en")} of ${made.toLocaleString("en")} queries.`,
      hitsLeftOut > 0 && `Leaving out ${counted(hitsLeftOut, "hit")}.`,
    ].filter(Boolean).join(" ");
  }

  // `horizon` is how far to draw a miss that has no end.
  paintQuery({kind, shape, reach, direction, rotation}, {origin, hits}, horizon) {
    const colour = hits.length > 0 ? COLOURS.query : COLOURS.miss, places = [origin];
    if (kind === "raycast" || kind === "sweep") {
      const length = hits.length > 0 ? hits[hits.length - 1].distance : Math.min(reach, horizon);
      places.push(origin.clone().addScaledVector(direction, length));
      this.overlay.line(...places, colour);
    }
    this.overlay.dot(origin, colour);
    for (const place of shape >= 0 ? places : []) {
      this.pose.makeRotationFromQuaternion(rotation).setPosition(place);
      for (const part of this.models.shapes[shape]) this.unpickable.add(part, this.pose, colour);
    }
    for (const hit of hits) this.overlay.arrow(hit.point, hit.normal, COLOURS.hit);
  }
}
