#include "toolkit/support/yaml/yaml_tree.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <system_error>

#include "value/text.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::support {
namespace {

using shape = yaml_node::shape;

constexpr std::size_t max_depth = 40;
/// Counted with each alias expanded.
constexpr std::size_t max_weight = 4 * max_schema_bytes;
constexpr std::size_t node_weight = 16;
constexpr std::size_t max_problems = 100;

yaml_node node_at(const YAML::Mark& mark, shape kind = shape::null) {
  return {kind, mark.line + 1, mark.column + 1};
}

/// The comment that ends a line, without its `#`.
std::string_view remark_of(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool starts_word = i == 0 || std::string_view(" \t[{,:").contains(line[i - 1]);
    if (quote == '"' && line[i] == '\\') {
      ++i;
    } else if (quote != 0) {
      quote = line[i] == quote ? '\0' : quote;
    } else if (starts_word && (line[i] == '"' || line[i] == '\'')) {
      quote = line[i];
    } else if (line[i] == '#' && (i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t')) {
      return trim(line.substr(i + 1));
    }
  }
  return {};
}

class tree_builder final : public YAML::EventHandler {
 public:
  explicit tree_builder(std::string_view text) : unread_(text) {
    if (unread_.starts_with(byte_order_mark)) unread_.remove_prefix(byte_order_mark.size());
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (root) throw YAML::ParserException(mark, "the file holds more than one document");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(mark, shape::null, anchor);
    close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!is_utf8(text)) throw YAML::ParserException(mark, "the text is not valid UTF-8");
    const bool is_key = !open_.empty() && open_.back().node.kind == shape::map &&
                        open_.back().node.children.size() % 2 == 0;
    open(mark, shape::scalar, anchor, tag);
    if (is_key) take_comments(open_.back().node);
    open_.back().node.text = text;
    open_.back().node.quoted = tag != "?";
    weigh(mark, text.size());
    close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw YAML::ParserException(mark, "an alias cannot stand inside its own anchor");
    weigh(mark, found->second.weight);
    check_depth(mark, open_.size() + found->second.height);
    add(found->second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, shape::sequence, anchor, tag);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(mark, shape::map, anchor, tag);
    open_.back().node.flow = style == YAML::EmitterStyle::Flow;
  }
  void OnMapEnd() override { close(); }

  std::shared_ptr<const yaml_node> root;

 private:
  struct unfinished {
    yaml_node node;
    YAML::anchor_t anchor;
    std::size_t weight_before;
    std::size_t height = 1;
  };
  struct finished {
    std::shared_ptr<const yaml_node> node;
    std::size_t weight, height;
  };

  /// yaml-cpp drops comments, so each key takes those between the last key's line and its own end.
  void take_comments(yaml_node& key) {
    for (; lines_read_ < key.line && !unread_.empty(); ++lines_read_) {
      const std::string_view line = trim(take_until(unread_, '\n'));
      if (!unread_.empty()) unread_.remove_prefix(1);
      const std::string_view remark = is_utf8(line) ? remark_of(line) : std::string_view();
      key.follows_blank_line = key.follows_blank_line || line.empty();
      if (lines_read_ + 1 == key.line) {
        key.remark = remark;
      } else if (!remark.empty() || line.starts_with('#')) {
        key.comment.emplace_back(remark);
      }
    }
  }

  static void check_depth(const YAML::Mark& mark, std::size_t depth) {
    if (depth > max_depth)
      throw YAML::ParserException(mark, "the file is nested more than 40 levels deep");
  }

  void weigh(const YAML::Mark& mark, std::size_t more) {
    weight_ += more;
    if (weight_ > max_weight)
      throw YAML::ParserException(mark, "with its aliases expanded, the file is larger than 4 MiB");
  }

  void open(const YAML::Mark& mark, shape kind, YAML::anchor_t anchor, std::string_view tag = {}) {
    open_.push_back({node_at(mark, kind), anchor, weight_});
    if (tag.size() > 1 && tag.starts_with('!')) open_.back().node.tag = tag;
    check_depth(mark, open_.size());
    weigh(mark, node_weight);
  }

  void close() {
    unfinished last = std::move(open_.back());
    open_.pop_back();
    const finished done{std::make_shared<yaml_node>(std::move(last.node)),
                        weight_ - last.weight_before, last.height};
    if (last.anchor != YAML::NullAnchor) anchors_.insert_or_assign(last.anchor, done);
    add(done);
  }

  void add(const finished& child) {
    if (open_.empty()) {
      root = child.node;
      return;
    }
    open_.back().node.children.push_back(child.node);
    open_.back().height = std::max(open_.back().height, child.height + 1);
  }

