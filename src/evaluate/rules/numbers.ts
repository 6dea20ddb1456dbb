/** Numbers in arguments, which models often write as text. They are compared exactly, however long they are. */
import decimal from "decimal.js-light";

// The package's types describe it as CommonJS with a default export, which is not what Node gives.
const Decimal = decimal as unknown as typeof decimal.default;

export type Exact = InstanceType<typeof Decimal>;

const PLAIN = /^-?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?$/i;
const WITH_POINT = /^-?(\d+|[1-9]\d{0,2}([,'_\s]\d{3})+)(\.\d+)?$/;
const WITH_COMMA = /^-?(\d+|[1-9]\d{0,2}([.'\s]\d{3})+)(,\d+)?$/;
/** Only signs and the codes of common currencies are passed over. Any other word may change the amount, as "MIO" does. */
const CURRENCY =
  /^(-?)(?:[$€£¥₹]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR) ?| ?(?:[$€£¥₹]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR)$/;

/** A number, or text that spells one as a program does. */
export function plainNumber(value: unknown): Exact | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? new Decimal(value) : undefined;
  return typeof value === "string" && PLAIN.test(value) ? new Decimal(value) : undefined;
}

/** The numbers that a value may mean: none if it is no number, and two for "1,500", which is 1500 or 1.5. */
export function numbersIn(value: unknown): Exact[] {
  const text =
    typeof value === "string"
      ? value
          .trim()
          .replace(/^\+(?=\d)/, "")
          .replace("\u2212", "-")
      : value;
  const plain = plainNumber(text);
  if (plain || typeof text !== "string") return plain ? [plain] : [];
  const digits = text.replace(CURRENCY, "$1");
  const withPoint = WITH_POINT.test(digits) ? [new Decimal(digits.replace(/[^\d.-]/g, ""))] : [];
  // Where "$" or "£" comes first, a point is the decimal mark.
  if (withPoint.length > 0 && /^-?[$£]/.test(text)) return withPoint;
  return WITH_COMMA.test(digits)
    ? [...withPoint, new Decimal(digits.replace(/[^\d,-]/g, "").replace(",", "."))]
    : withPoint;
}
