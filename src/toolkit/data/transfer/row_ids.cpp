#include "toolkit/data/transfer/row_ids.hpp"

#include <algorithm>
#include <set>

#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/untyped.hpp"
#include "request/write_planner.hpp"
#include "schema/encryption.hpp"
#include "schema/item_writing.hpp"
#include "toolkit/data/rows/row_write.hpp"
#include "toolkit/data/rows/stored_column.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "value/attempt.hpp"
#include "value/derived_id.hpp"

namespace monotable::toolkit::data {
namespace {

/// The sample has this many of the first rows, among which are the first that any import wrote,
/// and as many again from the whole file.
constexpr std::size_t sampled_at_start = 32;

bool lacks_id(const value_record& row, const field_model& field) {
  const value& given = row.fields[field.position];
  if (field.role != field_role::generated) return false;
  // An exported item may really have had empty text there.
  const bool may_be_empty = !row.stored_forms.empty() && !field.in_primary_key;
  return given.is_null() || (given.as_string().empty() && !may_be_empty);
}

bool has_ids_of(const value_record& row, const value_reader& stored) {
  const auto same = attempt([&] {
    return std::ranges::all_of(row.entity().fields, [&](const field_model& field) {
      if (field.role != field_role::generated || field.in_primary_key) return true;
      return read_one_field(row.entity(), stored, field) == row.fields[field.position];
    });
  });
  return same.value_or(false);
}

/// Whether the stored item has each of the `added` values, or none in its place. If it has another,
/// it came from an import with a different --set.
bool can_be_given(const item& added, const entity_model& entity, const value_reader& stored) {
  const auto can = attempt([&] {
    return std::ranges::all_of(added, [&](const auto& given) {
      const field_model& field = entity.field(given.first);
      if (!field.has_attribute() || !stored.find(field.locations.front().root())) return true;
      const value held = read_one_field(entity, stored, field);
      return held.is_null() || held == as_read_back(field, given.second) ||
             (!field.default_value.empty() && held == field.default_value.get());
    });
  });
  return can.value_or(false);
}

std::string seed_from(std::string_view hash, const item& fixed) {
  return concat(hash, plain_json(nullptr, fixed));
}

}  // namespace

bool lacks_ids(const value_record& row) {
  return std::ranges::any_of(row.entity().inputs,
                             [&row](const field_model* field) { return lacks_id(row, *field); });
}

std::string id_scheme::id_of(const entity_model& entity, const field_model& field,
                             std::size_t number, std::string_view content) const {
  const std::string label = basis_ == basis::position_and_names
                                ? concat(entity.spec.name, "/", field.name)
                                : concat(entity.spec.marker_value, "/", field.stored_name);
  std::string source = concat(seed_, is_by_content() ? content : "", label);
  // Otherwise a guess of an encrypted value could be tested against the id.
  if (!entity.encrypted.empty() && basis_ != basis::position_and_names) source = keyed_hash(source);
  return derive_id(field.generator, source, static_cast<std::uint32_t>(number));
}

void id_scheme::stamp(value_record& row, std::size_t number, std::string_view content) {
  if (is_by_content()) {
    std::uint32_t& equal_rows = seen_[sha256(content).bytes];
    number = equal_rows;
    ++equal_rows;
  }
  for (const field_model* field : row.entity().inputs) {
    if (lacks_id(row, *field))
      row.fields[field->position] = id_of(row.entity(), *field, number, content);
  }
}

id_chooser::id_chooser(const conventions& file, item fixed, std::size_t rows,
                       std::string earlier_seed)
    : readings_{{file}},
      fixed_(std::move(fixed)),
      stride_(1 + (rows / sampled_at_start)),
      earlier_seed_(std::move(earlier_seed)) {
  using enum convention::reading;
  // An earlier run may have had other options, which this one is meant to put right.
  for (const auto& [dates, decimals] : {std::pair(unknown, unknown),
                                        {unknown, first},
                                        {unknown, second},
                                        {first, unknown},
                                        {second, unknown},
                                        {first, second},
                                        {second, first},
                                        {first, first},
                                        {second, second}}) {
    conventions other = file;
    other.date_order.declare(dates);
    other.decimal_mark.declare(decimals);
    readings_.push_back({other});
  }
}

void id_chooser::add(const row_source& source, std::shared_ptr<const value_record> row) {
  const std::size_t number = added_;
  ++added_;
  // If two opposite readings agree on the row, the other eight need not be worked out.
  const std::string agreed = source.content(readings_.back().spellings);
  const bool is_read_one_way = agreed == source.content(readings_[readings_.size() - 2].spellings);
  for (file_reading& one : readings_)
    one.hash = sha256(concat(one.hash, is_read_one_way ? agreed : source.content(one.spellings)));
  if (row == nullptr) {
    has_bad_rows_ = true;
  } else if ((sample_.size() < sampled_at_start || number % stride_ == 0) && lacks_ids(*row)) {
    sample_.push_back({std::move(row), number, source.content(readings_.front().spellings)});
  }
}

id_scheme id_chooser::by_content() const {
  return {id_scheme::basis::content, seed_from("", fixed_)};
}

id_scheme id_chooser::fresh_scheme() const {
  return has_bad_rows_ ? by_content() : candidates().front().scheme;
}

/// The schemes under which the rows may be stored. The first is the one that this run would use,
/// then come those of other options and of version 0.1, and the last is the one by content.
std::vector<id_chooser::candidate> id_chooser::candidates() const {
  std::vector<std::string> hashes;
  for (const file_reading& one : readings_) add_once(hashes, std::string(one.hash));

  using enum id_scheme::basis;
  std::vector<candidate> all;
  for (const std::string& hash : hashes) {
    all.push_back({{position, seed_from(hash, fixed_)}});
    for (const auto& added_since : fixed_) {
      item fewer = fixed_;
      fewer.erase(added_since.first);
      all.push_back({{position, seed_from(hash, fewer)}, item{added_since}});
    }
  }
  all.push_back({{position_and_names, earlier_seed_}});
  all.push_back({by_content()});
  return all;
}

/// For each candidate, how many of the rows the table has.
std::vector<std::size_t> id_chooser::count_stored(runtime& client, job& work,
                                                  std::vector<candidate> tried,
                                                  const std::vector<numbered_row>& rows) {
  std::vector<std::shared_ptr<value_record>> stamped;
  std::vector<get_spec> gets;
  for (candidate& one : tried) {
    for (const numbered_row& given : rows) {
      const auto row = stamped.emplace_back(std::make_shared<value_record>(given.row->entity()));
      row->fields = given.row->fields;
      row->stored_forms = given.row->stored_forms;
      row->ignored = given.row->ignored;
      one.scheme.stamp(*row, given.number, given.content);
      const write_spec write = write_of_row(write_kind::create, returning::nothing, row);
      gets.emplace_back().address = {row->entity().home(), write_planner(write, now()).key()};
      gets.back().address.entity = &row->entity();
    }
  }
  std::vector<std::size_t> counts(tried.size());
  get_consistently(client, std::move(gets), work, [&](const delivery& found) {
    const value_record& row = *stamped[found.slot];
    const std::size_t which = found.slot / rows.size();
    if (has_ids_of(row, found.stored) &&
        can_be_given(tried[which].added, row.entity(), found.stored)) {
      ++counts[which];
    }
  });
  return counts;
}

/// A row whose key has changed cannot be looked up, so this looks for the file's ids among the
/// first items of a scan.
void id_chooser::refuse_if_under_other_keys(runtime& client, job& work,
                                            const std::vector<candidate>& tried) const {
  constexpr std::size_t items_scanned = 200;
  const value_record& first = *sample_.front().row;
  const entity_model& entity = first.entity();
  const field_model& field = **std::ranges::find_if(
      entity.inputs, [&first](const field_model* one) { return lacks_id(first, *one); });
  const read_spec scan = spec_of(scan_items(entity.home()).limit(items_scanned));
  std::set<std::string> ids;
  function_sink gather_ids([&](const delivery& found) {
    const auto held = found.stored.find(field.stored_name);
    if (held && held->type() == value_type::string) ids.emplace(held->string());
  });
  const auto failure = run(client, &scan, gather_ids, work.used);
  if (failure && failure->code() != errc::access_denied) fail(*failure);
  if (ids.empty()) return;
  for (const candidate& one : tried) {
    if (one.scheme.is_by_content() || !one.added.empty()) continue;
    for (std::size_t number = 0; number < added_; ++number) {
      if (!ids.contains(one.scheme.id_of(entity, field, number, {}))) continue;
      fail(errc::already_exists,
           "the table has rows of this file under other keys than it gives them now; migrate or "
           "delete those items first, or give --new-rows to store the rows again");
    }
  }
}

bool id_chooser::has_any_by_content(runtime& client, job& work, row_supply all_rows) const {
  for (std::vector<numbered_row> some = all_rows(); !some.empty(); some = all_rows()) {
    if (count_stored(client, work, {{by_content()}}, some).front() > 0) return true;
  }
  return false;
}

id_scheme id_chooser::choose(runtime& client, job& work, known_rows said,
                             row_supply all_rows) const {
  if (sample_.empty()) return fresh_scheme();
  const std::vector<candidate> all = candidates();
  const std::vector<std::size_t> counts = count_stored(client, work, all, sample_);
  for (std::size_t i = 0; i + 1 < all.size(); ++i) {
    if (counts[i] > 0) return all[i].scheme;
  }
  if (said == known_rows::are_new) {
    if (!has_bad_rows_) return fresh_scheme();
    fail(errc::invalid_value,
         "with --new-rows a file cannot be resumed, so mend or remove its bad rows first");
  }
  refuse_if_under_other_keys(client, work, all);
  const bool resumes = said == known_rows::are_the_same;
  const bool is_known = counts.back() > 0 ||
                        ((resumes || has_bad_rows_) && has_any_by_content(client, work, all_rows));
  if (!is_known) {
    if (!resumes) return fresh_scheme();
    fail(
        errc::not_found,
        "there is nothing to resume, as the table has none of these rows from an import that left "
        "bad rows out; keep that file's column names and --set, or if none of its rows was stored, "
        "leave --resume out");
  }
  if (resumes || (has_bad_rows_ && counts.back() == sample_.size())) return by_content();
  fail(errc::already_exists,
       "the table has rows like some of these, from an import that left bad rows out; give "
       "--resume if this is that file again, mended or not, or --new-rows if it is another");
}

}  // namespace monotable::toolkit::data
