// Draws many copies of each geometry in one call.
/* global THREE, Terrain, surfaceMaterial */
/* exported Instances */

// The copies of one geometry. `owners` says which body each stands for.
class Batch {
  constructor(source, material, parent, renderOrder) {
    Object.assign(this, {source, material, parent, renderOrder, mesh: null, owners: []});
    this.grow(4);
  }

  grow(capacity) {
    const geometry = new THREE.BufferGeometry();
    Object.assign(geometry.attributes, this.source.attributes);
    geometry.setIndex(this.source.index);
    geometry.boundingSphere = this.source.boundingSphere;
    const colours = new THREE.InstancedBufferAttribute(new Float32Array(3 * capacity), 3);
    const mesh = new THREE.InstancedMesh(geometry.setAttribute("color", colours), this.material,
      capacity);
    Object.assign(mesh, {frustumCulled: false, renderOrder: this.renderOrder});
    mesh.castShadow = mesh.receiveShadow = this.material.opacity === 1;
    if (this.mesh) {
      colours.array.set(this.mesh.geometry.attributes.color.array);
      mesh.instanceMatrix.array.set(this.mesh.instanceMatrix.array);
      this.parent.remove(this.mesh);
    }
    this.mesh = mesh;
    this.parent.add(mesh);
  }

  add(matrix, colour, owner) {
    const place = this.owners.push(owner) - 1;
    if (place === this.mesh.instanceMatrix.count) this.grow(4 * place);
    this.mesh.setMatrixAt(place, matrix);
    colour.toArray(this.mesh.geometry.attributes.color.array, 3 * place);
  }

  finish() {
    this.mesh.count = this.owners.length;
    this.mesh.visible = this.owners.length > 0;
    this.mesh.instanceMatrix.needsUpdate = true;
    this.mesh.geometry.attributes.color.needsUpdate = true;
  }
}

// All that is drawn in one style of surfaceMaterial(). Each frame: clear(), add(), finish().
class Instances {
  constructor(parent, style, renderOrder = 0) {
    Object.assign(this, {parent, style, renderOrder, batches: new Map(), materials: {}});
    this.placed = new THREE.Matrix4();
  }

  clear() {
    for (const batch of this.batches.values()) batch.owners.length = 0;
  }

  add({geometry: source, matrix}, pose, colour, owner = -1) {
    const geometry = source instanceof Terrain ? source.build() : source;
    if (!this.batches.has(geometry)) {
      const pattern = geometry.userData.pattern;
      this.materials[pattern] = this.materials[pattern] || surfaceMaterial(pattern, this.style);
      this.batches.set(geometry,
        new Batch(geometry, this.materials[pattern], this.parent, this.renderOrder));
    }
    this.batches.get(geometry).add(this.placed.multiplyMatrices(pose, matrix), colour, owner);
  }

  finish() {
    for (const [geometry, batch] of this.batches) {
      batch.finish();
      if (batch.owners.length === 0 && geometry.userData.release) {
        geometry.userData.release();
        this.parent.remove(batch.mesh);
        batch.mesh.geometry.dispose();
        this.batches.delete(geometry);
      }
    }
  }

  // The nearest copy on a ray, as {distance, owner}. The owner is -1 if there is none.
  pick(raycaster) {
    let nearest = {distance: Infinity, owner: -1};
    for (const {source, material, mesh, owners} of this.batches.values()) {
      const copy = new THREE.Mesh(source, material);
      owners.forEach((owner, place) => {
        mesh.getMatrixAt(place, copy.matrixWorld);
        const [hit] = raycaster.intersectObject(copy);
        if (hit && hit.distance < nearest.distance) nearest = {distance: hit.distance, owner};
      });
    }
    return nearest;
  }
}
