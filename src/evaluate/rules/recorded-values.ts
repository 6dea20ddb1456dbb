/** Reads the values at a path from the recorded arguments or result of a tool call. */
import { isObject } from "../../base/json.ts";
import { parseData } from "../../behaviour/lineage/arguments.ts";
import { CONTENT, requestedArguments } from "../../behaviour/lineage/texts.ts";
import type { RunCall } from "../../behaviour/run.ts";
import { ALL_ARGUMENTS, type Found, valuesAt } from "./argument-paths.ts";

const UNREAD: Found[] = [{ kind: "hidden" }];

/** Some instrumentations record arguments by position, or only the value of a single one. */
const hasNames = (data: unknown): boolean => isObject(data) && !Object.hasOwn(data, "0");

const dataIn = (text: string | undefined): unknown => (text === undefined ? undefined : (parseData(text) ?? text));

/** A path that leads nowhere proves nothing where the record is incomplete, or lacks the names that the path uses. */
function valuesIn(data: unknown, path: string, isWhole: boolean): Found[] {
  if (data === undefined || (!isWhole && typeof data !== "object")) return UNREAD;
  const found = valuesAt(data, path);
  return isWhole ? found : found.map((each) => (each.kind === "value" ? each : { kind: "hidden" }));
}

/** Where a tool's span does not record its arguments by name, those that the model asked for are read. */
export function argumentReader(): (call: RunCall, path: string) => Found[] {
  const requested = requestedArguments(CONTENT);
  return (call, path) => {
    const [own, isComplete] = [dataIn(call.input), call.node.inputIncomplete !== true];
    const needsNames = path !== ALL_ARGUMENTS && !/^(\d+|\*)(\.|$)/.test(path);
    const isUsable = own !== undefined && (!needsNames || hasNames(own) || !isComplete);
    const data = isUsable ? own : (dataIn(requested(call)) ?? own);
    return valuesIn(data, path, isComplete && (!needsNames || hasNames(data)));
  };
}

export function resultValues(call: RunCall, path: string): Found[] {
  const data = dataIn(call.output);
  const hasFields = typeof data === "object" || path === ALL_ARGUMENTS;
  return valuesIn(data, path, call.node.outputIncomplete !== true && hasFields);
}
