#include "toolkit/design/analysis/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "monotable/detail/schema/link_rules.hpp"
#include "schema/item_writing.hpp"
#include "toolkit/design/analysis/bill.hpp"
#include "toolkit/design/analysis/key_overlap.hpp"
#include "toolkit/design/analysis/partition_load.hpp"
#include "toolkit/schema/file/queries.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr double item_limit = 409'600;
constexpr double collection_limit = 10.0 * 1024 * 1024 * 1024;
/// Transactions on one item take turns, and one takes some tens of milliseconds at worst.
constexpr double most_transactions_on_an_item = 50;
constexpr double large_item = 4096;
constexpr double five_years = 5 * 365 * 86'400.0;

std::string place_name(std::string_view index) {
  return index.empty() ? "the table" : std::string(index);
}

class reviewer {
 public:
  explicit reviewer(design_review& review)
      : schema_(review.schema.value()),
        home_(*schema_.home),
        usage_(review.usage),
        findings_(review.findings) {}

  /// These come first, because no sample item can be made of an entity that fails them.
  bool check_limits() {
    const std::size_t before = findings_.size();
    for (const entity_model* entity : schema_.entities) {
      if (entity->spec.expected.bytes > item_limit) {
        error("broken_limit", {"entities", entity->spec.name, "expect", "bytes"},
              fmt::format("{} is expected to have {} bytes, and DynamoDB's limit is 409,600",
                          entity->spec.name, amount_text(entity->spec.expected.bytes)),
              "split it over several items, store its large fields with `format: gzip`, or keep "
              "them in S3");
      }
      for (const attribute_model& attribute : entity->attributes) {
        std::size_t least = attribute.lead.size();
        for (const auto& part : attribute.parts) least += part.followed_by.size() + part.width;
        if (attribute.max_bytes == 0 || least <= attribute.max_bytes) continue;
        error("broken_limit", {"entities", entity->spec.name},
              fmt::format("the template of {} has {} bytes before any value, and DynamoDB's limit "
                          "for that key is {}",
                          attribute.name, least, attribute.max_bytes),
              "shorten the template's fixed text");
      }
    }
    return findings_.size() == before;
  }

  void check_design() {
    for (const access_pattern& pattern : schema_.patterns) check_pattern_route(pattern);
    for (const partition_load& load : partition_loads(schema_, usage_)) check_load(load);
    for (std::size_t i = 0; i < home_.indexes().size(); ++i) check_index(i);
    for (const entity_usage& entity : usage_.entities) check_churn(entity);
    for (const entity_model* entity : schema_.entities) check_parent(*entity);
  }

 private:
  /// `keys` is a path into the file. The finding is placed as far along it as the file goes.
  void add(bool is_error, std::string_view name, const name_list& keys, std::string reason,
           std::string fix) {
    const yaml_node* place = schema_.root.get();
    const yaml_node* map = place;
    for (const std::string_view key : keys) {
      if (key_of(map, key) != nullptr) place = key_of(map, key);
      map = entry_of(map, key);
    }
    findings_.push_back(
        {is_error, name, place->line, place->column, std::move(reason), std::move(fix)});
  }
  void error(std::string_view name, const name_list& keys, std::string reason, std::string fix) {
    add(true, name, keys, std::move(reason), std::move(fix));
  }
  void warn(std::string_view name, const name_list& keys, std::string reason, std::string fix) {
    add(false, name, keys, std::move(reason), std::move(fix));
  }

  static name_list keys_place(const entity_model& entity, std::string_view index) {
    return index.empty() ? name_list{"entities", entity.spec.name, "key"}
                         : name_list{"entities", entity.spec.name, "indexes", index};
  }

