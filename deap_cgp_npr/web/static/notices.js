// Saying what is happening, and what went wrong.

import { $, guardLeaving, write } from "./dom.js";
import { ask, Offline } from "./server.js";

const READINESS_MS = 600;
const FIRST_TIME = "Getting the brushes ready, which takes up to a minute the first time.";
const UNREAD_MS = 1000;
const tasks = [];
const said = new Map();
let queued = 0;
let isCompiling = false;

export const sentence = (text) => (/^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text).replace(/(?<![.…])$/, ".");

// An open dialog covers all that is outside it.
function raise() {
  const host = document.querySelector("dialog[open]") ?? document.body;
  if ($("notices").parentElement !== host) host.append($("notices"));
}
document.addEventListener("close", raise, true);

function drawMessage() {
  const lines = [...said.values()];
  const action = lines.findLast((each) => each.action)?.action;
  raise();
  $("message").hidden = !lines.length;
  $("message").classList.toggle("failure", lines.some((each) => each.failure));
  write($("message").firstChild, lines.map((each) => each.text).join(" "));
  Object.assign($("message-action"), { hidden: !action, textContent: action?.label ?? "" });
  $("message-action").onclick = () => {
    action.work();
    dismiss();
  };
}

// Adds to the message, since several things may be going on. It replaces only what was said on its `topic`.
export function say(text, { failure = false, action, topic = text } = {}) {
  said.set(topic, { text, failure, action, at: Date.now() });
  drawMessage();
}

export const isSaid = (topic) => said.has(topic);

function dismiss() {
  said.clear();
  drawMessage();
}
$("message-close").onclick = dismiss;

// The user has moved on, though not from a failure that has only just appeared.
export function hush() {
  for (const [topic, { failure, at }] of said) if (!failure || Date.now() > at + UNREAD_MS) said.delete(topic);
  drawMessage();
}

export const refuse = (error) => say(sentence(error.message), { failure: true });

// For what the page does unasked, and tries again when the server is back.
export function complain(error) {
  if (!(error instanceof Offline)) refuse(error);
}

function drawTasks() {
  raise();
  const words = [tasks.at(-1)?.words, queued && `${queued} more in line.`, tasks.length && isCompiling && FIRST_TIME].filter(Boolean);
  $("working").hidden = !words.length;
  write($("working"), words.join(" "));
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

export async function whileWaiting(turn) {
  queued += 1;
  drawTasks();
  await turn;
  queued -= 1;
  drawTasks();
}

guardLeaving(() => queued > 0);
