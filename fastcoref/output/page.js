"use strict";
const [filter, statusLine, previous, next, clear] = ["filter", "status", "previous", "next", "clear"].map(
  (id) => document.getElementById(id),
);
const invitation = statusLine.textContent;
let followed = null; // {button, section, name, pieces, mentions, position}

function stopFollowing() {
  if (!followed) return;
  for (const piece of followed.pieces) piece.classList.remove("followed", "current");
  followed.button.removeAttribute("aria-pressed");
  followed.section.classList.remove("following");
  followed = null;
  statusLine.textContent = invitation;
  previous.disabled = next.disabled = clear.disabled = true;
}

// What a button stands for: its name, a selector for what to light up, and the element to step through.
function subjectOf(button) {
  const { follow, entity, lines, to } = button.dataset;
  if (lines === undefined) {
    const selector = follow ? `mark${follow}` : `mark[data-entity="${entity}"], q[data-speaker="${entity}"]`;
    return [button.querySelector(".name").textContent, selector, "mark"];
  }
  const selector = `q[data-speaker="${lines}"]${to === undefined ? "" : `[data-to="${to}"]`}`;
  return [button.title || button.getAttribute("aria-label"), selector, "q"];
}

function buttonOf(element, entity) {
  return element.closest("section").querySelector(`nav [data-entity="${entity}"]`);
}

// Follow what a button stands for, from the mention that was clicked or else from the first.
function follow(button, clicked) {
  stopFollowing();
  const section = button.closest("section");
  const [name, selector, element] = subjectOf(button);
  const pieces = [...section.querySelectorAll(selector)];
  const mentions = pieces.filter((piece) => piece.matches(`${element}:not(.rest)`));
  if (!mentions.length) return;
  const start =
    clicked && pieces.slice(0, pieces.indexOf(clicked) + 1).findLast((piece) => piece.matches(`${element}:not(.rest)`));
  followed = { button, section, name, pieces, mentions, position: 0 };
  for (const piece of pieces) piece.classList.add("followed");
  button.setAttribute("aria-pressed", "true");
  section.classList.add("following");
  previous.disabled = next.disabled = clear.disabled = false;
  if (!button.hidden && button.closest("nav")) makeTabStop(button);
  show(start ? mentions.indexOf(start) : 0, !clicked);
}

function show(position, scroll = true) {
  const { name, mentions } = followed;
  mentions[followed.position].classList.remove("current");
  followed.position = (position + mentions.length) % mentions.length;
  const mention = mentions[followed.position];
  mention.classList.add("current");
  const place = `${name}: ${followed.position + 1} of ${mentions.length}`;
  statusLine.textContent = [place, `“${mention.textContent.slice(0, 60)}”`, mention.title].filter(Boolean).join(" · ");
  if (scroll) mention.scrollIntoView({ block: "center" });
}

// A click on a character's strip goes to their first mention from that point of the text on.
function followFrom(button, position) {
  follow(button);
  const blocks = [...followed.section.querySelectorAll("article > div")];
  const block = blocks.findLast((each) => (each.dataset.start ?? 0) <= position);
  show(followed.mentions.findIndex((mark) => block.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING));
}

function step(by) {
  if (followed) show(followed.position + by);
}

// A novel has thousands of entities, so each list is one stop for Tab, and arrows move within it.
function makeTabStop(button) {
  button.closest("nav").querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  button.tabIndex = 0;
}

function moveInList(button, key) {
  const shown = [...button.closest("nav").querySelectorAll("button:not([hidden])")];
  const here = shown.indexOf(button);
  const target = shown[{ ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: shown.length - 1 }[key]];
  if (target) {
    makeTabStop(target);
    target.focus();
  }
}

function filterEntities() {
  const wanted = filter.value.trim().toLowerCase();
  for (const list of document.querySelectorAll("nav")) {
    for (const button of list.querySelectorAll("button")) {
      const words = `${button.children[0].textContent} ${button.children[1].textContent}`; // its name and type
      button.hidden = !words.toLowerCase().includes(wanted);
      button.tabIndex = -1;
    }
    for (const block of list.querySelectorAll("div")) block.hidden = !block.querySelector("button:not([hidden])");
    list.querySelector("button:not([hidden])")?.setAttribute("tabindex", "0");
  }
}

document.querySelector("main").addEventListener("click", ({ target, clientX }) => {
  const [row, strip, mark, line] = ["[data-character]", "svg", "mark", "q[data-speaker]"].map((s) => target.closest(s));
  const button = row && !target.dataset.lines ? buttonOf(row, row.dataset.character) : target.closest("button");
  if (strip) {
    const { left, width } = strip.getBoundingClientRect();
    followFrom(button, (strip.closest("aside").dataset.length * Math.max(clientX - left, 0)) / width);
  } else if (button) {
    if (button === followed?.button) stopFollowing();
    else follow(button);
  } else if (mark) {
    const selector = mark.dataset.entity ? `[data-entity="${mark.dataset.entity}"]` : '[data-follow=".missed"]';
    follow(mark.closest("section").querySelector(`button${selector}`), mark);
  } else if (line && getSelection().isCollapsed) {
    const lines = line.closest("section").querySelector(`.cast [data-lines="${line.dataset.speaker}"]`);
    if (lines) follow(lines, line);
  }
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target === filter) {
    if (key !== "Enter" && key !== "ArrowDown") return;
    document.querySelector("nav button:not([hidden])")?.focus();
  } else if (target.closest?.("nav button") && ["ArrowDown", "ArrowUp", "Home", "End"].includes(key)) {
    moveInList(target, key);
  } else if (key === "n" || key === "p") step(key === "n" ? 1 : -1);
  else if (key === "Escape") stopFollowing();
  else if (key === "c") (followed?.section ?? document).querySelector("aside")?.scrollIntoView();
  else if (key === "/") filter.focus();
  else return;
  event.preventDefault();
});

filter.addEventListener("input", filterEntities);
previous.addEventListener("click", () => step(-1));
next.addEventListener("click", () => step(1));
clear.addEventListener("click", stopFollowing);
filterEntities();
