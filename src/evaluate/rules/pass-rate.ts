/** A pass rate: the share of a case's sessions that must keep the rules on how well the task is done. */
import { counted, figure } from "../../base/text.ts";
import type { Rule, Standing } from "./rule.ts";
import { type RuleCheck, remarksOf, type Tally, totalOf } from "./tally.ts";

/** How a session stands to several rules together: as it does to the first that it breaks, or that cannot be judged. */
export function standingToAll(standings: [Rule, Standing][]): Standing {
  for (const kind of ["broken", "unknown"] as const)
    for (const [{ name }, standing] of standings)
      if (standing.kind === kind) return { ...standing, reason: `${name}: ${standing.reason}` };
  return { kind: "kept" };
}

/** `parts` are the tallies of one case. Sessions that cannot be judged leave the verdict open only if they could change it. */
export function passRateCheck(parts: Tally[], passRate: number): RuleCheck {
  const [kept, broken, unknown] = [totalOf(parts, "kept"), totalOf(parts, "broken"), totalOf(parts, "unknown")];
  const all = kept + broken + unknown;
  const passed = kept / all >= passRate;
  const comparable = passed || (kept + unknown) / all < passRate;
  const [faults, doubts] = [remarksOf(parts, "broken", true), remarksOf(parts, "unknown", true)];
  const share = `${figure(kept)} of ${counted(all, "session")} passed${unknown > 0 ? `, and ${figure(unknown)} could not be judged` : ""}`;
  return {
    name: `passRate: ${passRate}`,
    case: parts[0]?.caseId,
    passed,
    comparable,
    messages: kept === all ? [] : [share, ...faults.messages, ...doubts.messages],
    sessions: { kept, broken, unknown },
    span_id: faults.spanId,
  };
}
