#pragma once

// A bridge from monotable's hooks to OpenTelemetry, by its conventions for database clients. Copy
// it into your program.

#include <opentelemetry/trace/tracer.h>

#include <monotable/options.hpp>

namespace tracing {

namespace trace = opentelemetry::trace;
using span_handle = opentelemetry::nostd::shared_ptr<trace::Span>;

/// Gives each call a span, with an event for each request. Its parent is the `SpanContext` that the
/// call's `context` holds, or else the span that is active on the caller's thread.
inline void add_spans(monotable::client_options& options,
                      const opentelemetry::nostd::shared_ptr<trace::Tracer>& tracer) {
  options.on_start = [tracer](const monotable::call_info& call) {
    trace::StartSpanOptions start;
    start.kind = trace::SpanKind::kClient;
    if (const auto* parent = std::any_cast<trace::SpanContext>(call.context))
      start.parent = *parent;
    const std::string operation(call.operation);
    const std::string table(call.table);
    const span_handle span =
        tracer->StartSpan(table.empty() ? operation : operation + " " + table, start);
    span->SetAttribute("db.system.name", "aws.dynamodb");
    span->SetAttribute("db.operation.name", operation);
    const auto set_if_any = [&span](const char* name, std::string_view text) {
      if (!text.empty()) span->SetAttribute(name, std::string(text));
    };
    set_if_any("db.collection.name", call.table);
    set_if_any("aws.dynamodb.index_name", call.index);
    set_if_any("monotable.entity", call.entity);
    set_if_any("monotable.label", call.label);
    *call.context = span;
  };
  options.on_request = [](const monotable::request_report& request) {
    const std::string id(request.request_id);
    std::any_cast<span_handle>(*request.call.context)
        ->AddEvent(std::string(request.operation),
                   {{"http.response.status_code", request.status}, {"aws.request_id", id}});
  };
  options.on_call = [](const monotable::call_report& call) {
    const auto span = std::any_cast<span_handle>(*call.context);
    span->SetAttribute("monotable.read_units", call.used.read_units);
    span->SetAttribute("monotable.write_units", call.used.write_units);
    if (call.failure != nullptr) {
      // An error's cause may quote a key, so only its code goes into the trace.
      span->SetAttribute("error.type", std::string(to_string(call.failure->code())));
      span->SetStatus(trace::StatusCode::kError);
    }
    span->End();
  };
}

}  // namespace tracing
