export type { Location as InputLocation } from "./base/errors.ts";
export { InputError, OptionsError, OtelKgError, OutputError, ShapesError } from "./base/errors.ts";
export type { JsonObject } from "./base/json.ts";
export type { Judgement, Judgements } from "./base/judgement.ts";
export type { FileName } from "./base/source.ts";
export type { Tokens } from "./behaviour/cost/charges.ts";
export type { ModelUsage } from "./behaviour/cost/index.ts";
export {
  type CostOptions,
  type CostTotal,
  costOfKg,
  type ModelPrice,
  type Prices,
  type UnpricedCalls,
} from "./behaviour/cost/index.ts";
export type { ModelNames } from "./behaviour/cost/prices.ts";
export type { FailureRole } from "./behaviour/failures.ts";
export type { CallKind } from "./behaviour/run.ts";
export type { Link as TopologyLink } from "./behaviour/topology.ts";
export type { StopReason } from "./behaviour/turns.ts";
export type { Unknown } from "./behaviour/unknowns.ts";
export { explainKg, type WhyOptions } from "./behaviour/why/index.ts";
export type {
  Explanation,
  WhyArgument,
  WhyArguments,
  WhyCall,
  WhyFailure,
  WhyResult,
  WhyStatus,
  WhyStep,
} from "./behaviour/why/result.ts";
export type { ToolArguments } from "./compare/arguments.ts";
export { createBaseline, type UpdateOptions, updateBaseline } from "./compare/baseline.ts";
export { type Baseline, readBaseline, type SessionBaseline, writeBaseline } from "./compare/baseline-file.ts";
export type { CaseRecord, CaseUsage, Setting as BaselineSetting, TrialGroup } from "./compare/case-record.ts";
export { compareKg } from "./compare/compare.ts";
export type { BaselineOptions, CompareOptions, Exemptions } from "./compare/options.ts";
export type {
  CaseResult,
  Cause,
  CauseStatus,
  CheckDetails,
  CheckName,
  CompareCheck,
  CompareResult,
  Divergence,
  ElementDifference,
  FailureIncrease,
  LinkChange,
  RunStats,
  TrajectoryMode,
  TypeDifference,
  UnsourcedIncrease,
} from "./compare/result.ts";
export type { Sources as ArgumentSources, Unsourced } from "./compare/sources.ts";
export type {
  AgentWork,
  Argument as ComparedArgument,
  Behaviour,
  Measures,
  Path as CallPath,
  Scope as PathScope,
} from "./compare/trial.ts";
export type { RangeBaseline } from "./compare/version-1/schema.ts";
export type { ClickHouseQuery } from "./connect/clickhouse/query.ts";
export { loadRun, type SessionStream, type SpanSource, streamSessions } from "./connect/sources.ts";
export { type Inspector, inspectedArtifacts, toEpisodes } from "./evaluate/grounding/episodes.ts";
export { referencePath } from "./evaluate/grounding/reference-path.ts";
export type { GroundingFigures } from "./evaluate/grounding/score-grounding.ts";
export { type Episode, type GroundingScore, scoreGrounding } from "./evaluate/grounding/score-grounding.ts";
export { checkRules, type RuleCheck, type RulesResult } from "./evaluate/rules/check-rules.ts";
export { readRules } from "./evaluate/rules/file.ts";
export type {
  ArgumentConditions,
  ArgumentValue,
  Limits as RuleLimits,
  Lists as RuleLists,
  Names as RuleNames,
  Presence as PresenceRules,
  Rules,
  SameAs,
  SessionRules,
} from "./evaluate/rules/schema.ts";
export type { CostDifference, Pair as AbPair } from "./evaluate/score/ab.ts";
export { type AbResult, compareRuns } from "./evaluate/score/ab.ts";
export type { GoldOptions } from "./evaluate/score/csv.ts";
export { loadGold } from "./evaluate/score/csv.ts";
export type { EvaluationSummary } from "./evaluate/score/evaluate.ts";
export {
  type EvaluateOptions,
  type Evaluation,
  evaluateRun,
  type RunMetrics,
  type TaskResult,
} from "./evaluate/score/evaluate.ts";
export type { Classified, Phase as FailurePhase, Repairability } from "./evaluate/score/failures.ts";
export {
  type Attempt,
  type Classifier,
  type FailureClass,
  type FailureTag,
  tagFailures,
} from "./evaluate/score/failures.ts";
export type { TaskSummary } from "./evaluate/score/run-metrics.ts";
export type { ScoreOptions } from "./evaluate/score/score-answer.ts";
export { type AnswerScore, scoreAnswer } from "./evaluate/score/score-answer.ts";
export type { Scorer, ScorerResult } from "./evaluate/score/scorer.ts";
export { type TrajectoryShape, trajectoryShapes } from "./evaluate/score/shapes.ts";
export type { StepCounts } from "./evaluate/steps/metrics.ts";
export { type TraceMetrics, traceMetrics } from "./evaluate/steps/metrics.ts";
export { TraceStore } from "./evaluate/steps/store.ts";
export { toSteps } from "./evaluate/steps/to-steps.ts";
export { costOfRun, type RunCost } from "./evaluate/steps/usage.ts";
export { loadTasks, type Task } from "./evaluate/tasks.ts";
export { type TurnRecord, TurnRecorder, type TurnTotals, toTurns, turnTotals } from "./evaluate/turns.ts";
export { readKgJson, writeKgJson } from "./graph/document.ts";
export { loadOntology, type OntologyOption, type OntologySource } from "./graph/load-ontology.ts";
export { mergeKg } from "./graph/merge.ts";
export type { PropertiesByType } from "./graph/node-types.generated.ts";
export type { ClassInfo, EdgeInfo, Ontology, PropertyInfo, Terms } from "./graph/ontology.ts";
export type {
  AnyEdge,
  AnyKg,
  AnyNode,
  EdgeType,
  Kg,
  KgDocument,
  KgEdge,
  KgNode,
  KgNodeOf,
  NodeProperties,
  NodeType,
  UserNode,
  UserTerm,
} from "./graph/types.ts";
export type { Coverage } from "./normalize/coverage.ts";
export type { Additions, AttributeKeys, DataNode, NodeReading } from "./normalize/handlers/additions.ts";
export type { Fields, FieldTypes } from "./normalize/handlers/fields.ts";
export type { CodeHandler, DataHandler, Handler, Match, Reading, RecordKind } from "./normalize/handlers/handler.ts";
export { inferRunId, normalize } from "./normalize/normalize.ts";
export type { NormalizeOptions, NormalizeResult } from "./normalize/normalizer.ts";
export type { Shard } from "./normalize/selection.ts";
export type { InputOptions } from "./pipeline/input.ts";
export { type Config, loadConfig } from "./project/load-config.ts";
export { NAMED_QUERIES, type QueryName } from "./query/named.ts";
export { type QueryOptions, type QueryResult, type QueryValue, queryKg } from "./query/query.ts";
export type { JsonLdOptions } from "./rdf/json-ld.ts";
export { type JsonLdDocument, toJsonLd } from "./rdf/json-ld.ts";
export type { RdfOptions } from "./rdf/serialize.ts";
export { toNQuads, toTurtle } from "./rdf/serialize.ts";
export { toMermaid } from "./report/mermaid.ts";
export { stepsToSpans } from "./spans/containers/steps.ts";
export { type LoadOptions, loadOtelExport } from "./spans/read.ts";
export type { Attributes, SpanRow } from "./spans/row.ts";
export type { Span, SpanEvent, SpanLink } from "./spans/span.ts";
export type { TraceUsage } from "./spans/step-trace.ts";
export { type Step, type StepTrace, type Table, type TraceValidation, validateTrace } from "./spans/step-trace.ts";
export type { Micros } from "./spans/time.ts";
export type { Passes } from "./statistics/pass-k.ts";
export type { Interval as ConfidenceInterval } from "./statistics/resampling.ts";
export type { FindingCode } from "./verify/codes.ts";
export type { CheckResult, Finding, ShaclResult, StructuralCheckName, VerifyReport } from "./verify/report.ts";
export type { ShapesSource } from "./verify/shacl/load-shapes.ts";
export { type VerifyOptions, verifyKg } from "./verify/verify.ts";
