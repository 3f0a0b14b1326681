// An entity's rows, from JSON, and the choice of a reader for a file.

#include <algorithm>

#include <nlohmann/json.hpp>
#include "toolkit/data/transfer/json_documents.hpp"
#include "toolkit/data/transfer/row_source.hpp"
#include "toolkit/support/files/line_reader.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "value/attempt.hpp"
#include "wire/json_document.hpp"
#include "wire/plain_json.hpp"

namespace monotable::toolkit::data {
namespace {

constexpr std::size_t max_json_array_bytes = std::size_t{8} * 1024 * 1024;

list parse_rows(const std::string& text) {
  result<value> rows = attempt([&text] { return parse_plain_json(text); });
  if (rows) return std::move(rows->as_list());
  // The fast parser does not say where it stopped.
  try {
    std::ignore = nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& fault) {
    const auto line = std::ranges::count(text.substr(0, fault.byte - 1), '\n') + 1;
    fail(errc::invalid_value, concat("line ", std::to_string(line), ": ", rows.error().cause()));
  } catch (const nlohmann::json::exception&) {
    fail(rows.error());
  }
  fail(rows.error());
}

class json_rows final : public row_source {
 public:
  json_rows(const entity_model& entity, const input_options& options, conventions& file,
            bool is_array)
      : row_source(is_array ? "element" : "line"),
        entity_(entity),
        options_(options),
        file_(file),
        lines_(options.path, options.encoding) {
    file.strict_numbers = true;
    if (is_array)
      array_ =
          parse_rows(read_lines(line_reader(options.path, options.encoding), max_json_array_bytes));
  }

  bool advance() override {
    if (array_) {
      ++line_;
      return line_ <= array_->size();
    }
    while (const auto line = lines_.next()) {
      text_ = trim(*line);
      line_ = lines_.number();
      if (is_json_comment(text_)) {
        ++comments_;
      } else if (!text_.empty() && !is_skipped()) {
        return true;
      }
    }
    return false;
  }

  input_row row() override {
    value json = parsed();
    if (json.type() != value_type::map) fail(errc::invalid_value, "a row must be one JSON object");
    item& object = json.as_map();
    if (!options_.ignored.empty() || !options_.renamed.empty()) {
      item named;
      for (auto& [column, content] : object) {
        const auto name = name_for(column, options_);
        if (name && !named.emplace(*name, std::move(content)).second)
          fail(errc::invalid_value, "the field is given twice", *name);
      }
      object = std::move(named);
    }
    input_row read{std::make_shared<value_record>(entity_), {}, text_.size()};
    read.fields->assign(std::move(object), file_);
    return read;
  }

  [[nodiscard]] std::string content(const conventions& file) const override {
    const auto json = attempt([this] { return parsed(); });
    if (!json || json->type() != value_type::map) return std::string(text_);
    row_content gathered;
    for (const auto& [column, cell] : json->as_map()) {
      if (cell.is_null()) continue;
      gathered.add(column, match_field(entity_, name_for(column, options_).value_or(column)),
                   cell.type() == value_type::string ? cell.as_string() : plain_json(nullptr, cell),
                   file);
    }
    return gathered.text();
  }

  [[nodiscard]] std::vector<std::string> remarks() const override {
    if (comments_ == 0) return {};
    return {concat("a comment is not a row, so ", count_of(comments_, "line is", "lines are"),
                   " not imported")};
  }

 private:
  [[nodiscard]] value parsed() const {
    return array_ ? array_->at(line_ - 1) : parse_plain_json(text_);
  }

  [[nodiscard]] bool is_skipped() const {
    return options_.skips_other_entities &&
           json_document(std::string(text_))[type_column].text() != entity_.spec.name;
  }

  const entity_model& entity_;
  const input_options& options_;
  conventions& file_;
  line_reader lines_;
  std::optional<list> array_;
  std::string_view text_;
  std::size_t comments_ = 0;
};

/// The first characters that are not white space or a comment.
std::string start_of(const input_options& options) {
  line_reader lines(options.path, options.encoding);
  std::string start;
  while (start.size() < 2) {
    const auto line = lines.next();
    if (!line) break;
    if (is_json_comment(*line)) continue;
    std::ranges::copy_if(line->substr(0, 1000), std::back_inserter(start),
                         [](char c) { return c > ' '; });
  }
  return start;
}

void refuse_dynamodb_json(const entity_model& entity, const input_options& options) {
  const auto is_such = attempt([&] {
    json_documents first(options.path, options.encoding);
    return first.advance() && has_dynamodb_json(entity.home(), json_document(first.text()).root());
  });
  if (is_such.value_or(false))
    fail(errc::invalid_value,
         "this is DynamoDB JSON; to import its items as they are, name no entity");
}

}  // namespace

bool is_json(const input_options& options) {
  const std::string start = start_of(options);
  return start.starts_with('{') || start.starts_with("[{") || start == "[]";
}

std::unique_ptr<row_source> open_rows(const entity_model& entity, const input_options& options,
                                      conventions& file) {
  for (const auto& names : options.renamed) field_called(entity, names.second);
  if (!options.table.empty()) return open_database_rows(entity, options, file);
  if (is_json(options)) {
    if (!options.columns.empty())
      fail(errc::invalid_command, "--columns is for CSV, and this is JSON");
    refuse_dynamodb_json(entity, options);
    return std::make_unique<json_rows>(entity, options, file, start_of(options).starts_with('['));
  }
  return open_csv_rows(entity, options, file);
}

}  // namespace monotable::toolkit::data
