/** Gives the page the gate's result: its causes, its cases, and the values that it judged. */
import { increment } from "../../base/collections.ts";
import { printable } from "../../base/text.ts";
import type { Explanation } from "../../compare/evidence.ts";
import type { Measurement, Place } from "../../compare/measurement.ts";
import type { CaseResult, CompareResult } from "../../compare/result.ts";
import { diffSheet } from "../diff-sheet.ts";
import type { PageTarget } from "./data.ts";
import type { Locator, Whereabouts } from "./locate.ts";
import type { PageCause, PageMeasure, PageSuite, Tally } from "./suite-data.ts";

/** What the page needs to know of a comparison. */
export interface DiffParts {
  result: CompareResult;
  explanation: Explanation;
  against: string;
}

const whereabouts = ({ session, spanId }: Place = {}): Whereabouts => ({ session, span_id: spanId });

/** The sessions and calls that causes lead to, which a page that is cut short must keep. */
export function suitePlaces({ explanation }: DiffParts): Whereabouts[] {
  return explanation.causes.flatMap(({ places }) => Array.from(places.values(), whereabouts));
}

function tallyOf(values: number[]): Tally {
  const sessions = new Map<number, number>();
  for (const value of values) increment(sessions, value);
  return [...sessions].sort(([a], [b]) => a - b);
}

function pageMeasure(measurement: Measurement, positions: Map<string | undefined, number>): PageMeasure {
  const cases = measurement.cases.map(({ case: name, reference, candidate, range }) => ({
    case: positions.get(name),
    reference: tallyOf(reference),
    candidate: tallyOf(candidate),
    range,
  }));
  return { ...measurement, cases };
}

/** By status, then those with the most causes first. */
function worstFirst({ cases, causes }: CompareResult): CaseResult[] {
  const order = [...new Set(causes.map(({ status }) => status)), "passed"];
  return cases.toSorted(
    (a, b) => order.indexOf(a.status) - order.indexOf(b.status) || b.causes.length - a.causes.length,
  );
}

/** `undefined` for a comparison that has neither cases nor causes. */
export function pageSuite({ result, explanation }: DiffParts, locate: Locator): PageSuite | undefined {
  if (result.cases.length + result.causes.length === 0) return undefined;
  const cases = worstFirst(result);
  const positions = new Map<string | undefined, number>(cases.map((each, at) => [each.case, at]));
  const sessionOf = (name: string): PageTarget | undefined => locate(whereabouts(explanation.cases.get(name)));
  const causes = result.causes.map((cause, at): PageCause => {
    const { acrossCases = false, measurement, places } = explanation.causes[at] ?? {};
    // With these, a place that names no span still leads to a call of the subject, or to the one with the most tokens.
    const hints = cause.status === "not judged" ? {} : { check: cause.check, subject: cause.subject };
    const targetOf = (place: Place | undefined): PageTarget | undefined =>
      place?.session === undefined ? undefined : locate({ ...whereabouts(place), ...hints });
    const cells = cause.cases
      .flatMap((name) => {
        const [position, place] = [positions.get(name), places?.get(name)];
        // A session that the page leaves out gets no link, since another one may not show the cause.
        const target = place?.session === undefined ? sessionOf(name) : targetOf(place);
        return position === undefined ? [] : { case: position, target };
      })
      .sort((a, b) => a.case - b.case);
    return {
      status: cause.status,
      subject: printable(cause.subject),
      message: printable(cause.message),
      acrossCases,
      target: targetOf(places?.get(cause.cases[0])) ?? cells.find((each) => each.target)?.target,
      cells,
      measure: measurement && pageMeasure(measurement, positions),
    };
  });
  const { status, verdict } = diffSheet(result, "", "");
  return {
    status,
    verdict,
    notes: result.notes.map((note) => printable(note)),
    causes,
    cases: cases.map((each) => ({
      name: printable(each.case),
      status: each.status,
      references: each.reference_sessions,
      sessions: each.candidate_sessions,
      target: sessionOf(each.case),
    })),
  };
}
