#pragma once

// One codec for each member type, and one list of members for each struct.

#include <array>
#include <limits>
#include <memory>
#include <utility>

#include "monotable/detail/typed/field_types.hpp"
#include "monotable/detail/typed/reflection/enum_names.hpp"
#include "monotable/detail/typed/spelt_name.hpp"
#include "monotable/detail/typed/struct_io.hpp"

namespace monotable::detail {

/// How `T` is described, written and read. The member is not constexpr, so that the description of
/// a struct that holds a list of itself can point to itself.
template <class T>
struct bound {
  static const bound_type type;
};

template <class T, class... Members>
consteval auto describe_members(type_list<Members...> /*types*/) {
  std::array<field_spec, sizeof...(Members)> specs{
      field_spec{.type = &bound<Members>::type,
                 .kind = kind_of<Members>,
                 .optional = optional_type<Members>,
                 .stored_format = precision_of<Members>()}...};
  if constexpr (has_member_list<T>) {
    for (std::size_t i = 0; i < specs.size(); ++i) {
      const member_options& options = members<T>::list.options[i];
      check_format(options.stored_format, specs[i].kind, options.name);
      specs[i].name = options.name;
      specs[i].stored_name = options.stored_name;
      if (options.stored_format != format::native) specs[i].stored_format = options.stored_format;
    }
  } else {
    const auto names = aggregate_members<T>::names(std::index_sequence_for<Members...>());
    for (std::size_t i = 0; i < specs.size(); ++i) {
      specs[i].name = names[i];
      specs[i].stored_name = names[i];
    }
  }
  return specs;
}

template <class T>
inline constexpr auto member_specs = describe_members<T>(typename structure_of<T>::types());

constexpr bool have_distinct_names(std::span<const field_spec> specs) {
  bool all = true;
  for (const field_spec& spec : specs) {
    for (const field_spec& other : specs) all = all && (&other == &spec || other.name != spec.name);
  }
  return all;
}

/// A variant's alternatives, as the optional members of a structure.
template <class Variant>
struct variant_members;

template <class... Alternatives>
struct variant_members<std::variant<Alternatives...>> {
  using variant = std::variant<Alternatives...>;

  static constexpr std::array<field_spec, sizeof...(Alternatives)> specs{
      field_spec{.name = tag_of<Alternatives>::name,
                 .stored_name = tag_of<Alternatives>::name,
                 .type = &bound<std::optional<Alternatives>>::type,
                 .kind = field_kind::structure,
                 .optional = true}...};
  static_assert(
      have_distinct_names(specs),
      "monotable: two alternatives of a variant have the same tag; give one a monotable::tag_of");

  static void write(const variant& object, value_writer& out) {
    const auto write_one = [&]<class One>(const One& one) {
      write_entry(bound<One>::type, &one, tag_of<One>::name, out);
    };
    out.open(value_type::map);
    std::visit(write_one, object);
    out.close(value_type::map);
  }

  static void read(variant& object, const value_reader& in) {
    constexpr std::array readers{&read_one<Alternatives>...};
    const std::size_t position = alternative_in(specs, in);
    readers[position](object, in.find(specs[position].stored_name).value());
  }

