/** Every command that reads spans and needs no server, with the files that it needs. */
import { mkdirSync, writeFileSync } from "node:fs";
import type { Rules } from "../src/index.ts";

export const RULES: Rules = { limits: { turns: 1_000_000, tokens: 1e15 }, tools: { forbidden: ["drop_table"] } };

export const diagnosisTask = (task_id: string) => ({
  task_id,
  dependencies: { invoice: ["order"] },
  symptom: "invoice",
  root_cause: "order",
});

/** The arguments of each, in an order in which `baseline` comes before `diff`. `tasks` are those that get a gold answer. */
export function commandsOn(spans: string, tasks: string[]): Record<string, string[]> {
  const [rules, baseline, gold, taskFile, out] = ["rules", "baseline", "gold", "tasks", "out"].map(
    (name) => `${spans}.${name}`,
  ) as [string, string, string, string, string];
  writeFileSync(rules, JSON.stringify(RULES));
  writeFileSync(taskFile, JSON.stringify(tasks.map(diagnosisTask)));
  mkdirSync(gold);
  for (const task of tasks) writeFileSync(`${gold}/${task}.csv`, "total\n42\n");
  return {
    verify: ["verify", spans],
    check: ["check", spans, "--rules", rules],
    baseline: ["baseline", spans, "-o", baseline],
    diff: ["diff", spans, baseline],
    normalize: ["normalize", spans, "-o", out],
    "normalize --lineage": ["normalize", spans, "--lineage", "-o", out],
    why: ["why", spans],
    report: ["report", spans, "-o", out],
    steps: ["steps", spans],
    turns: ["turns", spans],
    eval: ["eval", spans, "--gold", gold],
    ab: ["ab", spans, spans, "--gold", gold],
    ground: ["ground", spans, "--tasks", taskFile],
    "diff --strict": ["diff", spans, spans, "--strict"],
    query: ["query", spans, "--named", "tokens-by-agent"],
  };
}
