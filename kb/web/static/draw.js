// The pad. What is on it is kept in the address, and is read again as it grows.
import { address, asked, attempt, byId, call, drag, say } from "./common.js";

const SIDE = 200;
const PEN = 11;
const pad = byId("pad");
let strokes = [];
let isAsking = false;
let isStale = false;

function paint() {
  const pen = Object.assign(pad.getContext("2d"), { lineWidth: PEN, lineCap: "round", lineJoin: "round" });
  pen.setTransform(pad.width / SIDE, 0, 0, pad.height / SIDE, 0, 0);
  pen.clearRect(0, 0, SIDE, SIDE);
  for (const stroke of strokes) {
    pen.beginPath();
    pen.moveTo(stroke[0] - 0.01, stroke[1]);
    for (let at = 0; at < stroke.length; at += 2) pen.lineTo(stroke[at], stroke[at + 1]);
    pen.stroke();
  }
}

// One question at a time, and then the newest drawing.
async function read() {
  isStale = true;
  if (isAsking) return;
  isAsking = true;
  byId("drawn").ariaBusy = "true";
  await attempt(async () => {
    while (isStale && strokes.length) {
      isStale = false;
      const { html } = await call("POST", address("/api/drawing", { model: asked("model") }), { strokes });
      // The server's templates have escaped whatever text is in it.
      if (strokes.length) byId("drawn").innerHTML = html;
      say(null);
    }
  });
  isAsking = false;
  byId("drawn").ariaBusy = "false";
}

const remember = () => history.replaceState(null, "", `#${strokes.join(";")}`);

pad?.addEventListener("pointerdown", (event) => {
  const stroke = [];
  strokes.push(stroke);
  drag(event, pad, (_, now) => {
    const [x, y] = now.map((share) => Math.round(SIDE * share));
    if (x === stroke.at(-2) && y === stroke.at(-1)) return;
    stroke.push(x, y);
    paint();
    read();
  }, remember);
});
byId("clear")?.addEventListener("click", () => {
  strokes = [];
  paint();
  remember();
  byId("drawn").replaceChildren();
});
if (pad && location.hash.length > 1) {
  strokes = location.hash.slice(1).split(";").map((stroke) => stroke.split(",").map(Number));
  paint();
  read();
}
