/** How often the gate fails a healthy run, and how much it catches, on simulated agents. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../src/base/random.ts";
import { Comparison } from "../src/compare/comparison.ts";
import { type Observation, observe } from "../src/compare/observation.ts";
import { compareOptionsSchema } from "../src/compare/options.ts";
import { type Reference, referenceFrom } from "../src/compare/sides.ts";
import { toJsonLines } from "../src/spans/row.ts";
import { type Plan, pick, type Random, REGRESSIONS, SHAPES, shuffled, simulate } from "./agents.ts";
import { CLI, library, ms, type Row, timeInTurns, times, withFolder } from "./measure.ts";
import { randomSuite, simulateRun } from "./random-suites.ts";

const { compareKg, createBaseline, normalize } = library;

const SEED = Number(process.env.GATE_SEED ?? 100);
const DEFAULTS = compareOptionsSchema.parse({});

class Rate {
  hits = 0;
  trials = 0;

  add(hit: boolean): void {
    this.hits += Number(hit);
    this.trials++;
  }

  get share(): number {
    return this.hits / this.trials;
  }

  toString(): string {
    return `${(100 * this.share).toFixed(1)}% of ${this.trials.toLocaleString("en")}`;
  }
}

const quiet = (what: string, rate: Rate): Row => ({ what, measured: `${rate}`, goal: "≤ 1%", met: rate.share <= 0.01 });
const sharp = (what: string, rate: Rate, least: number): Row => ({
  what,
  measured: `${rate}`,
  goal: `≥ ${100 * least}%`,
  met: rate.share >= least,
});

/** A copy of a plan with a regression, or `undefined` where the plan has no place for it. */
function regressed(plan: Plan, regression: string, random: Random): Plan | undefined {
  const changed = structuredClone(plan);
  return REGRESSIONS[regression]?.(changed, random) === false ? undefined : changed;
}

/** One case and 20 references. Each of 100 baselines judges five healthy runs, and each regression once. */
export function* fixedShapes(): Generator<Row> {
  const byRegression = new Map(Object.keys(REGRESSIONS).map((name) => [name, new Rate()]));
  for (const [at, [shape, plan]] of Object.entries(SHAPES).entries()) {
    const [random, alarms, caught] = [seededRandom(SEED + at), new Rate(), new Rate()];
    const run = (of: Plan): ReturnType<typeof normalize> => normalize(simulate(random, of), { content: "none" });
    for (let round = 0; round < 100; round++) {
      const baseline = createBaseline(Array.from({ length: 20 }, () => run(plan)));
      for (let count = 0; count < 5; count++) alarms.add(!compareKg(run(plan), baseline).passed);
      for (const [name, rate] of byRegression) {
        const changed = regressed(plan, name, random);
        const fails = changed && !compareKg(run(changed), baseline).passed;
        if (fails !== undefined) for (const each of [caught, rate]) each.add(fails);
      }
    }
    yield quiet(`false alarms, ${shape}`, alarms);
    yield sharp(`regressions caught, ${shape}`, caught, 0.95);
  }
  for (const [name, rate] of byRegression) yield { what: `caught in the four shapes: ${name}`, measured: `${rate}` };
}

function observeRun(random: Random, suite: Plan[]): Observation {
  return observe(normalize(simulateRun(random, suite), { caseKey: "test.case", content: "none" }), "a run", {});
}

const fails = (candidate: Observation, reference: Reference): boolean =>
  !new Comparison(candidate, reference, DEFAULTS).result().passed;

/** Another model always fails, so it would flatter the statistics. */
const STATISTICAL = Object.keys(REGRESSIONS).filter((name) => name !== "a swapped model");

/** The suite with one regression in some of its cases. */
function regressedSuite(suite: Plan[], count: number, random: Random, regression = pick(random, STATISTICAL)): Plan[] {
  const [touched, seed] = [new Set(shuffled(random, suite).slice(0, count)), random() * 2 ** 32];
  const changed = suite.map((plan) => (touched.has(plan) && regressed(plan, regression, seededRandom(seed))) || plan);
  return changed.some((plan, at) => plan !== suite[at]) ? changed : regressedSuite(suite, count, random);
}

const REFERENCES = [3, 5, 10, 20, 50];

