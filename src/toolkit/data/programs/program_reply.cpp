#include "toolkit/data/programs/program_reply.hpp"

#include <algorithm>

#include "toolkit/data/programs/program_row.hpp"
#include "value/attempt.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::data {
namespace {

void write_text_if_any(json_writer& out, language spoken, std::string_view name,
                       std::string_view text) {
  // An error may quote a part of a character.
  if (!text.empty())
    out.key(spelt_in(spoken, name)).text(is_utf8(text) ? std::string(text) : printable(text));
}

void write_count_if_any(json_writer& out, language spoken, std::string_view name,
                        std::optional<std::size_t> count) {
  if (count) out.key(spelt_in(spoken, name)).raw(std::to_string(*count));
}

void write_stored_key(json_writer& out, const item& key, language spoken) {
  write_plain_json(out.key("key"), nullptr, value_reader(key), markup_for(spoken));
}

}  // namespace

class program_reply::item_gatherer final : public result_sink {
 public:
  item_gatherer(const program_command& command, language spoken)
      : shape_(command.shape),
        read_(std::get_if<read_spec>(&command.spec)),
        spoken_(spoken),
        row_(spoken) {
    if (shape_ != reply_shape::page) rows_.resize(shape_ == reply_shape::items ? command.size : 1);
  }

  void accept(const delivery& found) override {
    if (shape_ == reply_shape::count || shape_ == reply_shape::nothing) return;
    if (shape_ == reply_shape::item_to_edit) seen_ = digest_of_fields(found);
    if (read_ == nullptr) {
      rows_.at(shape_ == reply_shape::items ? found.slot : 0) = row_.json(found);
    } else if (read_->parent != nullptr && found.source == 1) {
      std::string& child = rows_.at(found.slot);
      child.insert(child.size() - 1, R"(,"_parent":)" + row_.json(found));
    } else {
      rows_.push_back(row_.json(found, read_->sources.size() > 1));
      if (!read_->sources[found.source].is_head) ++limited_;
    }
  }

  void write(json_writer& out) {
    switch (shape_) {
      case reply_shape::item:
      case reply_shape::nothing: write_row(out, rows_.front()); break;
      case reply_shape::item_to_edit:
        if (rows_.front().empty()) fail(errc::not_found, "the item does not exist");
        out.open_object().key("item").raw(rows_.front()).key("seen").text(seen_).close_object();
        break;
      case reply_shape::items: write_rows(out); break;
      case reply_shape::page: write_tag(out, "page", [&] { write_page(out); }); break;
      case reply_shape::count:
      case reply_shape::changes: out.raw(std::to_string(count)); break;
    }
  }

 private:
  static void write_row(json_writer& out, std::string_view row) {
    out.raw(row.empty() ? "null" : row);
  }

  void write_rows(json_writer& out) const {
    out.open_array();
    for (const std::string& row : rows_) write_row(out, row);
    out.close_array();
  }

  void write_page(json_writer& out) {
    if (reversed) std::ranges::reverse(rows_);
    write_rows(out.open_object().key("items"));
    write_text_if_any(out, spoken_, "cursor", cursor);
    write_text_if_any(out, spoken_, "back_cursor", back_cursor);
    if (read_->ends_at_first_match && read_->limit)
      write_count_if_any(out, spoken_, "remaining", *read_->limit - limited_);
    if (read_->lists_undecodable) {
      out.key("undecodable").open_array();
      for (const undecodable_item& one : undecodable) {
        write_stored_key(out.open_object(), one.key, spoken_);
        write_error(out.key("error"), one.error, spoken_);
        out.close_object();
      }
      out.close_array();
    }
    out.close_object();
  }

  reply_shape shape_;
  /// Null unless it is a query or a scan.
  const read_spec* read_;
  language spoken_;
  program_row row_;
  /// The JSON of each item, or empty for none.
  std::vector<std::string> rows_;
  std::string seen_;
  /// How many of them count toward the read's limit.
  std::size_t limited_ = 0;
};

