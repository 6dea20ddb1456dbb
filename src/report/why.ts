/** Explanations as text: a sentence on each line, and beside it the span to ask about next. */
import { groupBy } from "../base/collections.ts";
import { counted, figure, printable, quoted, shown } from "../base/text.ts";
import type {
  Explanation,
  WhyArgument,
  WhyArguments,
  WhyCall,
  WhyFailure,
  WhyResult,
  WhyStatus,
  WhyStep,
} from "../behaviour/why/result.ts";
import { paragraphs } from "./lines.ts";

interface Line {
  text: string;
  span?: string;
}

/** Of a list, and of the levels of calls behind an argument. The JSON has more. */
const [MAX_LINES, MAX_ARGUMENTS, MAX_DEPTH] = [12, 6, 3];
const MAX_MESSAGE = 300;
/** Span ids line up, unless a line is longer than this. */
const MAX_WIDTH = 84;

const ENDINGS: Record<WhyStatus, string> = {
  ok: "ended without error",
  failed: "failed",
  interrupted: "was interrupted",
  unknown: "has no recorded outcome",
};

const nameOf = ({ kind, name }: WhyCall): string => `${kind} ${shown(name)}`;
const about = (call: WhyCall | undefined, text: string): Line => ({ text, span: call?.span_id });
const indented = (lines: Line[]): Line[] => lines.map((line) => ({ ...line, text: `  ${line.text}` }));
const more = (count: number, noun: string): Line[] =>
  count > 0 ? [{ text: `… and ${counted(count, `more ${noun}`)}` }] : [];
const spanOf = ({ span_id }: WhyCall): string => (span_id === undefined ? "" : `, span ${shown(span_id)}`);
const errorOf = ({ error_type }: WhyCall): string =>
  error_type === undefined || error_type === "_OTHER" ? "" : ` with ${shown(error_type)}`;

/** The first and last lines of a long walk. */
function withoutMiddle(lines: Line[]): Line[] {
  if (lines.length <= MAX_LINES + 1) return lines;
  const gap = { text: `… ${counted(lines.length - MAX_LINES, "more step")}` };
  return [...lines.slice(0, MAX_LINES / 2), gap, ...lines.slice(-MAX_LINES / 2)];
}

function messageLines({ error_message: message }: WhyCall): Line[] {
  if (message === undefined) return [];
  return [{ text: `  "${printable(message.slice(0, MAX_MESSAGE))}${message.length > MAX_MESSAGE ? "…" : ""}"` }];
}

function outcomeLine({ outcome, retry, stopped_in: holder }: WhyFailure, session: WhyStatus): Line {
  if (outcome === "retried") return about(retry, "recovered: a later attempt succeeded");
  if (outcome === "failed_session") return { text: "so the session failed" };
  const [name, status] = holder ? [nameOf(holder), holder.status] : ["the session", session];
  if (outcome === "went_on") {
    const ending = status === "failed" ? ", and failed later for another reason" : ` and ${ENDINGS[status]}`;
    return about(holder, `recovered: ${name} went on${ending}`);
  }
  const ending = status === "failed" ? "failed, but nothing shows that this was the cause" : ENDINGS[status];
  return about(holder, `not recovered: ${name} ${ending}`);
}

function failureLines(failure: WhyFailure, session: WhyStatus): Line[] {
  const { origins, passed_up } = failure;
  const first = origins
    .slice(0, 3)
    .flatMap((call, at) => [
      about(
        call,
        `${nameOf(call)} ${at > 0 ? "also failed" : passed_up.length > 0 ? "failed first" : "failed"}${errorOf(call)}`,
      ),
      ...messageLines(call),
    ]);
  const passed = passed_up.map((call, at) => {
    const isNew = call.error_type !== (passed_up[at - 1] ?? origins[0])?.error_type;
    return about(call, `${nameOf(call)} passed it up${isNew ? errorOf(call).replace("with", "as") : ""}`);
  });
  return [
    ...first,
    ...more(origins.length - 3, "call"),
    ...indented([...withoutMiddle(passed), outcomeLine(failure, session)]),
  ];
}

const STEP_WORDS: Record<WhyStep["relation"], string> = {
  requested_by: "asked for",
  made_by: "called",
  ran_in: "ran",
  delegated_by: "delegated to",
  took_over_from: "handed off to",
};

function askerLines({ call, asked_by: steps, session }: Explanation): Line[] {
  const calls = new Map([call, ...steps.map((step) => step.call)].map((each) => [each?.node_id, each]));
  const lines = steps.map(({ relation, of, call: asker, inferred }) => {
    const name = shown(calls.get(of)?.name);
    return about(asker, `${nameOf(asker)} ${STEP_WORDS[relation]} ${name}${inferred ? " (inferred)" : ""}`);
  });
  const top = steps.findLast(({ relation }) => relation !== "requested_by")?.call ?? (call as WhyCall);
  return [...withoutMiddle(lines), { text: `${sessionName(session)} ran ${shown(top.name)}` }];
}

function sourceWords({ source, from, reason }: WhyArgument): string {
  if (from) return `came from the result of ${nameOf(from)}`;
  if (source === "user") return "came from the user";
  return source === "nowhere"
    ? "came from nowhere: nothing earlier in the session holds it"
    : `cannot be traced: ${reason}`;
}

