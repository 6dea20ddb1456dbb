import type { ClickHouseClient } from "@clickhouse/client";
import { InputError, OptionsError, OtelKgError } from "../../base/errors.ts";
import { dig } from "../../base/json.ts";
import { type JsonItem, parseItem } from "../../base/json-items.ts";
import { JsonScanner } from "../../base/json-scanner.ts";
import { counted } from "../../base/text.ts";
import type { Shard } from "../../normalize/selection.ts";
import { rowsOfJson } from "../../spans/json-records.ts";
import type { LoadOptions } from "../../spans/read.ts";
import { Span } from "../../spans/span.ts";
import { causeWithoutSecrets, importPeer } from "../peers.ts";
import type { FixedQuery } from "./query.ts";
import { type AttributeColumns, describeTable, selectSpans } from "./sql.ts";

export interface QueryOptions extends LoadOptions {
  sessionKeys?: readonly string[];
  shard?: Shard;
}

/** The server may think for long before its first row. */
const SILENCE = 3_600_000;

const loadClient = (): Promise<typeof import("@clickhouse/client")> =>
  importPeer("@clickhouse/client", () => import("@clickhouse/client"));

/** Throws unless the client is installed and the server is named. */
export async function clickHouseUrl(): Promise<URL> {
  await loadClient();
  const url = process.env.CLICKHOUSE_URL ?? "";
  if (/^https?:/.test(url) && URL.canParse(url)) return new URL(url);
  throw new OptionsError("set CLICKHOUSE_URL to the server's HTTP address, such as http://localhost:8123");
}

async function connect(): Promise<ClickHouseClient> {
  const [url, { createClient, ClickHouseLogLevel }] = [await clickHouseUrl(), await loadClient()];
  const { CLICKHOUSE_USER: username, CLICKHOUSE_PASSWORD: password, CLICKHOUSE_DATABASE: database } = process.env;
  // The client warns of a setting that it gets twice. The URL's holds.
  const settings = { ...(!url.username && { username, password }), ...(url.pathname === "/" && { database }) };
  return createClient({
    url,
    ...settings,
    application: "otel-kg",
    request_timeout: SILENCE,
    log: { level: ClickHouseLogLevel.OFF },
  });
}

/** A user's profile can tell the server to stop at a limit and call the result complete. */
async function assertWholeAnswers(client: ClickHouseClient): Promise<void> {
  const query =
    "SELECT name FROM system.settings WHERE (endsWith(name, 'overflow_mode') AND value IN ('break', 'any')) OR (name IN ('limit', 'offset') AND value != '0')";
  const [cutting] = await (await client.query({ query, format: "JSONEachRow" })).json<{ name: string }>();
  if (cutting)
    throw new InputError(
      `the user's setting ${cutting.name} lets the server cut an answer short without an error; set it back to its default`,
    );
}

async function attributeColumns(client: ClickHouseClient, table: string): Promise<AttributeColumns> {
  const columns = await (await client.query({ ...describeTable(table), format: "JSONEachRow" })).json<{
    name: string;
    type: string;
  }>();
  const kindOf = (column: string): "Map" | "JSON" => {
    const kind = /^(Map|JSON)\b/.exec(columns.find(({ name }) => name === column)?.type ?? "")?.[1];
    if (!kind)
      throw new InputError(`the table has no Map or JSON column ${column}, as the collector's otel_traces does`);
    return kind as "Map" | "JSON";
  };
  return { SpanAttributes: kindOf("SpanAttributes"), ResourceAttributes: kindOf("ResourceAttributes") };
}

/**
 * Streams the spans of a query to `take`. A server that fails after its first row has sent status 200 already, so the
 * answer counts only if it ends with the number of rows that arrived.
 */
export async function readQuery(
  query: FixedQuery,
  take: (span: Span) => void,
  { onInvalid, sessionKeys = [], shard }: QueryOptions,
): Promise<void> {
  const file = `clickhouse:${query.table}`;
  if (shard && onInvalid)
    throw new OptionsError(
      "--skip-invalid cannot be used on a shard of a query, because the shards could not add up their counts of unreadable rows",
    );
  let rows = 0;
  let stated: unknown;
  let trouble: string | undefined;
  const takeItem = (item: JsonItem): void => {
    if (trouble !== undefined || !item.text.startsWith("{")) trouble = (trouble ?? "").slice(-4096) + item.text;
    else if (!item.list) {
      const end = parseItem(item, file);
      stated = dig(end, "rows");
      trouble = dig(end, "exception") as string | undefined;
    } else {
      const [row] = rowsOfJson(parseItem(item, file), item.text);
      rows++;
      let span: Span;
      try {
        span = new Span((row as NonNullable<typeof row>)());
      } catch (error) {
        if (!onInvalid || !(error instanceof InputError)) throw error;
        onInvalid(error.at({ file }));
        return;
      }
      take(span);
    }
  };
  let client: ClickHouseClient | undefined;
  try {
    client = await connect();
    await assertWholeAnswers(client);
    const { stream } = await client.exec(
      selectSpans(query, await attributeColumns(client, query.table), sessionKeys, shard),
    );
    const scanner = new JsonScanner(file, ["data"], takeItem);
    for await (const chunk of stream) scanner.push(chunk);
    scanner.end();
    if (trouble !== undefined || Number(stated) !== rows) throw new Error("its answer is cut short");
  } catch (error) {
    if (error instanceof OtelKgError && !(error instanceof InputError)) throw error;
    // The text of an exception among the rows can quote them, so only its name is given.
    const { CLICKHOUSE_URL: url, CLICKHOUSE_PASSWORD: password } = process.env;
    const cause =
      /\(([A-Z_]{5,})\)/.exec(trouble ?? "")?.[1] ??
      (error instanceof InputError ? error.reason : causeWithoutSecrets(error, url, password));
    throw new InputError(`the query failed${rows > 0 ? ` after ${counted(rows, "row")}` : ""}: ${cause}`, { file });
  } finally {
    await client?.close();
  }
}
