// The title, progress, playback controls and downloads.

import { call, request, sentence } from "./api.js";
import { button, toolButton } from "./buttons.js";
import { COMMANDS } from "./commands.js";
import { confirm } from "./dialog.js";
import { byId, counted, html } from "./dom.js";
import { ICONS } from "./icons.js";
import { outbox } from "./outbox.js";
import { player } from "./player.js";
import { inTurn } from "./queue.js";
import { sendWaiting } from "./saving.js";
import { on, refresh, store } from "./store.js";
import { setMuted } from "./synth.js";
import { unsaved } from "./unsaved.js";

const FORMATS = [
  ["musicxml", "MusicXML", "For MuseScore, Dorico, Sibelius or Finale"],
  ["mid", "MIDI", "For sequencers and players"],
  ["mei", "MEI", "For scholarly editions"],
  ["json", "Graph", "Every symbol with its place, as JSON"],
  ["notula", "Saved reading", "To go on correcting on another computer"],
];

async function download(format) {
  byId("downloads").parentElement.open = false;
  byId("systems").focus();
  await inTurn(sendWaiting); // so that the last correction is in it
  const question = `The download will lack ${counted(unsaved().length, "correction")} that could not be saved.`;
  if (unsaved().length && !(await confirm(question, "Download anyway"))) return;
  byId("status").textContent = "Preparing the download…";
  const response = await request("GET", `/${store.id}/download?format=${format}`).finally(showStatus);
  const link = URL.createObjectURL(await response.blob());
  html("a", { href: link, download: `${store.layout.name.replace(/\.[^.]*$/, "")}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(link), 60000);
}

function savingStatus() {
  if (unsaved().length) return `${counted(unsaved().length, "correction")} not saved`;
  if (outbox.length) return "saving…";
  if (store.trouble) return "not connected";
  return store.layout.revision > 0 && "corrections saved";
}

function pagesStatus() {
  const { state, pages, systems } = store.layout;
  const withMusic = new Set(systems.map((system) => system.page)).size;
  if (state === "reading" || withMusic === pages) return counted(pages, "page");
  return `music from ${withMusic} of ${counted(pages, "page")}`;
}

// No bar is doubtful, which is not to say that all is well.
function withoutDoubts({ warnings, pages_read: read, pages, error }) {
  if (warnings.length) return `See ${counted(warnings.length, "warning")}`;
  return error || read < pages ? "Not all was read" : "Nothing to check";
}

function showStatus() {
  const { layout, survey } = store;
  if (!layout) return;
  const facts = [savingStatus(), pagesStatus()];
  byId("status").classList.toggle("failed", unsaved().length > 0);
  byId("status").textContent = facts.filter(Boolean).join(" · ");
  if (survey.stale || !survey.complete) return;
  const count = survey.doubts.length;
  const next = byId("next").firstChild;
  if (count || layout.state !== "reading")
    next.firstChild.data = count ? `${counted(count, "bar")} to check` : withoutDoubts(layout);
  next.classList.toggle("primary", count > 0);
}

function showProgress() {
  const { state, pages, pages_read: read, error } = store.layout;
  const banner = byId("reading");
  const trouble = unsaved().length ? null : store.trouble; // their list says it already
  banner.hidden = !trouble && (state === "done" || Boolean(store.trouble));
  if (banner.dataset.shown === (banner.dataset.shown = `${state} ${read} ${trouble}`)) return;
  const act = (label, path) =>
    html("button", { onclick: () => call("POST", `/${store.id}/${path}`).then(() => inTurn(refresh)) }, label);
  if (trouble) {
    banner.replaceChildren(trouble);
  } else if (state === "reading") {
    const bar = html("progress", { max: pages, value: read || null, "aria-label": "Pages read" });
    banner.replaceChildren(`Reading page ${Math.min(read + 1, pages)} of ${pages}`, bar, act("Stop", "stop"));
  } else if (error) {
    const rest = read < pages ? [` ${read} of ${counted(pages, "page")} read.`, act("Go on", "resume")] : [];
    banner.replaceChildren(sentence(error), ...rest);
  }
}

function showParts() {
  const list = byId("parts");
  if (list.dataset.shown === (list.dataset.shown = JSON.stringify(store.survey.parts))) return;
  const box = (part) =>
    html("input", { type: "checkbox", checked: true, onchange: (event) => setMuted(part, !event.target.checked) });
  list.replaceChildren(
    ...store.survey.parts.map((name, part) => html("label", {}, box(part), name || `Part ${part + 1}`)),
  );
  store.survey.parts.forEach((_, part) => setMuted(part, false));
}

export function buildHeader() {
  const play = toolButton(COMMANDS.play);
  byId("history").append(toolButton(COMMANDS.zoom), toolButton(COMMANDS.undo), toolButton(COMMANDS.redo));
  byId("transport").append(play);
  byId("next").append(button(COMMANDS.next, {}, "Next to check", html("kbd", { "aria-hidden": "true" }, "N")));
  byId("help").append(toolButton(COMMANDS.help));
  for (const [format, name, use] of FORMATS) {
    byId("downloads").append(
      html("button", { class: "quiet", onclick: () => download(format) }, name, html("small", {}, use)),
    );
  }
  byId("tempo").addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && byId("systems").focus());
  player.onchange = (playing) => play.replaceChildren(ICONS[playing ? "stop" : "play"]());
  addEventListener("click", (event) => {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  });
  on("layout", () => {
    byId("title").textContent = store.layout.title || store.layout.name;
    document.title = `${byId("title").textContent} – Notula`;
  });
  on("layout outbox trouble", () => store.layout && showProgress());
  on("layout survey outbox trouble", showStatus);
  on("survey", showParts);
}