/** For each agent, 60 healthy runs are dealt out into references and candidates. A regression touches three cases in ten. */
export function* randomShapes(): Generator<Row> {
  for (const [cases, agents] of [
    [1, 300],
    [10, 60],
    [100, 10],
  ] as const) {
    const rates = REFERENCES.map((references) => ({ references, alarms: new Rate(), caught: new Rate() }));
    const random = seededRandom(SEED + cases);
    for (let agent = 0; agent < agents; agent++) {
      const suite = randomSuite(random, cases);
      const healthy = Array.from({ length: 60 }, () => observeRun(random, suite));
      const changed = Array.from({ length: 4 }, () =>
        observeRun(random, regressedSuite(suite, Math.ceil(0.3 * cases), random)),
      );
      for (const { references, alarms, caught } of rates) {
        const dealt = shuffled(random, healthy);
        const reference = referenceFrom(dealt.slice(-references), {});
        for (const run of dealt.slice(0, 10)) alarms.add(fails(run, reference));
        for (const run of changed) caught.add(fails(run, reference));
      }
    }
    const size = `${cases} ${cases === 1 ? "case" : "cases"}`;
    for (const { references, alarms } of rates)
      yield quiet(`false alarms, random shapes, ${size}, ${references} references`, alarms);
    const shares = rates.map(({ caught }) => caught.share);
    yield {
      what: `caught, random shapes, ${size}, ${REFERENCES.join(" / ")} references`,
      measured: `${shares.map((share) => `${Math.round(100 * share)}%`).join(" / ")} of ${rates[0]?.caught.trials}`,
      goal: "never falls",
      met: shares.every((share, at) => share >= (shares[at - 1] ?? 0)),
    };
  }
}

/** What `otel-kg test` does, on 20 cases with five references. */
export async function* reruns(): AsyncGenerator<Row> {
  const [random, alarms, caught] = [seededRandom(SEED), new Rate(), new Rate()];
  const byRegression = new Map(Object.keys(REGRESSIONS).map((name) => [name, new Rate()]));
  let sessions = 0;
  const test = async (suite: Plan[], reference: Reference): Promise<[fails: boolean, sessions: number]> => {
    let ran = suite.length;
    const comparison = new Comparison(observeRun(random, suite), reference, DEFAULTS, 4);
    await comparison.settle(async (names = []) => {
      ran += names.length;
      return observeRun(
        random,
        suite.filter((plan) => names.includes(plan.case as string)),
      );
    });
    return [!comparison.result().passed, ran];
  };
  for (let agent = 0; agent < 100; agent++) {
    const suite = randomSuite(random, 20);
    const reference = referenceFrom(
      Array.from({ length: 5 }, () => observeRun(random, suite)),
      {},
    );
    for (let count = 0; count < 6; count++) {
      const [failed, ran] = await test(suite, reference);
      alarms.add(failed);
      sessions += ran / suite.length;
    }
    for (const [name, rate] of byRegression) {
      const plan = pick(random, suite);
      const changed = regressed(plan, name, random);
      const [failed] = changed ? await test(suite.with(suite.indexOf(plan), changed), reference) : [];
      if (failed !== undefined) for (const each of [caught, rate]) each.add(failed);
    }
  }
  const cost = sessions / alarms.trials;
  yield quiet("test: false alarms", alarms);
  yield {
    what: "test: sessions a case on a healthy suite",
    measured: cost.toFixed(2),
    goal: "≤ 1.5",
    met: cost <= 1.5,
  };
  yield sharp("test: lasting changes to one case of 20 caught", caught, 0.9);
  for (const [name, rate] of byRegression) yield { what: `test, caught: ${name}`, measured: `${rate}` };
}

/** Reading is `normalize` of the same files, without their text and to nowhere. */
export async function* diffSpeed(): AsyncGenerator<Row> {
  const random = seededRandom(SEED);
  const suite = randomSuite(random, 100);
  const [reading, diff] = await withFolder((folder) => {
    const files = Array.from({ length: 21 }, (_, at) => join(folder, `${at}.jsonl`));
    for (const file of files) writeFileSync(file, toJsonLines(simulateRun(random, suite)));
    const keyed = [...files, "--case-key", "test.case"];
    return timeInTurns(3, [CLI, "normalize", ...keyed, "--content", "none"], [CLI, "diff", ...keyed]);
  });
  yield {
    what: "diff of 100 cases against 20 runs, against reading them",
    measured: `${times(diff / reading)} (${ms(diff)})`,
    goal: "≤ 2×",
    met: diff <= 2 * reading,
  };
}
