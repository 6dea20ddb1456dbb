/** Matchers for the `expect.extend` of Jest or Vitest. */
import type { FileName } from "./base/source.ts";
import type { CostOptions } from "./behaviour/cost/index.ts";
import { type Baseline, readBaseline } from "./compare/baseline-file.ts";
import { compareKg } from "./compare/compare.ts";
import type { CompareOptions } from "./compare/options.ts";
import { checkRules } from "./evaluate/rules/check-rules.ts";
import { readRules } from "./evaluate/rules/file.ts";
import type { Rules } from "./evaluate/rules/schema.ts";
import { checkGraph } from "./graph/document.ts";
import type { AnyKg } from "./graph/types.ts";
import { causeLine, diffSheet } from "./report/diff-sheet.ts";
import { toText } from "./report/formats/text.ts";
import { rulesSheet } from "./report/rules-sheet.ts";
import type { Sheet } from "./report/sheet.ts";
import { verifySheet } from "./report/verify-sheet.ts";
import { type VerifyOptions, verifyKg } from "./verify/verify.ts";

export type References = AnyKg | readonly AnyKg[] | Baseline;

/** What TypeScript makes of a baseline that is imported as JSON. It is checked when it is used. */
export type ImportedBaseline = { baselineVersion: number };

/** The received value is a graph. A matcher that reads a file or runs SHACL must be awaited. */
export interface KgMatchers {
  toBeValidKg(options?: VerifyOptions): Promise<void>;
  toMatchBaseline(references: References | ImportedBaseline, options?: CompareOptions): void;
  toMatchBaseline(file: FileName, options?: CompareOptions): Promise<void>;
  toSatisfyRules(rules: Rules, options?: CostOptions): void;
  toSatisfyRules(file: FileName, options?: CostOptions): Promise<void>;
}

export interface MatcherContext {
  isNot?: boolean;
}

export interface MatcherResult {
  pass: boolean;
  message(): string;
}

/** What could not be judged fails with `.not` too. */
function toResult(sheet: Sheet, isNot: boolean, expectation: string): MatcherResult {
  const failures = sheet.entries.filter(({ status }) => status !== "passed");
  return {
    pass: sheet.status === "unknown" ? isNot : sheet.status === "passed",
    message: () =>
      `expected the graph ${isNot ? "not " : ""}to ${expectation}\n\n${toText({ ...sheet, entries: failures })}`,
  };
}

function withValueOf<T>(
  given: T | FileName,
  read: (file: FileName) => Promise<T>,
  use: (value: T) => MatcherResult,
): MatcherResult | Promise<MatcherResult> {
  return typeof given === "string" || given instanceof URL ? read(given).then(use) : use(given);
}

export const matchers = {
  async toBeValidKg(this: MatcherContext, graph: AnyKg, options: VerifyOptions = {}): Promise<MatcherResult> {
    checkGraph(graph, "toBeValidKg");
    const report = await verifyKg(graph.nodes, graph.edges, undefined, options);
    return toResult(verifySheet({ report, strict: options.strict }), Boolean(this.isNot), "be valid");
  },
  toMatchBaseline(
    this: MatcherContext,
    graph: AnyKg,
    references: References | FileName,
    options?: CompareOptions,
  ): MatcherResult | Promise<MatcherResult> {
    return withValueOf<References>(references, readBaseline, (known) => {
      const result = compareKg(graph, known, options);
      // A test that passes shows no message.
      for (const cause of result.passed ? result.causes : [])
        console.warn(`otel-kg: ${cause.status}: ${causeLine(cause)}`);
      return toResult(diffSheet(result, "received", "expected"), Boolean(this.isNot), "match the baseline");
    });
  },
  toSatisfyRules(
    this: MatcherContext,
    graph: AnyKg,
    rules: Rules | FileName,
    options?: CostOptions,
  ): MatcherResult | Promise<MatcherResult> {
    return withValueOf(rules, readRules, (known) =>
      toResult(rulesSheet(checkRules(graph, known, options)), Boolean(this.isNot), "satisfy the rules"),
    );
  },
};
