#include "toolkit/data/samples/fill.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "monotable/ids.hpp"
#include "schema/item_reading.hpp"
#include "toolkit/data/samples/plausible_values.hpp"
#include "toolkit/design/analysis/relations.hpp"
#include "toolkit/design/analysis/sample_items.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::data {
namespace {

constexpr std::size_t children_of_a_parent = 3;
/// No entity gets more than this many times the count that was asked for.
constexpr std::size_t most_multiples = 9;
constexpr std::size_t made_up_at_once = 2000;

bool is_set_by_library(const field_model& field) {
  return field.storage == field_storage::hidden || field.is_kept() ||
         field.role == field_role::created || field.role == field_role::updated ||
         field.role == field_role::revision;
}

class table_filler {
 public:
  table_filler(runtime& client, const schema_file& schema, std::size_t count, job& work)
      : client_(client),
        schema_(schema),
        count_(count),
        work_(work),
        relations_(design::relations_in(schema)) {}

  std::vector<filled_entity> run() {
    for (const entity_model* entity : schema_.entities) fill_after_parents(*entity);
    return std::move(filled_);
  }

 private:
  /// What is the same for all of one entity's items.
  struct entity_plan {
    const entity_model& entity;
    std::vector<design::parent_key> parents;
    item usual_fields;
  };

  [[nodiscard]] bool needs(const entity_model& child, const entity_model& parent) const {
    return std::ranges::any_of(relations_, [&](const design::relation& link) {
      return link.child == &child && link.parent == &parent && !link.field->may_be_absent();
    });
  }

  void fill_after_parents(const entity_model& entity) {
    if (!visited_.insert(&entity).second) return;
    entity_plan plan{entity, design::parent_keys_of(schema_, entity),
                     design::sample_fields(entity, 0, design::sample_style::readable)};
    // A longer key settles more, such as an order with its customer.
    std::ranges::stable_sort(plan.parents, std::greater(),
                             [](const design::parent_key& key) { return key.fields.size(); });
    for (const design::relation& link : relations_) {
      if (link.child != &entity) continue;
      if (!link.field->may_be_absent() || !needs(*link.parent, entity))
        fill_after_parents(*link.parent);
      if (!link.has_many_parents &&
          !std::ranges::contains(plan.parents, link.parent, &design::parent_key::parent))
        plan.parents.push_back({link.parent, {link.field}});
    }

    filled_entity done{&entity};
    const std::size_t wanted = count_for(plan);
    // An item can be the parent of a later one of its own entity, so the first come in small
    // rounds.
    for (std::size_t made = 0; made < wanted;) {
      const std::size_t size = std::min({wanted - made, made_up_at_once, made + 1});
      write_some(plan, size, done);
      made += size;
      work_.pause_at("written", written_);
    }
    if (done.count > 0) done.obstacle.reset();
    filled_.push_back(std::move(done));
  }

  [[nodiscard]] std::size_t count_for(const entity_plan& plan) {
    if (plan.entity.key_fields.empty()) return 1;
    std::size_t wanted = count_;
    for (const design::parent_key& key : plan.parents)
      wanted = std::max(wanted, keys_[key.parent].size() * children_of_a_parent);
    return std::min(wanted, count_ * most_multiples);
  }

  /// One of the parent's items that agrees with what the fields say already. Null if none is found.
  const item* parent_for(const design::parent_key& key, const item& fields) {
    constexpr int most_tries = 200;
    const std::vector<item>& candidates = keys_[key.parent];
    for (int tries = 0; tries < most_tries && !candidates.empty(); ++tries) {
      const item& candidate = candidates[values_.below(candidates.size())];
      const auto agrees = [&](const field_model* own) {
        const value* given = find(fields, own->name);
        return given == nullptr || *given == *value_for(*own, key, candidate);
      };
      if (std::ranges::all_of(key.fields, agrees)) return &candidate;
    }
    return nullptr;
  }

  /// A child that lacks a part of the parent's key holds just the parent's id.
  static const value* value_for(const field_model& own, const design::parent_key& key,
                                const item& parent) {
    const auto& parts = key.parent->key_fields;
    if (key.fields.size() == parts.size())
      return find(
          parent,
          parts[static_cast<std::size_t>(std::ranges::find(key.fields, &own) - key.fields.begin())]
              ->name);
    const value* namesake = find(parent, own.name);
    return namesake != nullptr ? namesake : find(parent, parts.back()->name);
  }

  void add_references(const entity_plan& plan, item& fields) {
    for (const design::parent_key& key : plan.parents) {
      if (key.parent->key_fields.empty()) continue;
      const item* parent = parent_for(key, fields);
      for (const field_model* own : key.fields) {
        if (parent != nullptr) {
          const value& id = *value_for(*own, key, *parent);
          fields.emplace(own->name, is_container(own->kind) ? value(list{id}) : id);
        } else if (own->may_be_absent()) {
          fields.emplace(own->name, value());
        }
      }
    }
  }

