#pragma once

// From delivered items to each kind of result. A row says how one item becomes a C++ value.

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "monotable/detail/typed/binding.hpp"
#include "monotable/page.hpp"

namespace monotable::detail {

template <class T>
struct row {
  using type = T;
  static void read(T& out, const delivery& found) { read_entity(out, found); }
};

template <>
struct row<item> {
  using type = item;
  static void read(item& out, const delivery& found) { out = found.stored.to_item(); }
};

template <class... Entities>
struct variant_row {
  using type = std::variant<Entities...>;

  template <std::size_t Source = 0>
  static void read(type& out, const delivery& found) {
    if (found.source == Source) {
      read_entity(out.template emplace<Source>(), found);
    } else if constexpr (Source + 1 < sizeof...(Entities)) {
      read<Source + 1>(out, found);
    }
  }
};

template <class Child, class Parent>
struct linked_row {
  using type = linked<Child, Parent>;
  static void read(type& out, const delivery& found) { read_entity(out.child, found); }
  static void read_parent(type& out, const delivery& found) {
    read_entity(out.parent.emplace(), found);
  }
};

template <class T, auto... Members>
struct chosen_row {
  static_assert((is_part_of<member_owner<Members>, T> && ...),
                "monotable: a chosen field belongs to another entity");
  using type = std::tuple<member_type<Members>...>;

  static void read(type& out, const delivery& found) {
    T partial{};
    read_entity(partial, found);
    out = type(partial.*Members...);
  }
};

/// The same for fields that are given by their positions.
template <class T, std::size_t... Positions>
struct listed_row {
  using type = std::tuple<field_type<T, Positions>...>;

  static void read(type& out, const delivery& found) {
    T partial{};
    read_entity(partial, found);
    const auto addresses = structure_of<T>::addresses(partial);
    out = type(*static_cast<const field_type<T, Positions>*>(addresses[Positions])...);
  }
};

class void_sink : public result_sink {
 public:
  using result_type = void;
  void accept(const delivery& /*found*/) override {}
  static void take() {}
};

class count_sink final : public void_sink {
 public:
  using result_type = std::size_t;
  std::any take_partial() override { return page<std::size_t>{{count}, cursor, {}, skipped}; }
  [[nodiscard]] std::size_t take() const { return count; }
};

template <class Row>
class value_sink final : public result_sink {
 public:
  using result_type = typename Row::type;
  void accept(const delivery& found) override { Row::read(value_, found); }
  result_type take() { return std::move(value_); }

 private:
  result_type value_{};
};

template <class Row>
class optional_sink final : public result_sink {
 public:
  using result_type = std::optional<typename Row::type>;
  void accept(const delivery& found) override { Row::read(value_.emplace(), found); }
  result_type take() { return std::move(value_); }

 private:
  result_type value_;
};

template <class Row>
class page_sink final : public result_sink {
 public:
  using item_type = typename Row::type;
  using result_type = page<item_type>;

  void accept(const delivery& found) override {
    if constexpr (requires { &Row::read_parent; }) {
      if (found.source == 1) {
        // The items before these have been drained.
        Row::read_parent(items_[found.slot + items_.size() - count], found);
        return;
      }
    }
    try {
      Row::read(items_.emplace_back(), found);
    } catch (const exception&) {
      items_.pop_back();
      throw;
    }
  }
  void expect(std::size_t more) override {
    if (items_.empty()) items_.reserve(more);
  }
  std::any take_partial() override { return take(); }
  result_type take() {
    if (reversed) std::reverse(items_.begin(), items_.end());
    return {std::move(items_), std::move(cursor), std::move(back_cursor), skipped,
            std::move(undecodable)};
  }
  /// For a lazy range: what has come since the last call.
  std::vector<item_type> drain() { return std::exchange(items_, {}); }

 private:
  std::vector<item_type> items_;
};

/// One place for each input of a bulk command.
template <class Row, class Slot = std::optional<typename Row::type>>
class slots_sink final : public result_sink {
 public:
  using item_type = Slot;
  using result_type = std::vector<Slot>;

  void accept(const delivery& found) override {
    // An item that fails to decode must not be left among the partial results.
    typename Row::type whole{};
    Row::read(whole, found);
    const std::size_t position = found.slot - drained_;
    if (slots_.size() <= position) slots_.resize(position + 1);
    slots_[position] = std::move(whole);
  }
  std::any take_partial() override { return take(); }
  result_type take() {
    slots_.resize(std::max(slots_.size(), count - drained_));
    drained_ += slots_.size();
    return std::exchange(slots_, {});
  }
  result_type drain() { return take(); }

 private:
  result_type slots_;
  /// How many slots a lazy range has taken already. `slots_` starts after them.
  std::size_t drained_ = 0;
};

/// A sink's result, where it is one of several.
template <class Sink>
auto take_member(Sink& sink) {
  if constexpr (std::is_void_v<typename Sink::result_type>) {
    return std::monostate();
  } else {
    return sink.take();
  }
}

template <class... Sinks>
class tuple_sink final : public result_sink {
 public:
  using result_type = std::tuple<decltype(take_member(std::declval<Sinks&>()))...>;

  void accept(const delivery& found) override {
    std::apply(
        [&found](Sinks&... members) {
          const std::array<result_sink*, sizeof...(Sinks)> by_slot{&members...};
          by_slot[found.slot]->accept(found);
        },
        sinks_);
  }
  result_type take() {
    return std::apply([](Sinks&... members) { return result_type(take_member(members)...); },
                      sinks_);
  }

 private:
  std::tuple<Sinks...> sinks_;
};

}  // namespace monotable::detail
