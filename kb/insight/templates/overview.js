// The lists and matrices of the first page.
const PARTS_A_LABEL = 3;
const MOST_LABELS_APART = 30; // the matrix has a picture for each pair
const ORDERS = {
  clearest: clarity,
  hits: (each) => each.rates[each.home],
  alarms: (each) => -each.alarms,
  vote: (each) => each.votes[each.home],
};

function searched(input, items, text) {
  const words = byId(input).value.toLowerCase().split(/\s+/);
  return items.filter((item) => words.every((word) => text(item).toLowerCase().includes(word)));
}

function showTypes() {
  byId("type-list").replaceChildren(typeList(searched("type-search", types, (type) => `${type.key} ${type.name}`)));
}

function showClasses() {
  const label = byId("label").value;
  const own = classes.filter((each) => !label || each.home === Number(label));
  const found = searched("search", own, (each) => `${each.key} ${each.english}`);
  byId("class-list").replaceChildren(classList(bestFirst(found, ORDERS[byId("order").value])));
}

const headings = (shown) =>
  element("tr", {}, element("td", {}), ...shown.map((label) => element("th", { scope: "col" }, labelLink(label))));

// Many classes for the label, and a large share of all that use the type.
const particular = (label) => (type) => type.served[label] ** 2 / (type.uses || 1);

function showServes() {
  const leading = new Set(labels.flatMap((_, label) => bestFirst(types, particular(label)).slice(0, PARTS_A_LABEL)));
  const row = (type) => {
    const most = Math.max(1, ...type.served);
    const drawing = picture(type.members[type.labels[0]] ?? type.picture);
    const name = element("a", { class: "line", href: `#type/${type.key}` }, drawing, type.name);
    const cell = (count) => element("td", { style: `background: rgb(0 114 178 / ${0.55 * (count / most) ** 2})` }, count || "");
    return element("tr", {}, element("th", { scope: "row" }, name), ...type.served.map(cell));
  };
  const table = element("table", { class: "heat serves" }, headings([...labels.keys()]));
  byId("serves-matrix").append(growing([...new Set([...leading, ...types])], row, leading.size, table, scrolling(table)));
}

function showApart() {
  const shown = [...labels.keys()].slice(0, MOST_LABELS_APART);
  const rivals = isWorded ? types : classes;
  const cell = (first, second) => {
    const merit = gap(first, second);
    const best = rivals.reduce((a, b) => (merit(b) > merit(a) ? b : a), rivals[0]);
    if (!best || merit(best) <= 0) return element("td", {});
    const title = `${labels[first]} and not ${labels[second]}: ${best.name ?? best.english}`;
    const drawing = picture(best.members?.[first] ?? best.picture);
    return element("td", {}, element("a", { href: `#pair/${first}/${second}`, title, "aria-label": title }, drawing, note(best.name ?? "")));
  };
  const rows = shown.map((first) =>
    element("tr", {}, element("th", { scope: "row" }, labelLink(first)), ...shown.map((second) => cell(first, second))));
  byId("apart-matrix").append(scrolling(element("table", { class: "apart" }, headings(shown), ...rows)));
  if (shown.length < labels.length) byId("apart-matrix").append(note(`These are the first ${shown.length} labels.`));
}

if (isWorded) {
  byId("type-search").addEventListener("input", showTypes);
  showTypes();
  showServes();
}
["search", "label", "order"].forEach((id) => byId(id).addEventListener("input", showClasses));
showApart();
showClasses();
