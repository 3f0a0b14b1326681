#include "toolkit/data/transfer/import.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "expression/evaluate.hpp"
#include "monotable/detail/typed/sinks.hpp"
#include "operation/tenant_guard.hpp"
#include "request/item_key.hpp"
#include "request/write_planner.hpp"
#include "schema/item_writing.hpp"
#include "schema/ledger.hpp"
#include "toolkit/data/rows/edited_values.hpp"
#include "toolkit/data/rows/row_write.hpp"
#include "toolkit/data/rows/stored_column.hpp"
#include "toolkit/data/transfer/total_row.hpp"
#include "value/attempt.hpp"
#include "value/compression.hpp"
#include "value/crypto.hpp"
#include "value/identity_text.hpp"

namespace monotable::toolkit::data {
namespace {

constexpr std::size_t max_listed_faults = 50;
constexpr std::size_t rows_between_reports = 2000;
constexpr int most_tries_after_lost_replies = 3;
constexpr std::size_t most_rows_at_once = 2000;
constexpr std::size_t most_bytes_at_once = std::size_t{8} * 1024 * 1024;

/// A key or unique value that a row takes. It is kept as 96 bits of hash, so that a million rows
/// need 24 MB.
struct taken_key {
  std::uint64_t hash;
  std::uint32_t checksum;
  /// Zero for the primary key; otherwise one more than the unique field's position.
  std::uint32_t field;
  std::size_t line;

  friend auto operator<=>(const taken_key&, const taken_key&) = default;
};

taken_key take_text(const std::string& identity, std::size_t field, std::size_t line) {
  return {std::hash<std::string>()(identity), crc32(identity), static_cast<std::uint32_t>(field),
          line};
}

taken_key take_key(const table& home, const item& key, std::size_t field, std::size_t line) {
  return take_text(identity_of(home, value_reader(key)), field, line);
}

/// The numbers of its sequences that are no part of the row's key, each with its parent.
std::vector<taken_key> numbers_taken(const value_record& row, std::size_t line) {
  std::vector<taken_key> taken;
  for (const link_model& link : row.entity().links) {
    for (const field_model* field : link.sequences) {
      list terms{field->name, row.fields[field->position]};
      if (field->in_primary_key || terms.back().is_null() || terms.back() == value(0)) continue;
      for (const field_model* part : link.by) terms.push_back(row.fields[part->position]);
      taken.push_back(take_text(identity_text(terms), field->position + 1, line));
    }
  }
  return taken;
}

/// Each key that an earlier row has taken too, with that row's line, in the order of the file.
std::vector<std::pair<taken_key, std::size_t>> repeats_among(std::deque<taken_key>& keys) {
  std::ranges::sort(keys);
  std::vector<std::pair<taken_key, std::size_t>> repeats;
  std::size_t first = 0;
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (keys[i].hash != keys[first].hash || keys[i].checksum != keys[first].checksum) first = i;
    if (first != i) repeats.emplace_back(keys[i], keys[first].line);
  }
  std::ranges::sort(repeats, {}, [](const auto& repeat) {
    return std::pair(repeat.first.line, repeat.first.field);
  });
  return repeats;
}

std::string content_of(const write_spec& write) {
  list fields = static_cast<const value_record&>(*write.whole).fields;
  // DynamoDB's JSON has no empty set.
  std::ranges::replace_if(fields, is_empty_set, value());
  return json_writer().tagged(fields).take();
}

/// Whether the item has what the row says. Stamped times and the revision count only where
/// the row has them.
bool is_same(const write_spec& write, const value_reader& stored) {
  const entity_model* entity = write.address.entity;
  if (entity == nullptr) return stored.to_item() == write.address.key;
  const list& given = static_cast<const value_record&>(*write.whole).fields;
  const auto same = attempt([&] {
    if (!write.changes.empty() && apply_update(write.changes, stored.to_item()) != stored.to_item())
      return false;
    return std::ranges::all_of(entity->fields, [&](const field_model& field) {
      if (field.upkeep == field_upkeep::counter && !given[field.position].is_null())
        return given[field.position].as_number() <= amount_in(stored.to_item(), field.stored_name);
      const bool is_sequence = field.upkeep == field_upkeep::sequence;
      const bool is_left_to_library =
          (field.is_kept() && !is_sequence) ||
          ((is_time_or_revision_stamp(field) || is_sequence) && given[field.position].is_null());
      if (field.storage == field_storage::hidden || is_left_to_library) return true;
      const auto as_compared = [&field](value plain) {
        if (plain.is_null() && !field.default_value.empty()) plain = field.default_value.get();
        const bool is_empty = is_implied_container(field, plain) || is_empty_set(plain);
        return is_empty ? value() : as_read_back(field, plain);
      };
      return as_compared(given[field.position]) ==
             as_compared(read_one_field(*entity, stored, field));
    });
  });
  return same.value_or(false);
}

/// Whether the other rows can still be written after one has failed in this way.
bool concerns_one_row(errc code) {
  using enum errc;
  constexpr std::array codes{
      invalid_schema,        invalid_command, invalid_value, invalid_key,    invalid_cursor,
      invalid_configuration, decode_failed,   not_found,     stale_revision, unique_violation,
      condition_failed,      contention,      has_children,  rejected};
  return std::ranges::find(codes, code) != codes.end();
}

bool generates_ids(const entity_model* entity) {
  return entity != nullptr && std::ranges::find(entity->fields, field_role::generated,
                                                &field_model::role) != entity->fields.end();
}

}  // namespace

