#include "cli/workspace.hpp"

#include <filesystem>
#include <ranges>

#include "monotable/client.hpp"
#include "monotable/detail/typed/sinks.hpp"
#include "operation/operation.hpp"
#include "request/table_requests.hpp"
#include "toolkit/operate/live_table/table_changes.hpp"
#include "toolkit/support/files/files.hpp"
#include "toolkit/support/files/s3_bucket.hpp"
#include "value/attempt.hpp"
#include "versions/schema_record.hpp"

namespace monotable::cli {

namespace {

task<std::shared_ptr<keyring>> keys_of(session& call) { co_return call.settings.keys; }

/// The account and region in a table's ARN. Empty if it has none.
std::string place_in_words(std::string_view arn) {
  const auto parts = std::views::split(arn, ':') | std::ranges::to<std::vector<std::string>>();
  return parts.size() > 4 ? concat("of the account ", parts[4], ", in ", parts[3]) : "";
}

}  // namespace

std::string bundled_engine() {
  std::error_code unknown;
  const auto installed = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() /
                         MONOTABLE_ENGINE_FROM_BIN;
  return std::filesystem::exists(installed, unknown) ? installed.string() : MONOTABLE_ENGINE_PATH;
}

workspace::workspace(global_options& parsed) : given(parsed) {
  if (!parsed.environment.empty()) enter_environment(parsed, schema(), parsed.schema);
}

workspace::workspace(global_options& other, workspace& first)
    : given(other), schema_(first.schema()), stop_(first.stop()) {
  if (!other.environment.empty()) enter_environment(other, schema(), other.schema);
}

client_options workspace::aws_options() const {
  return {.region = given.region, .endpoint = given.endpoint, .profile = given.profile};
}

const schema_file& workspace::schema() {
  if (!schema_) schema_ = schema_file::load(given.schema);
  return *schema_;
}

const std::stop_token& workspace::stop() {
  if (!stop_) stop_ = catch_interrupts();
  return *stop_;
}

std::string workspace::table_name() {
  return given.table.empty() ? std::string(schema().home->name()) : given.table;
}

const std::shared_ptr<runtime>& workspace::client() {
  if (!given.tenant) return whole_table();
  if (!tenants_client_) tenants_client_ = for_tenant(whole_table(), *given.tenant);
  return tenants_client_;
}

void workspace::take_keys() {
  const auto is_encrypted = [](const entity_model* entity) { return !entity->encrypted.empty(); };
  if (real_keys_ || std::ranges::none_of(schema().entities, is_encrypted)) return;
  if (has_keyring()) {
    const keyring_file file = read_keyring_file(environment(keyring_variable));
    keys_ =
        file.kms_key.empty() ? std::make_shared<keyring>(file) : perform("open_keyring", keys_of);
  }
  real_keys_.emplace(keys_.get());
}

const std::shared_ptr<runtime>& workspace::whole_table() {
  if (client_) return client_;
  client_options options = aws_options();
  options.max_fan_out = std::numeric_limits<std::size_t>::max();
  if (has_schema) options.table_names.emplace(schema().home->name(), table_name());
  const bool is_local = !given.local_file.empty();
  if (is_local && given.command != "table create" && !std::filesystem::exists(given.local_file)) {
    fail(errc::table_not_found,
         concat("there is no database ", given.local_file, "; make it with `monotable --local ",
                given.local_file, " table create`"));
  }
  stop();
  client_ = connect_with(options);
  return client_;
}

std::shared_ptr<runtime> workspace::connect_with(const client_options& options) const {
  if (given.local_file.empty()) return connect(options).value();
  return start_local(given.local_file, options, bundled_engine().c_str()).value();
}

void workspace::show(command_ref command) {
  operation_settings settings;
  settings.table_names.emplace(schema().home->name(), table_name());
  // Links are kept by the table's record, which is taken to be the file's.
  if (std::ranges::any_of(schema().entities, &entity_model::is_related)) {
    settings.schemas.store(
        schema().home->name(),
        {.record = first_record(*schema().home, schema().entities), .lease = usual_lease});
  }
  if (has_keyring())
    settings.keys = std::make_shared<keyring>(read_keyring_file(environment(keyring_variable)));
  // Nothing is sent, to KMS either.
  if (settings.keys && !settings.keys->is_open())
    settings.keys = std::make_shared<keyring>(stand_in_keyring().file());
  const request first = first_request(settings, command, now(), given.tenant).value();
  print(
      printable(concat(R"({"operation":")", first.operation, R"(","request":)", first.body, "}")) +
      "\n");
}

bool workspace::run(command_ref command, result_sink& sink) {
  if (given.dry_run) {
    show(command);
    return false;
  }
  send(*client(), command, sink);
  return true;
}

void workspace::send(runtime& through, command_ref command, result_sink& sink) {
  const call_options options = call_options(used_).cancel_on(stop());
  if (const auto failure = detail::run(through, command, sink, options)) fail(*failure);
}

void workspace::require_settled(const usage& used) {
  if (used.unsettled == 0) return;
  fail(errc::incomplete,
       concat("the write was made, but the children of ", count_of(used.unsettled, "item"),
              " have not all followed it; `monotable settle` finishes that"));
}

void workspace::execute(const procedure& work) {
  void_sink nothing;
  send(*whole_table(), &work, nothing);
}

bool workspace::announce_protection() {
  const named_environment* guarded = protected_environment_at(given, schema());
  if (guarded == nullptr || given.dry_run) return false;
  if (std::exchange(has_announced_, true)) return true;
  const result<json_document> described = attempt([this] {
    return perform("describe_table", [this](session& call) {
      return operate::send_read(call, "DescribeTable",
                                table_name_body(call.context, *schema().home, {}));
    });
  });
  if (!described && described.error().code() != errc::access_denied) fail(described.error());
  std::string place = described ? place_in_words((*described)["Table"]["TableArn"].text()) : "";
  if (place.empty()) place = "of an account that only dynamodb:DescribeTable could name";
  if (!given.local_file.empty()) place = "in " + given.local_file;
  report(concat(given.environment.empty() ? "This may be the protected environment "
                                          : "This is the protected environment ",
                guarded->name, ": the table ", table_name(), " ", place, "."));
  return true;
}

void workspace::require_yes_if_protected(std::string_view question) {
  if (announce_protection()) require_yes(question);
}

void workspace::require_yes_to_table(std::string_view question) {
  announce_protection();
  require_yes(question);
}

void workspace::require_yes(std::string_view question) const {
  if (!given.dry_run && !given.yes && !confirm(question))
    fail(errc::invalid_command, concat("nothing was changed without a yes to: ", question,
                                       "\nAnswer on a terminal, or give --yes."));
}

outcome workspace::deliver(std::string_view text) const {
  if (schema_ && std::filesystem::exists(given.output) &&
      std::filesystem::equivalent(given.output, given.schema))
    fail(errc::invalid_command, concat(given.output, " is the schema; give --output another name"));
  if (given.output.empty() || given.dry_run) {
    print(text);
  } else {
    write_file(given.output, text);
  }
  return outcome::success;
}

local_input workspace::input_named(const std::string& name) {
  if (is_s3_url(name)) stop();
  return {name, aws_options(), [this] {
            meter.show("Downloading");
            if (stop().stop_requested()) fail(errc::cancelled, "interrupted");
          }};
}

data::job workspace::start_job(bool shows_progress) {
  meter = {};
  return {stop(), given.capacity,
          [this, shows_progress](std::string_view stage, std::size_t items, const usage& used) {
            if (shows_progress) meter.update(stage, items, used);
          }};
}

}  // namespace monotable::cli
