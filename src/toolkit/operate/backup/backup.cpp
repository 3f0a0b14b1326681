#include "toolkit/operate/backup/backup.hpp"

#include <fmt/core.h>

#include <limits>

#include "monotable/ids.hpp"
#include "toolkit/data/transfer/item_folders.hpp"
#include "toolkit/support/files/s3_bucket.hpp"
#include "value/compression.hpp"
#include "wire/json_writer.hpp"

namespace monotable::toolkit::operate {
namespace {

class export_layout {
 public:
  explicit export_layout(output_folder& folder)
      : folder_(folder),
        root_(fmt::format(
            "AWSDynamoDB/{:014}-{}/",
            std::chrono::floor<std::chrono::milliseconds>(began_).time_since_epoch().count(),
            to_hex(random_bytes(4)))) {
    folder.add(concat(root_, started_sign), {});
  }

  void add(const item& stored) {
    constexpr std::size_t bytes_in_a_file = std::size_t{16} * 1024 * 1024;
    json_.clear();
    json_.open_object().key("Item").attributes(stored);
    lines_.append(json_.close_object().view()).push_back('\n');
    ++count_;
    if (lines_.size() >= bytes_in_a_file) write_data_file();
  }

  void finish(const std::optional<std::string>& tenant) {
    if (!lines_.empty() || manifest_.empty()) write_data_file();
    json_writer summary;
    summary.open_object().key("version").text("2020-06-30");
    summary.key("startTime").text(to_iso8601(began_)).key("endTime").text(to_iso8601(now()));
    summary.key("manifestFilesS3Key")
        .text(concat(folder_.key_prefix(), root_, data::files_manifest));
    summary.key("itemCount").raw(std::to_string(count_));
    summary.key("outputFormat").text("DYNAMODB_JSON").key("exportType").text("FULL_EXPORT");
    summary.key(data::backup_label_member).open_object();
    if (tenant) summary.key("tenant").text(*tenant);
    add_manifest(data::summary_manifest, summary.close_object().close_object().take());
    // An import looks for this one, so it is the last.
    add_manifest(data::files_manifest, manifest_);
  }

  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  void write_data_file() {
    const std::string name =
        concat(root_, "data/", to_lower(generate_id(id_kind::ulid)), ".json.gz");
    const std::string packed = gzip(lines_);
    folder_.add(name, packed);
    const std::string checksum = md5_base64(packed);
    json_writer entry;
    entry.open_object().key("itemCount").raw(std::to_string(count_ - count_in_files_));
    entry.key("md5Checksum").text(checksum).key("etag").text(to_hex(from_base64(checksum).value()));
    entry.key("dataFileS3Key").text(folder_.key_prefix() + name);
    manifest_.append(entry.close_object().view()).push_back('\n');
    count_in_files_ = count_;
    lines_.clear();
  }

  void add_manifest(std::string_view name, std::string_view text) {
    folder_.add(concat(root_, name.substr(0, name.rfind('.')), ".md5"), md5_base64(text));
    folder_.add(concat(root_, name), text);
  }

  output_folder& folder_;
  timestamp began_ = now();
  std::string root_;
  json_writer json_;
  std::string lines_, manifest_;
  std::size_t count_ = 0;
  std::size_t count_in_files_ = 0;
};

}  // namespace

std::size_t write_backup(item_feed& source, const item_scope& scope, const table& home,
                         output_folder& folder, data::job& work) {
  export_layout layout(folder);
  bool has_data = false;
  while (const auto items = source.next(std::numeric_limits<std::size_t>::max())) {
    for (const item& stored : *items) {
      scope.check_is_whole(home, stored);
      const bool is_held = scope.holds(stored);
      has_data = has_data || is_held;
      if (is_held || role_of(home, stored) == item_role::record) layout.add(stored);
    }
    work.pause_at("exported", layout.count());
  }
  if (scope.tenant && !has_data)
    fail(errc::not_found, concat("the table has no item of the tenant ", *scope.tenant));
  source.check_after_reading();
  layout.finish(scope.tenant);
  folder.publish();
  return layout.count();
}

}  // namespace monotable::toolkit::operate
