const NORMALIZE_AGAIN = "Normalize the spans again, or mend the program that changed the graph.";
const GIVE_ONTOLOGY = "Give the ontology that defines the type, or mend the program that made the graph.";

/** Every finding code, with what to do about it. */
export const REMEDIES = {
  empty_graph: "Check that the export covers the run.",
  unknown_node_type: GIVE_ONTOLOGY,
  unknown_edge_type: GIVE_ONTOLOGY,
  edge_domain: NORMALIZE_AGAIN,
  edge_range: NORMALIZE_AGAIN,
  orphaned_edge: NORMALIZE_AGAIN,
  duplicate_id: NORMALIZE_AGAIN,
  containment_cycle: NORMALIZE_AGAIN,
  cross_session_edge: NORMALIZE_AGAIN,
  missing_state_link: NORMALIZE_AGAIN,
  transition_mismatch: NORMALIZE_AGAIN,
  broken_trajectory: NORMALIZE_AGAIN,
  wrong_callee: NORMALIZE_AGAIN,
  total_below_parts: "Mend the instrumentation that recorded the counts, or the program that changed the graph.",
  unknown_property: "Give the ontology that defines it, or mend the handler that sets it.",
  property_domain: "Mend the handler that sets it, or the rdfs:domain in your ontology.",

  missing_value: NORMALIZE_AGAIN,
  missing_executes: NORMALIZE_AGAIN,
  missing_duration: NORMALIZE_AGAIN,
  missing_membership: NORMALIZE_AGAIN,
  too_many_values: NORMALIZE_AGAIN,
  wrong_datatype: NORMALIZE_AGAIN,
  wrong_class: NORMALIZE_AGAIN,
  abstract_class: NORMALIZE_AGAIN,
  detached_session: NORMALIZE_AGAIN,
  negative_value: "Mend the instrumentation that recorded the value.",
  end_before_start: "Check that the span is ended, and by the clock that started it.",

  missing_usage:
    "Record gen_ai.usage.input_tokens and output_tokens. For streamed answers, ask the provider to include usage.",
  missing_model: "Record gen_ai.request.model, or raise the SDK's attribute count limit if it was dropped.",
  missing_owner:
    "Make the call inside an agent's span, or name its agent: gen_ai.agent.name, or functionId in the AI SDK.",
  missing_application: "Set the service name (OTEL_SERVICE_NAME) or the attribute application.id.",
  missing_parent: "Export whole traces, and flush the SDK before the process exits.",
  parent_cycle: "Mend the instrumentation that sets the parent ids.",
  conflicting_rows: "Find what writes one span twice with different values. The longer record was used.",
  dropped_attributes:
    "Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT: the model, usage or session may be among the dropped ones.",
  unfinished_span: "Export the trace again once the run has ended.",
  dropped_events: "Raise OTEL_SPAN_EVENT_COUNT_LIMIT: messages or an exception may be among the dropped ones.",
  unplaced_span: "Add a handler that reads this span as a call, or that skips it.",
  missing_tool_span: "Instrument the code that runs the tools, and export whole traces.",
  incomplete_text: "Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT, or the instrumentation's own limit on text.",
  outside_parent:
    "Check the clocks of the machines, and that the agent's span stays open until its calls have started.",
  no_calls: "Check that the agent framework is instrumented, or add a handler for its spans.",
  invalid_rows: "Export the spans again. Read them without skipping to see the first bad line.",

  custom_shape: "See the shape in your shapes file.",
} as const;

export type FindingCode = keyof typeof REMEDIES;
