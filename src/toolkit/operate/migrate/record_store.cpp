#include "toolkit/operate/migrate/record_store.hpp"

#include "toolkit/operate/migrate/publishing.hpp"
#include "toolkit/operate/rewrite/patience.hpp"

namespace monotable::toolkit::operate {
task<std::shared_ptr<const schema_record>> read_record(session& call, const table& home) {
  return patiently(call, [&call, &home] { return read_schema_record(call, home); });
}

task<bool> start_record(session& call, const schema_view& schema,
                        std::vector<applied_migration> applied) {
  const table& home = *schema.home;
  record_draft draft(nullptr, home.name());
  publish_first(draft, schema, false);
  for (applied_migration& one : applied) one.applied_at = to_iso8601(call.world.now());
  std::vector<write_action> others;
  if (!applied.empty()) others.push_back(history{std::move(applied), {}}.put(home));
  const auto start = [&] { return record_empty_table(call, home, *draft.tree(), others); };
  co_return co_await patiently(call, start);
}

}  // namespace monotable::toolkit::operate
