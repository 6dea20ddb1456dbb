/** What a trace shows of why its answer is wrong. Each finder gives its steps and a sentence that quotes no recorded text. */
import { basename } from "node:path";
import { groupBy, increment } from "../../base/collections.ts";
import { isObject, leavesOf } from "../../base/json.ts";
import { counted, quoted } from "../../base/text.ts";
import type { Step, StepTrace } from "../../spans/step-trace.ts";
import { mentionFinder, readingSteps, recordsOutcomes } from "../mentions.ts";
import { isSubmission, unrecovered } from "../steps/metrics.ts";
import type { Task } from "../tasks.ts";
import { asRounded, normalizeColumn, textOf } from "./cells.ts";
import { dateReadings } from "./dates.ts";
import { haveSameRows } from "./row-pairing.ts";
import { type AnswerScore, tableOf, valuesKey } from "./score-answer.ts";

export interface FailedTrial {
  trace: StepTrace;
  task: Partial<Task>;
}

/** A failed trial that has a gold answer. */
export interface WrongAnswer extends FailedTrial {
  /** Each column's cells in one spelling, in row order. */
  predicted: string[][];
  gold: string[][];
  score: AnswerScore;
}

export type Finder<Of = FailedTrial> = (failed: Of) => [steps: Step[], evidence: string] | undefined;

export function answerStep({ steps }: StepTrace): Step[] {
  return [steps.findLast(isSubmission) ?? steps.at(-1) ?? []].flat();
}

export const missingJoin: Finder = ({ trace, task }) => {
  const reads = readingSteps(trace.steps);
  if (!task.sources || !recordsOutcomes(trace.steps) || reads.some(({ action_input }) => action_input === null))
    return undefined;
  // A query names a file's table without its folder and ending. Namesakes are told apart by their folders.
  const namesakes = groupBy(task.sources, (source) => basename(source));
  const nameOf = (source: string): string =>
    source
      .split("/")
      .slice(namesakes.get(basename(source))?.length === 1 ? -1 : -2)
      .join("/")
      .replace(/\.(csv|tsv|jsonl?|parquet|db|sqlite|xlsx|md|txt)$/i, "");
  const find = mentionFinder(task.sources.map(nameOf));
  const read = new Set(reads.flatMap(({ action_input }) => leavesOf(action_input).flatMap(find)));
  const unread = task.sources.filter((source) => !read.has(nameOf(source)));
  return unread.length > 0 ? [answerStep(trace), `never read ${unread.map(quoted).join(", ")}`] : undefined;
};

export const overDecomposition: Finder = ({ trace: { steps }, task: { reference_steps: reference } }) => {
  if (!reference || steps.length <= Math.max(2 * reference, reference + 3)) return undefined;
  return [steps.slice(reference), `${steps.length} steps, where the reference takes ${reference}`];
};

const COLUMN_ERROR =
  /[Nn]o such column|([Uu]nknown|[Ii]nvalid|[Aa]mbiguous|[Uu]ndefined|[Mm]issing) ?[Cc]olumn|[Cc]olumn [^\s:]+ (was )?(not found|does not exist|cannot be resolved)|ColumnNotFound|column named|KeyError(?!: '[A-Z]+_[A-Z_]+')|not in (the )?(index|\[columns\])/;

export function toolFailure(ofColumn: boolean): Finder {
  return ({ trace }) => {
    const steps = unrecovered(trace.steps).filter(
      ({ observation }) => COLUMN_ERROR.test(leavesOf(observation).join(" ")) === ofColumn,
    );
    const tools = [...new Set(steps.map(({ action }) => quoted(action)))].join(", ");
    return steps.length > 0
      ? [steps, `${tools} failed${ofColumn ? " on a column's name" : ""}, and did not succeed afterwards`]
      : undefined;
  };
}

const VERDICT_KEY = /^(is_)?(valid|passed|approved|accepted|correct|verified|verdict|ok)$/i;
const PASSING =
  /^\W*(true|pass(ed)?|valid|correct|approved?|accept(ed)?|verified|ok)\b|\b(is|are|looks?) (all )?(valid|correct|right|good)\b|\bpasse[sd]\b/i;
const DOUBTING =
  /\b(false|not|no(?! (issue|error|problem))|never|cannot|fail\w*|invalid|incorrect|reject\w*|wrong|whether|if|but|let me|redo|retry|needs?|should|must)\b|n't\b|\?/i;

/** The words of a verdict: the values under keys such as `valid`, or a text itself. */
function verdictIn(value: unknown): string[] {
  if (!isObject(value)) return typeof value === "object" ? [] : [String(value)];
  // The starter kit wraps a result as `content`, beside an `ok` that only says that the tool ran.
  if ("content" in value) return verdictIn(value.content);
  return Object.entries(value).flatMap(([key, item]) =>
    VERDICT_KEY.test(key) || isObject(item) ? verdictIn(item) : [],
  );
}

export const falseAcceptance: Finder = ({ trace }) => {
  const isValidating = ({ agent_role, phase, action }: Step): boolean =>
    /^(critic|validat|verif|review)/i.test(agent_role ?? "") ||
    /^(validat|verif)/i.test(phase ?? "") ||
    /^(validate|verify)(_?(answer|result|output))?$/i.test(action ?? "");
  const verdicts = trace.steps.filter(isValidating).flatMap((step) => {
    const words = verdictIn(step.action === null ? step.thought : step.observation).join(" ");
    const rejects = step.tool_success === false || DOUBTING.test(words);
    return rejects || PASSING.test(words) ? { step, rejects } : [];
  });
  const last = verdicts.at(-1);
  // What was read after the verdict may have changed the answer that it was about.
  const outdated = last && readingSteps(trace.steps.slice(last.step.step_id)).some((step) => !isValidating(step));
  return last && !last.rejects && !outdated && trace.final_answer !== null
    ? [[last.step], "a validating step passed the answer"]
    : undefined;
};

