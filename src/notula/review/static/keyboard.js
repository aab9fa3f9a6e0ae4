// From keys to commands.

import { COMMANDS, perform, possible } from "./commands.js";
import { focusMusic, store } from "./store.js";
import { heldBack, takeHeld, typeInto } from "./typeahead.js";

const NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space" };

function nameOf(event) {
  const key = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  if (event.getModifierState("AltGraph")) return key; // as many keyboards need for brackets
  // Which signs and figures need Shift depends on the keyboard.
  const shift = event.shiftKey && (event.key.length > 1 || /\p{L}/u.test(event.key));
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${shift ? "Shift+" : ""}${key}`;
}

const takesSpace = (event) => event.target.closest("button, summary, a, input[type=checkbox]");

// An open menu has all the keys but Space, so that none of them changes the score behind it.
function inMenu(menu, event) {
  const items = [...menu.querySelectorAll("button, input")];
  const at = items.indexOf(document.activeElement);
  const next = { ArrowDown: (at + 1) % items.length, ArrowUp: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
  const isNumber = event.target.matches("input[type=number]");
  if (event.key === "Escape" || (event.key === "Enter" && isNumber)) {
    menu.open = false;
    focusMusic();
  } else if (event.key === " " && !takesSpace(event)) {
    if (isNumber) focusMusic(); // which enters the number
    obey(event);
  } else if (next !== undefined && !isNumber) {
    event.preventDefault();
    menu.open = true;
    items.at(next)?.focus();
  }
}

function obey(event) {
  const name = nameOf(event);
  const leaves = store.arranging && name === "Escape" && COMMANDS.arrange;
  const command = leaves || Object.values(COMMANDS).find(({ key, also }) => name === key || name === also);
  if (!command || (store.arranging && !command.anywhere)) return;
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
  const chooses = event.target.closest("select") && event.key !== "Escape" && !event.ctrlKey && !event.metaKey;
  if (!presses && !chooses) obey(event);
});

addEventListener("formopen", ({ target: dialog }) => {
  for (const event of typeInto(dialog, takeHeld())) heldBack(event) || obey(event);
});
