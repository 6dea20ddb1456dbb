/** The prefixes that RDF output and queries always have. */
export const PREFIXES = {
  mas: "https://ioc-project.github.io/scope-ontology/mas#",
  okg: "urn:otel-kg:term:",
  prov: "http://www.w3.org/ns/prov#",
  rdf: "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
  rdfs: "http://www.w3.org/2000/01/rdf-schema#",
  xsd: "http://www.w3.org/2001/XMLSchema#",
} as const;

export const OWL = "http://www.w3.org/2002/07/owl#";

/** Whether an IRI is in SCOPE's namespace or in otel-kg's. */
export function isBuiltInIri(iri: string): boolean {
  return iri.startsWith(PREFIXES.mas) || iri.startsWith(PREFIXES.okg);
}

export function localNameOf(iri: string): string {
  return iri.replace(/.*[#/:]/, "");
}

/** Options take Turtle text where they take the path of a Turtle file. */
export const isTurtleText = (source: string | URL): source is string =>
  typeof source === "string" && /\n|^\s*(@prefix|prefix\s|<)/i.test(source);
