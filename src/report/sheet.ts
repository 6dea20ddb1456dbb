import type { Judgement, Judgements } from "../base/judgement.ts";
import { quoted } from "../base/text.ts";
import type { LinkChange } from "../compare/result.ts";
import type { Cell } from "./table.ts";

/** "unknown" could not be judged. "warning" fails nothing. */
export type Status = "passed" | "failed" | "unknown" | "warning";

export interface Entry {
  name: string;
  /** The case and session that it is for. */
  group?: string;
  status: Status;
  messages: string[];
  /** With one, the entry is a kind of finding, and its messages are the findings. */
  remedy?: string;
  /** Left out of the formats for people, unless it has messages. */
  minor?: boolean;
}

/** What a reviewer reads: paragraphs of causes and notes, and a table of cases whose first row is its head. */
export interface Review {
  paragraphs: string[][];
  table: Cell[][];
  /** What the table leaves out. */
  rest?: string;
}

/** The result of `verify`, `diff` or `check`, as every format gets it. Each text is one printable line. */
export interface Sheet {
  command: string;
  status: Exclude<Status, "warning">;
  /** Paragraphs on what was looked at. */
  context: string[][];
  entries: Entry[];
  verdict: string;
  /** Where there is one, the formats for people show it in place of the entries. */
  review?: Review;
  topology?: LinkChange[];
  /** What the library gives. */
  result: object;
}

export function statusOf({ passed, checks }: Judgements): Sheet["status"] {
  if (passed) return "passed";
  return checks.some((check) => check.comparable && !check.passed) ? "failed" : "unknown";
}

export function entryOf({ name, passed, comparable, messages, case: caseId, session }: Judgement): Entry {
  const group =
    caseId === undefined
      ? undefined
      : `case ${quoted(caseId)}${session === undefined ? "" : `, session ${quoted(session)}`}`;
  return {
    name,
    group,
    status: passed ? "passed" : comparable ? "failed" : "unknown",
    messages,
    minor: session !== undefined,
  };
}

export function isShown({ minor, status, messages }: Entry): boolean {
  return !minor || status !== "passed" || messages.length > 0;
}
