// Asking the server.

import { $, guardLeaving } from "./dom.js";

const RETRY_MS = 500;

export class Offline extends Error {}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== false);
  return `/api/${path}?${new URLSearchParams(given)}`;
}

export async function respond(url, options) {
  const response = await fetch(url, options).catch(() => null);
  // A picture may come from the browser's cache, which proves nothing.
  if (!response || !response.headers.get("Cache-Control")?.includes("immutable")) $("offline").hidden = Boolean(response);
  if (!response) throw new Offline("that was not done, since the server did not answer");
  if (response.ok) return response;
  const refusal = await response.json();
  throw Object.assign(new Error(refusal.error), refusal, { status: response.status });
}

export const ask = async (path, query) => (await respond(address(path, query))).json();

export const blobAt = async (url) => (await respond(url)).blob();

const isUp = () => ask("readiness").then(() => true, () => false);
const held = new Set();
export const isHolding = () => held.size > 0;
guardLeaving(isHolding);

// What cannot be delivered is held, and sent in its order when the server is back.
async function deliver(url, options) {
  try {
    return await respond(url, options);
  } catch (error) {
    if (!(error instanceof Offline)) throw error;
  }
  const [earlier, isOwnFault] = [[...held], isUp()];
  const sent = (async () => {
    // Such as a dropped folder, for which no wait would help.
    if (await isOwnFault) throw new Error("that could not be sent; if it was a file, check it and give it again");
    await Promise.allSettled(earlier);
    while (!(await isUp())) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    return respond(url, options);
  })();
  held.add(sent);
  return sent.finally(() => held.delete(sent));
}

function asForm(fields = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) body.append(name, value);
  return { method: "POST", body };
}

// For a file in answer. Nothing is stored, so nothing is held.
export const submit = (path, query, fields) => respond(address(path, query), asForm(fields));

export const post = async (path, query, fields) => (await deliver(address(path, query), asForm(fields))).json();

export async function postJson(path, query, values) {
  const options = { method: "POST", body: JSON.stringify(values), headers: { "Content-Type": "application/json" } };
  return (await deliver(address(path, query), options)).json();
}
