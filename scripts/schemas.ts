/** Writes the JSON Schemas of the rules file and the project file, for editors. A test fails if a committed one is out of date. */
import { writeFileSync } from "node:fs";
import { z } from "zod";
import { rulesSchema } from "../src/evaluate/rules/schema.ts";
import { configSchema } from "../src/project/schema.ts";

const schemas = {
  rules: z.toJSONSchema(rulesSchema(), { target: "draft-7" }),
  "otel-kg": z.toJSONSchema(configSchema, { target: "draft-7", io: "input" }),
};
for (const [name, schema] of Object.entries(schemas))
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
