// Bringing files in. The server puts them in order and says what it cannot read, as the command does.

import { call } from "./api.js";
import { ask, choice } from "./dialog.js";
import { byId, counted, html, notify } from "./dom.js";

const isDocument = (file) => /\.(pdf|zip|cbz|notula)$/i.test(file.name); // server.py has the same list
const isSaved = (file) => /\.notula$/i.test(file.name);

// The files of each score. Pictures are pages of one, but two PDFs may well be two pieces.
async function scoresAmong(files) {
  const pictures = files.filter((file) => !isDocument(file));
  const apart = [...files.filter(isDocument).map((file) => [file]), pictures].filter((group) => group.length);
  if (apart.length < 2 || files.some(isSaved)) return apart;
  const ways = [`${apart.length} separate scores`, "one score, in the order of their names"];
  const answer = await ask(`Read ${counted(files.length, "file")}`, [choice("As", "together", ways, 0)], "Read");
  if (!answer) return [];
  return answer.together === "1" ? [files] : apart;
}

async function add(files) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  const title = byId("drop-title");
  const before = title.textContent;
  title.textContent = `Opening ${files.length > 1 ? counted(files.length, "file") : files[0].name}…`;
  if (byId("home").hidden) notify(title.textContent);
  try {
    return (await call("POST", "?order=name", form)).id;
  } finally {
    title.textContent = before;
  }
}

async function upload(files) {
  const groups = await scoresAmong(files);
  const [added, refusals] = [[], []];
  for (const group of groups) {
    try {
      added.push(await add(group));
    } catch (error) {
      refusals.push(error.message);
    }
  }
  if (groups.length === 1 && refusals.length) return notify(refusals[0]);
  const lines = refusals.map((refusal) => html("p", {}, refusal));
  if (lines.length) await ask("Not read", lines, null);
  if (!added.length) return;
  const hash = groups.length === 1 ? `#${added[0]}` : "";
  if (location.hash === hash) location.reload();
  else location.hash = hash;
}

export function acceptDrops() {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      const folder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
      if (folder) notify("A folder cannot be dropped. Drop the files in it, or a zip of it.");
      else upload([...event.dataTransfer.files]);
    });
  }
  byId("files").addEventListener("change", ({ target }) => {
    upload([...target.files]).finally(() => (target.value = ""));
  });
}
