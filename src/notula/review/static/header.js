// The title, the progress, and the buttons beside them.

import { call, sentence } from "./api.js";
import { button, toolButton } from "./buttons.js";
import { COMMANDS } from "./commands.js";
import { byId, counted, html } from "./dom.js";
import { buildDownloads } from "./downloads.js";
import { ICONS } from "./icons.js";
import { outbox, unsaved } from "./outbox.js";
import { player } from "./player.js";
import { buildPractice } from "./practice.js";
import { inTurn } from "./queue.js";
import { allWarnings, on, refresh, store } from "./store.js";

let downloads = 0; // being prepared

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
function withoutDoubts({ pages_read: read, pages, error }) {
  const warnings = allWarnings();
  if (warnings.length) return `See ${counted(warnings.length, "warning")}`;
  return error || read < pages ? "Not all was read" : "Nothing to check";
}

function showStatus() {
  const { layout, survey } = store;
  if (!layout) return;
  const facts = [savingStatus(), downloads ? "preparing the download…" : pagesStatus()];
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
  const { state, pages, pages_read: read, error, imported, systems } = store.layout;
  const isEmpty = state !== "reading" && !systems.length;
  byId("score").classList.toggle("empty", isEmpty);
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
    const onwards = imported ? " A saved reading does not hold the scan of the others." : act("Go on", "resume");
    const rest = read < pages ? [` ${read} of ${counted(pages, "page")} read.`, onwards] : [];
    const back = isEmpty ? [html("a", { class: "button", href: "/" }, "Choose another file")] : [];
    banner.replaceChildren(sentence(error), ...rest, ...back);
  }
}

export function buildHeader() {
  const play = toolButton(COMMANDS.play);
  byId("history").append(toolButton(COMMANDS.undo), toolButton(COMMANDS.redo));
  byId("zoom").append(toolButton(COMMANDS.smaller), toolButton(COMMANDS.larger));
  byId("transport").append(play);
  byId("next").append(button(COMMANDS.next, {}, "Next to check", html("kbd", { "aria-hidden": "true" }, "N")));
  byId("help").append(toolButton(COMMANDS.help));
  const arrange = button(COMMANDS.arrange, {}, "Transpose");
  byId("arrange").append(arrange);
  buildDownloads();
  buildPractice();
  player.onchange = (playing) => play.replaceChildren(ICONS[playing ? "stop" : "play"]());
  addEventListener("click", (event) => {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = event.composedPath().includes(menu);
  });
  on("layout", () => {
    byId("title").textContent = store.layout.title || store.layout.name;
    document.title = `${byId("title").textContent} – Notula`;
  });
  on("layout outbox trouble", () => store.layout && showProgress());
  on("layout survey outbox trouble", showStatus);
  on("arranging", () => (arrange.textContent = store.arranging ? "Back to the scan" : "Transpose"));
  on("downloading", (begins) => {
    downloads += begins ? 1 : -1;
    showStatus();
  });
}
