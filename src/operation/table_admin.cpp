#include "operation/table_admin.hpp"

#include <algorithm>
#include <deque>

#include "operation/record_writing.hpp"
#include "operation/send.hpp"
#include "request/table_requests.hpp"
#include "schema/related_entities.hpp"
#include "value/text.hpp"
#include "versions/schema_record.hpp"

namespace monotable::detail {
namespace {

/// Sends a request that is safe to repeat. Returns nothing if it fails with `tolerated`.
task<std::optional<json_document>> send_tolerating(session& call, std::string_view operation,
                                                   std::string body, errc tolerated) {
  try {
    response received = co_await send(call, operation, std::move(body), effect::read);
    if (received.refusal) fail(*received.refusal);
    co_return std::move(received.body);
  } catch (const exception& failure) {
    if (failure.error().code() != tolerated) throw;
  }
  co_return std::nullopt;
}

/// Polls until the table is usable, or with `until_gone`, until it is not there.
task<std::optional<json_document>> await_table(session& call, const table& home, bool until_gone) {
  constexpr int most_polls = 600;
  const std::string body = table_name_body(call.context, home, {});
  for (int poll = 0; poll < most_polls; ++poll) {
    auto described = co_await send_tolerating(call, "DescribeTable", body, errc::table_not_found);
    const std::string_view status = described ? (*described)["Table"]["TableStatus"].text() : "";
    if (until_gone ? !described : status == "ACTIVE" || status == "UPDATING") co_return described;
    if (!until_gone && status == "DELETING")
      fail(errc::table_exists, "a table of this name is still being deleted");
    co_await wait(call, std::chrono::milliseconds(std::min(1000, 50 * (poll + 1))));
  }
  fail(errc::deadline_exceeded, "the table did not settle in ten minutes");
}

task<> enable_expiry(session& call, const table& home, std::string_view attribute) {
  const response described = co_await send(call, "DescribeTimeToLive",
                                           table_name_body(call.context, home, {}), effect::read);
  const json_node current = described.body["TimeToLiveDescription"];
  if (!current["TimeToLiveStatus"].text().starts_with("ENABL")) {
    co_await send(call, "UpdateTimeToLive", expiry_body(call.context, home, attribute, true),
                  effect::read);
  } else if (current["AttributeName"].text() != attribute) {
    fail(errc::table_exists, concat("the table exists, but its time to live is the attribute ",
                                    current["AttributeName"].text()));
  }
}

/// Relationships are kept by the table's record, and that tells other programs which attributes are
/// encrypted. So a schema with either needs one from the start.
task<> publish_if_needed(session& call, const table_spec& command) {
  const auto needs_record = [](const entity_spec& entity) {
    return !entity.links.empty() || std::ranges::any_of(entity.fields, &field_spec::is_encrypted);
  };
  if (std::ranges::none_of(command.entities, needs_record)) co_return;
  const related_entities related(command.entities);
  std::deque<entity_model> models;
  std::vector<const entity_model*> entities;
  for (const entity_spec& entity : related.specs())
    entities.push_back(&models.emplace_back(entity));
  const std::shared_ptr<const schema_record> record = first_record(*command.home, entities);
  co_await record_empty_table(call, *command.home, *record->tree(), {});
}

}  // namespace

void check_engine_supports(const session& call, const secondary_index& index) {
  if (!index.key().is_multi_attribute() || call.settings.supports_multi_attribute_keys) return;
  fail(errc::invalid_schema,
       concat("the index ", index.name(),
              " has a multi-attribute key, which the local engine accepts "
              "but answers wrongly; use DynamoDB, or another engine through client::connect"));
}

task<> run_table_command(session& call, const table_spec& command) {
  const table& home = *command.home;
  call.settings.schemas.forget(home.name());
  call.settings.items.clear();
  if (!command.create) {
    co_await send(call, "DeleteTable", table_name_body(call.context, home, command.parameters),
                  effect::read);
    co_await await_table(call, home, true);
    co_return;
  }
  for (const secondary_index& index : home.indexes()) check_engine_supports(call, index);
  co_await send_tolerating(call, "CreateTable",
                           create_table_body(call.context, home, command.parameters),
                           errc::table_exists);
  const auto described = co_await await_table(call, home, false);
  if (const std::string mismatch = table_mismatch(home, described.value()["Table"]);
      !mismatch.empty()) {
    fail(errc::table_exists,
         concat("the table ", call.context.name_of(home), " exists, but ", mismatch));
  }
  if (!command.expiry_attribute.empty())
    co_await enable_expiry(call, home, command.expiry_attribute);
  co_await publish_if_needed(call, command);
}

}  // namespace monotable::detail
