// The list of corrections that are not saved.

import { byId, counted, html } from "./dom.js";
import { goTo } from "./moves.js";
import { hold, outbox, release, unsaved } from "./outbox.js";
import { busy, enqueue, inTurn } from "./queue.js";
import { send, sendWaiting } from "./saving.js";
import { load, on } from "./store.js";

async function show({ system, left }) {
  const bar = (await load(system)).bars.findLast((own) => own.area[0] <= left);
  await goTo(system, bar?.bar);
}

function insist(entry) {
  hold(entry, { stamp: entry.newStamp });
  return send(entry);
}

function row(entry) {
  const action = (label, task) => {
    const onclick = () => inTurn(() => outbox.includes(entry) && task(entry));
    return html("button", { onclick, onmousedown: (event) => event.preventDefault() }, label);
  };
  const behind = entry.state === "behind";
  return html(
    "li",
    {},
    html("p", {}, html("strong", {}, entry.label), " – ", entry.reason),
    behind && action("Show", () => void enqueue(() => show(entry))),
    behind && entry.newStamp && action("Make it anyway", insist),
    !behind && action("Try again", entry.state === "waiting" ? sendWaiting : send),
    action("Discard", release),
  );
}

let shown;

on("outbox", () => {
  const entries = unsaved();
  // Drawing the same again would take the focus off a button, and be read out twice.
  if (shown === (shown = JSON.stringify(entries.map(({ tag, reason, newStamp }) => [tag, reason, newStamp])))) return;
  byId("unsaved").hidden = !entries.length;
  byId("unsaved").replaceChildren(
    html("h2", {}, `${counted(entries.length, "correction")} not saved`),
    html("ul", {}, ...entries.map(row)),
  );
});

// What is in the outbox outlasts the page, but a command behind a slow answer has not reached it yet.
addEventListener("beforeunload", (event) => busy() && event.preventDefault());
