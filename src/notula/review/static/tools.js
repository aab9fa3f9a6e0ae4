// The tools, on a few shelves. One shelf is out at a time, with those of its tools that fit the selection.

import { toolButton } from "./buttons.js";
import { COMMANDS, possible } from "./commands.js";
import { byId, html } from "./dom.js";
import { current, on } from "./store.js";

// Commas part the groups of a shelf.
const SHELVES = {
  Note: "up down octaveUp octaveDown, sharp flat natural doubleSharp doubleFlat, whole half quarter eighth 16th 32nd dot length, tie beam tuplet grace voice head, remove",
  Add: "addNote addRest addHead, addNoteBefore addRestBefore",
  Signs: "syllable chord, span marks tremolo bend dynamic words, unsign",
  Bar: "clef key metre, split join barline, ending leap longRest",
  Score: "heading part staff system, loopFrom loopTo",
};

const shelves = new Map();
let chosen = "Note";

function shelf(name, groups) {
  const tools = new Map();
  const tool = (command) => tools.set(command, toolButton(COMMANDS[command])).get(command);
  const rows = groups.split(", ").map((group) => html("div", {}, ...group.split(" ").map(tool)));
  const events = { onclick: () => show((chosen = name)), onmousedown: (event) => event.preventDefault() };
  const tab = html("button", { class: "quiet", "aria-label": `${name} tools`, "data-repeats": true, ...events }, name);
  shelves.set(name, { tab, tools, element: html("section", { role: "group", "aria-label": name }, ...rows) });
}

function show() {
  const { bar, note, staff } = current();
  const forABar = bar?.notes.some((own) => own.staff === staff) ? "Bar" : "Add";
  const out = chosen === "Note" && bar && !note ? forABar : chosen;
  for (const [name, { tab, tools, element }] of shelves) {
    tab.setAttribute("aria-pressed", name === out);
    element.hidden = name !== out;
    // With nothing selected they all show, greyed, so that the page does not jump at the first click.
    for (const [command, button] of tools) button.hidden = Boolean(bar) && !possible(COMMANDS[command]);
  }
}

for (const [name, groups] of Object.entries(SHELVES)) shelf(name, groups);
const moves = ["left", "right", "jump"].map((command) => toolButton(COMMANDS[command]));
const all = [...shelves.values()];
byId("tools").append(
  html(
    "nav",
    { "aria-label": "Moving and shelves" },
    html("div", {}, ...moves),
    html("div", {}, ...all.map(({ tab }) => tab)),
  ),
  ...all.map(({ element }) => element),
);
show();
on("selection view", show);
