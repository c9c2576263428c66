// Figures made of an Overlay's lines.
/* global THREE */
/* exported markAxes, markBurst, markDirection, markRing */

const RING_STEPS = 32;

const unit = (axis) => new THREE.Vector3().setComponent(axis, 1);

// A ring about one axis of a frame, which may have the teeth of a gear.
function markRing(overlay, frame, axis, colour, toothed = false) {
  const points = Array.from({length: RING_STEPS + 1}, (_, step) => {
    const angle = 2 * Math.PI * step / RING_STEPS;
    return new THREE.Vector3().setComponent((axis + 1) % 3, Math.cos(angle))
      .setComponent((axis + 2) % 3, Math.sin(angle))
      .multiplyScalar(overlay.normalLength * (toothed && step % 4 < 2 ? 1.3 : 1))
      .applyMatrix4(frame);
  });
  points.slice(1).forEach((point, i) => overlay.line(points[i], point, colour));
}

// Bits 0 to 2 of `axes` draw lines along those of a frame, and bits 3 to 5 rings about them.
function markAxes(overlay, frame, axes, colours) {
  colours.forEach((colour, axis) => {
    const end = (sign) =>
      unit(axis).multiplyScalar(sign * 1.5 * overlay.normalLength).applyMatrix4(frame);
    if (axes & 1 << axis) overlay.line(end(-1), end(1), colour);
    if (axes & 8 << axis) markRing(overlay, frame, axis, colour);
  });
}

function markBurst(overlay, point, colour) {
  overlay.dot(point, colour);
  for (const [x, z] of [[1, 1], [1, -1], [-1, 1], [-1, -1]]) {
    const half = new THREE.Vector3(x, 1, z).setLength(1.5 * overlay.normalLength);
    overlay.line(point.clone().sub(half), point.clone().add(half), colour);
  }
}

// Its head has four barbs, so that it shows from every side.
function markArrow(overlay, tail, along, colour) {
  const tip = tail.clone().add(along), barb = along.length() / 4;
  const side = unit(Math.abs(along.y) < 2 * barb ? 1 : 0).cross(along).setLength(barb / 2);
  overlay.line(tail, tip, colour);
  for (let i = 0; i < 4; i++) {
    overlay.line(tip, tip.clone().addScaledVector(along, -1 / 4).add(side), colour);
    side.cross(along).setLength(barb / 2);
  }
}

// Places on the face of a box that looks most nearly in a direction: a row along its longer side.
function placesOn(bounds, facing) {
  const size = bounds.getSize(new THREE.Vector3()), sizes = facing.toArray().map(Math.abs);
  const axis = sizes.indexOf(Math.max(...sizes));
  const face = (facing.getComponent(axis) > 0 ? bounds.max : bounds.min).getComponent(axis);
  const centre = bounds.getCenter(new THREE.Vector3()).setComponent(axis, face);
  const lengths = size.setComponent(axis, 0).toArray(), longest = Math.max(...lengths);
  return [-1, 0, 1].map((step) =>
    centre.clone().addScaledVector(unit(lengths.indexOf(longest)), step * longest / 3));
}

// One of a model's directions, on a body at `pose`. A one-way collider's arrows stand on the side
// that blocks, and the others lie on top. A fluid's flow is in the world's axes.
function markDirection(overlay, {kind, vector, bounds, point}, pose, colour) {
  const along = (kind === "flow" ? vector.clone() : vector.clone().transformDirection(pose))
    .setLength(2 * overlay.normalLength);
  const stands = kind === "oneWay", size = bounds.getSize(new THREE.Vector3()).length();
  along.clampLength(0, size / 4);
  for (const place of point ? [point.clone()] : placesOn(bounds, stands ? vector : unit(1))) {
    place.applyMatrix4(pose);
    if (!stands) place.addScaledVector(along, -1 / 2).y += along.length() / 8;
    markArrow(overlay, place, along, colour);
  }
}
