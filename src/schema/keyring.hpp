#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "value/crypto.hpp"

namespace monotable::detail {

/// A key's id is this many bytes, which a file spells in hexadecimal.
inline constexpr std::size_t key_id_size = 4;
/// What stands in place of an id for the key that hashes.
inline constexpr std::string_view hash_key_name = "hash";

/// A keyring as its file has it.
struct keyring_file {
  /// The KMS key that wraps the others. If it is empty, they are as they are used.
  std::string kms_key{};
  /// The id of the key that encrypts, and of one that is to take its place, if there is one.
  std::string current{}, next{};
  /// By their ids, with the one that hashes.
  std::map<std::string, std::string, std::less<>> keys{};

  /// Nothing if the text is not a whole keyring.
  static std::optional<keyring_file> parse(const std::string& text);
  [[nodiscard]] std::string text() const;
};

/// One client's keys. Any thread may use it.
class keyring {
 public:
  struct key {
    std::string id_bytes;
    digest secret;
  };

  explicit keyring(keyring_file file);

  [[nodiscard]] const keyring_file& file() const { return file_; }
  /// False until keys that KMS has wrapped are unwrapped. The three methods after `open` need that.
  [[nodiscard]] bool is_open() const { return is_open_; }
  /// `plain` has the keys of the file, unwrapped.
  void open(const decltype(keyring_file::keys)& plain);
  [[nodiscard]] const key& current() const { return keys_[current_]; }
  /// Throws `key_unavailable` if there is none.
  [[nodiscard]] const key& with_id(std::string_view id_bytes) const;
  [[nodiscard]] const digest& hash_key() const { return hash_key_; }

  /// Whether the table is known to go by this keyring.
  [[nodiscard]] bool is_confirmed_for(std::string_view table_name) const;
  void confirm_for(std::string_view table_name);

 private:
  keyring_file file_;
  mutable std::mutex mutex_;
  std::atomic<bool> is_open_ = false;
  std::vector<key> keys_;
  std::size_t current_ = 0;
  digest hash_key_;
  std::set<std::string, std::less<>> tables_;
};

/// Gives this thread the keys to use while it lives. Models are shared by all clients, so they
/// cannot hold keys; whatever runs a client's code sets that client's here instead.
class keyring_scope {
 public:
  /// Null for none.
  explicit keyring_scope(const keyring* keys);
  keyring_scope(const keyring_scope&) = delete;
  keyring_scope& operator=(const keyring_scope&) = delete;
  ~keyring_scope();

 private:
  const keyring* earlier_;
};

bool has_keyring();
/// Throws `key_unavailable` if the thread has none.
const keyring& current_keyring();
/// Keys that are no secret, for items that are only shown or measured.
const keyring& stand_in_keyring();

}  // namespace monotable::detail
