#include "monotable/detail/request/command_spec.hpp"

#include <utility>

#include "schema/entity_model.hpp"

namespace monotable::detail {
namespace {

template <class Spec>
bulk_spec<Spec> bulk_from_list(std::vector<Spec> specs, std::vector<member_reader>&& readers) {
  bulk_spec<Spec> bulk;
  bulk.readers = std::move(readers);
  bulk.returns_stored = true;
  bulk.open = [all = std::make_shared<const std::vector<Spec>>(std::move(specs))] {
    return [all, next = std::size_t{0}](Spec& out) mutable {
      if (next == all->size()) return false;
      out = (*all)[next];
      ++next;
      return true;
    };
  };
  return bulk;
}

}  // namespace

item_address::item_address() = default;
item_address::item_address(const item_address&) = default;
item_address::item_address(item_address&&) noexcept = default;
item_address& item_address::operator=(const item_address&) = default;
item_address& item_address::operator=(item_address&&) noexcept = default;
item_address::~item_address() = default;

item_address::item_address(const entity_model* of, list key_parts)
    : home(&of->home()), entity(of), parts(std::move(key_parts)) {}
item_address::item_address(const table& in, item key_attributes)
    : home(&in), key(std::move(key_attributes)) {}

item_address address_by_identity(const entity_model* entity, list values) {
  const std::span<const std::string_view> identity = entity->spec.identity;
  if (identity.size() < 2) return {entity, std::move(values)};
  list parts;
  parts.reserve(values.size());
  for (const field_model* field : entity->key_fields) {
    const auto position = std::ranges::find(identity, field->name) - identity.begin();
    parts.push_back(std::move(values.at(static_cast<std::size_t>(position))));
  }
  return {entity, std::move(parts)};
}

get_spec::get_spec() = default;
get_spec::get_spec(const get_spec&) = default;
get_spec::get_spec(get_spec&&) noexcept = default;
get_spec& get_spec::operator=(const get_spec&) = default;
get_spec& get_spec::operator=(get_spec&&) noexcept = default;
get_spec::~get_spec() = default;

write_spec::write_spec() = default;
write_spec::write_spec(const write_spec&) = default;
write_spec::write_spec(write_spec&&) noexcept = default;
write_spec& write_spec::operator=(const write_spec&) = default;
write_spec& write_spec::operator=(write_spec&&) noexcept = default;
write_spec::~write_spec() = default;

read_spec::read_spec() = default;
read_spec::read_spec(const read_spec&) = default;
read_spec::read_spec(read_spec&&) noexcept = default;
read_spec& read_spec::operator=(const read_spec&) = default;
read_spec& read_spec::operator=(read_spec&&) noexcept = default;
read_spec::~read_spec() = default;

write_spec write_of(write_kind kind, returning returns, item_address address,
                    std::shared_ptr<const record> whole) {
  write_spec write;
  write.kind = kind;
  write.returns = returns;
  write.address = std::move(address);
  write.whole = std::move(whole);
  return write;
}

returning returning_in_group(const write_spec& write) {
  const bool writes_whole_value =
      write.kind == write_kind::create || write.kind == write_kind::put ||
      write.kind == write_kind::replace || write.kind == write_kind::modify;
  return writes_whole_value && write.address.entity != nullptr ? returning::stored
                                                               : returning::nothing;
}

read_spec read_of(std::initializer_list<const entity_model*> entities, std::string_view index,
                  bool is_scan, list parts) {
  read_spec read;
  read.is_scan = is_scan;
  read.home = &(*entities.begin())->home();
  read.index = index;
  read.parts = std::move(parts);
  for (const entity_model* entity : entities) read.sources.push_back({entity, {}});
  return read;
}

void add_filter(read_spec& read, std::size_t source, const condition& test) {
  read.sources.at(source).filter = read.sources.at(source).filter && test;
}

bulk_spec<get_spec> bulk_of(std::vector<get_spec> gets, std::vector<member_reader> readers) {
  return bulk_from_list(std::move(gets), std::move(readers));
}
bulk_spec<write_spec> bulk_of(std::vector<write_spec> writes, std::vector<member_reader> readers) {
  return bulk_from_list(std::move(writes), std::move(readers));
}

}  // namespace monotable::detail
