import { OptionsError } from "../../base/errors.ts";
import type { Source } from "../../base/source.ts";
import type { Feed, Origins } from "../../pipeline/input.ts";
import { type FixedQuery, isQueryText, parseQuery } from "./query.ts";

export function feedOf(query: FixedQuery): Feed {
  const read: Feed["read"] = async (take, options) => (await import("./read.ts")).readQuery(query, take, options);
  return { name: `clickhouse:${query.table}`, selection: query, read };
}

/** Files as they are, or the query that is written as `clickhouse:…`. */
export function originsOf(files: (string | Source)[]): Origins {
  const query = files.find(isQueryText);
  if (query === undefined) return files;
  const feed = feedOf(parseQuery(query as string));
  if (files.length > 1) throw new OptionsError("a ClickHouse query cannot be read as one run with another input");
  return feed;
}
