import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareKg, loadOtelExport, normalize } from "../../src/index.ts";
import { openInput, wholeGraph } from "../../src/pipeline/input.ts";
import { hex, runIn, written } from "../support/dialects.ts";
import { cli, file, folder, jsonl } from "../support/files.ts";

import { bySpan, bytesOf, inputOf, outputOf } from "../support/graph.ts";
import { EMITTERS, LOG_FILES, logOf, moveToLogs, otlpLogRequest } from "../support/logs.ts";
import { genAi } from "../support/spans.ts";

const run = runIn("GenAI", { subAgent: true });
const pairs = Object.keys(EMITTERS).flatMap((emitter) => Object.keys(LOG_FILES).map((form) => [emitter, form]));
const load = (...texts) => loadOtelExport(texts.map((text) => file(text)));

test.each(pairs)("the run with its messages in logs (%s, %s) is the same graph", async (emitter, form) => {
  const { spans, logs } = moveToLogs(run, emitter);
  const rows = await load(LOG_FILES[form](logs), jsonl(spans));
  expect(bytesOf(normalize(spans))).not.toBe(bytesOf(normalize(run)));
  expect(normalize(rows)).toEqual(normalize(run));
  expect(compareKg(normalize(rows), normalize(runIn("OpenInference", { subAgent: true }))).passed).toBe(true);
  expect(normalize(rows, { content: "none" })).toEqual(normalize(run, { content: "none" }));
  // This is how `record` and the queue carry them.
  expect(normalize(await load(jsonl(rows)))).toEqual(normalize(run));
});

test("normalize takes rows of otel_logs as they come from a client", () => {
  const { spans, logs } = moveToLogs(run, "ADK");
  const rows = LOG_FILES.otel_logs([...logs, logOf(spans[0], "", "started")]).trim();
  expect(normalize([...rows.split("\n").map((line) => JSON.parse(line)), ...spans])).toEqual(normalize(run));
});

test("operation details are known in a table that has lost their name", async () => {
  const { spans, logs } = moveToLogs(run, "operation details");
  const unnamed = LOG_FILES.otel_logs(logs).replace(/,"event.name":"[^"]*"/g, "");
  expect(normalize(await load(unnamed, jsonl(spans)))).toEqual(normalize(run));
});

test("one request may hold spans and logs", async () => {
  const { spans, logs } = moveToLogs(run, "ADK");
  const both = { ...otlpLogRequest(logs), ...JSON.parse(written("OTLP/JSON document", spans)) };
  for (const text of [jsonl([both]), jsonl([both, both])])
    expect(bytesOf(normalize(await load(text)))).toBe(bytesOf(normalize(run)));
});

