/** Words each SHACL result from its shape, path and component. The offending value could be recorded text, and is not shown. */
import type { Term } from "@rdfjs/types";
import { counted, printable, quoted } from "../../base/text.ts";
import type { Projection } from "../../rdf/projection.ts";
import { DATATYPES, PREFIXES } from "../../rdf/terms.ts";
import type { FindingCode } from "../codes.ts";
import type { FindingWriter } from "../findings.ts";
import type { Finding } from "../report.ts";
import type { Shapes } from "./load-shapes.ts";
import { describePath, localName } from "./paths.ts";
import type { Result } from "./result.ts";
import { SH, type ShapesGraph, shaclName } from "./shapes-graph.ts";
import { messageOf } from "./sparql/message.ts";

interface Rule {
  /** What is said of the node. */
  says: string | ((value: string) => string);
  property?: string;
  /** The offending value is the id of the span to look at. */
  valueIsSpan?: true;
}

/** The built-in shapes that carry an `okg:code`. */
const RULES: Partial<Record<string, Rule>> = {
  abstract_class: { says: "is of an abstract class" },
  missing_executes: { says: "has no executes edge to the model or application that it names", property: "executes" },
  missing_duration: { says: "has no duration", property: "duration" },
  missing_membership: { says: "runs in an application, but has no belongsToMAS edge", property: "belongsToMAS" },
  detached_session: { says: "has calls, but its initial or final State belongs to none of them", property: "hasState" },
  missing_usage: { says: "lacks an input or output token count", property: "promptTokenCount" },
  missing_model: { says: "names no model" },
  missing_owner: { says: "belongs to no agent" },
  missing_application: { says: "names no application", property: "executesSession" },
  missing_parent: { says: "has a span whose parent is not in the export", valueIsSpan: true },
  parent_cycle: { says: "has a span that is its own ancestor", valueIsSpan: true },
  conflicting_rows: { says: "has a span that was exported more than once, with different values", valueIsSpan: true },
  dropped_attributes: { says: "has a span from which the SDK dropped attributes", valueIsSpan: true },
  unfinished_span: { says: "has a span that had not ended when it was exported", valueIsSpan: true },
  dropped_events: { says: "has a span from which the SDK dropped events", valueIsSpan: true },
  unplaced_span: { says: "has a span that looks like agent work, but no handler recognises it", valueIsSpan: true },
  missing_tool_span: {
    says: "has a model call that asked for a tool, but no span records that tool call",
    valueIsSpan: true,
  },
  incomplete_text: { says: "has a call whose text was cut by a length limit", valueIsSpan: true },
  no_calls: { says: (count) => `has no calls, only ${counted(Number(count), "span")} that no handler reads as a call` },
  invalid_rows: { says: (count) => `was read with ${counted(Number(count), "unreadable row")} left out` },
} satisfies Partial<Record<FindingCode, Rule>>;

type Wording = (property: string, parameter: string) => string;

/** By constraint: the code for a built-in shape, and what is said of the node. */
const CONSTRAINTS: Partial<Record<string, [FindingCode | undefined, Wording]>> = {
  minCount: [
    "missing_value",
    (property, least) => (least === "1" ? `has no ${property}` : `has fewer than ${least} values for ${property}`),
  ],
  minLength: [
    "missing_value",
    (property, least) => `has a ${property} shorter than ${counted(Number(least), "character")}`,
  ],
  maxCount: ["too_many_values", (property, most) => `has more than ${counted(Number(most), "value")} for ${property}`],
  datatype: ["wrong_datatype", (property, type) => `has a ${property} that is not of type ${type}`],
  class: ["wrong_class", (property, type) => `has a ${property} that is not of class ${type}`],
  minInclusive: ["negative_value", (property, least) => `has a ${property} that is not at least ${least}`],
  maxInclusive: [undefined, (property, most) => `has a ${property} that is not at most ${most}`],
  lessThanOrEquals: [
    "end_before_start",
    (property, other) => `has a ${property} that is not at or before its ${other}`,
  ],
  in: [undefined, (property) => `has a ${property} that is not among the allowed values`],
  closed: [undefined, (property) => `has the property ${property}, which is not allowed`],
};

const SEVERITIES: Partial<Record<string, Finding["severity"]>> = { Warning: "warning", Info: "info" };

function constraintOf(component: Term): string {
  const name = localName(component).replace(/ConstraintComponent$/, "");
  return name.charAt(0).toLowerCase() + name.slice(1);
}

function shapeName(shape: Term, shapes: ShapesGraph): string {
  const parent =
    shape.termType === "BlankNode" ? shapes.quads.find((quad) => quad.object.equals(shape))?.subject : shape;
  return parent?.termType === "NamedNode" ? ` (shape ${localName(parent)})` : "";
}

export function toFinding(
  result: Result,
  { all, builtIn }: Shapes,
  projection: Projection,
  writer: FindingWriter,
): Finding {
  const { focusNode, sourceShape: shape, path, value, sparql } = result;
  const position = projection.positionOf(focusNode);
  const subject =
    position !== undefined
      ? writer.describe(position)
      : focusNode.termType === "Literal"
        ? "a value"
        : quoted(localName(focusNode));
  const severity = SEVERITIES[shaclName(result.severity.value) ?? ""] ?? "violation";
  const ownValue = (predicate: string): string | undefined =>
    ((sparql && all.objects(sparql.constraint, predicate)[0]) ?? all.objects(shape, predicate)[0])?.value;
  const ownCode = ownValue(`${PREFIXES.okg}code`);
  const isBuiltIn = !sparql && builtIn.has(shape);
  const property = path ? describePath(path, all, projection.ontology) : undefined;

  const rule = isBuiltIn && ownCode ? RULES[ownCode] : undefined;
  if (rule && ownCode) {
    // A value of another type than the ontology's is no id or count, and could hold anything.
    const valueOfType = (datatype: string): string | undefined =>
      value?.termType === "Literal" && value.datatype.value === datatype ? value.value : undefined;
    const says = typeof rule.says === "string" ? rule.says : rule.says(valueOfType(DATATYPES.integer) ?? "NaN");
    const spanId = rule.valueIsSpan && valueOfType(DATATYPES.string);
    return writer.finding(ownCode, position, `${subject} ${says}`, {
      severity,
      property: rule.property ?? property,
      spanId,
    });
  }

  const constraint = sparql ? "sparql" : constraintOf(result.sourceConstraintComponent);
  const [code, wording] = CONSTRAINTS[constraint] ?? [];
  const parameter = all.one(shape, constraint);
  const shown = parameter?.termType === "NamedNode" ? localName(parameter) : (parameter?.value ?? "");
  const says = wording?.(property ?? "value", shown) ?? `violates sh:${constraint}${property ? ` on ${property}` : ""}`;
  const template = ownValue(`${SH}message`);
  const message = sparql ? messageOf(sparql.bindings, template, projection, writer) : template;
  const text = message ? `${subject}: ${message}` : `${subject} ${says}${isBuiltIn ? "" : shapeName(shape, all)}`;
  return writer.finding(ownCode ?? ((isBuiltIn && code) || "custom_shape"), position, printable(text), {
    severity,
    property,
  });
}
