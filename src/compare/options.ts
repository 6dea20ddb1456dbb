import * as z from "zod";
import { type Prices, pricesSchema } from "../behaviour/cost/prices.ts";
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
  /**
   * By default unsourced arguments are compared where both sides have text or lineage. `false` leaves them out, and
   * with `true` a side that lacks them is not judged.
   */
  lineage?: boolean;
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
  /** The growth in cost that still passes, as a share. Any by default. */
  costTolerance?: number;
  /** Your own prices, which come before those of the built-in table. */
  prices?: Prices;
  /** Judges only these cases. */
  cases?: readonly string[];
}

export const namesSchema = z.array(z.string().min(1));

export const baselineOptionsSchema = z.strictObject({
  toolArguments: toolArgumentsSchema.optional(),
  lineage: z.boolean().optional(),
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
  costTolerance: z.number().nonnegative().optional(),
  prices: pricesSchema.optional(),
  cases: namesSchema.min(1).optional(),
});

export type Settings = z.output<typeof compareOptionsSchema>;