describe("order and splitting", () => {
  const text = (role, content) => ({ role, parts: [{ type: "text", content }] });
  const history = ["yes", "Sure?", "yes", "Sure?", "no"].map((said, at) => text(at % 2 ? "assistant" : "user", said));
  // One session in three traces, so that its parts fall into different buckets.
  const rows = [1, 2, 3].flatMap((turn) => {
    const messages = {
      "session.id": "s2",
      "gen_ai.input.messages": history.slice(0, 2 * turn - 1),
      "gen_ai.output.messages": [text("assistant", `SECRET ${turn}`)],
    };
    return genAi("chat", "gpt-4o", hex(1), [turn * 10, turn * 10 + 5], messages, { trace: hex(turn).repeat(2) });
  });
  const all = [...run, ...rows];

  const files = fc.constantFrom(...Object.keys(EMITTERS)).chain((emitter) => {
    const { spans, logs } = moveToLogs(all, emitter);
    const place = fc.record({ at: fc.nat(999), part: fc.nat(4) });
    const placed = (items) =>
      fc.tuple(
        ...items.map((item) => fc.array(place, { minLength: 1, maxLength: 2 }).map((places) => ({ item, places }))),
      );
    const part = (items, number) =>
      items
        .flatMap(({ item, places }) => places.filter(({ part }) => part === number).map(({ at }) => ({ at, item })))
        .sort((a, b) => a.at - b.at)
        .map(({ item }) => item);
    const forms = [...Object.values(LOG_FILES), LOG_FILES.OTLP];
    return fc.tuple(placed(spans), placed(logs)).chain(([spans, logs]) => {
      const texts = forms
        .flatMap((write, number) => [jsonl(part(spans, number)), write(part(logs, number))])
        .filter((text) => /spanId/i.test(text));
      return fc.shuffledSubarray(texts, { minLength: texts.length });
    });
  });

  test("change no byte, in memory or through the disk, and neither do repeats", async () => {
    const budget = fc.constantFrom(0, 5000, Number.POSITIVE_INFINITY);
    await fc.assert(
      fc.asyncProperty(files, budget, fc.constantFrom("full", "none"), async (texts, bytes, content) => {
        const paths = texts.map((text) => file(text));
        const input = await openInput(paths, { content }, bytes);
        expect(bytesOf(wholeGraph(input))).toBe(bytesOf(normalize(all, { content })));
        expect(input.normalizer.coverage.spans).toBe(all.length);
      }),
      { numRuns: 30, endOnFailure: true },
    );
  }, 30_000);

  test("change no byte on threads, and no text reaches an output without content", () => {
    const expected = cli(["normalize", file(jsonl(all))]).stdout;
    expect(expected).toContain("SECRET");
    for (const texts of fc.sample(files, 1)) {
      const run = mkdtempSync(join(folder, "run-"));
      for (const [at, text] of texts.entries()) writeFileSync(join(run, `${at}.json`), text);
      const paths = [run, "--threads", "2"];
      expect(cli(["normalize", ...paths]).stdout).toBe(expected);
      for (const command of [
        ["normalize", "--content", "none"],
        ["baseline", "-o", "-"],
      ]) {
        const { stdout, stderr } = cli([...command, ...paths]);
        expect(stdout).toContain("gpt-4o");
        expect(stdout + stderr).not.toMatch(/SECRET|Oslo|Sure/);
      }
    }
  }, 60_000);
});

const trace = "ab".repeat(16);
const call = genAi("chat", "gpt-4o", hex(1), [0, 10], {}, { trace });
const other = genAi("chat", "gpt-4o", hex(2), [20, 30], {}, { trace });
const said = (role, content, more = {}) => logOf(call, `gen_ai.${role}.message`, { content, ...more });
const graphOf = async (logs, spans = [call]) => normalize([...spans, ...(await load(logs))]);
const heard = (graph) =>
  JSON.parse(inputOf(graph, hex(1)).content).map(({ parts: [part] }) => part.content ?? part.name ?? part.response);
const asks = { tool_calls: [{ id: "c1", type: "function", function: { name: "find", arguments: "{}" } }] };

describe("messages that all have one time", () => {
  const words = ["Be brief.", "yes", "Really?", "yes", "Well?", "abort"];
  const talk = words.map((word, at) => said(at === 0 ? "system" : at % 2 ? "user" : "assistant", word));
  const unrelated = logOf(other, "gen_ai.user.message", { content: "hi" });

  test("keep their order in the batch, also where it is cut or sent twice", async () => {
    for (let cut = 0; cut <= talk.length; cut++) {
      const batches = [[unrelated, ...talk.slice(0, cut)], talk.slice(cut)].map(otlpLogRequest);
      expect(heard(await graphOf(jsonl([...batches, ...batches].reverse())))).toEqual(words);
    }
    expect(heard(await graphOf(LOG_FILES.OTLP([...talk, ...talk])))).toEqual(words);
  });

  test("go by their roles where there is no batch", async () => {
    const logs = [said("tool", "found", { id: "c1" }), said("assistant", undefined, asks), talk[1], talk[0]];
    expect(heard(await graphOf(LOG_FILES.otel_logs(logs)))).toEqual(["Be brief.", "yes", "find", "found"]);
  });

  test("give the system prompt and no input where roles do not tell", async () => {
    const [unknown, known] = [await graphOf(LOG_FILES.otel_logs(talk)), await graphOf(LOG_FILES.OTLP(talk))];
    expect(JSON.stringify(unknown)).not.toMatch(/abort|Be brief/);
    expect(bySpan(unknown, hex(1)).systemPromptDigest).toMatch(/^[\da-f]{12}$/);
    expect(bySpan(unknown, hex(1)).systemPromptDigest).toBe(bySpan(known, hex(1)).systemPromptDigest);
  });
});

