// One system: its scan with marks on it, and its engraving.

import { addNoteAt } from "./corrections.js";
import { html, svg } from "./dom.js";
import { current, enqueue, select, store } from "./store.js";

const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best), items[0]);

function rectangle([left, top, right, bottom], name, margin = 1.5) {
  return svg("rect", {
    x: left,
    y: top - margin,
    width: right - left,
    height: Math.max(0, bottom - top + 2 * margin),
    rx: margin / 3,
    class: name,
  });
}

export class System {
  constructor(index, { page, crop: [left, top, right, bottom] }) {
    Object.assign(this, { index, page, width: right - left, height: bottom - top });
    this.image = svg("image", { x: left, y: top, width: this.width, height: this.height, preserveAspectRatio: "none" });
    [this.tints, this.marks, this.pointer] = [svg("g"), svg("g"), svg("g")];
    const viewBox = [left, top, this.width, this.height].join(" ");
    this.scan = svg(
      "svg",
      { class: "scan", viewBox, role: "img", "aria-label": "Scan" },
      this.image,
      this.tints,
      this.marks,
      this.pointer,
    );
    this.engraving = html("div", { class: "engraving", role: "img", "aria-label": "Reading" });
    this.heading = html("h2", {}, `Page ${page}`);
    this.element = html(
      "section",
      { class: "system", "data-system": index },
      this.heading,
      html("div", { class: "pair" }, this.scan, this.engraving),
    );
    this.element.style.cssText = `--width: ${this.width}; --height: ${this.height}`;
    this.scan.addEventListener("click", (event) => enqueue(() => this.pickOnScan(event)));
    this.scan.addEventListener("dblclick", (event) => enqueue(() => this.addOnScan(event)));
    this.engraving.addEventListener("click", (event) => enqueue(() => this.pickOnEngraving(event)));
  }

  showScan() {
    if (!this.image.hasAttribute("href"))
      this.image.setAttribute("href", `/api/scores/${store.id}/systems/${this.index}/scan`);
  }

  draw() {
    const view = store.views.get(this.index);
    if (!view || view === this.view) return;
    this.view = view;
    this.showScan();
    const [first, last] = [view.bars[0]?.number, view.bars.at(-1)?.number];
    if (view.bars.length)
      this.heading.textContent = `Page ${this.page} · ${first === last ? `bar ${first}` : `bars ${first}–${last}`}`;
    this.engraving.style.height = "";
    this.engraving.replaceChildren(
      view.svg
        ? new DOMParser().parseFromString(view.svg, "image/svg+xml").documentElement
        : html("p", {}, "This line could not be engraved."),
    );
    this.tints.replaceChildren();
    const measures = this.engraving.querySelectorAll("g.measure");
    view.bars.forEach((bar, i) => {
      if (!bar.doubts.length) return;
      this.tints.append(rectangle(bar.area, "doubtful"));
      const lines = [...(measures[i]?.querySelectorAll("g.staff > path") ?? [])].map((line) => line.getBBox());
      if (!lines.length) return;
      const tint = rectangle([lines[0].x, lines[0].y, lines[0].x + lines[0].width, lines.at(-1).y], "doubtful", 270);
      tint.style.stroke = "none";
      measures[i].prepend(tint);
    });
    this.mark();
  }

  // It keeps its height, or the page would jump.
  empty() {
    if (this.view) this.engraving.style.height = `${this.engraving.offsetHeight}px`;
    this.engraving.replaceChildren();
    this.image.removeAttribute("href");
    this.view = null;
  }

  engraved(note) {
    return this.engraving.querySelector(`[id="${note.id}"]`);
  }

  mark() {
    const { system, bar, note, staff } = current();
    this.engraving.querySelector(".selected")?.classList.remove("selected");
    this.marks.replaceChildren();
    if (system !== this.index) return;
    const y = bar.staves[staff].y;
    this.marks.append(rectangle(note ? bar.area : [bar.area[0], y - 2, bar.area[2], y + 2], "current"));
    if (!note) return;
    this.marks.append(svg("circle", { class: "mark", cx: note.x, cy: note.y, r: 1.25 }));
    this.engraved(note)?.classList.add("selected");
  }

  reveal() {
    const { clientHeight, clientWidth } = this.element.parentElement;
    const fits = this.element.offsetHeight < clientHeight && this.element.offsetWidth < clientWidth;
    (fits ? this.element : (this.marks.lastChild ?? this.scan)).scrollIntoView({
      block: fits ? "nearest" : "center",
      inline: "center",
    });
  }

  hint(place) {
    this.marks.querySelector(".hint")?.remove();
    if (place) this.marks.append(svg("circle", { class: "hint", cx: place.x, cy: place.y, r: 2.6 }));
  }

  cursor(bar, x) {
    const line = bar && svg("line", { class: "cursor-line", x1: x, x2: x, y1: bar.area[1] - 2, y2: bar.area[3] + 2 });
    this.pointer.replaceChildren(...(line ? [line] : []));
  }

  // The bar, staff and note nearest to a click on the scan.
  under(event) {
    if (!this.view?.bars.length) return {};
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.scan.getScreenCTM().inverse());
    const bar = least(this.view.bars, (own) => Math.max(own.area[0] - x, x - own.area[2]));
    const distance = (note) => Math.hypot(note.x - x, note.y - y);
    const note = least(bar.notes, distance);
    const staff = bar.staves.indexOf(least(bar.staves, (own) => Math.abs(own.y - y)));
    return { x, y, bar, staff, note, away: note ? distance(note) : Infinity };
  }

  pickOnScan(event) {
    const { bar, staff, note, away } = this.under(event);
    if (bar) select(this.index, bar, away < 2.5 ? note : null, staff);
  }

  addOnScan(event) {
    const { x, y, bar, staff, away } = this.under(event);
    if (!bar || away < 0.7) return;
    select(this.index, bar, null, staff);
    return addNoteAt(x, Math.round(2 * (bar.staves[staff].y - y)));
  }

  pickOnEngraving({ clientX: x, clientY: y }) {
    const distance = (element) => {
      const box = (element?.querySelector(".notehead") ?? element)?.getBoundingClientRect();
      return box
        ? Math.hypot(Math.max(box.left - x, x - box.right, 0), Math.max(box.top - y, y - box.bottom, 0))
        : Infinity;
    };
    const notes = (this.view?.bars ?? []).flatMap((bar) =>
      bar.notes.map((note) => ({ bar, note, away: distance(this.engraved(note)) })),
    );
    const nearest = least(notes, (own) => own.away);
    if (nearest?.away < 22) return select(this.index, nearest.bar, nearest.note);
    const lines = [...this.engraving.querySelectorAll("g.measure")].flatMap((measure, i) =>
      [...measure.querySelectorAll("g.staff")].map((staff, number) => ({
        bar: this.view.bars[i],
        number,
        away: distance(staff.querySelectorAll(":scope > path")[2]),
      })),
    );
    const { bar, number } = least(lines, (own) => own.away) ?? {};
    if (bar) select(this.index, bar, null, Math.min(number, bar.staves.length - 1));
  }
}
