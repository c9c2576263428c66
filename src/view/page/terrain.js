// A heightfield, as ../terrain.c writes it. Each edit is another, so one has triangles only while
// it is on show.
/* global THREE, channels */
/* exported Terrain */

class Terrain {
  // `earlier` are the surfaces before it, and `dress` readies a geometry for drawing.
  constructor(reader, {grid, base, count, parts}, earlier, dress) {
    const [rows, columns, dx, dz, low, high] = grid, [gaps, rises] = channels(2);
    Object.assign(this, {rows, columns, dx, dz, dress, base: earlier[base], geometry: null});
    this.boundingBox = new THREE.Box3(new THREE.Vector3(0, low, 0),
      new THREE.Vector3((columns - 1) * dx, high, (rows - 1) * dz));
    this.places = new Uint32Array(count);
    this.values = new Float32Array(count);
    for (let i = 0, next = 0, height = 0; i < count; i++) {
      const gap = reader.unsigned(gaps), isHole = gap % 2 === 1;
      this.places[i] = next + Math.floor(gap / 2);
      next = this.places[i] + 1;
      if (!isHole) height += reader.signed(rises);
      this.values[i] = isHole ? NaN : height / parts;
    }
  }

  heights() {
    const heights = new Float32Array(this.rows * this.columns), versions = [];
    for (let each = this; each; each = each.base) versions.push(each);
    for (const {places, values} of versions.reverse()) {
      places.forEach((place, i) => { heights[place] = values[i]; });
    }
    return heights;
  }

  triangulate() {
    const {columns, dx, dz} = this, heights = this.heights(), indices = [];
    const vertices = new Float32Array(3 * heights.length);
    heights.forEach((height, at) => {
      const column = at % columns, below = at + columns;
      vertices.set([column * dx, height || 0, (at - column) / columns * dz], 3 * at);
      // Past the last row the sum is not a number either.
      if (column + 1 < columns &&
          !Number.isNaN(height + heights[at + 1] + heights[below] + heights[below + 1])) {
        indices.push(at, below, below + 1, at, below + 1, at + 1);
      }
    });
    const geometry = new THREE.BufferGeometry();
    geometry.setIndex(indices);
    return geometry.setAttribute("position", new THREE.BufferAttribute(vertices, 3));
  }

  // Whoever stops drawing the geometry calls its `userData.release`.
  build() {
    if (!this.geometry) {
      const geometry = this.geometry = this.dress(this.triangulate());
      geometry.userData.release = () => {
        if (this.geometry === geometry) this.geometry = null;
      };
    }
    return this.geometry;
  }
}
