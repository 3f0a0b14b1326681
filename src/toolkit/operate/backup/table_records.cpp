#include "toolkit/operate/backup/table_records.hpp"

#include <algorithm>

#include "monotable/detail/schema/entity_rules.hpp"
#include "operation/record_writing.hpp"
#include "operation/send.hpp"
#include "request/item_key.hpp"
#include "request/write_action.hpp"
#include "schema/item_reading.hpp"
#include "toolkit/data/transfer/export.hpp"
#include "value/identity_text.hpp"
#include "versions/schema_head.hpp"
#include "versions/stored_words.hpp"

namespace monotable::toolkit::operate {
namespace {

std::string reserved_name(std::string_view rest) { return concat(reserved_prefix, rest); }
std::string history_name() { return reserved_name("migrations#history"); }
std::string keyring_name() { return reserved_name("schema#keyring"); }

/// Whether a mark means the same in both, and items are written in the same version.
bool are_alike(const schema_record* one, const schema_record* other) {
  if (one == nullptr || other == nullptr) return one == other;
  const auto phase = [](const schema_head& head) {
    return std::tie(head.current, head.next, head.present);
  };
  if (phase(one->head()) != phase(other->head())) return false;
  const auto used = [](const schema_record& record) {
    return std::span(record.tree()->described()).first(record.head().current);
  };
  return std::ranges::equal(used(*one), used(*other));
}

}  // namespace

std::string bookkeeping_name(const table& home, const item& stored) {
  if (!is_bookkeeping(home, value_reader(stored))) return {};
  return partition_bytes(home, value_reader(stored));
}

item_role role_of(const table& home, const item& stored) {
  const std::string name = bookkeeping_name(home, stored);
  if (name.empty()) return item_role::data;
  if (name.starts_with(reserved_name("schema#")) || name == history_name())
    return item_role::record;
  return name.starts_with(reserved_name("migrations#")) ? item_role::runner : item_role::data;
}

table_records table_records::read(raw_table& from) {
  table_records records;
  const auto take = [&](const std::string& name) {
    if (std::optional<item> stored = from.get(name)) records.add(from.home, std::move(*stored));
  };
  for (const std::string& name : {head_name(), keyring_name(), history_name()}) take(name);
  if (const item* stored = records.named(head_name())) {
    const schema_head head = head_from(*stored);
    for (std::size_t number = 1; number <= head.count; ++number) take(version_name(head, number));
  }
  return records;
}

table_records table_records::read(const std::string& path, const table& home, data::job& work) {
  table_records records;
  data::for_each_item(path, home, "searched", work, [&](const item& stored) {
    if (role_of(home, stored) == item_role::record) records.add(home, stored);
  });
  return records;
}

void table_records::add(const table& home, item stored) {
  std::string name = bookkeeping_name(home, stored);
  items_.insert_or_assign(std::move(name), std::move(stored));
}

const item* table_records::named(const std::string& name) const {
  const auto found = items_.find(name);
  return found != items_.end() ? &found->second : nullptr;
}

bool table_records::has_schema() const { return named(head_name()) != nullptr; }

bool table_records::has_unfinished_migration() const {
  const item* history = named(history_name());
  return history != nullptr && history->contains("_unfinished");
}

std::shared_ptr<const schema_record> table_records::schema(const table& home) const {
  const item* stored = named(head_name());
  if (stored == nullptr) return nullptr;
  schema_head head = head_from(*stored);
  std::vector<value> versions;
  for (std::size_t number = 1; number <= head.count; ++number) {
    const item* version = named(version_name(head, number));
    if (version == nullptr) fail_damaged_record(concat("version ", std::to_string(number)));
    versions.push_back(unpack_version(*version));
  }
  return std::make_shared<schema_record>(
      std::move(head), std::make_shared<version_tree>(std::move(versions), home.name()));
}

list table_records::migrations() const {
  list names;
  if (const item* history = named(history_name())) {
    const value members(*history);
    for (const value& applied : elements_of(members, "_applied"))
      names.emplace_back(text_of(applied, "name"));
  }
  return names;
}

void table_records::install(raw_table& in) const {
  std::vector<item> surplus;
  for (const auto& [name, stored] : read(in).items_) {
    if (named(name) == nullptr) surplus.push_back(table_key_of(in.home, stored));
  }
  std::vector<item> others;
  for (const auto& [name, stored] : items_) {
    if (name != head_name()) others.push_back(stored);
  }
  in.put(std::move(others));
  if (const item* stored = named(head_name())) {
    // A lease that suits one machine is too short for clients across a network.
    const schema_head fresh =
        in.perform([&in](session& call) { return first_head(call, in.home); });
    item head = *stored;
    head["_lease_ms"] = fresh.lease.count();
    in.put({head});
  }
  in.erase(std::move(surplus));
}

bool table_records::is_migrated_like(const table_records& other, const table& home) const {
  return are_alike(schema(home).get(), other.schema(home).get()) &&
         migrations() == other.migrations() &&
         has_unfinished_migration() == other.has_unfinished_migration();
}

void table_records::join(raw_table& in) const {
  const table_records own = read(in);
  if (!is_migrated_like(own, in.home)) {
    fail(errc::schema_outdated,
         "the destination has items, and has been through other versions of the schema than these "
         "items have; move them with `export` and `import` in JSON Lines, which convert them, or "
         "restore into an empty table and migrate that first");
  }
  const item* fingerprint = named(keyring_name());
  if (fingerprint == nullptr) return;
  if (own.named(keyring_name()) == nullptr) {
    in.put({*fingerprint});
  } else if (*own.named(keyring_name()) != *fingerprint) {
    fail(errc::key_unavailable,
         "the destination's fields are encrypted under another keyring than these items'");
  }
}

migration_watch::migration_watch(raw_table& source) : source_(source), state_(read_state()) {}

std::string migration_watch::read_state() const {
  list items;
  for (const std::string& name : {head_name(), history_name(), reserved_name("migrations#lease"),
                                  reserved_name("migrations#segment#0")})
    items.emplace_back(source_.get(name).value_or(item()));
  return identity_text(items);
}

void migration_watch::check() const {
  // A runner that was killed leaves its lease behind. One that is alive renews it within its term.
  if (const std::optional<item> lease = source_.get(reserved_name("migrations#lease"));
      lease && read_state() == state_) {
    const std::chrono::milliseconds term(number_of(value(*lease), "_term_ms"));
    source_.perform([term](session& call) { return wait(call, term / 2); });
  }
  if (read_state() != state_) {
    fail(errc::contention,
         "a migration ran on the source while it was being read, so items may be missing; start "
         "afresh when it has ended");
  }
}

}  // namespace monotable::toolkit::operate
