// Lines and dots over the scene. What a solid hides of them shows through faintly.
/* global THREE */
/* exported Overlay */

const HIDDEN_OPACITY = 0.38;

function dotTexture() {
  const canvas = Object.assign(document.createElement("canvas"), {width: 32, height: 32});
  const pen = canvas.getContext("2d");
  pen.arc(16, 16, 13, 0, 2 * Math.PI);
  Object.assign(pen, {fillStyle: "#fff", strokeStyle: "#333", lineWidth: 4});
  pen.fill();
  pen.stroke();
  return new THREE.CanvasTexture(canvas);
}

// Coloured vertices, drawn as one kind of primitive.
class Strokes {
  constructor(parent, Primitive, material) {
    this.positions = [];
    this.colours = [];
    const hidden = material.clone();
    Object.assign(hidden, {opacity: HIDDEN_OPACITY, depthFunc: THREE.GreaterDepth});
    this.objects = [hidden, material].map((each) => {
      const object = new Primitive(new THREE.BufferGeometry(), each);
      parent.add(Object.assign(object, {frustumCulled: false, renderOrder: 1}));
      return object;
    });
  }

  add({x, y, z}, {r, g, b}) {
    this.positions.push(x, y, z);
    this.colours.push(r, g, b);
  }

  // Shows what was added since the last time.
  finish() {
    const geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.Float32BufferAttribute(this.positions, 3))
      .setAttribute("color", new THREE.Float32BufferAttribute(this.colours, 3));
    this.objects[0].geometry.dispose();
    for (const object of this.objects) {
      Object.assign(object, {geometry, visible: this.positions.length > 0});
    }
    this.positions = [];
    this.colours = [];
  }
}

class Overlay {
  constructor(parent) {
    const shared = {vertexColors: THREE.VertexColors, transparent: true, depthWrite: false};
    this.lines = new Strokes(parent, THREE.LineSegments, new THREE.LineBasicMaterial(shared));
    this.dots = new Strokes(parent, THREE.Points, new THREE.PointsMaterial(
      {...shared, sizeAttenuation: false, map: dotTexture()}));
    // A dot on a surface would be half buried, so it is brought a little toward the eye.
    for (const {material} of this.dots.objects) {
      material.onBeforeCompile = (shader) => {
        shader.vertexShader = shader.vertexShader.replace("#include <project_vertex>",
          "$& gl_Position = projectionMatrix * vec4(0.98 * mvPosition.xyz, 1.0);");
      };
    }
    this.normalLength = 1;
  }

  line(from, to, colour) {
    this.lines.add(from, colour);
    this.lines.add(to, colour);
  }

  dot(point, colour) {
    this.dots.add(point, colour);
  }

  // A point with its normal.
  arrow(point, normal, colour) {
    this.dot(point, colour);
    this.line(point, point.clone().addScaledVector(normal, this.normalLength), colour);
  }

  // Dots shrink in a crowd, or they would hide the bodies.
  finish() {
    const size = THREE.Math.clamp(70 / Math.sqrt(this.dots.positions.length / 3), 3.5, 7);
    for (const {material} of this.dots.objects) material.size = size;
    this.lines.finish();
    this.dots.finish();
  }
}
