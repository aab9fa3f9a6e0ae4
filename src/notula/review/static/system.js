// One system: its scan with marks on it, and its engraving.

import { isSecond } from "./clicks.js";
import { addNoteAt } from "./corrections.js";
import { html, parseSvg, svg } from "./dom.js";
import { between, least } from "./geometry.js";
import { Panes } from "./panes.js";
import { enqueue } from "./queue.js";
import { current, findAgain, load, select, store } from "./store.js";

const FEWEST_NAMED = 3; // parts; with fewer, one sees which is which
const BESIDE_THE_MUSIC = 70; // pixels of a window's height that a system's heading and margins take
const MOST_OVERHANG = 1.3; // a system may be so many windows high before its scan and reading get half a window each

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

function staffArea({ area: [left, , right], staves }, staff) {
  const { y, space } = staves[staff];
  return [left, y - 2 * space, right, y + 2 * space];
}

function tintEngraved(measure, staves) {
  const lines = staves.flatMap((staff) => [...staff.querySelectorAll(":scope > path")]).map((line) => line.getBBox());
  if (!lines.length) return;
  const tint = rectangle([lines[0].x, lines[0].y, lines[0].x + lines[0].width, lines.at(-1).y], "doubtful", 270);
  tint.style.stroke = "none";
  measure.prepend(tint);
}

export class System {
  constructor(index, { page, crop: [left, top, right, bottom] }) {
    Object.assign(this, { index, page, left, top, width: right - left, height: bottom - top });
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
    this.panes = new Panes(this.scan, this.engraving, () => (this.landmarks ??= this.findLandmarks()));
    this.element = html("section", { class: "system", "data-system": index }, this.heading, this.panes.element);
    this.engravedHeight = this.height; // in staff spaces, until it is known
    this.element.style.cssText = `--width: ${this.width}; --height: ${this.height}`;
    this.element.addEventListener("pointerdown", (event) => (this.byMouse = event.pointerType === "mouse"));
    this.scan.addEventListener("click", (event) => this.clicked(event, () => this.pickOnScan(event)));
    this.engraving.addEventListener("click", (event) => this.clicked(event, () => this.pickOnEngraving(event)));
    this.scan.addEventListener("dblclick", () => this.byMouse && this.addOnScan());
  }

  // A double tap enlarges, as it does everywhere else. Only a mouse's double click adds a note.
  clicked(event, pick) {
    const second = this.byMouse ? event.detail === 2 : isSecond(event, this.firstClick);
    this.firstClick = second ? null : event;
    if (!second) pick();
    else if (!this.byMouse)
      this.element.dispatchEvent(new CustomEvent("doubletap", { bubbles: true, detail: { x: event.x, y: event.y } }));
  }

  // `space` and `room`, the window's height, are in pixels.
  scale(space = this.space, room = this.room, beside = this.beside) {
    Object.assign(this, { space, room, beside });
    const [scan, engraving] = [this.height * space, this.engravedHeight * space];
    const tooTall =
      Math.max(scan, engraving) + BESIDE_THE_MUSIC > room || (!beside && scan + engraving > MOST_OVERHANG * room);
    this.element.classList.toggle("split", tooTall);
    this.element.style.setProperty("--space", `${space}px`);
    this.element.style.setProperty("--engraved", this.engravedHeight);
  }

  // Where the bars start and the staves lie, on the scan and in the engraving.
  findLandmarks() {
    const [bars, measures] = [this.view?.bars ?? [], [...this.engraving.querySelectorAll("g.measure")]];
    const middleLines = (measure) =>
      [...measure.querySelectorAll("g.staff")].map((own) => own.querySelectorAll(":scope > path"));
    const share = (lines) =>
      this.panes.engraving.shareAt(lines[lines.length >> 1]?.getBoundingClientRect() ?? { x: NaN, y: NaN });
    const engraved = measures.map((measure) => middleLines(measure).map(share));
    const xs = bars.map((bar, i) => [(bar.area[0] - this.left) / this.width, engraved[i]?.[0]?.x]);
    const ys = (bars[0]?.staves ?? []).map((staff, i) => [(staff.y - this.top) / this.height, engraved[0]?.[i]?.y]);
    const known = (pairs) => pairs.filter(([, own]) => Number.isFinite(own));
    return { xs: known(xs), ys: known(ys) };
  }

  nameStaves() {
    const { parts, bars } = this.view;
    const staves = parts.length < FEWEST_NAMED ? [] : (bars[0]?.staves ?? []);
    const { ys } = staves.length ? this.panes.landmarks() : {};
    this.panes.both.forEach((pane, side) => {
      const height = side ? this.engravedHeight : this.height;
      const named = ({ part }, i) => ({ name: parts[part].name || `Part ${part + 1}`, y: ys[i]?.[side] * height });
      pane.label(staves.map(named).filter(({ y }, i) => y && staves[i].part !== staves[i - 1]?.part));
    });
  }

  // What a click hit is settled at once, since the page may scroll or be drawn again before its turn comes.
  choose(bar, note, staff) {
    enqueue(async () => {
      await load(this.index).catch(() => {}); // without the server, the view at hand will do
      const now = findAgain({ system: this.index, bar, note, staff });
      select(now.system, now.bar, now.note, staff);
    });
  }