class program_reply::change_gatherer final : public change_sink {
 public:
  change_gatherer(const stream_spec& read, language spoken)
      : read_(read), spoken_(spoken), row_(spoken) {}

  void accept_change(change_delivery found) override {
    const change_info& info = found.info;
    listed_.open_object()
        .key("kind")
        .text(to_string(info.kind))
        .key("entity")
        .text(read_.entities[found.source]->spec.name);
    listed_.key("id").text(info.id).key("sequence").text(info.sequence);
    write_tag(listed_.key("at"), "time", [&] { listed_.text(to_iso8601(info.at)); });
    write_stored_key(listed_, info.key, spoken_);
    std::optional<error> fault;
    for (const auto& [name, image] :
         {std::pair("before", &found.before), std::pair("after", &found.after)}) {
      if (!*image) continue;
      const result<std::string> row = attempt([&] { return row_.json(image->value()); });
      if (row) {
        listed_.key(name).raw(*row);
      } else {
        fault = row.error();
      }
    }
    // That is no fault of the change, which a program with the key can read.
    if (fault && fault->code() == errc::key_unavailable) fail(*fault);
    if (fault) write_error(listed_.key("error"), *fault, spoken_);
    listed_.close_object();
  }

  void write(json_writer& out) const {
    const std::string all = concat("[", listed_.view(), "]");
    if (read_.event) {
      out.raw(all);
      return;
    }
    out.open_object().key("changes").raw(all).key("position").text(position.value().text());
    out.key(spelt_in(spoken_, "is_idle")).raw(is_idle ? "true" : "false").close_object();
  }

 private:
  const stream_spec& read_;
  language spoken_;
  program_row row_;
  json_writer listed_;
};

program_reply::program_reply(const program_command& command, language spoken) {
  if (const auto* read = std::get_if<stream_spec>(&command.spec)) {
    changes_ = std::make_unique<change_gatherer>(*read, spoken);
  } else {
    items_ = std::make_unique<item_gatherer>(command, spoken);
  }
}

program_reply::~program_reply() = default;

result_sink& program_reply::sink() {
  if (items_) return *items_;
  return *changes_;
}

void program_reply::write_result(json_writer& out) {
  if (items_) {
    items_->write(out);
  } else {
    changes_->write(out);
  }
}

void write_error(json_writer& out, const error& failure, language spoken) {
  write_tag(out, "error", [&] {
    out.open_object().key("code").text(to_string(failure.code()));
    out.key("retryable").raw(failure.is_retryable() ? "true" : "false");
    write_text_if_any(out, spoken, "message", failure.message());
    write_text_if_any(out, spoken, "entity", failure.entity());
    write_text_if_any(out, spoken, "field", failure.field());
    write_text_if_any(out, spoken, "aws_type", failure.aws_type());
    write_text_if_any(out, spoken, "request_id", failure.request_id());
    write_text_if_any(out, spoken, "cursor", failure.cursor());
    write_count_if_any(out, spoken, "command_index", failure.command_index());
    write_count_if_any(out, spoken, "stopped_at", failure.stopped_at());
    out.key("unfinished").open_array();
    for (const unfinished_command& one : failure.unfinished()) {
      write_error(out.open_object().key("index").raw(std::to_string(one.index)).key("error"),
                  one.error, spoken);
      out.close_object();
    }
    out.close_array().close_object();
  });
}

void write_usage(json_writer& out, const usage& used, language spoken) {
  out.open_object();
  write_count_if_any(out, spoken, "requests", used.requests);
  write_count_if_any(out, spoken, "retries", used.retries);
  write_count_if_any(out, spoken, "items_read", used.items_read);
  write_count_if_any(out, spoken, "hedges", used.hedges);
  write_count_if_any(out, spoken, "cache_hits", used.cache_hits);
  write_count_if_any(out, spoken, "unsettled", used.unsettled);
  out.key(spelt_in(spoken, "read_units")).raw(decimal(used.read_units).to_string());
  out.key(spelt_in(spoken, "write_units")).raw(decimal(used.write_units).to_string());
  out.close_object();
}

}  // namespace monotable::toolkit::data
