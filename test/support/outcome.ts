import { expect } from "vitest";
import { checkRules } from "../../src/index.ts";

/** The verdict on a single rule: "kept", or "broken" or "unjudged" with the first message. */
export function outcome(graph, rules) {
  const { checks, passed } = checkRules(graph, rules);
  expect([checks.length, passed]).toEqual([1, checks[0].passed]);
  return passed ? "kept" : `${checks[0].comparable ? "broken" : "unjudged"}: ${checks[0].messages[0]}`;
}
