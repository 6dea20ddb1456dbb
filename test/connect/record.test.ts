import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { MAX_REQUEST_BYTES } from "../../src/connect/record/export-request.ts";
import { startReceiver } from "../../src/connect/record/receiver.ts";
import { loadOtelExport, normalize } from "../../src/index.ts";
import { runIn, written } from "../support/dialects.ts";
import { CLI, cli, file, folder } from "../support/files.ts";
import { bytesOf } from "../support/graph.ts";

const rows = runIn("GenAI");
const JSON_TYPE = "application/json";
const PROTOBUF = "application/x-protobuf";
const json = written("OTLP/JSON document", rows);
const protobuf = written("OTLP protobuf", rows);

describe("the receiver", () => {
  async function send({ type, encoding, path = "/v1/traces", method = "POST", body }, store) {
    const [stored, losses] = [[], []];
    const receiver = await startReceiver({
      store: store ?? ((all) => stored.push(...all)),
      onLoss: (reason) => losses.push(reason),
    });
    onTestFinished(receiver.close);
    const headers = { "content-type": type, ...(encoding && { "content-encoding": encoding }) };
    const response = await fetch(receiver.url + path, { method, headers, body });
    return {
      status: response.status,
      type: response.headers.get("content-type"),
      text: await response.text(),
      stored,
      losses,
    };
  }

  test.each([
    [{ type: `${JSON_TYPE}; charset=utf-8`, body: json }, JSON_TYPE, "{}"],
    [{ type: JSON_TYPE, encoding: "gzip", body: gzipSync(json) }, JSON_TYPE, "{}"],
    [{ type: PROTOBUF, body: protobuf }, PROTOBUF, ""],
    [{ type: PROTOBUF, encoding: "deflate", body: deflateSync(protobuf) }, PROTOBUF, ""],
    [{ type: PROTOBUF, encoding: "gzip", body: gzipSync(protobuf) }, PROTOBUF, ""],
  ])("takes spans and answers in the request's type (%#)", async (request, type, text) => {
    const answer = await send(request);
    expect(answer).toMatchObject({ status: 200, type, text, losses: [] });
    expect(bytesOf(normalize(answer.stored))).toBe(bytesOf(normalize(rows)));
  });

  test.each([
    [200, { type: JSON_TYPE, body: "{}" }, 0],
    [200, { type: JSON_TYPE, body: '{"resourceSpans": [{}]}' }, 0],
    [200, { type: PROTOBUF, body: "" }, 0],
    [400, { type: JSON_TYPE, body: json.subarray(0, 99) }, 1],
    [400, { type: JSON_TYPE, body: String(json).replace(/"spanId":"0+6"/, '"spanId":""') }, 1],
    [400, { type: PROTOBUF, body: protobuf.subarray(0, -1) }, 1],
    [400, { type: PROTOBUF, encoding: "gzip", body: gzipSync(protobuf).subarray(0, -9) }, 1],
    [413, { type: JSON_TYPE, body: Buffer.alloc(MAX_REQUEST_BYTES + 1, " ") }, 1],
    [413, { type: PROTOBUF, encoding: "gzip", body: gzipSync(Buffer.alloc(MAX_REQUEST_BYTES + 1)) }, 1],
    [400, { type: PROTOBUF, encoding: "deflate", body: deflateSync(protobuf).subarray(0, -9) }, 1],
    [413, { type: PROTOBUF, encoding: "deflate", body: deflateSync(Buffer.alloc(MAX_REQUEST_BYTES + 1)) }, 1],
    [200, { type: PROTOBUF, path: "/v1/metrics", body: protobuf }, 0],
    [200, { type: JSON_TYPE, path: "/v1/logs", body: '{"resourceLogs": [{"scopeLogs": [{"logRecords": [{}]}]}]}' }, 0],
    [400, { type: JSON_TYPE, path: "/v1/logs", body: '{"resourceLogs": [7]}' }, 1],
    [415, { type: "text/plain", body: json }, 1],
    [415, { type: JSON_TYPE, encoding: "br", body: json }, 1],
    [404, { type: JSON_TYPE, path: "/v1/profiles", body: "{}" }, 0],
    [405, { type: JSON_TYPE, method: "GET" }, 0],
  ])("answers %i and stores nothing (%#)", async (status, request, losses) => {
    const answer = await send(request);
    expect(answer).toMatchObject({ status, stored: [], type: request.type === PROTOBUF ? PROTOBUF : JSON_TYPE });
    expect(answer.losses).toHaveLength(losses);
  });

  test("asks for a retry when it cannot store", async () => {
    const full = () => {
      throw new Error("the disk is full");
    };
    expect(await send({ type: JSON_TYPE, body: json }, full)).toMatchObject({
      status: 503,
      losses: ["the disk is full"],
    });
  });
});

