/**
 * Spans written as plain objects, by an SDK, a platform or a team's own script. One table of keys serves them all: the
 * Python console exporter, the JavaScript SDK's `ReadableSpan`, Phoenix, CloudWatch, AgentCore and Splunk APM.
 */
import { InputError } from "../../../base/errors.ts";
import { isObject, type JsonObject, mayHaveLongIntegers } from "../../../base/json.ts";
import { MAX_NESTING } from "../../../base/limits.ts";
import { makeRow, type SpanParts } from "../../make-row.ts";
import type { Attributes, SpanRow } from "../../row.ts";
import type { Container } from "../container.ts";
import { partsInTags, textOf } from "../tags.ts";
import { columnsUnder, toAttributes, unquoted } from "./attributes.ts";
import { type Fields, fieldsOf, first, firstText } from "./fields.ts";
import { findTime, instantOf, isHrTime, timesOf } from "./times.ts";

/** Keys as `Fields` spells them. The ids in a context go first, because they are the ones that a parent id refers to. */
const KEYS = {
  traceId: ["contexttraceid", "spancontexttraceid", "traceid", "tracetraceid"],
  spanId: ["contextspanid", "spancontextspanid", "spanid"],
  parentId: [
    "parentspanid",
    "parentid",
    "parentspancontextspanid",
    "parentcontextspanid",
    "contextparentspanid",
    "contextparentid",
  ],
  name: ["spanname", "name", "operationname"],
  kind: ["kind", "spankind"],
  status: ["statusstatuscode", "statuscode", "spanstatuscode", "status", "spanstatus"],
  statusMessage: ["statusmessage", "statusdescription", "statusstatusmessage", "spanstatusmessage"],
  attributes: ["attributes", "spanattributes", "attributesjson", "attrs"],
  resource: ["resourceattributes", "resourcerawattributes", "processtags", "resource"],
  scope: ["scopename", "instrumentationscopename", "instrumentationlibraryname", "instrumentationinfoname"],
  scopeVersion: ["scopeversion", "instrumentationscopeversion", "instrumentationlibraryversion"],
  events: ["events", "spanevents"],
  links: ["links", "spanlinks"],
  children: ["childspans", "children", "subspans", "spans"],
} as const;

/** What Phoenix has as `span_kind`. */
const OPENINFERENCE_KIND = /^(AGENT|CHAIN|LLM|TOOL|RETRIEVER|RERANKER|EMBEDDING|GUARDRAIL|EVALUATOR|PROMPT)$/;

/** What a span takes from the wrappers and spans around it, where it does not say so itself. */
export interface Surroundings {
  traceId?: unknown;
  parentId?: unknown;
  resource?: unknown;
  scope?: string;
}

export function surroundingsIn(wrapper: JsonObject, outer: Surroundings): Surroundings {
  const fields = fieldsOf(wrapper);
  return {
    traceId: first(fields, KEYS.traceId) ?? outer.traceId,
    resource: first(fields, KEYS.resource) ?? outer.resource,
    scope: firstText(fields, KEYS.scope) ?? outer.scope,
  };
}

const ownId = (fields: Fields): unknown => first(fields, KEYS.spanId) ?? fields.get("id");

/** Python's SDK has ids as integers. One with more digits than its hex form has can only be decimal. */
function idOf(value: unknown, name: "trace" | "span" | "parent" | "link"): string {
  const decimal = name === "trace" ? /^[1-9]\d{32,38}$/ : /^[1-9]\d{16,19}$/;
  if (typeof value === "string") return decimal.test(value) ? BigInt(value).toString(16) : value;
  if (Number.isSafeInteger(value)) return String(value);
  throw new InputError(`not a valid span: the ${name} id is ${value === undefined ? "missing" : "not a string"}`);
}

function listIn(value: unknown, name: string): Fields[] {
  const list = unquoted(value) ?? [];
  if (Array.isArray(list) && list.every(isObject)) return list.map(fieldsOf);
  throw new InputError(`not a valid span: the ${name} are not a list of objects`);
}

function eventsOf(fields: Fields): SpanParts["events"] {
  const events = listIn(first(fields, KEYS.events), "events").map((event) => ({
    time: instantOf(findTime(event, "moment")),
    name: firstText(event, ["name"]) ?? "",
    attributes: toAttributes(first(event, KEYS.attributes)) ?? {},
  }));
  // OpenTracing calls an event a log, and its name is one of its fields.
  for (const log of [fields.get("logs")].flat().filter(isObject)) {
    const { event, ...attributes } = toAttributes(log.fields) ?? {};
    const time = instantOf(findTime(fieldsOf(log), "moment"));
    if (log.fields) events.push({ time, name: textOf(event) ?? "", attributes });
  }
  return events;
}

/** The JavaScript SDK counts kinds from 0 and OTLP from 1, so a number means something only where the times tell which. */
function kindOf(fields: Fields): unknown {
  const kind = first(fields, KEYS.kind);
  if (typeof kind !== "number" || fields.has("starttimeunixnano")) return kind;
  return isHrTime(fields.get("starttime")) ? kind + 1 : undefined;
}

function statusOf(fields: Fields): unknown {
  const status = first(fields, KEYS.status);
  if (typeof status === "string" && /^fail(ed|ure)$/i.test(status)) return "Error";
  const error = fields.get("error");
  return status ?? (error === true || (typeof error === "string" && error !== "false") ? "Error" : undefined);
}

