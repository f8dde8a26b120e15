// Asking the server.

import { $ } from "./dom.js";

export class Offline extends Error {}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== false);
  return `/api/${path}?${new URLSearchParams(given)}`;
}

export async function respond(url, options) {
  const response = await fetch(url, options).catch(() => null);
  // A picture may come from the browser's cache, which proves nothing.
  if (!response || !response.headers.get("Cache-Control")?.includes("immutable")) $("offline").hidden = Boolean(response);
  if (!response) throw new Offline();
  if (response.ok) return response;
  const refusal = await response.json();
  throw Object.assign(new Error(refusal.error), refusal, { status: response.status });
}

export const ask = async (path, query) => (await respond(address(path, query))).json();

export const blobAt = async (url) => (await respond(url)).blob();

export function submit(path, query, fields = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) body.append(name, value);
  return respond(address(path, query), { method: "POST", body });
}

export const post = async (...given) => (await submit(...given)).json();

export async function postJson(path, query, values) {
  const options = { method: "POST", body: JSON.stringify(values), headers: { "Content-Type": "application/json" } };
  return (await respond(address(path, query), options)).json();
}
