/** The XSD datatypes that a property may have, by local name, and the JSON values that are of each. */

type Fits = (value: unknown) => boolean;

const isText = (value: unknown): value is string => typeof value === "string";
const matches =
  (pattern: RegExp): Fits =>
  (value) =>
    isText(value) && pattern.test(value);
const whole =
  (least: number, most: number): Fits =>
  (value) =>
    Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
const signed = (bits: number): Fits => whole(-(2 ** (bits - 1)), Math.min(2 ** (bits - 1) - 1, 2 ** 53));
const unsigned = (bits: number): Fits => whole(0, Math.min(2 ** bits - 1, 2 ** 53));

const DAY = String.raw`\d{4}-\d\d-\d\d`;
const TIME = String.raw`([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?`;
const ZONE = String.raw`(Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00))`;

/** A text of this form that starts with a day of the calendar. */
function dated(form: string): Fits {
  const pattern = new RegExp(`^${form}$`);
  return (value) => {
    if (!isText(value) || !pattern.test(value)) return false;
    const day = value.slice(0, 10);
    return new Date(day).toJSON()?.startsWith(day) === true;
  };
}

const FITS: Record<string, Fits> = {
  string: isText,
  boolean: (value) => typeof value === "boolean",
  decimal: Number.isFinite,
  double: Number.isFinite,
  float: Number.isFinite,
  integer: Number.isInteger,
  long: signed(64),
  int: signed(32),
  short: signed(16),
  byte: signed(8),
  unsignedLong: unsigned(64),
  unsignedInt: unsigned(32),
  unsignedShort: unsigned(16),
  unsignedByte: unsigned(8),
  nonNegativeInteger: whole(0, Infinity),
  positiveInteger: whole(1, Infinity),
  nonPositiveInteger: whole(-Infinity, 0),
  negativeInteger: whole(-Infinity, -1),
  dateTime: dated(`${DAY}T${TIME}${ZONE}?`),
  dateTimeStamp: dated(`${DAY}T${TIME}${ZONE}`),
  date: dated(`${DAY}${ZONE}?`),
  time: matches(new RegExp(`^${TIME}${ZONE}?$`)),
  duration: matches(/^-?P(?=.)(\d+Y)?(\d+M)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?$/),
  anyURI: matches(/^[^\s\ufffe\uffff]*$/),
};

/** The datatype of a property whose range is `rdfs:Literal`, or not given: any text, number or boolean. */
export const ANY_LITERAL = "Literal";

export const DATATYPE_NAMES: readonly string[] = Object.keys(FITS);

export function fitsDatatype(value: unknown, datatype: string): boolean {
  if (datatype === ANY_LITERAL) return isText(value) || typeof value === "boolean" || Number.isFinite(value);
  return FITS[datatype]?.(value) ?? false;
}

/** Whether its values can be any words that a run recorded. */
export function holdsText(datatype: string): boolean {
  return datatype === "string" || datatype === "anyURI" || datatype === ANY_LITERAL;
}