/** The arguments that share a source, on one line. */
function sourceLine(alike: WhyArgument[]): Line {
  const first = alike[0] as WhyArgument;
  const named = alike.slice(0, 3).map(({ path, value }) => {
    const name = path === "." ? "the input" : quoted(path);
    return value === undefined ? name : `${name} = ${shown(value)}`;
  });
  const rest = alike.length > named.length ? ` and ${figure(alike.length - named.length)} more` : "";
  const words = sourceWords(first);
  return about(
    first.from,
    `${named.join(", ")}${rest} ${alike.length > 1 ? words.replace(/holds it$/, "holds them") : words}`,
  );
}

function lineageLines(lineage: WhyArguments[]): Line[] {
  const unseen = new Map(lineage.map((each) => [each.call.node_id, each.arguments]));
  const linesOf = (id: string, depth: number): Line[] => {
    const own = depth < MAX_DEPTH ? (unseen.get(id) ?? []) : [];
    if (own.length > 0) unseen.delete(id);
    const groups = [...groupBy(own, ({ source, from }) => from?.node_id ?? source).values()];
    const lines = groups.slice(0, MAX_ARGUMENTS).flatMap((alike) => {
      const from = alike[0]?.from;
      const behind = from ? linesOf(from.node_id, depth + 1) : [];
      return [sourceLine(alike), ...indented(behind)];
    });
    const prefixed = (line: Line): Line =>
      depth > 0 && !line.text.startsWith(" ") ? { ...line, text: `whose ${line.text}` } : line;
    return [...lines.map(prefixed), ...more(groups.length - MAX_ARGUMENTS, "source")];
  };
  const lines = linesOf(lineage[0]?.call.node_id ?? "", 0);
  return lines.length > 0 ? lines : [{ text: "none of them is an id, or a value that can be traced" }];
}

function sessionName({ session_id }: Explanation["session"]): string {
  return session_id === undefined ? "no session" : `session ${shown(session_id)}`;
}

function headLines({ about: asked, session, call, failures, within_span_id }: Explanation): Line[] {
  const within =
    within_span_id === undefined
      ? []
      : [{ text: `span ${shown(within_span_id)} is no call, so this explains what it ran in` }];
  if (asked === "call" && call)
    return [...within, { text: `${nameOf(call)} ${ENDINGS[call.status]} in ${sessionName(session)}${spanOf(call)}` }];
  const isUnexplained = session.status === "failed" && failures[0]?.outcome !== "failed_session";
  const remark = isUnexplained ? ", but no failed call ended it" : failures.length === 0 ? ", and no call failed" : "";
  return [...within, { text: `${sessionName(session)} ${ENDINGS[session.status]}${remark}` }];
}

function explanationText(explanation: Explanation): string {
  const { session, call, failures, lineage, unsourced, left_out } = explanation;
  const titled = (title: string, lines: Line[]): Line[] =>
    lines.length > 0 ? [{ text: title }, ...indented(lines)] : [];
  const others = unsourced.filter((each) => each.call.node_id !== call?.node_id);
  const parts = [
    headLines(explanation),
    titled("What failed", [
      ...failures.flatMap((failure) => failureLines(failure, session.status)),
      ...more(left_out.failures, "failure"),
    ]),
    call && lineage.length > 0
      ? titled(`Where the arguments of ${shown(call.name)} came from`, lineageLines(lineage))
      : [],
    call ? titled(`Who asked for ${shown(call.name)}`, askerLines(explanation)) : [],
    titled(`${call ? "Other arguments" : "Arguments"} that came from nowhere`, [
      ...others.map((each) =>
        about(each.call, `${sourceLine(each.arguments).text.split(" came from nowhere")[0]} of ${nameOf(each.call)}`),
      ),
      ...more(left_out.unsourced, "call"),
    ]),
  ];
  const widths = parts
    .flat()
    .map(({ text, span }) => (span !== undefined && text.length <= MAX_WIDTH ? text.length : 0));
  const width = Math.max(...widths);
  const written = ({ text, span }: Line): string =>
    span === undefined ? text : `${text.padEnd(width)}  ${shown(span)}`;
  return paragraphs(...parts.map((lines) => lines.map(written)));
}

function surveyLines({ explanations, sessions, failed_sessions, sessions_with_failed_calls }: WhyResult): string[] {
  const { count, first } = sessions_with_failed_calls;
  const isCut = failed_sessions > explanations.length;
  const rest = isCut ? ` These are the first ${figure(explanations.length)}; --limit shows more.` : "";
  const others = counted(count, failed_sessions > 0 ? "other session" : "session");
  const names = `${first.map(shown).join(", ")}${count > first.length ? ", …" : ""}`;
  return [
    `${figure(failed_sessions)} of ${counted(sessions, "session")} failed.${rest}`,
    ...(count > 0 ? [`Calls failed in ${others}: ${names}. Name one to have it explained.`] : []),
  ];
}

/** `isSurvey` where no span was named, so that the failed sessions are explained. */
export function whyText(result: WhyResult, isSurvey: boolean): string {
  const texts = [...result.explanations.map(explanationText), ...(isSurvey ? [paragraphs(surveyLines(result))] : [])];
  return texts.join(result.explanations.length > 1 ? `\n${"-".repeat(40)}\n\n` : "\n");
}
