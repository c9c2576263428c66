// Shapes as things that three.js can draw. A model is a list of parts: {geometry, matrix}.
// A heightfield's geometry is a Terrain.
/* global THREE, BitReader, Terrain, channel, channels */
/* exported Models */

// A mesh with more triangles than this is drawn without its edges, which take thrice the memory.
const MOST_OUTLINED_TRIANGLES = 200000;

function patterned(geometry, pattern, coordinates = geometry.attributes.position) {
  geometry.setAttribute("pattern", coordinates);
  geometry.userData.pattern = pattern;
  geometry.computeBoundingBox();
  geometry.computeBoundingSphere();
  return geometry;
}

function readSurface(reader, [vertexCount, triangleCount, parts]) {
  const vertices = new Float32Array(3 * vertexCount), indices = new Uint32Array(3 * triangleCount);
  const axes = channels(3), steps = channel();
  for (let i = 0, vertex = [0, 0, 0]; i < vertexCount; i++) {
    vertex = reader.offset(axes, vertex);
    vertices.set(vertex.map((value) => value / parts), 3 * i);
  }
  for (let i = 0; i < indices.length; i++) {
    indices[i] = (i < 3 ? 0 : indices[i - 3]) + reader.signed(steps);
  }
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(vertices, 3));
  geometry.setIndex(new THREE.BufferAttribute(indices, 1));
  return geometry;
}

function outlined(surface) {
  if (surface.index.count > 3 * MOST_OUTLINED_TRIANGLES) return patterned(surface, "plain");
  const corners = new Uint8Array(3 * surface.index.count).map((_, i) => i % 9 % 4 === 0);
  return patterned(surface.toNonIndexed(), "mesh", new THREE.BufferAttribute(corners, 3));
}

// The outline of a tapered capsule's two balls, from the bottom up. Each gives way to the side
// where their tangent is the same.
function taperedCapsule(bottom, half, top, sides) {
  const tilt = Math.asin(THREE.Math.clamp((bottom - top) / (2 * half), -1, 1)), steps = sides / 2;
  const arc = (radius, y, from, to) => from === to ? [] :
    Array.from({length: steps + 1}, (_, step) => {
      const angle = THREE.Math.lerp(from, to, step / steps);
      return new THREE.Vector2(radius * Math.cos(angle), y + radius * Math.sin(angle));
    });
  return new THREE.LatheBufferGeometry(
    [...arc(bottom, -half, -Math.PI / 2, tilt), ...arc(top, half, tilt, Math.PI / 2)], sides);
}

const boundsOf = (parts) => parts.reduce((box, {geometry, matrix}) =>
  box.union(geometry.boundingBox.clone().applyMatrix4(matrix)), new THREE.Box3());

class Models {
  constructor(data) {
    const sides = data.names.length > 2000 ? 12 : data.names.length > 200 ? 20 : 40;
    const rings = sides / 2, turn = 2 * Math.PI;
    this.sides = sides;
    this.units = {
      box: patterned(new THREE.BoxBufferGeometry(2, 2, 2), "box"),
      sphere: patterned(new THREE.SphereBufferGeometry(1, sides, rings), "ball"),
      cylinder: patterned(new THREE.CylinderBufferGeometry(1, 1, 2, sides), "wheel"),
      tube: patterned(new THREE.CylinderBufferGeometry(1, 1, 2, sides, 1, true), "wheel"),
      dome: patterned(new THREE.SphereBufferGeometry(1, sides, rings / 2, 0, turn, 0, turn / 4),
        "wheel"),
    };
    const reader = new BitReader(data.triangles);
    this.surfaces = [];
    for (const row of data.surfaces) {
      this.surfaces.push(
        row.grid ? new Terrain(reader, row, this.surfaces, outlined) : readSurface(reader, row));
    }
    this.shapes = data.shapes.map((shape) => this.modelOf(shape));
    const models = data.models.map((colliders) => colliders.map((row) => this.place(row)));
    this.bodies = models.map((colliders) => colliders.flatMap(({parts}) => parts));
    this.directions = models.map((colliders) => colliders.flatMap(({directions}) => directions));
    this.bounds = this.bodies.map(boundsOf);
  }

  // A hull's or a mesh's geometry, which is dressed when it is first wanted.
  surface(type, index) {
    const surface = this.surfaces[index];
    if (!(surface instanceof Terrain) && !surface.userData.pattern) {
      this.surfaces[index] = type === "hull" ? patterned(surface, "plain") : outlined(surface);
    }
    return this.surfaces[index];
  }

  // A round shape's sizes are its radius, its half height and the radius of its top.
  modelOf([type, surface, x, y, z]) {
    const part = (geometry, scale, lift = 0) =>
      ({geometry, matrix: new THREE.Matrix4().makeScale(...scale).setPosition(0, lift, 0)});
    const {tube, dome, sphere} = this.units;
    if (type === "sphere") return [part(sphere, [x, x, x])];
    if ((type === "capsule" || type === "cylinder") && x !== z) {
      return [part(patterned(type === "capsule" ? taperedCapsule(x, y, z, this.sides) :
        new THREE.CylinderBufferGeometry(z, x, 2 * y, this.sides), "wheel"), [1, 1, 1])];
    }
    if (type === "capsule") {
      return [part(tube, [x, y, x]), part(dome, [x, x, x], y), part(dome, [-x, -x, x], -y)];
    }
    return [part(this.units[type] || this.surface(type, surface), [x, y, z])];
  }

  // A collider's parts in its body's frame, and its directions. Each of those is {kind, vector,
  // bounds}, with a `point` if it is that of one triangle.
  place([shape, role, x, y, z, ...rest]) {
    const pose = new THREE.Matrix4()
      .makeRotationFromQuaternion(new THREE.Quaternion().fromArray(rest)).setPosition(x, y, z);
    const parts = this.shapes[shape].map(({geometry, matrix}) =>
      ({geometry, matrix: pose.clone().multiply(matrix), trigger: role > 0, fluid: role === 2}));
    const directions = rest.slice(4).map(([kind, ...numbers]) => ({
      kind, vector: new THREE.Vector3().fromArray(numbers), bounds: boundsOf(parts),
      point: numbers.length > 3 &&
        new THREE.Vector3().fromArray(numbers, 3).applyMatrix4(parts[0].matrix),
    }));
    return {parts, directions};
  }
}
