// Puts one frame of the replay into the scene.
/* global THREE, Instances, Overlay, Replay, Status, cornersOf, counted, gridSpacing */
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
};

// A query lasts for no time at all, so it stays on show for this long, or until it is made again.
const QUERY_SECONDS = 0.5;

class Painter {
  constructor(replay, models, scene) {
    Object.assign(this, {replay, models});
    this.solids = new Instances(scene, {});
    this.scenery = new Instances(scene, {grid: true});
    this.glass = new Instances(scene, {opacity: 0.15});
    this.unpickable = new Instances(scene, {opacity: 0.22}); // Ghosts and queries: never picked.
    this.overlay = new Overlay(scene);
    this.pose = new THREE.Matrix4();
    this.colour = new THREE.Color();
  }

  // `view` is {frame, selected, shown, distance}. Returns remarks on what is and is not on show.
  paint(view) {
    const groups = [this.solids, this.scenery, this.glass, this.unpickable], {shown} = view;
    groups.forEach((each) => each.clear());
    this.overlay.normalLength = view.distance / 50;
    gridSpacing.value = 10 ** Math.floor(Math.log10(view.distance / 6));
    this.paintBodies(view);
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
    const [solid, scenery, glass] =
      [this.solids, this.scenery, this.glass].map((groups) => groups.pick(raycaster));
    if (solid.distance < scenery.distance) return solid.owner;
    return glass.distance < scenery.distance ? glass.owner : scenery.owner;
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

  paintBodies({frame, selected, shown}) {
    const {tracks} = this.replay;
    for (let body = 0; body < tracks.count; body++) {
      const key = tracks.find(body, frame);
      if (key < 0) continue;
      const status = tracks.statuses[key], type = Status.type(status);
      const parts = this.models.bodies[Status.model(status)], palette = PALETTES[type];
      const solids = type !== "static" ? this.solids : shown.through ? this.glass : this.scenery;
      tracks.pose(key, this.pose);
      for (const part of parts) {
        if (part.trigger && !shown.triggers) continue;
        this.colour.copy(part.trigger ? COLOURS.trigger : palette[body % palette.length]);
        if (Status.asleep(status)) this.colour.lerp(COLOURS.asleep, 0.8);
        if (body === selected) this.colour.lerp(COLOURS.selected, 0.12);
        (part.trigger ? this.glass : solids).add(part, this.pose, this.colour, body);
      }
      if (parts.length === 0) this.overlay.dot(tracks.position(key), COLOURS.miss);
      if (body === selected) this.paintSelection(body, this.models.bounds[Status.model(status)]);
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
  paintGhosts({frame}) {
    const {tracks, compared} = this.replay, source = this.replay.comparedFrame(frame);
    const ours = new THREE.Matrix4();
    const close = compared && 2 / Math.min(tracks.poseParts, compared.poseParts);
    for (let body = 0; source >= 0 && body < compared.count; body++) {
      const key = compared.find(body, source), shaped = tracks.findNearest(body, frame);
      if (key < 0 || shaped < 0) continue;
      const theirs = compared.pose(key, this.pose).elements;
      if (shaped === tracks.find(body, frame) &&
          tracks.pose(shaped, ours).elements.every((n, i) => Math.abs(n - theirs[i]) < close)) {
        continue;
      }
      for (const part of this.models.bodies[Status.model(tracks.statuses[shaped])]) {
        this.unpickable.add(part, this.pose, COLOURS.ghost);
      }
    }
    for (const {contact} of Replay.between(this.replay.events, frame, frame)) {
      if (contact) this.overlay.arrow(...contact, COLOURS.ghost);
    }
    return source >= 0 && source !== frame &&
      `Ghosts are at frame ${source}: the other log has no states for this one.`;
  }

  paintContacts({frame}) {
    const {total, points} = this.replay.contactsAt(frame), count = points.length / 6;
    const point = new THREE.Vector3(), normal = new THREE.Vector3();
    for (let at = 0; at < points.length; at += 6) {
      this.overlay.arrow(point.fromArray(points, at), normal.fromArray(points, at + 3),
        COLOURS.contact);
    }
    return count === 0 && total > 0 ? "This frame's contacts are left out." :
      count < total && `Showing ${count.toLocaleString("en")} of ${counted(total, "contact")}.`;
  }

  paintJoints({frame}) {
    const {tracks} = this.replay, {overlay} = this;
    for (const {type, first, end, bodies, anchors, axis} of this.replay.joints) {
      if (frame < first || frame >= end) continue;
      const ends = bodies.map((body, side) => {
        const key = body < 0 ? -1 : tracks.findNearest(body, frame);
        if (key < 0) this.pose.identity();
        else tracks.pose(key, this.pose);
        const anchor = anchors[side].clone().applyMatrix4(this.pose);
        overlay.dot(anchor, COLOURS.joint);
        if (key >= 0 && Status.type(tracks.statuses[key]) !== "static") {
          overlay.line(tracks.position(key), anchor, COLOURS.joint);
        }
        return anchor;
      });
      overlay.line(...ends, COLOURS.joint);
      if (type === "hinge" || type === "slider") {
        const half = axis.clone().transformDirection(this.pose).setLength(overlay.normalLength);
        overlay.line(ends[1].clone().sub(half), ends[1].clone().add(half), COLOURS.selected);
      }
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
    if (kind !== "overlap") {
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
