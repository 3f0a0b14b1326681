#include "request/request_body.hpp"

#include "value/text.hpp"
#include "wire/json_document.hpp"

namespace monotable::detail {

std::string_view request_context::name_of(const table& home) const {
  const auto deployed = table_names->find(home.name());
  return deployed == table_names->end() ? home.name() : deployed->second;
}

json_writer& request_context::open(json_writer& out, const table& home) const {
  return out.open_object().key("TableName").text(name_of(home));
}

std::string request_context::close(json_writer& out, const raw_parameters& parameters) const {
  if (reports_capacity) out.raw(R"("ReturnConsumedCapacity":"TOTAL")");
  return with_parameters(out.close_object().take(), parameters);
}

json_node table_entry(json_node by_table, std::string_view table_name) {
  const json_node entry = by_table[table_name];
  // A table that was asked for by its ARN may be answered by its name.
  return entry ? entry : by_table[table_name.substr(table_name.rfind('/') + 1)];
}

std::string with_parameters(std::string json, const raw_parameters& parameters) {
  for (const raw_parameter& parameter : parameters) {
    if (!json_document(parameter.json).root()) {
      fail(errc::invalid_command,
           concat("the raw parameter ", parameter.name, " is not JSON; a string needs its quotes"));
    }
    const json_document body(json);
    json_writer out;
    out.open_object();
    for (const auto& [name, member] : body.root().members()) {
      if (name != parameter.name) out.key(name).raw(member.to_json());
    }
    json = out.key(parameter.name).raw(parameter.json).close_object().take();
  }
  return json;
}

void expression_writer::add_text(std::string_view parameter, const std::string& text) {
  constexpr std::size_t max_expression_bytes = 4096;
  if (text.size() > max_expression_bytes) {
    fail(errc::invalid_command, concat("the ", parameter, " has ", std::to_string(text.size()),
                                       " bytes, and DynamoDB allows 4096"));
  }
  if (!text.empty()) out_.key(parameter).text(text);
}

void expression_writer::add_projection(const std::vector<path>& paths) {
  add_text("ProjectionExpression", render_projection(paths, placeholders_));
}

void expression_writer::finish() {
  if (const auto& names = placeholders_.names(); !names.empty()) {
    out_.key("ExpressionAttributeNames").open_object();
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty())
        fail(errc::invalid_value, "an attribute name or map key cannot be empty");
      out_.key(placeholders::name_placeholder(i)).text(names[i]);
    }
    out_.close_object();
  }
  if (const auto& values = placeholders_.values(); !values.empty()) {
    out_.key("ExpressionAttributeValues").open_object();
    for (std::size_t i = 0; i < values.size(); ++i) {
      out_.key(placeholders::value_placeholder(i)).tagged(values[i].literal());
    }
    out_.close_object();
  }
}

std::vector<requested_write> writes_in(std::string_view operation, const json_document& request) {
  std::vector<requested_write> writes;
  const auto add = [&writes](std::string_view table_name, std::string_view kind, json_node action) {
    writes.push_back({table_name, kind, action[action["Key"] ? "Key" : "Item"]});
  };
  if (request["TableName"]) add(request["TableName"].text(), operation, request.root());
  for (const json_node element : request["TransactItems"].elements()) {
    for (const auto& [kind, action] : element.members())
      add(action["TableName"].text(), kind, action);
  }
  for (const auto& [table_name, entries] : request["RequestItems"].members()) {
    for (const json_node entry : entries.elements()) {
      for (const auto& [kind, action] : entry.members()) add(table_name, kind, action);
    }
  }
  return writes;
}

}  // namespace monotable::detail
