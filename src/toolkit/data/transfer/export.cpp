#include "toolkit/data/transfer/export.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <ranges>

#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/untyped.hpp"
#include "operation/tenant_erasure.hpp"
#include "request/bookkeeping.hpp"
#include "request/item_key.hpp"
#include "request/restore_mark.hpp"
#include "request/tenancy.hpp"
#include "schema/item_reading.hpp"
#include "toolkit/data/rows/stored_column.hpp"
#include "toolkit/data/transfer/row_source.hpp"
#include "value/attempt.hpp"
#include "value/vectors.hpp"
#include "versions/relationship_fit.hpp"
#include "versions/seen_migrations.hpp"
#include "versions/stored_words.hpp"

namespace monotable::toolkit::data {
namespace {

[[noreturn]] void fail_as_outdated(const entity_model& entity) {
  fail(errc::schema_outdated,
       concat("the table has fields of ", entity.spec.name,
              " that this schema file lacks, and rows would not bring them back as they are; use "
              "the table's own schema file, or make a backup with --format dynamodb-json"));
}

/// Sends each item to its entity's table.
class item_sorter final : public result_sink {
 public:
  item_sorter(const schema_file& schema, const export_options& options, const schema_record* record,
              table_writer& out, const runtime* client)
      : home_(*schema.home),
        out_(out),
        kept_(options.format == export_format::sqlite ? float_digits::those_of_a_double
                                                      : float_digits::all),
        shown_(options.decrypts ? encrypted_fields::decrypted : encrypted_fields::sealed),
        client_(client) {
    if (options.tenant)
      tenant_.emplace(filter_for_tenant(home_, schema.entities, record, *options.tenant));
    for (const entity_model* entity : schema.entities) {
      rows_.emplace_back(*entity);
      const entity_binding* binding = record != nullptr ? record->binding_of(*entity) : nullptr;
      if (binding == nullptr) continue;
      if (const std::optional<error> obstacle = binding->obstacle_to_query({})) fail(*obstacle);
      if (!options.decrypts) binding->check_declares_encryption();
      if (binding->is_behind()) outdated_.push_back(entity);
      bindings_.push_back(binding);
    }
    counts.rows.resize(rows_.size());
  }

  void accept(const delivery& found) override {
    const value_reader& stored = found.stored;
    if (stored.find("_applied") &&
        partition_bytes(home_, stored) == concat(reserved_prefix, "migrations#history"))
      take_history(stored.to_item());
    if (tenant_ && !tenant_->owns(stored)) {
      if (partition_bytes(home_, stored) == restore_mark_name({})) fail_as_half_restored();
      return;
    }
    for (const entity_binding* binding : bindings_) {
      if (!binding->owns(stored)) continue;
      if (binding->reads_as_it_is(stored)) {
        sort(stored);
      } else if (binding->has_expired(stored, present())) {
        ++counts.expired;
      } else if (const auto view = attempt([&] { return binding->view_of(stored); })) {
        sort(value_reader(*view));
      } else if (view.error().code() == errc::key_unavailable) {
        fail(view.error());
      } else {
        set_aside(view.error().message(), stored);
      }
      return;
    }
    if (is_remnant(stored)) {
      ++counts.unsettled;
    } else if (marks_changed_fields(mark_of(stored))) {
      set_aside("a migration has changed its fields, and its version is not known here", stored);
    } else {
      sort(stored);
    }
  }

  export_counts counts;
  export_summary summary;

 private:
  void take_history(const value& history) {
    const auto take = [this](const value& migration) {
      summary.checksums.emplace(text_of(migration, "name"), text_of(migration, "checksum"));
    };
    std::ranges::for_each(elements_of(history, "_applied"), take);
    if (const value* begun = find(history.as_map(), "_unfinished")) {
      take(*begun);
      summary.unfinished = text_of(*begun, "name");
    }
  }

