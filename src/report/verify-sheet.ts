import { groupBy } from "../base/collections.ts";
import { counted, printable } from "../base/text.ts";
import type { Verification } from "../pipeline/verify-input.ts";
import type { Finding, VerifyReport } from "../verify/report.ts";
import { coverageLines, runLines } from "./run-text.ts";
import type { Entry, Sheet } from "./sheet.ts";

function entryOfKind(findings: Finding[], strict: boolean): Entry {
  const { severity, code, remedy } = findings[0] as Finding;
  return {
    name: `${severity} ${printable(code)}`,
    status: severity === "violation" || (strict && severity === "warning") ? "failed" : "warning",
    messages: findings.map(({ span_id, message }) => printable(span_id ? `span ${span_id}: ${message}` : message)),
    remedy,
  };
}

export function findingsIn({ structural_checks, shacl }: VerifyReport): Finding[] {
  return Object.values(structural_checks)
    .flatMap((check) => check.violations)
    .concat(shacl.violations ?? [], shacl.warnings ?? []);
}

export function verifySheet({
  report,
  strict,
  summary,
  coverage,
  shard,
}: Pick<Verification, "report"> & Partial<Verification>): Sheet {
  const findings = findingsIn(report);
  const count = (wanted: string): number => findings.filter(({ severity }) => severity === wanted).length;
  const kinds = groupBy(findings, ({ severity, code }) => `${severity} ${code}`);
  const clean = Object.entries({ ...report.structural_checks, shacl: report.shacl }).filter(([, { ok }]) => ok);
  const why = !report.ok && count("violation") === 0 ? " (warnings fail under --strict)" : "";
  return {
    command: "verify",
    status: report.ok ? "passed" : "failed",
    context: [summary ? runLines(summary) : [], coverageLines(coverage)],
    entries: [
      ...[...kinds.values()].map((ofKind) => entryOfKind(ofKind, strict === true)),
      ...clean.map(([name]): Entry => ({ name, status: "passed", messages: [], minor: true })),
    ],
    verdict: `${report.ok ? "PASSED" : "FAILED"}: ${counted(count("violation"), "violation")}, ${counted(count("warning"), "warning")}${why}${shard ? ` in shard ${shard.index}/${shard.count}` : ""}`,
    result: { ...report, cost: summary?.cost(), coverage, shard },
  };
}
