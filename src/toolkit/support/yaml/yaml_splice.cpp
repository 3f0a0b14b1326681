#include "toolkit/support/yaml/yaml_splice.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <span>

#include "toolkit/support/yaml/yaml_text.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::support {
namespace {

std::shared_ptr<const yaml_node> tree_of(const std::string& text) {
  problem_list problems("the schema");
  return parse_yaml(text, problems);
}

bool is_comment_line(std::string_view line) { return trim(line).starts_with('#'); }
bool is_note_or_gap(std::string_view line) { return trim(line).empty() || is_comment_line(line); }

class yaml_splicer {
 public:
  explicit yaml_splicer(std::string_view text) : ending_(text.contains("\r\n") ? "\r\n" : "\n") {
    while (!text.empty()) {
      lines_.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
      text.remove_prefix(lines_.back().size());
    }
  }

  std::string splice(const yaml_node& old, const yaml_node& wanted) {
    if (!has_own_lines(old, 0, lines_.size())) return to_yaml(wanted);
    const std::size_t first = line_of(*old.children.front());
    copy(0, first);
    splice_map(old, wanted, first, lines_.size());
    return std::move(out_);
  }

 private:
  /// An entry's lines. The comments and gaps above its key start at `top`.
  struct extent {
    std::size_t top, key, end;
  };

  static std::size_t line_of(const yaml_node& node) {
    return static_cast<std::size_t>(node.line - 1);
  }

  /// Whether it is a map whose entries each start a line, from `first` to before `end`.
  static bool has_own_lines(const yaml_node& map, std::size_t first, std::size_t end) {
    if (map.kind != yaml_node::shape::map || map.flow || map.children.empty()) return false;
    for (std::size_t i = 0; i < map.children.size(); i += 2) {
      if (line_of(*map.children[i]) < first || line_of(*map.children[i]) >= end) return false;
      first = line_of(*map.children[i]) + 1;
    }
    return true;
  }

  void copy(std::size_t first, std::size_t end) {
    for (const std::string_view line : std::span(lines_).subspan(first, end - first))
      out_.append(line).append(line.ends_with('\n') ? "" : ending_);
  }

  [[nodiscard]] std::size_t without_last_notes(std::size_t first, std::size_t end) const {
    while (end > first && is_note_or_gap(lines_[end - 1])) --end;
    return end;
  }

  void print(yaml_node key, const yaml_node& content, std::string_view indent) {
    yaml_node entry = map_node();
    entry.children = {std::make_shared<yaml_node>(std::move(key)),
                      std::make_shared<yaml_node>(content)};
    const std::string text = to_yaml(entry);
    for (const auto line : std::views::split(trim(text), '\n'))
      out_ += concat(line.empty() ? "" : indent, std::string_view(line), ending_);
  }

  /// Prints an entry again. Comments inside it that have no key to go with move above it.
  void reprint(const extent& lines, yaml_node key, const yaml_node& content,
               std::string_view indent) {
    yaml_node inside = map_node();
    set_entry(inside, "key", content);
    const std::string printed = to_yaml(inside);
    for (std::size_t i = lines.key + 1; i < lines.end; ++i) {
      if (is_comment_line(lines_[i]) && !printed.contains(trim(lines_[i])))
        out_ += concat(indent, trim(lines_[i]), ending_);
    }
    key.comment.clear();
    print(std::move(key), content, indent);
  }

  /// Prints the lines of the key's comment that the file does not have above it yet.
  void add_new_comments(const yaml_node& old_key, const yaml_node& key, std::string_view indent) {
    for (const std::string& line : key.comment) {
      if (!std::ranges::contains(old_key.comment, line))
        out_ += concat(indent, line.starts_with('#') ? "#" : "# ", printable(line), ending_);
    }
  }

  void splice_map(const yaml_node& old, const yaml_node& wanted, std::size_t first,
                  std::size_t end) {
    std::map<std::string_view, extent> extents;
    for (std::size_t i = 0; i < old.children.size(); i += 2) {
      const std::size_t key = line_of(*old.children[i]);
      const std::size_t next = i + 2 < old.children.size() ? line_of(*old.children[i + 2]) : end;
      const extent lines{first, key, without_last_notes(key + 1, next)};
      extents.emplace(old.children[i]->text, lines);
      first = lines.end;
    }
    const std::string indent(static_cast<std::size_t>(old.children.front()->column - 1), ' ');
    for (std::size_t i = 0; i < wanted.children.size(); i += 2) {
      const yaml_node& key = *wanted.children[i];
      const yaml_node& content = *wanted.children[i + 1];
      const auto found = extents.find(key.text);
      if (found == extents.end()) {
        print(key, content, indent);
        continue;
      }
      const extent& lines = found->second;
      const yaml_node& before = *entry_of(&old, key.text);
      copy(lines.top, lines.key);
      add_new_comments(*key_of(&old, key.text), key, indent);
      if (says_same(before, content)) {
        copy(lines.key, lines.end);
      } else if (has_own_lines(before, lines.key + 1, lines.end) && content.kind == before.kind &&
                 !content.children.empty()) {
        copy(lines.key, lines.key + 1);
        splice_map(before, content, lines.key + 1, lines.end);
      } else {
        reprint(lines, key, content, indent);
      }
    }
    copy(first, end);
  }

  std::vector<std::string_view> lines_;
  std::string_view ending_;
  std::string out_;
};

}  // namespace

bool says_same(const yaml_node& left, const yaml_node& right) {
  if (left.kind != right.kind) return false;
  if (left.kind == yaml_node::shape::scalar) return to_value(left) == to_value(right);
  return std::ranges::equal(left.children, right.children, [](const auto& one, const auto& other) {
    return says_same(*one, *other);
  });
}

std::string splice_yaml(const std::string& text, const yaml_node& wanted) {
  std::string spliced = yaml_splicer(text).splice(*tree_of(text), wanted);
  const result<bool> is_right = attempt([&] { return says_same(*tree_of(spliced), wanted); });
  return is_right.value_or(false) ? spliced : to_yaml(wanted);
}

}  // namespace monotable::toolkit::support
