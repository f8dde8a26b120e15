// The start screen: every run with its picture, and the trash.

import { act } from "./actions.js";
import { $, fillByName, icon, make, write } from "./dom.js";
import { isSaid, say } from "./notices.js";
import { link, refresh } from "./place.js";
import { address, post } from "./server.js";
import { stateInWords } from "./words.js";

const cardOf = (name) => [...$("runs").children].find((each) => each.dataset.name === name);

export const restore = (run) => act("", async () => {
  const restored = await post("restore", { run });
  await refresh();
  cardOf(restored.run)?.firstChild.focus();
}, { lane: "library", once: `restore ${run}` });

// Runs that are deleted in a row share one Undo.
let undoable = [];
const UNDO = { label: "Undo", work: () => undoable.forEach(({ run }) => restore(run)) };

function remove({ name, title }) {
  if (!isSaid(UNDO)) undoable = [];
  act("Deleting…", async () => {
    undoable.push({ title, ...(await post("delete", { run: name })) });
    say(`Deleted ${new Intl.ListFormat("en-GB").format(undoable.map((each) => each.title))}.`, { action: UNDO, topic: UNDO });
    $("message-action").focus();
    await refresh();
  }, { lane: "library", once: `delete ${name}` });
}

function rename({ name, title }) {
  $("new-title").value = title;
  $("rename-dialog").showModal();
  $("new-title").select();
  $("new-title").form.onsubmit = (event) => {
    event.preventDefault();
    const fields = { title: $("new-title").value };
    act("Renaming…", async () => {
      await post("rename", { run: name }, fields);
      // By now the dialog may be open for another run.
      if ($("new-title").value === fields.title) $("rename-dialog").close();
      await refresh();
    }, { lane: "library" });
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
