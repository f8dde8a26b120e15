// Saying what is happening, and what went wrong.

import { $, write } from "./dom.js";
import { ask, Offline } from "./server.js";

const READINESS_MS = 600;
const FIRST_TIME = " Getting the brushes ready, which takes up to a minute the first time.";
const tasks = [];
const pending = new Set();
let isCompiling = false;

export const sentence = (text) => (/^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text).replace(/(?<![.…])$/, ".");

// An open dialog covers all that is outside it.
function raise() {
  const host = document.querySelector("dialog[open]") ?? document.body;
  if ($("notices").parentElement !== host) host.append($("notices"));
}
document.addEventListener("close", raise, true);

export function say(text, { failure = false, action } = {}) {
  raise();
  $("message").hidden = !text;
  $("message").classList.toggle("failure", failure);
  $("message").firstChild.textContent = text;
  Object.assign($("message-action"), { hidden: !action, textContent: action?.label ?? "", onclick: action?.work });
  if (action) $("message-action").focus();
}
$("message-close").onclick = () => say("");

export function complain(error) {
  if (!(error instanceof Offline)) say(sentence(error.message), { failure: true });
}

function drawTasks() {
  raise();
  $("working").hidden = !tasks.length;
  write($("working"), tasks.length ? tasks.at(-1).words + (isCompiling ? FIRST_TIME : "") : "");
}

setInterval(async () => {
  isCompiling = tasks.length > 0 && (await ask("readiness").catch(() => ({}))).compiling;
  drawTasks();
}, READINESS_MS);

// Shows the words while the work goes on, once it has taken `patience` milliseconds.
export async function during(words, work, patience = 0) {
  const task = { words };
  const timer = setTimeout(() => tasks.push(task) && drawTasks(), patience);
  try {
    return await work();
  } finally {
    clearTimeout(timer);
    if (tasks.includes(task)) tasks.splice(tasks.indexOf(task), 1);
    drawTasks();
  }
}

// Does what the user set off. While work of the same `group` goes on, another click does nothing.
export async function act(words, work, group) {
  if (pending.has(group)) return;
  if (group) pending.add(group);
  say("");
  try {
    await (words ? during(words, work) : work());
  } catch (error) {
    complain(error);
  } finally {
    pending.delete(group);
  }
}
