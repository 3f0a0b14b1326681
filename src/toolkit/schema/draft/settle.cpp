#include "toolkit/schema/draft/settle.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/schema_rules.hpp"
#include "toolkit/schema/file/queries.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::schema {
namespace {

using purpose = fill_spec::purpose;
using origin = attribute_source::origin;

secondary_index index_from(const index_draft& index, const table& home) {
  const std::span<const key_attribute> partition(index.partition);
  require(!index.local || index.sort.size() == 1, index.name,
          "a local index has one sort attribute");
  const secondary_index made(
      index.name, key_schema(index.local ? partition.first(0) : partition, std::span(index.sort)),
      index.local);
  name_list included;
  for (const std::string_view attribute : index.included) {
    if (!made.key().has(attribute) && !home.key().has(attribute)) add_once(included, attribute);
  }
  if (index.projected == projection::all) return made;
  return included.empty() ? made.keys_only() : made.include(std::span(std::as_const(included)));
}

class entity_settler {
 public:
  entity_settler(schema_draft& draft, const table& home, entity_draft& entity)
      : draft_(draft), home_(home), entity_(entity) {}

  void settle() {
    const name_list filled = names_in(entity_.fills, &fill_spec::attribute);
    keep_valid(entity_.fills, "the template of ", &fill_spec::attribute, [this](const auto& fill) {
      const key_template parsed = template_of(fill);
      for (const key_part& part : parsed.parts) check_names_field(entity_.fields, part);
      check_fill(spec(), fill);
    });
    require_key_fields();
    check_primary_key(spec());
    for (const secondary_index& index : home_.indexes()) settle_index(index);
    for (const secondary_index& index : home_.indexes()) keep_lost_keys(index.key(), filled);
    if (entity_.writes_half_keys) {
      for (const secondary_index& index : home_.indexes()) keep_half_key(index.key());
    }
    assign_purposes();
    settle_fields();
    keep_valid(entity_.uniques, "the uniqueness of ", &unique_spec::field,
               [this](const auto& unique) { check_unique(spec(), unique); });
    keep_valid(entity_.sparse, "the condition of ", &sparse_spec::index,
               [this](const auto& sparse) { check_sparse(spec(), sparse.index); });
    mark_fills_of_defaults_inferred();
    std::erase_if(entity_.inferred,
                  [this](std::string_view name) { return !is_touched_by_repair(name); });
    require(
        !entity_.fields.empty() && entity_.fields.size() <= max_fields &&
            entity_.fills.size() <= max_fills && entity_.uniques.size() <= max_uniques &&
            entity_.constants.size() <= max_constants,
        entity_.name,
        "an entity has 1 to 500 fields, and at most 64 templates, 8 unique fields and 8 constants");
    check_entity(spec());
  }

 private:
  [[nodiscard]] entity_spec spec() const { return entity_.spec(home_); }

  /// Removes each part for which `check` throws, and notes why.
  template <class Part, class Check>
  void keep_valid(std::vector<Part>& parts, std::string_view what, std::string_view Part::* name,
                  const Check& check) {
    std::vector<Part> valid;
    for (const Part& part : parts) {
      if (draft_.carry(concat(what, entity_.place_of(part.*name)), [&] { check(part); }))
        valid.push_back(part);
    }
    parts = std::move(valid);
  }

  void require_key_fields() {
    const key_signature signature = item_signature(spec());
    for (const key_argument& argument : signature.arguments)
      draft_.set_optional(entity_.fields[argument.field], false);
  }

  void settle_index(const secondary_index& index) {
    if (draft_.carry(concat("the keys of ", entity_.name, " in the index ", index.name()),
                     [&] { check_key(spec(), index.key()); }))
      return;
    std::erase_if(entity_.fills, [&](const fill_spec& fill) {
      return index.key().has(fill.attribute) && !home_.key().has(fill.attribute);
    });
  }

