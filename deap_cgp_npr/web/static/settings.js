// A control for each of the painter's settings, as the server declares them. An empty one is the medium's.

function control({ name, whole, help, limits, choices }) {
  const input = document.createElement(choices.length ? "select" : "input");
  if (choices.length) input.append(new Option("", ""), ...choices.map((choice) => new Option(choice)));
  if (limits) Object.assign(input, { type: "number", min: limits[0], max: limits[1], step: whole ? 1 : "any" });
  input.name = name;
  const label = document.createElement("label");
  label.append(name.replaceAll("_", " "), input, Object.assign(document.createElement("small"), { textContent: help }));
  return label;
}

export function fillSettings(form, medium, settings, defaults) {
  form.append(...settings.map(control));
  medium.onchange = () => {
    for (const [name, value] of Object.entries(defaults[medium.value])) {
      const input = form.elements[name];
      if (input.options) input.options[0].text = `${value}, the medium's`;
      else input.placeholder = Array.isArray(value) ? value.join("; ") : value;
    }
  };
  medium.onchange();
}
