#include "toolkit/schema/file/parent_fields.hpp"

#include <algorithm>

#include "toolkit/support/text/names.hpp"

namespace monotable::toolkit::schema {

void check_parent_stays(std::string_view child, std::string_view parent,
                        std::span<const std::string> before,
                        std::span<const field_model* const> after) {
  const name_list expected(before.begin(), before.end());
  const name_list names = names_in(after, &field_model::name);
  if (names == expected || !std::ranges::is_permutation(names, expected)) return;
  fail(errc::invalid_schema,
       concat("with these names, each ", child, " would belong to another ", parent,
              ". Give the link's fields in the order of the parent's key: ", join(expected)));
}

}  // namespace monotable::toolkit::schema
