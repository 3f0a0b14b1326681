// Traces a blocking call and an asynchronous one, and prints their spans.

#include <opentelemetry/exporters/ostream/span_exporter_factory.h>
#include <opentelemetry/sdk/trace/simple_processor_factory.h>
#include <opentelemetry/sdk/trace/tracer_provider_factory.h>

#include <iostream>
#include <monotable/monotable.hpp>

#include "tracing.hpp"

namespace mt = monotable;
namespace sdk = opentelemetry::sdk::trace;

struct Customer {
  std::string id, name;
};

inline constexpr auto shop = mt::table("Shop", "pk");
inline constexpr auto customers = mt::entity<Customer>(shop, "Customer").key("CUSTOMER#{id}");

int main() try {
  const auto provider = sdk::TracerProviderFactory::Create(sdk::SimpleSpanProcessorFactory::Create(
      opentelemetry::exporter::trace::OStreamSpanExporterFactory::Create()));
  const auto tracer = provider->GetTracer("shop");
  mt::client_options options;
  tracing::add_spans(options, tracer);
  const mt::client db = mt::client::local({}, options).value();
  db.run(mt::create_table(shop)).value();

  const tracing::span_handle sign_up = tracer->StartSpan("sign up");
  const auto create = mt::create<customers>({"c1", "Ann"});
  db.run(create, mt::call_options().context(sign_up->GetContext())).value();
  const tracing::trace::Scope active(sign_up);
  const bool was_made_twice = db.start(create, mt::call_options().label("again")).get().has_value();
  sign_up->End();
  return was_made_twice ? 1 : 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
