/** Builds the script and the style of the report's page into two strings of the package. */
import { readdirSync, writeFileSync } from "node:fs";
import { type BuildOptions, buildSync } from "esbuild";

function built(input: BuildOptions): string {
  const { outputFiles } = buildSync({ ...input, bundle: true, minify: true, write: false, target: "es2022" });
  return JSON.stringify(outputFiles?.[0]?.text.trim());
}

// style.css comes first, so that the style of a part can override it.
const partStyles = readdirSync("page").filter((name) => name.endsWith(".css"));
const imports = [...new Set(["style.css", ...partStyles.sort()])].map((name) => `@import "./${name}";`);

writeFileSync(
  "src/report/html/assets.generated.ts",
  `// Generated from page/ by scripts/page.ts.
export const PAGE_SCRIPT: string = ${built({ entryPoints: ["page/main.ts"] })};
export const PAGE_STYLE: string = ${built({ stdin: { contents: imports.join("\n"), loader: "css", resolveDir: "page" } })};
`,
);
