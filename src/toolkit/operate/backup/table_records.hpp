#pragma once

// The bookkeeping items that are about a table as a whole, and that give its other items their
// meaning.

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "toolkit/operate/backup/raw_table.hpp"
#include "versions/schema_record.hpp"

namespace monotable::toolkit::operate {

enum class item_role : std::uint8_t {
  /// Everything else, claims and notes included.
  data,
  /// A part of the schema record, the keyring's fingerprint, or the history of migrations.
  record,
  /// A migration runner's lease or checkpoint, which means nothing in another table.
  runner,
};

/// The text of a bookkeeping item's partition key. It is empty for any other item.
std::string bookkeeping_name(const table& home, const item& stored);
item_role role_of(const table& home, const item& stored);

class table_records {
 public:
  static table_records read(raw_table& from);
  /// From a file or folder of DynamoDB JSON, all of which it reads.
  static table_records read(const std::string& path, const table& home, data::job& work);

  void add(const table& home, item stored);
  /// Null if there is none. Throws if it is damaged.
  [[nodiscard]] std::shared_ptr<const schema_record> schema(const table& home) const;
  [[nodiscard]] bool has_schema() const;
  [[nodiscard]] bool has_unfinished_migration() const;
  [[nodiscard]] bool is_migrated_like(const table_records& other, const table& home) const;

  /// Makes these the records of a table that has no data.
  void install(raw_table& in) const;
  /// For a table that has data: throws unless its own records give items the same meaning.
  void join(raw_table& in) const;

 private:
  [[nodiscard]] const item* named(const std::string& name) const;
  [[nodiscard]] list migrations() const;

  std::map<std::string, item> items_;
};

/// Notices a migration that runs while a table is being read. It may move items from the part that
/// is still to be read to the part that has been.
class migration_watch {
 public:
  explicit migration_watch(raw_table& source);

  /// It differs once any migration has run.
  [[nodiscard]] const std::string& state() const { return state_; }
  /// Throws `contention` if one has run since this was made, or is running.
  void check() const;

 private:
  [[nodiscard]] std::string read_state() const;

  raw_table& source_;
  std::string state_;
};

}  // namespace monotable::toolkit::operate
