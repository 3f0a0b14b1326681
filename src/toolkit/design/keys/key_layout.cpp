#include "toolkit/design/keys/key_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "monotable/detail/schema/tenant_rules.hpp"
#include "toolkit/design/analysis/relations.hpp"
#include "toolkit/schema/draft/draft.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr std::size_t most_template_parts = 12;

/// Entities whose items are mixed under one label of a key, and the needs that read them together.
struct block {
  entity_list entities;
  need_list needs{};
  std::string label{};
};

std::vector<block> blocks_of(const entity_list& entities, const need_list& needs) {
  std::vector<block> blocks;
  entity_list linked;
  for (const std::vector<std::size_t>& group : linked_groups(needs)) {
    block& made = blocks.emplace_back();
    for (const std::size_t need : group) {
      made.needs.push_back(needs[need]);
      for (const key_need::member& member : needs[need]->members)
        add_once(made.entities, member.entity);
    }
    linked.insert(linked.end(), made.entities.begin(), made.entities.end());
  }
  for (const entity_model* entity : entities) {
    if (!has(linked, entity)) blocks.push_back({{entity}});
  }
  return blocks;
}

/// A field whose case the table's key maps has that mapped in every key.
std::string_view case_format(const field_model& field) {
  if (field.case_in_key == letter_case::kept || is_case_format(field.stored_format)) return "";
  return field.case_in_key == letter_case::lower ? ":lower" : ":upper";
}

/// Only such a part of a primary key can be empty.
bool has_raw_primary_part(const entity_model& entity) {
  return std::ranges::any_of(entity.key().attributes, [](const attribute_model* attribute) {
    return std::ranges::any_of(attribute->parts, &key_part::raw);
  });
}

class slot_layout {
 public:
  slot_layout(const census& counts, const slot_needs& slot)
      : counts_(counts), schema_(counts.schema()), slot_(slot), taken_(slot.taken) {}

  std::vector<laid_key> lay() {
    std::vector<block> collections;
    std::map<std::string, std::size_t> shared;
    need_list parts = slot_.needs;
    for (const key_need* need : slot_.needs) {
      if (need->ranged) parts.push_back(need->ranged.get());
    }
    for (const block& group : blocks_of({}, parts)) {
      for (const entity_model* entity : group.entities) keys_[entity] = {entity, group.entities[0]};
      for (const key_need* need : group.needs) {
        for (const key_need::member& member : need->members)
          keys_[member.entity].when = member.when;
      }
      take_fields(widest_of(group.needs));
      find_owner(group);
      put_tenant_first(group);
      const std::string shape = shared_shape(group);
      const auto [found, is_new] = shared.try_emplace(shape, collections.size());
      if (is_new || shape.empty()) {
        collections.push_back(group);
        name_partition(collections.back());
        continue;
      }
      block& joined = collections[found->second];
      write_partition(group, joined.label);
      joined.entities.insert(joined.entities.end(), group.entities.begin(), group.entities.end());
      joined.needs.insert(joined.needs.end(), group.needs.begin(), group.needs.end());
    }
    std::vector<laid_key> laid;
    for (const block& collection : collections) {
      if (slot_.has_sort_key) lay_level(collection);
      if (!slot_.is_table) shorten_sort_keys(collection);
      for (const entity_model* entity : collection.entities) {
        laid.push_back(keys_[entity]);
        laid.back().neighbours = collection.entities;
        std::erase(laid.back().neighbours, entity);
      }
    }
    return laid;
  }

 private:
  [[nodiscard]] std::string field_label(const entity_model& entity,
                                        const field_model& field) const {
    const entity_model* owner = id_owner(schema_, entity, field);
    std::string_view name = owner != nullptr ? owner->spec.name : field.name;
    if (name.ends_with(any_case_suffix)) name.remove_suffix(any_case_suffix.size());
    std::string label = label_of(name);
    if (label.ends_with("_ID")) label.resize(label.size() - 3);
    return label;
  }

  [[nodiscard]] relief relief_for(const block& group) const {
    const auto found = slot_.reliefs.find(group.entities[0]);
    return found != slot_.reliefs.end() ? found->second : relief();
  }

  /// Adds the needs' fields to their entities' keys, in one order for all. The needs are linked.
  void take_fields(need_list needs) {
    const std::size_t depth = needs.front()->depth();
    for (const field_model* field : needs.front()->members[0].by)
      add_once(keys_[needs.front()->members[0].entity].fields, field);
    while (!needs.empty()) {
      std::erase_if(needs, [&](const key_need* need) {
        const auto known = std::ranges::find_if(need->members, [&](const key_need::member& member) {
          return keys_[member.entity].fields.size() == depth;
        });
        if (known == need->members.end()) return false;
        for (const field_model* field : field_sequence(keys_[known->entity].fields)) {
          const auto position = std::ranges::find(known->by, field) - known->by.begin();
          for (const key_need::member& member : need->members)
            add_once(keys_[member.entity].fields, member.by.at(static_cast<std::size_t>(position)));
        }
        return true;
      });
    }
  }

