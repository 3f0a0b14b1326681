#include "transport/aws_settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "value/text.hpp"

namespace monotable::detail {
namespace {

std::string path_of(const char* variable, std::string_view file_name) {
  const std::string path = environment(variable);
  if (path.empty()) return concat(environment("HOME"), "/.aws/", file_name);
  return path.starts_with("~/") ? environment("HOME") + path.substr(1) : path;
}

/// "profile NAME" for a profile, and the same shape for other kinds of section.
std::string section_name(std::string_view title, bool is_config) {
  if (!is_config || title == "default") return concat("profile ", title);
  const std::size_t space = std::min(title.find_first_of(" \t"), title.size());
  std::string_view name = trim(title.substr(space));
  if (name.size() >= 2 && name.front() == '"' && name.back() == '"')
    name = name.substr(1, name.size() - 2);
  return concat(title.substr(0, space), " ", name);
}

}  // namespace

std::string environment(const char* name) {
  const char* content = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set one.
  return content != nullptr ? content : "";
}

std::optional<std::string> read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::string aws_section::operator[](std::string_view key) const {
  const auto found = values_.find(key);
  return found != values_.end() ? found->second : "";
}

aws_settings::aws_settings(std::string profile_in_code)
    : profile_name_(std::move(profile_in_code)), chosen_in_code_(!profile_name_.empty()) {
  for (const char* variable : {"AWS_PROFILE", "AWS_DEFAULT_PROFILE"}) {
    if (profile_name_.empty()) profile_name_ = environment(variable);
  }
  load(path_of("AWS_CONFIG_FILE", "config"), true);
  load(path_of("AWS_SHARED_CREDENTIALS_FILE", "credentials"), false);
  if (profile_name_.empty()) {
    profile_name_ = "default";
  } else if (section("profile " + profile_name_) == nullptr) {
    fail(errc::invalid_configuration,
         concat("the AWS profile '", profile_name_,
                "' is in neither the config nor the credentials file"));
  }
}

void aws_settings::load(const std::string& path, bool is_config) {
  std::string content = read_file(path).value_or("");
  if (content.starts_with(byte_order_mark)) content.erase(0, byte_order_mark.size());
  std::istringstream lines(content);
  aws_section* current = nullptr;
  std::string parent;
  std::size_t parent_indent = 0;
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string_view text = trim(line);
    if (text.empty() || text.front() == '#' || text.front() == ';') continue;
    if (const std::size_t close = text.find(']');
        text.front() == '[' && close != std::string_view::npos) {
      current = &sections_[section_name(trim(text.substr(1, close - 1)), is_config)];
      parent.clear();
      continue;
    }
    const std::size_t indent = line.find_first_not_of(" \t");
    const bool nested = !parent.empty() && indent > parent_indent;
    const std::size_t equals = text.find_first_of("=:");
    if (nested && equals == std::string_view::npos) continue;
    if (current == nullptr || equals == std::string_view::npos) {
      // The line may hold a secret, so it is not quoted.
      fail(errc::invalid_configuration,
           concat(path, ", line ", std::to_string(number),
                  ": expected [a section], or key = value inside one"));
    }
    const std::string key = to_lower(trim(text.substr(0, equals)));
    current->set(nested ? concat(parent, ".", key) : key,
                 std::string(trim(text.substr(equals + 1))));
    if (nested) continue;
    if (!is_config && key == "aws_access_key_id") current->has_keys_in_credentials_file = true;
    parent = key;
    parent_indent = indent;
  }
}

const aws_section* aws_settings::section(std::string_view name) const {
  const auto found = sections_.find(name);
  return found != sections_.end() ? &found->second : nullptr;
}

std::string aws_settings::from_profile(std::string_view key) const {
  const aws_section* profile = section("profile " + profile_name_);
  return profile != nullptr ? (*profile)[key] : "";
}

std::string aws_settings::get(const char* variable, std::string_view key) const {
  const std::string content = profile_name_.empty() ? "" : environment(variable);
  return content.empty() ? from_profile(key) : content;
}

bool aws_settings::is_true(const char* variable, std::string_view key) const {
  return to_lower(get(variable, key)) == "true";
}

}  // namespace monotable::detail
