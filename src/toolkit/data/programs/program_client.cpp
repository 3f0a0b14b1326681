#include "toolkit/data/programs/program_client.hpp"

#include <filesystem>

#include "toolkit/data/programs/program_reply.hpp"
#include "value/attempt.hpp"
#include "wire/plain_json.hpp"

namespace monotable::toolkit::data {
namespace {

/// Nothing may be thrown into the program's interpreter.
std::optional<error> failure_of(function_ref<void()> work) {
  try {
    work();
    return std::nullopt;
  } catch (const exception& thrown) {
    return thrown.error();
  } catch (const std::exception& thrown) {
    return error(errc::invalid_command, thrown.what());
  }
}

std::string failed_reply(const error& failure, language spoken) {
  json_writer out;
  write_error(out.open_object().key("error"), failure, spoken);
  return out.close_object().take();
}

class program_job final : public async_job {
 public:
  program_job(std::shared_ptr<const schema_file> schema, program_command command, language spoken,
              program_client::reply_handler handler)
      : schema_(std::move(schema)),
        command_(std::move(command)),
        reply_(command_, spoken),
        spoken_(spoken),
        handler_(std::move(handler)) {}

  [[nodiscard]] command_ref command() const override { return command_.reference(); }
  result_sink& sink() override { return reply_.sink(); }

  void complete(std::optional<error> failure) noexcept override {
    json_writer out;
    if (!failure)
      failure = failure_of([&] { reply_.write_result(out.open_object().key("result")); });
    if (failure) {
      out.clear();
      write_error(out.open_object().key("error"), *failure, spoken_);
    }
    if (used) write_usage(out.key("usage"), *used, spoken_);
    handler_(out.close_object().take());
  }

  std::optional<usage> used;

