#pragma once

// What all request bodies share.

#include <map>
#include <string>
#include <string_view>

#include "monotable/detail/request/command_spec.hpp"
#include "wire/json_document.hpp"
#include "wire/json_writer.hpp"

namespace monotable::detail {

/// What a client adds to each request.
struct request_context {
  const std::map<std::string, std::string, std::less<>>* table_names = nullptr;
  bool reports_capacity = false;

  [[nodiscard]] std::string_view name_of(const table& home) const;
  /// Opens an object, and writes the table's name in it.
  json_writer& open(json_writer& out, const table& home) const;
  /// Closes the body of a request that reads or writes items.
  [[nodiscard]] std::string close(json_writer& out, const raw_parameters& parameters) const;
};

/// One table's part of a batch's reply.
json_node table_entry(json_node by_table, std::string_view table_name);

/// The object `json` with `parameters` added, in place of any members of the same names.
std::string with_parameters(std::string json, const raw_parameters& parameters);

/// Writes a request's expressions, and then their names and values.
class expression_writer {
 public:
  explicit expression_writer(json_writer& out) : out_(out) {}

  /// An empty expression is left out.
  template <class Expression>
  void add(std::string_view parameter, const Expression& expression) {
    add_text(parameter, expression.render(placeholders_));
  }
  void add_projection(const std::vector<path>& paths);
  void finish();

 private:
  void add_text(std::string_view parameter, const std::string& text);

  json_writer& out_;
  placeholders placeholders_;
};

/// One item's part in a write request.
struct requested_write {
  std::string_view table_name;
  /// As the request names it, such as PutItem, Put or PutRequest.
  std::string_view kind;
  /// The item of a put, and otherwise the key.
  json_node subject;
};

/// The parts of a single write, a transaction or a batch, in order. They point into `request`.
std::vector<requested_write> writes_in(std::string_view operation, const json_document& request);

}  // namespace monotable::detail
