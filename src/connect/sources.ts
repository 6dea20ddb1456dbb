/** The functions that read from files and from ClickHouse alike. */
import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { InputError } from "../base/errors.ts";
import { type FileName, fileNameSchema, pathOf } from "../base/source.ts";
import type { Kg } from "../graph/types.ts";
import type { Coverage } from "../normalize/coverage.ts";
import { type InputOptions, type Origins, openInput, partsOf } from "../pipeline/input.ts";
import { readTraces, withPredictions } from "../pipeline/traces.ts";
import type { StepTrace } from "../spans/step-trace.ts";
import { feedOf, originsOf } from "./clickhouse/feed.ts";
import { type ClickHouseQuery, fixQuery } from "./clickhouse/query.ts";

/** Files and folders of spans, or a query: as an object, or as the command line writes it. */
export type SpanSource = FileName | readonly FileName[] | ClickHouseQuery;

export interface SessionStream extends AsyncIterable<Kg> {
  /** Set once the last session has been given. */
  coverage?: Coverage;
}

function originsOfSource(source: SpanSource, caller: string): Origins {
  if (typeof source === "object" && source !== null && !Array.isArray(source) && !(source instanceof URL))
    return feedOf(fixQuery(source as ClickHouseQuery));
  return originsOf(checkOptions(z.array(fileNameSchema).min(1), [source].flat(), caller).map(pathOf));
}

/**
 * One session's graph at a time, with the structural nodes that it mentions, in bounded memory and in no fixed order.
 * The whole input is read before the first is given, so one that fails gives none.
 */
export function streamSessions(source: SpanSource, options: InputOptions = {}): SessionStream {
  const origins = originsOfSource(source, "streamSessions");
  const stream: SessionStream = {
    async *[Symbol.asyncIterator]() {
      const input = await openInput(origins, options);
      if (input.document) throw new InputError("streamSessions reads spans; read a graph document with readKgJson");
      for (const part of partsOf(input, 1)) if (part.sessions.length > 0) yield part.graph() as Kg;
      stream.coverage = input.normalizer.coverage;
    },
  };
  return stream;
}

/** The step traces of a run: a file of spans or step traces, a graph document, or a run's folder. */
export async function loadRun(run: FileName, options: InputOptions = {}): Promise<StepTrace[]> {
  const path = pathOf(checkOptions(fileNameSchema, run, "loadRun"));
  return withPredictions(await readTraces(originsOf([path]), options), path);
}
