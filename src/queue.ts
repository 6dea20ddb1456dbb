export type { SummaryData } from "./behaviour/summary.ts";
export { type SubmitOptions, submit } from "./connect/queue/submit.ts";
export { type ShardWorker, startWorker, type WorkerOptions } from "./connect/queue/worker.ts";
export type { StoreOptions } from "./connect/store/graph-store.ts";
export type { ShardNote, ShardReport } from "./pipeline/verify-input.ts";
