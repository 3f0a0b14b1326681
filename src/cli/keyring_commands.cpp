#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "operation/keyring_access.hpp"
#include "toolkit/support/files/files.hpp"

namespace monotable::cli {
namespace {

struct keyring_options {
  std::string path, kms_key;
};

void add_key(workspace& work, keyring_file& file, const std::string& id) {
  work.has_schema = false;
  // The client only asks KMS, and the variable may name the file that is being made.
  unsetenv(keyring_variable);  // NOLINT(concurrency-mt-unsafe): no other thread reads it.
  const auto wrap = [&](session& call) { return make_wrapped_key(call, file.kms_key, id); };
  file.keys.emplace(id, file.kms_key.empty() ? random_bytes(digest().bytes.size())
                                             : work.perform("keyring", wrap));
}

/// Returns the new key's id.
std::string add_data_key(workspace& work, keyring_file& file) {
  std::string id;
  while (id.empty() || file.keys.contains(id)) id = to_hex(random_bytes(key_id_size));
  add_key(work, file, id);
  return id;
}

outcome run_new_keyring(workspace& work, const keyring_options& given) {
  if (work.given.dry_run) return outcome::success;
  keyring_file file{given.kms_key};
  add_key(work, file, std::string(hash_key_name));
  file.current = add_data_key(work, file);
  // To overwrite a keyring would lose all that it has encrypted. The file that is written below
  // keeps the permissions of this one.
  const int claimed =
      open(given.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (claimed < 0) fail_to_write(given.path);
  close(claimed);
  write_file(given.path, file.text());
  report(concat("Wrote ", given.path, ". Name it in ", keyring_variable,
                ", and keep a copy: nothing can be decrypted without it."));
  return outcome::success;
}

outcome run_key_change(workspace& work, const keyring_options& given) {
  // Two changes at once would lose a key. The file itself is replaced, so its folder is locked.
  const std::filesystem::path folder = std::filesystem::absolute(given.path).parent_path();
  const file_handle lock = open_to_write(folder, "re", given.path);
  if (flock(fileno(lock.get()), LOCK_EX) != 0) fail_to_write(given.path);
  keyring_file file = read_keyring_file(given.path);
  if (work.given.dry_run) return outcome::success;
  if (file.next.empty()) file.next = add_data_key(work, file);
  const bool rotates = work.given.command == "keyring rotate";
  if (rotates) file.current = std::exchange(file.next, {});
  write_file(given.path, file.text());
  report(
      rotates
          ? concat("The key ", file.current,
                   " now encrypts. A migration with a `reencrypt` step moves stored values to it.")
          : concat("The key ", file.next,
                   " is staged. Give every program this file, and then run `keyring rotate`."));
  return outcome::success;
}

}  // namespace

void add_keyring_commands(command_line& line) {
  line.add_group("keyring", "Make and rotate the keys of encrypted fields");
  auto& to = line.keep<keyring_options>();
  auto& make = line.add(
      "keyring new", "Write a file with new keys",
      "  monotable keyring new keys.json\n  monotable keyring new keys.json --kms-key alias/shop",
      with(to, run_new_keyring));
  make.add_option("--kms-key", to.kms_key, "Have AWS KMS wrap the keys under this one")
      ->type_name("NAME");
  auto& stage =
      line.add("keyring stage", "Add the next key, which can decrypt but does not encrypt yet",
               "  monotable keyring stage keys.json", with(to, run_key_change));
  auto& rotate = line.add("keyring rotate", "Encrypt with the staged key, or else with a new one",
                          "  monotable keyring rotate keys.json", with(to, run_key_change));
  for (CLI::App* command : {&make, &stage, &rotate})
    command->add_option("file", to.path, "The keyring")->required()->type_name("FILE");
}

}  // namespace monotable::cli