function isPartOf(part: string[], whole: string[]): boolean {
  const left = new Map<string, number>();
  for (const value of whole) increment(left, value);
  for (const value of part) increment(left, value, -1);
  return [...left.values()].every((count) => count >= 0);
}

const NUMBER_IN_TEXT = /(?<![\p{L}\d.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[+-]?\d+)?/gu;

const numbersIn = (text: string): string[] =>
  (text.match(NUMBER_IN_TEXT) ?? []).flatMap((number) => asRounded(number) ?? []);

/** Every gold column is there, but the values stand beside the wrong partners: Paris 2, Lyon 1 for Paris 1, Lyon 2. */
export function isMispaired({ predicted, gold, score }: WrongAnswer): boolean {
  if (score.recall < 1 || score.exact) return false;
  const wanted = new Set(gold.map(valuesKey));
  const matching = predicted.filter((column) => wanted.has(valuesKey(column)));
  return matching.length === gold.length && !haveSameRows(matching, gold);
}

export const formatError: Finder<WrongAnswer> = (wrong) => {
  const { trace, predicted, gold, score } = wrong;
  if (score.exact || isMispaired(wrong)) return undefined;
  const [given, wanted] = [predicted.flat(), gold.flat()];
  const wordsOf = (cells: string[]): string[] =>
    cells.flatMap((cell) =>
      cell
        .split(/[\s,;|]+/)
        .filter(Boolean)
        .map((word) => asRounded(word) ?? word),
    );
  const same = (a: string[], b: string[]): boolean => a.length > 0 && a.length === b.length && isPartOf(a, b);
  const { final_answer: answer } = trace;
  const inProse = (text: string): boolean => {
    const [numbers, values] = [numbersIn(text), new Set(wanted.filter(Boolean))];
    const said = new Set([...numbers, ...mentionFinder(values)(text)]);
    const asked = new Set(numbersIn(trace.question ?? ""));
    return (
      values.size > 0 &&
      numbers.every((number) => values.has(number) || asked.has(number)) &&
      [...values].every((value) => said.has(value))
    );
  };
  let how: string | undefined;
  if (score.recall === 1) how = `with ${counted(predicted.length - gold.length, "further column")}`;
  else if (same(given, wanted) && predicted.length !== gold.length) how = "in other rows and columns";
  else if (predicted.length !== gold.length && same(wordsOf(given), wordsOf(wanted))) how = "joined or split";
  else if (typeof answer === "string" && inProse(answer)) how = "in text, and not in a table";
  return how === undefined ? undefined : [answerStep(trace), `the answer has the right values, ${how}`];
};

export const partialAggregation: Finder<WrongAnswer> = (wrong) => {
  const { trace, predicted, gold, score } = wrong;
  if (score.recall === 1 || formatError(wrong)) return undefined;
  if (score.recall > 0)
    return [answerStep(trace), `the answer has ${Math.round(score.recall * gold.length)} of ${gold.length} columns`];
  const [rows = 0, all = 0] = [predicted[0]?.length, gold[0]?.length];
  const fits = (wanted: string[]): boolean =>
    predicted.some((column) => column.some(Boolean) && isPartOf(column, wanted));
  const rowsOf = (columns: string[][]): string[] =>
    (columns[0] ?? []).map((_, row) => valuesKey(columns.map((column) => column[row] as string)));
  const isPart =
    rows < all && gold.every(fits) && (predicted.length !== gold.length || isPartOf(rowsOf(predicted), rowsOf(gold)));
  return isPart ? [answerStep(trace), `the answer has ${rows} of ${all} rows`] : undefined;
};

export const hallucinatedAnswer: Finder<WrongAnswer> = (wrong) => {
  const { trace, gold } = wrong;
  const reads = readingSteps(trace.steps);
  if (
    trace.steps.length === 0 ||
    !recordsOutcomes(trace.steps) ||
    reads.some(({ observation }) => observation === null) ||
    formatError(wrong)
  )
    return undefined;
  const seen = [...new Set([trace.question ?? "", ...reads.flatMap(({ observation }) => leavesOf(observation, true))])];
  const text = seen.join("\n");
  // A comma between digits may mark thousands, or part two cells.
  const numbers = [...numbersIn(text), ...(/\d,\d/.test(text) ? numbersIn(text.replaceAll(",", " ")) : [])];
  const known = new Set([
    ...gold.flat(),
    ...numbers,
    ...[...seen, ...(text.match(/\d{4}-\d\d-\d\d([T ][\d:.]+Z?)?/g) ?? [])].flatMap((leaf) =>
      dateReadings(leaf.trim()),
    ),
  ]);
  const { final_answer: answer } = trace;
  // Of a sentence, only the numbers can be looked for.
  const cells =
    typeof answer === "string" && /\s/.test(answer.trim())
      ? numbersIn(answer)
      : tableOf(answer).rows.flat().map(textOf);
  const unknown = [...new Set(cells)].filter((cell) => cell !== "" && !known.has(normalizeColumn([cell])[0] as string));
  const words = unknown.filter((cell) => asRounded(cell) === undefined);
  const mentioned = new Set(words.length > 0 ? mentionFinder(words)(text) : []);
  const count = unknown.filter((cell) => !mentioned.has(cell)).length;
  return count > 0
    ? [answerStep(trace), `the answer has ${counted(count, "value")} that no observation holds`]
    : undefined;
};
