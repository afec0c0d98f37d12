"use strict";
const STEP = 200; // entities that the list shows at a time
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const entities = new Map(data.shown.map((entity) => [entity.id, entity]));
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const searched = data.shown.map((entity) => folded([entity.name, ...entity.names.map(([name]) => name)].join("\n")));
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
let matches = [];

// Strings become text nodes, so nothing from a document is ever read as markup.
function element(tag, children, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const small = (text) => element("small", [text]);
const link = (entity, more = []) => element("a", [element("span", [entity.name]), ...more], { href: `#${entity.id}` });
const section = (title, items, className = "") =>
  items.length ? [element("h2", [title]), element("ul", items.map((item) => element("li", item)), { className })] : [];

function showMore() {
  const list = byId("list");
  const next = matches.slice(list.children.length, list.children.length + STEP);
  list.append(...next.map((each) => element("li", [link(each, [small(`${each.type} · ${each.mentions.toLocaleString("en")}`)])])));
  byId("more").hidden = list.children.length === matches.length;
  markCurrent();
}

function markCurrent() {
  for (const each of byId("list").querySelectorAll("a")) {
    each.ariaCurrent = each.hash === (location.hash || `#${data.shown[0].id}`) ? "true" : null;
  }
}

function search() {
  const words = folded(byId("search").value).split(/\s+/);
  const type = byId("type").value;
  matches = data.shown.filter((each, row) => (!type || each.type === type) && words.every((word) => searched[row].includes(word)));
  const whole = `${data.entities.toLocaleString("en")} entities in ${count(data.documents, "document")}`;
  const held = data.shown.length < data.entities ? `; this page has the ${data.shown.length.toLocaleString("en")} most mentioned` : "";
  byId("status").textContent = (matches.length < data.shown.length ? `${matches.length.toLocaleString("en")} of ` : "") + whole + held;
  byId("list").replaceChildren();
  showMore();
}

function place([name, mentions, probability, contexts]) {
  const doubt = probability < 0.8 ? `, ${Math.round(100 * probability)}% sure` : "";
  const lines = contexts.map(([before, text, after]) => element("div", [before, element("mark", [text]), after]));
  return [element("h3", [name, " ", small(count(mentions, "mention") + doubt)]), ...lines];
}

function show() {
  const entity = entities.get(Number(location.hash.slice(1))) ?? data.shown[0];
  if (!entity) return byId("entity").replaceChildren("No named entities were found.");
  const company = entity.with.filter(([id]) => entities.has(id));
  const some = entity.places.length < entity.documents ? `, in the first ${count(entity.places.length, "document")}` : "";
  byId("entity").replaceChildren(
    element("h1", [entity.name]),
    small(`${entity.type} · ${count(entity.mentions, "mention")} in ${count(entity.documents, "document")} · id ${entity.id}`),
    ...section("Names", entity.names.map(([name, times]) => [name, " ", small(String(times))]), "inline"),
    ...section("Appears with", company.map(([id, times]) => [link(entities.get(id)), " ", small(String(times))]), "inline"),
    ...section("Said", entity.said.map(([name, text]) => [text, " ", small(name)])),
    ...section(`Mentions${some}`, entity.places.map(place)),
  );
  byId("entity").scrollTop = 0;
  markCurrent();
}

byId("type").append(...[...new Set(data.shown.map((each) => each.type))].filter(Boolean).sort().map((type) => new Option(type)));
byId("search").addEventListener("input", search);
byId("type").addEventListener("change", search);
byId("more").addEventListener("click", showMore);
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  } else if (event.key === "Enter" && event.target === byId("search") && matches.length) {
    location.hash = matches[0].id;
  }
});
search();
show();
