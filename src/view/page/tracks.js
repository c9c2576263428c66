// The states of bodies over time, as ../tracks.c writes them.
/* global THREE, BitReader, channel, channels, countUpTo */
/* exported Tracks, Status */

const Status = {
  asleep: (status) => (status & 2) !== 0,
  grounded: (status) => (status & 4) !== 0,
  onWall: (status) => (status & 8) !== 0,
  walking: (status) => (status & 16) !== 0,
  finite: (status) => (status & 32) === 0,
  type: (status) => ["static", "kinematic", "dynamic"][status >> 6 & 3],
  disabled: (status) => (status & 256) !== 0,
  model: (status) => status >>> 9,
};

const KEY_VALUES = 13, POSE_VALUES = 7, SMOOTH_VALUES = 10;
const STATE_PARTS = {position: [0, 3], rotation: [3, 7], velocity: [7, 10], spin: [10, 13]};

// A key is a place in `frames`, `statuses` and `values`. A body's keys lie together, in order.
class Tracks {
  constructor({count, keys, period, poseParts, velocityParts, bits}) {
    Object.assign(this, {count, period, poseParts, velocityParts});
    this.starts = new Uint32Array(count + 1);
    this.frames = new Uint32Array(keys);
    this.statuses = new Uint32Array(keys);
    this.values = new Float32Array(keys * KEY_VALUES);
    const reader = new BitReader(bits);
    const kinds = {count: channel(), frame: channel(), status: channel(), values: channels(13)};
    const room = {last: new Float64Array(KEY_VALUES), slope: new Float64Array(KEY_VALUES)};
    for (let body = 0; body < count; body++) {
      this.starts[body + 1] = this.starts[body] + reader.unsigned(kinds.count);
      this.unpack(reader, kinds, room, this.starts[body], this.starts[body + 1]);
    }
  }

  unpack(reader, kinds, {last, slope}, first, end) {
    let frame = 0, status = 0;
    last.fill(0);
    slope.fill(0);
    for (let key = first; key < end; key++) {
      this.frames[key] = frame += reader.signed(kinds.frame) + 1;
      this.statuses[key] = status ^= reader.unsigned(kinds.status);
      for (let i = 0; status !== 0 && i < KEY_VALUES; i++) {
        const change = slope[i] + reader.signed(kinds.values[i]);
        slope[i] = key > first && i < SMOOTH_VALUES ? change : 0;
        last[i] += change;
        this.values[key * KEY_VALUES + i] =
          last[i] / (i < POSE_VALUES ? this.poseParts : this.velocityParts);
      }
    }
  }

  // The first of a body's keys, and the one past its last.
  span(body) {
    return body < this.count ? [this.starts[body], this.starts[body + 1]] : [0, 0];
  }

  // The last key at or before a frame, even one that says the body is gone; -1 if there is none.
  latest(body, frame) {
    if (body >= this.count) return -1;
    const first = this.starts[body];
    const count = countUpTo(frame, this.starts[body + 1] - first, (i) => this.frames[first + i]);
    return count > 0 ? first + count - 1 : -1;
  }

  // The key that holds in a frame; -1 if the body does not exist then.
  find(body, frame) {
    const key = this.latest(body, frame);
    return key >= 0 && this.statuses[key] !== 0 ? key : -1;
  }

  // The same, or else the nearest key in which it does exist.
  findNearest(body, frame) {
    const key = this.latest(body, frame), [first, end] = this.span(body);
    if (key < 0) return first < end ? first : -1;
    return this.statuses[key] !== 0 ? key : key - 1;
  }

  // The frame whose state find() gives. That is an earlier one if the body may have changed since,
  // in a frame that a long run did not keep.
  keptFrame(body, frame) {
    const key = this.latest(body, frame), periodOf = (each) => Math.ceil(each / this.period);
    const stale = key >= 0 && key + 1 < this.span(body)[1] &&
      periodOf(this.frames[key + 1]) === periodOf(frame);
    return stale ? Math.max(this.frames[key], (periodOf(frame) - 1) * this.period) : frame;
  }

  // One of STATE_PARTS.
  part(key, name) {
    const [from, to] = STATE_PARTS[name];
    return Array.from(this.values.subarray(key * KEY_VALUES + from, key * KEY_VALUES + to));
  }

  height(key) {
    return this.values[key * KEY_VALUES + 1];
  }

  speed(key) {
    const at = key * KEY_VALUES + STATE_PARTS.velocity[0];
    return Math.hypot(this.values[at], this.values[at + 1], this.values[at + 2]);
  }

  position(key, out = new THREE.Vector3()) {
    return out.fromArray(this.values, key * KEY_VALUES);
  }

  pose(key, out = new THREE.Matrix4()) {
    const at = key * KEY_VALUES, values = this.values;
    Tracks.turn.fromArray(values, at + STATE_PARTS.rotation[0]).normalize();
    return out.makeRotationFromQuaternion(Tracks.turn)
      .setPosition(values[at], values[at + 1], values[at + 2]);
  }
}

Tracks.turn = new THREE.Quaternion();