  std::string_view unread_;
  int lines_read_ = 0;
  std::vector<unfinished> open_;
  std::map<YAML::anchor_t, finished> anchors_;
  std::size_t weight_ = 0;
};

/// What the line has that editors and web pages leave, and YAML does not take; or nothing.
std::string_view stray_text_in(std::string_view line) {
  const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
  const std::string_view rest = line.substr(indent.size());
  if (rest.empty() || rest.starts_with('#')) return {};
  if (indent.contains('\t')) return "is indented with a tab; use spaces";
  if (rest.starts_with("\u00A0") || rest.contains(":\u00A0"))
    return "has a no-break space; type a plain one";
  if (rest.starts_with("```")) return "is a Markdown fence; remove it";
  if (rest.starts_with("//"))
    return "is a comment, which starts with # in YAML and has no form in JSON";
  if (rest.starts_with("<<<<<<< ")) return "starts a merge conflict";
  return {};
}

/// yaml-cpp says what it met, which is often some lines after the cause.
std::string explain_syntax(std::string_view text, const YAML::Exception& failure) {
  // Text in UTF-16 has zeros too, but never two characters of them.
  if (!is_utf8(text) && text.contains(std::string_view("\0\0\0", 3)))
    return "this is not a text file";
  for (int line = 1; line <= failure.mark.line + 1 && !text.empty(); ++line) {
    const std::string_view stray = stray_text_in(take_until(text, '\n'));
    if (!stray.empty()) return fmt::format("{}; line {} {}", failure.msg, line, stray);
    text.remove_prefix(text.empty() ? 0 : 1);
  }
  const bool is_unclosed = failure.msg == YAML::ErrorMsg::EOF_IN_SCALAR ||
                           failure.msg == YAML::ErrorMsg::END_OF_MAP_FLOW ||
                           failure.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW;
  return failure.msg +
         (is_unclosed
              ? "; a comma or a closing quote or bracket is missing, or the file is cut short"
              : "");
}

}  // namespace

void problem_list::add(const yaml_node& at, std::string_view message, fault_kind kind) {
  ++count_;
  const bool is_repeat = std::ranges::any_of(problems_, [&](const problem& earlier) {
    return earlier.line == at.line && earlier.message == message;
  });
  if (!is_repeat) problems_.push_back({at.line, at.column, std::string(message), kind});
}

bool problem_list::check(const yaml_node& at, function_ref<void()> check, fault_kind kind) {
  if (problems_.size() >= max_problems) fail_if_any();
  try {
    check();
    return true;
  } catch (const exception& failure) {
    const std::string& field = failure.error().field();
    add(at,
        field.empty() ? failure.error().cause()
                      : concat("'", field, "': ", failure.error().cause()),
        kind);
    return false;
  }
}

void problem_list::fail_if_any() {
  if (problems_.empty()) return;
  std::ranges::stable_sort(problems_, {},
                           [](const problem& one) { return std::pair(one.line, one.column); });
  std::string lines = fmt::format("the {} has {}", noun_, count_of(problems_.size(), "fault"));
  if (problems_.size() >= max_problems) lines += " or more";
  for (const problem& one : problems_)
    lines += fmt::format("\n{}:{}:{}: {}", printable(file_), one.line, one.column,
                         printable(one.message));
  fail(errc::invalid_schema, lines);
}

std::string read_yaml_text(const std::string& path, std::string_view noun) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 65536> buffer{}; file && text.size() <= max_schema_bytes;) {
    file.read(buffer.data(), buffer.size());
    text.append(buffer.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file && !file.eof())
    fail(errc::file_failed,
         concat("cannot read the ", noun, " ", path, ": ", std::generic_category().message(errno)));
  return text;
}

std::shared_ptr<const yaml_node> parse_yaml(std::string text, problem_list& problems) {
  // YAML lets lines end in a carriage return alone, and yaml-cpp does not.
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
  tree_builder builder(text);
  try {
    if (text.size() > max_schema_bytes)
      throw YAML::ParserException({}, "a YAML file has at most 1 MiB");
    std::istringstream input(text);
    for (YAML::Parser parser(input); parser.HandleNextDocument(builder);) {
    }
    if (!builder.root)
      throw YAML::ParserException({}, problems.noun() == "schema"
                                          ? "the file is empty; `monotable init` writes a starter"
                                          : "the file is empty");
  } catch (const YAML::Exception& failure) {
    problems.add(node_at(failure.mark), explain_syntax(text, failure));
  }
  problems.fail_if_any();
  return builder.root;
}

