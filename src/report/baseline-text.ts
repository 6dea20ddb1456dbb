/** What `baseline` says of the baseline that it wrote. */
import { counted, figure, shown } from "../base/text.ts";
import type { Sensitivity } from "../compare/sensitivity.ts";
import { labelled, shortened } from "./lines.ts";

export interface BaselineFacts extends Sensitivity {
  /** Absent where there is no case key. */
  cases?: number;
  sessionsSeen: number;
  sessionsKept: number;
  /** For each tool and agent: the share of sessions that call it. */
  uses: [subject: string, share: string][];
}

/** With fewer references, all of them may have missed something common, which no rerun can show. */
const ENOUGH_FOR_RERUNS = 5;

function sight({ steady, tried, sessions, newToolIn, tokenGrowth }: Sensitivity): string[] {
  if (steady)
    return [
      `any change in behaviour, because ${tried === 0 ? "one run shows no variation" : "the runs all did the same"}`,
      ...(tried === 0
        ? ["if the agent varies, good runs will fail too; give five or more runs, or use --mode traffic"]
        : []),
    ];
  const newTool =
    sessions === 1 ? "a new tool" : `a new tool in ${figure(newToolIn ?? 0)} of ${counted(sessions, "session")}`;
  return [
    newToolIn === undefined
      ? "not even a new or missing tool, because one more run cannot tell that from chance"
      : newTool,
    ...(tokenGrowth === undefined ? [] : [`input tokens that grow by about ${figure(Math.round(tokenGrowth * 100))}%`]),
    tried < ENOUGH_FOR_RERUNS
      ? `smaller changes are at most unconfirmed, and otel-kg test needs ${ENOUGH_FOR_RERUNS} runs here to settle most of them`
      : "smaller changes are at most unconfirmed, and otel-kg test settles them by running again",
  ];
}

export function baselineLines(facts: BaselineFacts): string[] {
  const { cases, sessionsSeen, sessionsKept, uses, tried, failed } = facts;
  const sample = sessionsKept < sessionsSeen ? `, of which a sample of ${figure(sessionsKept)} is kept` : "";
  return [
    ...labelled("sessions", [
      `${figure(sessionsSeen)}${cases === undefined ? "" : ` in ${counted(cases, "case")}`}${sample}`,
    ]),
    ...labelled("calls", shortened(uses.map(([subject, share]) => `${shown(subject)}, in ${share} of sessions`))),
    ...labelled(
      "self-check",
      tried > 0 ? [`${figure(failed)} of ${counted(tried, "run")} would have failed against the others`] : [],
    ),
    ...labelled("detects", sight(facts)),
  ];
}
