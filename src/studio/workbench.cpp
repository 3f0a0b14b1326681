#include "studio/workbench.hpp"

#include <filesystem>

#include "studio/drafts.hpp"
#include "studio/reads.hpp"
#include "studio/writes.hpp"
#include "toolkit/data/samples/fill.hpp"
#include "toolkit/design/report/report.hpp"
#include "value/attempt.hpp"

namespace monotable::studio {
namespace {

message encrypted_field_names(const schema_snapshot& snapshot) {
  message names = message::array();
  if (!snapshot.review.schema) return names;
  for (const entity_model* entity : snapshot.review.schema->entities) {
    for (const field_model* field : entity->encrypted) names.push_back(field->name);
  }
  return names;
}

message fill(table_link& table, const message& request) {
  constexpr std::size_t most = 1000;
  const auto count = request.value("count", std::size_t{0});
  if (count < 1 || count > most)
    fail(errc::invalid_command, "give a count from 1 to 1000; `monotable fill` takes more");
  data::job filling(table.stop, 0, [](std::string_view, std::size_t, const usage&) {});
  message all = message::array();
  for (const data::filled_entity& one :
       data::fill_table(*table.client, table.schema, count, filling))
    all.push_back({{"entity", one.entity->spec.name},
                   {"count", one.count},
                   {"obstacle", one.obstacle ? one.obstacle->cause() : ""}});
  return {{"filled", all}};
}

}  // namespace

workbench::workbench(const server_options& options, const std::stop_token& stop)
    : options_(options), stop_(stop) {
  current_schema();
}

std::shared_ptr<const schema_snapshot> workbench::current_schema() {
  const std::scoped_lock lock(schema_mutex_);
  std::string text = read_yaml_text(options_.schema_path, "schema");
  if (!schema_ || schema_->text != text)
    schema_ = std::make_shared<schema_snapshot>(std::move(text), options_.schema_path);
  return schema_;
}

std::shared_ptr<runtime> workbench::client_for(const schema_file& schema, bool may_make_database) {
  const std::scoped_lock lock(client_mutex_);
  if (std::exchange(connected_table_, schema.home->name()) != schema.home->name()) {
    local_client_.reset();
    remote_client_.reset();
  }
  if (options_.local_file.empty()) {
    if (!remote_client_) remote_client_ = options_.connect(schema);
    return remote_client_;
  }
  if (!may_make_database && !std::filesystem::exists(options_.local_file))
    fail(errc::table_not_found, concat("there is no database ", options_.local_file));
  // The engine is let go between requests, so that it never serves a file that has been replaced.
  std::shared_ptr<runtime> client = local_client_.lock();
  if (!client) client = options_.connect(schema);
  local_client_ = client;
  return client;
}

message workbench::act_on_table(std::string_view action, const message& request,
                                const std::shared_ptr<const schema_snapshot>& schema) {
  const bool is_local = !options_.local_file.empty();
  if ((action == "fill" || action == "migrate") && !is_local)
    fail(errc::invalid_command, "this is only for a table of --local");
  if ((action == "write" || action == "preview") && !options_.may_write)
    fail(errc::invalid_command,
         "this table is not local; start the studio with --write to change its items");
  const schema_file& loaded = schema->review.loaded();
  table_link table(loaded, client_for(loaded, action == "migrate"), stop_);
  if (action == "read") return read_page(table, request);
  if (action == "samples") return read_samples(table);
  if (action == "preview") return preview_write(table, request);
  if (action == "write") return make_write(table, request);
  if (action == "fill") return fill(table, request);
  if (action == "versions") return describe_versions(table, options_.schema_path);
  if (action == "migrate") return bring_up_to_date(table, options_.schema_path, request);
  if (action != "start-audit")
    fail(errc::invalid_command, concat("there is no action '", action, "'"));
  audit_.start(schema, table.client);
  return audit_.describe();
}

message workbench::act(std::string_view action, const message& request) {
  if (action == "stop-audit") audit_.stop();
  if (action == "audit" || action == "stop-audit") return audit_.describe();
  const std::shared_ptr<const schema_snapshot> schema = current_schema();
  if (action == "version") return {{"version", schema->version}};
  if (action == "schema") {
    message described = describe_schema(*schema);
    described.update({{"place", options_.place},
                      {"mayWrite", options_.may_write},
                      {"isLocal", !options_.local_file.empty()}});
    described["encryptedFields"] = encrypted_field_names(*schema);
    return described;
  }
  if (action == "review") return {{"html", html_report_content(schema->review, options_.prices)}};
  if (action == "try") return try_draft(*schema, request, options_.prices);
  if (action != "save") return act_on_table(action, request, schema);
  const std::scoped_lock lock(saving_);
  return save_draft(*schema, request, options_.prices);
}

std::string workbench::explain(const error& failure) const {
  std::string cause =
      failure.field().empty() ? failure.cause() : concat(failure.field(), ": ", failure.cause());
  switch (failure.code()) {
    case errc::table_not_found:
      return concat("The table, or an index that this needs, does not exist (", options_.place,
                    "). ",
                    options_.local_file.empty() ? "Check --table and --region, or run `monotable "
                                                  "table create` or `monotable migrate up`."
                                                : "");
    case errc::throttled: return "DynamoDB is throttling the table. Wait a moment, and try again.";
    case errc::network_failed:
    case errc::service_failed:
    case errc::engine_unavailable:
      return concat("The server did not answer: ", cause,
                    ". Check that it is running, and try again.");
    case errc::no_credentials:
    case errc::invalid_configuration:
      return concat(cause, ". To work without AWS, start the studio with --local FILE.");
    default: return cause;
  }
}

message workbench::answer(std::string_view action, const message& request) {
  result<message> done = attempt([&] { return act(action, request); });
  if (done) return std::move(*done);
  const error& failure = done.error();
  return {
      {"error", explain(failure)}, {"code", to_string(failure.code())}, {"field", failure.field()}};
}

}  // namespace monotable::studio