 private:
  std::shared_ptr<const schema_file> schema_;
  program_command command_;
  program_reply reply_;
  language spoken_;
  program_client::reply_handler handler_;
};

/// An empty one most likely comes from a variable that is not set, and must not mean the default.
std::string take_setting(named_options& options, std::string_view name) {
  const std::optional<std::string> text = options.take_text(name);
  if (text && text->empty())
    fail(errc::invalid_configuration,
         concat("the option ", spelt_in(options.spoken(), name), " is empty"));
  return text.value_or("");
}

client_options take_client_options(named_options& options, const table& home) {
  client_options chosen{.region = take_setting(options, "region"),
                        .endpoint = take_setting(options, "endpoint"),
                        .profile = take_setting(options, "profile")};
  if (std::string name = take_setting(options, "table"); !name.empty())
    chosen.table_names.emplace(home.name(), std::move(name));
  chosen.ca_bundle = take_setting(options, "ca_bundle");
  chosen.proxy = take_setting(options, "proxy");
  chosen.keyring = take_setting(options, "keyring");
  chosen.allow_scans = options.take_flag("allow_scans").value_or(chosen.allow_scans);
  chosen.gather_gets = options.take_flag("gather_gets").value_or(false);
  chosen.hedge_reads = options.take_flag("hedge_reads").value_or(false);
  chosen.cache_bytes = options.take_count("cache_bytes").value_or(chosen.cache_bytes);
  chosen.cursor_secrets = options.take_texts("cursor_secrets").value_or(chosen.cursor_secrets);
  chosen.max_fan_out = options.take_count("max_fan_out").value_or(chosen.max_fan_out);
  chosen.request_timeout =
      options.take_duration("request_timeout").value_or(chosen.request_timeout);
  if (const auto attempts = options.take_count("max_attempts"))
    chosen.max_attempts = static_cast<int>(std::min<std::size_t>(*attempts, INT32_MAX));
  if (const auto seed = options.take_count("faults")) chosen.faults = fault_mode{.seed = *seed};
  return chosen;
}

std::shared_ptr<runtime> start_local_table(const schema_file& schema, const std::string& file,
                                           const client_options& options,
                                           const std::string& engine) {
  if (!options.endpoint.empty())
    fail(errc::invalid_configuration, "give `local` or `endpoint`, not both");
  const bool is_in_memory = file == ":memory:";
  const bool is_new = is_in_memory || !std::filesystem::exists(file);
  std::shared_ptr<runtime> client =
      start_local(is_in_memory ? "" : file, options, engine.c_str()).value();
  if (!is_new) return client;
  const program_command create =
      command_from(schema, {item{{"op", "create_table"}}, language::python});
  discarding_sink nothing;
  if (const std::optional<error> failure = run(*client, create.reference(), nothing, {}))
    fail(*failure);
  return client;
}

std::string names_reply(const schema_file& schema) {
  json_writer out;
  out.open_object().key("result").open_object().key("entities").open_array();
  for (const entity_model* entity : schema.entities) out.text(entity->spec.name);
  out.close_array().key("patterns").open_array();
  for (const access_pattern& pattern : schema.patterns) out.text(pattern.name);
  return out.close_array().close_object().close_object().take();
}

std::string shown_reply(const request& first) {
  json_writer out;
  out.open_object()
      .key("result")
      .open_object()
      .key("operation")
      .text(first.operation)
      .key("body")
      .text(first.body);
  return out.close_object().close_object().take();
}

/// The error, with its field as the program knows it, and not as a place in the request.
exception within_request(error failure) {
  std::string& field = details_of(failure).field;
  field.resize(std::min(field.size(), field.find("." + tag_key())));
  for (const std::string_view outer : {"input.", "input", "options."}) {
    if (field.starts_with(outer)) {
      field.erase(0, outer.size());
      break;
    }
  }
  return exception(std::move(failure));
}

}  // namespace

program_client::opening program_client::open(std::string_view options, language spoken,
                                             const std::string& bundled_engine) {
  opening opened;
  const std::optional<error> failure = failure_of([&] {
    named_options given(parse_plain_json(options), spoken);
    const std::string path = take_setting(given, "schema");
    auto schema = std::make_shared<const schema_file>(
        schema_file::load(path.empty() ? "monotable.yaml" : path));
    const std::string file = take_setting(given, "local");
    const client_options chosen = take_client_options(given, *schema->home);
    given.expect_no_others();
    std::shared_ptr<runtime> client =
        file.empty() ? connect(chosen).value()
                     : start_local_table(*schema, file, chosen, bundled_engine);
    opened.reply = names_reply(*schema);
    opened.client = std::make_shared<program_client>(
        program_client(std::move(schema), std::move(client), spoken));
  });
  if (failure) opened.reply = failed_reply(*failure, spoken);
  return opened;
}

void program_client::start(std::string_view request, const std::stop_token& stop,
                           const reply_handler& handler) const {
  const std::optional<error> failure = failure_of([&] {
    result<value> json = attempt([request] { return parse_plain_json(request); });
    if (!json) throw within_request(json.error());
    submit(std::move(*json), call_options().cancel_on(stop), handler);
  });
  if (failure) handler(failed_reply(*failure, spoken_));
}

void program_client::submit(value json, call_options limits, const reply_handler& handler) const {
  std::shared_ptr<runtime> client = client_;
  if (const value* tenants = find(json.as_map(), "tenants")) {
    for (const value& tenant : tenants->as_list())
      client = for_tenant(std::move(client), tenant.as_string());
  }
  const bool only_shows = json.as_map().contains("show");
  const bool wants_usage = json.as_map().contains("usage");
  program_request request(std::move(json), spoken_);
  const std::optional<std::chrono::milliseconds> timeout = request.options.take_duration("timeout");
  program_command command = command_from(*schema_, std::move(request));
  if (only_shows) {
    handler(shown_reply(show(client.get(), command.reference()).value()));
    return;
  }
  auto job = std::make_unique<program_job>(schema_, std::move(command), spoken_, handler);
  if (wants_usage) limits = call_options(job->used.emplace()).cancel_on(limits.stop());
  run_async(*client, std::move(job), timeout ? limits.timeout(*timeout) : limits);
}

}  // namespace monotable::toolkit::data
