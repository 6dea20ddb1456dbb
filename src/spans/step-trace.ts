/** The step trace: what an agent did on one task, in order and without times. */
import * as z from "zod";
import { checkInput, describeIssue } from "../base/check.ts";
import { isShallow } from "../base/json.ts";

export interface Table {
  columns: string[];
  rows: unknown[][];
  /** It is from a CSV file with empty rows, which may be padding or rows of nulls. So no empty row is compared. */
  padded?: boolean;
}

/** A tool call, or a model response that asked for none. Further keys are kept. */
export interface Step {
  step_id: number;
  agent: string | null;
  agent_role: string | null;
  phase?: string | null;
  /** The text of the model response. */
  thought: string | null;
  action: string | null;
  action_input: unknown;
  observation: unknown;
  tool_success: boolean | null;
  [key: string]: unknown;
}

/** The usage of some calls of one model. It holds no price, so a stored trace is priced when it is scored. */
export interface TraceUsage {
  /** The model that answered, or else the one that was asked for. */
  model?: string;
  /** Where it is not `model`. */
  request_model?: string;
  provider?: string;
  /** One by default. */
  calls?: number;
  /** Cached tokens included. */
  input_tokens?: number;
  output_tokens?: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  /** Each prompt is longer than this many tokens, which may put it in a more expensive tier. */
  prompts_over?: number;
  /** In US dollars, where the calls record it. */
  recorded_cost?: number;
  /** The calls failed or paused, and record no usage. */
  failed?: boolean;
}

/** Missing data is `null`. Further keys are kept. */
export interface StepTrace {
  run_id: string | null;
  task_id: string;
  agent_type: string | null;
  question: string | null;
  difficulty: string | null;
  /** Whether the run came to its end, right or not. */
  success: boolean | null;
  final_answer: Table | string | null;
  duration_seconds: number | null;
  steps: Step[];
  failure_reason?: string | null;
  input_tokens?: number | null;
  output_tokens?: number | null;
  model_usage?: TraceUsage[] | null;
  /** Of a diagnosis task: whether the agent's repair passed. */
  fixed?: boolean | null;
  /** The kind of question. It counts if it is text. */
  task_type?: unknown;
  /** The score that the run recorded: a number from 0 to 1, or a boolean. It is checked when it is used. */
  score?: unknown;
  [key: string]: unknown;
}

const name = z.string().min(1, "is empty");
const text = z.string().nullable();
const data = z.custom((value) => value !== undefined && isShallow(value), {
  error: ({ input }) => (input === undefined ? "received undefined" : "is nested too deeply"),
});

export const tableSchema: z.ZodType<Table> = z
  .looseObject({ columns: z.array(z.string()), rows: z.array(z.array(data)) })
  .superRefine(({ columns, rows }, context) => {
    const at = rows.findIndex((row) => row.length !== columns.length);
    if (at !== -1)
      context.addIssue({
        code: "custom",
        path: ["rows", at],
        message: `expected ${columns.length} cells, one for each column`,
      });
  });

const stepSchema = z.lazy(() =>
  z
    .object({
      step_id: z.int(),
      agent: name.nullable(),
      agent_role: text,
      phase: text.optional(),
      thought: text,
      action: name.nullable(),
      action_input: data,
      observation: data,
      tool_success: z.boolean().nullable(),
    })
    .catchall(data.optional()),
);

export const answerSchema: z.ZodType<StepTrace["final_answer"]> = z.union([z.null(), z.string(), tableSchema], {
  error: ({ input }) =>
    input === undefined ? "received undefined" : "expected text, null, or a table with columns and rows",
});

const amount = z.number().nonnegative();
const usageSchema = z.lazy(() =>
  z
    .object({
      model: name,
      request_model: name,
      provider: name,
      calls: z.int().positive(),
      input_tokens: amount,
      output_tokens: amount,
      cache_read_tokens: amount,
      cache_write_tokens: amount,
      prompts_over: amount,
      recorded_cost: amount,
      failed: z.boolean(),
    })
    .partial(),
);

const usageListSchema = z.lazy(() => z.array(usageSchema));

/** A trace may use the key `model_usage` for something of its own, and then has no usage. */
export function usageOf(trace: StepTrace): TraceUsage[] {
  return usageListSchema.safeParse(trace.model_usage).data ?? [];
}

export const traceSchema: z.ZodType<StepTrace> = z.lazy(() =>
  z
    .object({
      run_id: text,
      task_id: name,
      agent_type: text,
      question: text,
      difficulty: text,
      success: z.boolean().nullable(),
      final_answer: answerSchema,
      duration_seconds: z.number().nonnegative().nullable(),
      steps: z.array(stepSchema).superRefine((steps, context) => {
        const at = steps.findIndex((step, index) => step.step_id !== index + 1);
        if (at !== -1)
          context.addIssue({
            code: "custom",
            path: [at, "step_id"],
            message: `expected ${at + 1}, as steps count from 1`,
          });
      }),
      failure_reason: text.optional(),
      input_tokens: z.int().nonnegative().nullish(),
      output_tokens: z.int().nonnegative().nullish(),
      fixed: z.boolean().nullish(),
    })
    .catchall(data.optional()),
);

/** The trace itself. Throws `InputError`, with the field, if it is not valid. */
export function checkedTrace(trace: unknown): StepTrace {
  checkInput(traceSchema, trace, "step trace");
  return trace as StepTrace;
}

/** Traces that agree in this become one session. It holds no recorded text, because ids are derived from it. */
export function identityOf({ run_id, task_id, agent_type, duration_seconds, steps, trial }: StepTrace): string {
  const actions = steps.map(({ action }) => action);
  return JSON.stringify([
    run_id,
    task_id,
    agent_type,
    duration_seconds,
    actions,
    ...(trial === undefined ? [] : [trial]),
  ]);
}

export interface TraceValidation {
  valid: boolean;
  /** Each names its field. */
  errors: string[];
}

export function validateTrace(trace: unknown): TraceValidation {
  const errors = traceSchema.safeParse(trace).error?.issues.map(describeIssue) ?? [];
  return { valid: errors.length === 0, errors };
}

/** The data that a content stands for: JSON where it is that, and else the text itself. */
export function fromContent(content: string): unknown {
  if (!/^\s*([[{"\d-]|true|false|null)/.test(content)) return content;
  try {
    return JSON.parse(content);
  } catch {
    return content;
  }
}

/** The inverse of `fromContent`. `null` is not recorded. */
export function toContent(value: unknown): string | undefined {
  if (value === null || value === undefined) return undefined;
  return typeof value === "string" && value !== "" && fromContent(value) === value ? value : JSON.stringify(value);
}