  showScan() {
    if (!this.image.hasAttribute("href"))
      this.image.setAttribute("href", `/api/scores/${store.id}/systems/${this.index}/scan?${this.top},${this.height}`);
  }

  draw() {
    const view = store.views.get(this.index);
    if (!view || view === this.view) return;
    this.view = view;
    this.showScan();
    const [first, last] = [view.bars[0]?.number, view.bars.at(-1)?.number];
    if (view.bars.length)
      this.heading.textContent = `Page ${this.page} · ${first === last ? `bar ${first}` : `bars ${first}–${last}`}`;
    this.engraving.replaceChildren(view.svg ? parseSvg(view.svg) : html("p", {}, "This line could not be engraved."));
    const drawing = this.engraving.firstChild.viewBox?.baseVal;
    if (drawing) this.engravedHeight = (this.width * drawing.height) / drawing.width;
    this.landmarks = null;
    this.scale();
    this.nameStaves();
    this.tints.replaceChildren();
    const measures = this.engraving.querySelectorAll("g.measure");
    view.bars.forEach((bar, i) => {
      if (!bar.doubts.length) return;
      const staves = [...(measures[i]?.querySelectorAll("g.staff") ?? [])];
      const tintScan = (staff) => this.tints.append(rectangle(staffArea(bar, staff), "doubtful"));
      if (bar.doubtful_staves.length) bar.doubtful_staves.forEach(tintScan);
      else this.tints.append(rectangle(bar.area, "doubtful"));
      for (const own of bar.doubtful_staves.length ? bar.doubtful_staves.map((staff) => [staves[staff]]) : [staves])
        tintEngraved(measures[i], own.filter(Boolean));
    });
    this.mark();
  }

  empty() {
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
    this.marks.append(rectangle(note ? bar.area : staffArea(bar, staff), "current"));
    if (!note) return;
    this.marks.append(svg("circle", { class: "mark", cx: note.x, cy: note.y, r: 1.25 }));
    this.engraved(note)?.classList.add("selected");
  }

  // The selection, in both the scan and the reading.
  reveal() {
    const [column, mark] = [this.element.parentElement, this.marks.querySelector(".mark") ?? this.marks.firstChild];
    const engraved = this.engraving.querySelector(".selected");
    if (mark) this.panes.reveal(mark, engraved);
    if (!mark || this.element.offsetHeight < column.clientHeight)
      return this.element.scrollIntoView({ block: "nearest" });
    const [view, ...boxes] = [column, mark, engraved ?? mark].map((own) => own.getBoundingClientRect());
    const [top, bottom] = [Math.min(...boxes.map((box) => box.top)), Math.max(...boxes.map((box) => box.bottom))];
    if (top < view.top || bottom > view.bottom) column.scrollTop += (top + bottom - view.top - view.bottom) / 2;
  }

  hint(place) {
    this.marks.querySelector(".hint")?.remove();
    if (place) this.marks.append(svg("circle", { class: "hint", cx: place.x, cy: place.y, r: 2.6 }));
  }

  cursor(bar, x) {
    const line = bar && svg("line", { class: "cursor-line", x1: x, x2: x, y1: bar.area[1] - 2, y2: bar.area[3] + 2 });
    this.pointer.replaceChildren(...(line ? [line] : []));
    if (line) this.panes.reveal(line, null, false);
  }

  // The bar, staff and note nearest to a click on the scan.
  under(event) {
    if (!this.view?.bars.length) return {};
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.scan.getScreenCTM().inverse());
    const bar = least(this.view.bars, (own) => Math.max(own.area[0] - x, x - own.area[2]));
    const distance = (note) => Math.hypot(note.x - x, note.y - y);
    const note = least(bar.notes, distance);
    const staff = bar.staves.indexOf(least(bar.staves, (own) => Math.abs(between(own.middle, x) - y)));
    return { x, y, bar, staff, note, away: note ? distance(note) : Infinity };
  }

  pickOnScan(event) {
    this.picked = this.under(event);
    const { bar, staff, note, away } = this.picked;
    if (bar) this.choose(bar, away < 2.5 ? note : null, staff);
  }

  // At the place of the first click, which may have scrolled the page.
  addOnScan() {
    const { x, y, bar, staff, away } = this.picked ?? {};
    if (!bar || away < 0.45) return;
    this.picked = null;
    this.choose(bar, null, staff);
    enqueue(() => addNoteAt(current(), x, y));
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
    if (nearest?.away < 22) return this.choose(nearest.bar, nearest.note, nearest.note.staff);
    const lines = [...this.engraving.querySelectorAll("g.measure")].flatMap((measure, i) =>
      [...measure.querySelectorAll("g.staff")].map((staff, number) => ({
        bar: this.view.bars[i],
        number,
        away: distance(staff.querySelectorAll(":scope > path")[2]),
      })),
    );
    const { bar, number } = least(lines, (own) => own.away) ?? {};
    if (bar) this.choose(bar, null, Math.min(number, bar.staves.length - 1));
  }
}