describe("otel-kg record", () => {
  const request = JSON.stringify(file(json));
  const post = `const post = (body = fs.readFileSync(${request})) =>
    fetch(process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, { method: "POST", headers: { "content-type": "${JSON_TYPE}" }, body });`;
  const recording = (output, script) => ["record", "-o", output, "--", process.execPath, "-e", `${post} ${script}`];
  const count = async (output) => (await loadOtelExport(`${folder}/${output}`)).length;

  test("replaces the file with this run's spans, and leaves the command its output", async () => {
    file("stale\n", "a.jsonl");
    const run = cli(recording("a.jsonl", 'post().then(() => console.log("done"))'));
    expect(run).toMatchObject({ status: 0, stdout: "done\n", stderr: "otel-kg: recorded 6 spans in a.jsonl\n" });
    expect(bytesOf(normalize(await loadOtelExport(`${folder}/a.jsonl`)))).toBe(bytesOf(normalize(rows)));
  });

  const log = { traceId: rows[0].TraceId, spanId: rows[0].SpanId, eventName: "gen_ai.user.message" };
  const postLog = `fetch(process.env.OTEL_EXPORTER_OTLP_LOGS_ENDPOINT, { method: "POST", headers: { "content-type": "${JSON_TYPE}" },
    body: '${JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords: [log, { body: { stringValue: "up" } }] }] }] })}' })`;

  test("keeps messages that come before the first span, and counts them apart", async () => {
    const run = cli(recording("logs.jsonl", `${postLog}.then(() => post())`));
    expect(run).toMatchObject({ status: 0, stderr: "otel-kg: recorded 6 spans and 1 log record in logs.jsonl\n" });
    expect(await count("logs.jsonl")).toBe(7);
  });

  test("log records alone are no recording, and leave an existing file whole", () => {
    const run = cli(recording(file("before", "only-logs.jsonl"), postLog));
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("no spans arrived") });
    expect(readFileSync(`${folder}/only-logs.jsonl`, "utf8")).toBe("before");
  });

  test("overrides every inherited endpoint with its own on the loopback interface", () => {
    const env = {
      ...process.env,
      OTEL_EXPORTER_OTLP_ENDPOINT: "inherited",
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "inherited",
      OTEL_EXPORTER_OTLP_PROTOCOL: "grpc",
      OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: "inherited",
      OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: "inherited",
      OTEL_EXPORTER_OTLP_TRACES_INSECURE: "false",
      OTEL_LOGS_EXPORTER: "none",
      OTEL_TRACES_SAMPLER: "traceidratio",
    };
    const seen = JSON.parse(cli(recording("b.jsonl", "console.log(JSON.stringify(process.env))"), { env }).stdout);
    expect(seen).toMatchObject({
      OTEL_EXPORTER_OTLP_ENDPOINT: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/),
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${seen.OTEL_EXPORTER_OTLP_ENDPOINT}/v1/traces`,
      OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: `${seen.OTEL_EXPORTER_OTLP_ENDPOINT}/v1/logs`,
      OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: `${seen.OTEL_EXPORTER_OTLP_ENDPOINT}/v1/metrics`,
      OTEL_EXPORTER_OTLP_TRACES_INSECURE: "true",
      OTEL_LOGS_EXPORTER: "otlp",
      OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/protobuf",
      OTEL_TRACES_SAMPLER: "always_on",
      NO_PROXY: expect.stringMatching(/127\.0\.0\.1|\*/),
    });
  });

  test.each([
    ["fails", "post().then(() => process.exit(7))", 1, /exited with 7/],
    ["is killed", 'post().then(() => process.kill(process.pid, "SIGKILL"))', 1, /ended by SIGKILL/],
    ["has an export refused", 'post().then(() => post("{"))', 2, /incomplete/],
  ])("keeps the acknowledged spans when the command %s", async (name, script, status, message) => {
    expect(cli(recording(name, script))).toMatchObject({ status, stderr: expect.stringMatching(message) });
    expect(await count(name)).toBe(6);
  });

  test.each([
    ["SIGINT", 12, 2],
    ["SIGTERM", 12, 2],
    ["SIGKILL", 6, null],
  ])("after %s, it has %i spans", async (signal, spans, status) => {
    const script = `setTimeout(() => {}, 3000); post().then(() => console.log("ready"));
      for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => post().then(() => process.exit(0)));`;
    const child = spawn(process.execPath, [CLI, ...recording(signal, script)], {
      cwd: folder,
      stdio: ["ignore", "pipe", "ignore"],
    });
    await once(child.stdout, "data");
    child.kill(signal);
    expect((await once(child, "exit"))[0]).toBe(status);
    expect(await count(signal)).toBe(spans);
  });

  test.each([
    [[process.execPath, "-e", "0"], /no spans arrived/],
    [[`${CLI}/x`], /cannot be started/],
    [["no-such-program"], /"no-such-program" cannot be started \(not found\)/],
  ])("without spans it could not evaluate, and an existing file stays whole (%#)", (command, message) => {
    expect(cli(["record", "-o", file("before", "kept.jsonl"), "--", ...command])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
    expect(readFileSync(`${folder}/kept.jsonl`, "utf8")).toBe("before");
    expect(readdirSync(folder).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });

  test("keeps its spans when the command clears the output folder", async () => {
    const clear = 'fs.rmSync("out", { recursive: true, force: true })';
    expect(cli(recording("out/spans.jsonl", `${clear}; post().then(() => ${clear}).then(() => post())`)).status).toBe(
      0,
    );
    expect(await count("out/spans.jsonl")).toBe(12);
  });

  test("passes on nothing that turns tracing off or makes it unreadable", () => {
    const removed = ["TRACEPARENT", "OTEL_CONFIG_FILE", "OTEL_EXPORTER_OTLP_TRACES_COMPRESSION"];
    const env = {
      ...process.env,
      ...Object.fromEntries(removed.map((name) => [name, "x"])),
      OTEL_SDK_DISABLED: "true",
    };
    const seen = JSON.parse(cli(recording("c.jsonl", "console.log(JSON.stringify(process.env))"), { env }).stdout);
    expect([removed.filter((name) => name in seen), seen.OTEL_SDK_DISABLED]).toEqual([[], "false"]);
  });

  async function started(output) {
    const script = 'post().then(() => { console.log("ready"); process.stdin.resume(); })';
    const child = spawn(process.execPath, [CLI, ...recording(output, script)], { cwd: folder });
    onTestFinished(() => child.stdin.end());
    await once(child.stdout, "data");
    return child;
  }

  test("refuses a file that another recording writes, until that one ends or is killed", async () => {
    const first = await started("shared.jsonl");
    const again = () => cli(recording("shared.jsonl", "post().then(() => post())"));
    expect(again()).toMatchObject({ status: 2, stderr: expect.stringContaining("another recording") });
    expect(await count("shared.jsonl")).toBe(6);
    first.kill("SIGKILL");
    await once(first, "exit");
    expect([again().status, await count("shared.jsonl")]).toEqual([0, 12]);
    expect(existsSync(`${folder}/.shared.jsonl.lock`)).toBe(false);
  });

  test("fails if its file is replaced while it records", async () => {
    const child = await started("replaced.jsonl");
    renameSync(file("theirs"), `${folder}/replaced.jsonl`);
    child.stdin.end();
    expect((await once(child, "exit"))[0]).toBe(2);
    expect(readFileSync(`${folder}/replaced.jsonl`, "utf8")).toBe("theirs");
  });

  test("does not run the command if it could not write", () => {
    expect(cli(recording(folder, 'fs.writeFileSync("ran", "")'))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("cannot be written"),
    });
    expect(existsSync(`${folder}/ran`)).toBe(false);
  });
});
