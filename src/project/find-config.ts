import { existsSync } from "node:fs";

export function findConfig(): string | undefined {
  return ["otel-kg.yaml", "otel-kg.yml"].find((name) => existsSync(name));
}
