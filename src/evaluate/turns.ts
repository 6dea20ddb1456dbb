import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { sum } from "../base/collections.ts";
import { OptionsError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { checkedSessions } from "../behaviour/read-sessions.ts";
import { numberIn, type RunSession, textIn } from "../behaviour/run.ts";
import { STOP_REASONS, type StopReason, turnsOf } from "../behaviour/turns.ts";
import type { AnyKg } from "../graph/types.ts";

/** One model call. What the spans do not record is `null`. */
export interface TurnRecord {
  /** From 1 in each session. */
  readonly turn: number;
  readonly stop_reason: StopReason | null;
  readonly tools_called: readonly string[];
  readonly input_tokens: number | null;
  readonly output_tokens: number | null;
  /** How many of its tool calls were rejected before they ran. */
  readonly validation_errors: number;
}

export interface TurnTotals {
  turns: number;
  tool_calls: number;
  /** `null` if no turn records any. */
  input_tokens: number | null;
  output_tokens: number | null;
  validation_errors: number;
  /** Of the last turn. */
  stop_reason: StopReason | null;
}

/** The error types under which frameworks record a call that was refused, or whose name or arguments were not valid. */
const REJECTION =
  /(^|[._])(rejected|invalid_arguments|(InvalidTool(Input|Arguments)|NoSuchTool|ToolInputParsing|ToolInvocation|(Input)?Validation)(Error|Exception))$/;

function frozen(record: TurnRecord): TurnRecord {
  return Object.freeze({ ...record, tools_called: Object.freeze([...record.tools_called]) });
}

export function recordsOf(session: RunSession): TurnRecord[] {
  return turnsOf(session).map(({ call: { node }, tools, stopReason }, at) =>
    frozen({
      turn: at + 1,
      stop_reason: stopReason ?? null,
      tools_called: tools.map(({ name }) => name),
      input_tokens: numberIn(node.promptTokenCount) ?? null,
      output_tokens: numberIn(node.completionTokenCount) ?? null,
      validation_errors: tools.filter((tool) => REJECTION.test(textIn(tool.node.errorType) ?? "")).length,
    }),
  );
}

/** A frozen record for each model call, in order: of the session with that id, or of one session after another. */
export function toTurns(kg: AnyKg, sessionId?: string): readonly TurnRecord[] {
  const sessions = checkedSessions(kg, "toTurns").filter(
    ({ node }) => sessionId === undefined || node.sessionId === sessionId,
  );
  if (sessionId !== undefined && sessions.length === 0)
    throw new OptionsError(`toTurns: there is no session ${quoted(sessionId)}`);
  return Object.freeze(sessions.flatMap(recordsOf));
}

/** The totals of turns that follow those of `earlier`. */
export function totalsAfter(earlier: TurnTotals | undefined, turns: readonly TurnRecord[]): TurnTotals {
  const tokens = (key: "input_tokens" | "output_tokens"): number | null =>
    turns.reduce((total, turn) => (turn[key] === null ? total : (total ?? 0) + turn[key]), earlier?.[key] ?? null);
  return {
    turns: (earlier?.turns ?? 0) + turns.length,
    tool_calls: (earlier?.tool_calls ?? 0) + sum(turns.map((turn) => turn.tools_called.length)),
    input_tokens: tokens("input_tokens"),
    output_tokens: tokens("output_tokens"),
    validation_errors: (earlier?.validation_errors ?? 0) + sum(turns.map((turn) => turn.validation_errors)),
    stop_reason: (turns.at(-1) ?? earlier)?.stop_reason ?? null,
  };
}

export const turnTotals = (turns: readonly TurnRecord[]): TurnTotals => totalsAfter(undefined, turns);

/** Collects the turns of a running agent. It copies what it is given, and never changes, removes or reorders a record. */
export class TurnRecorder {
  readonly #records: TurnRecord[] = [];
  readonly #schema = z.strictObject({
    turn: z.int().optional(),
    stop_reason: z.enum(STOP_REASONS).nullable(),
    tools_called: z.array(z.string()).default([]),
    input_tokens: z.int().nonnegative().nullable().default(null),
    output_tokens: z.int().nonnegative().nullable().default(null),
    validation_errors: z.int().nonnegative().default(0),
  });

  /** Appends the next turn. `turn` need not be given. */
  record(fields: Pick<TurnRecord, "stop_reason"> & Partial<TurnRecord>): TurnRecord {
    const next = this.#records.length + 1;
    const { turn = next, ...rest } = checkOptions(this.#schema, fields, "TurnRecorder.record");
    if (turn !== next) throw new OptionsError(`TurnRecorder.record: the next turn is ${next}, not ${turn}`);
    const record = frozen({ turn, ...rest });
    this.#records.push(record);
    return record;
  }

  /** The records so far. Later ones do not show in it. */
  get turns(): readonly TurnRecord[] {
    return Object.freeze([...this.#records]);
  }
}
