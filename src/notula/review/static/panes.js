// A system's scan and its engraving, each in a pane that scrolls when the music is larger, and kept on the same music.

import { html } from "./dom.js";
import { between } from "./geometry.js";
import { focusMusic } from "./store.js";

const MARGIN = 0.2; // of a pane; what lies nearer its edge is brought to the middle

const middleOf = ({ left, top, width, height }) => ({ x: left + width / 2, y: top + height / 2 });

class Pane {
  constructor(content) {
    this.content = content;
    this.names = html("div", { class: "names", "aria-hidden": "true" });
    this.element = html("div", { class: "pane", tabindex: -1, onfocus: focusMusic }, this.names, content);
  }

  // A point of the window, as shares of the music's width and height.
  shareAt({ x, y }) {
    const { left, top, width, height } = this.content.getBoundingClientRect();
    return { x: (x - left) / (width || 1), y: (y - top) / (height || 1) };
  }

  get middle() {
    return middleOf(this.element.getBoundingClientRect());
  }

  // Scrolls until that share of the music is at this point of the window.
  put(share, point = this.middle) {
    const { left, top, width, height } = this.content.getBoundingClientRect();
    this.element.scrollBy(left + share.x * width - point.x, top + share.y * height - point.y);
  }

  reveal(element, upright = true) {
    const [box, own] = [this.element.getBoundingClientRect(), middleOf(element.getBoundingClientRect())];
    const shift = (away, size) => (Math.abs(away) > (0.5 - MARGIN) * size ? away : 0);
    this.element.scrollBy(
      shift(own.x - this.middle.x, box.width),
      upright ? shift(own.y - this.middle.y, box.height) : 0,
    );
  }

  // Each has a name, and the height of its middle line in staff spaces.
  label(staves) {
    const label = ({ name, y }) => html("span", { style: `top: calc(${y - 2} * var(--space))` }, name);
    this.names.replaceChildren(...staves.map(label));
  }
}

export class Panes {
  // `landmarks` gives pairs of the same places in the two, as shares: `xs` of the bars, and `ys` of the staves.
  constructor(scan, engraving, landmarks) {
    [this.scan, this.engraving] = this.both = [new Pane(scan), new Pane(engraving)];
    this.element = html("div", { class: "pair" }, this.scan.element, this.engraving.element);
    this.landmarks = landmarks;
    for (const pane of this.both) {
      // Only the pane that the user has hold of leads, or the two would push each other.
      for (const type of ["pointerdown", "wheel"])
        pane.element.addEventListener(type, () => (this.leader = pane), { passive: true });
      pane.element.addEventListener("scroll", () => this.leader === pane && this.follow(pane));
    }
  }

  follow(leader) {
    const { xs, ys } = this.landmarks();
    const share = leader.shareAt(leader.middle);
    const pairs = (own) => [[0, 0], ...own, [1, 1]].map((pair) => (leader === this.scan ? pair : pair.toReversed()));
    this.both.find((pane) => pane !== leader).put({ x: between(pairs(xs), share.x), y: between(pairs(ys), share.y) });
  }

  // Without its counterpart in the engraving, that goes by the scan.
  reveal(onScan, engraved, upright) {
    this.leader = null;
    this.scan.reveal(onScan, upright);
    if (engraved) this.engraving.reveal(engraved);
    else this.follow(this.scan);
  }

  // Calls `resize`, and scrolls so that the music at this point of the window stays there.
  // Returns how far it is still too low, which only the column can make up.
  holding(point, resize) {
    const under = this.both.find(({ element }) => element.contains(document.elementFromPoint(point.x, point.y)));
    const [held, place] = under ? [under, point] : [this.scan, this.scan.middle];
    const share = held.shareAt(place);
    resize();
    this.leader = null;
    held.put(share, place);
    this.follow(held);
    const { top, height } = held.content.getBoundingClientRect();
    return top + share.y * height - place.y;
  }
}