  void check_pattern_route(const access_pattern& pattern) {
    const name_list place{"patterns", pattern.name};
    const pattern_route route = route_of(pattern);
    if (!route.found) {
      std::vector<std::string> offers;
      offers.reserve(pattern.entities.size());
      for (const entity_model* entity : pattern.entities)
        offers.push_back(concat("for ", entity->spec.name, ", ", describe_queries(*entity)));
      error("unserved_pattern", place,
            concat("no key serves ", pattern.name, ": ", join(offers, "; ")),
            "run `monotable design` to add a key; or if a sparse index holds just the items "
            "that it should return, name that with `index`");
      return;
    }
    const std::string fix =
        "run `monotable design` for a key that holds just its items, or change the sort keys";
    if (const auto strangers = strangers_read(schema_, pattern, route); !strangers.empty()) {
      warn("reads_other_items", place,
           fmt::format("{} also reads, and pays for, the items of {} that lie among its own in {}",
                       pattern.name, in_prose(entity_names(strangers)), place_name(route.index)),
           fix);
    } else if (has_split_keys(pattern, route)) {
      warn("reads_other_items", place,
           fmt::format("the entities of {} start their sort keys differently in {}, so it reads "
                       "all that lies between them{}",
                       pattern.name, place_name(route.index),
                       pattern.range.empty()
                           ? ""
                           : concat(", and returns them out of the order of ", pattern.range)),
           fix);
    }
  }

  void check_load(const partition_load& load) {
    const entity_model& first = *load.entities.front();
    if (load.index.empty()) check_collection(load);
    if (!load.is_hot(load.shards)) return;
    const bool by_writes = load.writes_on(load.shards) > partition_write_limit;
    const std::size_t shards = load.shards_needed();
    const bool can_shard =
        !load.is_hot(shards) && !load.entities.back()->key_fields.empty() &&
        (!load.index.empty() || std::ranges::any_of(load.entities, [](const entity_model* entity) {
          return entity->key().signature.partition_size < entity->key_fields.size();
        }));
    warn("hot_partition", keys_place(first, load.index),
         fmt::format(
             "each partition of {} in {} takes about {} {} units a second, and DynamoDB "
             "allows {}",
             in_prose(entity_names(load.entities)), place_name(load.index),
             amount_text(by_writes ? load.writes_on(load.shards) : load.reads_on(load.shards)),
             by_writes ? "write" : "read", by_writes ? "1,000" : "3,000"),
         can_shard
             ? fmt::format("end the partition key with #{{{}:shard({})}}",
                           load.entities.back()->key_fields.back()->name, shards)
             : "add a field with more values to the partition key, or cache the reads; shards "
               "are not enough, because a query asks every one of them");
  }

  /// Under a local index, a partition key's items and their entries can never pass 10 GB.
  void check_collection(const partition_load& load) {
    const auto& indexes = home_.indexes();
    const secondary_index* local = std::ranges::find_if(indexes, &secondary_index::is_local);
    if (local == indexes.end()) return;
    double bytes = 0;
    name_list unbounded;
    for (const entity_model* entity : load.entities) {
      const key_signature& key = entity->key().signature;
      double most_items = 1;
      for (std::size_t i = key.partition_size; i < key.arguments.size(); ++i)
        most_items *= distinct_values(schema_, *entity, entity->fields[key.arguments[i].field]);
      const entity_usage& sized = usage_.of(*entity);
      double size = stored_bytes(sized.bytes);
      for (std::size_t i = 0; i < indexes.size(); ++i)
        size += indexes[i].is_local() ? stored_bytes(sized.entry_bytes[i]) : 0;
      const workload& expected = entity->spec.expected;
      const double growth =
          entity->expiry != nullptr
              ? 0
              : std::max(0.0, expected.creates_per_second - expected.deletes_per_second);
      // With no telling how many partitions there are, one may hold everything.
      const double partitions = partition_count(schema_, *entity, {});
      const bool is_known = !std::isinf(partitions) && partitions != expected.items;
      const double share = (expected.items + (growth * five_years)) / (is_known ? partitions : 1) /
                           static_cast<double>(load.shards);
      if (expected.items == 0 && std::isinf(most_items)) unbounded.push_back(entity->spec.name);
      bytes += size * (expected.items > 0 ? std::min(share, most_items) : 0);
    }
    if (unbounded.empty() && bytes <= collection_limit) return;
    warn(
        "collection_too_large", keys_place(*load.entities.front(), {}),
        fmt::format("with the local index {}, DynamoDB refuses writes once one partition holds 10 "
                    "GB, and {}",
                    local->name(),
                    unbounded.empty()
                        ? fmt::format("one of {} can reach {} GB within five years",
                                      in_prose(entity_names(load.entities)),
                                      amount_text(bytes * 10 / collection_limit))
                        : concat("nothing bounds the number of ", in_prose(unbounded), " in one")),
        concat(
            "use a global index in its place, or add a field such as a month to the partition key",
            unbounded.empty() ? "" : "; or say how many there will be, with `expect: {items: N}`"));
  }

