// What is wrong beyond single bars, such as a page that is not in the score. It stays above the music.

import { sentence } from "./api.js";
import { COMMANDS, perform } from "./commands.js";
import { byId, counted, html } from "./dom.js";
import { toPlace } from "./moves.js";
import { enqueue } from "./queue.js";
import { allWarnings, on, store } from "./store.js";

const FOLDED_BELOW = 700; // pixels of a window's width or height; there the music needs the room

// The words of a warning about the frame, and the command that settles it.
const TOOLS = [
  [/belong to/, "staff"],
  [/\bclef\b/, "clef"],
  [/\bkey\b/, "key"],
  [/\bending\b/, "ending"],
  [/\bmetres?\b/, "metre"],
];

function row(warning) {
  const { kind, message, page } = warning;
  const line = Number(/line (\d+) of page/.exec(message)?.[1] ?? 1);
  const show = () => enqueue(() => toPlace({ ...warning, line }));
  const link = (label, onclick) => html("button", { class: "link", onclick }, label);
  const tool = kind === "unsure_frame" && COMMANDS[TOOLS.find(([words]) => words.test(message))?.[1]];
  const links = [link("Show", show), tool && link("Correct", () => (show(), perform(tool)))];
  return html("li", {}, sentence(message), ...(store.layout.systems.some((own) => own.page === page) ? links : []));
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
