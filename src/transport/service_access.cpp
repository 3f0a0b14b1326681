#include "transport/service_access.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "transport/keyring_path.hpp"
#include "value/text.hpp"
#include "versions/schema_head.hpp"

namespace monotable::detail {
namespace {

int max_attempts_of(const client_options& options, const aws_settings& settings) {
  int attempts = operation_settings().max_attempts;
  if (const std::string text = settings.get("AWS_MAX_ATTEMPTS", "max_attempts"); !text.empty()) {
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), attempts);
    if (status != std::errc() || end != text.data() + text.size()) attempts = 0;
  }
  attempts = options.max_attempts.value_or(attempts);
  if (attempts < 1)
    fail(errc::invalid_configuration,
         "the maximum number of attempts must be a whole number, at least 1");
  return attempts;
}

credential_source source_of(const client_setup& setup, const aws_settings& settings) {
  if (setup.options.credentials)
    return [provider = setup.options.credentials] { return provider().value(); };
  return choose_credential_source(
      settings, {setup.where.sts(), setup.where.region(), setup.http, setup.clock});
}

}  // namespace

client_setup::client_setup(client_options chosen, const aws_settings& settings,
                           std::shared_ptr<local_engine> local)
    : options(std::move(chosen)),
      engine(std::move(local)),
      where(options, settings),
      http{options.ca_bundle.empty() ? settings.get("AWS_CA_BUNDLE", "ca_bundle")
                                     : options.ca_bundle,
           options.proxy,
           engine != nullptr,
           options.connect_timeout,
           options.request_timeout,
           options.max_response_bytes},
      max_attempts(max_attempts_of(options, settings)),
      source_of_credentials(source_of(*this, settings)) {
  if (options.max_conflict_attempts < 1 || options.max_connections < 1 ||
      options.request_timeout.count() < 1) {
    fail(errc::invalid_configuration,
         "max_conflict_attempts, max_connections and request_timeout must be at least 1");
  }
  constexpr std::size_t shortest_secret = 16;
  if (std::ranges::any_of(options.cursor_secrets, [](const std::string& secret) {
        return secret.size() < shortest_secret;
      })) {
    fail(errc::invalid_configuration, "a cursor secret must have at least 16 bytes");
  }
  if (options.faults && !engine)
    fail(errc::invalid_configuration, "only the local engine has a fault mode");
  const std::string path =
      options.keyring.empty() ? environment(keyring_variable) : options.keyring;
  if (!path.empty()) stored_keys = read_keyring_file(path);
  if (stored_keys && !stored_keys->kms_key.empty() && engine) {
    fail(errc::invalid_configuration,
         concat("the keys in ", path,
                " need KMS, which the local engine lacks; make another keyring for it"));
  }
}

service_access::service_access(const client_setup& setup)
    : client_setup(setup), identity(source_of_credentials, clock) {
  operations.table_names = options.table_names;
  operations.cursor_secrets = options.cursor_secrets;
  if (!engine) operations.region = where.region();
  operations.write_region = environment("MONOTABLE_WRITE_REGION");
  operations.max_attempts = max_attempts;
  operations.max_conflict_attempts = options.max_conflict_attempts;
  operations.max_fan_out = options.max_fan_out;
  operations.allow_scans = options.allow_scans;
  operations.items.most_bytes = options.cache_bytes;
  operations.supports_multi_attribute_keys = engine == nullptr;
  operations.remembers_tokens = engine == nullptr || options.faults;
  if (stored_keys) operations.keys = std::make_shared<keyring>(*stored_keys);
  if (options.faults)
    faults =
        std::make_unique<faulty_engine>(*engine, *options.faults, [this] { return item_time(); });
  operations.default_lease = engine || where.is_loopback() ? loopback_lease : usual_lease;
  if (engine) {
    operations.segments = segment_support::unsound;
  } else if (!where.is_aws()) {
    operations.segments = segment_support::unknown;
  }
}

}  // namespace monotable::detail
