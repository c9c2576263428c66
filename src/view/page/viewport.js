// The renderer, the lights and the orbiting camera.
/* global THREE, Status */
/* exported Viewport, boundsOfBody, boundsOfAction, cornersOf, diagonalOf */

const SUNWARD = new THREE.Vector3(-0.35, 1, 0.5).normalize();

function boundsOfBody(tracks, models, key) {
  const bounds = models.bounds[Status.model(tracks.statuses[key])].clone();
  if (bounds.isEmpty()) bounds.setFromCenterAndSize(new THREE.Vector3(), {x: 1, y: 1, z: 1});
  return bounds.applyMatrix4(tracks.pose(key));
}

// Bits 0, 1 and 2 of a corner's place say whether it is at the high end of x, y and z.
const cornersOf = ({min, max}) => Array.from({length: 8}, (_, bits) =>
  new THREE.Vector3((bits & 1 ? max : min).x, (bits & 2 ? max : min).y, (bits & 4 ? max : min).z));

const diagonalOf = (box) => box.getSize(new THREE.Vector3()).length();

// Where things happen: around what moves and what is asked, with the smaller scenery near it. A
// huge floor is left out, and so is the later path of a body that falls off the world.
function boundsOfAction({tracks, queries, joints}, models) {
  const scenery = [], start = new THREE.Box3(), later = [];
  const samples = Math.ceil(4000 / (tracks.count + 1)) + 1;
  for (let body = 0; body < tracks.count; body++) {
    const [first, end] = tracks.span(body);
    if (first === end) continue;
    const box = boundsOfBody(tracks, models, first);
    if (end - first === 1 && Status.type(tracks.statuses[first]) === "static") scenery.push(box);
    else start.union(box);
    for (let key = end - 1; key > first; key -= Math.ceil((end - first) / samples)) {
      if (tracks.statuses[key] !== 0) later.push(boundsOfBody(tracks, models, key));
    }
  }
  for (const {origin, hits} of queries.flatMap((call) => call.copies)) {
    for (const point of [origin, ...hits.map((hit) => hit.point)]) start.expandByPoint(point);
  }
  for (const {bodies, frames} of joints) {
    if (bodies[1] < 0) start.expandByPoint(new THREE.Vector3().setFromMatrixPosition(frames[1]));
  }
  const join = (box, others) => others.reduce((all, other) => all.union(other), box.clone());
  const world = join(start, scenery);
  if (diagonalOf(start) === 0 && later.length === 0) return world;
  world.expandByScalar(diagonalOf(start) * (scenery.length > 0 ? 0.5 : 3));
  const action = join(start, later.filter((box) => world.intersectsBox(box)));
  const size = diagonalOf(action), near = action.clone().expandByScalar(size / 2);
  return join(action, scenery.filter((box) => near.intersectsBox(box) && diagonalOf(box) < size));
}

class Viewport {
  // Throws if the browser has no WebGL. `onMove` hears that the picture is out of date.
  constructor(canvas, onMove) {
    const settings = {antialias: true, alpha: true, preserveDrawingBuffer: true};
    const context = canvas.getContext("webgl2", settings);
    if (!context) throw new Error("this browser has no WebGL 2");
    this.canvas = canvas;
    this.renderer = new THREE.WebGLRenderer({canvas, context, ...settings});
    this.renderer.gammaOutput = true;
    this.renderer.gammaFactor = 2.2;
    this.renderer.shadowMap.enabled = true;
    this.renderer.shadowMap.type = THREE.BasicShadowMap;

    this.sun = new THREE.DirectionalLight(0xfff4e4, 0.62);
    this.sun.castShadow = true;
    // The shadow map is drawn for every picture, so a small window has a small one.
    const shadowPixels = THREE.Math.clamp(2 * canvas.clientWidth, 768, 2048);
    this.sun.shadow.mapSize.setScalar(shadowPixels);
    this.sun.shadow.bias = -2.5 / shadowPixels;
    this.scene = new THREE.Scene()
      .add(new THREE.HemisphereLight(0xdce8ff, 0x4a4640, 0.5), this.sun, this.sun.target);

    this.camera = new THREE.PerspectiveCamera(38);
    this.camera.position.set(0.55, 0.5, 1);
    this.orbit = new THREE.OrbitControls(this.camera, canvas);
    Object.assign(this.orbit, {enableKeys: false, screenSpacePanning: true, minDistance: 0.002});
    this.orbit.addEventListener("change", onMove);
    canvas.addEventListener("webglcontextrestored", onMove);
  }

