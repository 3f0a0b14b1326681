#include "operation/matching_write.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "operation/bulk_writer.hpp"
#include "operation/read.hpp"
#include "request/item_key.hpp"
#include "schema/item_reading.hpp"

namespace monotable::detail {
namespace {

/// The fields of an index's key by which the query selects. An update can change those, and so take
/// an item out of the query.
std::vector<const field_model*> selecting_fields(const entity_model& entity,
                                                 const read_spec& query) {
  std::vector<const field_model*> fields;
  if (query.index.empty()) return fields;
  const bool has_bound = query.lower || query.upper || query.prefix;
  const auto& arguments = entity.key(query.index).signature.arguments;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const field_model& field = entity.fields[arguments[i].field];
    const bool selects = i < query.parts.size() + (has_bound ? 1 : 0);
    if (!field.known_from_key && (selects || field.optional || !arguments[i].member.empty()))
      add_once(fields, &field);
  }
  return fields;
}

/// Turns the items that a read finds into commands, each of which tests that its item still
/// matches.
class command_collector final : public result_sink {
 public:
  explicit command_collector(const matching_write_spec& write) : write_(write) {}

  void accept(const delivery& found) override {
    const entity_model& entity = *found.entity;
    const read_spec& query = write_.query;
    write_spec command = write_of(write_.kind, returning::nothing, {&entity, {}});
    command.address.key = extract_key(entity.home().key(), found.stored);
    command.changes = write_.changes;
    command.when = query.sources[found.source].filter;
    for (const sparse_spec& sparse : entity.spec.sparse) {
      if (sparse.index == query.index) command.when = command.when && sparse.when();
    }
    const std::vector<const field_model*> selecting = selecting_fields(entity, query);
    const item seen = read_fields(entity, found.stored, selecting);
    for (const field_model* field : selecting) {
      if (const value* plain = find(seen, field->name))
        command.when = command.when && path(field->name) == *plain;
    }
    if (write_.kind == write_kind::update) {
      const item key_fields = read_fields(entity, found.stored, entity.key_fields);
      for (const field_model* field : entity.key_fields)
        command.address.parts.push_back(key_fields.at(std::string(field->name)));
    }
    commands.push_back(std::move(command));
  }

  std::vector<write_spec> commands;

 private:
  const matching_write_spec& write_;
};

/// The user's read, asking for no more than the commands need.
read_spec narrowed_query(const matching_write_spec& write) {
  read_spec query = write.query;
  query.consistent = query.index.empty() || query.home->index_named(query.index).is_local();
  query.follow = true;
  query.count_only = query.lists_undecodable = false;
  query.page_budget = std::numeric_limits<std::size_t>::max() / 2;
  query.parent = nullptr;
  query.chosen.clear();
  query.keys_only = write.kind == write_kind::erase && query.index.empty();
  if (query.keys_only || query.sources.size() > 1) return query;
  const entity_model& entity = *query.sources.front().entity;
  std::vector<const field_model*> wanted = selecting_fields(entity, query);
  for (const field_model* field : entity.key_fields) add_once(wanted, field);
  for (const field_model* field : wanted) query.chosen.emplace_back(field->name);
  return query;
}

}  // namespace

task<> run_matching_write(session& call, const matching_write_spec& given, result_sink& sink) {
  matching_write_spec write = given;
  constexpr std::size_t items_per_round = 1000;
  if (write.kind == write_kind::update && write.changes.empty())
    fail(errc::invalid_command, "the update changes nothing");
  // A parent that only leads its children's page is no match, and its erasure would take them all.
  std::erase_if(write.query.sources, [](const read_spec::source& one) { return one.is_head; });
  read_spec query = narrowed_query(write);
  std::size_t left = write.query.limit.value_or(std::numeric_limits<std::size_t>::max());
  bulk_writer writer(call, write.limits, write.parameters, false, sink);
  writer.skips_unmet_conditions = true;
  writer.postpones_parents = write.kind == write_kind::erase;
  // An update can move an item ahead of the read, in an index.
  const bool may_meet_again = write.kind == write_kind::update && !query.index.empty();
  std::unordered_set<std::string> updated;

  bool has_more = true;
  for (bool is_first = true; has_more && !writer.has_stopped(); is_first = false) {
    command_collector found(write);
    query.limit = std::min(left, items_per_round);
    try {
      co_await run_read(call, query, found);
    } catch (const exception& failure) {
      if (is_first) throw;
      writer.stop(failure.error());
      break;
    }
    for (const write_spec& command : found.commands) {
      const value_reader key(command.address.key);
      if (may_meet_again && !updated.insert(identity_of(*query.home, key)).second) continue;
      --left;
      co_await writer.add(command);
    }
    query.cursor = found.cursor;
    has_more = !query.cursor.empty() && left > 0;
  }
  co_await writer.finish(has_more);
}

}  // namespace monotable::detail
