// The part of the address after "#", which says what is on show:
// frame=12&body=ball&camera=x,y,z&target=x,y,z&on=isolate&off=contacts
/* global THREE */
/* exported Address */

const WRITE_INTERVAL = 200; // Milliseconds. Browsers refuse much more frequent changes.

function readPoint(text) {
  const numbers = text.split(",").map((word) => word.trim() === "" ? NaN : Number(word));
  const usable = numbers.length === 3 && numbers.every((number) => Math.abs(number) < 1e15);
  return usable ? new THREE.Vector3(...numbers) : null;
}

class Address {
  // `currentView` gives {frame, body, camera, target, on, off}. The camera may be missing.
  constructor(replay, currentView) {
    Object.assign(this, {replay, currentView, known: null, timer: null, outdated: false});
  }

  // As much of a view as the address has, and `faults`, which says what was of no use.
  read() {
    this.known = location.hash;
    const fields = new URLSearchParams(location.hash.slice(1)), {lastFrame, numbers} = this.replay;
    const view = {faults: []};
    if (fields.has("frame")) {
      const frame = /^\d+$/.test(fields.get("frame")) ? Number(fields.get("frame")) : Infinity;
      if (frame <= lastFrame) view.frame = frame;
      else view.faults.push(`frame "${fields.get("frame")}" is not from 0 to ${lastFrame}`);
    }
    if (fields.has("body")) {
      view.body = numbers.get(fields.get("body"));
      if (view.body === undefined) view.faults.push(`there is no body "${fields.get("body")}"`);
    }
    if (fields.has("camera") || fields.has("target")) {
      const [camera, target] = ["camera", "target"].map((key) => readPoint(fields.get(key) || ""));
      if (camera && target && !camera.equals(target)) Object.assign(view, {camera, target});
      else view.faults.push("the camera and its target are not two points");
    }
    for (const key of ["on", "off"]) view[key] = (fields.get(key) || "").split(",");
    return view;
  }

  format({frame, body, camera, target, on, off}) {
    const fields = [`frame=${frame}`];
    if (body >= 0) fields.push(`body=${encodeURIComponent(this.replay.names[body])}`);
    if (camera) {
      // To well under a pixel.
      const decimals = Math.max(0, Math.ceil(4 - Math.log10(camera.distanceTo(target))));
      const print = (point) => point.toArray().map((number) => Number(number.toFixed(decimals)));
      fields.push(`camera=${print(camera)}`, `target=${print(target)}`);
    }
    if (on.length > 0) fields.push(`on=${on}`);
    if (off.length > 0) fields.push(`off=${off}`);
    return `#${fields.join("&")}`;
  }

  // Writes the present view, now or soon, and adds nothing to the browser's history.
  update() {
    // A new link shows in `location` some time before `hashchange` has it read.
    if (location.hash !== this.known) return;
    this.outdated = this.timer !== null;
    const hash = this.format(this.currentView());
    if (this.outdated || hash === location.hash) return;
    this.timer = setTimeout(() => {
      this.timer = null;
      if (this.outdated) this.update();
    }, WRITE_INTERVAL);
    history.replaceState(null, "", hash);
    this.known = location.hash;
  }
}