const yaml_node* node_reader::options::operator[](std::string_view key) const {
  const auto found =
      std::ranges::find_if(entries_, [key](const entry& one) { return one.key->text == key; });
  return found != entries_.end() ? found->content : nullptr;
}

std::vector<node_reader::entry> node_reader::entries(const yaml_node* map) {
  std::vector<entry> found;
  if (map == nullptr || map->kind == shape::null) return found;
  if (map->kind != shape::map) {
    problems.add(*map, "expected names and values, as in {name: value}");
    return found;
  }
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i + 1 < map->children.size(); i += 2) {
    const yaml_node& key = *map->children[i];
    problems.check(key, [&] {
      if (key.kind != shape::scalar || key.text.empty())
        fail(errc::invalid_schema, "expected a name");
      if (!seen.insert(key.text).second)
        fail(errc::invalid_schema, concat("'", key.text, "' is given twice"));
      found.push_back({&key, map->children[i + 1].get()});
    });
  }
  return found;
}

node_reader::options node_reader::read_options(const yaml_node& map, const name_list& allowed,
                                               const name_list& required) {
  std::vector<entry> known = entries(&map);
  const auto unknown = std::erase_if(known, [&](const entry& one) {
    return !problems.check(*one.key, [&] {
      if (std::ranges::find(allowed, one.key->text) == allowed.end()) {
        fail(errc::invalid_schema,
             concat("unknown key '", one.key->text, "'", suggestion(one.key->text, allowed)));
      }
    });
  });
  options read(std::move(known));
  // An unknown key is most likely the missing one, misspelt.
  if (unknown > 0 || (map.kind != shape::map && map.kind != shape::null)) return read;
  for (const std::string_view key : required) {
    if (read[key] == nullptr) problems.add(map, concat("'", key, "' is missing"));
  }
  return read;
}

std::vector<const yaml_node*> node_reader::elements(const yaml_node* sequence) {
  std::vector<const yaml_node*> found;
  if (sequence == nullptr) return found;
  if (sequence->kind != shape::sequence) return {sequence};
  found.reserve(sequence->children.size());
  for (const auto& child : sequence->children) found.push_back(child.get());
  return found;
}

std::string_view node_reader::text(const yaml_node* scalar) {
  if (scalar == nullptr) return {};
  problems.check(*scalar, [scalar] {
    if (scalar->kind == shape::map)
      fail(errc::invalid_schema, "expected text; a template that starts with '{' needs quotes");
    if (scalar->kind != shape::scalar || scalar->text.empty())
      fail(errc::invalid_schema, "expected text");
  });
  return scalar->text;
}

std::size_t node_reader::choice(const yaml_node* scalar, const name_list& choices,
                                std::size_t otherwise) {
  const std::string_view given = text(scalar);
  const auto found = std::ranges::find(choices, given);
  if (given.empty()) return otherwise;
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  problems.add(*scalar, concat("'", given, "' is not known here", suggestion(given, choices)));
  return otherwise;
}

bool node_reader::flag(const yaml_node* scalar) {
  const name_list spellings{"false", "true", "False", "True", "FALSE", "TRUE"};
  return to_lower(spellings[choice(scalar, spellings)]) == "true";
}

std::size_t node_reader::whole_number(const yaml_node* scalar, std::size_t otherwise) {
  if (text(scalar).empty()) return otherwise;
  const std::int64_t number = decimal::parse(scalar->text).value_or(-1).to_int64().value_or(-1);
  if (number < 0) problems.add(*scalar, "expected a whole number");
  return number < 0 ? otherwise : static_cast<std::size_t>(number);
}

double node_reader::amount(const yaml_node* scalar) {
  if (text(scalar).empty()) return 0;
  const double number = decimal::parse(scalar->text).value_or(-1).to_double();
  if (number >= 0 && number <= 1e15) return number;
  problems.add(*scalar, "expected a number from 0 to 1e15, such as 2500 or 0.5");
  return 0;
}

value to_value(const yaml_node& node) {
  if (node.kind == shape::scalar) {
    if (node.quoted) return node.text;
    if (node.text == "true" || node.text == "false") return node.text == "true";
    const auto number = decimal::parse(node.text);
    return number ? value(*number) : value(node.text);
  }
  list elements;
  for (const auto& child : node.children) elements.push_back(to_value(*child));
  if (node.kind != shape::map)
    return node.kind == shape::null ? value() : value(std::move(elements));
  item members;
  for (std::size_t i = 0; i + 1 < elements.size(); i += 2) {
    if (!members.emplace(node.children[i]->text, std::move(elements[i + 1])).second)
      fail(errc::invalid_schema, "a key is given twice");
  }
  return members;
}

}  // namespace monotable::toolkit::support