  /// If the group's partition key has several fields that are one entity's whole key, this notes
  /// that entity, and puts the fields in its order.
  void find_owner(const block& group) {
    std::vector<std::pair<const entity_model*, parent_key>> candidates;
    for (const entity_model* entity : group.entities) {
      for (const parent_key& key : counts_.parents_of(*entity))
        candidates.emplace_back(entity, key);
    }
    for (const entity_model* entity : group.entities)
      candidates.emplace_back(entity, parent_key{entity, entity->key_fields});
    for (const auto& [holder, key] : candidates) {
      const field_sequence given = keys_[holder].fields;
      if (given.size() < 2 || !std::ranges::is_permutation(given, key.fields)) continue;
      for (const entity_model* entity : group.entities) {
        const field_sequence own = std::exchange(keys_[entity].fields, {});
        for (const field_model* field : key.fields) {
          const auto position = std::ranges::find(given, field) - given.begin();
          keys_[entity].fields.push_back(own.at(static_cast<std::size_t>(position)));
        }
        owners_[entity] = key.parent;
      }
      return;
    }
  }

  void put_tenant_first(const block& group) {
    for (const entity_model* entity : group.entities) {
      std::ranges::stable_partition(keys_[entity].fields, [entity](const field_model* field) {
        return field->name == entity->home().tenant_field();
      });
    }
  }

  /// If the group's partition key is all ids, related entities can share it, and this returns its
  /// labels to compare by. Otherwise it returns nothing.
  std::string shared_shape(const block& group) {
    const entity_model& first = *group.entities[0];
    std::string shape;
    if (!slot_.has_sort_key || slot_.has_number_sort || relief_for(group).apart) return shape;
    if (owners_.contains(&first)) return concat(owners_[&first]->spec.name, "##");
    for (const field_model* field : keys_[&first].fields) {
      if (!holds_id(schema_, first, *field)) return {};
      shape += concat(field_label(first, *field), "#", case_format(*field));
    }
    return shape;
  }

  /// Chooses for each entity a field of its identity to shard by. Each pattern must give the chosen
  /// field of all its entities or of none. The result is empty if there is no such choice.
  field_sequence shard_fields(const block& group) {
    for (const bool takes_most_varied : {true, false}) {
      field_sequence chosen;
      for (const entity_model* entity : group.entities) {
        const field_model* best = nullptr;
        const auto variety = [&](const field_model* one) {
          return counts_.variety_of(*entity, *one);
        };
        for (const field_model* field : entity->key_fields) {
          if (!has(keys_[entity].fields, field) && variety(field) > 1 &&
              (best == nullptr || (takes_most_varied && variety(field) >= variety(best))))
            best = field;
        }
        if (best == nullptr) return {};
        chosen.push_back(best);
      }
      const auto place_in = [&](const key_need::member& member) {
        const auto at = std::ranges::find(group.entities, member.entity) - group.entities.begin();
        return std::ranges::find(member.by, chosen[static_cast<std::size_t>(at)]) -
               member.by.begin();
      };
      if (std::ranges::all_of(group.needs, [&](const key_need* need) {
            return std::ranges::count(need->members, place_in(need->members[0]), place_in) ==
                   std::ssize(need->members);
          }))
        return chosen;
    }
    return {};
  }

  /// Each of the group's needs must have a range.
  static const field_model& range_of(const block& group, const entity_model* entity) {
    const auto need = std::ranges::find_if(
        group.needs, [entity](const key_need* one) { return one->part_of(entity) != nullptr; });
    return *(*need)->part_of(entity)->range;
  }

