// The title, progress, playback controls and downloads.

import { call, request, sentence } from "./api.js";
import { button, toolButton } from "./buttons.js";
import { COMMANDS } from "./commands.js";
import { byId, counted, html } from "./dom.js";
import { ICONS } from "./icons.js";
import { player } from "./player.js";
import { enqueue, follow, on, store } from "./store.js";
import { setMuted } from "./synth.js";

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
  await enqueue(() => {}); // so that the last correction is in it
  byId("status").textContent = "Preparing the download…";
  const response = await request("GET", `/${store.id}/download?format=${format}`).finally(showStatus);
  const link = URL.createObjectURL(await response.blob());
  html("a", { href: link, download: `${store.layout.name.replace(/\.[^.]*$/, "")}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(link), 60000);
}

function showStatus() {
  const { layout, survey } = store;
  const facts = [counted(layout.pages, "page"), layout.revision > 0 && "corrections saved"];
  byId("status").textContent = facts.filter(Boolean).join(" · ");
  if (survey.stale || !survey.complete) return;
  const count = survey.doubts.length;
  const next = byId("next").firstChild;
  if (count || layout.state !== "reading")
    next.firstChild.data = count ? `${counted(count, "bar")} to check` : "Nothing to check";
  next.classList.toggle("primary", count > 0);
}

function showProgress() {
  const { state, pages, pages_read: read, error } = store.layout;
  const banner = byId("reading");
  banner.hidden = state === "done";
  if (banner.dataset.shown === (banner.dataset.shown = `${state} ${read}`)) return;
  const act = (label, path, after) =>
    html("button", { onclick: () => call("POST", `/${store.id}/${path}`).then(after) }, label);
  if (state === "reading") {
    const bar = html("progress", { max: pages, value: read || null, "aria-label": "Pages read" });
    banner.replaceChildren(`Reading page ${Math.min(read + 1, pages)} of ${pages}`, bar, act("Stop", "stop"));
  } else if (error) {
    const rest = read < pages ? [` ${read} of ${counted(pages, "page")} read.`, act("Go on", "resume", follow)] : [];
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
    showProgress();
  });
  on("layout survey", showStatus);
  on("survey", showParts);
}
