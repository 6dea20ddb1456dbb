import { escapeMarkup } from "../../base/text.ts";
import { shortened } from "../lines.ts";
import type { Entry, Sheet } from "../sheet.ts";

/** What could not be judged is an error, which fails a build, and not a skipped test, which would not. */
const TAGS = { failed: "failure", unknown: "error", passed: "system-out", warning: "system-out" };

const MAX_MESSAGES = 100;

function testCase(suite: string, { name, group, status, messages, remedy }: Entry): string {
  const open = `    <testcase classname="${escapeMarkup(group ? `${suite}: ${group}` : suite)}" name="${escapeMarkup(name)}"`;
  const tag = TAGS[status];
  if (messages.length === 0 && tag === "system-out") return `${open}/>`;
  const message = tag === "system-out" ? "" : ` message="${escapeMarkup(messages[0] ?? name)}"`;
  const text = [...shortened(messages, MAX_MESSAGES), ...(remedy ? [remedy] : [])].map(escapeMarkup).join("\n");
  return `${open}>\n      <${tag}${message}>${text}</${tag}>\n    </testcase>`;
}

export function* junitPieces({ command, entries = [] }: Partial<Sheet>): Generator<string> {
  const suite = `otel-kg ${command}`;
  const count = (wanted: string): number => entries.filter(({ status }) => status === wanted).length;
  const totals = `name="${suite}" tests="${entries.length}" failures="${count("failed")}" errors="${count("unknown")}"`;
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${totals}>\n  <testsuite ${totals} skipped="0">\n`;
  for (const entry of entries) yield `${testCase(suite, entry)}\n`;
  yield "  </testsuite>\n</testsuites>\n";
}
