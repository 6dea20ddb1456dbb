import { setTimeout as sleep } from "node:timers/promises";
import type { FalkorDB, Graph } from "falkordb";
import * as z from "zod";
import { checkOptions } from "../../base/check.ts";
import { groupBy, sum } from "../../base/collections.ts";
import { OtelKgError, OutputError } from "../../base/errors.ts";
import { checkedGraph } from "../../graph/document.ts";
import { loadOntology, type OntologyOption, ontologySchema } from "../../graph/load-ontology.ts";
import type { Ontology } from "../../graph/ontology.ts";
import type { AnyKg } from "../../graph/types.ts";
import { causeWithoutSecrets, importPeer, redisUrl } from "../peers.ts";
import * as cypher from "./cypher.ts";
import { type Plan, planLoad, type StoredCall, tracesOf } from "./plan.ts";
import { type GraphRows, type Row, type TypedRow, toRows } from "./rows.ts";

export interface StoreOptions {
  /** The name of the graph in the store. `otel_kg` by default. */
  graph?: string;
  /** Recorded text is stored only with "full". */
  content?: "full" | "none";
  /** Replaces a stored session even by a graph that lacks some of its calls. */
  replace?: boolean;
  /** Your own terms, if the graph has any. In the store, `acme:Ticket` is `acme_Ticket`. */
  ontology?: OntologyOption;
}

type Settings = Required<StoreOptions> & { ontology: Ontology };

export const DEFAULT_GRAPH = "otel_kg";

export const storeOptionsSchema = z.strictObject({
  graph: z.string().min(1).default(DEFAULT_GRAPH),
  content: z.enum(["full", "none"]).default("none"),
  replace: z.boolean().default(false),
});

export interface PushResult {
  sessions: number;
  /** Those that the store held already, as they are now. */
  unchanged: number;
  /** The `sessionId` of those that were not stored, because the store holds calls of theirs that the graph lacks. */
  partial: string[];
  /** Of the others. */
  nodes: number;
  edges: number;
}

/** The most rows of one statement, and the characters of recorded text after which it gets no more. */
const [BATCH_ROWS, BATCH_TEXT] = [2000, 2 ** 22];

/** How often a statement that the server's full queue turned away is sent again, and the longest pause before that. */
const [BUSY_RETRIES, BUSY_MILLISECONDS] = [120, 1000];

function* batchesOf(rows: Row[]): Generator<Row[]> {
  let [start, size] = [0, 0];
  for (const [at, row] of rows.entries()) {
    size += typeof row.content === "string" ? row.content.length : 0;
    if (at + 1 - start < BATCH_ROWS && size < BATCH_TEXT && at + 1 < rows.length) continue;
    yield rows.slice(start, at + 1);
    [start, size] = [at + 1, 0];
  }
}

const byId = (ids: string[]): Row[] => Array.from(new Set(ids), (id) => ({ id }));

function byType(rows: TypedRow[]): [string, Row[]][] {
  return [...groupBy(rows, ({ type }) => type)].map(([type, own]) => [type, own.map(({ row }) => row)]);
}

/** A graph in the FalkorDB that `FALKORDB_URL` names. */
export class GraphStore {
  private readonly database: FalkorDB;
  private readonly graph: Graph;
  private readonly options: Settings;

  private constructor(database: FalkorDB, options: Settings) {
    this.database = database;
    this.graph = database.selectGraph(options.graph);
    this.options = options;
  }

  static async open(options: StoreOptions = {}): Promise<GraphStore> {
    const schema = storeOptionsSchema.extend({ ontology: ontologySchema.optional() });
    const settled = {
      ...checkOptions(schema, options, "GraphStore.open"),
      ontology: await loadOntology(options.ontology),
    };
    const { FalkorDB } = await importPeer("falkordb", () => import("falkordb"));
    const url = redisUrl("FALKORDB_URL");
    const socket = { reconnectStrategy: false } as object;
    const database = await FalkorDB.connect({ url, socket }).catch(async (error) => {
      throw failure(error);
    });
    // The statement that meets a broken connection reports it.
    database.on("error", () => {});
    const store = new GraphStore(database, settled);
    for (const statement of cypher.INDEXES) {
      await store.send(statement, []).catch(async (error) => {
        if (/already indexed/.test(String(error))) return;
        await store.close();
        throw error;
      });
    }
    return store;
  }

