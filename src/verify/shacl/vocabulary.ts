/** The names of SHACL Core, and of the other standard vocabularies that shapes use. */
import { TARGETS } from "./shapes-graph.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** What only a reader or a form heeds. */
export const NOTES = words("name description order group defaultValue declare prefix namespace");

/** What says something about a shape and constrains nothing. */
export const ANNOTATIONS = new Set([...TARGETS, ...NOTES, ...words("path severity message deactivated")]);

export const PATHS = words("inversePath alternativePath zeroOrMorePath oneOrMorePath zeroOrOnePath");
export const SHAPE_LISTS = words("and or xone");
export const SHAPE_VALUES = words("not node property qualifiedValueShape");
export const LISTS = [...SHAPE_LISTS, ...words("in languageIn ignoredProperties alternativePath")];
export const NEED_PATH = words("minCount maxCount lessThan lessThanOrEquals uniqueLang qualifiedValueShape");
export const SWITCHES = words("closed uniqueLang deactivated qualifiedValueShapesDisjoint");
export const COUNTS = words("minCount maxCount minLength maxLength qualifiedMinCount qualifiedMaxCount");
export const CORE = new Set([
  ...ANNOTATIONS,
  ...[...PATHS, ...SHAPE_VALUES, ...LISTS, ...NEED_PATH, ...SWITCHES, ...COUNTS],
  ...words(`class datatype nodeKind minExclusive minInclusive maxExclusive maxInclusive pattern flags equals disjoint
    hasValue sparql select prefixes`),
]);
export const CORE_TYPES = words(
  "Shape NodeShape PropertyShape PropertyGroup PrefixDeclaration Severity SPARQLConstraint SPARQLSelectExecutable",
);
export const NODE_KINDS = words("IRI Literal BlankNode BlankNodeOrIRI BlankNodeOrLiteral IRIOrLiteral");
export const SEVERITIES = words("Violation Warning Info");

/** Terms of SHACL-SPARQL and its other extensions, which are no misspellings. */
export const BEYOND_CORE =
  /^(sparql|select|ask|construct|prefixes|target|rule|js|parameter|expression|\w*[vV]alidator|ConstraintComponent|(SPARQL|JS)\w+|\w+Rule)$/;

export const XSD_TYPES =
  words(`string boolean decimal integer double float date time dateTime dateTimeStamp gYear gMonth
  gDay gYearMonth gMonthDay duration yearMonthDuration dayTimeDuration byte short int long unsignedByte unsignedShort
  unsignedInt unsignedLong positiveInteger nonNegativeInteger negativeInteger nonPositiveInteger hexBinary base64Binary
  anyURI language normalizedString token NMTOKEN Name NCName`);
export const RDF_TYPES = words("JSON HTML XMLLiteral langString");
export const RDF_TERMS = words(
  "type first rest nil value subject predicate object List Property Statement Bag Seq Alt",
);
export const RDFS_TERMS = words(`label comment seeAlso isDefinedBy subClassOf subPropertyOf domain range member Class
  Resource Literal Datatype Container ContainerMembershipProperty`);
