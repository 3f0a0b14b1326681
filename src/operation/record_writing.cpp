#include "operation/record_writing.hpp"

#include "monotable/ids.hpp"
#include "operation/send.hpp"
#include "request/bookkeeping.hpp"
#include "request/table_requests.hpp"

namespace monotable::detail {
namespace {

write_action put_bookkeeping(const table& home, const std::string& name, item attributes) {
  attributes.merge(bookkeeping_key(home, name, {}));
  write_action action{.home = &home};
  action.put(attributes);
  return action;
}

/// Whether the ARN is of a real account, as it is where a tunnel on loopback leads to AWS.
bool is_real_table(std::string_view arn) {
  return arn.starts_with("arn:aws") && !arn.contains(":000000000000:") &&
         !arn.contains(":123456789012:");
}

}  // namespace

task<schema_head> first_head(session& call, const table& home) {
  schema_head head{.id = generate_id(id_kind::ulid),
                   .lease = call.settings.default_lease,
                   .current = 1,
                   .present = {1}};
  if (head.lease >= usual_lease) co_return head;
  const response described =
      co_await send(call, "DescribeTable", table_name_body(call.context, home, {}), effect::read);
  if (is_real_table(described.body["Table"]["TableArn"].text())) head.lease = usual_lease;
  co_return head;
}

std::vector<write_action> record_writes(const table& home, schema_head& head,
                                        const version_tree& tree) {
  std::vector<write_action> writes;
  for (; head.count < tree.described().size(); ++head.count) {
    writes.push_back(put_bookkeeping(home, version_name(head, head.count + 1),
                                     pack_version(tree.described()[head.count])));
  }
  ++head.serial;
  writes.push_back(put_bookkeeping(home, head_name(), describe_head(head)));
  return writes;
}

task<bool> record_empty_table(session& call, const table& home, const version_tree& tree,
                              std::vector<write_action> others) {
  json_writer out;
  call.context.open(out, home);
  out.key("Limit").raw("1").key("ConsistentRead").raw("true");
  const response scanned = co_await send(call, "Scan", call.context.close(out, {}), effect::read);
  if (!scanned.body["Items"].elements().empty()) co_return false;

  schema_head head = co_await first_head(call, home);
  std::vector<write_action> writes = record_writes(home, head, tree);
  writes.append_range(std::move(others));
  for (write_action& write : writes) write.guard = not_exists(path(home.key().attributes[0].name));
  const response written = co_await send(
      call, "TransactWriteItems", transaction_body(call.context, writes), effect::repeatable_write);
  call.settings.schemas.forget(home.name());
  co_return !written.refusal;
}

}  // namespace monotable::detail