  template <class One>
  static void read_one(variant& object, const value_reader& in) {
    read_entry(bound<One>::type, &object.template emplace<One>(), tag_of<One>::name, in);
  }
};

template <class T>
constexpr value_type container_type() {
  if constexpr (kind_of<T> == field_kind::list) {
    return value_type::list;
  } else if constexpr (is_number(kind_of<typename T::value_type>)) {
    return value_type::number_set;
  } else {
    return kind_of<typename T::value_type> == field_kind::binary ? value_type::binary_set
                                                                 : value_type::string_set;
  }
}

template <class T>
void write_container(const T& container, value_writer& out) {
  using element = typename element_of<T>::type;
  if constexpr (kind_of<T> == field_kind::map) {
    out.open(value_type::map);
    for (const auto& entry : container)
      write_entry(bound<element>::type, &entry.second, entry.first, out);
    out.close(value_type::map);
  } else {
    std::size_t position = 0;
    out.open(container_type<T>());
    for (const element& one : container) {
      write_element(bound<element>::type, &one, position, out);
      ++position;
    }
    out.close(container_type<T>());
  }
}

template <class T>
void read_container(T& container, const value_reader& in) {
  using element = typename element_of<T>::type;
  container.clear();
  if constexpr (kind_of<T> == field_kind::map) {
    in.for_each_member([&container](std::string_view key, const value_reader& stored) {
      read_entry(bound<element>::type, &container.try_emplace(std::string(key)).first->second, key,
                 stored);
    });
  } else {
    if constexpr (kind_of<T> == field_kind::list && requires { container.reserve(1); })
      container.reserve(in.size_hint());
    in.for_each_element(container_type<T>(), [&container](const value_reader& stored) {
      if constexpr (kind_of<T> == field_kind::list && !std::is_same_v<element, bool>) {
        const std::size_t position = container.size();
        read_element(bound<element>::type, &container.emplace_back(), position, stored);
      } else {
        element one{};
        read_element(bound<element>::type, &one, container.size(), stored);
        container.insert(container.end(), std::move(one));
      }
    });
  }
}

template <class Time>
void write_time(const Time& time, value_writer& out) {
  if constexpr (precision_of<Time>() == format::native) {
    write_timestamp(time, out);
  } else {
    const timestamp whole = std::chrono::floor<std::chrono::milliseconds>(time);
    out.string(exact_time_text({whole, time - whole}, time_decimals(precision_of<Time>())));
  }
}

template <class Time>
Time read_time_as(const value_reader& in) {
  using unit = typename Time::duration;
  if constexpr (precision_of<Time>() == format::native) {
    return std::chrono::floor<unit>(read_timestamp(in, unit(1)));
  } else {
    const exact_time time =
        read_exact_time(in, std::chrono::floor<std::chrono::milliseconds>(unit::max()));
    return std::chrono::floor<unit>(time.whole) + std::chrono::floor<unit>(time.rest);
  }
}

template <class T>
void write_bound(const void* erased, value_writer& out) {
  const T& object = *static_cast<const T*>(erased);
  constexpr field_kind kind = kind_of<T>;
  if constexpr (has_codec<T>) {
    const typename codec<T>::stored stored = codec<T>::to_stored(object);
    bound<typename codec<T>::stored>::type.write(&stored, out);
  } else if constexpr (optional_type<T>) {
    if (object) {
      bound<required_t<T>>::type.write(&*object, out);
    } else {
      out.null();
    }
  } else if constexpr (std::is_enum_v<T>) {
    out.string(names_of<T>().name_of(static_cast<std::size_t>(object)));
  } else if constexpr (kind == field_kind::string) {
    out.string(object);
  } else if constexpr (kind == field_kind::boolean) {
    out.boolean(object);
  } else if constexpr (kind == field_kind::integer && std::is_signed_v<T>) {
    out.integer(object);
  } else if constexpr (is_number(kind)) {
    out.number(decimal(object));
  } else if constexpr (kind == field_kind::timestamp) {
    write_time(object, out);
  } else if constexpr (kind == field_kind::binary) {
    out.bytes(std::as_bytes(std::span(object)));
  } else if constexpr (kind == field_kind::null) {
    out.null();
  } else if constexpr (kind == field_kind::any) {
    out.write(object);
  } else if constexpr (is_variant<T>) {
    variant_members<T>::write(object, out);
  } else if constexpr (kind == field_kind::structure) {
    auto addresses = structure_of<T>::addresses(object);
    write_structure(member_specs<T>, addresses, out);
  } else {
    write_container(object, out);
  }
}

template <class T>
T read_through_codec(const value_reader& in) {
  typename codec<T>::stored stored{};
  bound<decltype(stored)>::type.read(&stored, in);
  return result<T>(codec<T>::from_stored(stored)).value();
}

template <class T>
void read_scalar(T& object, const value_reader& in) {
  constexpr field_kind kind = kind_of<T>;
  if constexpr (std::is_enum_v<T>) {
    object = static_cast<T>(names_of<T>().number_of(in.string()));
  } else if constexpr (kind == field_kind::string) {
    object = in.string();
  } else if constexpr (kind == field_kind::boolean) {
    object = in.boolean();
  } else if constexpr (kind == field_kind::integer && std::is_signed_v<T>) {
    object = static_cast<T>(
        read_signed(in, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  } else if constexpr (kind == field_kind::integer) {
    object = static_cast<T>(read_unsigned(in, std::numeric_limits<T>::max()));
  } else if constexpr (kind == field_kind::floating) {
    read_floating(in, object);
  } else if constexpr (kind == field_kind::decimal) {
    object = in.number();
  } else if constexpr (kind == field_kind::timestamp) {
    object = read_time_as<T>(in);
  } else {
    object.clear();
    for (const std::byte byte : in.bytes())
      object.push_back(static_cast<typename T::value_type>(byte));
  }
}

template <class T>
void read_bound(void* erased, const value_reader& in) {
  T& object = *static_cast<T*>(erased);
  constexpr field_kind kind = kind_of<T>;
  if constexpr (has_codec<T>) {
    object = read_through_codec<T>(in);
  } else if constexpr (optional_type<T>) {
    if (in.type() == value_type::null) {
      object.reset();
    } else {
      bound<required_t<T>>::type.read(&object.emplace(), in);
    }
  } else if constexpr (is_scalar(kind)) {
    read_scalar(object, in);
  } else if constexpr (kind == field_kind::null) {
    if (in.type() != value_type::null) fail_type(value_type::null, in.type());
  } else if constexpr (kind == field_kind::any) {
    object = in.to_value();
  } else if constexpr (is_variant<T>) {
    variant_members<T>::read(object, in);
  } else if constexpr (kind == field_kind::structure) {
    auto addresses = structure_of<T>::addresses(object);
    read_structure(member_specs<T>, addresses, in);
  } else {
    read_container(object, in);
  }
}

template <class T>
bool is_stored_bound(const void* erased) {
  const T& object = *static_cast<const T*>(erased);
  if constexpr (has_codec<T>) {
    const typename codec<T>::stored stored = codec<T>::to_stored(object);
    return is_stored_bound<typename codec<T>::stored>(&stored);
  } else if constexpr (optional_type<T> && kind_of<T> == field_kind::set) {
    return object && is_stored_bound<required_t<T>>(&*object);
  } else if constexpr (optional_type<T>) {
    return object.has_value();
  } else {
    return !object.empty();
  }
}

template <class T>
void clear_bound(void* erased) {
  *static_cast<T*>(erased) = T();
}

template <class T>
condition guard_bound(const path& field, const value& written) {
  return codec<T>::guard(field, read_through_codec<T>(value_reader(written)));
}

template <class T>
value read_back_bound(const value& stored) {
  if constexpr (has_codec<T>) {
    const T object = read_through_codec<T>(value_reader(stored));
    return encode_bound(bound<T>::type, &object);
  } else {
    T number{};
    read_floating(value_reader(stored), number);
    return decimal(number);
  }
}

template <class Enum>
std::span<const std::string_view> enum_choices() {
  return names_of<Enum>().all();
}

/// The first field that is neither hidden nor of a type that can be stored, or the number of
/// fields.
constexpr std::size_t first_unsupported(std::span<const field_spec> fields) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].kind == field_kind::unsupported && fields[i].storage != field_storage::hidden)
      return i;
  }
  return fields.size();
}

