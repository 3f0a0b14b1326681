#pragma once

// The words by which the schema record names the parts of a shape.

#include <array>

#include "monotable/detail/schema/format_traits.hpp"
#include "schema/entity_model.hpp"
#include "versions/stored_words.hpp"

namespace monotable::detail {

inline constexpr auto kind_words = std::to_array<stored_word<field_kind>>({
    {field_kind::string, "string"},
    {field_kind::integer, "integer"},
    {field_kind::floating, "floating"},
    {field_kind::decimal, "decimal"},
    {field_kind::timestamp, "timestamp"},
    {field_kind::boolean, "boolean"},
    {field_kind::binary, "binary"},
    {field_kind::null, "null"},
    {field_kind::list, "list"},
    {field_kind::set, "set"},
    {field_kind::map, "map"},
    {field_kind::structure, "structure"},
    {field_kind::any, "any"},
    {field_kind::unsupported, "unsupported"},
});

inline constexpr auto storage_words = std::to_array<stored_word<field_storage>>({
    {field_storage::attribute, ""},
    {field_storage::packed, "packed"},
    {field_storage::key_only, "key_only"},
});

inline constexpr auto role_words = std::to_array<stored_word<field_role>>({
    {field_role::none, ""},
    {field_role::created, "created"},
    {field_role::updated, "updated"},
    {field_role::revision, "revision"},
    {field_role::expiry, "expiry"},
    {field_role::generated, "generated"},
});

inline constexpr auto upkeep_words = std::to_array<stored_word<field_upkeep>>({
    {field_upkeep::none, ""},
    {field_upkeep::count, "count"},
    {field_upkeep::sum, "sum"},
    {field_upkeep::sequence, "sequence"},
    {field_upkeep::copy, "copy"},
    {field_upkeep::counter, "counter"},
});

inline constexpr auto deletion_words = std::to_array<stored_word<on_delete>>({
    {on_delete::refuse, "refuse"},
    {on_delete::cascade, "cascade"},
    {on_delete::clear, "clear"},
    {on_delete::keep, "keep"},
});

inline constexpr auto purpose_words = std::to_array<stored_word<fill_spec::purpose>>({
    {fill_spec::purpose::key, ""},
    {fill_spec::purpose::attribute, "attribute"},
    {fill_spec::purpose::composite, "composite"},
    {fill_spec::purpose::piece, "piece"},
});

inline constexpr auto key_type_words = std::to_array<stored_word<key_type>>({
    {key_type::string, ""},
    {key_type::number, "N"},
    {key_type::binary, "B"},
});

inline std::string_view format_word(format form) {
  return form == format::native ? "" : traits_of(form).name;
}

}  // namespace monotable::detail
