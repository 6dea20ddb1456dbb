/** The project file's own prices. */
import * as z from "zod";

/** US dollars for a million tokens. Cached tokens without a price of their own cost what other input does. */
export interface ModelPrice {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** By `model` or `provider/model`, in any letter case. A `*` stands for any text. */
export type Prices = Record<string, ModelPrice>;

const dollars = z.number().nonnegative();

export const pricesSchema: z.ZodType<Prices, Prices> = z.record(
  z.string().min(1),
  z.strictObject({ input: dollars, output: dollars, cacheRead: dollars.optional(), cacheWrite: dollars.optional() }),
);

/** What a call records of its model. */
export interface ModelNames {
  provider?: string;
  requestModel?: string;
  responseModel?: string;
}

function matches(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined || !name.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    const found = name.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return name.slice(at).endsWith(last);
}

/** An exact name wins, that of the model that answered first. Otherwise the first pattern that matches does. */
export function ownPrice(
  prices: Prices,
  { provider, requestModel, responseModel }: ModelNames,
): ModelPrice | undefined {
  const names = [responseModel, requestModel]
    .flatMap((name) => (name === undefined ? [] : provider === undefined ? name : [`${provider}/${name}`, name]))
    .map((name) => name.toLowerCase());
  const rows = new Map(Object.entries(prices).map(([key, price]) => [key.toLowerCase(), price]));
  const key =
    names.find((name) => rows.has(name)) ??
    [...rows.keys()].find((pattern) => names.some((name) => matches(pattern, name)));
  return key === undefined ? undefined : rows.get(key);
}