/// A template of its own, so that the compiler's message names the field and its type.
template <spelt_name Field, class FieldType>
constexpr void refuse_field() {
  static_assert(kind_of<FieldType> != field_kind::unsupported,
                "monotable cannot store a field of this type; give it a monotable::codec, declare "
                "the field hidden, or leave it out with monotable::members");
}

template <class T, std::size_t Position>
constexpr void refuse_field_at() {
  if constexpr (Position < member_specs<T>.size()) {
    constexpr std::string_view name = member_specs<T>[Position].name;
    refuse_field<spelt_name<name.size()>(name), field_type<T, Position>>();
  }
}

template <class T>
consteval type_spec describe_type() {
  type_spec type{.kind = kind_of<T>};
  if constexpr (has_codec<T>) {
    static_assert(!optional_type<typename codec<T>::stored>,
                  "monotable: a codec's stored type cannot be optional; make the field optional");
    type = describe_type<typename codec<T>::stored>();
    type.read_back = read_back_bound<T>;
    if constexpr (requires { &codec<T>::guard; }) type.guard = guard_bound<T>;
    if constexpr (requires { &codec<T>::on_update; }) type.on_update = codec<T>::on_update;
  } else if constexpr (optional_type<T>) {
    type = describe_type<required_t<T>>();
    type.optional = true;
  } else if constexpr (std::is_enum_v<T>) {
    type.name = type_name<T>();
    type.enum_choices = enum_choices<T>;
  } else if constexpr (std::is_same_v<T, float>) {
    type.single_precision = true;
  } else if constexpr (std::is_same_v<T, long double>) {
    type.read_back = read_back_bound<T>;
  } else if constexpr (kind_of<T> == field_kind::timestamp) {
    type.time_precision = precision_of<T>();
  } else if constexpr (kind_of<T> == field_kind::integer) {
    type.least = std::numeric_limits<T>::min();  // NOLINT(bugprone-signed-char-misuse)
    type.most = std::numeric_limits<T>::max();
  } else if constexpr (is_container(kind_of<T>)) {
    type.element = &bound<typename element_of<T>::type>::type;
  } else if constexpr (is_variant<T>) {
    type.members = variant_members<T>::specs;
    type.name = "variant";
    type.is_variant = true;
  } else if constexpr (kind_of<T> == field_kind::structure) {
    refuse_field_at<T, first_unsupported(member_specs<T>)>();
    type.members = member_specs<T>;
    type.name = type_name<T>();
  }
  return type;
}

