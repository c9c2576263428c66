// What is on show, and the controls that change it.
/* global Address, Models, Painter, Sidebar, Status, Viewport, addAlert, boundsOfAction,
   boundsOfBody, byId, diagonalOf, drawTimeline, inspect */
/* exported Player */

const SWITCHES =
  ["contacts", "queries", "joints", "triggers", "ghosts", "through", "isolate", "follow"];
const CLICK_PIXELS = 4; // A press that moves further is an orbit.
const LEAST_PIXELS = 16; // A body that was asked for is brought nearer if it is smaller.
const GHOST_REACH = 15; // Its ghost is brought into view too, if within this many of its sizes.

const switchOf = (name) => byId(`show-${name}`);

class Player {
  constructor(replay) {
    Object.assign(this, {replay, frame: 0, selected: -1, playing: false, drawPending: false});
    this.models = new Models(replay.data);
    this.sidebar = new Sidebar(replay, this);
    this.address = new Address(replay, () => this.currentView());
    this.viewport = null;
    this.bindControls();
    this.bindFrameField();
    const resized = new ResizeObserver(() => {
      drawTimeline(byId("ticks"), replay);
      this.requestDraw();
    });
    for (const id of ["view", "timeline"]) resized.observe(byId(id));
  }

  // Throws if there is no WebGL. The list, the timeline and the inspector work without it.
  openViewport() {
    const canvas = byId("view");
    this.viewport = new Viewport(canvas, () => this.requestDraw());
    this.painter = new Painter(this.replay, this.models, this.viewport.scene);
    this.look();
    switchOf("through").defaultChecked = this.painter.isViewBlocked(this.viewport.camera.position);
    let pressed = null;
    canvas.addEventListener("pointerdown", (event) => { pressed = event; });
    canvas.addEventListener("pointerup", (event) => {
      if (event.button === 0 && pressed &&
          Math.hypot(event.x - pressed.x, event.y - pressed.y) <= CLICK_PIXELS) {
        this.select(this.painter.pick(this.viewport.rayThrough(event)));
      }
    });
  }

  bindControls() {
    const on = (id, type, listener) => byId(id).addEventListener(type, listener);
    byId("scrubber").max = this.replay.lastFrame;
    on("play", "click", () => this.play(!this.playing));
    on("back", "click", () => this.seek(this.frame - 1));
    on("forward", "click", () => this.seek(this.frame + 1));
    on("scrubber", "input", ({target}) => this.seek(target.valueAsNumber));
    on("plot", "click", ({offsetX, target}) =>
      this.seek(Math.round(offsetX / target.clientWidth * this.replay.lastFrame)));
    on("deselect", "click", () => this.select(-1));
    on("layers", "change", () => this.requestDraw());
    on("open-help", "click", () => byId("help").showModal());
  }

  // The timeline keeps its width, however many digits the frame and the time have.
  bindFrameField() {
    const field = byId("frame"), {lastFrame} = this.replay;
    field.style.width = `${String(lastFrame).length + 3}ch`;
    byId("clock").style.width = `${this.clockAt(lastFrame).length}ch`;
    field.addEventListener("focus", () => {
      this.play(false);
      field.value = this.frame;
      field.select();
    });
    field.addEventListener("keydown", ({key}) => {
      if (key === "Escape") field.value = this.frame;
      if (key === "Enter") field.blur();
    });
    field.addEventListener("blur", () =>
      this.seek(/^\s*-?\d+\s*$/.test(field.value) ? Number(field.value) : this.frame));
  }

  clockAt(frame) {
    return `/ ${this.replay.lastFrame} \u00b7 ${(frame / this.replay.data.hz).toFixed(3)} s`;
  }

  currentView() {
    const {frame, selected: body, viewport} = this;
    const changedTo = (checked) => SWITCHES.filter((name) =>
      switchOf(name).checked === checked && switchOf(name).defaultChecked !== checked);
    return {frame, body, on: changedTo(true), off: changedTo(false),
      ...viewport && {camera: viewport.camera.position, target: viewport.orbit.target}};
  }

  // An address with neither a frame nor a body opens at the first problem.
  followAddress() {
    const {frame, body, camera, target, on, off, faults} = this.address.read();
    for (const name of SWITCHES) {
      const box = switchOf(name);
      box.checked = on.includes(name) || box.defaultChecked && !off.includes(name);
    }
    this.select(-1);
    if (frame !== undefined) this.goTo({frame, bodies: body === undefined ? [] : [body]});
    else if (body !== undefined) this.find(body);
    else this.goTo(this.replay.problems[0]);
    if (camera && this.viewport) this.viewport.place(camera, target);
    if (faults.length > 0) addAlert({group: "quiet", text: `In the link, ${faults.join("; ")}.`});
  }

