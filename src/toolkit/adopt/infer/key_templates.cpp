#include "toolkit/adopt/infer/key_templates.hpp"

#include <algorithm>

#include "monotable/detail/schema/stored_format.hpp"
#include "schema/key_part_text.hpp"
#include "toolkit/adopt/infer/key_text.hpp"
#include "toolkit/adopt/infer/tally.hpp"
#include "toolkit/support/text/enum_words.hpp"
#include "value/attempt.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::adopt {
namespace {

using format_list = std::vector<std::string>;

constexpr std::size_t max_parts = 12;

/// What is still to be explained of one item's key.
struct key_rest {
  std::size_t row;
  std::string_view text;
};

std::size_t word_length(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_byte) - text.begin());
}

/// The ways to write a number that could give `digits`, the likeliest first.
void add_number_formats(format_list& formats, const std::string& unit, std::string_view digits) {
  // Only a leading zero proves padding, so padded formats usually come last. A number as long as an
  // epoch time will keep its width, though, and declaring that width allows range queries.
  constexpr std::size_t time_digits = 10;
  const bool may_be_padded = digits.size() > 1 && digits.size() <= decimal::max_digits;
  const std::string padded = concat(unit, ":0", std::to_string(digits.size()));
  if (may_be_padded && digits.size() >= time_digits) formats.push_back(padded);
  for (const char* plain : {":raw", ":ordered", ":desc", ":raw:ordered", ":raw:desc"})
    formats.push_back(unit + plain);
  if (may_be_padded) formats.insert(formats.end(), {padded, padded + ":desc"});
}

/// A column, in one format, as the next part of the key.
struct part_match {
  field_column* column = nullptr;
  std::string formats{};
  letter_case casing = letter_case::kept;
  /// For each key that the part fits, the text that is left after it.
  std::vector<key_rest> rests{};
  std::size_t bytes = 0;
  bool varies = false;
  bool is_named_by_label = false;

  [[nodiscard]] auto rank() const { return std::tuple(rests.size(), bytes, is_named_by_label); }
};

