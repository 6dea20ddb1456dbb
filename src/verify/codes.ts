const NORMALIZE_AGAIN = "Normalize the spans again, or fix the program that changed the graph.";
const GIVE_ONTOLOGY = "Pass the ontology that defines this type (--ontology), or fix the program that made the graph.";

/** Every finding code, with what to do about it. */
export const REMEDIES = {
  empty_graph: "Check that the input holds the spans of your agent's run.",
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
  total_below_parts: "Fix the instrumentation that recorded the token counts, or the program that changed the graph.",
  unknown_property: "Pass the ontology that defines this property (--ontology), or fix the handler that sets it.",
  property_domain: "Fix the handler that sets this property, or change the property's rdfs:domain in your ontology.",

  missing_value: NORMALIZE_AGAIN,
  missing_executes: NORMALIZE_AGAIN,
  missing_duration: NORMALIZE_AGAIN,
  missing_membership: NORMALIZE_AGAIN,
  too_many_values: NORMALIZE_AGAIN,
  wrong_datatype: NORMALIZE_AGAIN,
  wrong_class: NORMALIZE_AGAIN,
  abstract_class: NORMALIZE_AGAIN,
  detached_session: NORMALIZE_AGAIN,
  negative_value: "Fix the instrumentation that recorded the value.",
  end_before_start: "Check that the span is ended, and that its start and end times come from the same clock.",

  missing_usage:
    "Record gen_ai.usage.input_tokens and gen_ai.usage.output_tokens. For a streamed answer, ask the provider to include usage.",
  missing_model:
    "Record gen_ai.request.model. If the SDK dropped that attribute, raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT.",
  missing_owner:
    "Make the call inside an agent's span, or name its agent with gen_ai.agent.name (functionId in the Vercel AI SDK).",
  missing_application: "Set the service name (OTEL_SERVICE_NAME) or the attribute application.id.",
  missing_parent: "Export whole traces, and flush the SDK before the process exits.",
  parent_cycle: "Fix the instrumentation that sets the parent span ids.",
  conflicting_rows:
    "Find out what exports this span twice with different values. The row with the longer duration was used, or else the one with more data.",
  dropped_attributes:
    "Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT. The dropped attributes may include the model, the token counts or the session id.",
  unfinished_span: "Export the trace again once the run has ended.",
  dropped_events: "Raise OTEL_SPAN_EVENT_COUNT_LIMIT. The dropped events may include messages or an exception.",
  unplaced_span: "Add a handler to otel-kg.yaml that reads this span as a call, or that skips it.",
  missing_tool_span: "Instrument the code that runs the tools, and export whole traces.",
  incomplete_text: "Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT, or the instrumentation's own limit on text.",
  outside_parent:
    "Check that the machines' clocks agree, and that the agent's span stays open until its calls have started.",
  no_calls: "Check that the agent framework is instrumented, or add a handler for its spans to otel-kg.yaml.",
  invalid_rows: "Export the spans again. To see the first unreadable line, read the file without --skip-invalid.",

  custom_shape: "This finding comes from one of your own shapes. See your shapes file for what it requires.",
} as const;

export type FindingCode = keyof typeof REMEDIES;
