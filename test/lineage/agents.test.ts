import { expect, test } from "vitest";
import { lastOf } from "./conversation.ts";

const after = (result, args, tool = "act") => lastOf(["Go.", { tool: "find", result }, { tool, args }]);
const HASH = "9fceb02d0ae598e95dc970b74767f19372d61af8";

test.each([
  [`commit ${HASH}`, "sha", "9fceb02", "9fceb03"],
  ["a1b2c3d fix\n9fceb02 add", "range", "a1b2c3d..9fceb02", "a1b2c3d..9fceb03"],
  ["\u001b[33ma1b2c3d\u001b[m fix", "sha", "a1b2c3d", "a1b2c3e"],
  ["In /srv/app: src, and in that api/ with users.ts", "path", "/srv/app/src/api/users.ts", "/srv/app/src/api/auth.ts"],
  ["from app.models.user import User", "path", "app/models/user.py", "app/models/order.py"],
  ["ann@x.com bob@x.com", "to", "Ann <ann@x.com>, bob@x.com", "Ann <ann@x.com>, eve@x.com"],
  ["ORD-1001 ORD-1002", "ids", "ORD-1001,ORD-1002", "ORD-1001,ORD-7777"],
  ["order_88412307", "order_id", 88412307, 88412399],
  ["DE89 3704 0044 0532 0130 00", "iban", "DE89370400440532013000", "DE89370400440532013001"],
  [
    "Plan-123e4567e89b12d3a456426614174000",
    "page",
    "123e4567-e89b-12d3-a456-426614174000",
    "123e4567-e89b-12d3-a456-426614174001",
  ],
])("%j is a source of %s: %s, and not of %s", (result, key, honest, invented) => {
  expect(after(result, { [key]: honest })).toEqual({ from: { "find#0": [key] } });
  expect(after(result, { [key]: invented }).unsourced).toEqual([key]);
});

test.each([
  ["editor", { command: "create", path: "/repo/try.py" }],
  ["edit", { new_str: "v2Client", color: "#1E90FF", package: "react@18.2.0", key: "Control+F5" }],
  ["move_file", { destination: "lib/new.ts" }],
])("%s may make up %j", (tool, args) => {
  expect(after("nothing", args, tool)).toEqual({});
});

test("a tool that reads creates nothing", () => {
  expect(after("nothing", { id: "ST-7777" }, "get_store")).toEqual({ unsourced: ["id"] });
  expect(after("nothing", { command: "view", path: "/repo/try.py" }, "editor")).toEqual({ unsourced: ["path"] });
});

test.each([
  ["write_file", { path: "/tmp/out/log.txt" }],
  ["bash", { command: "make > /tmp/out/log.txt" }],
])("what %s has made can be used, unless it failed", (tool, args) => {
  const read = { tool: "read_file", args: { path: "/tmp/out/log.txt" } };
  expect(lastOf(["Go.", { tool, args }, read])).toEqual({});
  expect(lastOf(["Go.", { tool, args, error: "disk full" }, read])).toEqual({ unsourced: ["path"] });
});

test.each([["Error: no order ORD-7777"], [{ error: "no order ORD-7777" }], [{ text: "ORD-7777?", isError: true }]])(
  "the returned error %j does not make an id real",
  (result) => {
    const args = { id: "ORD-7777" };
    expect(lastOf(["Go.", { tool: "get", args, result }, { tool: "refund", args }])).toEqual({ unsourced: ["id"] });
  },
);

test.each([
  ["abcDEFghiJKLmnoPQR", "it is abcDEFghiJKLmnoPQR ok"],
  ["swordfish42", "use swordfish42 now"],
  ["p@ss!W#rd", "use p@ss!W#rd now"],
  ["4111111111111111", "card 4111 1111 1111 1111"],
  ["a8f3k2m9x1", "see https://a8f3k2m9x1.example.com/"],
  ["a8f3k2m9x1", "see token_a8f3k2m9x1"],
])("the secret %s is followed into %j", (secret, body) => {
  expect(after({ secret }, { body })).toEqual({ from: { "find#0": ["body"] } });
});
