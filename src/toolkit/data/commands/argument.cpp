#include "toolkit/data/commands/argument.hpp"

#include "schema/type_check.hpp"
#include "toolkit/support/text/field_input.hpp"

namespace monotable::toolkit::data {

value argument::read(const type_spec& type) const {
  if (dialect_ != nullptr) return plain_from_json(type, given_, *dialect_);
  conventions strict = conventions::strict();
  return from_text(type, given_.as_string(), strict);
}

value argument::read_elements(const type_spec& container) const {
  if (dialect_ != nullptr || given_.as_string().starts_with('[')) return read(container);
  const list one{read(*container.element)};
  return container.kind == field_kind::set ? make_set(empty_container(container).type(), one) : one;
}

bool argument::is_whole_day() const {
  return dialect_ == nullptr && !given_.as_string().contains(':');
}

arguments arguments_in(const assignments& typed) {
  arguments all;
  for (const std::string& assignment : typed) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) refuse_assignment(assignment);
    all.push_back({assignment.substr(0, equals), argument(assignment.substr(equals + 1))});
  }
  return all;
}

void refuse_assignment(std::string_view text) {
  fail(errc::invalid_command, concat("expected field=value, but found '", text, "'"));
}

}  // namespace monotable::toolkit::data
