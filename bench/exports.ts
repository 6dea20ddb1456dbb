/** Commands on large exports of the three shapes: their time against the floor, and their peak memory. */
import { statSync } from "node:fs";
import { commandsOn } from "./commands.ts";
import { conversations } from "./conversations.ts";
import { amongRequests, generateRows, tableOrder } from "./generate.ts";
import { CLI, failedRow, isWanted, ms, peakMemory, type Row, scaled, timeInTurns, times, withFile } from "./measure.ts";
import { jsonl } from "./write-containers.ts";

/** Each gives about so many megabytes. */
const SHAPES = {
  "long rows": (size) => tableOrder(generateRows({ seed: 2, rounds: scaled(size * 1.72), wordiness: 7 })),
  conversations: (size) => jsonl(conversations({ sessions: scaled(size * 5.83), text: "history" })),
  "no text": (size) => jsonl(conversations({ sessions: scaled(size * 130), text: "none" })),
  "95% HTTP and database spans": (size) =>
    tableOrder(amongRequests(generateRows({ seed: 4, rounds: scaled(size * 1.37) }), 10)),
} satisfies Record<string, (megabytes: number) => Iterable<string>>;

const GOALS = [
  { shape: "long rows", megabytes: 300, verify: 2, others: 1.5 },
  { shape: "conversations", megabytes: 300, verify: 3, others: 2.5 },
  { shape: "no text", megabytes: 100, verify: 10, others: 5 },
] as const;

const sizeOf = (file: string): string => `${Math.round(statSync(file).size / 1e6).toLocaleString("en")} MB`;

export async function* againstFloor(): AsyncGenerator<Row> {
  const names = ["verify", "check", "baseline", "diff"].filter(isWanted);
  for (const { shape, megabytes, verify, others } of GOALS) {
    yield* await withFile(SHAPES[shape](megabytes), async (file) => {
      const commands = commandsOn(file, []);
      const runs = names.map((name) => [CLI, ...(commands[name] as string[])]);
      const [floor = 0, ...taken] = await timeInTurns(3, ["bench/floor.mjs", file], ...runs);
      return taken.map((time, at): Row => {
        const goal = names[at] === "verify" ? verify : others;
        return {
          what: `otel-kg ${names[at]} against the floor, ${shape}, ${sizeOf(file)}`,
          measured: `${times(time / floor)} (${ms(time)} against ${ms(floor)})`,
          goal: `≤ ${goal}×`,
          met: time / floor <= goal,
        };
      });
    });
  }
}

/** `normalize` with lineage against the same without, on the shapes that have text. */
export async function* lineage(): AsyncGenerator<Row> {
  for (const shape of ["long rows", "conversations"] as const) {
    yield await withFile(SHAPES[shape](100), async (file) => {
      const args = [CLI, "normalize", file, "--content", "none", "-o", `${file}.out`];
      const [plain, traced] = await timeInTurns(3, args, [...args, "--lineage"]);
      return {
        what: `otel-kg normalize with lineage against without, ${shape}, ${sizeOf(file)}`,
        measured: `${times(traced / plain)} (${ms(traced)} against ${ms(plain)})`,
        goal: "≤ 2×",
        met: traced / plain <= 2,
      };
    });
  }
}

export async function memory(shape: keyof typeof SHAPES, show: (row: Row) => void): Promise<void> {
  await withFile(SHAPES[shape](2000), async (file) => {
    for (const [name, args] of Object.entries(commandsOn(file, ["run-1"]))) {
      // Without text, nothing says what a call inspected.
      if (!isWanted(name) || name === "query" || (name === "ground" && shape === "no text")) continue;
      const what = `peak memory of otel-kg ${name}, ${shape}, ${sizeOf(file)}`;
      try {
        const peak = peakMemory(`${file}.peaks`, CLI, ...args);
        show({ what, measured: `${Math.round(peak)} MB`, goal: "≤ 400 MB", met: peak <= 400 });
      } catch (error) {
        show(failedRow(what, error));
      }
    }
  });
}
