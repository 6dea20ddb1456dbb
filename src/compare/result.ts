import type { Judgement, Judgements } from "../base/judgement.ts";
import type { CostTotal } from "../behaviour/cost/total.ts";
import type { CallKind } from "../behaviour/run.ts";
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

/** Where a run first leaves what the references did. */
export interface Divergence {
  /** `null` at the top level of a session. */
  agent: string | null;
  expected: string;
  actual: string;
  session?: string;
  span_id?: string;
}

/** A node or edge type of which the sides have different numbers. */
export interface TypeDifference {
  type: string;
  reference: number;
  candidate: number;
  per_session: boolean;
  /** Whether it counts as a change. */
  gated: boolean;
}

/** Values are never given: any of them could be recorded text. */
export interface ElementDifference {
  change: "missing" | "extra" | "changed";
  element: "node" | "edge";
  type: string;
  id: string;
  properties?: string[];
}

/** In failed calls a session. */
export interface FailureIncrease {
  kind: CallKind;
  name: string;
  reference: number;
  candidate: number;
}

/** In calls a session whose argument at `path` is unsourced. */
export interface UnsourcedIncrease {
  tool: string;
  path: string;
  reference: number;
  candidate: number;
}

/** By check: the figures that it judged by. An optional one is absent where a side cannot give it. */
export interface CheckDetails {
  /** `missing` are names that only the reference has, and `extra` those that only the candidate has. */
  case_coverage: { missing: string[] };
  agent_coverage: { missing: string[]; extra: string[] };
  tool_coverage: { missing: string[]; extra: string[] };
  model_coverage: { missing: string[]; extra: string[]; removed?: LinkChange[]; added?: LinkChange[] };
  /** `missing` and `extra` name processing steps. */
  node_distribution: { differences?: TypeDifference[]; missing?: string[]; extra?: string[] };
  edge_distribution: { differences?: TypeDifference[] };
  call_depth: { reference?: number; candidate?: number };
  delegation_topology: { removed: LinkChange[]; added: LinkChange[] };
  trajectory: { mode: TrajectoryMode; divergence?: Divergence };
  failures: { increases: FailureIncrease[] };
  /** In unsourced arguments a session, over the sessions that could be traced. */
  unsourced_arguments: { increases: UnsourcedIncrease[]; reference?: number; candidate?: number };
  /** In US dollars, for as many sessions of each case as a run of the candidate has. */
  cost: { reference?: number; candidate?: number; tolerance?: number };
  token_usage: { reference?: number; candidate?: number; tolerance?: number };
  score: Record<never, never>;
  /** In milliseconds a session. */
  latency: { reference?: number; candidate?: number; tolerance?: number };
  /** As shares of the model requests. */
  retries: { reference?: number; candidate?: number; tolerance?: number };
  exemptions: Record<never, never>;
  /** `differences` has at most 100. */
  element_level_diff: { differences?: ElementDifference[]; total_differences?: number };
  invalid_rows: Record<never, never>;
}

export type CheckName = keyof CheckDetails;

/** Narrows by `name`. `CompareCheck<"failures">` is that one check. */
export type CompareCheck<Name extends CheckName = CheckName> = {
  [Each in Name]: Judgement & { name: Each } & CheckDetails[Each];
}[Name];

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
  /** Of a handoff that no span states, and that follows only from the order of the agents. */
  inferred?: boolean;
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
  /** By today's prices. Absent for a baseline that does not hold tokens by model. */
  cost?: CostTotal;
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
