import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { traceLineage } from "../src/behaviour/lineage/index.ts";
import { readSessions } from "../src/behaviour/read-sessions.ts";
import { loadOtelExport, normalize } from "../src/index.ts";
import { lineageIn } from "../test/lineage/conversation.ts";

/** Recorded runs and public span files, where they lie beside the checkout. */
const [RUNS, CORPUS] = ["../shared/runs/tau.mjs", "../shared/corpus"];
const files = existsSync(CORPUS) ? Object.keys(JSON.parse(readFileSync(`${CORPUS}/expected.json`, "utf8"))) : [];

const ID_KEYS = ["reservation_id", "user_id", "payment_id", "flight_number"];

function idsIn(value, path = []) {
  if (typeof value === "object" && value !== null)
    return Object.entries(value).flatMap(([key, item]) => idsIn(item, [...path, key]));
  return ID_KEYS.includes(path.at(-1)) ? [{ path: path.join("."), value }] : [];
}

test.skipIf(!existsSync(RUNS))(
  "on tau-bench's airline runs, lineage agrees with a plain text search of the recording",
  async () => {
    const { spansOf, tauSessions } = await import(resolve(RUNS));
    const counts = { calls: 0, inResult: 0, fromUser: 0 };
    const unsourced = [];
    for (const recording of tauSessions()) {
      const graph = normalize(spansOf(recording, { text: true }), { lineage: true, content: "none" });
      const json = JSON.stringify(graph);
      const tools = readSessions(graph)[0].calls.filter(({ kind }) => kind === "tool");
      const results = recording.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
      const requests = recording.messages.flatMap((message, at) =>
        (message.tool_calls ?? []).map((call) => [call, at]),
      );
      requests.forEach(([request, at], position) => {
        const { node, name, derivedFrom = [] } = tools[position];
        const earlier = (role) => recording.messages.slice(0, at).filter((message) => message.role === role);
        counts.calls++;
        expect(node.untracedArguments).toBeUndefined();
        if (node.unsourcedArguments) unsourced.push([node.sessionId, name, ...node.unsourcedArguments, node.success]);
        for (const { path, value } of idsIn(JSON.parse(request.function.arguments))) {
          expect(json).not.toContain(value);
          const sources = derivedFrom.filter(({ paths }) => paths.includes(path));
          for (const { source } of sources) expect(results[tools.indexOf(source)]).toContain(value);
          if (earlier("tool").some(({ content }) => content.includes(value))) {
            counts.inResult++;
            expect(sources, `${node.sessionId} ${name} ${path}`).not.toEqual([]);
          } else if (earlier("user").some(({ content }) => content.includes(value))) {
            counts.fromUser++;
            expect(node.argumentsFromUser).toContain(path);
          }
        }
      });
    }
    expect(counts).toEqual({ calls: 1164, inResult: 1139, fromUser: 203 });
    expect(unsourced.sort()).toEqual(
      ["task-20-trial-1", "task-20-trial-3", "task-26-trial-0", "task-26-trial-2"].map((session) => [
        session,
        "update_reservation_flights",
        "payment_id",
        false,
      ]),
    );
  },
  120_000,
);

test.skipIf(files.length === 0)(
  "no public span file has an unsourced argument, and its stored graph gives the same lineage",
  async () => {
    for (const name of files) {
      const spans = await loadOtelExport(`${CORPUS}/${name}`);
      const lineage = lineageIn(readSessions(normalize(spans, { lineage: true, content: "none" })));
      expect(
        lineage.filter(({ unsourced }) => unsourced),
        name,
      ).toEqual([]);
      const stored = readSessions(normalize(spans));
      for (const session of stored) traceLineage(session);
      expect(lineageIn(stored), name).toEqual(lineage);
    }
  },
  120_000,
);
