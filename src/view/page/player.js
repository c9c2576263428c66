// What is on show, and the controls that change it.
/* global EventList, Models, Painter, Viewport, Status, boundsOfAction, boundsOfBody, byId,
   drawTimeline, inspect */
/* exported Player */

const LAYERS = ["contacts", "queries", "joints", "triggers", "ghosts", "through"];
const CLICK_PIXELS = 4; // A press that moves further is an orbit.

class Player {
  constructor(replay) {
    Object.assign(this, {replay, frame: 0, selected: -1, playing: false, drawPending: false});
    this.models = new Models(replay.data);
    this.events = new EventList(replay.events, (event) => this.goTo(event));
    this.viewport = null;
    this.bindTransport();
    document.addEventListener("keydown", (event) => this.onKey(event));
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
    byId("show-through").checked = this.painter.isViewBlocked(this.viewport.camera.position);
    let pressed = null;
    canvas.addEventListener("pointerdown", (event) => { pressed = event; });
    canvas.addEventListener("pointerup", (event) => {
      if (event.button === 0 && pressed &&
          Math.hypot(event.x - pressed.x, event.y - pressed.y) <= CLICK_PIXELS) {
        this.select(this.painter.pick(this.viewport.rayThrough(event)));
      }
    });
  }

  bindTransport() {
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
  }

  onKey(event) {
    const step = event.shiftKey ? 10 : 1;
    const action = {
      " ": () => this.play(!this.playing),
      "ArrowLeft": () => this.seek(this.frame - step),
      "ArrowRight": () => this.seek(this.frame + step),
      "ArrowUp": () => this.goTo(this.events.neighbour(this.frame, -1)),
      "ArrowDown": () => this.goTo(this.events.neighbour(this.frame, 1)),
      "Home": () => this.seek(0),
      "End": () => this.seek(this.replay.lastFrame),
      "Escape": () => this.select(-1),
      "f": () => this.look(),
    }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    // Fields keep their keys, and so does a control that was reached with the keyboard.
    const taken = event.target.matches("#filter, select") || event.key === " " &&
      event.target.matches(":is(summary, #layers input):focus-visible");
    if (action && !taken && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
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
    if (bodies.length > 0) this.select([...bodies.filter(moves), ...bodies][0]);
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
    const seconds = (frame / replay.data.hz).toFixed(3);
    byId("clock").value = `${frame} / ${replay.lastFrame} \u00b7 ${seconds} s`;
    inspect(replay, selected, frame);
    this.events.show(frame);
    if (!viewport) return;
    const key = this.selectedKey();
    if (key >= 0 && byId("follow").checked) viewport.centreOn(replay.tracks.position(key));
    const shown = Object.fromEntries(LAYERS.map((name) => [name, byId(`show-${name}`).checked]));
    byId("status").textContent =
      this.painter.paint({frame, selected, shown, distance: viewport.distance}).join("\n");
    viewport.render();
  }
}
