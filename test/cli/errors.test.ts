import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { cli, file, jsonl } from "../support/files.ts";
import { smallRun } from "../support/spans.ts";

const spans = file(jsonl(smallRun()));
const render = (markdown) => new MarkdownIt({ html: true }).render(markdown);

test.each([
  [["verify", "absent.jsonl", "--format", "json"], /absent.jsonl: cannot be read/],
  [["check", spans, "--rules", file("limit: {}"), "--format", "json"], /"limits"/],
  [["diff", spans, file("{"), "--format=json"], /file-\d/],
  [["merge", "absent.json", "--format", "json"], /cannot be read/],
  [["check", spans, "--format", "json"], /^give --rules/],
  [["verify", spans, "--stric", "--format", "json"], /^unknown option.*Did you mean/],
  [["verify", spans, "--shard", "9", "--format", "json"], /Give K\/N/],
])("an error is the result in JSON (%#)", (args, reason) => {
  const { status, stdout, stderr } = cli(args);
  expect(JSON.parse(stdout)).toEqual({ passed: false, ok: false, error: expect.stringMatching(reason) });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^otel-kg: /)]);
});

test("in JUnit it is one test case with an error", () => {
  const tags = [];
  const parser = new SaxesParser();
  parser.on("opentag", (tag) => tags.push(tag));
  parser.write(cli(["verify", "<a>&.jsonl", "--format", "junit"]).stdout).close();
  expect(tags.map(({ name }) => name)).toEqual(["testsuites", "testsuite", "testcase", "error"]);
  expect(tags[1].attributes).toMatchObject({ tests: "1", errors: "1" });
  expect(tags[3].attributes.message).toMatch(/^<a>&.jsonl: cannot be read/);
});

test("Markdown renders the same when it is appended, and holds an error's reason in a fence", () => {
  const parts = [
    ["check", spans, "--rules", file("tools: { forbidden: [drop] }")],
    ["check", spans, "--rules", "```<b>.yaml"],
    ["verify", spans],
  ].map((args) => cli([...args, "--format", "markdown"]).stdout);
  expect(parts[0]).toContain("</details>");
  expect(render(parts.join(""))).toBe(parts.map(render).join(""));
  expect(render(parts[1])).toMatch(
    /^<h3>.*otel-kg check<\/h3>.*COULD NOT EVALUATE.*<pre>.*```&lt;b&gt;.yaml.*<\/pre>\n$/s,
  );
});

test.each([
  [["verify", "absent.jsonl"]],
  [["verify", "absent.jsonl", "--format", "text"]],
  [["verify", "--", "--format", "json"]],
  [["normalize", "absent.jsonl", "--format", "json"]],
])("standard output stays empty for text, and for a command that prints no verdict (%#)", (args) => {
  expect(cli(args)).toMatchObject({ status: 2, stdout: "" });
});

test("help is no error", () => {
  expect(cli(["verify", "--format", "json", "--help"])).toMatchObject({
    status: 0,
    stdout: expect.not.stringContaining('"error"'),
  });
});
