// The tools, and above them what is selected, why its bar is doubtful and what else it might be.

import { button, toolButton } from "./buttons.js";
import { COMMANDS, perform } from "./commands.js";
import { describeNote } from "./describe.js";
import { byId, html } from "./dom.js";
import { current, on, store } from "./store.js";
import { systems } from "./systems.js";

const TOOLS = {
  Pitch: "up down sharp flat natural doubleSharp doubleFlat",
  Length: "whole half quarter eighth 16th 32nd dot length tie",
  Note: "tuplet grace voice syllable remove",
  Add: "addNote addRest addHead",
  Bar: "split join barline",
  Signature: "clef key metre",
};

for (const [name, commands] of Object.entries(TOOLS)) {
  const buttons = commands.split(" ").map((command) => toolButton(COMMANDS[command]));
  byId("tools").append(
    html("section", { role: "group", "aria-label": name }, html("small", {}, name), html("div", {}, ...buttons)),
  );
}

function options(system, bar) {
  // A button speaks of the bar as it was shown, however late the last answer comes.
  const meant = () => current().bar?.stamp === bar.stamp;
  const offer = (command, label, attributes) => {
    const key = html("kbd", { "aria-hidden": "true" }, command.key);
    return button(command, { ...attributes, onclick: () => perform(command, meant) }, label, key);
  };
  const suggested = bar.suggestions.map((suggestion, i) => {
    const [show, hide] = [() => systems[system].hint(suggestion), () => systems[system].hint(null)];
    const hints = { onmouseenter: show, onfocus: show, onmouseleave: hide, onblur: hide };
    return offer(COMMANDS[["first", "second", "third"][i]], suggestion.label, hints);
  });
  return [...suggested, offer(COMMANDS.accept, "It is right", {})];
}

let shown;

on("selection view survey", () => {
  const { system, bar, note } = current();
  const doubtful = Boolean(bar?.doubts.length);
  const further = store.survey.doubts.length ? ", or press N for the next bar to check" : "";
  const [place, text] = !bar
    ? ["", `Click a note in the scan or in the reading${further}.`]
    : [
        `Bar ${bar.number}`,
        (note ? ` · ${describeNote(note)}` : "") + (doubtful ? ` · Check this bar: ${bar.doubts.join("; ")}.` : ""),
      ];
  // Drawing the same again would take the focus off a suggestion, and be read out twice.
  if (shown === (shown = JSON.stringify([system, place, text, bar?.stamp, bar?.suggestions]))) return;
  byId("advice").classList.toggle("doubt", doubtful);
  byId("where").replaceChildren(html("strong", {}, place), text);
  byId("options").replaceChildren(...(doubtful ? options(system, bar) : []));
});
