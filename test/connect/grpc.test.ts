import { once } from "node:events";
import { connect } from "node:net";
import { Client, compressionAlgorithms, credentials, status } from "@grpc/grpc-js";
import { expect, onTestFinished, test } from "vitest";
import { MAX_REQUEST_BYTES } from "../../src/connect/record/export-request.ts";
import { startReceiver } from "../../src/connect/record/receiver.ts";
import { normalize } from "../../src/index.ts";
import { runIn, written } from "../support/dialects.ts";
import { bytesOf } from "../support/graph.ts";

const rows = runIn("GenAI");
const protobuf = written("OTLP protobuf", rows);
const same = (bytes) => bytes;

async function started(store) {
  const [stored, losses] = [[], []];
  const receiver = await startReceiver({
    store: store ?? ((all) => stored.push(...all)),
    onLoss: (reason) => losses.push(reason),
  });
  onTestFinished(receiver.close);
  return { ...receiver, stored, losses };
}

function call({ url }, body, { service = "trace.v1.TraceService", compression = "identity" } = {}) {
  const client = new Client(new URL(url).host, credentials.createInsecure(), {
    "grpc.default_compression_algorithm": compressionAlgorithms[compression],
    "grpc.enable_http_proxy": 0,
  });
  const path = `/opentelemetry.proto.collector.${service}/Export`;
  return new Promise((done) =>
    client.makeUnaryRequest(path, same, same, body, (error) => done(error?.code ?? status.OK)),
  ).finally(() => client.close());
}

test.each(["identity", "gzip", "deflate"])("takes spans with the compression %s", async (compression) => {
  const receiver = await started();
  expect(await call(receiver, protobuf, { compression })).toBe(status.OK);
  expect(bytesOf(normalize(receiver.stored))).toBe(bytesOf(normalize(rows)));
  expect(receiver.losses).toEqual([]);
});

test("takes more than gRPC's usual 4 MiB, and HTTP on the same port", async () => {
  const receiver = await started();
  const copies = Math.ceil((5 * 2 ** 20) / protobuf.length);
  const headers = { "content-type": "application/x-protobuf" };
  const answers = await Promise.all([
    call(receiver, Buffer.concat(Array(copies).fill(protobuf))),
    fetch(`${receiver.url}/v1/traces`, { method: "POST", headers, body: protobuf }).then((each) => each.status),
  ]);
  expect([...answers, receiver.stored.length]).toEqual([status.OK, 200, (copies + 1) * rows.length]);
});

test.each([
  ["an empty request", () => Buffer.alloc(0), {}, status.OK, 0],
  ["metrics", () => protobuf, { service: "metrics.v1.MetricsService" }, status.OK, 0],
  ["another service", () => protobuf, { service: "other.v1.Service" }, status.UNIMPLEMENTED, 0],
  ["a cut request", () => protobuf.subarray(0, -1), {}, status.INVALID_ARGUMENT, 1],
  ["cut logs", () => protobuf.subarray(0, -1), { service: "logs.v1.LogsService" }, status.INVALID_ARGUMENT, 1],
  [
    "too much once inflated",
    () => Buffer.alloc(MAX_REQUEST_BYTES + 1),
    { compression: "gzip" },
    status.RESOURCE_EXHAUSTED,
    1,
  ],
])("stores nothing of %s", async (_, body, options, code, losses) => {
  const receiver = await started();
  expect(await call(receiver, body(), options)).toBe(code);
  await receiver.close();
  expect([receiver.stored.length, receiver.losses.length]).toEqual([0, losses]);
});

test("asks for a retry when it cannot store", async () => {
  const receiver = await started(() => {
    throw new Error("the disk is full");
  });
  expect([await call(receiver, protobuf), receiver.losses]).toEqual([status.UNAVAILABLE, ["the disk is full"]]);
});

test("closes though a connection stays silent, or ends after one byte", async () => {
  const receiver = await started();
  const open = () => connect(Number(new URL(receiver.url).port), "127.0.0.1").resume();
  const silent = once(open(), "close");
  await once(open().end("P"), "close");
  await receiver.close();
  await silent;
  expect(receiver.losses).toEqual([]);
});
