#pragma once

// Several commands as one: a transaction, which is atomic, or a batch, which is not.

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "monotable/typed/bulk.hpp"

namespace monotable {
namespace detail {

template <class Command, class Spec>
concept member_with = requires(const Command& member) {
  typename Command::member_sink;
  { member.spec() } -> std::same_as<const Spec&>;
};

template <class... Commands>
inline constexpr bool all_read = (member_with<Commands, get_spec> && ...);

template <class... Commands>
consteval bool check_members() {
  constexpr bool alike = all_read<Commands...> || (member_with<Commands, write_spec> && ...);
  static_assert(
      alike, "monotable: a transaction or batch holds only gets, or only writes of single items");
  return alike;
}

}  // namespace detail

template <class Sink>
class transact_get_command
    : public detail::command_base<transact_get_command<Sink>, detail::transact_get_spec, Sink> {
 public:
  using transact_get_command::command_base::command_base;
};

template <class Sink>
class transact_write_command
    : public detail::command_base<transact_write_command<Sink>, detail::transact_write_spec, Sink> {
 public:
  using transact_write_command::command_base::command_base;

  /// A later call with this key, from any process, succeeds without writing.
  [[nodiscard]] transact_write_command idempotency_key(std::string key) const {
    return this->with(&detail::transact_write_spec::once,
                      detail::exactly_once_spec{true, std::move(key)});
  }
};

namespace detail {

template <class Sink>
transact_get_command<Sink> transaction_of(std::vector<get_spec> gets,
                                          std::vector<member_reader> readers = {}) {
  return transact_get_command<Sink>({std::move(gets), {}, std::move(readers)});
}

template <class Sink>
transact_write_command<Sink> transaction_of(std::vector<write_spec> writes,
                                            std::vector<member_reader> readers = {}) {
  return transact_write_command<Sink>({std::move(writes), {}, {}, std::move(readers)});
}

template <class Sink>
bulk_get_command<Sink> batch_of(std::vector<get_spec> gets,
                                std::vector<member_reader> readers = {}) {
  return bulk_get_command<Sink>(bulk_of(std::move(gets), std::move(readers)));
}

template <class Sink>
bulk_write_command<Sink> batch_of(std::vector<write_spec> writes,
                                  std::vector<member_reader> readers = {}) {
  return bulk_write_command<Sink>(bulk_of(std::move(writes), std::move(readers)));
}

template <class... Commands>
using member_specs_of =
    std::vector<std::conditional_t<all_read<Commands...>, get_spec, write_spec>>;

}  // namespace detail

/// All of the writes or none, or gets that see one moment. The result is a tuple with each get's
/// optional, each created, put, replaced or modified value, and `std::monostate` for the rest.
template <class... Commands>
auto transaction(const Commands&... members) {
  if constexpr (detail::check_members<Commands...>()) {
    return detail::transaction_of<detail::tuple_sink<typename Commands::member_sink...>>(
        detail::member_specs_of<Commands...>{members.spec()...});
  }
}

/// Gets, or writes, in as few requests as their guards allow. The result is as for `transaction`.
template <class... Commands>
auto batch(const Commands&... members) {
  if constexpr (detail::check_members<Commands...>()) {
    return detail::batch_of<detail::tuple_sink<typename Commands::member_sink...>>(
        detail::member_specs_of<Commands...>{members.spec()...});
  }
}

/// Names one command of a list, to find its result by.
template <class Result>
struct slot {
  std::size_t position;
};

/// The results of a list of commands.
class group_results {
 public:
  explicit group_results(std::vector<std::any> values) : values_(std::move(values)) {}

  /// Throws `std::bad_any_cast` or `std::out_of_range` for a slot from another list.
  template <class T>
  const T& operator[](slot<T> place) const& {
    return std::any_cast<const T&>(values_.at(place.position));
  }
  template <class T>
  T operator[](slot<T> place) && {
    return std::any_cast<T>(std::move(values_.at(place.position)));
  }

 private:
  std::vector<std::any> values_;
};

namespace detail {

template <class Sink>
std::any read_member(const delivery* found) {
  Sink sink;
  if (found != nullptr) sink.accept(*found);
  return take_member(sink);
}

class list_sink final : public result_sink {
 public:
  using result_type = group_results;

  explicit list_sink(const std::vector<member_reader>& readers)
      : readers_(readers), values_(readers.size()) {}
  void accept(const delivery& found) override {
    values_[found.slot] = readers_[found.slot](&found);
  }
  group_results take();

 private:
  std::vector<member_reader> readers_;
  std::vector<std::any> values_;
};

}  // namespace detail

/// Commands collected at run time, for `transaction` or `batch`.
template <class Spec>
class command_list {
 public:
  template <detail::member_with<Spec> Command>
  auto add(const Command& member) {
    using sink = typename Command::member_sink;
    specs_.push_back(member.spec());
    readers_.push_back(detail::read_member<sink>);
    return slot<decltype(detail::take_member(std::declval<sink&>()))>{specs_.size() - 1};
  }

  [[nodiscard]] std::size_t size() const { return specs_.size(); }
  [[nodiscard]] bool empty() const { return specs_.empty(); }

  /// Unsupported.
  [[nodiscard]] const std::vector<Spec>& specs() const { return specs_; }
  [[nodiscard]] const std::vector<detail::member_reader>& readers() const { return readers_; }

 private:
  std::vector<Spec> specs_;
  std::vector<detail::member_reader> readers_;
};

using get_list = command_list<detail::get_spec>;
using write_list = command_list<detail::write_spec>;

/// The result is a `group_results`.
template <class Spec>
auto transaction(const command_list<Spec>& members) {
  return detail::transaction_of<detail::list_sink>(members.specs(), members.readers());
}

template <class Spec>
auto batch(const command_list<Spec>& members) {
  return detail::batch_of<detail::list_sink>(members.specs(), members.readers());
}

}  // namespace monotable
