#pragma once

#include "monotable/detail/request/delivery.hpp"
#include "schema/entity_model.hpp"
#include "toolkit/data/programs/tagged_json.hpp"

namespace monotable::toolkit::data {

/// Writes items for a program. One serves many items, of any entities.
class program_row final : private record_builder {
 public:
  explicit program_row(language spoken) : markup_(markup_for(spoken)) {}

  /// One JSON object, which starts with `_type` if that is asked for. Throws if the item does not
  /// decode.
  std::string json(const delivery& found, bool names_entity = false);

 private:
  void set(std::size_t field, const value_reader& plain) override;
  void clear(std::size_t field) override;

  const json_markup& markup_;
  const entity_model* entity_ = nullptr;
  /// The JSON of each field, or empty.
  std::vector<std::string> cells_;
  json_writer scratch_;
};

}  // namespace monotable::toolkit::data
