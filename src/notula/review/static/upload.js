// Bringing files in. The server puts them in order and says what it cannot read, as the command does.

import { call } from "./api.js";
import { ask, choice } from "./dialog.js";
import { byId, counted, html, notify } from "./dom.js";

const UNSEEN = /^(\.|__MACOSX$|Thumbs\.db$|desktop\.ini$)/i;
const isDocument = (file) => /\.(pdf|zip|cbz|notula)$/i.test(file.name); // server.py has the same list
const isSaved = (file) => /\.notula$/i.test(file.name);

// The files of each score. The pictures of a folder are pages of one, but two PDFs may well be two pieces.
async function scoresAmong(files) {
  const pictures = files.filter((file) => !isDocument(file));
  const folders = [...new Set(pictures.map((file) => file.folder))];
  const together = folders.map((folder) => pictures.filter((file) => file.folder === folder));
  const apart = [...files.filter(isDocument).map((file) => [file]), ...together];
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

async function upload(files, leftOut = []) {
  const groups = await scoresAmong(files);
  const added = [];
  const refusals = leftOut.length ? [`Neither pictures nor PDFs: ${leftOut.map(({ name }) => name).join(", ")}`] : [];
  for (const group of groups) {
    try {
      added.push(await add(group));
    } catch (error) {
      refusals.push(error.message);
    }
  }
  if (groups.length === 1 && !added.length && !leftOut.length) return notify(refusals[0]);
  const lines = refusals.map((refusal) => html("p", {}, refusal));
  if (lines.length) await ask("Not read", lines, null);
  if (!added.length) return;
  const hash = groups.length === 1 ? `#${added[0]}` : "";
  if (location.hash === hash) location.reload();
  else location.hash = hash;
}

// A folder's files, with those of the folders in it. What systems leave there unseen is passed over.
async function filesIn(entry, folder) {
  const promised = (ask) => new Promise(ask);
  if (entry.isFile) return [Object.assign(await promised(entry.file.bind(entry)), { folder })];
  const [reader, files] = [entry.createReader(), []];
  for (let batch; (batch = await promised(reader.readEntries.bind(reader))).length;)
    for (const own of batch.filter(({ name }) => !UNSEEN.test(name)))
      files.push(...(await filesIn(own, entry.fullPath)));
  return files;
}

async function uploadFolders(entries) {
  const files = (await Promise.all(entries.map((entry) => filesIn(entry)))).flat();
  const isOther = (file) => file.folder && file.type && !file.type.startsWith("image/") && !isDocument(file);
  if (!files.length) notify("That folder has no files.");
  else
    await upload(
      files.filter((file) => !isOther(file)),
      files.filter(isOther),
    );
}

export function acceptDrops() {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
      if (entries.some((entry) => entry.isDirectory)) uploadFolders(entries);
      else upload([...event.dataTransfer.files]);
    });
  }
  byId("files").addEventListener("change", ({ target }) => {
    upload([...target.files]).finally(() => (target.value = ""));
  });
}
