import { distance } from "fastest-levenshtein";
import type { core, ZodError, ZodType } from "zod";
import { InputError, OptionsError } from "./errors.ts";
import { quoted } from "./text.ts";

type Issue = ZodError["issues"][number];

/** The keys of an object's schema, also of an optional one. Any other schema has none. */
function shapeOf(schema: unknown): Record<string, unknown> {
  const definition = (schema as core.$ZodObject | core.$ZodOptional | undefined)?._zod.def;
  if (definition?.type === "optional") return shapeOf(definition.innerType);
  return definition?.type === "object" ? definition.shape : {};
}

/** A key without its section, letter case, punctuation and a leading "max". */
function bare(key: string): string {
  return key
    .toLowerCase()
    .replace(/^.*\.|[\s_-]/g, "")
    .replace(/^max(?=.)/, "");
}

/** The first of the closest keys, if no more than a third of the letters differ. Two swapped letters are always near. */
function nearKey(key: string, valid: string[]): string | undefined {
  const wanted = bare(key);
  const letters = (text: string): string => [...text].sort().join("");
  let [nearest, least] = [undefined as string | undefined, Number.POSITIVE_INFINITY];
  for (const each of valid) {
    const other = bare(each);
    const edits = distance(wanted, other);
    const isNear =
      3 * edits <= Math.max(wanted.length, other.length) || (edits === 2 && letters(wanted) === letters(other));
    if (isNear && edits < least) [nearest, least] = [each, edits];
  }
  return nearest;
}

/** A key may also be meant for a section one level down, as `turns` is for `limits`. */
function unknownKeyMessage(issue: core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys") return undefined;
  const [key = "", shape] = [issue.keys[0], shapeOf(issue.inst)];
  const own = Object.keys(shape).filter((each) => each !== "$schema");
  const below = own.flatMap((section) => Object.keys(shapeOf(shape[section])).map((each) => `${section}.${each}`));
  const nearest = nearKey(key, [...Object.keys(shape), ...below]);
  if (nearest !== undefined) return `unknown key ${quoted(key)}; the nearest valid one is "${nearest}"`;
  return `unknown key ${quoted(key)}${own.length > 0 ? `; the valid ones are ${own.join(", ")}` : ""}`;
}

const WORDING = { error: unknownKeyMessage };

/** `safeParse`, with advice on unknown keys. An unknown key comes first, since a misspelt key also leaves one missing. */
export function parse<T>(schema: ZodType<T>, value: unknown): ReturnType<ZodType<T>["safeParse"]> {
  const result = schema.safeParse(value, WORDING);
  const isUnknownKey = ({ code }: Issue): number => Number(code === "unrecognized_keys");
  result.error?.issues.sort((a, b) => isUnknownKey(b) - isUnknownKey(a));
  return result;
}

/** The path to what is wrong, which for an unknown key ends in that key. */
export function pathOfIssue(issue: Issue | undefined): PropertyKey[] {
  return [...(issue?.path ?? []), ...(issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
}

export function describeIssue(issue: Issue | undefined): string {
  const message = issue?.message.replace(/^Invalid input: /, "") ?? "is not valid";
  if (!issue?.path.length) return message;
  const path = issue.path.map(String).join(".");
  return /received undefined$/.test(message) ? `${path} is missing` : `${path}: ${message}`;
}

export function checkOptions<T>(schema: ZodType<T>, value: unknown, caller: string): T {
  const result = parse(schema, value);
  if (result.success) return result.data;
  throw new OptionsError(`${caller}: ${describeIssue(result.error.issues[0])}`);
}

/** `what` completes "not a valid …". */
export function checkInput<T>(schema: ZodType<T>, value: unknown, what: string): T {
  const result = parse(schema, value);
  if (result.success) return result.data;
  throw new InputError(`not a valid ${what}: ${describeIssue(result.error.issues[0])}`);
}
