// Brushing a mask over the photo, by pointer or by keyboard.

const BRUSH_SHARE = 0.09;
const KEY_STEP = 0.04;
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function maskBrush(canvas, photo, cursor) {
  const pen = canvas.getContext("2d");
  let at = [0.5, 0.5];

  function moveTo(point, drawing) {
    if (drawing) {
      Object.assign(pen, { strokeStyle: "#ffb347", lineCap: "round" });
      pen.lineWidth = BRUSH_SHARE * Math.max(canvas.width, canvas.height);
      pen.beginPath();
      pen.moveTo(at[0] * canvas.width, at[1] * canvas.height);
      // A line of no length would draw nothing.
      pen.lineTo(point[0] * canvas.width + 0.1, point[1] * canvas.height);
      pen.stroke();
    }
    at = point;
    Object.assign(cursor.style, { left: `${100 * at[0]}%`, top: `${100 * at[1]}%` });
  }

  const under = (event) => [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight];
  canvas.onpointerdown = (event) => {
    at = under(event);
    moveTo(at, true);
  };
  canvas.onpointermove = (event) => moveTo(under(event), event.buttons === 1);
  canvas.onkeydown = (event) => {
    if (event.key !== " " && !MOVES[event.key]) return;
    event.preventDefault();
    const move = MOVES[event.key] ?? [0, 0];
    moveTo(at.map((value, axis) => Math.min(1, Math.max(0, value + KEY_STEP * move[axis]))), event.key === " ");
  };

  function clear() {
    Object.assign(canvas, { width: photo.naturalWidth, height: photo.naturalHeight });
    moveTo([0.5, 0.5], false);
  }
  photo.onload = clear;
  return { clear, file: () => new Promise((resolve) => canvas.toBlob(resolve)) };
}
