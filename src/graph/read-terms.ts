/** Reads Turtle files into tables of classes, properties and edges: the built-in files at build time, a user's on demand. */
import type { Term } from "@rdfjs/types";
import { closest } from "fastest-levenshtein";
import { Store } from "n3";
import { InputError } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { ANY_LITERAL, DATATYPE_NAMES, holdsText } from "./datatypes.ts";
import { isBuiltInIri, localNameOf, OWL, PREFIXES } from "./namespaces.ts";
import type { ClassInfo, EdgeInfo, PropertyInfo, Terms } from "./ontology.ts";
import type { TurtleFile } from "./turtle-file.ts";

const { okg: OKG, rdf: RDF, rdfs: RDFS, xsd: XSD } = PREFIXES;
const [TYPE, DOMAIN, RANGE] = [`${RDF}type`, `${RDFS}domain`, `${RDFS}range`];
const [SUBCLASS, SUBPROPERTY, INVERSE] = [`${RDFS}subClassOf`, `${RDFS}subPropertyOf`, `${OWL}inverseOf`];
const ANYTHING = [`${OWL}Thing`, `${RDFS}Resource`];
const ROOT = "Element";

type Kind = "class" | "datatype property" | "object property";

const KINDS = new Map<string, Kind>([
  [`${OWL}Class`, "class"],
  [`${RDFS}Class`, "class"],
  [`${OWL}DatatypeProperty`, "datatype property"],
  [`${OWL}ObjectProperty`, "object property"],
]);
const ANNOTATIONS = ["abstract", "classLayer", "classLevel", "recordedText", "containment", "addedLater"].map(
  (name) => OKG + name,
);
/** The predicates that say what a term means. */
const DEFINING = [TYPE, DOMAIN, RANGE, SUBCLASS, SUBPROPERTY, INVERSE, ...ANNOTATIONS].concat(
  ["equivalentClass", "equivalentProperty", "disjointWith", "unionOf"].map((name) => OWL + name),
);

interface Declared {
  name: string;
  kind: Kind;
}

class TermReader {
  readonly classes: Map<string, ClassInfo>;
  readonly properties: Map<string, PropertyInfo>;
  readonly edges: Map<string, EdgeInfo>;
  /** The prefixes by which a user's terms are named. */
  readonly prefixes = new Map<string, string>();
  private readonly files: TurtleFile[];
  private readonly isUsers: boolean;
  private readonly store: Store;
  /** By IRI: the terms of the base, then those of the files. */
  private readonly declared = new Map<string, Declared>();
  private readonly own = new Set<string>();

  constructor(files: TurtleFile[], base: Terms | undefined) {
    this.files = files;
    this.isUsers = base !== undefined;
    this.store = new Store(files.flatMap(({ quads }) => quads));
    this.classes = new Map(base?.classes);
    this.properties = new Map(base?.properties);
    this.edges = new Map(base?.edges);
    for (const [name, { iri }] of this.classes) this.declared.set(iri, { name, kind: "class" });
    for (const [name, { iri }] of this.properties) this.declared.set(iri, { name, kind: "datatype property" });
    for (const [name, { iri }] of this.edges) this.declared.set(iri, { name, kind: "object property" });
  }

  read(): void {
    for (const file of this.files) this.declare(file);
    if (this.isUsers) for (const file of this.files) this.checkStatements(file);
    for (const iri of this.own) {
      const { name, kind } = this.declared.get(iri) as Declared;
      if (kind === "class") this.classOf(iri, []);
      else if (kind === "object property") this.edgeOf(iri, []);
      else this.properties.set(name, this.propertyOf(iri));
    }
  }

  private written(iri: string): string {
    const known = [...this.files.flatMap(({ prefixes }) => prefixes), ...Object.entries(PREFIXES)];
    const [prefix, namespace] = known.find(([, start]) => start + localNameOf(iri) === iri) ?? [];
    return namespace === undefined ? `<${iri}>` : `${prefix}:${localNameOf(iri)}`;
  }

  private fail(iri: string, problem: string, file?: TurtleFile): never {
    const home = file ?? this.files.find(({ quads }) => quads.some(({ subject }) => subject.value === iri));
    throw new InputError(printable(`${this.written(iri)} ${problem}`), home?.locate(iri));
  }

  private objects(subject: Term | string, predicate: string): Term[] {
    return this.store.getObjects(subject as string, predicate, null);
  }

  private kindOf(iri: string, type: string): Kind | undefined {
    if (type !== `${RDF}Property`) return KINDS.get(type);
    if (this.objects(iri, TYPE).some(({ value }) => KINDS.has(value))) return undefined;
    const range = this.objects(iri, RANGE)[0]?.value;
    const isLiteral = range === undefined || range.startsWith(XSD) || range === `${RDFS}Literal`;
    return isLiteral ? "datatype property" : "object property";
  }

  /** What the built-in files declare of other vocabularies, and what only RDF has, is in no graph document. */
  private isDocumentTerm(iri: string): boolean {
    if (!this.isUsers) return isBuiltInIri(iri) && !this.flag(iri, "rdfOnly");
    return !isBuiltInIri(iri) && ![PREFIXES.prov, OWL, RDF, RDFS, XSD].some((start) => iri.startsWith(start));
  }