  void sort(const value_reader& stored) {
    const auto row = std::ranges::find_if(
        rows_, [&stored](const text_row& one) { return belongs_to(one.entity(), stored); });
    if (row == rows_.end()) {
      if (!is_bookkeeping(home_, stored)) {
        set_aside("it matches no entity", stored);
      } else if (!is_own_bookkeeping(stored)) {
        set_aside("it is another library's bookkeeping", stored);
      } else if (is_restore_mark(home_, stored)) {
        fail_as_half_restored();
      }
      return;
    }
    if (row->entity().expiry != nullptr && is_expired(row->entity(), stored, present())) {
      ++counts.expired;
      return;
    }
    // As a row it would come back as an item of this version, perhaps under another key.
    if (const std::string_view name = foreign_constant(row->entity(), stored); !name.empty()) {
      set_aside(concat("its ", name, " is that of another version"), stored);
      return;
    }
    if (const auto filled = attempt([&] { fill_row(*row, stored, shown_, kept_); }); !filled) {
      if (filled.error().code() == errc::key_unavailable) fail(filled.error());
      set_aside(filled.error().message(), stored);
      return;
    }
    if (has_odd_key(row->entity(), stored)) {
      set_aside("its entity's templates could not have given it its key", stored);
      return;
    }
    if (!row->stored_forms.empty() && has(outdated_, &row->entity()))
      fail_as_outdated(row->entity());
    const auto entity = static_cast<std::size_t>(row - rows_.begin());
    out_.write(entity, *row);
    ++counts.rows[entity];
  }

  /// The time is asked for with each item, because a reply can correct the client's clock.
  [[nodiscard]] timestamp present() const { return client_ != nullptr ? time_of(*client_) : now(); }

  /// An import makes claims again, and receipts and migrations belong to this table alone.
  [[nodiscard]] bool is_own_bookkeeping(const value_reader& stored) const {
    if (is_reserved_key(partition_bytes(home_, stored))) return true;
    const item whole = stored.to_item();
    return std::ranges::any_of(rows_, [&whole](const text_row& row) {
      return std::ranges::any_of(row.entity().uniques, [&](const unique_model& unique) {
        return is_claim_on(row.entity(), unique, whole);
      });
    });
  }

  void set_aside(std::string_view reason, const value_reader& stored) {
    json_writer json;
    json.attributes(stored.to_item());
    out_.write_unmatched(printable(reason), json.view());
    ++counts.unmatched;
  }

  const table& home_;
  std::deque<text_row> rows_;
  std::vector<const entity_binding*> bindings_;
  /// The entities that lack some of the table's fields.
  std::vector<const entity_model*> outdated_;
  table_writer& out_;
  float_digits kept_;
  encrypted_fields shown_;
  std::optional<tenant_filter> tenant_;
  const runtime* client_;
};

}  // namespace

bool export_counts::is_empty() const {
  return std::ranges::fold_left(rows, unmatched + expired + unsettled, std::plus()) == 0;
}

void for_each_item(const std::string& path, const table& home, std::string_view stage, job& work,
                   const std::function<void(const item&)>& take) {
  constexpr std::size_t items_between_reports = 2000;
  const auto source = open_items(path, home);
  for (std::size_t count = 0; source->advance(); ++count) {
    if (count % items_between_reports == 0) work.pause_at(stage, count);
    const auto row = attempt([&source] { return source->row(); });
    if (!row)
      fail(errc::invalid_value, concat(source->place(source->line()), ": ", row.error().cause()));
    take(row->whole);
  }
}

read_spec export_scan(const schema_file& schema, const export_options& options) {
  return spec_of(scan_items(*schema.home).parallel(options.segments).consistent());
}

export_counts export_table(const schema_file& schema, const export_options& options,
                           const schema_record* record, const std::shared_ptr<runtime>& client,
                           job& work) {
  const auto write_all = [&](table_writer& out) {
    item_sorter sorter(schema, options, record, out, client.get());
    if (options.source.empty()) {
      read_all(client, export_scan(schema, options), sorter, work);
    } else {
      for_each_item(options.source, *schema.home, "read", work, [&sorter](const item& stored) {
        sorter.accept({.stored = value_reader(stored)});
      });
    }
    if (options.check_after_reading) options.check_after_reading();
    if (options.tenant && sorter.counts.is_empty())
      fail(errc::not_found, concat("there is no item of the tenant ", *options.tenant));
    const std::set begun(std::from_range, std::views::keys(sorter.summary.checksums));
    sorter.summary.migrations = seen_migrations(begun, record, schema.entities);
    out.finish(sorter.summary);
    return sorter.counts;
  };
  export_counts counts;
  if (options.format == export_format::sqlite) {
    const std::unique_ptr<built_file> file = open_built_file(options.path, options.aws);
    counts = write_all(*open_database(file->path(), schema.entities));
    file->publish();
  } else {
    const std::unique_ptr<output_folder> folder = open_output_folder(options.path, options.aws);
    counts =
        write_all(*open_files(*folder, options.format, schema.entities, options.athena_location));
    folder->publish();
  }
  return counts;
}

}  // namespace monotable::toolkit::data