class template_finder {
 public:
  template_finder(std::string_view attribute, const std::vector<const value*>& keys,
                  std::deque<field_column>& columns, const key_habits& habits, bool is_well_seen)
      : found_{attribute},
        row_count_(keys.size()),
        columns_(columns),
        habits_(habits),
        is_well_seen_(is_well_seen) {
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (keys[row] != nullptr) rests_.push_back({row, keys[row]->as_string()});
    }
    needed_ = quorum(rests_.size(), habits.allowed);
    is_generated_ = rests_.front().text.starts_with('$');
    const auto lacks = [this](auto test) {
      return std::ranges::none_of(rests_, test, &key_rest::text);
    };
    // Lower case is the library's default. Capitals show a mapping only in a key of its own making.
    if (habits.maps_case && lacks(has_upper_case)) {
      casings_ = {":lower", ""};
    } else if (habits.maps_case && is_generated_ && lacks(has_lower_case)) {
      casings_ = {":upper", ""};
    }
  }

  found_template find() {
    const std::vector<key_rest> keys = rests_;
    const std::size_t known_columns = columns_.size();
    while (static_cast<std::size_t>(std::ranges::count(rests_, "", &key_rest::text)) < needed_) {
      if (!take_field(0) && !take_literal()) take_variable(variable_end());
    }
    if (count_writable() >= needed_) return std::move(found_);

    // The values run into the text between them, so the key can only be kept whole.
    columns_.resize(known_columns);
    found_ = {found_.attribute};
    rests_ = keys;
    label_ = {};
    take_variable(0);
    return std::move(found_);
  }

 private:
  /// The fixed text since the last part.
  std::string& literal() {
    return found_.parts.empty() ? found_.lead : found_.parts.back().followed_by;
  }

  bool starts_token() { return literal().empty() || is_delimiter(literal().back()); }

  /// The text that most of the remaining keys start with, or nothing if too few agree. `length`
  /// says how much of each to compare.
  [[nodiscard]] std::string_view shared_start(
      function_ref<std::size_t(std::string_view)> length) const {
    tally<std::string_view> starts;
    for (const key_rest& rest : rests_) starts.add(rest.text.substr(0, length(rest.text)));
    const auto [start, count] = starts.commonest();
    return count >= needed_ ? start : std::string_view();
  }

  [[nodiscard]] std::string_view shared_bytes(std::size_t count) const {
    return shared_start([count](std::string_view) { return count; });
  }

  [[nodiscard]] std::string_view shared_token() const {
    return shared_start([](std::string_view text) { return first_token(text).size(); });
  }

  /// Adds `text` to the template as fixed text, and gives up on the keys that do not have it next.
  void consume(std::string_view text) {
    std::erase_if(rests_, [text](const key_rest& rest) { return !rest.text.starts_with(text); });
    for (key_rest& rest : rests_) rest.text.remove_prefix(text.size());
    literal() += text;
    if (is_word_byte(text.front())) label_ = text;
  }

  void add_part(field_column& column, std::string formats) {
    found_.parts.push_back({&column, std::move(formats), std::exchange(label_, {})});
  }

  [[nodiscard]] format_list formats_for(const field_spec& field, std::string_view example) const {
    const field_kind kind = field.kind;
    const std::string_view digits = example.substr(0, example.find_first_not_of("0123456789"));
    format_list formats;
    if (kind == field_kind::string) {
      for (const std::string_view casing : casings_) {
        const std::string raw = concat(":raw", casing);
        const std::string escaped(casing);
        formats.push_back(habits_.escapes ? escaped : raw);
        formats.push_back(habits_.escapes ? raw : escaped);
      }
      if (word_length(example) > 1)
        formats.push_back(concat(":pad(", std::to_string(word_length(example)), ",0)"));
    } else if (kind == field_kind::timestamp) {
      const std::string whole = is_finer_than_millis(field.stored_format)
                                    ? concat(":", word_for(field.stored_format))
                                    : "";
      formats = {whole, ":seconds", ":hour", ":date", ":month", ":year", whole + ":desc"};
      add_number_formats(formats, ":epoch_millis", digits);
      add_number_formats(formats, ":epoch_seconds", digits);
    } else if (is_number(kind)) {
      add_number_formats(formats, "", digits);
    } else if (kind == field_kind::boolean) {
      formats = {":raw"};
    }
    return formats;
  }

  /// What follows the column's text in one key, if the text is there.
  static std::optional<std::string_view> after_part(key_part part, const field_column& column,
                                                    std::size_t row, std::string_view text) {
    const value& plain = column.values[row];
    if (plain.is_null()) return std::nullopt;
    part.ends_key = part.raw || !text.contains('#');
    std::string written;
    if (part.width > 0 && is_number(column.field.kind) &&
        (plain.as_number().is_negative() || !plain.as_number().is_integer()))
      return std::nullopt;
    if (!attempt([&] { append_part(written, part, column.field.kind, plain); }) ||
        !text.starts_with(written) || written.size() < atom_length(text))
      return std::nullopt;
    const std::string_view after = text.substr(written.size());
    const bool ends_well = part.raw || has_fixed_width(part, column.field.kind)
                               ? !is_word_byte(after.empty() ? ' ' : after.front())
                               : after.empty() || after.front() == '#';
    return ends_well ? std::optional(after) : std::nullopt;
  }

  [[nodiscard]] part_match match(field_column& column, const std::string& formats,
                                 std::size_t skipped) const {
    const std::string text = part_text("field", formats);
    const key_part part = parse_key_template(text).parts[0];
    part_match found{&column, formats, part.casing};
    std::string_view first;
    std::size_t misses = 0;
    tally<std::string_view> followers;
    for (const key_rest& rest : rests_) {
      const std::string_view from = rest.text.substr(std::min(skipped, rest.text.size()));
      const auto after = after_part(part, column, rest.row, from);
      if (!after) {
        ++misses;
        if (misses > rests_.size() - needed_) return {};
        continue;
      }
      const std::string_view written = from.substr(0, from.size() - after->size());
      if (found.rests.empty()) first = written;
      found.varies = found.varies || written != first;
      found.bytes += written.size();
      found.rests.push_back({rest.row, *after});
      followers.add(after->substr(0, 1));
    }
    const auto follower = followers.commonest();
    if (follower.second < needed_ || follower.first == "{" || follower.first == "}") return {};
    std::erase_if(found.rests,
                  [&](const key_rest& rest) { return rest.text.substr(0, 1) != follower.first; });
    found.is_named_by_label =
        !label_.empty() && loose_name(column.field.name).contains(loose_name(label_));
    return found;
  }

  /// Whether a match is more than chance. Text that never varies has to be long, in its place, or a
  /// field's exact value: to take it for fixed text would file every later item under that value.
  [[nodiscard]] bool is_convincing(const part_match& found, std::size_t skipped) const {
    constexpr std::size_t unmistakable_bytes = 10;
    if (found.bytes == 0) return false;
    // `MEMBER#` is a label, even where every sampled member has the role "member".
    if (!found.varies && label_.empty() && !habits_.maps_case && found.casing == letter_case::upper)
      return false;
    const std::size_t length = found.bytes / found.rests.size();
    if (found.varies || length >= unmistakable_bytes) return true;
    const bool is_exact_copy = length >= 2 && !is_generated_ && !found.column->is_key_only() &&
                               found.casing == letter_case::kept;
    if (is_exact_copy) return true;
    if (skipped > 0) return false;
    if (found.column->is_key_only())
      return found.column->label.empty() || found.column->label == label_;
    // The 1 of `LINE#1` is as likely a line's number as its quantity.
    if (length == 1 && is_number(found.column->field.kind)) return found.is_named_by_label;
    return length >= 3 || found.is_named_by_label || (!label_.empty() && !is_generated_);
  }

  /// Takes the column that the keys hold next, after `skipped` bytes of fixed text.
  bool take_field(std::size_t skipped) {
    if (found_.parts.size() + 1 >= max_parts || (!found_.parts.empty() && literal().empty()))
      return false;
    const std::string_view example = rests_[rests_.size() / 2].text;
    part_match best;
    const field_column* rival = nullptr;
    for (field_column& column : columns_) {
      if (column.values.empty()) continue;
      for (const std::string& formats :
           formats_for(column.field, example.substr(std::min(skipped, example.size())))) {
        part_match found = match(column, formats, skipped);
        if (found.rank() < best.rank() || !is_convincing(found, skipped)) continue;
        if (found.rank() > best.rank()) {
          best = std::move(found);
          rival = nullptr;
        } else if (&column != best.column && !column.is_key_only()) {
          rival = &column;
        }
      }
    }
    if (best.column == nullptr) return false;
    if (skipped > 0) consume(shared_bytes(skipped));
    rests_ = std::move(best.rests);
    add_part(*best.column, std::move(best.formats));
    found_.parts.back().rival = rival;
    return true;
  }

  /// Whether a token that every key has is a value rather than fixed text. That happens when the
  /// sample shows only one value of an id.
  bool is_lone_value(std::string_view token) {
    if (atom_length(token) > 0) return true;
    if (token.empty() || is_generated_ || is_version_tag(token)) return false;
    const bool holds_field = std::ranges::any_of(columns_, [&](const field_column& column) {
      const value& plain = column.values.empty() ? value() : column.values[rests_.front().row];
      return !column.is_key_only() && !plain.is_null() && plain_text(plain).size() > 1 &&
             token.ends_with(plain_text(plain));
    });
    const bool is_last = rests_.front().text == token;
    if (holds_field) return false;
    if (has_digit(token)) return !label_.empty() || !is_well_seen_;
    if (label_.empty() || is_well_seen_ || !has_lower_case(token)) return false;
    // In `ORG#acme#USER#1` the labels are in capitals, so the rest are values.
    return is_last || !has_lower_case(label_);
  }

  bool take_literal() {
    const std::string_view next = shared_bytes(1);
    if (next.empty() || next == "{" || next == "}") return false;
    const bool follows_part = !found_.parts.empty() && literal().empty();
    if (!follows_part && starts_token() &&
        (atom_length(rests_.front().text) > 0 || is_lone_value(shared_token())))
      return false;
    if (!is_word_byte(next.front())) {
      consume(next);
      return true;
    }

    // A field can follow fixed text directly, as in `USER17`.
    constexpr std::size_t longest_label = 32;
    const std::string_view word =
        shared_start([](std::string_view text) { return word_length(text); });
    const bool may_hold_field = word.empty() || (has_digit(word) && !is_version_tag(word));
    for (std::size_t skipped = 1; may_hold_field && skipped <= longest_label; ++skipped) {
      const std::string_view start = shared_bytes(skipped);
      if (word_length(start) < skipped || has_digit(start) || !is_utf8(start)) break;
      if (take_field(skipped)) return true;
    }
    const bool is_whole_token = !shared_token().empty();
    if (word.empty() || (has_digit(word) && !is_whole_token && !is_generated_)) return false;
    consume(word);
    return true;
  }

  /// The delimiter that ends the variable text in the keys, or 0 if that runs to their end.
  char variable_end() {
    if (found_.parts.size() + 1 >= max_parts) return 0;
    tally<char> ends;
    for (const key_rest& rest : rests_) {
      std::string_view text = rest.text.substr(atom_length(rest.text));
      // A stronger delimiter further on makes a weaker one part of the value.
      const std::size_t strong = text.find_first_of("#|");
      text = text.substr(strong != std::string_view::npos ? strong : first_token(text).size());
      if (!text.empty()) ends.add(text.front());
    }
    const auto [end, count] = ends.commonest();
    const bool is_usual =
        end == '#' || end == '|' || found_.lead.empty() || found_.lead.contains(end);
    return count >= needed_ && is_usual ? end : '\0';
  }

  /// Counts the keys that the template would write without refusing a value.
  [[nodiscard]] std::size_t count_writable() const {
    std::string text = found_.lead;
    for (const auto& part : found_.parts)
      text += part_text("field", part.formats) + part.followed_by;
    const key_template parsed = parse_key_template(text);
    const auto write = [&](std::size_t row) {
      std::string key;
      for (std::size_t i = 0; i < parsed.parts.size(); ++i) {
        const field_column& column = *found_.parts[i].column;
        append_part(key, parsed.parts[i], column.field.kind, column.values[row]);
      }
    };
    return static_cast<std::size_t>(std::ranges::count_if(rests_, [&](const key_rest& rest) {
      return rest.text.empty() && attempt([&] { write(rest.row); }).has_value();
    }));
  }

  /// Makes a key-only column of each key's text up to `end`, or of all of it if `end` is 0.
  void take_variable(char end) {
    // In `ORDER#{time}#{id}`, the label is the id's.
    if (label_.empty() && !found_.parts.empty() &&
        found_.parts.back().column->field.kind == field_kind::timestamp)
      label_ = found_.parts.back().label;
    field_column& column = columns_.emplace_back(field_column{{}, list(row_count_), label_});
    const auto text_of = [end](std::string_view text) {
      return text.substr(0, end == 0 ? text.size() : text.find(end, atom_length(text)));
    };
    const format time = time_format_of(text_of(rests_.front().text)).value_or(format::native);
    bool are_times = true;
    for (key_rest& rest : rests_) {
      const std::string_view text = text_of(rest.text);
      are_times = are_times && time_format_of(text) == time;
      column.values[rest.row] = text;
      rest.text.remove_prefix(text.size());
    }
    const type_spec* type = schema_draft::basic(are_times ? "timestamp" : "string");
    column.field = {.type = type, .kind = type->kind, .storage = field_storage::key_only};
    if (!are_times) {
      add_part(column, ":raw");
      return;
    }
    column.field.stored_format = time;
    for (value& plain : column.values) plain = from_stored(column.field, value_reader(plain));
    add_part(column, time == format::native ? "" : concat(":", word_for(time)));
  }

  found_template found_;
  std::size_t row_count_;
  std::deque<field_column>& columns_;
  const key_habits& habits_;
  bool is_well_seen_;
  /// A key that starts with `$` is a library's, and holds no id of its own.
  bool is_generated_ = false;
  name_list casings_{"", ":lower", ":upper"};
  std::vector<key_rest> rests_;
  /// How many of the keys must fit each step of the template.
  std::size_t needed_ = 0;
  /// The last fixed word since the last part.
  std::string_view label_;
};

}  // namespace

