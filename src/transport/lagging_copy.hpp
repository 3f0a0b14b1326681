#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "transport/engine_line.hpp"

namespace monotable::detail {

/// A second engine, which gets each write of the first some requests later. A read that is sent to
/// it is stale just as one of DynamoDB's is, whatever its conditions and order.
class lagging_copy {
 public:
  /// It borrows its arguments.
  lagging_copy(local_engine& engine, engine_line& source) : engine_(engine), source_(source) {}

  /// Takes note of a write that is about to be made. `stored` is the item or its key, and the copy
  /// gets the write with the request whose number is `due`.
  void expect_write(const std::string& table_name, json_node stored, std::size_t due);
  /// For a table that is about to be made, changed or deleted.
  void forget(const std::string& table_name) { tables_.erase(table_name); }
  /// Copies the table's writes that are due by request `now`. Returns whether any others are left.
  bool lags(const std::string& table_name, std::size_t now);
  /// The table must lag.
  engine_reply read(std::string_view target, const std::string& body) {
    return line_.value().send(target, body);
  }

 private:
  struct copied_table {
    std::vector<std::string> key_attributes;
    /// When each key, as JSON, is due.
    std::map<std::string, std::size_t> behind;
  };

  /// Null if there is no such table.
  copied_table* copy_of(const std::string& table_name);
  void copy_items(const std::string& table_name);

  local_engine& engine_;
  engine_line& source_;
  /// These start with the first write.
  std::optional<local_engine> copy_;
  std::optional<engine_line> line_;
  std::map<std::string, copied_table> tables_;
};

/// The body of a request about one table. `members` is JSON, without the braces.
std::string table_request(std::string_view table_name, std::string_view members = {});
/// The members of `stored` that `names` lists, as a JSON object.
std::string members_named(json_node stored, const std::vector<std::string>& names);
/// The attributes of the key of a table or index, in a DescribeTable reply.
std::vector<std::string> key_attributes_in(json_node described);

}  // namespace monotable::detail
