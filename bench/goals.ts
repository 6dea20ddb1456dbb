import { isDeepStrictEqual } from "node:util";
import { seededRandom } from "../src/base/random.ts";
import type { AnyKg, VerifyReport } from "../src/index.ts";
import { conversations } from "./conversations.ts";
import { generateRows } from "./generate.ts";
import { CLI, library, ms, type Row, scaled, time, timeInTurns, times, withFile } from "./measure.ts";
import { jsonl, WRITERS } from "./write-containers.ts";

const { normalize, verifyKg } = library;

/** Rounds of the generator for 100,000 nodes, and for one MB of real-sized rows. */
const ROUNDS_FOR_100K_NODES = 1031;
const ROUNDS_PER_MB = 7.4;

/** Gives a share of the nodes one fault each, of several kinds. */
function damage({ nodes, edges }: AnyKg, share: number): AnyKg {
  const random = seededRandom(7);
  const faults = [{ sessionId: undefined }, { name: 7 }, { name: ["a", "b"] }, { layer: false }];
  const hit = (): object => (random() < share ? (faults[Math.floor(random() * faults.length)] as object) : {});
  return { nodes: nodes.map((each) => ({ ...each, ...hit() })), edges };
}

async function againstStandard(what: string, { nodes, edges }: AnyKg, goal: number): Promise<Row> {
  const reports: VerifyReport[] = [];
  const screen = await time(5, async () => reports.push(await verifyKg(nodes, edges)));
  const standard = await time(1, async () =>
    reports.push(await verifyKg(nodes, edges, undefined, { engine: "standard" })),
  );
  if (!isDeepStrictEqual(reports[0], reports.at(-1))) throw new Error("the two SHACL routes disagree");
  const size = `${nodes.length.toLocaleString("en")} nodes, ${reports[0]?.shacl.violations?.length} findings`;
  const measured = `${times(standard / screen)} (${ms(screen)} against ${ms(standard)})`;
  return {
    what: `verifyKg against the standard route, ${what} (${size})`,
    measured,
    goal: `≥ ${goal}×`,
    met: standard / screen >= goal,
  };
}

export async function* shacl(): AsyncGenerator<Row> {
  const graph = normalize(generateRows({ seed: 1, rounds: scaled(ROUNDS_FOR_100K_NODES), wordiness: 0.1 }));
  yield await againstStandard("clean", graph, 100);
  yield await againstStandard("0.5% faulty", damage(graph, 0.005), 70);
}

export async function* startUp(): AsyncGenerator<Row> {
  const rows = [...conversations({ sessions: 25, turns: 2, text: "history" })];
  yield await withFile(jsonl(rows), async (file) => {
    const [bare, verify] = await timeInTurns(15, ["-e", "0"], [CLI, "verify", file]);
    const measured = `${times(verify / bare)} (${ms(verify)} against ${ms(bare)})`;
    return {
      what: `otel-kg verify on ${rows.length} spans against node -e 0`,
      measured,
      goal: "≤ 3.5×",
      met: verify / bare <= 3.5,
    };
  });
}

/** The floor needs one JSON value a line, so these are held against the same spans in the nearest such form. */
const FLOOR_FORMS: Record<string, keyof typeof WRITERS> = {
  "OTLP protobuf": "OTLP/JSON lines",
  "Python console": "Python console array",
};

export async function* containers(): AsyncGenerator<Row> {
  for (const [name, write] of Object.entries(WRITERS)) {
    const measure = (megabytes: number): Promise<[number, number]> => {
      const rows = [...generateRows({ seed: 6, rounds: scaled(megabytes * ROUNDS_PER_MB) })];
      const floorForm = WRITERS[FLOOR_FORMS[name] ?? (name as keyof typeof WRITERS)];
      return withFile(write(rows), (file) =>
        withFile(floorForm(rows), (plain) => timeInTurns(3, ["bench/floor.mjs", plain], [CLI, "verify", file])),
      );
    };
    const [[smallFloor, small], [largeFloor, large]] = [await measure(15), await measure(150)];
    const measured = `${times(large / small)} (${ms(small)} to ${ms(large)}; ${times(small / smallFloor)} and ${times(large / largeFloor)} the floor)`;
    yield { what: `otel-kg verify on ten times the input, ${name}`, measured, goal: "≤ 12×", met: large / small <= 12 };
  }
}
