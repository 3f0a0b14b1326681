#include "toolkit/support/files/output_folder.hpp"

#include <fstream>
#include <vector>

#include "monotable/ids.hpp"
#include "toolkit/support/files/files.hpp"
#include "toolkit/support/files/s3_bucket.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::support {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_as_taken(std::string_view path) {
  fail(errc::file_failed, concat(path, " exists already; remove it or choose another path"));
}

/// A hidden place beside the destination, which is removed unless the work is published.
class staging_area final : public built_file {
 public:
  staging_area(const fs::path& destination, bool is_folder)
      : destination_(destination.has_filename() ? destination : destination.parent_path()) {
    require_local_path(destination.string());
    if (fs::exists(destination_) &&
        !(is_folder && fs::is_directory(destination_) && fs::is_empty(destination_)))
      fail_as_taken(destination_.string());
    if (destination_.has_parent_path()) fs::create_directories(destination_.parent_path());
    path_ = destination_.parent_path() / concat(".", destination_.filename().string(),
                                                ".unfinished-", generate_id(id_kind::ulid));
    if (is_folder) fs::create_directory(path_);
  }
  staging_area(const staging_area&) = delete;
  staging_area& operator=(const staging_area&) = delete;
  ~staging_area() override {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path path() const override { return path_; }
  void publish() override { fs::rename(path_, destination_); }

 private:
  fs::path destination_, path_;
};

class local_file final : public output_file {
 public:
  explicit local_file(const fs::path& path)
      : name_(path.filename()), file_(open_to_write(path, "wxe", name_)) {
    if (std::setvbuf(file_.get(), buffer_.data(), _IOFBF, buffer_.size()) != 0)
      fail_to_write(name_);
  }

  void write(std::string_view bytes) override { write_to(file_.get(), bytes, name_); }
  void finish() override { sync_to_disk(file_.get(), name_); }

 private:
  std::string name_;
  std::vector<char> buffer_ = std::vector<char>(65536);
  file_handle file_;
};

class local_folder final : public output_folder {
 public:
  explicit local_folder(const fs::path& destination) : staging_(destination, true) {}

  std::unique_ptr<output_file> create(const std::string& name) override {
    const fs::path path = staging_.path() / name;
    fs::create_directories(path.parent_path());
    return std::make_unique<local_file>(path);
  }
  void publish() override { staging_.publish(); }
  [[nodiscard]] std::optional<fs::path> local_path() const override { return staging_.path(); }

 private:
  staging_area staging_;
};

/// S3 lets an object and a folder have one name, but a reader could not tell which is meant.
void check_name_is_free(s3_bucket& bucket, const std::string& prefix) {
  // The console makes a folder by an empty object that has its name.
  std::vector<std::string> present = bucket.list(prefix, 2);
  std::erase(present, prefix);
  if (!present.empty()) fail_as_taken(bucket.url_of(prefix));
  if (prefix.empty()) return;
  const std::string name = prefix.substr(0, prefix.size() - 1);
  if (bucket.has(name)) fail_as_taken(bucket.url_of(name));
}

/// An object that is held in memory only a part at a time.
class s3_file final : public output_file {
 public:
  /// A file of a folder needs no `must_be_new`, as the folder's sign keeps other writers out.
  s3_file(s3_bucket& bucket, std::string key, bool must_be_new = false)
      : bucket_(bucket), key_(std::move(key)), must_be_new_(must_be_new) {}
  s3_file(const s3_file&) = delete;
  s3_file& operator=(const s3_file&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): `attempt` catches every failure of a request.
  ~s3_file() override {
    // S3 bills for the parts of an upload that is left open.
    if (upload_) std::ignore = attempt([this] { bucket_.abandon_upload(*upload_); });
  }

  void write(std::string_view bytes) override {
    unsent_ += bytes;
    // An object has at most 10,000 parts, so they grow.
    constexpr std::size_t parts_of_one_size = 500;
    const std::size_t sent = upload_ ? upload_->part_tags.size() : 0;
    if (unsent_.size() < s3_part_bytes * (1 + (sent / parts_of_one_size))) return;
    if (!upload_) upload_ = bucket_.begin_upload(key_);
    bucket_.send_part(*upload_, unsent_);
    unsent_.clear();
  }

