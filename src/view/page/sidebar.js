// The lists of events, bodies and problems, and the field that searches them.
/* global VirtualList, byId, countUpTo, describeDeviation, element, makeAction, makeProblem */
/* exported Sidebar */

const TABS = ["events", "bodies", "problems"];

class Sidebar {
  constructor(replay, player) {
    Object.assign(this, {replay, player, tab: "events", frame: -1, selected: -1});
    this.events = new VirtualList(byId("events"), (event) => this.makeEventRow(event));
    this.events.isCurrent = (event) => event.frame === this.frame;
    this.bodies = new VirtualList(byId("bodies"), (body) => this.makeBodyRow(body));
    this.bodies.isCurrent = (body) => body === this.selected;
    // Those that differ from the comparison log come first, the worst in front.
    this.bodyOrder = [...new Set([...replay.deviations.keys(), ...replay.names.keys()])];

    for (const tab of TABS) byId(`tab-${tab}`).addEventListener("click", () => this.open(tab));
    byId("tab-problems").hidden = replay.problems.length === 0;
    const field = byId("filter");
    field.addEventListener("input", () => this.filter(field.value));
    field.addEventListener("keydown", ({key}) => key === "Enter" && this.pickBestMatch(field));
    this.filter(field.value);
  }

  // If this tab has no match, one that has is opened.
  filter(text) {
    const words = text.toLowerCase().split(" "), {replay} = this;
    const matches = (label) => words.every((word) => label.toLowerCase().includes(word));
    const listed = {
      events: replay.events.filter(({kind, parts}) =>
        matches([kind, ...parts.map((part) => part.text)].join(" "))),
      bodies: this.bodyOrder.filter((body) => matches(replay.names[body])),
      problems: replay.problems.filter((problem) => matches(problem.text)),
    };
    this.events.setItems(listed.events);
    this.bodies.setItems(listed.bodies);
    this.problems = listed.problems;
    for (const tab of TABS) {
      byId(`tab-${tab}`).lastChild.textContent = listed[tab].length.toLocaleString("en");
    }
    this.open([this.tab, ...TABS].find((tab) => listed[tab].length > 0) || this.tab);
  }

  open(tab) {
    this.tab = tab;
    for (const each of TABS) {
      byId(each).hidden = each !== tab;
      byId(`tab-${each}`).setAttribute("aria-selected", each === tab);
    }
    byId("problems").textContent = "";
    for (const problem of tab === "problems" ? this.problems : []) {
      byId("problems").append(makeProblem(problem, () => this.player.goTo(problem)));
    }
    this.scrollToCurrent();
    this.draw();
  }

  showAllProblems() {
    byId("filter").value = "";
    this.tab = "problems";
    this.filter("");
  }

  pickBestMatch(field) {
    const {numbers} = this.replay, typed = field.value;
    const body = numbers.has(typed) ? numbers.get(typed) : this.bodies.items[0];
    if (typed === "" || body === undefined) return;
    field.blur();
    this.player.find(body);
  }

  countEventsUpTo(frame) {
    const {items} = this.events;
    return countUpTo(frame, items.length, (i) => items[i].frame);
  }

  // The nearest listed event in an earlier (-1) or a later (1) frame, if there is one.
  neighbour(frame, direction) {
    return this.events.items[
      direction < 0 ? this.countEventsUpTo(frame - 1) - 1 : this.countEventsUpTo(frame)];
  }

  show(frame, selected) {
    const moved = this.tab === "events" ? frame !== this.frame : selected !== this.selected;
    Object.assign(this, {frame, selected});
    if (moved) this.scrollToCurrent();
    this.draw();
  }

  draw() {
    this.events.draw();
    this.bodies.draw();
  }

  scrollToCurrent() {
    const place = this.tab === "bodies" ? this.bodies.items.indexOf(this.selected) : -1;
    if (place >= 0) this.bodies.scrollTo(place, place + 1);
    this.events.scrollTo(this.countEventsUpTo(this.frame - 1), this.countEventsUpTo(this.frame));
  }

  makeEventRow(event) {
    const {frame, group, kind, parts} = event;
    const spans = parts.map(({text, body}) => body === undefined ? element("span", "", text) :
      makeAction(element("span", "name", element("bdi", "", text)),
        () => this.player.goTo({frame, bodies: [body]})));
    const row = element("div", "row event", element("span", "frame", frame),
      element("span", "kind", kind), ...spans);
    row.title = parts.map((part) => part.text).join(" ");
    row.style.setProperty("--tint", `var(--${group})`);
    return makeAction(row, () => this.player.goTo(event));
  }

  makeBodyRow(body) {
    const name = this.replay.names[body], deviation = this.replay.deviations.get(body);
    const row = element("div", "row body", element("span", "", name));
    row.title = name;
    if (!deviation) return makeAction(row, () => this.player.find(body));
    row.append(element("span", "kind", describeDeviation(deviation)));
    return makeAction(row, () => this.player.goTo({frame: deviation.frame, bodies: [body]}));
  }
}
