import fc from "fast-check";
import { expect, test } from "vitest";
import { readSessions } from "../../src/behaviour/read-sessions.ts";
import { documentText } from "../../src/graph/document.ts";
import { inferRunId, normalize, verifyKg } from "../../src/index.ts";
import { openInput, partsOf } from "../../src/pipeline/input.ts";
import { joinDocument, writeParts } from "../../src/pipeline/reducers/document.ts";
import { Span } from "../../src/spans/span.ts";
import { joinReports } from "../../src/verify/join.ts";
import { healthyRun, messyRows } from "../support/arbitraries.ts";

const anyRows = fc
  .oneof(
    healthyRun.map(({ rows }) => rows),
    messyRows,
  )
  .chain((rows) =>
    fc.shuffledSubarray([...rows, ...rows.slice(0, 3)], { minLength: rows.length + Math.min(rows.length, 3) }),
  );

/** From parking every span by itself to parking none. */
const budget = fc.constantFrom(0, 3000, 20_000, Number.POSITIVE_INFINITY);
const options = { invalidRows: 1 };

function inputOf(rows, memoryBudget) {
  const read = async (take) => {
    for (const row of rows) take(new Span(row));
  };
  return openInput({ name: "rows", read }, options, memoryBudget);
}

test("a document made through the disk has the same bytes and coverage as one made in memory", async () => {
  await fc.assert(
    fc.asyncProperty(anyRows, budget, async (rows, bytes) => {
      const [graph, input] = [normalize(rows, options), await inputOf(rows, bytes)];
      const { text } = joinDocument([writeParts(partsOf(input), { held: bytes })]);
      expect([...text].join("")).toBe([...documentText(graph)].join(""));
      expect(input.normalizer.coverage).toEqual(graph.coverage);
    }),
  );
});

test("verifying a session at a time gives the report of the whole graph", async () => {
  await fc.assert(
    fc.asyncProperty(anyRows, budget, async (rows, bytes) => {
      const [{ nodes, edges }, input] = [normalize(rows, options), await inputOf(rows, bytes)];
      const reports = await Promise.all(
        [...partsOf(input, 1)].map((part) => verifyKg(part.graph().nodes, part.graph().edges)),
      );
      expect(joinReports(reports, input.normalizer.earliest.label)).toEqual(
        await verifyKg(nodes, edges, inferRunId(rows)),
      );
    }),
  );
});

test("sessions made from spans are those that their graph reads back as", async () => {
  const plain = ({ node, calls }) => ({
    success: node.success,
    calls: calls.map(({ node, kind, name, owner, requestedBy, takesOverFrom, depth, input, output }) => ({
      ...{ spanId: node.spanId, kind, name, depth, texts: [input, output].map(Boolean) },
      links: [owner, requestedBy, ...takesOverFrom.map(({ sender }) => sender)].map((other) => other?.node.spanId),
    })),
  });
  await fc.assert(
    fc.asyncProperty(anyRows, async (rows) => {
      for (const part of partsOf(await inputOf(rows, Number.POSITIVE_INFINITY)))
        expect(part.sessions.map(plain)).toEqual(readSessions(part.graph()).map(plain));
    }),
  );
});
