/** The values that a finding rests on, as a plot needs them. */

/** "flag" is 1 in a session where something holds and 0 where it does not. "share" runs from 0 to 1. */
export type MeasureUnit = "flag" | "count" | "number" | "share" | "milliseconds" | "dollars";

/** What a baseline of version 1 keeps of the references' values, and the least and the most that pass. */
export interface KeptRange {
  min: number;
  max: number;
  allowed: [number, number];
}

export interface MeasuredCase {
  case: string | undefined;
  /** A value for each session. Empty where only `range` is known. */
  reference: number[];
  candidate: number[];
  range?: KeptRange;
}

export interface Measurement {
  /** What is measured, as the title of an axis. */
  name: string;
  unit: MeasureUnit;
  /** What the finding's text gives for the references and for the candidate. */
  figures?: [before: number, now: number];
  /** Empty where the figures are all that was compared. */
  cases: MeasuredCase[];
}

/** Where the candidate shows something. */
export interface Place {
  session?: string;
  spanId?: string;
}
