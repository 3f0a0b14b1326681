#include "toolkit/design/keys/joining.hpp"

#include <algorithm>

#include "request/pattern_commands.hpp"
#include "toolkit/design/analysis/key_overlap.hpp"
#include "toolkit/design/analysis/obstacles.hpp"
#include "toolkit/design/keys/key_layout.hpp"
#include "toolkit/design/keys/need_maker.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::design {
namespace {

/// The host's partition template, with the guest's fields in place of its own. It edits the text,
/// because a parsed template cannot be printed again.
std::string borrowed_partition(const key_need::member& host, const key_need::member& guest,
                               std::string_view index) {
  const std::string_view attribute = host.entity->key(index).attributes[0]->name;
  const auto fill = std::ranges::find(host.entity->spec.fills, attribute, &fill_spec::attribute);
  if (fill == host.entity->spec.fills.end()) return {};
  std::string text;
  std::string_view rest = fill->text;
  while (!rest.empty()) {
    text += take_until(rest, '{');
    if (rest.empty()) break;
    const std::string_view name = rest.substr(1, rest.find_first_of(":}") - 1);
    const auto given = std::ranges::find(host.by, name, &field_model::name);
    text += concat("{", given != host.by.end()
                            ? guest.by[static_cast<std::size_t>(given - host.by.begin())]->name
                            : name);
    rest.remove_prefix(name.size() + 1);
  }
  return text;
}

std::ptrdiff_t hot_partitions(const census& counts) {
  return std::ranges::count_if(partition_loads(counts, usage_of(counts.schema())),
                               [](const partition_load& load) { return load.is_hot(load.shards); });
}

/// Whether the pattern gives a term exactly, to a key that another reads in any case.
bool takes_key_of_any_case(const schema_file& schema, const access_pattern& pattern,
                           const pattern_route& route) {
  const auto asks_any_case = [&](const access_pattern& other, std::string_view text) {
    const std::string any_case = concat(text, any_case_suffix);
    return (std::ranges::contains(other.by, any_case) || other.range == any_case) &&
           has(other.entities, pattern.entities.front()) && route_of(other).index == route.index;
  };
  const entity_model& first = *pattern.entities.front();
  const auto is_blurred = [&](std::string_view text) {
    const std::string_view name = field_in(pattern, first.spec, text);
    if (name.empty() || first.field(name).case_in_key != letter_case::kept ||
        is_case_format(first.field(name).stored_format))
      return false;
    return std::ranges::any_of(
        schema.patterns, [&](const access_pattern& other) { return asks_any_case(other, text); });
  };
  return !route.index.empty() &&
         (std::ranges::any_of(pattern.by, is_blurred) || is_blurred(pattern.range));
}

/// Of a pattern's entities, a host has a key in the index already, and a guest is to be given one.
class joiner {
 public:
  joiner(schema_editor& file, const schema_file& schema, const access_pattern& pattern)
      : file_(file),
        schema_(schema),
        counts_(schema),
        maker_(counts_),
        pattern_(pattern),
        need_(maker_.plain_need(pattern)) {}

