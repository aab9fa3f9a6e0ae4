// What is wrong beyond single bars, such as a page that is not in the score. It stays above the music.

import { sentence } from "./api.js";
import { byId, counted, html } from "./dom.js";
import { toPlace } from "./moves.js";
import { enqueue } from "./queue.js";
import { allWarnings, on, store } from "./store.js";

const FOLDED_BELOW = 700; // pixels of a window's width or height; there the music needs the room

function row(warning) {
  const isThere = store.layout.systems.some(({ page }) => page === warning.page);
  const onclick = () => enqueue(() => toPlace(warning));
  const link = isThere && html("button", { class: "link", onclick }, "Show");
  return html("li", {}, sentence(warning.message), " ", link);
}

let shown;

byId("warnings").open = Math.min(innerWidth, 1.4 * innerHeight) >= FOLDED_BELOW;

on("layout survey", () => {
  const warnings = allWarnings();
  if (shown === (shown = JSON.stringify([warnings, store.layout.systems.at(-1)?.page]))) return;
  byId("warnings").hidden = !warnings.length;
  byId("warnings").replaceChildren(
    html("summary", {}, counted(warnings.length, "warning")),
    html("ul", {}, ...warnings.map(row)),
  );
});
