// Taking the picture home.

import { act } from "./actions.js";
import { subject } from "./changes.js";
import { $, make } from "./dom.js";
import { go, now, shown } from "./place.js";
import { submit } from "./server.js";

const FORMATS = { jpg: "JPEG", png: "PNG", tif: "TIFF", webp: "WebP", svg: "SVG", gif: "GIF", mp4: "MP4", json: "JSON", txt: "Text" };
const PAPERS = { paper: "On paper…", pixels: "In pixels…" };
const FILMS = ["mp4", "gif", "webp"];
const KINDS = {
  picture: ["Picture", "For a screen, or a print of any size", ["jpg", "png", "tif", "webp"],
    [[2048, "Screen: 2,048 px"], [4096, "Large: 4,096 px"], ...Object.entries(PAPERS)]],
  "time-lapse": ["Time-lapse", "The strokes being laid", FILMS, [[720, "720 px"], [1080, "1,080 px"], [1920, "1,920 px"]]],
  film: ["Film", "Your clip, in this style", FILMS, [["", "The clip’s"], [720, "720 px"], [1280, "1,280 px"]]],
  vectors: ["Vectors", "Strokes as paths, to edit", ["svg"], [[2048, "2,048 px"], ...Object.entries(PAPERS)]],
  pen: ["Pen plotter", "Lines for one pen", ["svg"], Object.entries(PAPERS)],
  file: ["Style", "To use on other photos", ["json"], []],
  strokes: ["Stroke list", "Each stroke, as data", ["json"], []],
};
const OF_EXPRESSIONS = { picture: KINDS.picture, file: ["Expression", "As text, for cgp-npr draw", ["txt"], []] };

const fields = $("order").elements;
const kinds = () => (now.state.kind === "paint" ? KINDS : OF_EXPRESSIONS);
let hasVideo = false;
let lastOrder = null;

function drawSize() {
  for (const id of Object.keys(PAPERS)) $(id).hidden = $("size-choice").value !== id;
  fields.dpi.parentElement.hidden = fields.format.value === "svg";
}

function drawKind() {
  const [, , formats, sizes] = kinds()[fields.kind.value];
  fields.format.replaceChildren(...formats.filter((each) => hasVideo || each !== "mp4").map((each) => new Option(FORMATS[each], each)));
  $("size-choice").replaceChildren(...sizes.map(([value, label]) => new Option(label, value)));
  $("size-choice").parentElement.hidden = !sizes.length;
  $("clip").hidden = fields.clip.disabled = fields.kind.value !== "film";
  drawSize();
}
$("kinds").onchange = drawKind;
$("size-choice").onchange = drawSize;

export function setUpSaving({ video }) {
  hasVideo = video;
}

$("save").onclick = () => {
  // The best so far may change while the dialog is open, so it is chosen first.
  if (!now.place.picture) go(shown());
  const names = Object.keys(kinds());
  if ($("kinds").children.length !== names.length) {
    $("kinds").replaceChildren(...names.map((value, place) => make("label", { className: "kind" },
      make("input", { type: "radio", name: "kind", value, checked: !place, autofocus: !place }),
      make("strong", {}, kinds()[value][0]),
      make("small", {}, kinds()[value][1]),
    )));
    drawKind();
  }
  $("save-dialog").showModal();
};

function nameOf(response) {
  const header = response.headers.get("Content-Disposition");
  const [, encoded] = header.match(/filename\*=UTF-8''([^;]+)/) ?? [];
  return encoded ? decodeURIComponent(encoded) : header.match(/filename="?([^";]+)/)[1];
}

$("order").onsubmit = (event) => {
  event.preventDefault();
  const [kind, size] = [fields.kind.value, $("size-choice").value];
  const sizes = { paper: { print_size: fields.print_size.value || "?", dpi: fields.dpi.value }, pixels: { size: fields.size.value || "?" } };
  const order = { kind, format: fields.format.value, clip: kind === "film" && fields.clip.files[0], ...(sizes[size] ?? { size }) };
  const [picture, mine] = [subject(), (lastOrder = JSON.stringify([location.hash, order, order.clip?.name]))];
  act(`Making your ${kinds()[kind][0].toLowerCase()}. A large one takes a while…`, async () => {
    const response = await submit("download", await picture, order);
    const file = make("a", { download: nameOf(response), href: URL.createObjectURL(await response.blob()) });
    if (mine === lastOrder) $("save-dialog").close();
    file.click();
    setTimeout(() => URL.revokeObjectURL(file.href), 60_000);
  }, { lane: "downloads", once: mine });
};
