/** MLflow Tracing. */
import type { Dialect } from "./handler.ts";

export const mlflow: Dialect = { name: "mlflow", sessionKeys: ["mlflow.trace.session"] };