std::string found_template::text() const {
  std::string text = lead;
  for (const part& one : parts)
    text += part_text(one.column->field.name, one.formats) + one.followed_by;
  return text;
}

found_template infer_text_template(std::string_view attribute,
                                   const std::vector<const value*>& keys,
                                   std::deque<field_column>& columns, const key_habits& habits,
                                   bool is_well_seen) {
  // A template of stored fields that fits every key is better than any that leaves strays.
  key_habits strict = habits;
  strict.allowed = strays::none;
  const std::size_t known_columns = columns.size();
  found_template exact = template_finder(attribute, keys, columns, strict, is_well_seen).find();
  if (habits.allowed == strays::none || columns.size() == known_columns) return exact;
  columns.resize(known_columns);
  return template_finder(attribute, keys, columns, habits, is_well_seen).find();
}

std::optional<found_template> infer_native_template(std::string_view attribute,
                                                    const std::vector<const value*>& keys,
                                                    std::deque<field_column>& columns,
                                                    strays allowed) {
  const auto present = static_cast<std::size_t>(std::ranges::count_if(keys, std::identity()));
  for (field_column& column : columns) {
    const bool is_time = column.field.kind == field_kind::timestamp;
    const std::vector<format> forms = is_time
                                          ? std::vector{format::epoch_millis, format::epoch_seconds}
                                          : std::vector{format::native};
    for (const format form : forms) {
      std::size_t copies = 0;
      for (std::size_t row = 0; row < column.values.size(); ++row) {
        const value& plain = column.values[row];
        if (keys[row] != nullptr && !plain.is_null() &&
            *keys[row] == (is_time ? format_time(plain, form) : plain))
          ++copies;
      }
      if (copies >= quorum(present, allowed))
        return found_template{
            attribute, {}, {{&column, is_time ? concat(":", word_for(form)) : ""}}};
    }
  }
  return std::nullopt;
}

}  // namespace monotable::toolkit::adopt
