import * as z from "zod";
import { pricesSchema } from "../behaviour/cost/index.ts";
import { toolArgumentsSchema } from "../compare/arguments.ts";
import { namesSchema } from "../compare/options.ts";
import { TRAJECTORY_MODES } from "../compare/result.ts";
import { dataHandlerSchema } from "../normalize/read/rows.ts";

const name = z.string().min(1);

/** A bare 25 is more likely meant as 25% than as 2,500%. */
const share = z
  .union([z.number().min(0).max(1, "give 25% or 0.25"), z.string().regex(/^\d*\.?\d+ ?%$/, "give 25% or 0.25")])
  .transform((given) => (typeof given === "number" ? given : Number.parseFloat(given) / 100));

export const moduleSchema = z.strictObject({
  module: name.describe("A JavaScript file whose default export is a handler or a list of them."),
});

const gateSchema = z.strictObject({
  mode: z.enum(TRAJECTORY_MODES),
  falseAlarmRate: share.refine((rate) => rate >= 0.0001 && rate <= 0.5, "give a share from 0.01% to 50%"),
  tokenTolerance: share,
  latencyTolerance: share,
  retryTolerance: share,
  costTolerance: share,
  lineage: z.boolean(),
  optionalTools: namesSchema,
  warnOnly: namesSchema,
  toolArguments: toolArgumentsSchema,
});

export const configSchema = z
  .strictObject({
    $schema: z.string(),
    handlers: z
      .array(z.union([dataHandlerSchema, moduleSchema]))
      .describe("Rows of the handler table, tried before the built-in ones."),
    keep: namesSchema.describe("Attributes to keep on sessions and calls."),
    sessionKeys: namesSchema.describe("Attributes that name a session, tried before the built-in ones."),
    caseKey: name.describe("The attribute that names each session's test case."),
    scoreKey: name.describe("The attribute that holds each session's score."),
    shapes: z.union([name, z.array(name)]).describe("Turtle files of SHACL shapes to check as well."),
    ontology: z.union([name, z.array(name)]).describe("Turtle files with your own classes, edges and properties."),
    prices: pricesSchema.describe("US dollars for a million tokens, by model. They come before the built-in table."),
    rules: name.describe("The rules file of otel-kg check."),
    gate: gateSchema.partial().describe("How diff, test, baseline and report compare."),
  })
  .partial();
