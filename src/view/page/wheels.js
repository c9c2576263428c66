// The wheels of vehicles, as ../wheels.c writes them.
/* global Status, Tracks */
/* exported Wheels */

class Wheels {
  constructor({wheels, wheelOwners}) {
    this.tracks = new Tracks(wheels);
    this.byBody = new Map();
    wheelOwners.forEach(([body, place], track) => {
      if (!this.byBody.has(body)) this.byBody.set(body, []);
      this.byBody.get(body).push({place, track});
    });
  }

  // A body's wheels in a frame. `shape` is a place among the shapes, and `pose` is on the body.
  of(body, frame) {
    const {tracks} = this;
    return (this.byBody.get(body) || []).flatMap(({place, track}) => {
      const key = tracks.find(track, frame);
      if (key < 0) return [];
      const [compression, spin, load] = tracks.part(key, "velocity");
      const [slipRatio, slipAngle] = tracks.part(key, "spin"), status = tracks.statuses[key];
      return {place, shape: Status.model(status), pose: tracks.pose(key),
        grounded: Status.grounded(status), compression, spin, load, slipRatio, slipAngle};
    });
  }
}
