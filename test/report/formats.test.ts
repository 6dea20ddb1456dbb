import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { checkRules, compareKg, normalize, verifyKg } from "../../src/index.ts";
import { diffSheet } from "../../src/report/diff-sheet.ts";
import { rulesSheet } from "../../src/report/rules-sheet.ts";
import { verifySheet } from "../../src/report/verify-sheet.ts";
import { FORMATS } from "../support/formats.ts";
import { graphOf, scripted, suite } from "../support/scripts.ts";
import { tool } from "../support/spans.ts";

function elementsOf(xml) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on("opentag", (tag) => elements.push(tag));
  parser.write(xml).close();
  return elements;
}

const blocksOf = (markdown) => new MarkdownIt({ html: true, linkify: true }).parse(markdown, {});

async function sheetsWith(name) {
  const rows = [
    ...scripted([`x${name}x`], { name: `y${name}`, attributes: { case: `z${name}` } }),
    tool(`w${name}`, "stray", [900, 901]),
  ];
  const [graph, reference] = [rows, scripted(["a"], { attributes: { case: `z${name}` } })].map((each) =>
    normalize(each, { caseKey: "case" }),
  );
  return [
    diffSheet(compareKg(graph, reference), name, name),
    rulesSheet(
      checkRules(graph, {
        tools: { forbidden: [name.includes("|") ? "x*x" : `x${name}x`] },
        answer: { contains: "Rome" },
      }),
    ),
    verifySheet({ report: await verifyKg(graph.nodes, graph.edges, "run", { strict: true }), strict: true }),
  ];
}

const MARKUP = [
  "```",
  "\n",
  "\r",
  "</details>",
  "]]>",
  '"]',
  "<b>",
  "&",
  "|",
  "[a](http://x)",
  "@team",
  "\u001b[2J",
  "\0",
  "\uffff",
  "%%{",
  "#",
  "**",
  "'",
];

test("no name breaks a format's markup, and no format holds recorded text", async () => {
  const structure = (sheet) => [
    blocksOf(FORMATS.markdown(sheet)).map(({ type, info, content, children }) =>
      type === "fence"
        ? info
        : (children?.map((child) => (child.type === "code_inline" ? "code" : child.content)) ?? content),
    ),
    elementsOf(FORMATS.junit(sheet)).map(({ name }) => name),
    FORMATS.text(sheet).split("\n").length,
  ];
  const plain = (await sheetsWith("plain")).map(structure);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...MARKUP), { minLength: 1, maxLength: 5 }), async (pieces) => {
      const sheets = await sheetsWith(pieces.join(""));
      expect(sheets.map(structure)).toEqual(plain);
      for (const sheet of sheets) {
        for (const format of Object.values(FORMATS))
          expect(format(sheet).replaceAll("\n", "")).not.toMatch(/SECRET|\p{Cc}/u);
      }
      const picture = blocksOf(FORMATS.markdown(sheets[0])).find(({ info }) => info === "mermaid").content;
      for (const line of picture.match(/^ {2}n\d+[[({].*/gm))
        expect(line).toMatch(/^ {2}n\d+[[({]+"([\w .-]|#\d+;)*"[\])}]+$/);
    }),
  );
});

test("Markdown draws what was added and removed, and only then", () => {
  const markdown = (stages) => FORMATS.markdown(diffSheet(compareKg(graphOf(stages), graphOf(["old"])), "a", "b"));
  expect(markdown(["new"])).toMatch(
    /n1\(\["new"\]\)\n {2}n2\(\["old"\]\).*n0 ==>\|"\(added\)"\| n1\n {2}n0 -\.->\|"\(removed\)"\| n2/s,
  );
  expect(markdown(["old"])).not.toContain("mermaid");
});

test("Markdown fits a pull-request comment, however much failed", () => {
  const cases = (name) =>
    suite(...Array.from({ length: 300 }, (_, at) => [`case ${at}`, [`${name}${"_".repeat(90)}${at}`]]));
  const markdown = FORMATS.markdown(diffSheet(compareKg(cases("new"), cases("old")), "a", "b"));
  expect([markdown.length < 65_536, /… and 580 more/.test(markdown)]).toEqual([true, true]);
});

test("JUnit counts failures, and what could not be judged as errors", () => {
  const result = checkRules(graphOf(["a"]), { tools: { required: ["a", "b"] }, before: [["a", "c"]] });
  const elements = elementsOf(FORMATS.junit(rulesSheet(result)));
  expect({ ...elements[1].attributes }).toMatchObject({ tests: "3", failures: "1", errors: "1" });
  expect(elements.slice(2).map(({ name }) => name)).toEqual(["testcase", "testcase", "failure", "testcase", "error"]);
});