test("with content capture off there is no input, and the finish reason is still read", async () => {
  const choice = logOf(call, "gen_ai.choice", { index: 0, finish_reason: "length", message: {} });
  const textless = { "gen_ai.input.messages": [{ role: "user", parts: [{ type: "text" }] }] };
  const expected = normalize([
    { ...call, SpanAttributes: { ...call.SpanAttributes, "gen_ai.response.finish_reasons": "length" } },
  ]);
  for (const logs of [
    [said("user"), said("assistant", undefined, { tool_calls: [{ id: "c1", function: { name: "find" } }] })],
    [logOf(call, "scope", { output: { messages: [{ role: "assistant", content: { finish_reason: "length" } }] } })],
    [said("system", "<elided>"), said("user", "<elided>")],
    [logOf(call, "gen_ai.client.inference.operation.details", undefined, 0, textless)],
  ])
    expect(await graphOf(LOG_FILES.OTLP([...logs, choice]))).toEqual(expected);
});

test("what the span records stays, unless that is its instructions alone", async () => {
  const logs = LOG_FILES.OTLP([said("user", "logged"), logOf(call, "gen_ai.choice", { message: { content: "fine" } })]);
  const withAttribute = (key) => [genAi("chat", "gpt-4o", hex(1), [0, 10], { [key]: "own" }, { trace })];
  const graph = await graphOf(logs, withAttribute("gen_ai.input.messages"));
  expect([inputOf(graph, hex(1)).content, outputOf(graph, hex(1)).content]).toEqual(["own", "fine"]);
  expect(inputOf(await graphOf(logs, withAttribute("gen_ai.system_instructions")), hex(1)).content).toBe("logged");
});

test("AgentCore's record gives a tool its arguments and result", async () => {
  const tool = (attributes) => genAi("execute_tool", "find", hex(1), [0, 10], attributes, { trace });
  const [args, result] = ['{"city": "Oslo"}', '[{"text": "Sun"}]'];
  const log = logOf(tool(), "strands.telemetry.tracer", {
    input: { messages: [{ role: "tool", content: { content: args, role: "tool", id: "c1" } }] },
    output: { messages: [{ role: "assistant", content: { message: result, id: "c1" } }] },
  });
  expect(await graphOf(LOG_FILES.flat([log]), [tool()])).toEqual(
    normalize([tool({ "gen_ai.tool.call.arguments": args, "gen_ai.tool.call.result": result })]),
  );
});

describe("other records", () => {
  const plain = [logOf(call, "", "listening"), { ...said("user", "hi"), traceId: "", spanId: "" }];
  const others = [
    ...Object.values(LOG_FILES).map((write) => write(plain)),
    LOG_FILES.OTLP([logOf(other, "gen_ai.user.message", { content: "of a span that is not there" })]),
    '{"resourceLogs":[]}',
    '{"resourceMetrics":[{"resource":{},"scopeMetrics":[{"metrics":[{"name":"tokens"}]}]}]}',
    '{"resourceProfiles":[{"resource":{},"scopeProfiles":[]}],"dictionary":{"stringTable":[""]}}',
  ];

  test.each(others)("are passed over beside spans, and are no run alone (%#)", async (text) => {
    expect(normalize(await load(text, jsonl([call])))).toEqual(normalize([call]));
    await expect(async () => wholeGraph(await openInput([file(text)], {}))).rejects.toThrow(/no spans/);
  });

  test("are passed over between the spans of one file", async () => {
    const lines = others.filter((text) => !text.startsWith("{\n")).map((text) => text.trim());
    expect(normalize(await load(`${lines.join("\n")}\n${jsonl([call])}`))).toEqual(normalize([call]));
  });
});

test("a broken record is an error with its line, and quotes no text", async () => {
  const good = LOG_FILES.otel_logs([said("user", "SECRET")]);
  await expect(load(good + good.replace(/"Timestamp":"[^"]*"/, '"Timestamp":"SECRET"'))).rejects.toThrow(
    /:2: not a valid log record: its time is not YYYY[^"]*$/,
  );
  await expect(load(`${good}{"resourceLogs":[{"scopeLogs":[{"logRecords":"SECRET"}]}]}\n`)).rejects.toThrow(
    /:2: not valid OTLP logs: logRecords is not an array of objects$/,
  );
});
