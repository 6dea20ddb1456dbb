import fc from "fast-check";
import { expect, test } from "vitest";
import { markFailures } from "../../src/behaviour/failures.ts";
import { readSessions } from "../../src/behaviour/read-sessions.ts";
import { loadOtelExport, normalize } from "../../src/index.ts";
import { agent, chat, failed, span, tool } from "../support/spans.ts";

const fails = (parent, type = undefined) => ({ parent, ...failed(), attributes: { "error.type": type } });

/** For each failed call, by span: its role, and the spans that caused it. */
function rolesOf(sessions) {
  const calls = sessions.flatMap(({ calls }) => calls).filter(({ node }) => node.failureRole);
  const causes = ({ causedBy = [] }) => causedBy.map(({ node }) => node.spanId).sort();
  return Object.fromEntries(
    calls.map((call) => [call.node.spanId, [call.node.failureRole, ...causes(call)].join(" ")]),
  );
}

/** As the first release stored a graph. */
function withoutMarks({ nodes, edges }) {
  return {
    nodes: nodes.map(({ failureRole, ...node }) => node),
    edges: edges.filter(({ edge_type }) => edge_type !== "causedBy" && edge_type !== "ranAgent"),
  };
}

function markedLater(graph) {
  const sessions = readSessions(withoutMarks(graph));
  for (const session of sessions) markFailures(session);
  return rolesOf(sessions);
}

const CASES = [
  [
    "a timeout in a sub-agent's tool is passed up through the tool that ran the agent",
    [
      agent("boss", "a", [0, 100], fails("", "TimeoutError")),
      tool("ask_helper", "t", [10, 99], fails("a", "ToolError")),
      agent("helper", "b", [11, 98], fails("t", "TimeoutError")),
      tool("fetch", "f", [20, 97], fails("b", "TimeoutError")),
    ],
    { f: "origin", b: "propagated f", t: "propagated b", a: "propagated t" },
  ],
  [
    "an agent whose span lies beside its tool's is held by that tool",
    [
      agent("boss", "a", [0, 100], fails("")),
      tool("ask_helper", "t", [10, 99], fails("a")),
      agent("helper", "b", [11, 98], fails("a")),
    ],
    { b: "origin", t: "propagated b", a: "propagated t" },
  ],
  [
    "a span that is no call may lie between a tool and its agent",
    [
      agent("boss", "a", [0, 100], fails("")),
      tool("research", "t", [10, 99], fails("a")),
      span("POST /run", "h", [11, 98], {}, { parent: "t" }),
      agent("helper", "b", [12, 97], fails("h")),
    ],
    { b: "origin", t: "propagated b", a: "propagated t" },
  ],
  [
    "a model call in a tool's own chain is held by that tool",
    [
      agent("boss", "a", [0, 100], fails("")),
      tool("summarize", "t", [10, 99], fails("a")),
      span("chain", "h", [11, 98], {}, { parent: "t" }),
      chat("m", [80, 97], fails("h")),
    ],
    { m: "origin", t: "propagated m", a: "propagated t" },
  ],
  [
    "a failure that was passed up is recovered where it stopped",
    [
      agent("boss", "a", [0, 100]),
      agent("helper", "b", [10, 50], fails("a")),
      tool("fetch", "f", [20, 49], fails("b")),
    ],
    { f: "origin", b: "recovered f" },
  ],
  [
    "a failure that a retry made good is not the cause of a later one of its type",
    [
      agent("boss", "a", [0, 100], fails("", "TimeoutError")),
      tool("fetch", "f", [10, 20], fails("a", "TimeoutError")),
      tool("fetch", "g", [30, 40], { parent: "a" }),
    ],
    { f: "recovered", a: "origin" },
  ],
  [
    "a failure that the agent got past is not the cause of its later one",
    [
      agent("boss", "a", [0, 100], fails("")),
      tool("fetch", "f", [10, 20], fails("a")),
      chat("m", [30, 40], { parent: "a" }),
      tool("save", "s", [50, 99], fails("a")),
    ],
    { f: "recovered", s: "origin", a: "propagated s" },
  ],
  [
    "a request that another model answered is recovered",
    [
      agent("boss", "a", [0, 100], fails("", "RateLimitError")),
      chat("m", [10, 20], fails("a", "RateLimitError")),
      chat("n", [30, 40], { parent: "a", model: "claude" }),
    ],
    { m: "recovered", a: "origin" },
  ],
  [
    "retries that all fail are all causes",
    [
      agent("boss", "a", [0, 100], fails("")),
      tool("fetch", "f", [10, 20], fails("a")),
      chat("m", [30, 40], { parent: "a" }),
      tool("fetch", "g", [50, 99], fails("a")),
    ],
    { f: "origin", g: "origin", a: "propagated f g" },
  ],
  [
    "retries that all fail are not recovered, where the agent then gives up",
    [
      agent("boss", "a", [0, 100], fails("", "MaxTurnsError")),
      tool("fetch", "f", [10, 20], fails("a")),
      tool("fetch", "g", [30, 40], fails("a")),
      chat("m", [50, 60], { parent: "a" }),
    ],
    { f: "origin", g: "origin", a: "origin" },
  ],
  [
    "parallel failures are all causes, and a parallel success is no retry",
    [
      agent("boss", "a", [0, 100], fails("")),
      tool("fetch", "f", [10, 50], fails("a")),
      tool("fetch", "g", [12, 60], fails("a")),
      tool("fetch", "h", [14, 90], { parent: "a" }),
    ],
    { f: "origin", g: "origin", a: "propagated f g" },
  ],
  [
    "of parallel failures, the one with the agent's error type is its cause",
    [
      agent("boss", "a", [0, 100], fails("", "TimeoutError")),
      tool("fetch", "f", [10, 50], fails("a", "ValueError")),
      tool("save", "g", [12, 60], fails("a", "TimeoutError")),
    ],
    { f: "origin", g: "origin", a: "propagated g" },
  ],
  [
    "calls that one response asked for do not follow each other",
    [
      agent("boss", "a", [0, 100], fails("")),
      chat("m", [2, 8], {
        parent: "a",
        asks: [
          ["c1", "fetch"],
          ["c2", "save"],
        ],
      }),
      tool("fetch", "f", [10, 20], fails("a")),
      tool("save", "s", [30, 40], { parent: "a" }),
    ],
    { f: "origin", a: "propagated f" },
  ],
  [
    "an error is thrown on after some clearing up",
    [
      agent("boss", "a", [0, 100], fails("", "TimeoutError")),
      tool("fetch", "f", [10, 20], fails("a", "TimeoutError")),
      tool("close", "c", [30, 40], { parent: "a" }),
    ],
    { f: "origin", a: "propagated f" },
  ],
  [
    "a call that fails long after its caller is not the cause",
    [agent("boss", "a", [0, 100], fails("")), tool("fetch", "f", [10, 900], fails("a"))],
    { f: "origin", a: "origin" },
  ],
  [
    "an interruption is no failure, and recovers none",
    [agent("boss", "a", [0, 100], fails("", "CancelledError")), tool("fetch", "f", [10, 20], fails("a"))],
    { f: "origin" },
  ],
  [
    "calls without an owner are held by the session",
    [chat("m", [0, 10], fails("")), chat("n", [20, 30]), tool("save", "s", [40, 50], fails(""))],
    { m: "recovered", s: "origin" },
  ],
  [
    "an agent that takes over can recover a failure, and does not pass one up",
    [
      agent("first", "a", [0, 10], fails("")),
      agent("second", "b", [20, 30]),
      agent("third", "c", [40, 50], fails("")),
      agent("fourth", "d", [60, 70], fails("")),
    ],
    { a: "recovered", c: "origin", d: "origin" },
  ],
];