void row_faults::add(std::string_view place, const error& fault) {
  ++count;
  if (count > max_listed_faults) return;
  messages.push_back(
      concat(place, fault.field().empty() ? "" : ", column ", fault.field(), ": ", fault.cause()));
}

std::unique_ptr<row_source> importer::open() {
  if (options_.entity != nullptr)
    return open_rows(*options_.entity, options_.input, options_.spellings);
  if (!options_.input.table.empty()) return open_database_items(options_.input.path);
  return open_items(options_.input.path, *options_.home);
}

input_row importer::read_row(row_source& source) const {
  input_row row = source.row();
  if (row.fields && !row.fields->stored_forms.empty()) row.fields->ignored = options_.input.ignored;
  for (const auto& [name, fixed] : options_.input.fixed) {
    value& given = row.fields->fields[field_called(*options_.entity, name).position];
    if (!given.is_null() && given != fixed)
      fail(errc::invalid_value, "the row has another value than --set gives", name);
    given = fixed;
  }
  return row;
}

write_spec importer::command_for(input_row row) const {
  const write_kind kind = options_.overwrites ? write_kind::put : write_kind::create;
  const entity_model* entity = options_.entity;
  if (entity == nullptr)
    return write_of(kind, returning::nothing, {*options_.home, std::move(row.whole)});

  write_spec write = write_of_row(kind, returning::nothing, std::move(row.fields));
  write.restores = true;
  write.origin = options_.origin;
  for (const field_model* field : entity->key_fields) {
    const value& given = static_cast<const value_record&>(*write.whole).fields[field->position];
    const bool lacks_number = field->is_kept() && (given.is_null() || given == value(0));
    if (!lacks_number && (field != entity->created || !given.is_null())) continue;
    fail(errc::invalid_value,
         concat("this ", lacks_number ? "number" : "time",
                " is part of the key, so the file must give it, or a second run would add the row "
                "again"),
         field->name);
  }
  return write;
}

bool importer::is_bad(const row_source& source) const {
  return std::ranges::binary_search(bad_lines_, source.line());
}

void importer::check_numbering(const value_record& row) {
  for (const field_model& field : row.entity().fields) {
    if (field.upkeep != field_upkeep::sequence) continue;
    const bool has_number = row.has(field.position) && row.fields[field.position] != value(0);
    if (is_numbered_.emplace(&field, has_number).first->second == has_number) continue;
    fail(errc::invalid_value,
         "only some rows have this number; import those first, and the others from a file of their "
         "own",
         field.name);
  }
}

