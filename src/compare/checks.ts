/** The findings as checks: one set for each case, and one check each for what concerns the whole run. */
import { append, groupBy } from "../base/collections.ts";
import type { Judgement } from "../base/judgement.ts";
import { shown } from "../base/text.ts";
import type { Finding } from "./finding.ts";
import type { CheckDetails, CheckName, CompareCheck } from "./result.ts";

const LISTS: { [Name in CheckName]?: (keyof CheckDetails[Name])[] } = {
  case_coverage: ["missing"],
  agent_coverage: ["missing", "extra"],
  tool_coverage: ["missing", "extra"],
  model_coverage: ["missing", "extra"],
  delegation_topology: ["removed", "added"],
  failures: ["increases"],
  unsourced_arguments: ["increases"],
};

const PREFIXES = { changed: "", "not judged": "", note: "", unconfirmed: "unconfirmed: ", warning: "warning: " };

function messagesOf({ status, subject, text, messages, spanId }: Finding): string[] {
  const own = messages ?? [`${subject}: ${text}${spanId === undefined ? "" : ` (span ${shown(spanId)})`}`];
  return own.map((message) => PREFIXES[status] + message);
}

function toCheck(name: CheckName, findings: Finding[]): CompareCheck {
  const has = (wanted: Finding["status"]): boolean => findings.some(({ status }) => status === wanted);
  const comparable = has("changed") || !has("not judged");
  const ordered = findings.toSorted((a, b) => Number(Boolean(b.divergence)) - Number(Boolean(a.divergence)));
  const check: Judgement & Record<string, unknown> = {
    name,
    passed: comparable && !has("changed"),
    comparable,
    messages: [...new Set(ordered.flatMap(messagesOf))],
  };
  for (const key of LISTS[name] ?? []) check[key] = [];
  for (const { status, details, divergence } of findings) {
    if (status !== "changed" && status !== "note") continue;
    if (divergence) check.divergence ??= divergence;
    for (const [key, value] of Object.entries(details ?? {})) {
      const earlier = check[key];
      check[key] = Array.isArray(earlier) && Array.isArray(value) ? [...new Set([...earlier, ...value])] : value;
    }
  }
  return check as CompareCheck;
}

/** A case that was compared, and a session of its candidate. */
export interface Subject {
  case: string | undefined;
  session: string | undefined;
}

/** Each subject gets the checks in `names`. Findings of other checks, or of no case, give checks of their own. */
export function checksOf(findings: Finding[], subjects: Subject[], names: CheckName[]): CompareCheck[] {
  const byCase = new Map(subjects.map((subject): [string | undefined, Finding[]] => [subject.case, []]));
  const general: Finding[] = [];
  for (const finding of findings) {
    if (finding.hasNoCheck) continue;
    if (!names.includes(finding.check)) general.push(finding);
    else for (const name of finding.cases ?? byCase.keys()) append(byCase, name, finding);
  }
  const ofCases = subjects.flatMap((subject) =>
    names.map((name) => {
      const own = (byCase.get(subject.case) ?? []).filter(({ check }) => check === name);
      const session =
        own.find((finding) => finding.session !== undefined && finding.cases?.[0] === subject.case)?.session ??
        subject.session;
      return subject.case === undefined ? toCheck(name, own) : { ...toCheck(name, own), case: subject.case, session };
    }),
  );
  const others = [...groupBy(general, ({ check }) => check)].map(([name, own]) => toCheck(name, own));
  return [
    ...others.filter(({ name }) => name === "case_coverage"),
    ...ofCases,
    ...others.filter(({ name }) => name !== "case_coverage"),
  ];
}
