#include "request/batch_write.hpp"

#include <utility>

#include "monotable/dynamodb_json.hpp"
#include "request/item_key.hpp"

namespace monotable::detail {
namespace {

/// Saves planning a write that is sure to have a guard.
bool may_be_batched(const write_spec& spec) {
  const entity_model* entity = spec.address.entity;
  return (spec.kind == write_kind::put || spec.kind == write_kind::erase) && spec.when.empty() &&
         !spec.must_exist && !spec.once.wanted && spec.parameters.empty() &&
         (entity == nullptr || (!entity->spec.shares_keys && !entity->is_related())) &&
         (entity == nullptr || !entity->has_guards() || (!spec.whole && entity->uniques.empty()));
}

bool reads_clock(const entity_model& entity) {
  return std::ranges::any_of(entity.inputs, [](const field_model* field) {
    return field->role == field_role::updated || field->role == field_role::generated;
  });
}

/// One table for each name.
std::vector<const table*> tables_of(std::span<const batched_write> writes) {
  std::vector<const table*> tables;
  for (const batched_write& write : writes) {
    if (std::ranges::find(tables, write.home->name(), &table::name) == tables.end())
      tables.push_back(write.home);
  }
  return tables;
}

}  // namespace

std::optional<batched_write> batch_if_possible(const write_spec& spec,
                                               const entity_binding* binding, timestamp now,
                                               std::chrono::milliseconds correction) {
  if (!may_be_batched(spec) || (binding != nullptr && !binding->may_batch())) return std::nullopt;
  write_planner planner(spec, now);
  planner.follow(binding);
  auto plan = planner.plan(now, returning::nothing);
  if (!plan || !plan->is_repeatable()) return std::nullopt;
  batched_write write{.kind = spec.kind,
                      .home = spec.address.home,
                      .entity = spec.address.entity,
                      .identity = identity_of(*spec.address.home, value_reader(planner.key())),
                      .json = std::move(plan->action.item_json.text),
                      .size = plan->action.item_size,
                      .written = spec.whole,
                      .stamps = std::move(plan->stamps)};
  if (spec.kind == write_kind::erase) {
    json_writer key;
    key.attributes(planner.key());
    write.json = key.take();
  } else if (spec.address.entity != nullptr && reads_clock(*spec.address.entity)) {
    write.planned_under = correction;
  }
  if (binding != nullptr) write.mark = binding->target().mark;
  const bool is_more_than_value =
      spec.whole && (!spec.changes.empty() || spec.restores || !spec.address.key.empty());
  if (write.planned_under || is_more_than_value) write.command = std::make_shared<write_spec>(spec);
  return write;
}

bool may_stay_batched(const batched_write& write, const entity_binding* binding) {
  if (binding == nullptr) return write.mark.empty();
  return binding->may_batch() && write.mark == binding->target().mark;
}

write_spec command_of(const batched_write& write) {
  if (write.command) return *write.command;
  if (write.written)
    return write_of(write.kind, returning::nothing, {write.entity, {}}, write.written);
  item_address address(*write.home, from_dynamodb_json(write.json).value());
  address.entity = write.entity;
  return write_of(write.kind, returning::nothing, std::move(address));
}

void follow_clock(batched_write& write, const entity_binding* binding, timestamp now,
                  std::chrono::milliseconds correction) {
  if (!write.planned_under || write.planned_under == correction) return;
  batched_write again = batch_if_possible(*write.command, binding, now, correction).value();
  again.position = write.position;
  again.superseded = write.superseded;
  write = std::move(again);
}

std::string batch_write_body(const request_context& context, std::span<const batched_write> writes,
                             const raw_parameters& parameters) {
  std::size_t bytes = 0;
  for (const batched_write& write : writes) bytes += write.json.size() + 64;
  json_writer out;
  out.reserve(bytes);
  out.open_object().key("RequestItems").open_object();
  for (const table* home : tables_of(writes)) {
    out.key(context.name_of(*home)).open_array();
    for (const batched_write& write : writes) {
      if (write.superseded || write.home->name() != home->name()) continue;
      const bool puts = write.kind == write_kind::put;
      out.open_object()
          .key(puts ? "PutRequest" : "DeleteRequest")
          .open_object()
          .key(puts ? "Item" : "Key")
          .raw(write.json)
          .close_object()
          .close_object();
    }
    out.close_array();
  }
  return context.close(out.close_object(), parameters);
}

std::set<std::string> unprocessed_writes(const json_document& reply, const request_context& context,
                                         std::span<const batched_write> writes) {
  std::set<std::string> identities;
  for (const table* home : tables_of(writes)) {
    for (const json_node left :
         table_entry(reply["UnprocessedItems"], context.name_of(*home)).elements()) {
      const json_node put = left["PutRequest"];
      identities.insert(
          identity_of(*home, (put ? put["Item"] : left["DeleteRequest"]["Key"]).as_item()));
    }
  }
  return identities;
}

}  // namespace monotable::detail
