#include "toolkit/operate/migrate/under_lease.hpp"

#include <algorithm>

#include "operation/record_writing.hpp"
#include "toolkit/operate/migrate/record_store.hpp"
#include "toolkit/operate/rewrite/patience.hpp"

namespace monotable::toolkit::operate {

void report_waiting(const migration_options& options, const migration_report& report,
                    std::string_view what) {
  if (options.on_progress) options.on_progress(report, what);
}

task<> under_lease(lease& held, const migration_options& options, const migration_report& report,
                   std::function<task<>()> work) {
  const task<> acquiring = held.acquire([&](std::string_view holder) {
    report_waiting(options, report, concat("the lease of ", holder));
  });
  co_await acquiring;
  std::exception_ptr failure;
  try {
    co_await work();
  } catch (...) {
    failure = std::current_exception();
  }
  co_await held.release();
  if (failure) std::rethrow_exception(failure);
}

task<> ensure_record(session& call, const schema_view& schema, const migration_options& options) {
  const table& home = *schema.home;
  // Links can be published with no migration only while there are no items to count.
  if (std::ranges::any_of(schema.entities, &entity_model::is_related)) {
    const bool was_empty = co_await start_record(call, schema, {});
    if (was_empty) co_return;
  }
  lease held(call, home, options.lease);
  const auto publish = [&]() -> task<> {
    table_state state = co_await read_state(call, home);
    if (state.version != 0 || state.recorded.unfinished) co_return;
    publish_first(state.draft, schema, true);
    const auto make = [&] { return first_head(call, home); };
    schema_head head = co_await patiently(call, make);
    co_await held.commit(record_writes(home, head, *state.draft.tree()));
    call.settings.schemas.forget(home.name());
  };
  const migration_report nothing;
  const task<> publishing = under_lease(held, options, nothing, publish);
  co_await publishing;
}

task<> edit_history(session& call, const table& home, const migration_options& options,
                    std::function<void(history&)> edit) {
  lease held(call, home, options.lease);
  const auto record = [&]() -> task<> {
    history recorded = co_await read_history(call, home);
    edit(recorded);
    std::vector<write_action> actions{recorded.put(home)};
    co_await held.commit(std::move(actions));
  };
  const migration_report nothing;
  const task<> recording = under_lease(held, options, nothing, record);
  co_await recording;
}

}  // namespace monotable::toolkit::operate
