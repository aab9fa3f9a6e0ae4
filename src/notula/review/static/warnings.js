// What is wrong beyond single bars, such as a page that is not in the score. It stays above the music.

import { sentence } from "./api.js";
import { COMMANDS, perform } from "./commands.js";
import { byId, counted, html } from "./dom.js";
import { toPlace } from "./moves.js";
import { enqueue } from "./queue.js";
import { correct } from "./saving.js";
import { allWarnings, current, load, on, store } from "./store.js";

const FOLDED_BELOW = 700; // pixels of a window's width or height; there the music needs the room

// The words of a warning, and the command that settles it.
const TOOLS = [
  [/sound together/, "system"],
  [/belong to/, "staff"],
  [/transpositions|lies too/, "part"],
  [/\bclef\b/, "clef"],
  [/\bkey\b/, "key"],
  [/\bending\b/, "ending"],
  [/\bsegno\b/, "leap"],
  [/\brepeat\b/, "barline"],
  [/\bmetres?\b/, "metre"],
  [/bar numbers/, "longRest"],
];
const TOOL_OF_KIND = { unread_music: "system", unread_text: "syllable" };

// Any bar will do, since the correction is to the whole score.
async function dismiss({ message }) {
  const { system = 0, bar, note, staff = 0 } = current();
  const view = await load(system);
  const at = { system, revision: view.revision, bar: bar ?? view.bars[0], note, staff };
  await correct(at, { action: "dismiss", message });
}

function row(warning) {
  const { kind, message } = warning;
  const page = warning.page ?? store.layout.systems[0]?.page;
  const line = Number(/line (\d+) of page/.exec(message)?.[1] ?? 1);
  const show = () => enqueue(() => toPlace({ ...warning, page, line }));
  const link = (label, onclick) => html("button", { class: "link", onclick }, label);
  const named = kind === "unsure_frame" ? TOOLS.find(([words]) => words.test(message))?.[1] : TOOL_OF_KIND[kind];
  const links = [link("Show", show), named && link("Correct", () => (show(), perform(COMMANDS[named])))];
  return html(
    "li",
    {},
    sentence(message),
    ...(store.layout.systems.some((own) => own.page === page) ? links : []),
    store.layout.systems.length > 0 && link("Settled", () => enqueue(() => dismiss(warning))),
  );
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
