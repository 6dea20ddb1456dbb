import { counted, figure, shown } from "../base/text.ts";
import { costText } from "../behaviour/cost/wording.ts";
import type { CallKind } from "../behaviour/run.ts";
import type { Failure, Summary, Tally } from "../behaviour/summary.ts";
import { type CountedLink, inferredText, type Link } from "../behaviour/topology.ts";
import type { Coverage } from "../normalize/coverage.ts";
import { labelled, shortened } from "./lines.ts";

function tallyText({ name, calls, failed, interrupted }: Tally): string {
  const trouble = [failed && `${figure(failed)} failed`, interrupted && `${figure(interrupted)} interrupted`].filter(
    Boolean,
  );
  return `${shown(name)} ×${figure(calls)}${trouble.length > 0 ? ` (${trouble.join(", ")})` : ""}`;
}

function failureText({ kind, name, errorType, role, spanId }: Failure): string {
  const how = role === "propagated" ? " (passed up)" : role === "recovered" ? " (recovered)" : "";
  return `${kind} ${shown(name)}${errorType ? `: ${shown(errorType)}` : ""}, span ${shown(spanId)}${how}`;
}

function linkText(link: CountedLink): string {
  const inferred = inferredText(link);
  return `${shown(link.from)} → ${shown(link.to)}${inferred && ` (${inferred})`}`;
}

/** What ran. */
export function runLines(summary: Summary): string[] {
  const { sessions, calls, parallelGroups, failedCalls, tokens } = summary;
  const applications = shortened([...summary.applications].map(shown).sort(), 3);
  const subject = sessions === 1 ? `Session ${shown(summary.sessionId)}` : counted(sessions, "session");
  const byUse = (kind: CallKind): string[] => shortened(summary.tallies(kind).map(tallyText));
  const arrows = (kind: Link["kind"]): string[] => shortened(summary.links(kind).map(linkText));
  const cost = summary.cost();
  return [
    `${subject}${applications.length > 0 ? ` of ${applications.join(", ")}` : ""}: ${counted(calls, "call")}`,
    ...labelled("agents", byUse("agent")),
    ...labelled("models", byUse("model")),
    ...labelled("tools", byUse("tool")),
    ...labelled("processing", byUse("processing")),
    ...labelled("parallel", parallelGroups > 0 ? [`${counted(parallelGroups, "group")} of tool calls`] : []),
    ...labelled("handoffs", arrows("hands_off")),
    ...labelled("delegations", arrows("delegates")),
    ...labelled("tokens", [
      tokens.measuredCalls > 0 ? `${figure(tokens.input)} in, ${figure(tokens.output)} out` : "not recorded",
    ]),
    ...labelled("cost", cost ? [costText(cost)] : []),
    ...labelled(
      "failures",
      failedCalls > 0 ? shortened(summary.failures.map(failureText), undefined, failedCalls) : ["none"],
    ),
  ];
}

/** What became of the spans. */
export function coverageLines(coverage: Coverage | undefined): string[] {
  if (!coverage) return [];
  const { spans, used, merged, repeatedRows, invalidRows } = coverage;
  const skipped = Object.entries(coverage.skipped).sort(([, a], [, b]) => b - a);
  return [
    `${counted(spans, "span")}: ${figure(used)} used, ${figure(merged)} merged, ${figure(spans - used - merged)} skipped`,
    ...labelled(
      "skipped",
      shortened(
        skipped.map(([name, count]) => `${shown(name)} ×${figure(count)}`),
        5,
      ),
    ),
    ...labelled("repeated", repeatedRows > 0 ? [`${counted(repeatedRows, "row")}, each span counted once`] : []),
    ...labelled("left out", invalidRows > 0 ? [counted(invalidRows, "unreadable row")] : []),
  ];
}
