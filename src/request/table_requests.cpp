#include "request/table_requests.hpp"

#include <algorithm>
#include <map>

#include "schema/attribute_model.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

std::string_view role_at(const key_schema& key, std::size_t position) {
  return position < key.partition_size ? "HASH" : "RANGE";
}

std::string_view projection_name(const secondary_index& index) {
  if (index.projected() == projection::all) return "ALL";
  return index.projected() == projection::keys ? "KEYS_ONLY" : "INCLUDE";
}

std::string_view indexes_parameter(bool local) {
  return local ? "LocalSecondaryIndexes" : "GlobalSecondaryIndexes";
}

void write_key_schema(json_writer& out, const key_schema& key) {
  out.key("KeySchema").open_array();
  for (std::size_t i = 0; i < key.attributes.size(); ++i) {
    out.open_object()
        .key("AttributeName")
        .text(key.attributes[i].name)
        .key("KeyType")
        .text(role_at(key, i))
        .close_object();
  }
  out.close_array();
}

void write_indexes(json_writer& out, const table& home, bool local) {
  if (!std::ranges::any_of(home.indexes(), [local](const secondary_index& index) {
        return index.is_local() == local;
      }))
    return;
  out.key(indexes_parameter(local)).open_array();
  for (const secondary_index& index : home.indexes()) {
    if (index.is_local() != local) continue;
    write_key_schema(out.open_object().key("IndexName").text(index.name()), index.key());
    out.key("Projection").open_object().key("ProjectionType").text(projection_name(index));
    if (!index.included().empty()) {
      out.key("NonKeyAttributes").open_array();
      for (const std::string_view attribute : index.included()) out.text(attribute);
      out.close_array();
    }
    out.close_object().close_object();
  }
  out.close_array();
}

json_node element_with(json_node array, std::string_view member, std::string_view text) {
  for (const json_node element : array.elements()) {
    if (element[member].text() == text) return element;
  }
  return {};
}

bool has_key(json_node owner, json_node definitions, const key_schema& key) {
  const auto elements = owner["KeySchema"].elements();
  bool same = elements.size() == key.attributes.size();
  for (std::size_t i = 0; same && i < elements.size(); ++i) {
    const key_attribute& attribute = key.attributes[i];
    same = elements[i]["AttributeName"].text() == attribute.name &&
           elements[i]["KeyType"].text() == role_at(key, i) &&
           element_with(definitions, "AttributeName", attribute.name)["AttributeType"].text() ==
               to_string(wire_type_of(attribute.type));
  }
  return same;
}

bool has_projection(json_node projected, const secondary_index& index) {
  const auto included = projected["NonKeyAttributes"].elements();
  return projected["ProjectionType"].text() == projection_name(index) &&
         included.size() == index.included().size() &&
         std::ranges::all_of(included,
                             [&index](json_node name) { return index.projects(name.text()); });
}

}  // namespace

std::string create_table_body(const request_context& context, const table& home,
                              const raw_parameters& parameters) {
  std::map<std::string_view, key_type> definitions;
  for (const key_attribute& attribute : home.key().attributes)
    definitions.emplace(attribute.name, attribute.type);
  for (const secondary_index& index : home.indexes()) {
    for (const key_attribute& attribute : index.key().attributes)
      definitions.emplace(attribute.name, attribute.type);
  }
  json_writer out;
  context.open(out, home)
      .key("BillingMode")
      .text("PAY_PER_REQUEST")
      .key("AttributeDefinitions")
      .open_array();
  for (const auto& [name, type] : definitions) {
    out.open_object()
        .key("AttributeName")
        .text(name)
        .key("AttributeType")
        .text(to_string(wire_type_of(type)))
        .close_object();
  }
  write_key_schema(out.close_array(), home.key());
  write_indexes(out, home, false);
  write_indexes(out, home, true);
  return with_parameters(out.close_object().take(), parameters);
}

std::string enable_expiry_body(const request_context& context, const table& home,
                               std::string_view attribute) {
  json_writer out;
  context.open(out, home).key("TimeToLiveSpecification").open_object();
  return out.key("Enabled")
      .raw("true")
      .key("AttributeName")
      .text(attribute)
      .close_object()
      .close_object()
      .take();
}

std::string table_name_body(const request_context& context, const table& home,
                            const raw_parameters& parameters) {
  json_writer out;
  return with_parameters(context.open(out, home).close_object().take(), parameters);
}

std::string table_mismatch(const table& home, json_node described) {
  const json_node definitions = described["AttributeDefinitions"];
  if (!has_key(described, definitions, home.key())) return "its key differs";
  for (const secondary_index& index : home.indexes()) {
    const json_node live =
        element_with(described[indexes_parameter(index.is_local())], "IndexName", index.name());
    if (!live) return concat("it lacks the index ", index.name());
    if (!has_key(live, definitions, index.key()) || !has_projection(live["Projection"], index)) {
      return concat("its index ", index.name(), " differs");
    }
  }
  return {};
}

}  // namespace monotable::detail
