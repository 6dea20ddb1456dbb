import { traceLineage } from "../../src/behaviour/lineage/index.ts";
import { readSessions } from "../../src/behaviour/read-sessions.ts";
import { normalize } from "../../src/index.ts";
import { failed, genAi } from "../support/spans.ts";

export const said = (role, content) => ({ role, parts: [{ type: "text", content }] });

/**
 * The spans of an agent whose every model call repeats the history. A step is the user's text, `{ answer }`, a call
 * `{ tool, args, result, error, span }`, or a list of calls that one response asks for. `span` overrides attributes.
 */
export function conversation(steps, options = {}) {
  const {
    name = "desk",
    system = "Help.",
    history = [],
    from = 0,
    parent,
    trace = "t1",
    ids = true,
    model,
    session,
  } = options;
  const messages = [said("system", system), ...history];
  const rows = [];
  let now = from;
  const add = (operation, subject, attributes, rest) => {
    now += 10;
    const at = [now, now + 5];
    rows.push(genAi(operation, subject, `${name}-${rows.length}`, at, attributes, { parent: name, trace, ...rest }));
  };
  const respond = (message) => {
    const content = { "gen_ai.input.messages": messages, "gen_ai.output.messages": [message] };
    add("chat", "gpt-4o", { "gen_ai.request.model": "gpt-4o", ...content, ...model });
    messages.push(message);
  };
  for (const step of steps) {
    if (typeof step === "string") messages.push(said("user", step));
    else if (step.answer) respond(said("assistant", step.answer));
    else {
      const calls = [step]
        .flat()
        .map((call, at) => ({ id: ids ? `${name}-call-${rows.length}-${at}` : undefined, ...call }));
      const parts = calls.map(({ id, tool, args = {} }) => ({ type: "tool_call", id, name: tool, arguments: args }));
      respond({ role: "assistant", parts });
      for (const { id, tool, args = {}, result = "done", error, span, lasts = 0 } of calls) {
        const content = { "gen_ai.tool.call.arguments": args, "gen_ai.tool.call.result": error ? undefined : result };
        const attributes = { "gen_ai.tool.name": tool, "gen_ai.tool.call.id": id, ...content, ...span };
        add("execute_tool", tool, attributes, { ...(error && failed(error)), Duration: (5 + lasts) * 1e6 });
        now += lasts;
        messages.push({ role: "tool", parts: [{ type: "tool_call_response", id, response: error ?? result }] });
      }
    }
  }
  const own = { "gen_ai.agent.name": name, "session.id": session };
  return [genAi("invoke_agent", name, name, [from, now + 10], own, { parent, trace }), ...rows];
}

/** Each call's lineage, with other calls by their names and numbers among the tool calls, such as `find#0`. */
export function lineageIn(sessions) {
  return sessions.flatMap(({ calls }) => {
    const tools = calls.filter(({ kind }) => kind === "tool");
    const label = (call) => (call.kind === "tool" ? `${call.name}#${tools.indexOf(call)}` : call.name);
    return calls.map(({ kind, node, derivedFrom, sawResultOf }) =>
      JSON.parse(
        JSON.stringify({
          kind,
          from: derivedFrom && Object.fromEntries(derivedFrom.map(({ source, paths }) => [label(source), paths])),
          user: node.argumentsFromUser,
          unsourced: node.unsourcedArguments,
          untraced: node.untracedArguments,
          resultUntraced: node.resultUntraced,
          saw: sawResultOf?.map(label),
        }),
      ),
    );
  });
}

export const lineageOf = (rows) => lineageIn(readSessions(normalize(rows, { lineage: true, content: "none" })));

export function storedLineageOf(rows, options) {
  const sessions = readSessions(JSON.parse(JSON.stringify(normalize(rows, options))));
  for (const session of sessions) traceLineage(session);
  return lineageIn(sessions);
}

export const toolsIn = (lineage) => lineage.flatMap(({ kind, ...rest }) => (kind === "tool" ? rest : []));
export const toolsOf = (rows) => toolsIn(lineageOf(rows));
export const lastOf = (steps, options) => toolsOf(conversation(steps, options)).at(-1);
export const seenIn = (rows) => lineageOf(rows).flatMap(({ kind, saw = [] }) => (kind === "model" ? [saw] : []));
