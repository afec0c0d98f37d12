"use strict";
const [filter, statusLine, previous, next, clear] = ["filter", "status", "previous", "next", "clear"].map(
  (id) => document.getElementById(id),
);
const invitation = statusLine.textContent;
let followed = null; // {button, section, pieces, mentions, position}

function stopFollowing() {
  if (!followed) return;
  for (const piece of followed.pieces) piece.classList.remove("followed", "current");
  followed.button.removeAttribute("aria-pressed");
  followed.section.classList.remove("following");
  followed = null;
  statusLine.textContent = invitation;
  previous.disabled = next.disabled = clear.disabled = true;
}

// Follow what a button in the list stands for, from the mention that was clicked or else from the first.
function follow(button, clicked) {
  stopFollowing();
  const section = button.closest("section");
  const selector = button.dataset.follow ?? `[data-entity="${button.dataset.entity}"]`;
  const pieces = [...section.querySelectorAll(`mark${selector}`)];
  if (!pieces.length) return;
  const mentions = pieces.filter((piece) => !piece.classList.contains("rest"));
  const start = clicked && pieces.slice(0, pieces.indexOf(clicked) + 1).findLast((piece) => !piece.matches(".rest"));
  followed = { button, section, pieces, mentions, position: 0 };
  for (const piece of pieces) piece.classList.add("followed");
  button.setAttribute("aria-pressed", "true");
  section.classList.add("following");
  previous.disabled = next.disabled = clear.disabled = false;
  if (!button.hidden) makeTabStop(button);
  show(start ? mentions.indexOf(start) : 0, !clicked);
}

function show(position, scroll = true) {
  const { button, mentions } = followed;
  mentions[followed.position].classList.remove("current");
  followed.position = (position + mentions.length) % mentions.length;
  const mention = mentions[followed.position];
  mention.classList.add("current");
  const place = `${button.querySelector(".name").textContent}: ${followed.position + 1} of ${mentions.length}`;
  statusLine.textContent = [place, `“${mention.textContent.slice(0, 60)}”`, mention.title].filter(Boolean).join(" · ");
  if (scroll) mention.scrollIntoView({ block: "center" });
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

document.querySelector("main").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const mark = target.closest("mark");
  if (button) {
    if (button === followed?.button) stopFollowing();
    else follow(button);
  } else if (mark) {
    const selector = mark.dataset.entity ? `[data-entity="${mark.dataset.entity}"]` : '[data-follow=".missed"]';
    follow(mark.closest("section").querySelector(`button${selector}`), mark);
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
  else if (key === "/") filter.focus();
  else return;
  event.preventDefault();
});

filter.addEventListener("input", filterEntities);
previous.addEventListener("click", () => step(-1));
next.addEventListener("click", () => step(1));
clear.addEventListener("click", stopFollowing);
filterEntities();
