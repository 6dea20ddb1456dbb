import type { Judgement, Judgements } from "../base/judgement.ts";
import { quoted } from "../base/text.ts";
import type { LinkChange } from "../compare/result.ts";
import type { Block } from "./table.ts";

/** "unknown" could not be judged. "warning" fails nothing. */
export type Status = "passed" | "failed" | "unknown" | "warning";

/** Each text is one printable line. */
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

/** The result of a command, as every format gets it. One that judges nothing has only `blocks` and `result`. */
export interface Sheet {
  command: string;
  status: Exclude<Status, "warning">;
  /** Paragraphs on what was looked at. */
  context: string[][];
  entries: Entry[];
  verdict: string;
  /** Where there are any, the formats for people show them in place of the entries. */
  blocks?: Iterable<Block>;
  topology?: LinkChange[];
  /** What the library gives. A list in it may be an iterator, which is read once. */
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
