#include "toolkit/operate/backup/earlier_items.hpp"

#include <algorithm>

#include "request/item_key.hpp"
#include "value/crypto.hpp"
#include "value/identity_text.hpp"

namespace monotable::toolkit::operate {
namespace {

std::array<char, 16> half_of(const digest& whole) {
  std::array<char, 16> half{};
  std::copy_n(whole.bytes.begin(), half.size(), half.begin());
  return half;
}

}  // namespace

earlier_items::short_hash earlier_items::key_hash(const item& stored) const {
  return half_of(sha256(identity_of(home_, value_reader(stored))));
}

earlier_items::short_hash earlier_items::content_hash(const item& stored) {
  return half_of(sha256(identity_text(stored)));
}

void earlier_items::add(const item& stored) {
  entries_.push_back({.key = key_hash(stored), .content = content_hash(stored)});
}

void earlier_items::sort() { std::ranges::sort(entries_, {}, &entry::key); }

std::size_t earlier_items::position_of(const item& stored) const {
  if (entries_.empty()) return 0;
  const short_hash key = key_hash(stored);
  const auto found = std::ranges::lower_bound(entries_, key, {}, &entry::key);
  if (found == entries_.end() || found->key != key) return entries_.size();
  return static_cast<std::size_t>(found - entries_.begin());
}

bool earlier_items::match(const item& of_source) {
  const std::size_t position = position_of(of_source);
  if (position == entries_.size()) return false;
  entry& earlier = entries_[position];
  if (!earlier.is_matched) ++matched_;
  earlier.is_matched = true;
  return earlier.content == content_hash(of_source);
}

bool earlier_items::is_surplus(const item& stored) const {
  const std::size_t position = position_of(stored);
  return position < entries_.size() && !entries_[position].is_matched;
}

}  // namespace monotable::toolkit::operate
