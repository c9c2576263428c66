// A scrolling list of one-line rows. Only those in sight exist, so it may be of any length.
/* exported VirtualList */

const ROW_HEIGHT = 22;

class VirtualList {
  // `makeRow` takes an item and gives its element.
  constructor(pane, makeRow) {
    Object.assign(this, {pane, makeRow, items: [], rows: new Map(), isCurrent: () => false});
    pane.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(pane);
  }

  setItems(items) {
    this.items = items;
    this.rows.clear();
    this.pane.firstChild.replaceChildren();
    this.pane.firstChild.style.height = `${items.length * ROW_HEIGHT}px`;
    this.draw();
  }

  // Scrolls to the rows from `first` up to `end`, unless some are in sight already.
  scrollTo(first, end) {
    const {scrollTop, clientHeight} = this.pane;
    if (end * ROW_HEIGHT <= scrollTop || first * ROW_HEIGHT >= scrollTop + clientHeight) {
      this.pane.scrollTop = first * ROW_HEIGHT - clientHeight / 3;
    }
  }

  draw() {
    const {pane, rows, items} = this, holder = pane.firstChild;
    const first = Math.floor(pane.scrollTop / ROW_HEIGHT);
    const end = Math.min(first + pane.clientHeight / ROW_HEIGHT + 1, items.length);
    for (const [place, row] of rows) {
      if (place >= first && place < end) continue;
      row.remove();
      rows.delete(place);
    }
    for (let place = first, before = null; place < end; place++) {
      if (!rows.has(place)) {
        const row = this.makeRow(items[place]);
        row.style.top = `${place * ROW_HEIGHT}px`;
        rows.set(place, row);
        holder.insertBefore(row, before ? before.nextSibling : holder.firstChild);
      }
      before = rows.get(place);
      before.classList.toggle("now", this.isCurrent(items[place]));
    }
  }
}
