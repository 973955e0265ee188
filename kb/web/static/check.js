// One entry at a time. The next is shown only once the knowledge base has the last one.
import { address, asked, attempt, byId, call, place, say } from "./common.js";

const FEW_LEFT = 20;
const PRELOADED = 4;
const batch = asked("batch");
const input = byId("text");
const picture = (key) => address("/picture", { batch, key });
const trail = []; // the entries that have been shown, in order
const changes = []; // for undoing: each entry as it was
let at = 0; // in the trail; past its end when nothing is left
let ahead = [];
let left = 0;
let isBusy = false;
let loading = null;

async function load() {
  const passed = trail.filter((entry) => entry.flagged && !entry.checked).length;
  const { entries, summary } = await call("GET", address("/api/queue", { batch, passed }));
  const seen = new Set(trail.map((entry) => entry.key));
  ahead = entries.filter((entry) => !seen.has(entry.key));
  return summary;
}

const draftKey = (entry) => `draft-${entry.key}`;

function about(entry) {
  const where = entry.name ?? (entry.added ? "added by a person" : `line ${entry.line}, column ${entry.column}`);
  const page = entry.file + (entry.page_number > 1 ? `, page ${entry.page_number}` : "");
  if (entry.checked) return `${page}: ${where}. ✓ Checked${entry.is_number ? "" : ", as no number"}.`;
  return `${page}: ${where}. ${Math.floor(100 * entry.confidence)}% sure${entry.problem ? `; it ${entry.problem}` : ""}.`;
}

function show(remember = "pushState") {
  const entry = trail[at];
  byId("checking").hidden = !entry;
  byId("done").hidden = Boolean(entry);
  byId("reason").hidden = true;
  byId("left").textContent = `${left.toLocaleString("en")} left to check.`;
  if (remember) history[remember](null, "", address("/check", { batch, entry: entry?.key }));
  if (!entry) {
    byId("done").firstElementChild.textContent = left ? "Only those that you skipped are left" : "Nothing is left to check";
    return;
  }
  byId("crop").src = picture(entry.key);
  byId("about").textContent = about(entry);
  byId("place").href = address("/sheet", { batch, key: entry.page });
  const [page, spot] = byId("place").children;
  page.src = picture(entry.page);
  place(spot, entry.spot);
  byId("second").disabled = entry.second == null;
  byId("second").firstElementChild.textContent = entry.second == null ? "No second reading" : `Second: ${entry.second || "empty"}`;
  input.value = sessionStorage.getItem(draftKey(entry)) ?? entry.text;
  input.focus({ preventScroll: true });
  input.select();
  ahead.slice(0, PRELOADED).forEach((next) => [next.key, next.page].forEach((key) => (new Image().src = picture(key))));
}

async function forward() {
  if (at + 1 >= trail.length) {
    if (!ahead.length) await (loading ?? load());
    if (ahead.length) trail.push(ahead.shift());
    if (ahead.length < FEW_LEFT) loading ??= load().catch(() => {}).finally(() => (loading = null));
  }
  at = Math.min(at + 1, trail.length);
  show();
}

function update(position, entry) {
  const isOpen = (each) => Number(each.flagged && !each.checked);
  left += isOpen(entry) - isOpen(trail[position]);
  trail[position] = entry;
}

async function store(position, { text, is_number, checked }) {
  const { key, version } = trail[position];
  byId("saved").textContent = "";
  try {
    update(position, await call("POST", address("/api/correct", { batch, key, version }), { text, is_number, checked }));
  } catch (error) {
    if (!error.current) throw error;
    update(position, error.current);
    const now = error.current.is_number ? `“${error.current.text}”` : "no number";
    throw new Error(`${error.message}, and is now ${now}. Do it again to replace that.`);
  }
  sessionStorage.removeItem(draftKey(trail[position]));
  say(null);
}

async function save(text, isNumber = true) {
  if (!trail[at]) return;
  const before = trail[at];
  sessionStorage.setItem(draftKey(before), (input.value = text));
  await store(at, { text, is_number: isNumber, checked: true });
  changes.push([at, before]);
  byId("saved").textContent = isNumber ? `✓ Saved “${trail[at].text}”.` : "✓ Saved as no number.";
  return forward;
}

const ACTIONS = {
  accept: () => save(input.value),
  second: async () => trail[at]?.second != null && save(trail[at].second),
  refuse: () => save(input.value, false),
  skip: async () => forward,
  async back() {
    at = Math.max(0, at - 1);
    show();
  },
  async undo() {
    if (!changes.length) return;
    await store(...changes.at(-1));
    [at] = changes.pop();
    byId("saved").textContent = "✓ Undone.";
    show();
  },
  async why() {
    if (!trail[at]) return;
    byId("reason").hidden = !byId("reason").hidden;
    // Setting `src` would add a step to the history.
    byId("reason").contentWindow.location.replace(address("/why", { batch, key: trail[at].key }));
    byId("reason").scrollIntoView({ block: "nearest" });
    input.focus({ preventScroll: true });
  },
};

// A key that comes before the next entry is shown was not meant for it.
async function act(name) {
  if (isBusy) return;
  input.readOnly = isBusy = true;
  const then = await attempt(ACTIONS[name], "Not saved");
  if (then) await attempt(then, "The next number could not be fetched");
  input.readOnly = isBusy = false;
}

const WITH_ALT = { KeyS: "second", KeyX: "refuse", KeyZ: "undo", KeyW: "why" };
const ALONE = { ArrowUp: "back", ArrowDown: "skip" };
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  const name = event.altKey ? WITH_ALT[event.code] : ALONE[event.key];
  if (name) event.preventDefault(), act(name);
});
byId("answer").addEventListener("submit", (event) => (event.preventDefault(), act("accept")));
Object.keys(ACTIONS).forEach((name) => byId(name)?.addEventListener("click", () => act(name)));
addEventListener("popstate", () => {
  const key = asked("entry");
  at = key ? trail.findIndex((entry) => entry.key === key) : trail.length;
  at < 0 ? location.reload() : show(null);
});

attempt(async () => {
  if (asked("entry")) trail.push(await call("GET", address("/api/entry", { batch, key: asked("entry") })));
  left = (await load()).to_check;
  if (!trail.length && ahead.length) trail.push(ahead.shift());
  show("replaceState");
});
