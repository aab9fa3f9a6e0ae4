// Bringing files in, and the list of scores.

import { call } from "./api.js";
import { ask } from "./dialog.js";
import { byId, counted, html, notify } from "./dom.js";

async function upload(files) {
  if (!files.length) return;
  const form = new FormData();
  for (const file of files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })))
    form.append("file", file);
  const title = byId("drop-title");
  const before = title.textContent;
  title.textContent = `Opening ${files.length > 1 ? counted(files.length, "file") : files[0].name}…`;
  if (byId("home").hidden) notify(title.textContent);
  try {
    location.hash = (await call("POST", "", form)).id;
  } finally {
    title.textContent = before;
    byId("files").value = "";
  }
}

export function acceptDrops() {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") upload([...event.dataTransfer.files]);
    });
  }
  byId("files").addEventListener("change", (event) => upload([...event.target.files]));
}

async function remove(score) {
  if (!(await ask(`Remove ${score.name} and its corrections?`, [], "Remove"))) return;
  await call("DELETE", `/${score.id}`);
  await showHome();
}

export async function showHome() {
  byId("home").hidden = false;
  const scores = await call("GET", "");
  byId("library").hidden = !scores.length;
  const row = (score) => {
    const pages = counted(score.pages, "page");
    const extent = score.state === "failed" ? "could not be read" : `${score.pages_read} of ${pages}`;
    return html(
      "li",
      {},
      html("a", { href: `#${score.id}` }, score.name),
      score.state === "done" ? pages : extent,
      html("button", { class: "quiet", "aria-label": `Remove ${score.name}`, onclick: () => remove(score) }, "Remove"),
    );
  };
  byId("scores").replaceChildren(...scores.map(row));
}
