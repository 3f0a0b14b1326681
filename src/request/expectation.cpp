#include "request/expectation.hpp"

#include <algorithm>
#include <utility>

#include "expression/evaluate.hpp"
#include "expression/inspect.hpp"
#include "schema/item_writing.hpp"
#include "value/text.hpp"

namespace monotable::detail {

condition is_as_in(const item& stored, const path& place) {
  const value* content = find(stored, place);
  return content != nullptr ? place == *content : not_exists(place);
}

expectation::expectation(const entity_model& entity, const sighting& sighted, timestamp now,
                         timestamp surely_past)
    : entity_(entity),
      now_(now),
      surely_past_(surely_past),
      seen_(sighted.seen),
      settled_(sighted.seen) {
  if (!sighted.stored) return;
  const value_reader stored(*sighted.stored);
  if (!belongs_to(entity, stored)) {
    fail(errc::already_exists,
         concat("an item of another entity has the key ", describe_key(entity.home(), stored)));
  }
  expired_ = detail::is_expired(entity, stored, now);
  if (!expired_) live_ = &*sighted.stored;
}

void expectation::assume_absent() { settled_ = true; }

void expectation::assume(item stored) {
  settled_ = true;
  live_ = &assumed_.emplace(std::move(stored));
}

void expectation::require_absent() {
  if (std::exchange(presence_required_, true)) return;
  const condition missing = not_exists(path(entity_.home().key().attributes[0].name));
  require(entity_.expiry != nullptr ? missing || expired_condition(entity_, surely_past_)
                                    : missing);
}

void expectation::require_present() {
  if (is_absent())
    fail(errc::not_found, expired_ ? "the item has expired" : "the item does not exist");
  if (std::exchange(presence_required_, true)) return;
  require(exists(path(entity_.home().key().attributes[0].name)));
  require_unexpired();
}

void expectation::require_unexpired() {
  if (entity_.expiry != nullptr && !std::exchange(unexpired_required_, true))
    require(!expired_condition(entity_, now_));
}

void expectation::pin(const path& location) {
  if (entity_.home().key().has(location.root()) ||
      std::ranges::any_of(pinned_,
                          [&](const path& earlier) { return encloses(earlier, location); })) {
    return;
  }
  pinned_.push_back(location);
  require(is_as_in(*live_, location));
}

void expectation::pin_version() {
  pin(entity_.revision->locations.front());
  if (entity_.created != nullptr) pin(entity_.created->locations.front());
}

item expectation::rely_on(field_list fields) {
  if (live_ == nullptr) {
    require_absent();
    return {};
  }
  require_present();
  for (const field_model* field : fields) {
    if (field->known_from_key) continue;
    for (const path& location : field->locations) pin(location);
  }
  return read_fields(entity_, value_reader(*live_), fields);
}

void expectation::rely_on_attributes_of(field_list fields) {
  if (entity_.revision != nullptr) {
    rely_on_all();
    return;
  }
  // Those that can gain members come first, as they have the most to lose.
  std::vector<const field_model*> ordered(fields.begin(), fields.end());
  std::ranges::stable_partition(ordered, [](const field_model* field) {
    return !is_scalar(field->kind) || field->storage == field_storage::packed;
  });
  for (const field_model* field : ordered) {
    for (const path& location : field->locations) {
      if (pinned_.size() < most_guarded_attributes) pin(path(location.root()));
    }
  }
}

void expectation::rely_on_all() {
  rely_on({});
  if (live_ == nullptr) return;
  if (entity_.revision != nullptr) {
    pin_version();
  } else {
    rely_on_each_attribute();
  }
}

std::vector<std::string_view> expectation::all_attributes() const {
  std::vector<std::string_view> names;
  for (const auto& attribute : *live_) names.emplace_back(attribute.first);
  for (const std::string_view name : owned_attributes(entity_)) add_once(names, name);
  return names;
}

void expectation::rely_on_each_attribute() {
  const std::vector<std::string_view> names = all_attributes();
  if (names.size() <= most_guarded_attributes) {
    for (const std::string_view name : names) rely_on_attribute(name);
    return;
  }
  if (entity_.revision == nullptr)
    fail(errc::invalid_command,
         "the item has too many attributes to guard one by one; give the entity a revision");
  pin_version();
  for (const std::string_view name : names) {
    if (pinned_.size() < most_guarded_attributes) rely_on_attribute(name);
  }
}

bool expectation::can_rely_on_all() const {
  if (live_ == nullptr || entity_.revision != nullptr) return true;
  return all_attributes().size() <= most_guarded_attributes;
}

}  // namespace monotable::detail
