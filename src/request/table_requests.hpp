#pragma once

#include <string>

#include "request/request_body.hpp"
#include "wire/json_document.hpp"

namespace monotable::detail {

std::string create_table_body(const request_context& context, const table& home,
                              const raw_parameters& parameters);
std::string enable_expiry_body(const request_context& context, const table& home,
                               std::string_view attribute);
/// For the requests that take only a table's name.
std::string table_name_body(const request_context& context, const table& home,
                            const raw_parameters& parameters);

/// How the `Table` of a DescribeTable reply fails to serve `home`; empty if it does serve.
std::string table_mismatch(const table& home, json_node described);

}  // namespace monotable::detail
