// Above the tools: what is selected and attached to it, why its bar is doubtful, and what else it might be.

import { button } from "./buttons.js";
import { COMMANDS, perform } from "./commands.js";
import { isOffered } from "./corrections.js";
import { describeMark, describeNote } from "./describe.js";
import { byId, counted, html } from "./dom.js";
import { recurrences } from "./recurring.js";
import { deleteMark, deleteSign, signsAt } from "./signs.js";
import { current, focusMusic, on, store } from "./store.js";
import { systems } from "./systems.js";

function attached(at) {
  const chip = (text, run) => {
    const events = {
      onclick: () => perform({ needs: "bar", run }, meant),
      onmousedown: (event) => event.preventDefault(),
    };
    const name = `Delete ${text}`;
    return html("button", { class: "chip", title: name, "aria-label": name, ...events }, text, html("b", {}, "×"));
  };
  const meant = () => current().bar?.id === at.bar.id && current().note?.event_id === at.note?.event_id;
  return [
    ...signsAt(at).map((sign) => chip(sign.text, (now) => deleteSign(now, sign))),
    ...(at.note?.marks ?? []).map((mark) => chip(describeMark(mark), (now) => deleteMark(now, mark))),
  ];
}

function options(at) {
  const { system, bar } = at;
  // A button speaks of the bar as it was shown, however late the last answer comes.
  const meant = () => current().bar?.stamp === bar.stamp;
  const offer = (command, label, attributes) => {
    const key = html("kbd", { "aria-hidden": "true" }, command.key);
    return button(command, { ...attributes, onclick: () => perform(command, meant) }, label, key);
  };
  const suggested = bar.suggestions.map((suggestion, i) => {
    if (!isOffered(at, suggestion)) return null;
    const [show, hide] = [() => systems[system].hint(suggestion), () => systems[system].hint(null)];
    const hints = { onmouseenter: show, onfocus: show, onmouseleave: hide, onblur: hide };
    return offer(COMMANDS[["first", "second", "third"][i]], suggestion.label, hints);
  });
  const accept = bar.doubts.length && offer(COMMANDS.accept, "It is right", { class: "accept" });
  return [...suggested, accept].filter(Boolean);
}

function elsewhere() {
  const count = recurrences().length;
  const key = html("kbd", { "aria-hidden": "true" }, COMMANDS.all.key);
  return count ? [button(COMMANDS.all, {}, `The same in ${counted(count, "other place")}`, key)] : [];
}

function description({ system, bar, note, staff }) {
  if (!bar) {
    const further = store.survey.doubts.length ? ", or press N for the next bar to check" : "";
    return ["", `Choose a note in the scan or in the reading${further}.`];
  }
  const { parts } = store.views.get(system);
  const facts = [
    parts.length > 1 && parts[bar.staves[staff].part].name,
    note && describeNote(note),
    bar.doubts.length && `Check this bar: ${bar.doubts.join("; ")}.`,
  ];
  return [`Bar ${bar.number}`, facts.map((fact) => (fact ? ` · ${fact}` : "")).join("")];
}

let shown;

on("selection view survey recurrences", () => {
  const at = current();
  const { system, bar, note } = at;
  const [place, text] = description(at);
  const content = [
    system,
    place,
    text,
    bar?.stamp,
    bar?.suggestions,
    note?.id,
    bar && signsAt(at),
    recurrences().length,
  ];
  // Drawing the same again would take the focus off a suggestion, and be read out twice.
  if (shown === (shown = JSON.stringify(content))) return;
  if (byId("advice").contains(document.activeElement)) focusMusic(); // its button is about to go
  const doubtful = Boolean(bar?.doubts.length);
  byId("advice").classList.toggle("doubt", doubtful);
  byId("where").replaceChildren(html("strong", {}, place), text);
  byId("attached").replaceChildren(...(bar ? attached(at) : []));
  byId("options").replaceChildren(...(bar ? options(at) : []), ...elsewhere());
});