function attributesOf(record: JsonObject, fields: Fields): Attributes {
  const own = KEYS.attributes.filter((key) => fields.has(key)).map((key) => toAttributes(fields.get(key)));
  if (own.includes(undefined))
    throw new InputError("not a valid span: the attributes are not an object or a list of keys and values");
  const all = [columnsUnder("attributes.", record), ...own].filter(isObject);
  const attributes = all.length > 1 ? Object.fromEntries(all.flatMap(Object.entries)) : (all[0] ?? {});
  const kind = firstText(fields, ["spankind"]) ?? "";
  if (!OPENINFERENCE_KIND.test(kind)) return attributes;
  // Phoenix's REST API takes the kind out of the attributes, and gives each key of the metadata an attribute.
  const metadata = columnsUnder("metadata.", attributes);
  return { "openinference.span.kind": kind, ...(metadata && { metadata }), ...attributes };
}

function toRow(record: JsonObject, fields: Fields, around: Surroundings): SpanRow {
  const name = firstText(fields, KEYS.name);
  if (name === undefined && record.name !== "") throw new InputError("not a valid span: the name is missing");
  const traceId = idOf(first(fields, KEYS.traceId) ?? around.traceId, "trace");
  const parentId = first(fields, KEYS.parentId) ?? textOf(fields.get("parent")) ?? around.parentId;
  const tags = toAttributes(fields.get("tags"));
  const attributes = attributesOf(record, fields);
  const tagged = partsInTags(tags ?? {});
  const service = firstText(fields, ["servicename"]);
  const count = (key: string): number => Number(textOf(fields.get(key)) ?? [fields.get(key)].find(Number.isInteger));
  return makeRow({
    traceId,
    spanId: idOf(ownId(fields), "span"),
    // Monocle writes Python's `None` as text.
    parentSpanId: idOf(parentId ?? "", "parent").replace(/^(None|null)$/, ""),
    name: name ?? "",
    kind: kindOf(fields) ?? tagged.kind,
    status: statusOf(fields) ?? tagged.status,
    statusMessage: firstText(fields, KEYS.statusMessage) ?? tagged.statusMessage,
    ...timesOf(fields),
    scope: firstText(fields, [...KEYS.scope, "scope", "instrumentationscope"]) ?? tagged.scope ?? around.scope,
    scopeVersion: firstText(fields, KEYS.scopeVersion) ?? tagged.scopeVersion,
    resource: {
      ...(service && { "service.name": service }),
      ...toAttributes(first(fields, KEYS.resource) ?? around.resource),
      ...columnsUnder("resource.attributes.", record),
    },
    attributes: tags ? { ...tags, ...attributes } : attributes,
    droppedAttributes: count("droppedattributescount") || tagged.droppedAttributes,
    droppedEvents: count("droppedeventscount") || tagged.droppedEvents,
    events: eventsOf(fields),
    links: listIn(first(fields, KEYS.links), "links").map((link) => ({
      traceId: idOf(first(link, KEYS.traceId) ?? traceId, "trace"),
      spanId: idOf(first(link, KEYS.spanId) ?? "", "link"),
      attributes: toAttributes(link.get("attributes")) ?? {},
    })),
  });
}

/** The rows of a span and of all that are nested in it. */
export function plainRows(
  record: JsonObject,
  around: Surroundings = {},
  rows: (() => SpanRow)[] = [],
  depth = 0,
): (() => SpanRow)[] {
  if (depth > MAX_NESTING)
    throw new InputError(`spans are nested deeper than the limit of ${MAX_NESTING} levels; write them as a flat list`);
  const fields = fieldsOf(record);
  rows.push(() => toRow(record, fields, around));
  // A list of children may also hold their ids alone.
  const children = KEYS.children
    .filter((key) => fields.has(key))
    .flatMap((key) => fields.get(key))
    .filter(isObject);
  if (children.length === 0) return rows;
  const inner = { ...surroundingsIn(record, around), parentId: ownId(fields), scope: around.scope };
  for (const child of children) plainRows(child, inner, rows, depth + 1);
  return rows;
}

/** Log lines, scores and annotations also have a span's id, and often a name and a timestamp. */
function isSpan(record: JsonObject): boolean {
  const fields = fieldsOf(record);
  // A table that is written column by column has an object for each key.
  if (isObject(first(fields, KEYS.spanId)) && isObject(first(fields, KEYS.name))) return false;
  const hasAttributes = first(fields, KEYS.attributes) !== undefined;
  // What has no span id and lists spans is their trace.
  if (first(fields, KEYS.spanId) === undefined)
    return (
      hasAttributes &&
      !fields.has("spans") &&
      first(fields, [...KEYS.traceId, "id"]) !== undefined &&
      !!findTime(fields, "start")
    );
  if (findTime(fields, "start") ?? findTime(fields, "end")) return true;
  if (first(fields, KEYS.name) === undefined || fields.has("body")) return false;
  return findTime(fields, "moment") ? findTime(fields, "duration") !== undefined : hasAttributes;
}

export const plainSpans: Container = {
  lists: ["data", "sessionSpans", "logEvents"],
  recognises: isSpan,
  isLossy: (_, text = "") => mayHaveLongIntegers(text),
  rows: (record) => plainRows(record),
};
