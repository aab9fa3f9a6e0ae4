// Drawn, because few systems have a font with music signs.

import { svg } from "./dom.js";

const PEN = {
  fill: "none",
  stroke: "currentColor",
  "stroke-width": 1.5,
  "stroke-linecap": "round",
  "stroke-linejoin": "round",
};
const icon = (...shapes) => svg("svg", { viewBox: "0 0 20 24", "aria-hidden": "true", ...PEN }, ...shapes);
const line = (d) => svg("path", { d });
const solid = (d) => svg("path", { d, fill: "currentColor" });
const head = (x, y, filled) =>
  svg("ellipse", {
    cx: x,
    cy: y,
    rx: 3.4,
    ry: 2.4,
    transform: `rotate(-22 ${x} ${y})`,
    fill: filled && "currentColor",
  });
const flat = (x) => line(`M${x} 3v17c7-4 6-10 0-6`);

const note = (flags) => () =>
  icon(
    head(7, 19.5, true),
    line("M10.3 19V2"),
    ...Array.from({ length: flags }, (_, i) => line(`M10.3 ${2 + 3.2 * i}q5 3 5 6`)),
  );

export const ICONS = {
  whole: () => icon(svg("ellipse", { cx: 10, cy: 15, rx: 4.6, ry: 3, "stroke-width": 1.9 })),
  half: () => icon(head(7, 19.5, false), line("M10.3 19V2")),
  quarter: note(0),
  eighth: note(1),
  "16th": note(2),
  "32nd": note(3),
  dot: () =>
    icon(head(6, 19.5, true), line("M9.3 19V2"), svg("circle", { cx: 15, cy: 19, r: 1, fill: "currentColor" })),
  grace: () =>
    icon(svg("circle", { cx: 7.5, cy: 18, r: 1.8, fill: "currentColor" }), line("M9.3 18V6q4 2.5 4 6M6 14l9-6")),
  sharp: () => icon(line("M7.5 4v18M12.5 2v18M4.5 10.5l11-3M4.5 17l11-3")),
  flat: () => icon(flat(7.5)),
  natural: () => icon(line("M7 2v15l6-2M13 22V7l-6 2")),
  double_sharp: () => icon(line("M6 8l8 8M14 8l-8 8"), solid("M5 7h2v2H5zM13 7h2v2h-2zM5 15h2v2H5zM13 15h2v2h-2z")),
  double_flat: () => icon(flat(4), flat(11)),
  up: () => icon(line("M10 19V5M5 10l5-5 5 5")),
  down: () => icon(line("M10 5v14M5 14l5 5 5-5")),
  left: () => icon(line("M13 6l-6 6 6 6")),
  right: () => icon(line("M7 6l6 6-6 6")),
  octave_up: () => icon(line("M10 20V9M5 14l5-5 5 5M5 9l5-5 5 5")),
  octave_down: () => icon(line("M10 4v11M5 10l5 5 5-5M5 15l5 5 5-5")),
  undo: () => icon(line("M7 5L3 9l4 4M3 9h9a5 5 0 010 10H8")),
  redo: () => icon(line("M13 5l4 4-4 4M17 9H8a5 5 0 000 10h4")),
  play: () => icon(solid("M6 6v12l10-6z")),
  stop: () => icon(solid("M5 7h10v10H5z")),
  smaller: () => icon(svg("circle", { cx: 8.5, cy: 10.5, r: 5.5 }), line("M12.5 14.5l5 5M6 10.5h5")),
  larger: () => icon(svg("circle", { cx: 8.5, cy: 10.5, r: 5.5 }), line("M12.5 14.5l5 5M6 10.5h5M8.5 8v5")),
  bin: () => icon(line("M3 7h14M8 7V4h4v3M5 7l1 13h8l1-13")),
};
