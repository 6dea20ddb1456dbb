/** The message of a result of `sh:sparql` (SHACL 5.3.2). */
import type { Term } from "@rdfjs/types";
import type { Projection } from "../../../rdf/projection.ts";
import { termName } from "../../../rdf/terms.ts";
import type { FindingWriter } from "../../findings.ts";
import { localName } from "../paths.ts";
import type { Bindings } from "../result.ts";

/** `?message`, or else the template with each `{?name}` filled in. A node is named as in any finding. */
export function messageOf(
  bindings: Bindings,
  template: string | undefined,
  projection: Projection,
  writer: FindingWriter,
): string | undefined {
  const shown = (term: Term | null | undefined): string => {
    if (!term) return term === null ? "(recorded text)" : "(no value)";
    if (term.termType === "Literal") return term.value;
    const position = projection.positionOf(term);
    return position === undefined
      ? (termName(term.value, projection.ontology) ?? localName(term))
      : writer.describe(position);
  };
  const message = bindings.get("message");
  if (message) return shown(message);
  return template?.replace(/\{[?$]([^\s{}]+)\}/g, (_, name: string) => shown(bindings.get(name)));
}
