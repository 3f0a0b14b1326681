#include "toolkit/data/changes/change_text.hpp"

#include "toolkit/data/rows/stored_column.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::data {
namespace {

/// Decodes the image into `row`. The result is false if there is no image.
result<bool> decode_image(const std::optional<delivery>& image, text_row& row,
                          encrypted_fields shown) {
  result<bool> decoded = attempt([&] {
    if (!image) return false;
    if (image->fault != nullptr) fail(*image->fault);
    fill_row(row, image->stored, shown);
    return true;
  });
  // That is no fault of the change, which a later run can show.
  if (!decoded && decoded.error().code() == errc::key_unavailable) fail(decoded.error());
  return decoded;
}

std::string cell_text(const text_row::cell& cell) {
  if (!cell.present) return "null";
  return cell.is_text() ? json_string(cell.text) : cell.text;
}

/// The fields that `row` has. With an `earlier` row, only the key and the fields that differ.
std::string fields_text(const text_row& row, const text_row* earlier) {
  std::string line;
  for (std::size_t i = 0; i < row.cells().size(); ++i) {
    const text_row::cell& cell = row.cells()[i];
    const std::string text = cell_text(cell);
    const std::string old = earlier != nullptr ? cell_text(earlier->cells()[i]) : text;
    if (old != text) {
      line += concat(" ", cell.field->name, "=", old, "→", text);
    } else if (earlier != nullptr ? cell.field->in_primary_key : cell.present) {
      line += concat(" ", cell.field->name, "=", text);
    }
  }
  return line;
}

}  // namespace

change_text::change_text(std::span<const entity_model* const> entities, encrypted_fields shown)
    : shown_(shown) {
  for (const entity_model* entity : entities) {
    before_.emplace_back(*entity);
    after_.emplace_back(*entity);
  }
}

std::string change_text::json(const change_delivery& found) {
  const change_info& info = found.info;
  json_writer out;
  out.open_object()
      .key("change")
      .text(to_string(info.kind))
      .key("entity")
      .text(before_[found.source].entity().spec.name);
  out.key("at")
      .text(to_iso8601(info.at))
      .key("id")
      .text(info.id)
      .key("sequence")
      .text(info.sequence);
  out.key("key").raw(plain_json(nullptr, info.key));
  const auto write_image = [&](std::string_view name, const std::optional<delivery>& image,
                               text_row& row) {
    if (const result<bool> decoded = decode_image(image, row, shown_)) {
      out.key(name).raw(*decoded ? row.json() : "null");
    } else {
      out.key(name).raw("null").key(concat(name, "_error")).text(decoded.error().message());
      out.key(concat(name, "_stored")).attributes(image.value().stored.to_item());
    }
  };
  write_image("before", found.before, before_[found.source]);
  write_image("after", found.after, after_[found.source]);
  return out.close_object().take();
}

std::string change_text::summary(const change_delivery& found) {
  text_row& before = before_[found.source];
  text_row& after = after_[found.source];
  const result<bool> old_image = decode_image(found.before, before, shown_);
  const result<bool> new_image = decode_image(found.after, after, shown_);
  std::string line = concat(to_iso8601(found.info.at).substr(11, 8), " ",
                            to_string(found.info.kind), " ", before.entity().spec.name);
  if (new_image.value_or(false)) {
    line += fields_text(after, old_image.value_or(false) ? &before : nullptr);
  } else if (old_image.value_or(false)) {
    line += fields_text(before, nullptr);
  } else {
    line += " " + plain_json(nullptr, found.info.key);
  }
  for (const result<bool>* decoded : {&old_image, &new_image}) {
    if (!*decoded) line += concat(" (", decoded->error().message(), ")");
  }
  return line;
}

}  // namespace monotable::toolkit::data
