import fc from "fast-check";
import { expect, test } from "vitest";
import { normalize } from "../../src/index.ts";
import { boxLabels } from "../../src/report/html/box-label.ts";
import { limitOtherSpans } from "../../src/report/html/recorded-ids.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { scripted, suiteRows } from "../support/scripts.ts";
import { agent, genAi, smallRun, tool } from "../support/spans.ts";

const spans = (rows) => file(jsonl(rows));
const dataOf = (...args) =>
  JSON.parse(/id="data">(.*?)<\/script>/s.exec(cli(["report", ...args, "-o", "-"]).stdout)[1]);

/** For each change, the session and the span that it leads to. */
function leads(candidate, reference, ...flags) {
  const { diff, sessions } = dataOf(spans(candidate), "--against", spans(reference), ...flags);
  const items = [
    ...diff.added,
    ...diff.dropped,
    ...diff.entries.flatMap(({ name, items }) =>
      items.map(({ text, target }) => ({ text: `${name}: ${text}`, target })),
    ),
  ];
  return items.map(({ text, target }) => {
    const session = sessions.find(({ id }) => id === target?.session);
    return [text, session && `${session.name} ${session.calls.find(({ id }) => id === target.call)?.spanIds[0]}`];
  });
}

test("a dropped tool leads to the call that came in its place", () => {
  expect(leads(scripted(["a", "c"]), scripted(["a", "b", "c"]))).toEqual(
    expect.arrayContaining([
      ['tool "b"', "t1 bot-t1-0"],
      ['"bot" calls tool "b"', "t1 bot-t1-0"],
    ]),
  );
});

test("a dropped tool leads to its own agent, also where another agent diverges first", () => {
  const run = (first, second) => [...scripted(first, { name: "one" }), ...scripted(second, { name: "two", from: 500 })];
  const found = Object.fromEntries(leads(run(["a", "new"], ["c"]), run(["a"], ["b", "c"])));
  expect(found).toMatchObject({ 'tool "new"': "t1 one-t1-0", 'tool "b"': "t1 two" });
});

test("more failures lead to the failed call, and more tokens to a model call, each in the session of its case", () => {
  const candidate = suiteRows(["x", ["a", "b!"]], ["y", ["b!", "a"]]).map((row) =>
    row.SpanId === "bot-m1"
      ? { ...row, SpanAttributes: { ...row.SpanAttributes, "gen_ai.usage.prompt_tokens": "9000" } }
      : row,
  );
  const found = leads(candidate, suiteRows(["x", ["a", "b"]], ["y", ["b", "a"]]), "--case-key", "test.case");
  const of = (pattern) => [...new Set(found.filter(([text]) => pattern.test(text)).map(([, place]) => place))];
  expect([of(/failures: b: /), of(/token_usage/)]).toEqual([
    ["t0 bot-t1-0", "t1 bot-t0-0"],
    ["t0 bot-m1", "t1 bot-m1"],
  ]);
  expect(found.filter(([, place]) => !place)).toEqual([]);
});

test("a case that no longer runs leads nowhere", () => {
  const found = leads(suiteRows(["x", ["new"]]), suiteRows(["x", ["a"]], ["y", ["a"]]), "--case-key", "test.case");
  expect(found.filter(([, place]) => !place).map(([text]) => text)).toEqual([
    'case "y"',
    'case_coverage: case "y" no longer runs',
  ]);
});

test("calls that share a span have addresses of their own", () => {
  const parts = [{ type: "server_tool_call", id: "s1", name: "web_search", server_tool_call: { type: "web_search" } }];
  const model = genAi(
    "chat",
    "gpt-4o",
    "m",
    [1, 5],
    { "gen_ai.output.messages": [{ role: "assistant", parts }] },
    { parent: "a" },
  );
  const calls = dataOf(spans([agent("bot", "a", [0, 9]), model])).sessions[0].calls.filter(
    ({ spanIds }) => spanIds[0] === "m",
  );
  expect(new Set(calls.map(({ id }) => id)).size).toBe(2);
});

test("a graph document has the addresses and the recorded session id of its spans", () => {
  const ids = ({ sessions: [{ id, recordedId, traceIds, calls }] }) => [
    recordedId,
    traceIds,
    id,
    calls.map((call) => call.id),
  ];
  const stored = ids(dataOf(file(JSON.stringify({ formatVersion: 1, ...normalize(smallRun()) }))));
  expect(stored).toEqual(ids(dataOf(spans(smallRun()))));
  expect(stored.slice(0, 2)).toEqual(["shop_s1", ["t1"]]);
});

test("in a tangled topology, every link bends only where no box is", () => {
  const picks = fc.sample(fc.tuple(fc.nat(7), fc.nat(19)), { seed: 16, numRuns: 60 });
  const name = (at) => `n${at}_${"long_".repeat((at * 7) % 12)}`;
  const rows = picks.flatMap(([from, to], at) => [
    agent(name(from), "a", [0, 9], { trace: `t${at}` }),
    (to < 8 ? agent : tool)(name(to), "b", [1, 5], { trace: `t${at}`, parent: "a" }),
  ]);
  const { nodes, edges } = dataOf(spans(rows)).topology;
  // A curve stays within the rectangle of its two ends.
  const overlaps = (a, b, centre, size) =>
    Math.max(a, b) > centre - size / 2 + 1 && Math.min(a, b) < centre + size / 2 - 1;
  const isHidden = ({ points }) =>
    points
      .slice(1)
      .some(([x, y], at) =>
        nodes.some(
          (box) => overlaps(points[at][0], x, box.x, box.width) && overlaps(points[at][1], y, box.y, box.height),
        ),
      );
  expect([edges.length > 40, edges.filter(isHidden).map(({ title }) => title)]).toEqual([true, []]);
});

test("says how many spans the search leaves out", () => {
  const sessions = [{ otherSpanIds: ["a"], calls: [{ otherSpanIds: ["b", "c"] }, { otherSpanIds: ["d"] }] }];
  expect(limitOtherSpans(sessions, 2)).toEqual([expect.stringContaining("2 spans")]);
  expect(sessions[0].calls).toEqual([{ otherSpanIds: ["b"] }, { otherSpanIds: [] }]);
});

test("names that differ only in the part that is left out get a number", () => {
  const named = (middle) => ({ kind: "tool", name: `${"a".repeat(70)}${middle}${"z".repeat(70)}` });
  const [first, second] = boxLabels([named("1"), named("2")]).map((lines) => lines.join(""));
  expect(second).toBe(`${first} (2)`);
});
