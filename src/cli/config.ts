import type { Command } from "commander";
import { findConfig } from "../project/find-config.ts";

export function withConfigOption(command: Command): Command {
  return command.option("--config <file>", "the project file (default: otel-kg.yaml, if it is there)");
}

/** Gives each option that the command line leaves out its value from the project file. */
export async function applyConfig(program: Command, command: Command): Promise<void> {
  const file = command.getOptionValue("config") ?? program.getOptionValue("config") ?? findConfig();
  if (file === undefined) return;
  const { loadConfig } = await import("../project/load-config.ts");
  const { handlers, keep, sessionKeys, gate = {}, ...settings } = await loadConfig(file);
  const { optionalTools, toolArguments, ...gateSettings } = gate;
  const renamed = { sessionKey: sessionKeys, optionalTool: optionalTools, toolArgument: toolArguments };
  const values: Record<string, unknown> = { ...settings, ...gateSettings, ...renamed };
  for (const name of command.options.map((option) => option.attributeName())) {
    if (values[name] !== undefined && command.getOptionValueSource(name) !== "cli")
      command.setOptionValueWithSource(name, values[name], "config");
  }
  command.setOptionValue("handlers", handlers).setOptionValue("keep", keep);
}