  void check_index(std::size_t position) {
    const secondary_index& index = home_.indexes()[position];
    const name_list place{"table", "indexes", index.name()};
    std::vector<const entity_model*> held;
    std::vector<const entity_model*> read;
    std::ranges::copy_if(
        schema_.entities, std::back_inserter(held),
        [&](const entity_model* entity) { return is_held_in(*entity, index.name()); });
    for (const pattern_usage& use : usage_.patterns) {
      if (use.route.index == index.name())
        read.insert(read.end(), use.pattern->entities.begin(), use.pattern->entities.end());
    }
    for (const entity_model* entity : held) {
      for (const link_spec& link : entity->spec.links) {
        const entity_spec& parent = schema_.entity(link.to).spec;
        if (fans_out(entity->spec, link) &&
            route_to_children(entity->spec, link, parent).index == index.name())
          read.push_back(entity);
      }
    }
    // A schema with no patterns does not say how it is read.
    if (held.empty() || (read.empty() && !schema_.patterns.empty())) {
      warn("unused_index", place,
           held.empty() ? concat("no entity is in ", index.name())
                        : concat("no pattern reads ", index.name(), ", but writes of ",
                                 in_prose(entity_names(held)), " pay for it"),
           "remove the index, or declare the pattern that reads it");
      return;
    }
    for (const entity_model* entity : held) {
      const std::string_view name = entity->spec.name;
      const yaml_node* declared = entry_of(entry_of(schema_.root.get(), "entities"), name);
      const bool declares_keys = key_of(entry_of(declared, "indexes"), index.name()) != nullptr;
      if (schema_.patterns.empty() || has(read, entity) || !declares_keys) continue;
      warn(
          "unused_index", keys_place(*entity, index.name()),
          fmt::format("no pattern reads {} in {}, but its writes pay for that", name, index.name()),
          "remove these keys, or declare the pattern that reads them");
    }
    check_projection(position, held);
  }

  void check_projection(std::size_t position, const std::vector<const entity_model*>& held) {
    const secondary_index& index = home_.indexes()[position];
    const name_list place{"table", "indexes", index.name(), "project"};
    name_list unknown(index.included().begin(), index.included().end());
    // What projecting only keys would save in writes, and add in fetches.
    double saved = 0;
    double fetched = 0;
    double largest = 0;
    for (const entity_model* entity : held) {
      for (const std::string_view name : owned_attributes(*entity)) std::erase(unknown, name);
      const entity_usage& sized = usage_.of(*entity);
      const double units = write_units_for(sized.entry_bytes[position]);
      largest = std::max(largest, sized.entry_bytes[position]);
      for (const write_usage& write : sized.writes)
        saved += write.per_second * write.index_units[position] * (units - 1) / units;
    }
    for (const pattern_usage& use : usage_.patterns) {
      if (use.route.index != index.name()) continue;
      fetched += use.pattern->per_second *
                 ((use.items * read_units_for(use.bytes / use.items)) - use.query_units());
    }
    const price_list prices;
    if (!unknown.empty()) {
      warn(
          "oversized_projection", place,
          fmt::format("{} projects {}, which no entity in it has", index.name(), in_prose(unknown)),
          "list only stored attributes, by their stored names");
    } else if (on_demand_cost(prices, 0, saved) > 2 * on_demand_cost(prices, fetched, 0) &&
               saved >= 1) {
      warn(
          "oversized_projection", place,
          fmt::format("{} holds entries of {} bytes, which costs {} more write units a second than "
                      "keys alone would; fetching whole items would take {} read units",
                      index.name(), amount_text(largest), amount_text(saved), amount_text(fetched)),
          "use `project: keys`; patterns then fetch whole items from the table");
    }
  }

