import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { expect, test } from "vitest";
import { folder } from "../test/support/files.ts";

/** The types that the signatures of an entry point mention, and that it does not export. */
function unexported(entry) {
  const file = resolve(`dist/${entry}.d.ts`);
  const compilerOptions = { module: "nodenext", target: "es2023", types: ["node"], skipLibCheck: true };
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: resolve("package.json"),
    configObjectFullPath: undefined,
    configObject: {
      projectFolder: resolve("."),
      mainEntryPointFilePath: file,
      compiler: { overrideTsconfig: { compilerOptions, files: [file] } },
      docModel: { enabled: true, apiJsonFilePath: resolve(folder, "api.json") },
      messages: { extractorMessageReporting: { "ae-forgotten-export": { logLevel: "warning" } } },
    },
  });
  const names = new Set();
  const { succeeded } = Extractor.invoke(config, {
    localBuild: true,
    messageCallback(message) {
      message.handled = true;
      if (message.messageId === "ae-forgotten-export") names.add(/"(\w+?)(_\d+)?"/.exec(message.text)[1]);
    },
  });
  expect(succeeded).toBe(true);
  return [...names].sort();
}

// A constant or a schema from which an exported type is derived, such as FIELDS, is no type itself.
const isType = (name) => /^[A-Z].*[a-z]/.test(name);

test.each(["index", "live", "store", "queue", "matchers"])("every type in a signature of %s is exported", (entry) => {
  const ofIndex = entry === "index" ? [] : readFileSync("dist/index.d.ts", "utf8").match(/\w+/g);
  expect(unexported(entry).filter((name) => isType(name) && !ofIndex.includes(name))).toEqual([]);
});
