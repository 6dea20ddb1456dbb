import type { Departure } from "./gate/table.ts";
import type { Measurement, Place } from "./measurement.ts";
import type { CauseStatus, CheckDetails, CheckName, Divergence } from "./result.ts";

type KeyOf<Each> = Each extends unknown ? keyof Each : never;
type ValueOf<Each, Key> = Each extends unknown ? Each[Key & keyof Each] : never;

/** The details of any check. */
export type Details = { [Key in KeyOf<CheckDetails[CheckName]>]?: ValueOf<CheckDetails[CheckName], Key> };

/** One thing that a comparison found. Checks list all findings, and causes are the findings that explain the others. */
export interface Finding {
  check: CheckName;
  /** A "note" only adds its messages and details to its check. */
  status: CauseStatus | "note";
  subject: string;
  text: string;
  /** What its check says, where that is more than the subject and the text. */
  messages?: string[];
  /** Absent where it concerns the whole run. */
  cases?: (string | undefined)[];
  /** It would follow from almost any other change, so it is a cause only where there is none. */
  derived?: boolean;
  /** It stands among the notes of the result too. */
  isNoted?: boolean;
  /** It stands there alone: no check is made for it, since one would have to pass or fail. */
  hasNoCheck?: boolean;
  departure?: Departure;
  divergence?: Divergence;
  session?: string;
  spanId?: string;
  /** For a finding without a departure: its values, and where it shows. Only a report's page asks for them. */
  measure?(): Measurement;
  locate?(): Place;
  /** Lists are joined with those of the check's other findings. */
  details?: Details;
}

export function notJudged(check: CheckName, text: string, cases?: Finding["cases"]): Finding {
  return { check, status: "not judged", subject: check, text, messages: [`not comparable: ${text}`], cases };
}

export function lackedByNorm(check: CheckName, what: string): Finding {
  return notJudged(check, `a graph written by norm records no ${what}; normalize its spans again with otel-kg`);
}