  /// `first_label` stands in place of the first field's own.
  void write_partition(const block& group, const std::string& first_label) {
    const laid_key& first = keys_[group.entities[0]];
    const std::size_t shards = relief_for(group).shards;
    const field_sequence hashed = shards > 1 ? shard_fields(group) : field_sequence();
    for (std::size_t i = 0; i < group.entities.size(); ++i) {
      laid_key& key = keys_[group.entities[i]];
      key.partition = first_label;
      key.partition_size = key.fields.size();
      for (std::size_t j = 0; j < key.fields.size(); ++j) {
        const bool has_label = j > 0 && !owners_.contains(key.entity);
        key.partition += concat(has_label ? "#" + field_label(*first.entity, *first.fields[j]) : "",
                                "#{", key.fields[j]->name, case_format(*key.fields[j]), "}");
      }
      key.bucket = relief_for(group).bucket;
      if (key.bucket != format::native) {
        key.partition +=
            concat("#{", range_of(group, key.entity).name, ":", traits_of(key.bucket).name, "}");
      }
      if (hashed.empty()) continue;
      key.shards = shards;
      key.partition += fmt::format("#{{{}:shard({})}}", hashed[i]->name, shards);
    }
  }

  /// Takes the plainest label that keeps the partition clear of all others.
  void name_partition(block& group) {
    const laid_key& key = keys_[group.entities[0]];
    const std::string own = label_of(key.entity->spec.name);
    std::string plain = own;
    if (slot_.has_sort_key && !key.fields.empty()) {
      plain = owners_.contains(key.entity) ? label_of(owners_[key.entity]->spec.name)
                                           : field_label(*key.entity, *key.fields[0]);
    }
    // Under the tenant's label, shared keys could start as a tenant's do.
    const std::string_view tenant = schema_.home->tenant_field();
    if (!tenant.empty() && !has_tenant(key.entity->spec)) plain = "SHARED_" + plain;
    const std::string longer = plain == own ? own : concat(own, "_BY_", plain);
    std::vector<key_symbol> symbols;
    for (std::size_t tried = 0; tried < taken_.size() + 2; ++tried) {
      group.label = tried == 0 ? plain : longer + (tried == 1 ? "" : std::to_string(tried));
      write_partition(group, group.label);
      const key_template parsed = fitted_to(key.entity->spec, parse_key_template(key.partition));
      symbols = symbols_of(key.entity->spec, parsed);
      if (std::ranges::none_of(taken_, [&symbols](const std::vector<key_symbol>& other) {
            return (other[0].repeats || other[0].accepts(symbols[0].exactly)) &&
                   can_match_same_text(symbols, other);
          }))
        break;
    }
    taken_.push_back(std::move(symbols));
  }

  [[nodiscard]] std::string block_label(const block& part) {
    const entity_model& first = *part.entities[0];
    if (part.entities.size() == 1) return label_of(first.spec.name);
    const key_need::member& widest = widest_of(part.needs).front()->members[0];
    for (const field_model* field : widest.by) {
      if (!has(keys_[widest.entity].fields, field)) return field_label(*widest.entity, *field);
    }
    return field_label(*widest.entity, *widest.range);
  }

  /// An order of the blocks in which each head is on the side where its pattern starts to read.
  /// Where a head must be on the other, the range is made to sort in reverse.
  std::vector<std::size_t> order_around_heads(const std::vector<block>& blocks,
                                              const need_list& runs, const membership& held) {
    const auto block_of = [&blocks](const entity_model* entity) {
      const auto found = std::ranges::find_if(
          blocks, [entity](const block& part) { return has(part.entities, entity); });
      return static_cast<std::size_t>(found - blocks.begin());
    };
    std::vector<std::pair<const key_need*, precedence>> wishes;
    for (const key_need* run : runs) {
      for (const key_need::member& head : run->members) {
        if (!run->ranged || run->ranged->part_of(head.entity) != nullptr) continue;
        precedence wish{block_of(head.entity), block_of(run->ranged->members.front().entity)};
        if (run->wants_heads_last()) std::swap(wish.earlier, wish.later);
        wishes.emplace_back(run, wish);
      }
    }
    std::ranges::stable_sort(wishes, {}, [](const auto& wish) { return wish.first->can_turn(); });
    std::vector<precedence> granted;
    for (const auto& [run, wish] : wishes) {
      granted.push_back(wish);
      if (contiguous_order(held, granted)) continue;
      granted.pop_back();
      for (const key_need::member& member : run->ranged->members) {
        if (run->can_turn()) keys_[member.entity].turned = member.range;
      }
    }
    return contiguous_order(held, granted).value();
  }

  /// Gives each block a label of its own. If sorting by those would separate the entities that one
  /// of `runs` reads, it numbers the labels to keep them together. Returns whether it did that.
  bool label_blocks(std::vector<block>& blocks, const need_list& runs) {
    name_list labels;
    for (block& part : blocks) {
      part.label =
          unused_name(block_label(part), [&](std::string_view one) { return has(labels, one); });
      labels.push_back(part.label);
    }
    std::ranges::sort(blocks, {}, &block::label);
    membership held(blocks.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      for (const key_need* run : runs)
        held[i].push_back(run->part_of(blocks[i].entities[0]) != nullptr);
    }
    const std::vector<std::size_t> order = order_around_heads(blocks, runs, held);
    if (std::ranges::is_sorted(order)) return false;
    for (std::size_t i = 0; i < order.size(); ++i) {
      blocks[order[i]].label = fmt::format("{:0{}}#{}", i + 1, std::to_string(order.size()).size(),
                                           blocks[order[i]].label);
    }
    return true;
  }

