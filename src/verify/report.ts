import type { FindingCode } from "./codes.ts";

/** Something wrong with a graph. It never quotes recorded text. */
export interface Finding {
  /** Stable. A user's shape may set its own with `okg:code`. */
  code: FindingCode | (string & {});
  /** A violation fails; a warning fails under `strict`; info never does. */
  severity: "violation" | "warning" | "info";
  message: string;
  /** What to do about it. */
  remedy: string;
  node_id?: string;
  /** The property or edge type concerned. */
  property?: string;
  /** The span to look at. */
  span_id?: string;
}

export interface CheckResult {
  ok: boolean;
  violations: Finding[];
}

export type StructuralCheckName =
  | "check_unknown_node_types"
  | "check_unknown_edge_types"
  | "check_edge_domain_range"
  | "check_orphaned_edges"
  | "check_empty_graph"
  | "check_duplicate_ids"
  | "check_cycles"
  | "check_cross_session_edges"
  | "check_state_links"
  | "check_trajectories"
  | "check_callees"
  | "check_token_totals"
  | "check_user_properties";

export type ShaclResult =
  | { skipped: false; ok: boolean; violations: Finding[]; warnings: Finding[] }
  | { skipped: true; reason: string; ok?: undefined; violations?: undefined; warnings?: undefined };

export interface VerifyReport<Shacl = ShaclResult> {
  ok: boolean;
  run_id: string;
  structural_checks: Record<StructuralCheckName, CheckResult>;
  shacl: Shacl;
}
