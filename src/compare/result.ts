import type { Judgement, Judgements } from "../base/judgement.ts";
import type { Link } from "../behaviour/topology.ts";

export const TRAJECTORY_MODES = [
  "learned",
  "traffic",
  "strict",
  "in-order",
  "unordered",
  "subset",
  "superset",
] as const;

export type TrajectoryMode = (typeof TRAJECTORY_MODES)[number];

export type CheckName =
  | "case_coverage"
  | "agent_coverage"
  | "tool_coverage"
  | "model_coverage"
  | "node_distribution"
  | "edge_distribution"
  | "call_depth"
  | "delegation_topology"
  | "trajectory"
  | "failures"
  | "token_usage"
  | "score"
  | "latency"
  | "retries"
  | "exemptions"
  | "element_level_diff"
  | "invalid_rows";

/** Where a run first leaves what the references did. */
export interface Divergence {
  /** `null` at the top level of a session. */
  agent: string | null;
  expected: string;
  actual: string;
  session?: string;
  span_id?: string;
}

export interface CompareCheck extends Judgement {
  name: CheckName;
  divergence?: Divergence;
  /** In the coverage checks: names that only the reference has, and names that only the candidate has. */
  missing?: string[];
  extra?: string[];
  /** Each check adds the figures that it judged by. */
  [detail: string]: unknown;
}

/** "unconfirmed" could be chance, and "warning" is a change in a warn-only case. Those two fail nothing. */
export type CauseStatus = "changed" | "not judged" | "unconfirmed" | "warning";

/** One thing that is different, however many checks and cases show it. */
export interface Cause {
  status: CauseStatus;
  check: CheckName;
  /** The tool, agent or measure. */
  subject: string;
  message: string;
  /** Empty where there is no case key, or where it concerns the whole run. */
  cases: string[];
  session?: string;
  span_id?: string;
}

export interface CaseResult {
  case: string;
  status: CauseStatus | "passed";
  reference_sessions: number;
  candidate_sessions: number;
  /** The subjects of its causes. */
  causes: string[];
}

export interface LinkChange extends Link {
  change?: "added" | "removed";
}

/** Of one run. For several references, of an average one, and without the optional keys. */
export interface RunStats {
  runs: number;
  nodes?: number;
  edges?: number;
  sessions: number;
  node_types?: Record<string, number>;
  edge_types?: Record<string, number>;
  /** Calls by name. */
  agents: Record<string, number>;
  models: Record<string, number>;
  tools: Record<string, number>;
  failed_calls: number;
  max_depth: number;
  input_tokens?: number;
  output_tokens?: number;
  total_tokens: number;
}

export interface CompareResult extends Judgements<CompareCheck> {
  /** Worst first. */
  causes: Cause[];
  cases: CaseResult[];
  /** What fails nothing and may explain a change: other settings, latency, retried requests. */
  notes: string[];
  /** Who calls whom in the candidate, with the links that were added and removed. */
  topology: LinkChange[];
  reference_stats: RunStats;
  candidate_stats: RunStats;
}
