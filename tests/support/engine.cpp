#include "support/engine.hpp"

#include <cstdlib>

namespace {

std::string variable(const char* name, const char* otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : otherwise;
}

}  // namespace

bool engine_test::is_local_engine() { return variable("MONOTABLE_TEST_ENDPOINT", "").empty(); }

std::size_t fault_seed() { return count_from("MONOTABLE_TEST_FAULTS", 0); }

testing::Matcher<std::size_t> without_faults(const testing::Matcher<std::size_t>& expected) {
  return fault_seed() == 0 ? expected : testing::A<std::size_t>();
}

void engine_test::SetUp() {
  options_.clock = [this] { return now.load(); };
  options_.table_names.emplace(home.name(), "test-" + mt::generate_id(mt::id_kind::uuid_v4));
  options_.credentials = [] {
    return mt::credentials{variable("MONOTABLE_TEST_KEY_ID", "dummy"),
                           variable("MONOTABLE_TEST_SECRET", "dummy")};
  };
  options_.endpoint = variable("MONOTABLE_TEST_ENDPOINT", "");
  // The tests read what they have just written, and expect each write to say how it went.
  if (fault_seed() > 0) {
    options_.faults = {.seed = fault_seed(),
                       .stale_reads = 0,
                       .lagging_indexes = 0,
                       .throttling = 0.2,
                       .conflicts = 0.2,
                       .lost_replies = 0};
  }
  db_ =
      (is_local_engine() ? mt::client::local({}, options_) : mt::client::connect(options_)).value();
  options_.endpoint = db().endpoint();
  options_.faults.reset();
  run(mt::create_table(home));
}

void engine_test::TearDown() {
  if (db_ && !is_local_engine()) run(mt::delete_table(home));
}

mt::item engine_test::key_of(const mt::value& partition, const mt::value& sort) const {
  mt::item attributes{{std::string(home.key().attributes[0].name), partition}};
  if (!sort.is_null()) attributes.emplace(home.key().attributes[1].name, sort);
  return attributes;
}

mt::item engine_test::stored(const mt::value& partition, const mt::value& sort) {
  return db()
      .run(mt::get_item(home, key_of(partition, sort)).consistent())
      .value()
      .value_or(mt::item());
}

std::vector<mt::item> engine_test::all_stored() {
  return db().run(mt::scan_items(home)).value().items;
}

void engine_test::tamper(const mt::value& partition, const mt::value& sort,
                         const mt::update_expression& changes) {
  db().run(mt::update_item(home, key_of(partition, sort), changes)).value();
}
