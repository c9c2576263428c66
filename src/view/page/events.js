// The list of events. Only the rows in sight exist, so it may be of any length.
/* global byId, countUpTo, element */
/* exported EventList */

const ROW_HEIGHT = 22;

class EventList {
  // `onChoose` takes the event of a row that was clicked.
  constructor(events, onChoose) {
    Object.assign(this, {events, onChoose, listed: events, frame: 0, rows: new Map()});
    this.window = byId("events");
    this.window.addEventListener("scroll", () => this.draw());
    byId("filter").addEventListener("input", ({target}) => this.filter(target.value));
  }

  filter(text) {
    const words = text.toLowerCase().split(" ");
    this.listed = this.events.filter(({kind, subject}) =>
      words.every((word) => `${kind} ${subject}`.toLowerCase().includes(word)));
    this.rows.forEach((row) => row.remove());
    this.rows.clear();
    this.draw();
  }

  countUpTo(frame) {
    return countUpTo(frame, this.listed.length, (i) => this.listed[i].frame);
  }

  // The nearest listed event in an earlier (-1) or a later (1) frame, if there is one.
  neighbour(frame, direction) {
    return this.listed[direction < 0 ? this.countUpTo(frame - 1) - 1 : this.countUpTo(frame)];
  }

  // Scrolls to a frame's rows, unless some are in sight already.
  show(frame) {
    const moved = frame !== this.frame;
    this.frame = frame;
    this.draw();
    const top = this.countUpTo(frame - 1) * ROW_HEIGHT, bottom = this.countUpTo(frame) * ROW_HEIGHT;
    const {scrollTop, clientHeight} = this.window;
    if (moved && (bottom <= scrollTop || top >= scrollTop + clientHeight)) {
      this.window.scrollTop = top - clientHeight / 3;
      this.draw();
    }
  }

  makeRow(place) {
    const event = this.listed[place], {frame, group, kind, subject} = event;
    const row = element("button", "event", element("span", "frame", frame),
      element("span", "kind", kind), element("span", "subject", subject));
    row.title = subject;
    row.style.top = `${place * ROW_HEIGHT}px`;
    row.style.setProperty("--tint", `var(--${group})`);
    row.addEventListener("click", () => this.onChoose(event));
    return row;
  }

  draw() {
    const holder = byId("event-rows");
    holder.style.height = `${this.listed.length * ROW_HEIGHT}px`;
    const first = Math.floor(this.window.scrollTop / ROW_HEIGHT);
    const end = Math.min(first + this.window.clientHeight / ROW_HEIGHT + 1, this.listed.length);
    for (const [place, row] of this.rows) {
      if (place >= first && place < end) continue;
      row.remove();
      this.rows.delete(place);
    }
    for (let place = first, before = null; place < end; place++) {
      if (!this.rows.has(place)) {
        this.rows.set(place, this.makeRow(place));
        holder.insertBefore(this.rows.get(place), before ? before.nextSibling : holder.firstChild);
      }
      before = this.rows.get(place);
      before.classList.toggle("now", this.listed[place].frame === this.frame);
    }
  }
}
