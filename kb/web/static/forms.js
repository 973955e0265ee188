// Sending a blank, with its template if there is one.
import { address, attempt, byId, call } from "./common.js";

const form = byId("new");
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { blank, template, title } = Object.fromEntries(new FormData(form));
  const name = title.trim() || (template.name || blank.name).replace(/\.[^.]*$/, "");
  attempt(async () => {
    const body = new Blob([template, blank]);
    if (body.size > form.dataset.largest) throw new Error(`that is past the limit of ${form.dataset.largest / 1e6} MB`);
    location.assign((await call("PUT", address("/api/form", { name, file: blank.name, split: template.size }), body)).next);
  });
});