  bool join_in(std::string_view index) {
    std::vector<const key_need::member*> hosts;
    std::vector<const key_need::member*> guests;
    for (const key_need::member& member : need_.members) {
      const bool is_free = index.empty()
                               ? file_.lacks_key(member.entity->spec.name)
                               : is_free_in(*member.entity, schema_.home->index_named(index));
      if (is_free) {
        if (index.empty() && !fits_table(member)) return false;
        guests.push_back(&member);
      } else {
        if (!is_held_in(*member.entity, index)) return false;
        hosts.push_back(&member);
      }
    }
    if (hosts.empty() || guests.empty() || schema_.home->key_of(index).sort_size() == 0)
      return false;
    const key_model& key = hosts.front()->entity->key(index);
    if (key.signature.partition_size != need_.depth()) return false;

    // The guests' labels are tried plain, then with a prefix that sorts right after a host's label,
    // and last with one that sorts before every label.
    std::vector<std::string> prefixes{""};
    for (const key_need::member* host : hosts) {
      const std::string_view lead = host->entity->key(index).attributes.back()->lead;
      add_once(prefixes, concat(lead.substr(0, lead.find('#')), "_"));
    }
    prefixes.emplace_back("#");
    return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
      schema_editor trial = file_;
      for (const key_need::member* guest : guests)
        place(trial, index, *hosts.front(), *guest, prefix);
      if (!is_better(trial)) return false;
      file_ = std::move(trial);
      return true;
    });
  }

 private:
  [[nodiscard]] const field_model* range_of(const key_need::member& member) const {
    const key_need::member* ranged = need_.ranged ? need_.ranged->part_of(member.entity) : nullptr;
    return ranged != nullptr ? ranged->range : nullptr;
  }

  /// The table's key can hold only the fields of an entity's identity.
  [[nodiscard]] bool fits_table(const key_need::member& guest) const {
    return std::ranges::all_of(guest.by, &field_model::in_primary_key) &&
           (range_of(guest) == nullptr || range_of(guest)->in_primary_key) &&
           !are_too_few_for_table(counts_, *guest.entity, guest.by);
  }

  void place(schema_editor& trial, std::string_view index, const key_need::member& host,
             const key_need::member& guest, const std::string& prefix) const {
    std::string sort = prefix + label_of(guest.entity->spec.name);
    const field_model* range = range_of(guest);
    if (range != nullptr) sort += sort_part(*range);
    for (const field_model* field : guest.entity->key_fields) {
      if (!has(guest.by, field) && field != range) sort += sort_part(*field);
    }
    trial.set_key(guest.entity->spec.name, index, {borrowed_partition(host, guest, index), sort},
                  concat("Joins the item collection of ", host.entity->spec.name,
                         ", next to it, so that ", pattern_.name, " is one Query."));
  }

  /// Whether the trial serves this pattern, and serves the others as they were served before.
  [[nodiscard]] bool is_better(const schema_editor& trial) const {
    const auto tried = attempt([&trial] { return trial.load(); });
    if (!tried) return false;
    const census counts(*tried);
    if (hot_partitions(counts) > hot_partitions(counts_)) return false;
    for (std::size_t i = 0; i < schema_.patterns.size(); ++i) {
      const access_pattern& before = schema_.patterns[i];
      const access_pattern& after = tried->patterns[i];
      const bool was_served = is_served(file_, counts_, before);
      if ((&before == &pattern_ || was_served) && !is_served(trial, counts, after)) return false;
      if (was_served && route_of(before).index != route_of(after).index) return false;
    }
    return true;
  }

  schema_editor& file_;
  const schema_file& schema_;
  census counts_;
  need_maker maker_;
  const access_pattern& pattern_;
  key_need need_;
};

}  // namespace

bool can_overload(const table& home, const secondary_index& index) {
  const key_schema& key = index.key();
  return !index.is_local() && key.partition_size == 1 && key.sort_size() == 1 &&
         std::ranges::all_of(key.attributes, [&home](const key_attribute& attribute) {
           return attribute.type == key_type::string && !home.key().has(attribute.name) &&
                  std::ranges::count_if(home.indexes(), [&](const secondary_index& other) {
                    return other.key().has(attribute.name);
                  }) == 1;
         });
}

bool is_free_in(const entity_model& entity, const secondary_index& index) {
  return std::ranges::all_of(index.key().attributes, [&entity](const key_attribute& attribute) {
    return source_of(entity.spec, attribute.name).from == attribute_source::origin::none;
  });
}

bool is_served(const schema_editor& file, const census& counts, const access_pattern& pattern) {
  const schema_file& schema = counts.schema();
  const pattern_route route = route_of(pattern);
  if (!route.found || route.is_get) return route.found;
  const key_schema& key = schema.home->key_of(route.index);
  const bool needs_primary_key = std::ranges::any_of(
      key.attributes,
      [&schema](const key_attribute& attribute) { return schema.home->key().has(attribute.name); });
  const bool has_stand_in = std::ranges::any_of(
      pattern.members, [&file](const entity_spec& entity) { return file.lacks_key(entity.name); });
  // Naming an index accepts whatever else the pattern reads there.
  return !(needs_primary_key && has_stand_in) &&
         (!pattern.named_index.empty() ||
          (is_exact(schema, pattern, route) && !takes_key_of_any_case(schema, pattern, route) &&
           !has_unbounded_filter(counts, pattern, route)));
}

void join_collections(schema_editor& file) {
  schema_file schema = file.load();
  for (std::size_t i = 0; i < schema.patterns.size(); ++i) {
    const access_pattern& pattern = schema.patterns[i];
    const auto is_its_head = [&pattern](const entity_spec& entity) {
      return is_head(pattern, entity);
    };
    const auto has_key = [&file](const entity_spec& entity) {
      return !file.lacks_key(entity.name);
    };
    if (pattern.entities.size() == 1 || std::ranges::none_of(pattern.members, has_key) ||
        (!pattern.range.empty() && std::ranges::none_of(pattern.members, is_its_head)) ||
        obstacle_to(pattern) || is_served(file, census(schema), pattern))
      continue;
    joiner joining(file, schema, pattern);
    bool is_joined = joining.join_in({});
    for (const secondary_index& index : schema.home->indexes()) {
      if (!is_joined && can_overload(*schema.home, index))
        is_joined = joining.join_in(index.name());
    }
    if (is_joined) schema = file.load();
  }
}

}  // namespace monotable::toolkit::design
