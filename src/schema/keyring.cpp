#include "schema/keyring.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "monotable/detail/value/failure.hpp"
#include "value/text.hpp"
#include "wire/json_document.hpp"
#include "wire/json_writer.hpp"

namespace monotable::detail {
namespace {

const keyring*& keyring_of_thread() {
  thread_local const keyring* keys = nullptr;
  return keys;
}

bool is_key_id(std::string_view text) {
  return text.size() == 2 * key_id_size &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string bytes_of_id(std::string_view id) {
  std::string bytes;
  for (; !id.empty(); id.remove_prefix(2)) {
    unsigned byte = 0;
    const std::string_view digits = id.substr(0, 2);
    std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

std::optional<keyring_file> keyring_file::parse(const std::string& text) {
  const json_document json(text);
  keyring_file file{std::string(json["kms_key"].text()), std::string(json["current"].text()),
                    std::string(json["next"].text())};
  for (const auto& [id, content] : json["keys"].members()) {
    const std::optional<std::string> bytes = from_base64(content.text());
    const bool is_sound = bytes && (id == hash_key_name || is_key_id(id)) &&
                          (!file.kms_key.empty() || bytes->size() == digest().bytes.size());
    if (!is_sound || !file.keys.emplace(id, *bytes).second) return std::nullopt;
  }
  const auto is_listed = [&file](const std::string& id) {
    return is_key_id(id) && file.keys.contains(id);
  };
  if (json["keyring"].number() != 1 || !file.keys.contains(hash_key_name) ||
      !is_listed(file.current) || (!file.next.empty() && !is_listed(file.next)))
    return std::nullopt;
  return file;
}

std::string keyring_file::text() const {
  const auto line = [](std::string_view indent, std::string_view name, std::string_view content) {
    return concat(indent, json_writer().text(name).take(), ": ", json_writer().text(content).take(),
                  ",\n");
  };
  std::string all = "{\n  \"keyring\": 1,\n";
  if (!kms_key.empty()) all += line("  ", "kms_key", kms_key);
  all += line("  ", "current", current);
  if (!next.empty()) all += line("  ", "next", next);
  all += "  \"keys\": {\n";
  for (const auto& [id, bytes] : keys) all += line("    ", id, to_base64(bytes));
  return concat(all.substr(0, all.rfind(',')), "\n  }\n}\n");
}

keyring::keyring(keyring_file file) : file_(std::move(file)) {
  if (file_.kms_key.empty()) open(file_.keys);
}

void keyring::open(const decltype(keyring_file::keys)& plain) {
  const std::scoped_lock lock(mutex_);
  if (is_open_) return;
  for (const auto& [id, bytes] : plain) {
    digest secret;
    if (bytes.size() != secret.bytes.size())
      fail(errc::key_unavailable, concat("the key ", id, " does not have 256 bits"));
    std::ranges::copy(bytes, secret.bytes.begin());
    if (id == file_.current) current_ = keys_.size();
    if (id == hash_key_name) {
      hash_key_ = secret;
    } else {
      keys_.push_back({bytes_of_id(id), secret});
    }
  }
  is_open_ = true;
}

const keyring::key& keyring::with_id(std::string_view id_bytes) const {
  const auto found = std::ranges::find(keys_, id_bytes, &key::id_bytes);
  if (found == keys_.end())
    fail(errc::key_unavailable, concat("the value was encrypted with the key ", to_hex(id_bytes),
                                       ", which the keyring lacks"));
  return *found;
}

bool keyring::is_confirmed_for(std::string_view table_name) const {
  const std::scoped_lock lock(mutex_);
  return tables_.contains(table_name);
}

void keyring::confirm_for(std::string_view table_name) {
  const std::scoped_lock lock(mutex_);
  tables_.emplace(table_name);
}

keyring_scope::keyring_scope(const keyring* keys)
    : earlier_(std::exchange(keyring_of_thread(), keys)) {}

keyring_scope::~keyring_scope() { keyring_of_thread() = earlier_; }

bool has_keyring() { return keyring_of_thread() != nullptr; }

const keyring& current_keyring() {
  if (!has_keyring())
    fail(errc::key_unavailable,
         "an encrypted field needs a keyring; name its file in MONOTABLE_KEYRING");
  if (!keyring_of_thread()->is_open())
    fail(errc::key_unavailable, "KMS has not unwrapped the keyring yet; run any command first");
  return *keyring_of_thread();
}

const keyring& stand_in_keyring() {
  const std::string_view zeros = "00000000000000000000000000000000";
  static const keyring keys({.current = "00000000",
                             .keys = {{"00000000", std::string(zeros)},
                                      {std::string(hash_key_name), std::string(zeros)}}});
  return keys;
}

}  // namespace monotable::detail