void importer::check_once() {
  rows = 0;
  faults = {};
  bad_lines_.clear();
  earlier_seed_ = {};
  const auto source = open();
  const auto refuse = [&](std::size_t line, const error& fault) {
    faults.add(source->place(line), fault);
    bad_lines_.push_back(line);
  };
  std::deque<taken_key> keys;
  total_row_finder totals;
  for (const timestamp time = now(); source->advance(); ++rows) {
    if (rows % rows_between_reports == 0) work_.pause_at("checked", rows);
    try {
      // Planning the write finds all that writing would refuse.
      input_row row = read_row(*source);
      if (row.fields && options_.origin == write_origin::file) totals.add(*row.fields);
      if (row.fields && lacks_ids(*row.fields)) {
        makes_ids_ = true;
        ids_.stamp(*row.fields, rows, {});
      }
      if (row.fields) {
        check_numbering(*row.fields);
        keys.append_range(numbers_taken(*row.fields, source->line()));
        if (options_.survey != nullptr) options_.survey->add(*row.fields);
      } else if (options_.survey != nullptr) {
        options_.survey->add(row.whole, options_.origin);
      }
      const write_spec write = command_for(std::move(row));
      if (options_.tenant) check_for_tenant(&write, *options_.tenant);
      write_planner planner(write, time);
      planner.see(std::nullopt);
      const write_plan plan = planner.plan(time, returning::nothing).value();
      keys.push_back(take_key(*options_.home, planner.key(), 0, source->line()));
      for (const companion& one : plan.companions) {
        const auto* claim = std::get_if<claim_change>(&one);
        if (claim == nullptr) continue;
        keys.push_back(
            take_key(*options_.home, claim->key, claim->field->position + 1, source->line()));
      }
      if (generates_ids(options_.entity))
        earlier_seed_ = sha256(concat(earlier_seed_, content_of(write)));
    } catch (const exception& fault) {
      refuse(source->line(), fault.error());
    }
  }
  remarks = source->remarks();

  for (const auto& [repeat, earlier] : repeats_among(keys)) {
    if (!bad_lines_.empty() && bad_lines_.back() == repeat.line) continue;
    refuse(repeat.line, {errc::invalid_value,
                         concat(repeat.field == 0 ? "it has the same key as "
                                                  : "it has the same unique value as ",
                                source->place(earlier)),
                         repeat.field == 0 ? "" : options_.entity->fields[repeat.field - 1].name});
  }
  std::ranges::sort(bad_lines_);
}

void importer::check() {
  check_once();
  // A later row may have shown how an earlier one is meant.
  while (options_.spellings.take_doubt()) check_once();
}

void importer::choose_ids(runtime* client) {
  if (!makes_ids_) return;
  const auto source = open();
  id_chooser chooser(options_.spellings, options_.input.fixed, rows, std::string(earlier_seed_));
  for (std::size_t number = 0; source->advance(); ++number) {
    if (number % rows_between_reports == 0) work_.pause_at("identified", number);
    chooser.add(*source, is_bad(*source) ? nullptr : read_row(*source).fields);
  }
  const auto all_rows = [this, again = open()] {
    std::vector<id_chooser::numbered_row> some;
    std::size_t bytes = 0;
    while (some.size() < most_rows_at_once && bytes < most_bytes_at_once && again->advance()) {
      if (is_bad(*again)) continue;
      input_row row = read_row(*again);
      if (!lacks_ids(*row.fields)) continue;
      bytes += row.bytes;
      some.push_back({std::move(row.fields), 0, again->content(options_.spellings)});
    }
    return some;
  };
  ids_ = client != nullptr ? chooser.choose(*client, work_, options_.rows_like_earlier, all_rows)
                           : chooser.fresh_scheme();
}

std::optional<importer::pending_row> importer::next_good_row(row_source& source,
                                                             std::size_t& number) {
  for (; source.advance(); ++number) {
    if (is_bad(source)) continue;
    input_row row = read_row(source);
    if (makes_ids_)
      ids_.stamp(*row.fields, number,
                 ids_.is_by_content() ? source.content(options_.spellings) : "");
    ++number;
    return pending_row{source.line(), row.bytes, command_for(std::move(row))};
  }
  return std::nullopt;
}

std::optional<write_spec> importer::first_write() {
  std::size_t number = 0;
  auto first = next_good_row(*open(), number);
  return first ? std::optional(std::move(first->write)) : std::nullopt;
}