  private declare(file: TurtleFile): void {
    for (const { subject, predicate, object } of file.quads) {
      const iri = subject.value;
      const kind = predicate.value === TYPE && subject.termType === "NamedNode" && this.kindOf(iri, object.value);
      if (!kind || !this.isDocumentTerm(iri)) continue;
      const earlier = this.declared.get(iri);
      if (earlier && earlier.kind !== kind) this.fail(iri, `is declared as ${earlier.kind} and as ${kind}`, file);
      if (earlier) continue;
      this.declared.set(iri, { name: this.isUsers ? this.userName(iri, file) : localNameOf(iri), kind });
      this.own.add(iri);
    }
  }

  /** `prefix:local`, or the whole IRI where the file gives its namespace no prefix. No built-in name has a colon. */
  private userName(iri: string, file: TurtleFile): string {
    if (!/^[a-z][a-z\d+.-]*:/i.test(iri)) this.fail(iri, "is a relative IRI; declare a prefix or @base for it", file);
    const [prefix, namespace] = file.prefixes
      .filter(([name, start]) => name !== "" && iri.startsWith(start) && iri !== start)
      .reduce((best, each) => (each[1].length > best[1].length ? each : best), ["", ""]);
    if (prefix === "") return iri;
    const taken = Object.hasOwn(PREFIXES, prefix) ? PREFIXES[prefix as "mas"] : this.prefixes.get(prefix);
    if (taken !== undefined && taken !== namespace)
      this.fail(iri, `needs another prefix, since ${prefix}: stands for <${taken}>`, file);
    this.prefixes.set(prefix, namespace);
    return `${prefix}:${iri.slice(namespace.length)}`;
  }

  /** Refuses what would change a built-in term, and what would be passed over in silence. */
  private checkStatements(file: TurtleFile): void {
    for (const { subject, predicate, object } of file.quads) {
      const iri = subject.value;
      if (isBuiltInIri(predicate.value) && this.own.has(iri) && !ANNOTATIONS.includes(predicate.value)) {
        const nearest = this.written(closest(predicate.value, ANNOTATIONS));
        this.fail(iri, `has ${this.written(predicate.value)}, which is no annotation; the nearest is ${nearest}`, file);
      }
      if (subject.termType !== "NamedNode" || !DEFINING.includes(predicate.value)) continue;
      if (isBuiltInIri(iri)) {
        // Editors such as Protégé declare again each term that a file uses.
        const known = this.declared.get(iri)?.kind;
        const repeats = known ? known === KINDS.get(object.value) : object.value === `${OWL}AnnotationProperty`;
        if (predicate.value === TYPE && repeats) continue;
        const problem = known ? "is a built-in term, and cannot be redefined" : "is in a built-in namespace";
        this.fail(iri, `${problem}; define a term in a namespace of your own`, file);
      }
      const needsKind = [DOMAIN, RANGE, SUBCLASS, SUBPROPERTY].includes(predicate.value) && this.isDocumentTerm(iri);
      if (needsKind && !this.own.has(iri) && !this.store.countQuads(iri, TYPE, `${OWL}AnnotationProperty`, null))
        this.fail(iri, "is not declared as an owl:Class, owl:ObjectProperty or owl:DatatypeProperty", file);
    }
  }

  private flag(iri: string, name: string): boolean | undefined {
    const values = this.objects(iri, OKG + name).map(({ value }) => value);
    if (values.length > 1 || values.some((value) => value !== "true" && value !== "false"))
      this.fail(iri, `needs either true or false for okg:${name}`);
    return values.length === 0 ? undefined : values[0] === "true";
  }

  /** The name of a term that `iri` refers to. */
  private nameOf(iri: string, predicate: string, { value }: Term, kind: Kind): string {
    const found = this.declared.get(value);
    if (found?.kind === kind) return found.name;
    const fitting = [...this.declared].flatMap(([other, each]) => (each.kind === kind && other !== iri ? other : []));
    const nearest = fitting[fitting.map(localNameOf).indexOf(closest(localNameOf(value), fitting.map(localNameOf)))];
    const said = `${this.written(predicate)} ${this.written(value)}`;
    return this.fail(
      iri,
      `has ${said}, which is no ${kind} of the ontology; the nearest is ${this.written(nearest ?? "")}`,
    );
  }

  /** The terms that a term is tied to. A tie to another vocabulary, such as PROV-O, means nothing to a graph. */
  private related(iri: string, predicate: string, kind: Kind): string[] {
    const namespace = iri.slice(0, iri.length - localNameOf(iri).length);
    const isOurs = (other: string): boolean =>
      this.declared.has(other) || isBuiltInIri(other) || other === namespace + localNameOf(other);
    const terms = this.objects(iri, predicate).filter(
      ({ termType, value }) => termType === "NamedNode" && isOurs(value),
    );
    for (const term of terms) this.nameOf(iri, predicate, term, kind);
    return terms.map(({ value }) => value);
  }

