// From keys to commands.

import { COMMANDS, perform, possible } from "./commands.js";
import { byId } from "./dom.js";
import { heldBack, takeHeld, typeInto } from "./typeahead.js";

const NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space" };

function nameOf(event) {
  const key = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  // Which signs and figures need Shift depends on the keyboard.
  const shift = event.shiftKey && (event.key.length > 1 || /\p{L}/u.test(event.key));
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${shift ? "Shift+" : ""}${key}`;
}

// An open menu has all the keys, so that none of them changes the score behind it.
function inMenu(menu, event) {
  const items = [...menu.querySelectorAll("button, input")];
  const at = items.indexOf(document.activeElement);
  const next = { ArrowDown: (at + 1) % items.length, ArrowUp: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
  if (event.key === "Escape") {
    menu.open = false;
    byId("systems").focus();
  } else if (next !== undefined) {
    event.preventDefault();
    menu.open = true;
    items.at(next)?.focus();
  }
}

function obey(event) {
  const name = nameOf(event);
  const command = Object.values(COMMANDS).find(({ key, also }) => name === key || name === also);
  if (!command) return;
  // With no note selected, the arrows still scroll.
  if (possible(command) || !"↑↓".includes(name)) event.preventDefault();
  if (!event.repeat || command.repeats) perform(command);
}

addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.target.closest("dialog")) return;
  if (heldBack(event)) return event.ctrlKey || event.metaKey || event.preventDefault();
  const opening = ["ArrowDown", "ArrowUp"].includes(event.key) && event.target.closest(".menu");
  const menu = document.querySelector(".menu[open]") ?? opening;
  if (menu) return inMenu(menu, event);
  const presses = ["Enter", " "].includes(event.key) && event.target.closest("button, summary, a, input");
  if (!presses && !event.target.closest("input[type=number]")) obey(event);
});

addEventListener("formopen", ({ target: dialog }) => {
  for (const event of typeInto(dialog, takeHeld())) heldBack(event) || obey(event);
});
