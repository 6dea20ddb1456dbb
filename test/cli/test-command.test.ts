import { existsSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { cli, file, folder } from "../support/files.ts";

/** A synthetic suite of three cases that exports OTLP. Case b calls hint in every other run. It logs the cases that it ran. */
file(
  `import { appendFileSync, existsSync, readFileSync } from "node:fs";
  const { OTEL_KG_CASES, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: url, FAULT } = process.env;
  const log = process.argv[2];
  const run = existsSync(log) ? readFileSync(log, "utf8").split("\\n").length - 1 : 0;
  const cases = OTEL_KG_CASES && FAULT !== "ignores" ? JSON.parse(OTEL_KG_CASES) : ["a", "b", "c"];
  appendFileSync(log, cases.join("") + "\\n");
  console.log("noise");
  if (FAULT === "crash" && run > 0) process.exit(3);
  const spans = (FAULT === "skips" && run > 0 ? ["c"] : cases).flatMap((name, at) => {
    const drops = name === "a" && FAULT && (FAULT !== "once" || run === 0);
    return ["find", ...(name === "b" && run % 2 ? ["hint"] : []), ...(drops ? [] : ["pay"])].map((tool, step) => ({
      traceId: String(at + 1).repeat(32), spanId: String(step + 1).repeat(16), name: "execute_tool " + tool,
      startTimeUnixNano: "179000000" + step + "000000000", endTimeUnixNano: "179000000" + step + "500000000",
      attributes: [{ key: "case", value: { stringValue: name } }],
    }));
  });
  const body = JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
  await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body });`,
  "suite.mjs",
);

function run(args, FAULT) {
  rmSync(`${folder}/log`, { force: true });
  const result = cli([...args, "--", process.execPath, "suite.mjs", "log"], { env: { ...process.env, FAULT } });
  return { ...result, ran: readFileSync(`${folder}/log`, "utf8").trim().split("\n").join(" ") };
}

const saved = run(["baseline", "--runs", "5", "--case-key", "case", "-o", "baseline.json"]);

test("baseline records its runs, and says what it can see", () => {
  expect(saved).toMatchObject({
    status: 0,
    stdout: "",
    ran: "abc abc abc abc abc",
    stderr: expect.stringMatching(/15 in 3 cases.*0 of 5 runs would have failed/s),
  });
});

test.each([
  [undefined, 0, "abc", /PASSED: no change/],
  ["once", 0, "abc a", /PASSED: no change/],
  ["lasting", 1, "abc a a a a", /changed +pay: in 100% of sessions before, 0% now; case "a"/],
  ["ignores", 1, "abc abc abc abc abc", /changed +pay/],
])(
  "test with the fault %s",
  (fault, status, ran, says) => {
    expect(run(["test", "baseline.json"], fault)).toMatchObject({ status, ran, stdout: expect.stringMatching(says) });
  },
  20_000,
);

test.each([
  ["crash", /run 2 of the command exited with 3/],
  ["skips", /asked to run case "a" again, and did not/],
])("a rerun that %s cannot be evaluated, and says so in the chosen format", (fault, message) => {
  const { status, stdout } = run(["test", "baseline.json", "--format", "json"], fault);
  expect([status, JSON.parse(stdout)]).toMatchObject([2, { passed: false, error: expect.stringMatching(message) }]);
});

test("what the reruns cannot settle stays unconfirmed, and the recordings can be kept", () => {
  const result = run(["test", "baseline.json", "--max-reruns", "0", "--recordings", "kept"], "lasting");
  expect(result).toMatchObject({ status: 0, ran: "abc", stdout: expect.stringMatching(/unconfirmed +pay/) });
  expect(existsSync(`${folder}/kept/run-1.jsonl`)).toBe(true);
});

test("relearning a case runs only that case, and diff shows what it accepts", () => {
  const { ran } = run(
    ["baseline", "--from", "baseline.json", "--relearn", "a", "--runs", "5", "-o", "new.json"],
    "lasting",
  );
  expect(ran).toBe("a a a a a");
  expect(cli(["diff", "new.json", "baseline.json"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/changed +pay: .*case "a"/),
  });
  expect(run(["test", "new.json"], "lasting").status).toBe(0);
}, 20_000);

test("a forgotten baseline is named as such", () => {
  const forgotten = cli(["test", "--", "node", "suite.mjs"]);
  expect([forgotten.status, forgotten.stderr]).toEqual([2, expect.stringContaining("give the baseline before the --")]);
  expect(cli(["test", "absent.json", "--", "node", "suite.mjs"]).stderr).toContain("absent.json: cannot be read");
});
