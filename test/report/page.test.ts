import { expect, test } from "vitest";
import { normalize } from "../../src/index.ts";
import { PAGE_LIMITS } from "../../src/report/html/session-pool.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { scripted } from "../support/scripts.ts";
import { agent, failed, smallRun, tool } from "../support/spans.ts";

function report(input, ...flags) {
  const { stdout: html, status } = cli(["report", input, "-o", "-", ...flags]);
  return { html, status, data: JSON.parse(/id="data">(.*?)<\/script>/s.exec(html)[1]) };
}

test("holds recorded text only on request, also where it has read some for another purpose", () => {
  const [spans, document] = [
    file(jsonl(smallRun())),
    file(JSON.stringify({ formatVersion: 1, ...normalize(smallRun()) })),
  ];
  const pages = [
    [spans],
    [document],
    [spans, "--tool-argument", "search:query", "--against", spans],
    [spans, "--content", "full"],
  ];
  expect(pages.map((args) => report(...args).html.includes("SECRET"))).toEqual([false, false, false, true]);
});

test("is written when the diff fails, and then exits with 1", () => {
  const { status, data } = report(file(jsonl(scripted(["a", "c"]))), "--against", file(jsonl(scripted(["a", "b"]))));
  const { session, call } = data.diff.divergences[0].target;
  expect([
    status,
    data.diff.added[0].text,
    data.diff.dropped[0].text,
    data.sessions.find(({ id }) => id === session).calls.find(({ id }) => id === call).name,
  ]).toEqual([1, 'tool "c"', 'tool "b"', "c"]);
});

test("puts an agent inside the tool call that runs it", () => {
  const rows = [
    agent("a", "a", [0, 50]),
    tool("ask", "t", [10, 40], { parent: "a" }),
    agent("b", "b", [12, 38], { parent: "t" }),
    tool("next", "n", [41, 45], { parent: "a" }),
  ];
  expect(
    report(file(jsonl(rows))).data.sessions[0].calls.map(({ name, depth, group }) => [name, depth, group]),
  ).toEqual([
    ["a", 0, undefined],
    ["ask", 1, undefined],
    ["b", 2, undefined],
    ["next", 1, undefined],
  ]);
});

test("past its limits keeps the totals and what failed, and says what it left out", () => {
  const count = PAGE_LIMITS.sessions + 50;
  const rows = Array.from({ length: count }, (_, at) =>
    agent(`agent ${at}`, "a", [at, at + 1], { trace: `t${at}`, ...(at === count - 1 && failed()) }),
  );
  const { data } = report(file(jsonl(rows)));
  expect([data.totals[0], data.sessions.length, data.sessions.at(-1).failures]).toEqual([
    ["sessions", "2,050"],
    PAGE_LIMITS.sessions,
    1,
  ]);
  expect(data.omissions).toEqual([
    expect.stringContaining("2,000 of 2,050 sessions"),
    expect.stringContaining("120 of 2,050 agents"),
  ]);

  const long = Array.from({ length: PAGE_LIMITS.calls + 1 }, (_, at) =>
    tool("t", `${at}`, [2 * at, 2 * at + 1], { parent: "a", ...(at === PAGE_LIMITS.calls && failed()) }),
  );
  const [session] = report(file(jsonl([agent("a", "a", [0, 1e5]), ...long]))).data.sessions;
  expect([session.calls.length, session.calls.at(-1).status]).toEqual([PAGE_LIMITS.calls, "failed"]);
});
