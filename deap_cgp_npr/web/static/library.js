// The start screen: every run with its picture, and the trash.

import { $, fillByName, icon, make, write } from "./dom.js";
import { act, say } from "./notices.js";
import { link, refresh } from "./place.js";
import { address, post } from "./server.js";
import { stateInWords } from "./words.js";

const cardOf = (name) => [...$("runs").children].find((each) => each.dataset.name === name);

export const restore = (run) => act("", async () => {
  const restored = await post("restore", { run });
  await refresh();
  cardOf(restored.run)?.firstChild.focus();
}, "restore");

const remove = ({ name, title }) => act("Deleting…", async () => {
  const { run } = await post("delete", { run: name });
  await refresh();
  say(`Deleted ${title}.`, { action: { label: "Undo", work: () => restore(run) } });
}, "delete");

function rename({ name, title }) {
  $("new-title").value = title;
  $("rename-dialog").showModal();
  $("new-title").select();
  $("new-title").form.onsubmit = (event) => {
    event.preventDefault();
    act("", async () => {
      await post("rename", { run: name }, { title: $("new-title").value });
      $("rename-dialog").close();
      await refresh();
    });
  };
}

function makeCard(...deeds) {
  const cover = make("span", { className: "cover" }, make("img", { alt: "", loading: "lazy" }));
  const face = make("a", {}, cover, make("strong"), make("small"), make("small"));
  return make("li", {}, face, make("div", { className: "deeds" }, ...deeds));
}

function drawCard(card, run, deleted) {
  const [cover, title, medium, state] = card.firstChild.children;
  const source = address("cover", { run: run.name, at: run.cover, deleted });
  if (run.cover && cover.firstChild.getAttribute("src") !== source) cover.firstChild.src = source;
  cover.firstChild.hidden = !run.cover;
  write(title, run.title);
  const isMediumNamed = run.style?.toLowerCase().includes(run.medium.toLowerCase());
  write(medium, [!isMediumNamed && run.medium, run.style].filter(Boolean).join(" · "));
  write(state, deleted ? "" : stateInWords(run));
  state.className = run.state;
}

function drawRun(card, run) {
  drawCard(card, run, false);
  card.firstChild.href = link({ run: run.name, picture: run.picture });
  const [renaming, deleting] = card.lastChild.children;
  Object.assign(renaming, { ariaLabel: `Rename ${run.title}`, hidden: run.state === "damaged", onclick: () => rename(run) });
  Object.assign(deleting, { ariaLabel: `Delete ${run.title}`, hidden: run.name === ".", onclick: () => remove(run) });
}

const iconButton = (name, title) => make("button", { className: "icon", title }, icon(name));

export function drawLibrary({ runs, deleted }) {
  $("home").classList.toggle("has-runs", runs.length + deleted.length > 0);
  $("library").hidden = !runs.length;
  $("trash").hidden = !deleted.length;
  fillByName($("runs"), runs, () => makeCard(iconButton("pen", "Rename"), iconButton("bin", "Delete")), drawRun);
  const restoring = ({ name }) => make("button", { onclick: () => restore(name) }, "Bring back");
  fillByName($("deleted"), deleted, (run) => makeCard(restoring(run)), (card, run) => drawCard(card, run, true));
}
