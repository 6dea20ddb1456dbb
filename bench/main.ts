/** `npm run bench [-- NAME…]` measures the speed goals as ratios taken in one run. */
import { cpus } from "node:os";
import { cluster } from "./cluster.ts";
import { evaluation } from "./evaluation.ts";
import { againstFloor, lineage, memory } from "./exports.ts";
import { diffSpeed, fixedShapes, randomShapes, reruns } from "./gate.ts";
import { containers, shacl, startUp } from "./goals.ts";
import { commandGrowth, libraryGrowth } from "./growth.ts";
import { type Row, SCALE } from "./measure.ts";
import { page } from "./page.ts";

function show({ what, measured, goal = "", met }: Row): void {
  console.log(`| ${what} | ${measured} | ${goal} | ${met === undefined ? "" : met ? "met" : "missed"} |`);
}

const BENCHES = {
  gate: fixedShapes,
  "gate-random": randomShapes,
  "gate-reruns": reruns,
  "gate-speed": diffSpeed,
  evaluation,
  shacl,
  export: againstFloor,
  lineage,
  growth: commandGrowth,
  "growth-library": libraryGrowth,
  memory: () => memory("long rows", show),
  "memory-conversations": () => memory("conversations", show),
  "memory-no-text": () => memory("no text", show),
  "memory-requests": () => memory("95% HTTP and database spans", show),
  startup: startUp,
  containers,
  page,
  cluster,
};

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !Object.hasOwn(BENCHES, name));
if (unknown) throw new Error(`no bench is called ${unknown}; there are ${Object.keys(BENCHES).join(", ")}`);

console.log(
  `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}${SCALE === 1 ? "" : `, inputs ×${SCALE}`}\n`,
);
console.log("| what | measured | goal | |\n|---|---|---|---|");
for (const [name, bench] of Object.entries(BENCHES)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  for await (const row of (await bench()) ?? []) show(row);
}
