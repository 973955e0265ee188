// Moving, adding, deleting, naming and typing the fields of a form.
import { address, asked, attempt, between, byId, call, drag, place, say } from "./common.js";

const SMALLEST = 8; // pixels of the blank
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [blank, panel] = [byId("blank"), byId("field")];
let { fields, size, version } = JSON.parse(blank.dataset.form);
const spots = new Map();
let chosen = null;
let isSaved = true;

const inPixels = (shares) => shares.map((share, at) => Math.round(share * size[at % 2]));

function draw(field) {
  const spot = spots.get(field);
  place(spot, field.box.map((value, at) => value / size[at % 2]));
  spot.firstChild.textContent = `${field.name} · ${field.type ?? "text"}`;
}

function changed(field) {
  if (field) draw(field);
  isSaved = false;
  byId("saved").textContent = "Not saved yet";
}

function choose(field) {
  chosen = field;
  spots.forEach((spot, each) => spot.classList.toggle("current", each === field));
  panel.hidden = !field;
  for (const input of field ? panel.querySelectorAll("[name]") : []) {
    const value = field[input.name] ?? (input.name === "type" ? "text" : "");
    if (input.type === "checkbox") input.checked = Boolean(value);
    else input.value = Array.isArray(value) ? value.join("; ") : input.name === "type" ? value.toLowerCase() : value;
  }
}

function move(field, box, by) {
  field.box = box.map((value, at) => (at > 1 ? value : Math.min(size[at] - box[at + 2], Math.max(0, value + by[at]))));
  changed(field);
}

function add(field) {
  const spot = Object.assign(document.createElement("button"), { className: "spot" });
  spot.append(document.createElement("span"), document.createElement("i"));
  spots.set(field, spot);
  spot.addEventListener("focus", () => choose(field));
  spot.addEventListener("keydown", (event) => {
    if (event.key === "Delete") remove();
    if (STEPS[event.key]) event.preventDefault(), move(field, field.box, STEPS[event.key]);
  });
  spot.addEventListener("pointerdown", (event) => {
    event.stopPropagation();
    spot.focus({ preventScroll: true });
    const [box, isCorner] = [field.box, event.target === spot.lastChild];
    drag(event, blank, (start, now) => {
      if (now === start) return;
      if (!isCorner) return move(field, box, inPixels(now.map((share, at) => share - start[at])));
      field.box = [box[0], box[1], ...inPixels(now).map((end, at) => Math.max(SMALLEST, end - box[at]))];
      changed(field);
    });
  });
  blank.append(spot);
  draw(field);
}

function remove() {
  spots.get(chosen).remove();
  spots.delete(chosen);
  choose(null);
  changed();
}

blank.addEventListener("pointerdown", (event) => {
  const names = new Set([...spots.keys()].map((each) => each.name));
  let number = names.size + 1;
  while (names.has(`field_${number}`)) number++;
  const field = { name: `field_${number}`, box: [0, 0, 0, 0], type: "text" };
  add(field);
  choose(null);
  drag(event, blank, (start, now) => ((field.box = inPixels(between(start, now))), draw(field)), () => {
    if (Math.min(field.box[2], field.box[3]) < SMALLEST) return spots.get(field).remove(), spots.delete(field);
    choose(field);
    move(field, field.box, [0, 0]);
    panel.elements.name.select();
  });
});

const PARSED = {
  cells: Number,
  choices: (text) => text.split(";").map((each) => each.trim()).filter(Boolean),
  min: numberOrText,
  max: numberOrText,
};
function numberOrText(text) {
  return /^-?\d+(\.\d+)?$/.test(text) && !["date", "time"].includes(chosen.type) ? Number(text) : text;
}

panel.addEventListener("input", ({ target }) => {
  const value = target.type === "checkbox" ? target.checked : target.value;
  if (value || target.name === "name") chosen[target.name] = PARSED[target.name]?.(value) ?? value;
  else delete chosen[target.name];
  changed(chosen);
});
panel.addEventListener("submit", (event) => event.preventDefault());
byId("remove").addEventListener("click", remove);

async function save() {
  try {
    ({ version } = await call("POST", address("/api/form/save", { name: asked("name"), version }), { fields: [...spots.keys()] }));
  } catch (error) {
    if (!error.current) throw error;
    ({ version } = error.current);
    throw new Error(`${error.message}. Save again to replace that, or reload to see it.`);
  }
  isSaved = true;
  say(null);
  byId("saved").textContent = "✓ Saved";
}

byId("save").addEventListener("click", () => attempt(save, "Not saved"));
document.querySelectorAll("[data-saves]").forEach((link) => link.addEventListener("click", (event) => {
  if (isSaved) return;
  event.preventDefault();
  attempt(() => save().then(() => link.click()), "Not saved");
}));
addEventListener("beforeunload", (event) => isSaved || event.preventDefault());
fields.forEach(add);
