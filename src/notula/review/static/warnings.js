// What is wrong beyond single bars, such as a page that is not in the score. It stays above the music.

import { sentence } from "./api.js";
import { byId, counted, html } from "./dom.js";
import { on, store } from "./store.js";

let shown;

on("layout", () => {
  const { warnings } = store.layout;
  if (shown === (shown = JSON.stringify(warnings))) return;
  byId("warnings").hidden = !warnings.length;
  byId("warnings").replaceChildren(
    html("summary", {}, counted(warnings.length, "warning")),
    html("ul", {}, ...warnings.map(({ message }) => html("li", {}, sentence(message)))),
  );
});
