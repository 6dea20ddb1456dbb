/** What a span records about a run besides its calls: the documents that it retrieved, and the results of evaluations. */
import { dig, isObject, type JsonObject } from "../../base/json.ts";
import type { Span } from "../../spans/span.ts";
import type { FieldSource, Reading } from "../handlers/handler.ts";
import { DIALECTS } from "../handlers/index.ts";
import { safeCallName } from "../safe-names.ts";
import { keyOf, lookupsOf } from "./fields.ts";
import { asBoolean, asJson, asNumber, asText } from "./values.ts";

export interface RetrievedDocument {
  id?: string;
  score?: number;
  text?: string;
}

export interface Evaluation {
  name: string;
  score?: number;
  label?: string;
  /** The explanation. */
  text?: string;
  /** What it judges, where that is stated: the whole session, the model call with a response id, or another span. */
  ofSession?: boolean;
  responseId?: string;
  spanId?: string;
}

export interface Artifacts {
  /** In the order of their ranks. */
  documents?: RetrievedDocument[];
  evaluations?: Evaluation[];
}

const sourcesOf = (field: "documents" | "evaluations"): FieldSource[] =>
  DIALECTS.flatMap(({ artifacts }) => artifacts?.[field] ?? []);

const [DOCUMENTS, EVALUATIONS] = [sourcesOf("documents"), sourcesOf("evaluations")];

function readSource(source: FieldSource, span: Span): unknown {
  if (typeof source === "string") return span.attributes[source];
  const key = keyOf(source);
  return key === undefined || span.attributes[key] !== undefined ? source(span) : undefined;
}

function firstValue(sources: FieldSource[], span: Span): unknown {
  for (const source of sources) {
    const value = readSource(source, span);
    if (value !== undefined && value !== "") return value;
  }
  return undefined;
}

let outputSources: FieldSource[] | undefined;

function outputOf(span: Span, reading: Reading): unknown {
  outputSources ??= lookupsOf("processing", () => true).find(({ field }) => field === "output")?.sources ?? [];
  return reading.output ?? firstValue(outputSources, span);
}

/** An id or a label stays without recorded text, so what reads like a sentence is neither. */
function ifShort(value: unknown, length: number): string | undefined {
  const text = asText(value);
  return text !== undefined && text.length <= length && /^\S+( \S+){0,3}$/.test(text) ? text : undefined;
}

/** In the forms of the GenAI conventions, OpenInference, LangChain, LlamaIndex, Haystack, MLflow and Genkit. */
function toDocument(entry: unknown, keepText: boolean): RetrievedDocument {
  const outer = asJson(entry) ?? entry;
  if (!isObject(outer)) return { text: keepText ? asText(outer) : undefined };
  const inner = ([outer.document, outer.node, outer.kwargs].find(isObject) ?? outer) as JsonObject;
  const at = (key: string): unknown => inner[key] ?? outer[key] ?? outer[`document.${key}`] ?? dig(inner.metadata, key);
  const content = at("content") ?? at("page_content") ?? at("pageContent") ?? at("text");
  return {
    id: ifShort(at("id") ?? at("id_") ?? at("doc_uri"), 512),
    score: asNumber(at("score") ?? at("relevance_score")),
    text: keepText ? asText(dig(content, 0, "text") ?? content) : undefined,
  };
}

function documentsOf(span: Span, reading: Reading, keepText: boolean): RetrievedDocument[] | undefined {
  const retrieves = reading.kind === "processing" && (reading.name === "retrieval" || reading.name === "rerank");
  const value =
    "documents" in reading ? reading.documents : retrieves && (firstValue(DOCUMENTS, span) ?? outputOf(span, reading));
  if (!value) return undefined;
  const parsed = asJson(value);
  const list = isObject(parsed) ? (parsed.documents ?? parsed.nodes) : parsed;
  return Array.isArray(list) && list.length > 0 ? list.map((entry) => toDocument(entry, keepText)) : undefined;
}

function asScore(value: unknown): number | undefined {
  const passed = asBoolean(value);
  return passed === undefined ? asNumber(value) : Number(passed);
}

/** A result needs a score, a label or an explanation. A bare number or boolean is a score. */
function toEvaluation(entry: unknown, defaultName: string, keepText: boolean): Evaluation[] {
  const result: JsonObject = isObject(entry) ? entry : { score: entry };
  const [score, label] = [asScore(result.score), ifShort(result.label, 64)];
  const explanation = asText(result.explanation) ?? (label === undefined ? asText(result.label) : undefined);
  if ((score ?? label ?? explanation) === undefined) return [];
  return [
    {
      name: safeCallName(asText(result.name) ?? defaultName),
      score,
      label,
      text: keepText ? explanation : undefined,
      ofSession: asBoolean(result.ofSession) || undefined,
      responseId: asText(result.responseId),
      spanId: asText(result.spanId),
    },
  ];
}

function evaluationsOf(span: Span, reading: Reading | undefined, keepText: boolean): Evaluation[] | undefined {
  let values: unknown[] | undefined;
  if (reading && "evaluations" in reading) values = [reading.evaluations];
  else {
    for (const source of EVALUATIONS) {
      const value = readSource(source, span);
      if (value !== undefined) values = [...(values ?? []), value];
    }
  }
  const isEvaluator = reading?.kind === "skip" && asBoolean(reading.judges);
  if (isEvaluator) values ??= [outputOf(span, reading)];
  if (!values) return undefined;
  const name = asText(reading?.defaultName) ?? (span.name || "evaluation");
  const results = values
    .flatMap((value) => asJson(value) ?? value)
    .flatMap((each) => toEvaluation(each, name, keepText));
  // An evaluator that runs apart from the call links to it.
  const linked = isEvaluator ? span.links[0]?.spanId : undefined;
  if (linked) for (const result of results) result.spanId ??= linked;
  return results.length > 0 ? results : undefined;
}

/** `reading` is what a handler said of the span, if any did. A log record is read like a span without one. */
export function readArtifacts(span: Span, reading: Reading | undefined, keepText: boolean): Artifacts | undefined {
  const documents = reading && documentsOf(span, reading, keepText);
  const evaluations = evaluationsOf(span, reading, keepText);
  return documents || evaluations ? { documents, evaluations } : undefined;
}
