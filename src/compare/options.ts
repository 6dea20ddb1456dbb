import * as z from "zod";
import { type ToolArguments, toolArgumentsSchema } from "./arguments.ts";
import { TRAJECTORY_MODES, type TrajectoryMode } from "./result.ts";

/** What a user lets pass. A baseline remembers it, and a comparison can add to it. */
export interface Exemptions {
  /** Tools that may come and go, in any number and order. Their failures still count. */
  optionalTools?: readonly string[];
  /** Cases whose changes are listed and fail nothing. */
  warnOnly?: readonly string[];
}

export interface BaselineOptions extends Exemptions {
  /** By tool: the dotted paths of the arguments to compare, such as `{ search: ["filter.city"] }`. "." is all of them. */
  toolArguments?: ToolArguments;
}

export interface CompareOptions extends BaselineOptions {
  /** Also compares every node, edge and property. For the same spans normalized twice, not for two runs. */
  strict?: boolean;
  /** How sessions are compared. "learned" by default. */
  mode?: TrajectoryMode;
  /** The chance that a run fails although nothing changed. 0.01 by default. */
  falseAlarmRate?: number;
  /** The growth in tokens that still passes, as a share. 0.25 by default. */
  tokenTolerance?: number;
  /** The growth in a session's time that still passes, as a share. Any by default. */
  latencyTolerance?: number;
  /** The rise in the share of model requests that were refused and made again that still passes. Any by default. */
  retryTolerance?: number;
  /** Judges only these cases. */
  cases?: readonly string[];
}

export const namesSchema = z.array(z.string().min(1));

export const baselineOptionsSchema = z.strictObject({
  toolArguments: toolArgumentsSchema.optional(),
  optionalTools: namesSchema.default([]),
  warnOnly: namesSchema.default([]),
});

export const compareOptionsSchema = baselineOptionsSchema.extend({
  strict: z.boolean().default(false),
  mode: z.enum(TRAJECTORY_MODES).default("learned"),
  falseAlarmRate: z.number().min(0.0001).max(0.5).default(0.01),
  tokenTolerance: z.number().nonnegative().default(0.25),
  latencyTolerance: z.number().nonnegative().optional(),
  retryTolerance: z.number().nonnegative().optional(),
  cases: namesSchema.min(1).optional(),
});

export type Settings = z.output<typeof compareOptionsSchema>;