  /** Brings each session of a graph up to date. One that is cut off midway is completed by the next push. */
  async push(kg: AnyKg): Promise<PushResult> {
    const graph = checkedGraph(kg, "GraphStore.push");
    const { sessions, structure } = toRows(graph, this.options.content === "full", this.options.ontology);
    const stored = await this.ask<{ id: string; loaded: string | null }>(
      cypher.STORED_SESSIONS,
      byId(sessions.map(({ id }) => id)),
    );
    const loaded = new Map(stored.map(({ id, loaded }) => [id, loaded]));
    const differing = sessions.filter(({ id, version }) => loaded.get(id) !== version);
    const sharing = await this.ask<string>(cypher.SESSIONS_OF_TRACES, byId(differing.flatMap(tracesOf)));
    const affected = [...differing.map(({ id }) => id).filter((id) => loaded.has(id)), ...sharing];
    const plan = planLoad(
      differing,
      await this.ask<StoredCall>(cypher.STORED_CALLS, byId(affected)),
      this.options.replace,
    );
    await this.write(plan, structure, new Set(loaded.keys()));
    return {
      sessions: sessions.length,
      unchanged: sessions.length - differing.length,
      partial: plan.partial.map(({ name }) => name),
      nodes: sum(plan.changed.map(({ nodes }) => nodes.length)),
      edges: sum(plan.changed.map(({ edges }) => edges.length)),
    };
  }

  async close(): Promise<void> {
    await this.database.close().catch(() => {});
  }

  private async write(
    { changed, partial, formers, superseded }: Plan,
    structure: GraphRows,
    stored: Set<string>,
  ): Promise<void> {
    await this.run(cypher.MARK_UNLOADED, byId(formers));
    // A former session goes before its calls move, because they are how it is found.
    await this.run(cypher.DELETE_SESSIONS, byId(superseded));
    for (const [label, rows] of byType(changed.flatMap(({ nodes }) => nodes)))
      await this.run(cypher.mergeNodes(label), rows);
    const edges = [...changed, structure].flatMap((rows) => rows.edges);
    // Another load may delete a shared node as unused between its merge and that of the edges to it.
    for (let attempt = 1; !(await this.link(structure.nodes, edges)); attempt++) {
      if (attempt === 3)
        throw new OutputError(
          "the graph has edges to nodes that it lacks, so it is not stored whole; see otel-kg verify",
        );
    }
    const versions = changed.map(({ id, version }) => ({ id, version }));
    const reloaded = versions.filter(({ id }) => stored.has(id));
    for (const statement of cypher.DELETE_STALE) await this.run(statement, reloaded);
    if (reloaded.length + superseded.length + partial.length > 0)
      for (const statement of cypher.DELETE_UNUSED) await this.run(statement, [{}]);
    await this.run(cypher.MARK_LOADED, versions);
  }

  /** Merges the shared nodes and then the edges, and tells whether each edge found both its ends. */
  private async link(shared: TypedRow[], edges: TypedRow[]): Promise<boolean> {
    for (const [label, rows] of byType(shared))
      await this.run(cypher.mergeSharedNodes(label, [...new Set(rows.flatMap(Object.keys))]), rows);
    let merged = 0;
    for (const [type, rows] of byType(edges)) merged += sum(await this.ask<number>(cypher.mergeEdges(type), rows));
    return merged >= edges.length;
  }

  private async run(statement: string, rows: Row[]): Promise<void> {
    for (const batch of batchesOf(rows)) await this.send(statement, batch);
  }

  /** A list comes whole or not at all, and a missing one is never taken for an empty one. */
  private async ask<T>(statement: string, rows: Row[]): Promise<T[]> {
    const lists: T[][] = [];
    for (const batch of batchesOf(rows)) {
      const [answer] = await this.send<{ found: T[] }>(statement, batch);
      if (!answer) throw failure("it gave no answer; its RESULTSET_SIZE must not be 0");
      lists.push(answer.found);
    }
    return lists.flat();
  }

  private async send<T>(statement: string, rows: Row[]): Promise<T[]> {
    for (let retries = 0; ; retries++) {
      try {
        // 0 lifts the server's TIMEOUT, a second in FalkorDB's image. Its TIMEOUT_DEFAULT and TIMEOUT_MAX still hold.
        return (await this.graph.query<T>(statement, { params: { rows }, TIMEOUT: 0 })).data ?? [];
      } catch (error) {
        if (retries === BUSY_RETRIES || !/Max pending queries exceeded/.test(String(error))) throw failure(error);
        await sleep(Math.random() * BUSY_MILLISECONDS);
      }
    }
  }
}

function failure(error: unknown): OtelKgError {
  // The server's message can go on to quote the statement, and so recorded text.
  const cause = causeWithoutSecrets(error, process.env.FALKORDB_URL).replace(/(,? with args| errCtx:| line: ).*/s, "");
  return error instanceof OtelKgError ? error : new OutputError(`the graph store of FALKORDB_URL failed: ${cause}`);
}