template <class T>
consteval bound_type bind_type() {
  if constexpr (kind_of<T> == field_kind::unsupported) {
    return {{.kind = field_kind::unsupported}};
  } else if constexpr (optional_type<T> || kind_of<T> == field_kind::set) {
    return {describe_type<T>(), write_bound<T>, read_bound<T>, is_stored_bound<T>, clear_bound<T>};
  } else {
    return {describe_type<T>(), write_bound<T>, read_bound<T>, nullptr, clear_bound<T>};
  }
}

template <class T>
constinit const bound_type bound<T>::type = bind_type<T>();

/// A struct as a record. It keeps `Holder` alive: the struct itself, or whatever owns it.
template <class T, class Holder = T>
class record_of final : public struct_record {
 public:
  explicit record_of(T object) : holder_(std::move(object)) { point_at(holder_); }
  record_of(const T& object, Holder owner) : holder_(std::move(owner)) { point_at(object); }

 private:
  void point_at(const T& object) {
    addresses_ = structure_of<T>::addresses(object);
    bind(&object, member_specs<T>, addresses_);
  }

  Holder holder_;
  std::array<const void*, structure_of<T>::count> addresses_{};
};

/// Takes ownership of `made`. This is quicker to compile than a `make_shared` for each struct.
std::shared_ptr<const record> share(const record* made);

template <class T>
std::shared_ptr<const record> make_record(T object) {
  return share(new record_of<T>(std::move(object)));
}

template <class T>
void read_entity(T& object, const delivery& found) {
  if (found.written != nullptr)
    object = *static_cast<const T*>(static_cast<const struct_record*>(found.written)->object());
  auto addresses = structure_of<T>::addresses(object);
  fill_struct(member_specs<T>, addresses, found);
}

}  // namespace monotable::detail
