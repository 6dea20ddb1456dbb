import type { Command } from "commander";
import { loadOntology } from "../graph/load-ontology.ts";
import { findConfig } from "../project/find-config.ts";

export function withConfigOption(command: Command): Command {
  return command.option("--config <file>", "the project file (default: otel-kg.yaml, if it is there)");
}

export async function applyConfig(program: Command, command: Command): Promise<void> {
  const file = command.getOptionValue("config") ?? program.getOptionValue("config") ?? findConfig();
  if (file !== undefined) await fillOptions(command, file);
  const ontology = command.getOptionValue("ontology");
  if (ontology !== undefined) command.setOptionValue("ontology", await loadOntology(ontology));
}

/** Gives each option that the command line leaves out its value from the project file. */
async function fillOptions(command: Command, file: string): Promise<void> {
  const { loadConfig } = await import("../project/load-config.ts");
  const { handlers, keep, prices, sessionKeys, gate = {}, ...settings } = await loadConfig(file);
  const { optionalTools, toolArguments, lineage, ...gateSettings } = gate;
  // Only the gate has --no-lineage. The --lineage of other commands says what a graph holds.
  const isGate = command.options.some(({ long }) => long === "--no-lineage");
  const renamed = { sessionKey: sessionKeys, optionalTool: optionalTools, toolArgument: toolArguments };
  const values: Record<string, unknown> = { ...settings, ...gateSettings, ...renamed, ...(isGate && { lineage }) };
  for (const name of command.options.map((option) => option.attributeName())) {
    if (values[name] !== undefined && command.getOptionValueSource(name) !== "cli")
      command.setOptionValueWithSource(name, values[name], "config");
  }
  command.setOptionValue("handlers", handlers).setOptionValue("keep", keep).setOptionValue("prices", prices);
}
