/** Derives, from the generated tables, which properties each type of node can have. */
import { writeFileSync } from "node:fs";
import { CLASSES, PROPERTIES } from "../src/graph/ontology.ts";

const members = [...CLASSES]
  .filter(([, { abstract }]) => !abstract)
  .map(([type, { lineage }]) => {
    const own = [...PROPERTIES].filter(([, { domain }]) => domain.some((name) => lineage.includes(name)));
    return `  ${type}: ${own.map(([key]) => JSON.stringify(key)).join(" | ")};`;
  });

writeFileSync(
  "src/graph/node-types.generated.ts",
  `// Generated from ontology/ by scripts/node-types.ts.
export interface PropertiesByType {
${members.join("\n")}
}
`,
);