  /// Writes the rest of the sort keys of entities that have the same key so far.
  void lay_level(const block& level) {
    const bool is_start = keys_[level.entities[0]].sort.empty();
    const std::size_t depth = keys_[level.entities[0]].fields.size();
    const auto is_served = [depth](const key_need* need) {
      return need->depth() == depth && !need->is_ranged();
    };
    need_list served;
    need_list deeper;
    std::ranges::partition_copy(level.needs, std::back_inserter(served), std::back_inserter(deeper),
                                is_served);
    std::vector<block> blocks = blocks_of(level.entities, deeper);
    bool are_numbered = false;
    if (is_start || blocks.size() > 1) are_numbered = label_blocks(blocks, served);
    for (block& part : blocks) {
      for (const entity_model* entity : part.entities) {
        if (!part.label.empty()) keys_[entity].sort += (is_start ? "" : "#") + part.label;
        if (is_start) keys_[entity].is_numbered = are_numbered;
      }
      if (part.needs.empty()) {
        finish_key(keys_[part.entities[0]]);
      } else {
        descend(part, depth);
      }
    }
  }

  /// Adds what the block's widest needs give, or else the field that they range over.
  void descend(block& part, std::size_t depth) {
    const need_list widest = widest_of(part.needs);
    if (widest.front()->depth() > depth) {
      take_fields(widest);
    } else {
      for (const key_need::member& member : widest.front()->members)
        keys_[member.entity].fields.push_back(member.range);
      std::erase_if(part.needs, [&widest](const key_need* need) { return has(widest, need); });
    }
    for (const entity_model* entity : part.entities) {
      for (const field_model* field : std::span(keys_[entity].fields).subspan(depth))
        keys_[entity].sort += sort_part(*field, field == keys_[entity].turned);
    }
    lay_level(part);
  }

  /// An entity that has an index's partition to itself needs no label, unless its key could be
  /// empty without one. A number key is just the range.
  void shorten_sort_keys(const block& collection) {
    for (const entity_model* entity : collection.entities) {
      laid_key& key = keys_[entity];
      if (key.fields.size() == key.partition_size) continue;
      const field_model& first = *key.fields[key.partition_size];
      if (slot_.has_number_sort) {
        key.sort = concat("{", first.name, "}");
      } else if (collection.entities.size() == 1 &&
                 (first.kind != field_kind::string || first.in_primary_key) &&
                 !has_raw_primary_part(*entity)) {
        key.sort.erase(0, key.sort.find('{'));
      }
    }
  }

  /// Ends the sort key with the rest of the entity's identity. An index's key need not be unique,
  /// and gets that only if it has no other field, so that its items have an order at all.
  void finish_key(laid_key& key) const {
    if (!slot_.is_table && key.fields.size() > key.partition_size) return;
    for (const field_model* field : key.entity->key_fields) {
      if (has(key.fields, field) || field->kind == field_kind::binary ||
          key.fields.size() - key.partition_size == most_template_parts)
        continue;
      key.fields.push_back(field);
      key.sort += sort_part(*field);
    }
  }

  const census& counts_;
  const schema_file& schema_;
  const slot_needs& slot_;
  std::vector<std::vector<key_symbol>> taken_;
  std::map<const entity_model*, laid_key> keys_;
  /// For each entity whose partition key is another's whole key of several fields, that other.
  std::map<const entity_model*, const entity_model*> owners_;
};

}  // namespace

std::string label_of(std::string_view name) {
  const std::string label = to_upper(join(words_in(name, true), "_"));
  return label.empty() ? "ITEM" : label;
}

std::string sort_part(const field_model& field, bool is_descending) {
  const std::string_view order = is_number(field.kind) ? ":ordered" : "";
  return concat("#{", field.name, case_format(field), is_descending ? ":desc" : order, "}");
}

bool holds_id(const schema_file& schema, const entity_model& entity, const field_model& field) {
  return id_owner(schema, entity, field) != nullptr || label_of(field.name).ends_with("_ID");
}

std::vector<laid_key> lay_out(const census& counts, const slot_needs& slot) {
  return slot_layout(counts, slot).lay();
}

}  // namespace monotable::toolkit::design
