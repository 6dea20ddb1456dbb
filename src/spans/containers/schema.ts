/** The pieces that the containers' schemas share. A large schema is in `z.lazy`, since making it slows every start. */
import * as z from "zod";
import { isObject, type JsonObject } from "../../base/json.ts";

export const id = z.string().min(1, "is empty");

export const optionalText = z.string().nullish();

/** A list whose members are checked later, or never. Emitters leave an empty one out, or write null. */
export const anyList = z.custom<unknown[]>(Array.isArray, "expected an array").nullish();

/** A list that is checked up to its first fault: a report of every fault could take more memory than there is. */
export function listOf<T>(member: z.ZodType<T>): z.ZodType<T[] | null | undefined> {
  const upToFault = (list: unknown): unknown =>
    Array.isArray(list) && list.length > 1000
      ? list.slice(0, list.findIndex((item) => !member.safeParse(item).success) + 1 || undefined)
      : list;
  return z.preprocess(upToFault, z.array(member)).nullish();
}

export const anyObject = z.custom<JsonObject>(isObject, "expected an object").nullish();

/** A whole number that may be quoted. */
export const wholeNumber = z.custom<string | number>(
  (value) => (typeof value === "string" ? /^-?\d{1,20}$/.test(value) : Number.isInteger(value)),
  { error: ({ input }) => `expected a whole number, received ${input === undefined ? "undefined" : "something else"}` },
);
