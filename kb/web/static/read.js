// Sending files. Reading starts with the first, and the batch's page opens after the last.
import { address, attempt, byId, call } from "./common.js";
import "./draw.js";

const AT_ONCE = 3;
const PAINT_MS = 300;
const settings = byId("settings");
const [largest, most] = [settings.dataset.largest, settings.dataset.most].map(Number);
let waiting = [];
let isSending = false;

async function send(found) {
  const files = found.filter(([name]) => !name.split("/").some((part) => part.startsWith(".")));
  if (isSending) throw new Error("other files are still being sent");
  if (!files.length) throw new Error("there are no files in it");
  if (files.length > most) throw new Error(`${files.length} files are past the limit of ${most}`);
  const { batch: typed, model, form } = Object.fromEntries(new FormData(settings));
  const batch = typed.trim() || new Date().toLocaleString("sv");
  const [bar, words] = byId("sending").children;
  let sent = 0;
  let painted = 0;
  const sender = async () => {
    for (let next; (next = waiting.shift()); ) {
      const [name, file] = next;
      const url = address("/api/file", { batch, model, name, size: file.size });
      await call("PUT", url, file.size > largest ? new Blob() : file);
      // Painting for each of many small files would take time from reading them.
      if (++sent > 1 && performance.now() - painted < PAINT_MS) continue;
      painted = performance.now();
      bar.value = sent / files.length;
      words.textContent = `Sent ${sent} of ${files.length}`;
    }
  };
  // Dropping the files again after a failure then adds to the same batch.
  settings.elements.batch.value = batch;
  waiting = files.toSorted(([a], [b]) => a.localeCompare(b));
  bar.value = 0;
  byId("sending").hidden = !(isSending = true);
  try {
    await call("POST", address("/api/begin", { batch, form }));
    await Promise.all(Array.from({ length: AT_ONCE }, sender));
    await call("POST", address(sent < files.length ? "/api/cancel" : "/api/resume", { batch }));
  } finally {
    waiting = [];
    byId("sending").hidden = !(isSending = false);
  }
  location.assign(address("/batch", { batch }));
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...both) => entry.file(...both))]];
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((...both) => reader.readEntries(...both))).length; ) {
    for (const each of some) found.push(...(await filesIn(each)));
  }
  return found;
}

const FAILURE = "Not all files were sent";
for (const input of [byId("files"), byId("folder")]) {
  input.addEventListener("change", () => {
    const files = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
    input.value = "";
    attempt(() => send(files), FAILURE);
  });
}
addEventListener("dragover", (event) => (event.preventDefault(), byId("drop").classList.add("over")));
addEventListener("dragleave", () => byId("drop").classList.remove("over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  byId("drop").classList.remove("over");
  const found = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesIn(entry) : [[file.name, file]];
  });
  attempt(async () => send((await Promise.all(found)).flat()), FAILURE);
});
byId("stop").addEventListener("click", () => (waiting = []));
settings.addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => isSending && event.preventDefault());
