import { describe, expect, test } from "vitest";
import { compareKg, createBaseline, normalize, readBaseline, updateBaseline } from "../../src/index.ts";
import { cli, file, jsonl } from "../support/files.ts";
import { agent, genAi, usage } from "../support/spans.ts";

const text = (role, content) => ({ role, parts: [{ type: "text", content }] });

/** Looks a card up and pays with it, or with one that it invents. */
function session(name, { invents = false, tool = "pay", tokens = 100 } = {}) {
  const inside = { parent: "a", trace: `trace-${name}` };
  const history = [text("system", "Be brief."), text("user", "Pay my bill.")];
  const steps = [
    ["wallet", {}, '{"card":"card_4471902"}'],
    [tool, { payment: { card_id: invents ? "card_9035518" : "card_4471902" } }, "paid"],
  ];
  const rows = steps.flatMap(([called, args, result], at) => {
    const id = `c${at}`;
    const reply = { role: "assistant", parts: [{ type: "tool_call", id, name: called, arguments: args }] };
    const prompt = { "gen_ai.input.messages": [...history], "gen_ai.output.messages": [reply] };
    history.push(reply, { role: "tool", parts: [{ type: "tool_call_response", id, response: result }] });
    const call = { "gen_ai.tool.call.id": id, "gen_ai.tool.call.arguments": args, "gen_ai.tool.call.result": result };
    const start = 10 + 40 * at;
    return [
      genAi(
        "chat",
        "gpt-4o",
        `m${at}`,
        [start, start + 10],
        { "gen_ai.request.model": "gpt-4o", ...usage(tokens, 5), ...prompt },
        inside,
      ),
      genAi(
        "execute_tool",
        called,
        `${name}-t${at}`,
        [start + 20, start + 30],
        { "gen_ai.tool.name": called, ...call },
        inside,
      ),
    ];
  });
  return [agent("bot", "a", [0, 100], { trace: inside.trace, attributes: { "test.case": name } }), ...rows];
}

const [good, bad] = [session("x"), session("x", { invents: true })];
const RISE = { status: "changed", check: "unsourced_arguments", subject: "pay" };

describe("a steady agent", () => {
  test.each([{}, { lineage: true, content: "none" }])("fails when it invents an id (%o)", (options) => {
    const reference = normalize(good, options);
    for (const against of [reference, createBaseline([reference])]) {
      const result = compareKg(normalize(bad, options), against, { mode: "superset" });
      expect(result.causes).toMatchObject([
        { ...RISE, span_id: "x-t1", message: expect.stringContaining('"payment.card_id"') },
      ]);
      expect(result.checks.at(-1)).toMatchObject({
        reference: 0,
        candidate: 1,
        increases: [{ tool: "pay", path: "payment.card_id", reference: 0, candidate: 1 }],
      });
      expect(JSON.stringify([result, createBaseline([normalize(bad, options)])])).not.toMatch(/card_\d/);
    }
  });

  test("passes when it invents as before, or less", () => {
    for (const rows of [good, bad]) expect(compareKg(normalize(rows), normalize(bad)).causes).toEqual([]);
  });

  test("is not held exactly where its references differ", () => {
    const references = [good, good, bad].map((rows) => normalize(rows));
    expect(compareKg(normalize(bad), references).passed).toBe(true);
  });

  test("stays steady when some references have no text", () => {
    const baseline = updateBaseline(createBaseline([normalize(bad, { content: "none" })]), [normalize(good)]);
    expect(compareKg(normalize(bad), baseline).causes).toMatchObject([RISE]);
  });

  test("is not blamed for a session that its reference could not trace", () => {
    const hidden = session("y", { invents: true }).map((row) =>
      row.SpanId === "y-t1" || row.SpanId === "m1"
        ? {
            ...row,
            SpanAttributes: Object.fromEntries(
              Object.entries(row.SpanAttributes).filter(([key]) => !/arguments|output.messages/.test(key)),
            ),
          }
        : row,
    );
    const result = compareKg(normalize([...good, ...session("y", { invents: true })]), normalize([...good, ...hidden]));
    expect(result.causes).toEqual([]);
    expect(result.notes.join()).toContain("1 of the reference's 2 sessions");
  });
});

test("a side without text or lineage is not comparable, and never zero", async () => {
  const [full, bare] = [normalize(bad), normalize(bad, { content: "none" })];
  for (const [candidate, reference, side] of [
    [full, bare, "reference"],
    [full, createBaseline([full], { lineage: false }), "reference"],
    [bare, full, "candidate"],
  ]) {
    const result = compareKg(candidate, reference);
    expect(result.passed).toBe(true);
    expect(result.notes.join()).toContain(`unsourced arguments are not comparable: the ${side}`);
    expect(result.checks.map(({ name }) => name)).not.toContain("unsourced_arguments");
    expect(compareKg(candidate, reference, { lineage: true })).toMatchObject({
      passed: false,
      causes: [{ status: "not judged" }],
    });
  }
  expect(compareKg(full, await readBaseline("fixtures/format-1.baseline.json")).notes.join()).toContain(
    "holds no lineage",
  );
});

test("an agent that varies fails on a rise over all its tools, and not on one invention", () => {
  const run = (seed, invents) =>
    normalize(
      Array.from({ length: 30 }, (_, at) =>
        session(`case${at}`, {
          invents: invents(at),
          tool: `pay${at % 10}`,
          tokens: 100 + 5 * ((seed + at) % 3),
        }).filter(
          // One reference of the first case stops early.
          ({ SpanId }) => seed + at > 0 || !/1$/.test(SpanId),
        ),
      ).flat(),
      { caseKey: "test.case" },
    );
  const baseline = createBaseline([0, 1, 2].map((seed) => run(seed, (at) => at === 20 + seed)));
  expect(
    compareKg(
      run(1, (at) => at === 5),
      baseline,
    ).passed,
  ).toBe(true);
  const { causes } = compareKg(
    run(1, (at) => at >= 1 && at <= 11),
    baseline,
  );
  expect(causes.filter(({ status }) => status === "changed")).toMatchObject([
    { ...RISE, subject: "pay1", span_id: "case1-t1", message: expect.stringContaining('"payment.card_id"') },
  ]);
});

test("the commands trace by default, and not when told", () => {
  const [before, now] = [good, bad].map((rows) => file(jsonl(rows)));
  expect(cli(["baseline", before, "-o", "traced.json"]).status).toBe(0);
  expect(cli(["diff", now, "traced.json"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/pay: argument "payment.card_id" is unsourced.*span x-t1/s),
  });
  expect(cli(["diff", now, "traced.json", "--no-lineage"]).status).toBe(0);
  expect(cli(["diff", now, "traced.json", "--config", file("gate: { lineage: false }")]).status).toBe(0);
  cli(["baseline", before, "-o", "untraced.json", "--no-lineage"]);
  expect(cli(["diff", now, "untraced.json"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("not comparable"),
  });
  expect(cli(["diff", now, "untraced.json", "--lineage"]).status).toBe(2);
});
