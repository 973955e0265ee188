// The report's data, and the pieces that its lists and views are made of.
const byId = (id) => document.getElementById(id);
const packed = Uint8Array.from(atob(byId("data").textContent), (char) => char.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const { labels, classes, types, portraits, isWorded, membersAt } = await new Response(unpacked).json();
const byKey = (items) => new Map(items.map((item) => [item.key, item]));
const classByKey = byKey(classes);
const typeByKey = byKey(types);

const percent = (share, decimals = 0) => `${(100 * share).toFixed(decimals)}%`;
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const bestFirst = (items, merit) => [...items].sort((a, b) => merit(b) - merit(a));
const clarity = (each) => each.rates[each.home] - 4 * each.alarms;
const gap = (first, second) => (each) => each.rates[first] - each.rates[second];

// Children that are strings become text, so a label is never read as markup.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}
const note = (...text) => element("span", { class: "note" }, ...text);
const link = (to, ...children) => element("a", { href: `#${to}` }, ...children);
const labelLink = (label) => link(`label/${label}`, labels[label]);
const scrolling = (table) => element("div", { class: "scrolls" }, table);

// `svg` holds numbers and our own markup only.
function picture(svg, attributes = {}) {
  const holder = element("span", attributes);
  holder.innerHTML = svg || '<span class="glyph unseen">not seen</span>';
  return holder;
}

function classLine(each, facts) {
  facts ??= `${each.speaks ? "speaks for" : "commonest in"} ${labels[each.home]}: hits ${percent(each.rates[each.home])}, `
    + `false alarms ${percent(each.alarms, 1)}, vote ${each.votes[each.home]}`;
  const text = element("span", {}, element("span", { class: "sentence" }, each.english), note(facts));
  return element("a", { class: "line", href: `#class/${each.key}` }, picture(each.picture), text);
}

function typeTile(type, facts, svg) {
  const served = type.labels.map((label) => labels[label]).join(", ");
  facts ??= counted(type.uses, "class", "classes") + (served && `, mainly for ${served}`);
  return element("a", { class: "type", href: `#type/${type.key}` }, picture(svg ?? type.picture), type.name, note(facts));
}

// Thousands of pictures would slow the page down, so a list grows when asked to.
function growing(items, draw, step, holder, frame = holder) {
  const more = element("button", { class: "more" });
  let shown = 0;
  const grow = () => {
    holder.append(...items.slice(shown, (shown += step)).map((item) => draw(item)));
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    more.hidden = shown >= items.length;
  };
  more.addEventListener("click", grow);
  grow();
  return element("div", {}, items.length ? frame : note("None."), more);
}
const classList = (items, draw = classLine) => growing(items, draw, 12, element("div", { class: "cards lines" }));
const typeList = (items, draw = typeTile, step = 24) => growing(items, draw, step, element("div", { class: "tiles types" }));