  get distance() {
    return this.camera.position.distanceTo(this.orbit.target);
  }

  // Fits a box into the picture, from the present direction.
  lookAt(box, margin) {
    const {camera, orbit} = this, aspect = this.canvas.clientWidth / this.canvas.clientHeight || 1;
    const away = camera.position.clone().sub(orbit.target);
    const toView = camera.quaternion.clone().inverse();
    const slope = Math.tan(THREE.Math.degToRad(camera.fov / 2)) / margin;
    box.getCenter(orbit.target);
    const distances = cornersOf(box).map((corner) => {
      const {x, y, z} = corner.sub(orbit.target).applyQuaternion(toView);
      return z + Math.max(Math.abs(x) / aspect, Math.abs(y)) / slope;
    });
    away.setLength(diagonalOf(box) > 0 ? Math.max(...distances) : 5);
    camera.position.copy(orbit.target).add(away);
    orbit.update();
  }

  place(position, target) {
    this.camera.position.copy(position);
    this.orbit.target.copy(target);
    this.orbit.update();
  }

  // Whether a box is at least so many pixels across, with its middle in the picture and not under
  // an alert or a switch.
  shows(box, pixels) {
    const {camera, canvas} = this, slope = Math.tan(THREE.Math.degToRad(camera.fov / 2));
    const {x, y, z} = box.getCenter(new THREE.Vector3()).sub(camera.position)
      .applyQuaternion(camera.quaternion.clone().inverse());
    const {left, top, width, height} = canvas.getBoundingClientRect();
    const scale = height / (2 * slope * -z);
    return z < 0 && diagonalOf(box) * scale >= pixels && canvas ===
      document.elementFromPoint(left + width / 2 + x * scale, top + height / 2 - y * scale);
  }

  centreOn(point) {
    this.camera.position.add(point).sub(this.orbit.target);
    this.orbit.target.copy(point);
  }

  rayThrough({offsetX, offsetY}) {
    const raycaster = new THREE.Raycaster(), {clientWidth, clientHeight} = this.canvas;
    raycaster.setFromCamera({x: 2 * offsetX / clientWidth - 1, y: 1 - 2 * offsetY / clientHeight},
      this.camera);
    return raycaster;
  }

  // Depth and shadows are spent around the point of interest, so that any scale looks the same.
  render() {
    const {renderer, camera, sun, distance} = this, {clientWidth, clientHeight} = this.canvas;
    const size = renderer.getSize(new THREE.Vector2());
    if (size.x !== clientWidth || size.y !== clientHeight ||
        renderer.getPixelRatio() !== devicePixelRatio) {
      renderer.setDrawingBufferSize(clientWidth, clientHeight, devicePixelRatio);
    }
    Object.assign(camera,
      {aspect: clientWidth / clientHeight, near: distance / 50, far: distance * 2000});
    camera.updateProjectionMatrix();

    const reach = 0.8 * distance;
    sun.target.position.copy(this.orbit.target);
    sun.position.copy(this.orbit.target).addScaledVector(SUNWARD, 2 * reach);
    Object.assign(sun.shadow.camera,
      {left: -reach, right: reach, bottom: -reach, top: reach, near: 0, far: 4 * reach});
    sun.shadow.camera.updateProjectionMatrix();
    renderer.render(this.scene, camera);
  }
}