importer::row_list importer::rows_not_stored(runtime& client, const row_list& some) {
  if (some.empty()) return {};
  std::vector<get_spec> gets(some.size());
  for (std::size_t i = 0; i < some.size(); ++i) {
    gets[i].address = {*options_.home, write_planner(some[i]->write, now()).key()};
    gets[i].address.entity = options_.entity;
  }
  row_list others = some;
  get_consistently(client, std::move(gets), work_, [&](const delivery& found) {
    if (is_same(some[found.slot]->write, found.stored)) others[found.slot] = nullptr;
  });
  std::erase(others, nullptr);
  return others;
}

importer::row_list importer::write_once(runtime& client, const row_source& source,
                                        const row_list& some) {
  bulk_spec<write_spec> writes;
  writes.entity = options_.entity;
  writes.limits.units_per_second = work_.units_per_second();
  // A stop ends the input but lets what is in flight finish, so that the counts are exact.
  writes.open = [&] {
    return [&, next = some.begin()](write_spec& out) mutable {
      if (next == some.end() || work_.is_stopping()) return false;
      out = (*next)->write;
      ++next;
      return true;
    };
  };
  count_sink sink;
  const auto failure = run(client, &writes, sink, work_.used);
  written += sink.count;
  if (!failure) return {};
  if (failure->code() != errc::incomplete) fail(*failure);
  row_list refused;
  row_list unanswered;
  for (const auto& [index, cause] : failure->unfinished()) {
    if (cause.code() == errc::already_exists) {
      refused.push_back(some[index]);
    } else if (cause.code() == errc::outcome_unknown) {
      unanswered.push_back(some[index]);
    } else if (cause.code() == errc::parent_missing) {
      waiting_.emplace_back(*some[index], cause);
    } else if (concerns_one_row(cause.code())) {
      faults.add(source.place(some[index]->line), cause);
    } else {
      fail(cause);
    }
  }
  const row_list different = rows_not_stored(client, refused);
  unchanged += refused.size() - different.size();
  for (const pending_row* row : different) {
    faults.add(source.place(row->line),
               {errc::already_exists, "a different item has this key; --overwrite replaces it"});
  }
  row_list unwritten = rows_not_stored(client, unanswered);
  written += unanswered.size() - unwritten.size();
  if (failure->stopped_at()) fail(failure->unfinished().back().error);
  return unwritten;
}

void importer::write_some(runtime& client, const row_source& source,
                          const std::vector<pending_row>& some) {
  row_list left;
  left.reserve(some.size());
  for (const pending_row& row : some) left.push_back(&row);
  // A row has one key, so a lost request that arrives late cannot store it twice.
  for (int tries = 0; tries <= most_tries_after_lost_replies; ++tries) {
    left = write_once(client, source, left);
    if (left.empty()) return;
  }
  fail(errc::outcome_unknown,
       concat("the table keeps failing to answer the write of ", source.place(left.front()->line)));
}

bool importer::write_waiting(runtime& client, bool is_last_try) {
  if (waiting_.empty()) return false;
  const auto source = open();
  std::vector<pending_row> some;
  // A chain that failed in the file's order may well succeed in the opposite one.
  if (!is_last_try) std::ranges::reverse(waiting_);
  for (auto& [row, cause] : std::exchange(waiting_, {})) {
    if (is_last_try) faults.add(source->place(row.line), cause);
    some.push_back(std::move(row));
  }
  const std::size_t before = written;
  if (!is_last_try) write_some(client, *source, some);
  return written > before;
}

void importer::write(runtime& client) {
  const auto source = open();
  std::size_t number = 0;
  // Rounds grow while they are quick, so that progress shows about once a second.
  std::size_t round_size = 50;
  while (true) {
    std::vector<pending_row> some;
    some.reserve(round_size);
    std::size_t bytes = 0;
    while (some.size() < round_size && bytes < most_bytes_at_once) {
      auto next = next_good_row(*source, number);
      if (!next) break;
      bytes += next->bytes;
      some.push_back(std::move(*next));
    }
    if (some.empty()) return;
    const auto start = std::chrono::steady_clock::now();
    write_some(client, *source, some);
    if (std::chrono::steady_clock::now() - start < std::chrono::milliseconds(500))
      round_size = std::min(most_rows_at_once, round_size * 2);
    work_.pause_at("imported", written + unchanged);
  }
}

}  // namespace monotable::toolkit::data