  /// The source's program goes on writing a key whose template could not be carried over. As a
  /// field it is kept, and `design` does not take its index for a free one.
  void keep_lost_keys(const key_schema& key, const name_list& filled) {
    const std::size_t count = entity_.fields.size();
    for (const key_attribute& attribute : key.attributes) {
      if (!has(filled, attribute.name) || has_field(spec(), attribute.name) ||
          source_of(spec(), attribute.name).from != origin::none)
        continue;
      const std::string_view type = attribute.type == key_type::number ? "decimal" : "string";
      field_spec field = draft_.make_field(attribute.name, schema_draft::basic(type));
      draft_.set_optional(field, true);
      entity_.fields.push_back(field);
    }
    if (!attempt([&] { check_key(spec(), key); })) entity_.fields.resize(count);
  }

  /// Whether a repair writes the attribute, or claims the field.
  [[nodiscard]] bool is_touched_by_repair(std::string_view name) const {
    return (source_of(spec(), name).from == origin::fill && !home_.key().has(name)) ||
           has(names_in(entity_.uniques, &unique_spec::field), name);
  }

  /// Whether an item can lack the attribute because a field of its template is absent. A template
  /// whose only part is `:optional` is always written.
  [[nodiscard]] bool may_be_unwritten(std::string_view attribute) const {
    const key_template pattern = source_of(spec(), attribute).pattern;
    if (pattern.parts.size() == 1 && pattern.parts[0].optional) return false;
    return std::ranges::any_of(pattern.parts, [this](const key_part& part) {
      return field_named(spec(), part.field).optional;
    });
  }

  /// A field that was removed reads as its default, so a repair would put its item back in the
  /// index.
  void mark_fills_of_defaults_inferred() {
    for (const fill_spec& fill : entity_.fills) {
      if (fill.use != purpose::key && fill.use != purpose::attribute) continue;
      const key_template pattern = parse_key_template(fill.text);
      for (const key_part& part : pattern.parts) {
        if (has(entity_.removable_defaults, part.field)) add_once(entity_.inferred, fill.attribute);
      }
    }
  }

  /// The other library puts an item in an index by writing just the half of the key that it lacked.
  /// So the half that is there must be written and kept by itself, as a further attribute is.
  void keep_half_key(const key_schema& key) {
    for (fill_spec& fill : entity_.fills) {
      if (fill.use != purpose::key || !key.has(fill.attribute) || home_.key().has(fill.attribute) ||
          has(entity_.inferred, fill.attribute))
        continue;
      const auto is_other_and_unwritten = [&](const key_attribute& other) {
        return other.name != fill.attribute && may_be_unwritten(other.name);
      };
      if (std::ranges::any_of(key.attributes, is_other_and_unwritten))
        fill.use = purpose::attribute;
    }
  }

  /// A schema file gives a key's templates together, so it needs one for each attribute. Any
  /// other template is written as a further attribute.
  void assign_purposes() {
    name_list declared;
    for (const std::string_view name : places_of(home_)) {
      const auto& attributes = home_.key_of(name).attributes;
      const auto is_field = [this](const key_attribute& attribute) {
        return source_of(spec(), attribute.name).from == origin::field;
      };
      const auto is_declarable = [&](const key_attribute& attribute) {
        const auto fill = std::ranges::find(entity_.fills, attribute.name, &fill_spec::attribute);
        return is_field(attribute) || (fill != entity_.fills.end() && fill->use == purpose::key);
      };
      if (!std::ranges::all_of(attributes, is_declarable)) continue;
      for (const key_attribute& attribute : attributes) {
        declared.push_back(attribute.name);
        if (!is_field(attribute)) continue;
        const attribute_source source = source_of(spec(), attribute.name);
        draft_.fill(entity_, attribute.name, part_text(source.pattern.parts[0].field, ""));
      }
    }
    for (fill_spec& fill : entity_.fills) {
      if (fill.use == purpose::key && !has(declared, fill.attribute)) fill.use = purpose::attribute;
    }
  }

  void settle_fields() {
    for (field_spec& field : entity_.fields) {
      if (field.role == field_role::none) continue;
      const bool keeps_role = draft_.carry(concat("the role of ", entity_.place_of(field.name)),
                                           [&] { check_field(spec(), field); });
      if (!keeps_role) field.role = field_role::none;
    }
    keep_valid(entity_.fields, "the field ", &field_spec::name,
               [this](const auto& field) { check_field(spec(), field); });
  }

