import { sortAndDedupe } from "./findings.ts";
import type { Finding, StructuralCheckName, VerifyReport } from "./report.ts";

/** The report of a graph, from those of its parts. There is at least one, and all were made with the same options. */
export function joinReports(reports: VerifyReport[], runId: string | undefined): VerifyReport {
  const first = reports[0] as VerifyReport;
  const all = (findingsOf: (report: VerifyReport) => Finding[] | undefined): Finding[] =>
    sortAndDedupe(reports.flatMap((report) => findingsOf(report) ?? []));
  const checks = (Object.keys(first.structural_checks) as StructuralCheckName[]).map((name) => {
    const violations = all((report) => report.structural_checks[name].violations);
    return [name, { ok: violations.length === 0, violations }];
  });
  const ok = reports.every(({ shacl }) => shacl.ok);
  return {
    ok: reports.every((report) => report.ok),
    run_id: runId ?? first.run_id,
    structural_checks: Object.fromEntries(checks),
    shacl: first.shacl.skipped
      ? first.shacl
      : {
          skipped: false,
          ok,
          violations: all(({ shacl }) => shacl.violations),
          warnings: all(({ shacl }) => shacl.warnings),
        },
  };
}
