// Adding a number that was missed. With no box drawn, it belongs to the page as a whole.
import { address, asked, attempt, between, byId, call, drag, place } from "./common.js";

const SMALLEST = 0.005;
const WHOLE = [0, 0, 1, 1];
const [sheet, form] = [byId("sheet"), byId("adding")];
const box = sheet.lastElementChild;
let spot = WHOLE;

sheet.addEventListener("pointerdown", (event) => {
  if (!form || event.target.closest("a")) return;
  box.hidden = false;
  drag(event, sheet, (start, now) => place(box, (spot = between(start, now))), () => {
    box.hidden = Math.min(spot[2], spot[3]) < SMALLEST;
    if (box.hidden) spot = WHOLE;
    else form.elements[0].focus();
  });
});
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(async () => {
    await call("POST", address("/api/add", { batch: asked("batch"), key: asked("key") }), { spot, text: form.elements[0].value });
    form.reset();
    location.reload();
  }, "Not saved");
});