  schema_draft& draft_;
  const table& home_;
  entity_draft& entity_;
};

/// A copy of the entity in which the raw parts of the fills of `attributes` refuse any value that
/// holds `delimiter`. It edits the text, because a parsed template cannot be printed again.
entity_draft without_delimiter(schema_draft& draft, entity_draft entity,
                               std::span<const std::string_view> attributes, char delimiter) {
  for (fill_spec& fill : entity.fills) {
    if (std::ranges::count(attributes, fill.attribute) == 0) continue;
    const key_template parsed = template_of(fill);
    std::string text;
    std::string_view rest = fill.text;
    for (const key_part& part : parsed.parts) {
      text += take_until(rest, '}');
      if (part.raw && part.excluded == 0 && part.followed_by != std::string_view(&delimiter, 1))
        text += fmt::format(":without({})", delimiter);
      text += '}';
      rest.remove_prefix(1);
    }
    fill.text = draft.keep(concat(text, rest));
  }
  return entity;
}

}  // namespace

const table& settle_table(schema_draft& draft) {
  const table_draft& wanted = draft.home;
  const std::string_view name = draft.keep(wanted.name);
  require(wanted.key.partition.size() == 1 && wanted.key.sort.size() <= 1, name,
          "a table's key has one partition attribute and at most one sort attribute");
  table home = wanted.key.sort.empty() ? table(name, wanted.key.partition[0])
                                       : table(name, wanted.key.partition[0], wanted.key.sort[0]);
  home = home.type_marker(wanted.marker).stream(wanted.stream);
  for (const std::string_view prefix : wanted.reserved) home = home.reserve(prefix);
  if (!wanted.expiry.empty()) home = home.time_to_live(wanted.expiry);
  for (const index_draft& index : wanted.indexes)
    draft.carry(concat("the index ", index.name),
                [&] { home = home.index(index_from(index, home)); });
  return draft.storage.keep(home);
}

void settle_entity(schema_draft& draft, const table& home, entity_draft& entity) {
  entity_settler(draft, home, entity).settle();
}

bool keep_apart(schema_draft& draft, const table& home, entity_draft& left, entity_draft& right,
                function_ref<bool(const entity_draft&)> suits) {
  const auto collide = [&home](const entity_draft& one, const entity_draft& other) {
    return keys_can_collide(one.spec(home), other.spec(home));
  };
  if (!collide(left, right)) return true;
  if (!home.marker_attribute().empty()) {
    left.shares_keys = true;
    right.shares_keys = true;
    return true;
  }
  // Narrowing the sort key alone is tried before narrowing the whole key.
  const name_list key = names_in(home.key().attributes, &key_attribute::name);
  for (std::size_t count = 1; count <= key.size(); ++count) {
    const auto attributes = std::span(key).last(count);
    for (const char delimiter : std::string_view("#|:/;~_-")) {
      const entity_draft narrow_left = without_delimiter(draft, left, attributes, delimiter);
      const entity_draft narrow_right = without_delimiter(draft, right, attributes, delimiter);
      if (collide(narrow_left, narrow_right)) continue;
      const bool narrows_left = collide(left, narrow_right);
      const bool narrows_right = !narrows_left || collide(narrow_left, right);
      if ((narrows_left && !suits(narrow_left)) || (narrows_right && !suits(narrow_right)))
        continue;
      if (narrows_left) left = narrow_left;
      if (narrows_right) right = narrow_right;
      return true;
    }
  }
  return false;
}

void settle_entities(schema_draft& draft, const table& home) {
  std::deque<entity_draft> settled;
  for (entity_draft& entity : draft.entities) {
    draft.carry(concat("the entity ", entity.name), [&] {
      require(settled.size() < max_entities, entity.name, "a schema has at most 500 entities");
      settle_entity(draft, home, entity);
      std::vector<entity_spec> all;
      for (entity_draft& earlier : settled) {
        keep_apart(draft, home, earlier, entity, [](const entity_draft&) { return true; });
        all.push_back(earlier.spec(home));
      }
      all.push_back(entity.spec(home));
      check_newest_entity(home, all);
      settled.push_back(entity);
    });
  }
  draft.entities = std::move(settled);
}

}  // namespace monotable::toolkit::schema
