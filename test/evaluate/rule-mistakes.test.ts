import { expect, test } from "vitest";
import { parseRules } from "../../src/evaluate/rules/schema.ts";

test.each(["^delete", "_account$", "delete|drop", "(delete|drop)", "delete_\\w+"])(
  "the regular expression %s is refused where it would forbid nothing",
  (name) => {
    for (const rules of [
      { tools: { forbidden: [name] } },
      { agents: { forbidden: [name] } },
      { models: { forbidden: [name] } },
      { flows: { forbidden: [{ from: "read", to: name }] } },
      { cases: { refund: { tools: { forbidden: [name] } } } },
    ])
      expect(parseRules(rules).problem).toContain("not a regular expression");
  },
);

test.each(["github.*", "{delete,drop}_*", "$web_search", "Writer | Editor", "search<|channel|>"])(
  "%s can be forbidden",
  (name) => expect(parseRules({ tools: { forbidden: [name] } }).problem).toBeUndefined(),
);

test.each([
  [{ arguments: { "pay.amount": { atMost: 100 } } }, "under the tool and then the argument"],
  [{ tools: ["pay"] }, "tools: expected required, forbidden or allowed"],
  [{ models: ["gpt-4o"] }, "models: expected allowed or forbidden"],
  [{ tools: { forbidden: "pay" } }, "tools.forbidden: expected a list of names"],
])("%j gets the right form in its message", (rules, message) => {
  expect(parseRules(rules).problem).toContain(message);
});