test.each(CASES)("%s", (_, rows, expected) => {
  const graph = normalize(rows);
  expect(rolesOf(readSessions(graph))).toEqual(expected);
  expect(rolesOf(readSessions(normalize(rows, { content: "none" })))).toEqual(expected);
  expect(markedLater(graph)).toEqual(expected);
});

test("one timeout of the travel desk fails five calls, and only one of them has no cause", async () => {
  const session = readSessions(normalize(await loadOtelExport("fixtures/travel-desk.jsonl"))).at(-1);
  const failures = session.calls.filter(({ node }) => node.success === false);
  expect(failures).toHaveLength(5);
  expect(failures.filter(({ causedBy }) => !causedBy).map(({ name }) => name)).toEqual(["fetch_fares"]);
  expect(session.calls.flatMap(({ name, ranIn }) => (ranIn ? `${ranIn.name} ${name}` : []))).toEqual([
    "ask_planner planner",
  ]);
});

test("in any tree of calls, exactly the failed ones have a role, and a cause is a failed call inside", () => {
  const call = fc.record({ up: fc.nat(3), isAgent: fc.boolean(), hasFailed: fc.boolean(), name: fc.nat(2) });
  const property = fc.property(fc.array(call, { minLength: 1, maxLength: 25 }), (calls) => {
    const open = [];
    const spans = calls.map((each, at) => {
      for (const closed of open.splice(Math.max(0, open.length - each.up)).reverse()) closed.end = at * 10 - 5;
      const own = { ...each, id: `s${at}`, start: at * 10, end: calls.length * 10, parent: open.at(-1)?.id ?? "" };
      open.push(own);
      return own;
    });
    const rows = spans.map(({ isAgent, name, id, start, end, parent, hasFailed }) =>
      (isAgent ? agent : tool)(`n${name}`, id, [start, end], hasFailed ? fails(parent) : { parent }),
    );
    for (const { node, causedBy = [] } of readSessions(normalize(rows)).flatMap((session) => session.calls)) {
      expect(node.failureRole !== undefined).toBe(node.success === false);
      if (node.failureRole !== "recovered") expect(node.failureRole === "propagated").toBe(causedBy.length > 0);
      for (const { node: cause } of causedBy) {
        expect(["origin", "propagated"]).toContain(cause.failureRole);
        expect(cause.startTime).toBeGreaterThan(node.startTime);
        expect(cause.startTime).toBeLessThan(node.endTime);
      }
    }
  });
  fc.assert(property, { seed: 15, numRuns: 200 });
});
