/** The DataTrace measures: did the agent look at the evidence for its diagnosis? */
import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { compareText, groupBy, sum } from "../../base/collections.ts";
import { ratio } from "../../statistics/means.ts";
import { bootstrapSums, DEFAULT_SEED, type Interval, middle95 } from "../../statistics/resampling.ts";

export interface Episode {
  environment: string;
  answer: string | null;
  rootCause: string;
  referencePath: readonly string[];
  inspected: readonly string[];
  /** Whether the agent's repair passed, where that is known. */
  fixed?: boolean | null;
  /** How many steps the agent took, where that is known. */
  steps?: number | null;
}

export interface GroundingFigures {
  /** The share whose answer is exactly the root cause. */
  rc1: number;
  evidenceRecall: number;
  evidenceF1: number;
  /** The share that is right with an evidence recall of 0.5 or more: the figure to rank by. */
  groundedRc1: number;
  gap: number;
  /** The ungrounded share of the right answers. */
  cur: number | null;
  fix: number | null;
  /** The mean, over the episodes that give their steps. */
  steps: number | null;
}

export interface GroundingScore extends GroundingFigures {
  episodes: number;
  environments: number;
  /** The lowest `groundedRc1` of an environment with at least 6 episodes. */
  worstEnvironment: number | null;
  byEnvironment: Record<string, GroundingFigures & { episodes: number }>;
  /** 95%, from draws of whole environments. With few of them, the intervals are too narrow. */
  intervals: Record<keyof GroundingFigures, Interval | null>;
}

const GROUNDED = 0.5;
const LEAST_EPISODES = 6;

/** What adds up over episodes, in the order that `figuresOf` takes. */
function tally(episode: Episode): number[] {
  const [path, inspected] = [new Set(episode.referencePath), new Set(episode.inspected)];
  const hits = [...path].filter((artifact) => inspected.has(artifact)).length;
  const [right, recall] = [episode.answer === episode.rootCause, hits / path.size];
  const f1 = (2 * hits) / (path.size + inspected.size);
  return [
    1,
    right,
    right && recall >= GROUNDED,
    recall,
    f1,
    typeof episode.fixed === "boolean",
    episode.fixed === true,
    typeof episode.steps === "number",
    episode.steps ?? 0,
  ].map(Number);
}

function figuresOf([
  episodes = 0,
  right = 0,
  grounded = 0,
  recall = 0,
  f1 = 0,
  repairs = 0,
  fixed = 0,
  withSteps = 0,
  steps = 0,
]: number[]): GroundingFigures {
  return {
    rc1: right / episodes,
    evidenceRecall: recall / episodes,
    evidenceF1: f1 / episodes,
    groundedRc1: grounded / episodes,
    gap: (right - grounded) / episodes,
    cur: ratio(right - grounded, right),
    fix: ratio(fixed, repairs),
    steps: ratio(steps, withSteps),
  };
}

const transposed = (rows: number[][]): number[][] =>
  (rows[0] ?? []).map((_, at) => rows.map((row) => row[at] as number));

export function scoreGrounding(episodes: readonly Episode[], options: { seed?: number } = {}): GroundingScore {
  const names = z.array(z.string());
  const episode = z.object({
    environment: z.string(),
    answer: z.string().nullable(),
    rootCause: z.string(),
    referencePath: names.min(1),
    inspected: names,
    fixed: z.boolean().nullish(),
    steps: z.int().nonnegative().nullish(),
  });
  const schema = z.object({
    episodes: z.array(episode).min(1),
    options: z.strictObject({ seed: z.int().default(DEFAULT_SEED) }),
  });
  const { seed } = checkOptions(schema, { episodes, options }, "scoreGrounding").options;
  const groups = [...groupBy(episodes, ({ environment }) => environment)].sort(([a], [b]) => compareText(a, b));
  const environments = groups.map(([, own]) => transposed(own.map(tally)).map(sum));
  const columns = transposed(environments);
  const figures = figuresOf(columns.map(sum));
  const draws = bootstrapSums(columns, seed).map(figuresOf);
  const large = environments
    .filter(([count = 0]) => count >= LEAST_EPISODES)
    .map((sums) => figuresOf(sums).groundedRc1);
  const keys = Object.keys(figures) as (keyof GroundingFigures)[];
  return {
    episodes: episodes.length,
    environments: environments.length,
    ...figures,
    worstEnvironment: large.sort((a, b) => a - b)[0] ?? null,
    byEnvironment: Object.fromEntries(
      groups.map(([name, own], at) => [name, { episodes: own.length, ...figuresOf(environments[at] as number[]) }]),
    ),
    intervals: Object.fromEntries(
      keys.map((key) => [key, middle95(draws.map((draw) => draw[key]))]),
    ) as GroundingScore["intervals"],
  };
}
