"use strict";
const [text, resolved, threshold, level, token, statusLine] = "text resolved threshold level token status"
  .split(" ")
  .map((id) => document.getElementById(id));
const frame = document.querySelector("iframe");
let [latest, timer, viewed] = [0, null, ""];

async function post(path, question) {
  const headers = { "Content-Type": "application/json" };
  if (token.value) headers.Authorization = `Bearer ${token.value}`;
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(question) });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

function showResolved({ resolved_text: words, edits, notes = [] }) {
  const pieces = document.createDocumentFragment();
  let position = 0;
  for (const edit of edits) {
    const name = Object.assign(document.createElement("ins"), { textContent: edit.new, title: `was “${edit.old}”` });
    pieces.append(words.slice(position, edit.new_start), name);
    position = edit.new_end;
  }
  resolved.replaceChildren(pieces, words.slice(position));
  statusLine.textContent = [`${edits.length} ${edits.length === 1 ? "edit" : "edits"}`, ...notes].join(" · ");
}

async function update() {
  const [mine, given] = [++latest, text.value];
  const replace = [...document.querySelectorAll("[name=replace]:checked")].map((box) => box.value);
  try {
    const question = { text: given, replace, min_probability: threshold.valueAsNumber, offsets: "utf-16" };
    const record = await (await post("resolve", question)).json();
    const view = given === viewed ? null : await (await post("view", { text: given })).text();
    if (mine !== latest) return; // a later change has overtaken it
    statusLine.className = "";
    showResolved(record);
    if (view) [frame.srcdoc, viewed] = [view, given];
  } catch (error) {
    if (mine !== latest) return;
    [statusLine.className, statusLine.textContent] = ["failed", error.message];
    [resolved.textContent, frame.srcdoc, viewed] = ["", "", ""];
  }
}

function changed() {
  level.value = threshold.valueAsNumber.toFixed(2);
  clearTimeout(timer);
  if (text.value || viewed) timer = setTimeout(update, 150);
}

document.forms[0].addEventListener("input", changed);
document.forms[0].addEventListener("submit", (event) => event.preventDefault());
changed();
