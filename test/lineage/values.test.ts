import { expect, test } from "vitest";
import { lastOf } from "./conversation.ts";

const after = (result, args, tool = "act") => lastOf(["Go.", { tool: "find", result }, { tool, args }]);

test.each([
  ["order_id", "ORD-2041"],
  ["order_id", "o1"],
  ["order", "A7X9K2"],
  ["booking_id", "QWERTZ"],
  ["user_id", "ann_lee"],
  ["promo_code", "SUMMER"],
  ["target", "123e4567-e89b-12d3-a456-426614174000"],
  ["to", "ann@example.com"],
  ["link", "https://example.com/refunds"],
  ["source", "/srv/data/report.pdf"],
  ["source", "src/main.ts"],
  ["source", "C:\\temp\\report.pdf"],
  ["fileName", "report.pdf"],
  ["server", "10.0.0.12"],
  ["address", "12 Elm Street"],
])("%s: %s is an identifier", (key, value) => {
  expect(after("nothing", { [key]: value })).toEqual({ unsourced: [key] });
  expect(after({ found: value }, { [key]: value })).toEqual({ from: { "find#0": [key] } });
  expect(lastOf([`Use (${value.toUpperCase()}).`, { tool: "act", args: { [key]: value } }])).toEqual({ user: [key] });
});

test.each([
  ...[4821, "4821", "12.50", true, null, "", "2026-10-02", "2026-10-02T08:15:00Z", "02-Oct-2026", "10:30am", "2026-Q3"],
  ...["PT15M", "30d", "5kg", "1920x1080", "v1.2.3", "utf-8", "us-east-1", "economy", "basic_economy", "JFK", "USD"],
  ...["America/New_York", "application/json", "*.ts", "/", "A1:B20", "see order ORD-2041 for that", "Node.js"],
])("%j is never unsourced", (value) => {
  expect(after("nothing", { value })).toEqual({});
});

test.each([
  ["pay", "idempotency_key", "k-93812"],
  ["write_file", "path", "/tmp/notes/a1.md"],
  ["createTicket", "ticketId", "T-9001"],
  ["render", "output_path", "out/chart.png"],
  ["search", "query", "XK-2000"],
])("%s is meant to make up its %s", (tool, key, value) => {
  expect(after("nothing", { [key]: value, customer_id: "C-1001" }, tool)).toEqual({ unsourced: ["customer_id"] });
});

test.each([
  ["after an escaped line end", JSON.stringify({ log: JSON.stringify({ text: "ids:\nORD-2041" }) }), "ORD-2041"],
  ["with escaped characters", '{"to": "j\\u00fcrgen\\u0040example.com"}', "jürgen@example.com"],
  ["with escaped slashes", '{"at": "https:\\/\\/example.com\\/a1"}', "https://example.com/a1"],
  ["as a key", { "ORD-2041": { open: true } }, "ORD-2041"],
  ["with a mark before it", "It is W123456.", "#W123456"],
  ["with a space in it", "flight HAT 123", "HAT123"],
  ["in a URL", "https://example.com/orders?id=ORD-2041&mail=x", "ORD-2041"],
  ["in a file's name", "scan_INV-7001.pdf", "INV-7001"],
  ["in text without spaces", "订单ORD2041已发货", "ORD2041"],
  ["without its scheme", "see example.com/a1", "https://www.example.com/a1"],
  ["as a folder and a name", "In /srv/data: a.txt b.txt", "/srv/data/b.txt"],
  ["as an amount", "Total: 84,500.00", 84500],
])("a value is found %s", (_, result, value) => {
  expect(after(result, { value })).toEqual({ from: { "find#0": ["value"] } });
});

test.each([
  ["HAT1234", "HAT123"],
  ["gift_card_7334", "card_7334"],
  ["ORD-2041-B", "ORD-2041"],
  ["mary.ann@example.com", "ann@example.com"],
  ["ann@example.com.au", "ann@example.com"],
  ["ann.lee@example.com", "ann_lee@example.com"],
  ["10.0.0.12", "10.0.0.1"],
])("%s is no source of %s", (result, value) => {
  expect(after(result, { value })).toEqual({ unsourced: ["value"] });
});

const RECORD = {
  name: "Jane Doe",
  mail: "jane@example.com",
  ssn: "123-45-6789",
  phone: "+1-555-123-4567",
  salary: 84500,
  key: "sk_live_abc",
  note: "treated for chronic kidney disease since 2019",
};

test.each([
  "Write to <jane@example.com>, please.",
  "Her number is 123-45-6789.",
  "Call 555-123-4567 today.",
  "She earns $84,500 a year.",
  "Dear Jane Doe, hello.",
  "token=sk_live_abc",
  "I hear she has Chronic Kidney Disease.",
  "https://example.org/log?who=jane%40example.com",
])("free text derives from the result that it quotes: %s", (body) => {
  expect(after(RECORD, { body })).toEqual({ from: { "find#0": ["body"] } });
});

test("common words, years and small numbers link nothing", () => {
  const result = { ...RECORD, count: 2, open: "yes" };
  expect(
    after(result, { body: "She was treated well since the year 2019, for 2 days.", count: 2, open: "yes" }),
  ).toEqual({});
});

test("a path holds no value", () => {
  const args = {
    items: { "SKU-1001": { lot: "L-77123" }, "ann@example.com": 1, "Ann Lee": ["X-9001"] },
    rows: [[{ id: "R-1" }]],
  };
  expect(after("SKU-1001", args)).toEqual({
    from: { "find#0": ["items.*"] },
    unsourced: ["items.*.lot", "items.*", "items.*.0", "rows.0.0.id"],
  });
});

test.each([
  ["JSON within a string", { filter: '{"order_id": "ORD-1"}' }, { unsourced: ["filter.order_id"] }],
  ["as Python prints them", "{'order_id': 'ORD-1', 'note': \"it's\", 'all': True}", { unsourced: ["order_id"] }],
  ["a bare value", "ORD-2041", { unsourced: ["."] }],
  ["a form that is not known", "{order_id=ORD-1}", { untraced: ["."] }],
  ["cut", '{"order_id": "ORD-2041", "note": "abc', { untraced: ["."] }],
  ["hidden", "[REDACTED]", { untraced: ["."] }],
])("arguments that are %s", (_, args, expected) => {
  expect(after("nothing", args)).toEqual(expected);
});
