/** Functions cannot cross to a thread or a worker, so a handler from a module goes by that module and its place in it. */
import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import * as z from "zod";
import { checkOptions } from "../base/check.ts";
import { causeOf, OptionsError } from "../base/errors.ts";
import type { DataHandler, Handler } from "./handlers/handler.ts";
import { dataHandlerSchema, handlerSchema } from "./read/rows.ts";

/** `digest` is of the module's file, so that it names the same code on any machine. */
export type PortableHandler = DataHandler | { digest: string; index: number };

/** The paths of modules, by their digests. */
export type Modules = Record<string, string>;

type Imported = Handler & { origin?: { path: string; digest: string; index: number } };

export const portableHandlerSchema = z.union([
  dataHandlerSchema,
  z.strictObject({ digest: z.string(), index: z.int().nonnegative() }),
]) as z.ZodType<PortableHandler>;

/** The handler or handlers that a module exports by default. */
export async function importHandlers(path: string): Promise<Handler[]> {
  const [bytes, module] = await Promise.all([readFile(path), import(pathToFileURL(path).href)]).catch((error) => {
    throw new OptionsError(`${path} cannot be loaded (${causeOf(error)})`);
  });
  const handlers: Handler[] = [module.default ?? []].flat();
  checkOptions(
    z.array(handlerSchema).min(1, "expected a handler or a list"),
    handlers,
    `the default export of ${path}`,
  );
  const digest = hash("sha256", bytes);
  return handlers.map(
    (handler, index): Imported =>
      !("read" in handler)
        ? handler
        : { match: handler.match, read: (span) => handler.read(span), origin: { path, digest, index } },
  );
}

/** `undefined` if one is a function that came from no module. */
export function toPortable(handlers: readonly Imported[] = []): PortableHandler[] | undefined {
  const all = handlers.map((each) =>
    "read" in each ? each.origin && { digest: each.origin.digest, index: each.origin.index } : each,
  );
  return all.every((each) => each !== undefined) ? all : undefined;
}

export function modulesOf(handlers: readonly Imported[] = []): Modules {
  return Object.fromEntries(handlers.flatMap(({ origin }) => (origin ? [[origin.digest, origin.path]] : [])));
}

/** Loads nothing but `modules`, so a job cannot make a worker run code. */
export function fromPortable(handlers: readonly PortableHandler[], modules: Modules): Promise<Handler[]> {
  return Promise.all(
    handlers.map(async (each) => {
      if ("match" in each) return each;
      const path = Object.hasOwn(modules, each.digest) ? modules[each.digest] : undefined;
      const handler = path === undefined ? undefined : (await importHandlers(path))[each.index];
      if (handler) return handler;
      throw new OptionsError(
        "the run needs a module of handlers that this worker lacks; give both the same project file",
      );
    }),
  );
}