  private one(iri: string, predicate: string): Term | undefined {
    const [first, second] = this.objects(iri, predicate);
    if (second)
      this.fail(iri, `has more than one ${this.written(predicate)}; for a choice of classes, use owl:unionOf`);
    return first;
  }

  /** The classes of a domain or range, where the file gives one. */
  private classesOf(iri: string, predicate: string): string[] | undefined {
    const object = this.one(iri, predicate);
    if (!object) return undefined;
    const members = object.termType === "BlankNode" ? this.unionOf(object) : [object];
    if (members.length === 0 || members.some(({ termType }) => termType !== "NamedNode"))
      this.fail(iri, `needs a class, or an owl:unionOf classes, as its ${this.written(predicate)}`);
    return members.map((each) => (ANYTHING.includes(each.value) ? ROOT : this.nameOf(iri, predicate, each, "class")));
  }

  private unionOf(union: Term): Term[] {
    const members: Term[] = [];
    for (let [cell] = this.objects(union, `${OWL}unionOf`); cell?.value !== `${RDF}nil`; ) {
      if (!cell || members.length > this.store.size) return [];
      members.push(this.objects(cell, `${RDF}first`)[0] ?? union);
      [cell] = this.objects(cell, `${RDF}rest`);
    }
    return members;
  }

  /** `below` holds the terms that led here, each under the next. */
  private checkNoCycle(iri: string, below: string[], what: string): void {
    if (!below.includes(iri)) return;
    const cycle = [...below.slice(below.indexOf(iri)), iri].map((each) => this.written(each));
    this.fail(iri, `is its own ${what}, in the cycle ${cycle.join(" → ")}`);
  }

  private classOf(iri: string, below: string[]): ClassInfo {
    const { name } = this.declared.get(iri) as Declared;
    const done = this.classes.get(name);
    if (done) return done;
    this.checkNoCycle(iri, below, "subclass");
    const above = this.related(iri, SUBCLASS, "class").map((parent) => this.classOf(parent, [...below, iri]));
    if (above.length === 0 && this.isUsers) above.push(this.classes.get(ROOT) as ClassInfo);
    const inherited = (annotation: string, key: "layer" | "level"): string | undefined =>
      this.objects(iri, OKG + annotation)[0]?.value ?? above.find((parent) => parent[key])?.[key];
    const info: ClassInfo = {
      iri,
      parents: above.map(({ lineage }) => lineage[0] as string),
      lineage: [...new Set([name, ...above.flatMap(({ lineage }) => lineage)])],
      abstract: this.flag(iri, "abstract") ?? false,
      layer: inherited("classLayer", "layer"),
      level: inherited("classLevel", "level"),
      addedLater: this.flag(iri, "addedLater") ?? false,
    };
    this.classes.set(name, info);
    return info;
  }

  private propertyOf(iri: string): PropertyInfo {
    const range = this.one(iri, RANGE)?.value ?? `${RDFS}Literal`;
    const datatype = range === `${RDFS}Literal` ? ANY_LITERAL : DATATYPE_NAMES.find((name) => XSD + name === range);
    if (datatype === undefined)
      this.fail(iri, `has the range ${this.written(range)}; use rdfs:Literal or xsd:${DATATYPE_NAMES.join(", xsd:")}`);
    return {
      iri,
      domain: this.classesOf(iri, DOMAIN) ?? [ROOT],
      datatype,
      list: this.store.countQuads(iri, TYPE, `${OWL}FunctionalProperty`, null) === 0,
      recordedText: this.flag(iri, "recordedText") ?? (this.isUsers && holdsText(datatype)),
      addedLater: this.flag(iri, "addedLater") ?? false,
    };
  }

  private edgeOf(iri: string, below: string[]): EdgeInfo {
    const { name } = this.declared.get(iri) as Declared;
    const done = this.edges.get(name);
    if (done) return done;
    this.checkNoCycle(iri, below, "subproperty");
    const parents = this.related(iri, SUBPROPERTY, "object property");
    const above = parents.map((parent) => this.edgeOf(parent, [...below, iri]));
    const [inverse] = this.related(iri, INVERSE, "object property");
    const info: EdgeInfo = {
      iri,
      domain: this.classesOf(iri, DOMAIN) ?? above[0]?.domain ?? [ROOT],
      range: this.classesOf(iri, RANGE) ?? above[0]?.range ?? [ROOT],
      lineage: [...new Set([name, ...above.flatMap(({ lineage }) => lineage)])],
      inverseOf: this.declared.get(inverse ?? "")?.name,
      containment: this.flag(iri, "containment") ?? false,
      addedLater: this.flag(iri, "addedLater") ?? false,
    };
    this.edges.set(name, info);
    return info;
  }
}

/**
 * The terms of some files. With `base` they are a user's: the result has the terms of both, and the files may not
 * change those of `base`. Throws `InputError`, with file and line, for a term that cannot be used as it is defined.
 */
export function readTerms(files: TurtleFile[], base?: Terms): Terms & { prefixes: ReadonlyMap<string, string> } {
  const reader = new TermReader(files, base);
  reader.read();
  const { classes, properties, edges, prefixes } = reader;
  return { classes, properties, edges, prefixes };
}