  void check_parent(const entity_model& parent) {
    double rate = 0;
    std::vector<const entity_model*> children;
    for (const entity_usage& sized : usage_.entities) {
      for (const write_usage& write : sized.writes) {
        if (write.per_second == 0 || !has(write.parents, &parent)) continue;
        rate += write.per_second;
        add_once(children, sized.entity);
      }
    }
    const double parents = parent.key_fields.empty() ? 1 : parent.spec.expected.items;
    if (parents == 0 || rate / parents <= most_transactions_on_an_item) return;
    warn("hot_parent", {"entities", parent.spec.name},
         fmt::format("each {} takes part in about {} transactions a second, for writes of {}; "
                     "transactions on one item conflict, so more than about 50 mostly retry",
                     parent.spec.name, amount_text(rate / parents),
                     in_prose(entity_names(children))),
         "link the children to an entity that has more items, or use `references` and count them "
         "from the stream");
  }

  void check_churn(const entity_usage& sized) {
    const double rate = sized.entity->spec.expected.updates_per_second;
    if (sized.bytes <= large_item || rate < 1) return;
    warn(
        "large_item_churn", {"entities", sized.entity->spec.name, "expect"},
        fmt::format("{} has {} bytes and changes {} times a second; each change pays for the whole "
                    "item, at least {} write units",
                    sized.entity->spec.name, amount_text(sized.bytes), amount_text(rate),
                    amount_text(write_units_for(sized.bytes))),
        "move the fields that change to a small entity of their own, in the same partition");
  }

  const schema_file& schema_;
  const table& home_;
  const table_usage& usage_;
  std::vector<design_finding>& findings_;
};

design_finding finding_for(const problem_list::problem& fault) {
  design_finding found{
      .is_error = true, .line = fault.line, .column = fault.column, .reason = fault.message};
  switch (fault.kind) {
    case fault_kind::key_collision:
      found.name = "key_collision";
      found.fix =
          "start one entity's partition key or sort key with text of its own, such as NAME#";
      break;
    case fault_kind::broken_limit:
      found.name = "broken_limit";
      found.fix =
          "DynamoDB would refuse this table; change it to fit. To need fewer indexes, let "
          "`monotable design` overload them";
      break;
    case fault_kind::other:
      found.name = "invalid_schema";
      found.fix = "correct the file here; nothing else is reviewed until it loads";
      break;
  }
  return found;
}

}  // namespace

bool design_review::has_errors() const {
  return std::ranges::any_of(findings, &design_finding::is_error);
}

const schema_file& design_review::loaded() const {
  if (schema) return *schema;
  problem_list problems(file);
  for (const design_finding& found : findings)
    problems.add({.line = found.line, .column = found.column}, found.reason);
  problems.fail_if_any();
  return schema.value();
}

design_review review_file(const std::string& path) {
  return review_text(read_schema_text(path), path);
}

design_review review_text(const std::string& text, const std::string& file) {
  design_review review{file};
  problem_list problems(file);
  // The failure can be ignored, because each fault that causes one is in `problems` too.
  static_cast<void>(attempt(
      [&] { review.schema = schema_file::from_tree(parse_yaml(text, problems), problems); }));
  for (const auto& fault : problems.found()) {
    review.findings.push_back(finding_for(fault));
    if (fault.kind != fault_kind::key_collision) review.schema.reset();
  }
  if (review.schema && !reviewer(review).check_limits()) review.schema.reset();
  if (review.schema) {
    review.usage = usage_of(*review.schema);
    reviewer(review).check_design();
  }
  std::ranges::stable_sort(review.findings, {}, &design_finding::line);
  return review;
}

std::string amount_text(double amount) {
  if (amount < 100) return fmt::format("{}", std::round(amount * 100) / 100);
  return with_commas(fmt::format("{:.0f}", amount));
}

}  // namespace monotable::toolkit::design
