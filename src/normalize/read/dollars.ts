import { sum } from "../../base/collections.ts";
import { asNumber, asObject } from "./values.ts";

/** Sums of prices carry the noise of binary fractions, which would make two records of one cost differ. */
export const roundDollars = (dollars: number): number => Number(dollars.toPrecision(12));

/**
 * A number, or an object of parts, in which a total stands for the rest. Emitters write 0 where they know no price, so
 * that counts as not recorded.
 */
export function asDollars(value: unknown): number | undefined {
  const parts = asObject(value);
  const dollars = parts
    ? asNumber(parts.total ?? parts.total_cost) || sum(Object.values(parts).map((part) => asNumber(part) ?? 0))
    : asNumber(value);
  return dollars !== undefined && dollars > 0 && Number.isFinite(dollars) ? roundDollars(dollars) : undefined;
}
