import { printable } from "../../base/text.ts";
import type { CompareResult } from "../../compare/result.ts";
import type { Locator } from "./locate.ts";
import type { PageSuite } from "./suite-data.ts";

/** What the page needs to know of a comparison. */
export interface DiffParts {
  result: CompareResult;
  against: string;
}

/** `undefined` for a comparison without cases. */
export function pageSuite({ result }: DiffParts, _locate: Locator): PageSuite | undefined {
  if (result.cases.length === 0) return undefined;
  return { cases: result.cases.map((each) => ({ name: printable(each.case), status: each.status })) };
}