  void finish() override {
    if (!upload_) {
      if (!must_be_new_) {
        bucket_.put(key_, unsent_);
      } else if (!bucket_.put_new(key_, unsent_)) {
        fail_as_taken(bucket_.url_of(key_));
      }
      return;
    }
    if (!unsent_.empty()) bucket_.send_part(*upload_, unsent_);
    if (!bucket_.finish_upload(*upload_, must_be_new_)) fail_as_taken(bucket_.url_of(key_));
    upload_.reset();
  }

 private:
  s3_bucket& bucket_;
  std::string key_, unsent_;
  bool must_be_new_;
  std::optional<s3_bucket::upload> upload_;
};

class s3_folder final : public output_folder {
 public:
  s3_folder(const s3_location& place, const client_options& aws)
      : bucket_(aws, place.bucket), prefix_(place.prefix()) {
    check_name_is_free(bucket_, prefix_);
    const std::string sign = concat(prefix_, started_sign);
    // The id tells this run's sign from another's.
    if (!bucket_.put_new(sign, generate_id(id_kind::ulid))) fail_as_taken(bucket_.url_of(prefix_));
    unpublished_.push_back(sign);
  }
  s3_folder(const s3_folder&) = delete;
  s3_folder& operator=(const s3_folder&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): `attempt` catches every failure of a request.
  ~s3_folder() override {
    // The sign goes last, so that whatever cannot be deleted is still known to be unfinished.
    while (!unpublished_.empty() && attempt([this] { bucket_.erase(unpublished_.back()); }))
      unpublished_.pop_back();
  }

  std::unique_ptr<output_file> create(const std::string& name) override {
    return std::make_unique<s3_file>(bucket_, unpublished_.emplace_back(prefix_ + name));
  }
  void publish() override {
    add(std::string(finished_sign), {});
    unpublished_.clear();
  }
  [[nodiscard]] std::string key_prefix() const override { return prefix_; }

 private:
  s3_bucket bucket_;
  std::string prefix_;
  std::vector<std::string> unpublished_;
};

class uploaded_file final : public built_file {
 public:
  uploaded_file(const s3_location& place, const client_options& aws)
      : bucket_(aws, place.bucket), key_(place.key) {
    if (key_ == place.prefix())
      fail(errc::invalid_command, concat(bucket_.url_of(key_), " lacks the name of the file"));
    check_name_is_free(bucket_, place.prefix());
  }

  [[nodiscard]] fs::path path() const override { return folder_.path() / "built"; }
  void publish() override {
    s3_file object(bucket_, key_, true);
    std::ifstream built(path(), std::ios::binary);
    std::string chunk(65536, '\0');
    while (built) {
      built.read(chunk.data(), std::ssize(chunk));
      object.write(std::string_view(chunk).substr(0, static_cast<std::size_t>(built.gcount())));
    }
    if (!built.eof()) fail_to_write(bucket_.url_of(key_));
    object.finish();
  }

 private:
  s3_bucket bucket_;
  std::string key_;
  temporary_folder folder_;
};

}  // namespace

void output_file::write_line(std::string_view line) {
  write(line);
  write("\n");
}

void output_folder::add(const std::string& name, std::string_view content) {
  const std::unique_ptr<output_file> file = create(name);
  file->write(content);
  file->finish();
}

std::unique_ptr<output_folder> open_output_folder(const std::string& path,
                                                  const client_options& aws) {
  if (is_s3_url(path)) return std::make_unique<s3_folder>(s3_location(path), aws);
  return std::make_unique<local_folder>(path);
}

std::unique_ptr<built_file> open_built_file(const std::string& path, const client_options& aws) {
  if (is_s3_url(path)) return std::make_unique<uploaded_file>(s3_location(path), aws);
  return std::make_unique<staging_area>(path, false);
}

}  // namespace monotable::toolkit::support
