// A page for each label, class, part type and pair of labels. The address names it, so Back works.
const SHOWN_APART = 8;
const title = (...text) => element("h2", { tabindex: -1 }, ...text);
const heading = (...text) => element("h3", {}, ...text);
const fold = (each) =>
  element("details", {}, element("summary", {}, "Key and Cypher"), element("pre", {}, `// ${each.key}\n${each.cypher}`));

function byLabel(rows) {
  const row = ([name, values]) =>
    element("tr", {}, element("th", { scope: "row" }, name), ...values.map((value) => element("td", {}, value)));
  return scrolling(element("table", { class: "heat" }, headings([...labels.keys()]), ...Object.entries(rows).map(row)));
}

function labelView(label) {
  if (!Object.hasOwn(labels, label)) return null;
  const own = classes.filter((each) => each.speaks && each.home === Number(label));
  const serving = bestFirst(types.filter((type) => type.served[label]), particular(label));
  const tile = (type) => typeTile(type, `in ${type.served[label]} of its classes`, type.members[label]);
  const way = ([key, svg]) => {
    const each = classByKey.get(key);
    const sentence = element("p", {}, link(`class/${key}`, each.english), " ", note(`hits ${percent(each.rates[label])}`));
    return element("div", { class: "way" }, picture(svg, { class: "tiles" }), sentence);
  };
  return [
    title(`Label ${labels[label]}`),
    element("div", { class: "halves" }, ...portraits[label].map(way)),
    ...(isWorded ? [heading("The parts that serve it"), typeList(serving, tile, 16)] : []),
    heading(`The classes that speak for it (${own.length.toLocaleString("en")})`),
    classList(bestFirst(own, clarity)),
  ];
}

function classView(key) {
  const each = classByKey.get(key);
  if (!each) return null;
  const tile = (type) => typeTile(type, null, type.members[each.home]);
  const examples = portraits.flat().find(([portraying]) => portraying === key)?.[1];
  return [
    title(each.english),
    picture(examples || each.picture, { class: "tiles large" }),
    membersAt ? element("p", {}, element("a", { href: `${membersAt}&class=${key}` }, "Its real members")) : "",
    ...(each.types.length ? [heading("Its parts"), typeList(each.types.map((type) => typeByKey.get(type)), tile)] : []),
    heading("By label"),
    byLabel({ hits: each.rates.map((rate) => percent(rate)), vote: each.votes }),
    fold(each),
  ];
}

function typeView(key) {
  const type = typeByKey.get(key);
  if (!type) return null;
  const tile = (label) => element("a", { class: "type", href: `#label/${label}` },
    picture(type.members[label]), element("b", {}, labels[label]), note(`${percent(type.rates[label])} have it`));
  return [
    title(`Part type: ${type.name}`),
    heading("The labels that have it most often"),
    typeList(bestFirst(Object.keys(type.members), (label) => type.rates[label]), tile),
    heading("The labels that use it"),
    byLabel({ classes: type.served, "have it": type.rates.map((rate) => percent(rate)) }),
    fold(type),
    heading(`The classes that use it (${type.uses.toLocaleString("en")})`),
    classList(bestFirst(classes.filter((each) => each.types.includes(key)), clarity)),
  ];
}

function pairView(...pair) {
  if (pair.length !== 2 || !pair.every((label) => Object.hasOwn(labels, label))) return null;
  const side = (first, second) => {
    const merit = gap(first, second);
    const best = (items) => bestFirst(items.filter((each) => merit(each) > 0), merit).slice(0, SHOWN_APART);
    const facts = (each) => `${percent(each.rates[first])} of ${labels[first]}, ${percent(each.rates[second])} of ${labels[second]}`;
    return element("div", {},
      heading(labelLink(first), " and not ", labelLink(second)),
      isWorded ? typeList(best(types), (type) => typeTile(type, facts(type), type.members[first])) : "",
      classList(best(classes), (each) => classLine(each, facts(each))));
  };
  const [a, b] = pair;
  return [title(`What tells ${labels[a]} from ${labels[b]}`), element("div", { class: "halves" }, side(a, b), side(b, a))];
}

const VIEWS = new Map([["label", labelView], ["class", classView], ["type", typeView], ["pair", pairView]]);
const places = new Map(); // how far down each page was left
let shownHash = location.hash;

function route() {
  places.set(shownHash, scrollY);
  const [name, ...keys] = location.hash.slice(1).split("/");
  const view = VIEWS.get(name)?.(...keys);
  byId("view").replaceChildren(...(view ?? []));
  byId("view").hidden = !view;
  byId("overview").hidden = Boolean(view);
  view?.[0].focus({ preventScroll: true });
  if (location.hash !== shownHash && places.has(location.hash)) scrollTo(0, places.get(location.hash));
  else if (view) scrollTo(0, 0);
  else byId(name)?.scrollIntoView();
  shownHash = location.hash;
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
// In a notebook's frame, following the link itself would load the notebook.
addEventListener("click", (event) => {
  const to = event.target.closest("a")?.getAttribute("href");
  if (!to?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  places.delete(to);
  const from = scrollY;
  if (to === location.hash) return route();
  location.hash = to;
  scrollTo(0, from); // so that `route` remembers the place that was left
});
route();
