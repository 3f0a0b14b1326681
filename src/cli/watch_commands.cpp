#include <set>

#include "cli/commands.hpp"
#include "cli/line_consumer.hpp"
#include "operation/send.hpp"
#include "toolkit/data/changes/change_files.hpp"
#include "toolkit/data/changes/change_objects.hpp"
#include "toolkit/data/changes/change_text.hpp"
#include "toolkit/data/changes/checkpoint_file.hpp"
#include "toolkit/data/transfer/table_writer.hpp"
#include "toolkit/support/files/files.hpp"
#include "value/attempt.hpp"

namespace monotable::cli {
namespace {

struct watch_arguments {
  std::vector<std::string> entities;
  std::string checkpoint, folder;
  bool from_start = false;
  bool until_idle = false;
  bool decrypts = false;
};

/// One run of the command. Its checkpoint passes a change only once that is on the disk, or has
/// been handled by the reader of standard output.
class watcher final : public change_sink {
 public:
  watcher(workspace& work, const watch_arguments& given, stream_spec read)
      : work_(work),
        given_(given),
        read_(std::move(read)),
        text_(read_.entities,
              given.decrypts ? data::encrypted_fields::decrypted : data::encrypted_fields::sealed) {
    keeps_ciphertexts = !given.decrypts;
    if (!given.folder.empty()) files_ = open_store();
    if (!files_) output_.emplace(!given.checkpoint.empty(), work.stop());
    if (given.checkpoint.empty()) return;
    std::set<std::string> filter;
    for (const std::string& name : given.entities)
      filter.emplace(work.schema().entity(name).spec.name);
    // Another tenant's run would go on from it, and miss that tenant's earlier changes.
    if (work.given.tenant) filter.emplace("--tenant " + *work.given.tenant);
    checkpoint_.emplace(given.checkpoint, std::move(filter));
    read_.from = checkpoint_->saved().value_or(read_.from);
  }

  void run() {
    // A run that ends before its first lines are handled must leave word of where it began.
    if (given_.from_start) save_position();
    read_round();
    if (!given_.until_idle) report(concat("Watching ", work_.table_name(), "; Ctrl-C stops."));
    const result<void> ran = attempt([this] {
      while (!(is_idle && given_.until_idle)) {
        if (is_idle) work_.perform("watch", pause);
        read_round();
      }
    });
    // What was gathered is stored after Ctrl-C too.
    if (!ran && (!files_ || ran.error().code() == errc::file_failed)) fail(ran.error());
    if (files_) files_->sync();
    if (output_) output_->finish();
    save_position();
    if (!ran) fail(ran.error());
  }

  void accept_change(change_delivery found) override {
    if (files_) {
      files_->append(found.source, printable(text_.json(found)) + "\n");
    } else {
      output_->write(printable(work_.wants_table() ? text_.summary(found) : text_.json(found)));
    }
  }

 private:
  static task<> pause(session& call) { return wait(call, std::chrono::milliseconds(500)); }

  [[nodiscard]] std::unique_ptr<data::change_store> open_store() const {
    std::vector<std::string> names = data::table_names(read_.entities);
    if (is_s3_url(given_.folder)) {
      return std::make_unique<data::change_objects>(s3_location(given_.folder), work_.aws_options(),
                                                    std::move(names));
    }
    require_local_path(given_.folder);
    auto files = std::make_unique<data::change_files>(given_.folder, names);
    if (!given_.checkpoint.empty() && files->includes(given_.checkpoint))
      fail(errc::invalid_command,
           concat(given_.checkpoint, " is for changes; give --checkpoint another name"));
    if (given_.decrypts) files->make_private();
    return files;
  }

  void read_round() {
    is_idle = true;
    work_.run(&read_, *this);
    const bool is_stored = files_ && files_->is_sync_due();
    if (is_stored) files_->sync();
    const bool reader_came_back = output_ && output_->hand_over();
    // A reader that came back has handled the earlier rounds, and `read_.from` is still their end.
    if (reader_came_back) save_position();
    read_.from = position.value();
    if (is_stored || (output_ && output_->has_handled_all())) save_position();
  }

  void save_position() {
    if (checkpoint_) checkpoint_->save(read_.from);
  }

  workspace& work_;
  const watch_arguments& given_;
  stream_spec read_;
  data::change_text text_;
  /// The changes go to one of these two.
  std::unique_ptr<data::change_store> files_;
  std::optional<line_consumer> output_;
  std::optional<data::checkpoint_file> checkpoint_;
};

outcome run_watch(workspace& work, const watch_arguments& given) {
  stream_spec read{
      given.entities.empty() ? work.schema().entities : std::vector<const entity_model*>(),
      given.from_start ? stream_position::oldest() : stream_position::newest()};
  for (const std::string& name : given.entities)
    add_once(read.entities, &work.schema().entity(name));
  if (read.entities.empty()) fail(errc::invalid_command, "the schema has no entity to watch");
  if (work.given.dry_run) {
    work.show(&read);
    return outcome::success;
  }
  try {
    watcher(work, given, std::move(read)).run();
  } catch (const output_closed&) {
    if (given.checkpoint.empty()) throw;
    report(
        "The reader of the output has gone. The lines that it may not have handled will come "
        "again in the next run.");
  }
  return outcome::success;
}

}  // namespace

void add_watch_commands(command_line& line) {
  auto& to = line.keep<watch_arguments>();
  auto& watch = line.add("watch", "Print the table's changes as they happen, from its stream",
                         "  monotable watch Order\n  monotable watch --from-start --checkpoint "
                         "feed.json --into changes",
                         with(to, run_watch));
  watch.add_option("entity", to.entities, "Only these entities");
  watch.add_flag("--from-start", to.from_start, "Begin with the oldest record, not with the next");
  watch
      .add_option("--checkpoint", to.checkpoint,
                  "Keep the position in this file, and resume from it")
      ->type_name("FILE");
  watch
      .add_option(
          "--into", to.folder,
          "Append to one file for each entity in this folder, or add objects under an s3:// prefix")
      ->type_name("PLACE");
  watch.add_flag("--decrypt", to.decrypts, "Show encrypted fields in plain text");
  watch.add_flag("--until-idle", to.until_idle, "Stop once the stream has no more changes");
}

}  // namespace monotable::cli
