#include "operation/item_cache.hpp"

#include <utility>

#include "request/item_key.hpp"

namespace monotable::detail {
namespace {

/// An estimate, with the allocator's and the containers' own share.
std::size_t memory_of(const value& content) {
  constexpr std::size_t each_node = sizeof(value) + 80;
  if (is_set(content.type())) return memory_of(set_members(content));
  std::size_t bytes = each_node;
  if (content.type() == value_type::string) bytes += content.as_string().size();
  if (content.type() == value_type::binary) bytes += content.as_binary().size();
  if (content.type() == value_type::list) {
    for (const value& element : content.as_list()) bytes += memory_of(element);
  }
  if (content.type() == value_type::map) {
    for (const auto& [name, member] : content.as_map()) bytes += name.size() + memory_of(member);
  }
  return bytes;
}

}  // namespace

std::string item_cache::identity_in(std::string_view table_name, const value_reader& key) const {
  std::string identity(table_name);
  const auto known = key_attributes_.find(table_name);
  if (known == key_attributes_.end()) return identity;
  for (const std::string& name : known->second) append_identity_part(identity, key.find(name));
  return identity;
}

std::optional<item_cache::position> item_cache::find_entry(std::string_view table_name,
                                                           const value_reader& key) const {
  const auto found = by_identity_.find(identity_in(table_name, key));
  return found != by_identity_.end() ? std::optional(found->second) : std::nullopt;
}

item_cache::position item_cache::touch(std::string_view table_name, const value_reader& key) {
  if (const std::optional<position> found = find_entry(table_name, key)) {
    entries_.splice(entries_.begin(), entries_, *found);
  } else {
    entries_.push_front({identity_in(table_name, key)});
    by_identity_.emplace(entries_.front().identity, entries_.begin());
  }
  return entries_.begin();
}

item_cache::finding item_cache::look_up(std::string_view table_name, const key_schema& layout,
                                        const item& key, const moment& oldest, const moment& now) {
  const std::scoped_lock lock(mutex_);
  if (!key_attributes_.contains(table_name)) {
    std::vector<std::string>& names = key_attributes_[std::string(table_name)];
    for (const key_attribute& attribute : layout.attributes) names.emplace_back(attribute.name);
  }
  entry& own = *touch(table_name, value_reader(key));
  if (own.bypassed_until && !now.is_past(*own.bypassed_until)) return {finding::advice::bypass};
  own.bypassed_until.reset();
  if (own.as_of && !oldest.is_past(*own.as_of)) return {finding::advice::use, own.stored};
  if (own.reading_since && !oldest.is_past(*own.reading_since))
    return {finding::advice::wait, nullptr, own.changed};
  own.reading_since = now;
  own.changed = ++latest_;
  return {finding::advice::read, nullptr, own.changed};
}

void item_cache::end_read(std::string_view table_name, const item& key, stamp claim,
                          std::optional<content> found) {
  const std::scoped_lock lock(mutex_);
  const std::optional<position> own = find_entry(table_name, value_reader(key));
  // A write or a later read has come between, and knows better.
  if (!own || (*own)->changed != claim) return;
  if (found) {
    const moment began = (*own)->reading_since.value();
    fill(*own, std::move(*found), began);
  } else {
    remove(*own);
  }
}

void item_cache::learn(std::string_view table_name, const value_reader& subject, outcome left,
                       stamp before, const moment& began) {
  const std::scoped_lock lock(mutex_);
  if (left == outcome::pending && key_attributes_.contains(table_name)) {
    // As long as a migration waits for a request that is on its way.
    constexpr std::chrono::seconds longest_flight(75);
    const auto doubted = touch(table_name, subject);
    doubted->bypassed_until = began.after(longest_flight);
    fill(doubted, nullptr, std::nullopt);
    return;
  }
  const std::optional<position> own = find_entry(table_name, subject);
  if (!own || (*own)->bypassed_until) return;
  // Of two requests that overlap, either may have run last.
  if (left == outcome::unknown || (*own)->changed > before) {
    remove(*own);
  } else {
    fill(*own, left == outcome::stored ? std::make_shared<const item>(subject.to_item()) : nullptr,
         began);
  }
}

void item_cache::fill(position filled, content stored, const std::optional<moment>& as_of) {
  std::size_t bytes = (2 * sizeof(entry)) + filled->identity.size();
  if (stored) {
    for (const auto& [name, attribute] : *stored) bytes += name.size() + memory_of(attribute);
  }
  bytes_ += bytes;
  bytes_ -= std::exchange(filled->bytes, bytes);
  filled->as_of = as_of;
  filled->stored = std::move(stored);
  filled->reading_since.reset();
  filled->changed = ++latest_;
  if (bytes > most_bytes) remove(filled);
  while (bytes_ > most_bytes) remove(std::prev(entries_.end()));
}

void item_cache::remove(position removed) {
  bytes_ -= removed->bytes;
  by_identity_.erase(removed->identity);
  entries_.erase(removed);
}

void item_cache::clear() {
  const std::scoped_lock lock(mutex_);
  by_identity_.clear();
  entries_.clear();
  key_attributes_.clear();
  bytes_ = 0;
}

}  // namespace monotable::detail