  play(playing) {
    if (playing && this.frame === this.replay.lastFrame) this.frame = 0;
    Object.assign(this, {playing, exactFrame: this.frame, lastTime: null});
    byId("play").setAttribute("aria-pressed", playing);
    this.requestDraw();
  }

  seek(frame) {
    this.frame = Math.max(0, Math.min(frame, this.replay.lastFrame));
    this.play(false);
  }

  select(body) {
    this.selected = body;
    this.requestDraw();
  }

  // Jumps to an event, if there is one, and picks the body in it that moves.
  goTo(event) {
    if (!event) return;
    const {tracks} = this.replay, {frame, bodies} = event;
    const moves = (body) =>
      Status.type(tracks.statuses[tracks.findNearest(body, frame)]) !== "static";
    this.seek(frame);
    if (bodies.length === 0) return;
    this.select([...bodies.filter(moves), ...bodies][0]);
    this.bringIntoView();
  }

  // Picks a body, in this frame or else in the nearest that has it.
  find(body) {
    const {tracks} = this.replay, key = tracks.findNearest(body, this.frame);
    const frame = tracks.find(body, this.frame) >= 0 || key < 0 ? this.frame :
      tracks.frames[key] > this.frame ? tracks.frames[key] : tracks.frames[key + 1] - 1;
    this.goTo({frame, bodies: [body]});
  }

  bringIntoView() {
    const {viewport, models, replay} = this, {tracks} = replay;
    const key = tracks.findNearest(this.selected, this.frame);
    if (!viewport || key < 0) return;
    const bounds = boundsOfBody(tracks, models, key);
    // The middle of a floor may be far away, while the floor itself is in plain sight.
    const underfoot = bounds.distanceToPoint(viewport.orbit.target) < viewport.distance / 4 &&
      diagonalOf(bounds) > viewport.distance;
    if (!underfoot && !viewport.shows(bounds, LEAST_PIXELS)) viewport.lookAt(bounds, 8);

    const ghost = replay.comparedKey(this.selected, this.frame);
    if (ghost < 0) return;
    const offset = replay.compared.position(ghost).sub(tracks.position(key));
    const ghostBounds = bounds.clone().translate(offset);
    if (offset.length() < GHOST_REACH * diagonalOf(bounds) && !viewport.shows(ghostBounds, 0)) {
      viewport.lookAt(bounds.union(ghostBounds), 2);
    }
  }

  selectedKey() {
    return this.selected < 0 ? -1 : this.replay.tracks.find(this.selected, this.frame);
  }

  look() {
    if (!this.viewport) return;
    const key = this.selectedKey();
    if (key < 0) this.viewport.lookAt(boundsOfAction(this.replay, this.models), 1.15);
    else this.viewport.lookAt(boundsOfBody(this.replay.tracks, this.models, key), 3);
  }

  // Nothing is drawn while nothing changes.
  requestDraw() {
    if (this.drawPending) return;
    this.drawPending = true;
    requestAnimationFrame((time) => {
      if (this.playing) this.advance(time);
      this.draw();
      this.drawPending = false;
      if (this.playing) this.requestDraw();
      this.address.update();
    });
  }

  advance(time) {
    // A tab that was hidden goes on from where it was.
    const seconds = this.lastTime === null ? 0 : Math.min((time - this.lastTime) / 1000, 0.25);
    this.lastTime = time;
    this.exactFrame += seconds * this.replay.data.hz * Number(byId("speed").value);
    this.frame = Math.min(Math.round(this.exactFrame), this.replay.lastFrame);
    if (this.frame === this.replay.lastFrame) this.play(false);
  }

  draw() {
    const {replay, frame, selected, viewport} = this;
    byId("scrubber").value = frame;
    if (document.activeElement !== byId("frame")) byId("frame").value = frame;
    byId("clock").textContent = this.clockAt(frame);
    inspect(replay, selected, frame);
    this.sidebar.show(frame, selected);
    if (!viewport) return;
    const shown = Object.fromEntries(SWITCHES.map((name) => [name, switchOf(name).checked]));
    const key = this.selectedKey();
    if (key >= 0 && shown.follow) viewport.centreOn(replay.tracks.position(key));
    byId("status").textContent =
      this.painter.paint({frame, selected, shown, distance: viewport.distance}).join("\n");
    viewport.render();
  }
}
