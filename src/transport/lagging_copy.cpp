#include "transport/lagging_copy.hpp"

#include "value/text.hpp"
#include "wire/json_writer.hpp"

namespace monotable::detail {
namespace {

/// The members of a CreateTable that makes the table which was `described`.
std::string definition_of(json_node described) {
  json_writer out;
  out.key("BillingMode").text("PAY_PER_REQUEST");
  for (const char* name : {"KeySchema", "AttributeDefinitions"})
    out.key(name).raw(described[name].to_json());
  for (const char* kind : {"GlobalSecondaryIndexes", "LocalSecondaryIndexes"}) {
    if (described[kind].elements().empty()) continue;
    out.key(kind).open_array();
    for (const json_node index : described[kind].elements())
      out.raw(members_named(index, {"IndexName", "KeySchema", "Projection"}));
    out.close_array();
  }
  return out.take();
}

}  // namespace

std::string table_request(std::string_view table_name, std::string_view members) {
  json_writer out;
  out.open_object().key("TableName").text(table_name);
  if (!members.empty()) out.raw(members);
  return out.close_object().take();
}

std::string members_named(json_node stored, const std::vector<std::string>& names) {
  json_writer out;
  out.open_object();
  for (const std::string& name : names) {
    if (stored[name]) out.key(name).raw(stored[name].to_json());
  }
  return out.close_object().take();
}

std::vector<std::string> key_attributes_in(json_node described) {
  std::vector<std::string> names;
  for (const json_node attribute : described["KeySchema"].elements())
    names.emplace_back(attribute["AttributeName"].text());
  return names;
}

lagging_copy::copied_table* lagging_copy::copy_of(const std::string& table_name) {
  if (const auto known = tables_.find(table_name); known != tables_.end()) return &known->second;
  const json_document described = source_.ask("DescribeTable", table_request(table_name));
  if (!described["Table"]) return nullptr;
  if (!line_)
    line_.emplace(
        copy_.emplace(local_engine::choice{.file = {}, .named = engine_.program(), .bundled = {}}));
  line_->ask("DeleteTable", table_request(table_name));
  line_->ask("CreateTable", table_request(table_name, definition_of(described["Table"])));
  copy_items(table_name);
  return &(tables_[table_name] = {key_attributes_in(described["Table"]), {}});
}

void lagging_copy::copy_items(const std::string& table_name) {
  for (std::string start;;) {
    const json_document page = source_.ask("Scan", table_request(table_name, start));
    for (const json_node stored : page["Items"].elements())
      line_.value().ask("PutItem", table_request(table_name, R"("Item":)" + stored.to_json()));
    if (!page["LastEvaluatedKey"]) return;
    start = R"("ExclusiveStartKey":)" + page["LastEvaluatedKey"].to_json();
  }
}

void lagging_copy::expect_write(const std::string& table_name, json_node stored, std::size_t due) {
  // An item that is behind already keeps its turn, so that it cannot lag for ever.
  if (copied_table* copied = copy_of(table_name))
    copied->behind.emplace(members_named(stored, copied->key_attributes), due);
}

bool lagging_copy::lags(const std::string& table_name, std::size_t now) {
  const auto copied = tables_.find(table_name);
  if (copied == tables_.end()) return false;
  std::erase_if(copied->second.behind, [&](const auto& entry) {
    if (entry.second > now) return false;
    const std::string by_key = table_request(table_name, R"("Key":)" + entry.first);
    const json_document found = source_.ask("GetItem", by_key);
    if (found["Item"]) {
      line_.value().ask("PutItem",
                        table_request(table_name, R"("Item":)" + found["Item"].to_json()));
    } else {
      line_.value().ask("DeleteItem", by_key);
    }
    return true;
  });
  return !copied->second.behind.empty();
}

}  // namespace monotable::detail
