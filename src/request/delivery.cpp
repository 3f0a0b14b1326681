#include "monotable/detail/request/delivery.hpp"

#include "schema/item_reading.hpp"
#include "value/attempt.hpp"

namespace monotable::detail {

void delivery::fill(record_builder& out) const {
  if (fault != nullptr) fail(*fault);
  if (written == nullptr) {
    decode_item(*entity, stored, chosen, out);
    return;
  }
  for (const auto& stamp : *stamps) {
    const std::size_t position = entity->field(stamp.first).position;
    if (stamp.second.is_null()) {
      out.clear(position);
    } else {
      within(stamp.first, [&] { out.set(position, value_reader(stamp.second)); });
    }
  }
}

}  // namespace monotable::detail
