import type { Span } from "../../spans/span.ts";
import type { Fields } from "../handlers/fields.ts";
import { DIALECTS } from "../handlers/index.ts";
import { type Text, toText } from "./payload.ts";
import { asText } from "./values.ts";

export interface Outcome {
  /** Absent for an interrupted or unfinished call, which has neither succeeded nor failed. */
  success?: boolean;
  interrupted?: true;
  errorType?: string;
  errorMessage?: Text;
}

const SUCCESS: Outcome = { success: true };

/** How languages and their clients cancel a task, or close a stream early. */
const CANCELLATION =
  /^(GeneratorExit|CancelledError|KeyboardInterrupt|AbortError|APIUserAbortError|CancellationException|OperationCanceledException)\b/;
const INTERRUPTIONS = [CANCELLATION, ...DIALECTS.flatMap(({ interruptions }) => interruptions ?? [])];
const SAYS_NOTHING = new Set([undefined, "Error", "Exception", "_OTHER"]);

/** The type decides. Only where none is recorded is it taken from the exception's printed form, which opens with it. */
function isInterruption(types: (string | undefined)[], message = ""): boolean {
  const type = types.find((each) => !SAYS_NOTHING.has(each));
  if (type !== undefined && /^cancell?ed$/i.test(type)) return true;
  const printed = (type ?? DIALECTS.map((dialect) => dialect.errorTypeIn?.(message)).find(Boolean) ?? message)
    .trimStart()
    .replace(/^(?:\w+\.)+(?=[A-Z])/, "");
  return INTERRUPTIONS.some((pattern) => pattern.test(printed));
}

export function readOutcome(span: Span, fields: Partial<Fields>, keepText: boolean): Outcome {
  if (fields.interrupted) return { interrupted: true };
  if (fields.success ?? !(span.hasErrorStatus || fields.errorType)) return span.row.Unfinished ? {} : SUCCESS;
  const exception = span.event("exception");
  const errorType = fields.errorType ?? asText(exception?.["exception.type"]);
  const message = fields.errorMessage ?? span.statusMessage ?? asText(exception?.["exception.message"]);
  if (isInterruption([errorType, asText(exception?.["exception.type"])], message)) return { interrupted: true };
  // A type that is no identifier is a sentence in the wrong attribute, and so recorded text.
  const isCode = errorType !== undefined && /^[\w.:$/-]{1,120}$/.test(errorType);
  const text = message ?? (isCode ? undefined : errorType);
  return {
    success: false,
    errorType: isCode ? errorType : undefined,
    errorMessage: text ? toText(text, keepText) : undefined,
  };
}
