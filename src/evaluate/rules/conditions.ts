/** Conditions on a single value. A fault says what is wrong with the value, and never what the value is. */
import { shown } from "../../base/text.ts";
import { type Exact, numbersIn, plainNumber } from "./numbers.ts";
import type { ArgumentConditions, ArgumentValue } from "./schema.ts";

/** Completes "amount of issue_refund …". It is in doubt where the value can be read in two ways. */
export interface Fault {
  text: string;
  inDoubt?: true;
}

export type Condition = (value: ArgumentValue) => Fault | undefined;

const AMBIGUOUS: Fault = { text: "is a number whose decimal mark can be read in two ways", inDoubt: true };
const NO_NUMBER: Fault = { text: "is not a number" };

/** Judges all the numbers that a value may mean. */
function onNumbers(value: ArgumentValue, holds: (number: Exact) => boolean, text: string): Fault | undefined {
  const outcomes = numbersIn(value).map(holds);
  if (outcomes.length === 0) return NO_NUMBER;
  if (outcomes.every(Boolean)) return undefined;
  return outcomes.some(Boolean) ? AMBIGUOUS : { text };
}

const numbersAmong = (list: readonly ArgumentValue[]): Exact[] =>
  list.flatMap((item) => (typeof item === "number" ? (plainNumber(item) ?? []) : []));

/** A listed number equals any spelling of it, and a listed text only the same text. */
function oneOf(list: readonly ArgumentValue[], text: string): Condition {
  const texts = new Set(list.flatMap((item) => (typeof item === "number" ? [] : String(item).normalize())));
  const numbers = numbersAmong(list);
  return (value) => {
    const spelt = String(value).normalize();
    if (texts.has(spelt) || (/^(True|False)$/.test(spelt) && list.includes(spelt === "True"))) return undefined;
    const fault = onNumbers(value, (number) => numbers.some((each) => each.eq(number)), text);
    return fault === NO_NUMBER ? { text } : fault;
  };
}

/** Like a forbidden name, a listed text matches in any letter case. A value of no listed type may mean a listed one. */
function notOneOf(list: readonly ArgumentValue[]): Condition {
  const loose = (value: ArgumentValue): string => String(value).normalize("NFKC").trim().toLowerCase();
  const [texts, numbers, text] = [
    new Set(list.map(loose)),
    numbersAmong(list),
    "is one of the values that are ruled out",
  ];
  const takesText = list.some((item) => typeof item === "string");
  const takesBoolean = list.some((item) => typeof item === "boolean");
  return (value) => {
    if (texts.has(loose(value))) return { text };
    const fault =
      numbers.length > 0 ? onNumbers(value, (number) => !numbers.some((each) => each.eq(number)), text) : NO_NUMBER;
    if (fault !== NO_NUMBER) return fault;
    if (takesText || (takesBoolean && /^(true|false)$/.test(loose(value)))) return undefined;
    return takesBoolean ? { text: "is neither true nor false" } : NO_NUMBER;
  };
}

function bound(limit: number | string, side: "lte" | "gte", text: string): Condition {
  const exact = plainNumber(limit) as Exact;
  return (value) => onNumbers(value, (number) => number[side](exact), `${text} ${shown(limit)}`);
}

function matching(source: string): Condition {
  const pattern = new RegExp(source);
  return (value) => (pattern.test(String(value)) ? undefined : { text: "does not match" });
}

export function conditionsOf(given: ArgumentConditions): Condition[] {
  return [
    given.atMost !== undefined && bound(given.atMost, "lte", "is more than"),
    given.atLeast !== undefined && bound(given.atLeast, "gte", "is less than"),
    given.equals !== undefined && oneOf([given.equals], "has another value"),
    given.oneOf !== undefined && oneOf(given.oneOf, "is none of the listed values"),
    given.notOneOf !== undefined && notOneOf(given.notOneOf),
    given.matches !== undefined && matching(given.matches),
  ].filter((condition) => condition !== false);
}
