// What every page does: calling the server, saying what went wrong, and keeping itself up to date.
const POLL_MS = 600;

export const byId = (id) => document.getElementById(id);
export const asked = (name) => new URLSearchParams(location.search).get(name);

export function address(path, parameters) {
  return `${path}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null))}`;
}

export function say(trouble) {
  byId("trouble").textContent = trouble ?? "";
  byId("trouble").hidden = !trouble;
}

// A body that is not a file goes as JSON. An error has the server's message, and `current` after a conflict.
export async function call(method, url, body) {
  let response;
  try {
    response = await fetch(url, { method, body: body instanceof Blob ? body : JSON.stringify(body) });
  } catch {
    throw new Error("the workbench does not answer; is kb serve running?");
  }
  const isJson = response.headers.get("content-type")?.includes("json");
  const answer = isJson ? await response.json() : { error: await response.text() };
  if (!response.ok) throw Object.assign(new Error(answer.error), { current: answer.current });
  return answer;
}

export const attempt = (work, failure = "That did not work") =>
  work().catch((error) => say(`${failure}: ${error.message}`));

export function place(element, spot) {
  ["left", "top", "width", "height"].forEach((side, at) => (element.style[side] = `${100 * spot[at]}%`));
}

// Calls `moved` with where the pointer was pressed and where it is, in shares of `frame`, until it is lifted.
export function drag(event, frame, moved, ended = () => {}) {
  const shares = ({ clientX, clientY }) => {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((each) => Math.min(1, Math.max(0, each)));
  };
  const start = shares(event);
  const listening = new AbortController();
  const own = (handler) => (each) => each.pointerId === event.pointerId && handler(each);
  const end = own(() => (listening.abort(), ended()));
  addEventListener("pointermove", own((each) => moved(start, shares(each))), { signal: listening.signal });
  ["pointerup", "pointercancel"].forEach((name) => addEventListener(name, end, { signal: listening.signal }));
  event.preventDefault();
  moved(start, start);
}

export const between = ([x, y], [u, v]) => [Math.min(x, u), Math.min(y, v), Math.abs(x - u), Math.abs(y - v)];

let shown, poll, turn = 0;

// Shows the page as the server has it now, without losing the place on it.
export async function refresh() {
  clearTimeout(poll);
  const own = ++turn;
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (own !== turn) return;
  if (!page.getElementById("trouble")) return location.reload();
  const main = page.querySelector("main");
  if (main.innerHTML !== shown) {
    shown = main.innerHTML;
    const focused = document.activeElement.closest("main a, main button")?.textContent;
    document.querySelector("main").replaceWith(main);
    [...main.querySelectorAll("a, button")].find((each) => each.textContent === focused)?.focus({ preventScroll: true });
  }
  watch();
}

function watch() {
  if (document.querySelector("[data-live]")) poll = setTimeout(() => attempt(refresh, "The workbench does not answer"), POLL_MS);
}

addEventListener("click", (event) => {
  const { post, ask, swaps } = event.target.closest("[data-post], [data-swaps]")?.dataset ?? {};
  if (swaps !== undefined && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    history.pushState(null, "", event.target.closest("a").href);
    attempt(refresh);
  } else if (post && (!ask || confirm(ask))) {
    attempt(async () => {
      const { next } = await call("POST", post);
      say(null);
      next ? location.assign(next) : await refresh();
    });
  }
});
addEventListener("popstate", () => document.querySelector("[data-swaps]") && attempt(refresh));
addEventListener("change", ({ target }) => {
  if ("sends" in target.dataset) target.form.submit();
  if ("goes" in target.dataset) {
    const url = new URL(location);
    url.searchParams.set(target.name, target.value);
    location.assign(url);
  }
});

// The token has become a cookie, and need not stay in the history.
if (asked("token")) {
  const url = new URL(location);
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
}
watch();
