/** The gate's result as the page is given it. Types only, because the page's script is checked without Node's types. */
import type { KeptRange, Measurement } from "../../compare/measurement.ts";

/** A `PageTarget`, which cannot be imported from the file that imports this one. */
interface Target {
  session: string;
  call?: string;
}

export type PageStatus = "changed" | "not judged" | "warning" | "unconfirmed" | "passed";

/** Each distinct value in ascending order, with the number of sessions that have it. */
export type Tally = [value: number, sessions: number][];

export interface PageValues {
  reference: Tally;
  candidate: Tally;
  /** Stands for `reference` where the baseline keeps only ranges. */
  range?: KeptRange;
}

export interface PageMeasure extends Omit<Measurement, "cases"> {
  /** `case` is a position in `PageSuite.cases`. */
  cases: (PageValues & { case?: number })[];
}

export interface PageCause {
  status: Exclude<PageStatus, "passed">;
  subject: string;
  message: string;
  /** It was found by adding up all cases, and not in any one of them. */
  acrossCases: boolean;
  target?: Target;
  /** The cases that show it, by their position in `PageSuite.cases`. */
  cells: { case: number; target?: Target }[];
  measure?: PageMeasure;
}

export interface PageCase {
  name: string;
  status: PageStatus;
  /** Its sessions on each side. */
  references: number;
  sessions: number;
  /** Its first session. */
  target?: Target;
}

export interface PageSuite {
  status: "passed" | "failed" | "unknown";
  verdict: string;
  notes: string[];
  /** Both are listed worst first. There are no cases without a case key, or in traffic. */
  causes: PageCause[];
  cases: PageCase[];
}
