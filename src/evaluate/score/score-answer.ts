import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { groupBy } from "../../base/collections.ts";
import { answerSchema, type StepTrace, type Table, tableSchema } from "../../spans/step-trace.ts";
import { normalizedColumns, textOf } from "./cells.ts";
import { haveSameRows } from "./row-pairing.ts";

export interface AnswerScore {
  score: number;
  /** The share of the gold columns that are matched. */
  recall: number;
  /** All of them are, the answer has no other column, and its rows are the gold rows. */
  exact: boolean;
}

export interface ScoreOptions {
  /** The weight of the answer's unmatched columns. 0.1 by default. */
  lambda?: number;
}

export const lambdaSchema = z.number().nonnegative().default(0.1);

export const goldSchema = tableSchema.refine(({ columns }) => columns.length > 0, "a gold answer needs a column");

/** Text is a table of one cell. */
export function tableOf(answer: StepTrace["final_answer"]): Table {
  return typeof answer === "string" ? { columns: ["answer"], rows: [[answer]] } : (answer ?? { columns: [], rows: [] });
}

export function columnsToCompare(
  answer: StepTrace["final_answer"],
  gold: Table,
): [predicted: string[][], gold: string[][]] {
  const predicted = tableOf(answer);
  const counts = (row: unknown[]): boolean =>
    !(predicted.padded || gold.padded) || row.some((cell) => textOf(cell) !== "");
  const columnsOf = ({ columns, rows }: Table): string[][] => normalizedColumns({ columns, rows: rows.filter(counts) });
  return [columnsOf(predicted), columnsOf(gold)];
}

/** Equal for columns that hold the same values in any order. */
export const valuesKey = (column: string[]): string => JSON.stringify(column.toSorted());

export function scoreColumns(predicted: string[][], gold: string[][], lambda: number): AnswerScore {
  const unmatched = groupBy(gold, valuesKey);
  const matched = predicted.filter((column) => unmatched.get(valuesKey(column))?.pop()).length;
  const recall = matched / gold.length;
  const extra = predicted.length - matched;
  return {
    score: Math.max(0, recall - (extra && (lambda * extra) / predicted.length)),
    recall,
    exact: recall === 1 && extra === 0 && haveSameRows(predicted, gold),
  };
}

/** The DataAgent-Bench score. Columns match one to one by their sorted values, whatever their names and the rows' order. */
export function scoreAnswer(
  predicted: StepTrace["final_answer"],
  gold: Table,
  options: ScoreOptions = {},
): AnswerScore {
  const schema = z.object({
    predicted: answerSchema,
    gold: goldSchema,
    options: z.strictObject({ lambda: lambdaSchema }),
  });
  const { lambda } = checkOptions(schema, { predicted, gold, options }, "scoreAnswer").options;
  return scoreColumns(...columnsToCompare(predicted, gold), lambda);
}
