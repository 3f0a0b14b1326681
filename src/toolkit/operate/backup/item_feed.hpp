#pragma once

// Where the items of a backup, a restore or a copy come from.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "request/tenancy.hpp"
#include "toolkit/operate/backup/table_records.hpp"
#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::operate {

/// All of a table's data, or one tenant's.
class item_scope {
 public:
  /// It borrows the schema.
  item_scope(const schema_file& schema, const table_records& records,
             std::optional<std::string> name);

  [[nodiscard]] bool holds(const item& stored) const;
  /// Throws if the item shows that a restore into any part of this scope is not finished.
  void check_is_whole(const table& home, const item& stored) const;

  std::optional<std::string> tenant;

 private:
  std::shared_ptr<const schema_record> record_;
  std::optional<tenant_filter> filter_;
};

class item_feed {
 public:
  item_feed() = default;
  item_feed(const item_feed&) = delete;
  item_feed& operator=(const item_feed&) = delete;
  virtual ~item_feed() = default;

  /// About `most` more items of any role and tenant, or perhaps none. Nothing at the end.
  virtual std::optional<std::vector<item>> next(std::size_t most) = 0;
  /// Throws if what was read cannot be trusted after all.
  virtual void check_after_reading() const {}

  table_records records;
  /// It tells this source from all others.
  std::string identity;
  /// Set if it has only one tenant's items.
  std::optional<std::string> tenant;
};

/// It borrows the table.
std::unique_ptr<item_feed> feed_from_table(raw_table& source, std::size_t segments);

/// Checks all of a file or folder of DynamoDB JSON. Null if its items can be imported one by one,
/// as it is no backup and has no schema record. It borrows the table.
std::unique_ptr<item_feed> feed_from_backup(const std::string& path, const table& home,
                                            data::job& work);

}  // namespace monotable::toolkit::operate
