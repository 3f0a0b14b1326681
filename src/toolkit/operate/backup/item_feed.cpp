#include "toolkit/operate/backup/item_feed.hpp"

#include <algorithm>
#include <deque>

#include "operation/tenant_erasure.hpp"
#include "request/item_key.hpp"
#include "request/restore_mark.hpp"
#include "request/write_action.hpp"
#include "toolkit/data/transfer/item_folders.hpp"
#include "toolkit/data/transfer/row_source.hpp"
#include "value/attempt.hpp"
#include "value/crypto.hpp"
#include "wire/json_writer.hpp"

namespace monotable::toolkit::operate {
namespace {

class table_feed final : public item_feed {
 public:
  table_feed(raw_table& source, std::size_t segments)
      : source_(source), segments_(segments), watch_(source) {
    identity = concat(source.check_key(), watch_.state());
    records = table_records::read(source);
    if (source.get(restore_mark_name({}))) fail_as_half_restored();
  }

  std::optional<std::vector<item>> next(std::size_t /*most*/) override {
    if (has_ended_) return std::nullopt;
    std::vector<item> items = source_.scan(segments_, cursor_);
    has_ended_ = cursor_.empty();
    return items;
  }

  void check_after_reading() const override { watch_.check(); }

 private:
  raw_table& source_;
  std::size_t segments_;
  migration_watch watch_;
  std::string cursor_;
  bool has_ended_ = false;
};

class backup_feed final : public item_feed {
 public:
  backup_feed(std::string path, const table& home) : path_(std::move(path)), home_(home) {}

  /// Reads all of it. Returns the first fault of an item, which matters only in a restore.
  std::optional<error> survey(data::job& work) {
    constexpr std::size_t items_between_reports = 2000;
    std::optional<error> first_fault;
    std::deque<decltype(digest::bytes)> keys;
    const auto rows = data::open_items(path_, home_);
    while (rows->advance()) {
      if (count_ % items_between_reports == 0) work.pause_at("checked", count_);
      ++count_;
      const result<void> taken = attempt([&] {
        const item stored = rows->row().whole;
        keys.push_back(take(stored).bytes);
      });
      if (!taken && !first_fault)
        first_fault.emplace(errc::invalid_value,
                            concat(rows->place(rows->line()), ": ", taken.error().cause()));
    }
    std::ranges::sort(keys);
    if (!first_fault && std::ranges::adjacent_find(keys) != keys.end())
      first_fault.emplace(
          errc::invalid_value,
          "two items have the same key; check that the schema has the key of their table");
    if (!first_fault && !rows->remarks().empty())
      first_fault.emplace(errc::invalid_value, rows->remarks().front());
    return first_fault;
  }

  std::optional<std::vector<item>> next(std::size_t most) override {
    constexpr std::size_t most_bytes = std::size_t{8} * 1024 * 1024;
    if (passed_ == count_) return std::nullopt;
    if (!rows_) rows_ = data::open_items(path_, home_);
    std::vector<item> items;
    for (std::size_t bytes = 0; passed_ < count_ && items.size() < most && bytes < most_bytes;
         ++passed_) {
      if (!rows_->advance()) fail(errc::file_failed, "the backup changed while it was being read");
      data::input_row row = rows_->row();
      bytes += row.bytes;
      items.push_back(std::move(row.whole));
    }
    return items;
  }

 private:
  /// Returns the hash of the item's key.
  digest take(const item& stored) {
    const item key = key_at({home_, table_key_of(home_, stored)});
    checked_item_size(stored);
    if (bookkeeping_name(home_, stored) == restore_mark_name({})) fail_as_half_restored();
    if (role_of(home_, stored) == item_role::record) records.add(home_, stored);
    json_.clear();
    json_.attributes(stored);
    identity = sha256(concat(identity, json_.view()));
    return sha256(identity_of(home_, value_reader(key)));
  }

  std::string path_;
  const table& home_;
  json_writer json_;
  std::size_t count_ = 0;
  std::unique_ptr<data::row_source> rows_;
  std::size_t passed_ = 0;
};

}  // namespace

item_scope::item_scope(const schema_file& schema, const table_records& records,
                       std::optional<std::string> name)
    : tenant(std::move(name)), record_(records.schema(*schema.home)) {
  if (!tenant) return;
  // The items go by the source's own record, which may be older than the schema file.
  std::vector<const entity_model*> unrecorded = schema.entities;
  std::erase_if(unrecorded, [this](const entity_model* entity) {
    return record_ && record_->binding_of(*entity) != nullptr;
  });
  filter_.emplace(filter_for_tenant(*schema.home, std::move(unrecorded), record_.get(), *tenant));
}

bool item_scope::holds(const item& stored) const {
  return !filter_ || filter_->owns(value_reader(stored));
}

void item_scope::check_is_whole(const table& home, const item& stored) const {
  if (is_restore_mark(home, value_reader(stored)) &&
      (!tenant || bookkeeping_name(home, stored) == restore_mark_name(tenant)))
    fail_as_half_restored();
}

std::unique_ptr<item_feed> feed_from_table(raw_table& source, std::size_t segments) {
  return std::make_unique<table_feed>(source, segments);
}

std::unique_ptr<item_feed> feed_from_backup(const std::string& path, const table& home,
                                            data::job& work) {
  auto feed = std::make_unique<backup_feed>(path, home);
  const std::optional<error> fault = feed->survey(work);
  const std::optional<data::backup_label> label = data::backup_label_in(path);
  if (!label && !feed->records.has_schema()) return nullptr;
  if (fault) fail(*fault);
  if (label) feed->tenant = label->tenant;
  return feed;
}

}  // namespace monotable::toolkit::operate
