// Small helpers for the document. Text only ever goes in as text.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function makeSvg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const icon = (name) => makeSvg("svg", {}, makeSvg("use", { href: `#i-${name}` }));

// Writing the same text again would undo a selection, and have a screen reader say it again.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Shows the server's value, unless the user has typed another that the server has not answered yet.
export function mirror(input, value) {
  if (input.sent || input.value !== (input.mirrored ?? input.value)) return;
  input.value = value;
  input.mirrored = input.value;
}

// Gives each new value to `send`, and holds it in the field until that is through.
export function onValue(input, send) {
  input.onchange = async () => {
    const sent = (input.sent = { value: input.value });
    await send(sent.value);
    if (input.sent === sent) Object.assign(input, { sent: null, mirrored: sent.value });
  };
  return input;
}

// Has the browser ask before the page is closed or reloaded, while that would lose something.
export function guardLeaving(wouldLose) {
  addEventListener("beforeunload", (event) => void (wouldLose() && event.preventDefault()));
}

// Keeps each item's element from one drawing to the next, and with it the keyboard's focus.
export function fillByName(container, items, create, update) {
  const old = new Map([...container.children].map((each) => [each.dataset.name, each]));
  for (const [name, each] of old) if (!items.some((item) => item.name === name)) each.remove();
  items.forEach((item, place) => {
    const element = old.get(item.name) ?? create(item);
    element.dataset.name = item.name;
    if (container.children[place] !== element) container.insertBefore(element, container.children[place] ?? null);
    update(element, item);
  });
}

export function onFiles(input, work) {
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) work(...files);
  };
}

// Runs one call at a time. Of those that arrive meanwhile, only the last is run.
export function latestOnly(work) {
  let next = null;
  let running = null;
  async function drain() {
    try {
      for (let given; (given = next); ) {
        next = null;
        await work(...given);
      }
    } finally {
      running = null;
    }
  }
  return (...given) => {
    next = given;
    return (running ??= drain());
  };
}