  value made_up(const entity_plan& plan, const field_model& field) {
    const entity_model& entity = plan.entity;
    const bool is_free_text =
        field.kind == field_kind::string && field.type->allowed_strings().empty();
    const bool is_own_id = field.in_primary_key && (field.name == id_field_of(entity.spec) ||
                                                    &field == entity.key_fields.back());
    const auto is_piece_of_it = [&field](const fill_spec& fill) {
      return fill.piece > 0 && fill.text == field.name;
    };
    if (std::ranges::any_of(entity.spec.fills, is_piece_of_it))
      return plan.usual_fields.at(std::string(field.name));
    if (field.role == field_role::generated) return generate_id(field.generator);
    if (field.role == field_role::expiry)
      return timestamp(now() + std::chrono::days(1 + values_.below(30)));
    if (field.optional && values_.below(5) == 0) return {};
    if (is_free_text && field.name == schema_.home->tenant_field())
      return name_list{"acme", "globex", "initech"}[values_.below(3)];
    if (is_own_id && field.kind == field_kind::integer)
      return 1 + values_.below(std::min<std::uint64_t>(field.type->most, count_ * 5));
    value usual = values_.of(field, entity.spec.name);
    if (!is_free_text) return usual;
    const bool is_email = usual.as_string().contains('@');
    if (is_own_id && !is_email) return values_.id_for(entity.spec.name);
    const bool is_unique = std::ranges::contains(entity.uniques, &field, &unique_model::field);
    return is_unique && !is_email
               ? value(concat(usual.as_string(), "-", values_.id_for(field.name)))
               : usual;
  }

  write_spec made_up_write(const entity_plan& plan) {
    item fields;
    add_references(plan, fields);
    auto whole = std::make_shared<value_record>(plan.entity);
    conventions strict = conventions::strict();
    for (const field_model& field : plan.entity.fields) {
      if (is_set_by_library(field)) continue;
      const value* given = find(fields, field.name);
      const value json = given != nullptr ? *given : made_up(plan, field);
      if (!json.is_null())
        whole->fields[field.position] = from_json_value(*field.type, json, strict);
    }
    whole->complete();
    return write_of(write_kind::create, returning::stored, {&plan.entity, {}}, whole);
  }

  /// The key fields of an item that was created, with those that the library gave it.
  static item key_fields_in(const delivery& found) {
    if (found.written == nullptr)
      return read_fields(*found.entity, found.stored, found.entity->key_fields);
    item key;
    for (const field_model* field : found.entity->key_fields) {
      const value* stamp = found.stamps != nullptr ? find(*found.stamps, field->name) : nullptr;
      key.emplace(field->name,
                  stamp != nullptr
                      ? *stamp
                      : static_cast<const value_record&>(*found.written).fields[field->position]);
    }
    return key;
  }

  /// A made-up key or unique value may be taken, which only leaves that item out.
  void write_some(const entity_plan& plan, std::size_t size, filled_entity& done) {
    std::vector<write_spec> writes;
    for (std::size_t i = 0; i < size; ++i) {
      result<write_spec> write = attempt([&] { return made_up_write(plan); });
      if (write) {
        writes.push_back(std::move(*write));
      } else {
        done.obstacle = write.error();
      }
    }
    bulk_spec<write_spec> all = bulk_of(std::move(writes), {});
    all.returns_stored = true;
    function_sink created(
        [&](const delivery& found) { keys_[&plan.entity].push_back(key_fields_in(found)); });
    const auto failure =
        detail::run(client_, &all, created, call_options(work_.used).cancel_on(work_.stop()));
    done.count += created.count;
    written_ += created.count;
    if (!failure) return;
    if (failure->unfinished().empty()) fail(*failure);
    for (const unfinished_command& one : failure->unfinished()) {
      constexpr std::array of_one_item{errc::already_exists, errc::unique_violation,
                                       errc::parent_missing, errc::invalid_key,
                                       errc::invalid_value};
      if (!std::ranges::contains(of_one_item, one.error.code())) fail(one.error);
      done.obstacle = one.error;
    }
  }

  runtime& client_;
  const schema_file& schema_;
  std::size_t count_;
  job& work_;
  std::vector<design::relation> relations_;
  plausible_values values_;
  std::set<const entity_model*> visited_;
  /// The plain key fields of each item so far.
  std::map<const entity_model*, std::vector<item>> keys_;
  std::vector<filled_entity> filled_;
  std::size_t written_ = 0;
};

}  // namespace

std::vector<filled_entity> fill_table(runtime& client, const schema_file& schema, std::size_t count,
                                      job& work) {
  return table_filler(client, schema, count, work).run();
}

}  // namespace monotable::toolkit::data
