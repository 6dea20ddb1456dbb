/** Lineage: where the values in the arguments of tool calls came from. It is read from recorded text, and holds none. */
import { ensure, groupBy } from "../../base/collections.ts";
import { byStart, type RunCall, type RunSession } from "../run.ts";
import { ALL_ARGUMENTS, type Argument, argumentsIn } from "./arguments.ts";
import { filesWrittenBy, isFreeText, isIdentifier, kindOf, namesSomethingNew } from "./identifiers.ts";
import { Sources } from "./sources.ts";
import { CONTENT, requestedArguments, type Texts } from "./texts.ts";
import { authorOf, replay, requestedBy } from "./timeline.ts";
import { type Traces, type Value, Values } from "./values.ts";

interface Arguments {
  all: (Traces & { path: string; needsSource: boolean; isMadeUp: boolean })[];
  /** They are recorded whole. */
  areKnown: boolean;
  /** The names of what the call makes. Once it has succeeded, later calls may use them. */
  created: string[];
}

/** The tool's name, and what it is told to do where one tool does several things, as an editor does. */
function actionOf({ name }: RunCall, all: Argument[]): string {
  const told = all.find(({ path, value }) => /^(?:command|action|operation)$/.test(path) && /^\w{1,30}$/.test(value));
  return told ? `${told.value}_${name}` : name;
}

function argumentsOf(tool: RunCall, text: string | undefined, values: Values): Arguments {
  if (text === undefined) return { all: [], areKnown: false, created: [] };
  const { all, isRead } = argumentsIn(text);
  const [action, created]: [string, string[]] = [actionOf(tool, all), []];
  return {
    all: all.map(({ path, name, value }) => {
      const kind = kindOf(value, name);
      const isId = isIdentifier(value, kind, name);
      const { whole, parts, recipes } = values.add(value, isId && kind === "number" ? "code" : kind);
      const isNew = namesSomethingNew(action, name);
      if (isNew) created.push(value);
      else if (kind === "text") for (const file of filesWrittenBy(value, name)) created.push(file);
      const counts = isId && whole.length > 0 && !isFreeText(name);
      return { whole, parts, recipes, path, needsSource: counts && !isNew, isMadeUp: counts && isNew };
    }),
    created,
    areKnown: isRead && tool.node.inputIncomplete !== true,
  };
}

const isSourced = (value: Value): boolean => value.isSourced;

/** Sets a tool call's lineage from where its values have stood up to now. */
function trace(tool: RunCall, { all, areKnown }: Arguments, isComplete: boolean): void {
  if (!areKnown && all.length === 0) {
    tool.node.untracedArguments = [ALL_ARGUMENTS];
    return;
  }
  const derived = new Map<RunCall, Set<string>>();
  const [fromUser, unsourced, untraced] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const madeUp = new Set<string>();
  // A tool that the provider ran has its model call's span, and may draw on the others that ran within it.
  const isRunByProvider = tool.node.spanId !== undefined && tool.node.spanId === tool.requestedBy?.node.spanId;
  for (const { path, whole, parts, recipes, needsSource, isMadeUp } of all) {
    const recipe = whole.some(isSourced) ? [] : recipes.find((pieces) => pieces.every(isSourced));
    for (const values of [whole, parts, recipe ?? []])
      for (const { sources } of values)
        if (sources) for (const source of sources.values()) ensure(derived, source, () => new Set()).add(path);
    if (whole.some((value) => value.fromUser) || (recipe?.length && recipe.every((value) => value.fromUser)))
      fromUser.add(path);
    if (!recipe && isMadeUp) madeUp.add(path);
    if (recipe || !needsSource || !areKnown) continue;
    (isComplete && !isRunByProvider && !whole.some((value) => value.inherited) ? unsourced : untraced).add(path);
  }
  if (!areKnown) untraced.add(ALL_ARGUMENTS);
  for (const { whole, parts, recipes } of all)
    for (const values of [whole, parts, ...recipes]) for (const value of values) value.written = true;
  if (derived.size > 0)
    tool.derivedFrom = Array.from(derived, ([source, paths]) => ({ source, paths: [...paths] })).sort((a, b) =>
      byStart(a.source, b.source),
    );
  if (fromUser.size > 0) tool.node.argumentsFromUser = [...fromUser];
  if (unsourced.size > 0) tool.node.unsourcedArguments = [...unsourced];
  if (madeUp.size > 0) tool.node.madeUpArguments = [...madeUp];
  if (untraced.size > 0) tool.node.untracedArguments = [...untraced];
}

function hasTextToFollow(calls: RunCall[], tools: Map<RunCall, Arguments>, texts: Texts): boolean {
  if (tools.size === 0) return false;
  for (const { all } of tools.values()) if (all.length > 0) return true;
  return calls.some((call) => {
    const { prompt, offered } = call.kind === "model" || call.kind === "agent" ? texts.prompt(call) : {};
    return (prompt ?? offered) !== undefined;
  });
}

/** Goes through the calls in order, and traces each of the `waiting` tool calls at the moment when it was written. */
function follow(calls: RunCall[], waiting: Map<RunCall, Arguments>, sources: Sources, values: Values): void {
  const created = new Map(Array.from(waiting, ([tool, args]) => [tool, args.created]));
  const names = new Map<RunCall, Set<string>>();
  const byAuthor = groupBy(waiting.keys(), (tool) =>
    authorOf(tool, (model) => ensure(names, model, () => requestedBy(model))),
  );
  const settle = (tool: RunCall): void => {
    const args = waiting.get(tool);
    if (args && waiting.delete(tool)) trace(tool, args, sources.isComplete);
    if (waiting.size === 0) values.close();
  };
  const start = (call: RunCall): void => {
    settle(call);
    sources.start(call);
    // The calls of one response are written together, so none draws on another's result.
    for (const tool of byAuthor.get(call) ?? []) settle(tool);
  };
  const end = (call: RunCall): void => {
    sources.end(call);
    for (const name of created.get(call) ?? []) sources.readCreated(name, call);
  };
  replay(calls, start, end);
}

/**
 * Sets `derivedFrom` and `sawResultOf` on a session's calls, and the terms of lineage on their nodes. It does nothing
 * where the session has them. `texts` gives the recorded text where the calls do not hold it.
 */
export function traceLineage(session: RunSession, texts: Texts = CONTENT): void {
  if (session.node.lineageTraced === true) return;
  session.node.lineageTraced = true;
  const { calls } = session;
  const [values, requested] = [new Values(), requestedArguments(texts)];
  const tools = calls.filter(({ kind }) => kind === "tool");
  const waiting = new Map(tools.map((tool) => [tool, argumentsOf(tool, texts.input(tool) ?? requested(tool), values)]));
  const sources = new Sources(session, values, texts);
  // Without arguments and prompts, the order of the calls changes nothing.
  if (hasTextToFollow(calls, waiting, texts)) follow(calls, waiting, sources, values);
  else for (const [tool, args] of waiting) trace(tool, args, false);
  for (const call of calls) if (sources.lacksResult(call)) call.node.resultUntraced = true;
  if (sources.usesResultWithoutSpan) session.node.resultUntraced = true;
}
