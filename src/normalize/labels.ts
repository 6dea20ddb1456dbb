/** What a test suite or a benchmark says of a session, on any of its spans. */
import { assignDefined } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { digestOfCase } from "../graph/ids.ts";
import { PROPERTIES } from "../graph/ontology.ts";
import type { NodeProperties } from "../graph/types.ts";
import type { Span } from "../spans/span.ts";
import { asBoolean, asJson, asNumber, asText } from "./read/values.ts";
import { holdsName } from "./safe-names.ts";
import type { SpanEntry } from "./span-entry.ts";
import { byStart } from "./span-groups.ts";

type Source = [attribute: string, property: keyof NodeProperties, read: (value: unknown) => unknown];

/** A JSON column gives a table as an object. */
const asContent = (value: unknown): string | undefined =>
  asText(value) ?? (value && asJson(value) ? JSON.stringify(value) : undefined);

const SOURCES: Source[] = [
  ["eval.run.id", "runId", asText],
  ["eval.task.id", "taskId", asText],
  ["eval.task.difficulty", "difficulty", asText],
  ["eval.task.type", "taskType", asText],
  ["eval.task.question", "question", asText],
  ["eval.agent.type", "agentType", asText],
  ["eval.answer", "answer", asContent],
  ["eval.fixed", "fixed", asBoolean],
];

const STEP_TRACE_SOURCES: Source[] = [
  ["eval.step.kind", "syntheticTimes", () => true],
  ["eval.trace.success", "success", asBoolean],
  ["eval.trace.seconds", "statedSeconds", asNumber],
  ["eval.trace.extra", "extraFields", asText],
];

/** A case's name goes into baselines and reports. Unless it is a number, or its key says that it is a name, a digest stands for it. */
function caseSource(caseKey: string): Source {
  const digest = (value: unknown): string | undefined => {
    const text = asContent(value);
    return text === undefined || /^\d{1,6}$/.test(text) ? text : digestOfCase(text);
  };
  return [caseKey, "caseId", holdsName(caseKey) ? asText : digest];
}

/** The attributes that the caller chose for a session's case and score. */
export type LabelKeys = Pick<NodeProperties, "caseKey" | "scoreKey">;

function asScore(value: unknown): number | undefined {
  const passed = asBoolean(value);
  return passed === undefined ? asNumber(value) : Number(passed);
}

export class LabelReader {
  private readonly sources: Source[];
  private readonly ofStepTraces: Source[];
  private readonly keep: readonly string[];

  constructor({ caseKey, scoreKey }: LabelKeys, keepText: boolean, keep: readonly string[] = []) {
    this.keep = keep;
    const kept = ([, property]: Source): boolean => keepText || !PROPERTIES.get(property)?.recordedText;
    const chosen: Source[] = [];
    if (caseKey !== undefined) chosen.push(caseSource(caseKey));
    if (scoreKey !== undefined) chosen.push([scoreKey, "score", asScore]);
    this.sources = [...chosen, ...SOURCES].filter(kept);
    this.ofStepTraces = [...this.sources, ...STEP_TRACE_SOURCES.filter(kept)];
  }

  read({ attributes, resource }: Span): NodeProperties | undefined {
    let labels: Record<string, unknown> | undefined;
    for (const [attribute, property, read] of attributes["eval.step.kind"] === "session"
      ? this.ofStepTraces
      : this.sources) {
      const value = attributes[attribute] ?? resource[attribute];
      if (value !== undefined) labels = { ...labels, [property]: read(value) };
    }
    for (const key of this.keep) {
      const value = asContent((Object.hasOwn(attributes, key) ? attributes : resource)[key]);
      if (value !== undefined)
        labels = { ...labels, keptAttributes: [...((labels?.keptAttributes ?? []) as string[]), `${key}=${value}`] };
    }
    return labels;
  }
}

/** Each distinct `key=value` of some spans. */
export function keptAttributesOf(spans: SpanEntry[]): string[] | undefined {
  if (!spans.some(({ labels }) => labels?.keptAttributes)) return undefined;
  return [...new Set(spans.flatMap(({ labels }) => labels?.keptAttributes ?? []))].sort();
}

/** The span that starts last has the last word. Throws for a session of two cases, which would be graded against the wrong one. */
export function labelsOfSession(id: string, spans: SpanEntry[], { caseKey, scoreKey }: LabelKeys): NodeProperties {
  const all = spans
    .filter(({ labels }) => labels)
    .sort(byStart)
    .map(({ labels }) => labels as NodeProperties);
  const [caseId, other] = [...new Set(all.flatMap((labels) => labels.caseId ?? []))].sort();
  if (other !== undefined) {
    throw new InputError(
      `session ${quoted(id)} holds the cases ${quoted(caseId)} and ${quoted(other)}; give each case a session of its own, ` +
        `or name ${caseKey} as a session key too`,
    );
  }
  const merged = all.reduce<NodeProperties>(assignDefined, { caseKey, scoreKey });
  if (merged.keptAttributes) merged.keptAttributes = keptAttributesOf(spans);
  const tasks = [...new Set(all.flatMap((labels) => labels.taskId ?? []))].filter((task) => task !== merged.taskId);
  return tasks.length > 0 ? { ...merged, otherTaskIds: tasks.sort() } : merged;
}
