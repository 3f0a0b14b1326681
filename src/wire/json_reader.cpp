// Reads plain JSON nodes, and attribute values, from simdjson's parsed form of a text: its tape.

#include <simdjson.h>

#include <bit>
#include <mutex>
#include <utility>

#include "value/per_process.hpp"
#include "value/text.hpp"
#include "wire/json_document.hpp"

namespace monotable::detail {

namespace dom = simdjson::dom;

struct json_document::tape {
  dom::document document;
};

namespace {

static_assert(json_document::padding >= simdjson::SIMDJSON_PADDING);

dom::element element_at(node_handle handle) { return std::bit_cast<dom::element>(handle); }
node_handle handle_of(dom::element element) { return std::bit_cast<node_handle>(element); }

[[noreturn]] void fail_malformed() {
  fail(errc::decode_failed, "an item is not well-formed DynamoDB JSON");
}

template <class Kind>
Kind node_as(node_handle handle) {
  Kind found{};
  if (element_at(handle).get(found) != simdjson::SUCCESS) fail_malformed();
  return found;
}

value_type type_of_tag(std::string_view tag) {
  if (tag.size() == 1) {
    switch (tag[0]) {
      case 'S': return value_type::string;
      case 'N': return value_type::number;
      case 'M': return value_type::map;
      case 'L': return value_type::list;
      case 'B': return value_type::binary;
      default: fail_malformed();
    }
  }
  if (tag == "BOOL") return value_type::boolean;
  if (tag == "SS") return value_type::string_set;
  if (tag == "NS") return value_type::number_set;
  if (tag == "BS") return value_type::binary_set;
  if (tag == "NULL") return value_type::null;
  fail_malformed();
}

/// It runs for every value of a reply, and a call would cost as much as its work.
[[gnu::always_inline]] inline value_reader read_tagged(dom::element tagged) {
  const auto object = node_as<dom::object>(handle_of(tagged));
  const auto only = object.begin();
  if (only == object.end()) fail_malformed();
  return {type_of_tag(only.key()), handle_of(only.value())};
}

value_type type_of_member(value_type set) {
  if (set == value_type::string_set) return value_type::string;
  return set == value_type::number_set ? value_type::number : value_type::binary;
}

/// Keeps a few tapes for later documents, since the memory of a new one costs page faults.
class tape_pool {
 public:
  std::unique_ptr<json_document::tape> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<json_document::tape>();
    auto tape = std::move(idle_.back());
    idle_.pop_back();
    return tape;
  }

  void give_back(std::unique_ptr<json_document::tape> tape) {
    const std::scoped_lock lock(mutex_);
    if (idle_.size() < most_kept) idle_.push_back(std::move(tape));
  }

 private:
  static constexpr std::size_t most_kept = 8;
  std::mutex mutex_;
  std::vector<std::unique_ptr<json_document::tape>> idle_;
};

}  // namespace

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

json_document::json_document() = default;
json_document::json_document(json_document&& other) noexcept = default;

json_document::json_document(const std::string& text) : tape_(process_wide<tape_pool>().take()) {
  thread_local dom::parser parser;
  const bool needs_copy = text.capacity() - text.size() < padding;
  dom::element root;
  if (parser.parse_into_document(tape_->document, text.data(), text.size(), needs_copy).get(root) ==
      simdjson::SUCCESS) {
    root_ = json_node(handle_of(root));
  }
}

json_document& json_document::operator=(json_document&& other) noexcept {
  std::swap(tape_, other.tape_);
  std::swap(root_, other.root_);
  return *this;
}

json_document::~json_document() {
  if (tape_) process_wide<tape_pool>().give_back(std::move(tape_));
}

json_node json_node::operator[](std::string_view name) const {
  dom::element child;
  if (!present_ || element_at(handle_)[name].get(child) != simdjson::SUCCESS || child.is_null())
    return {};
  return json_node(handle_of(child));
}

bool json_node::is_object() const { return present_ && element_at(handle_).is_object(); }

std::string_view json_node::text() const {
  std::string_view text;
  return present_ && element_at(handle_).get(text) == simdjson::SUCCESS ? text : "";
}

std::optional<double> json_node::number() const {
  double number = 0;
  if (!present_ || element_at(handle_).get(number) != simdjson::SUCCESS) return std::nullopt;
  return number;
}

std::vector<json_node> json_node::elements() const {
  std::vector<json_node> nodes;
  dom::array array;
  if (!present_ || element_at(handle_).get(array) != simdjson::SUCCESS) return nodes;
  nodes.reserve(array.size());
  for (const dom::element element : array) nodes.emplace_back(handle_of(element));
  return nodes;
}

std::vector<std::pair<std::string_view, json_node>> json_node::members() const {
  std::vector<std::pair<std::string_view, json_node>> nodes;
  dom::object object;
  if (!present_ || element_at(handle_).get(object) != simdjson::SUCCESS) return nodes;
  for (const auto member : object) nodes.emplace_back(member.key, handle_of(member.value));
  return nodes;
}

std::string json_node::to_json() const {
  return present_ ? simdjson::minify(element_at(handle_)) : "null";
}

value_reader json_node::as_item() const {
  if (!present_) fail_malformed();
  return {value_type::map, handle_};
}

value_reader json_node::as_value() const {
  if (!present_) fail_malformed();
  return read_tagged(element_at(handle_));
}

value_reader::value_reader(const value& tree) : type_(tree.type()), tree_(&tree) {
  tree.require_valid();
  if (type_ == value_type::map) attributes_ = &tree.as_map();
}

bool value_reader::boolean() const {
  expect(value_type::boolean);
  return tree_ != nullptr ? tree_->as_bool() : node_as<bool>(payload_);
}

std::string_view value_reader::string() const {
  expect(value_type::string);
  if (tree_ != nullptr) return tree_->as_string();
  return node_as<std::string_view>(payload_);
}

decimal value_reader::number() const {
  expect(value_type::number);
  return tree_ != nullptr ? tree_->as_number() : decimal(node_as<std::string_view>(payload_));
}

std::string_view value_reader::number_text(std::string& scratch) const {
  expect(value_type::number);
  if (tree_ == nullptr) return node_as<std::string_view>(payload_);
  scratch = tree_->as_number().to_string();
  return scratch;
}

binary value_reader::bytes() const {
  expect(value_type::binary);
  if (tree_ != nullptr) return tree_->as_binary();
  const auto decoded = from_base64(node_as<std::string_view>(payload_));
  if (!decoded) fail_malformed();
  return as_bytes(*decoded);
}

std::size_t value_reader::size_hint() const {
  expect(value_type::list);
  return tree_ != nullptr ? tree_->as_list().size() : node_as<dom::array>(payload_).size();
}

void value_reader::for_each_element(value_type container,
                                    function_ref<void(const value_reader&)> visit) const {
  expect(container);
  if (tree_ == nullptr) {
    for (const dom::element element : node_as<dom::array>(payload_)) {
      visit(container == value_type::list
                ? read_tagged(element)
                : value_reader(type_of_member(container), handle_of(element)));
    }
  } else if (container == value_type::list) {
    for (const value& element : tree_->as_list()) visit(value_reader(element));
  } else {
    for (const value& member : set_members(*tree_)) visit(value_reader(member));
  }
}

void value_reader::for_each_member(
    function_ref<void(std::string_view, const value_reader&)> visit) const {
  expect(value_type::map);
  if (attributes_ != nullptr) {
    for (const auto& [name, member] : *attributes_) visit(name, value_reader(member));
    return;
  }
  for (const auto member : node_as<dom::object>(payload_))
    visit(member.key, read_tagged(member.value));
}

std::optional<value_reader> value_reader::find(std::string_view name) const {
  expect(value_type::map);
  if (attributes_ != nullptr) {
    const value* member = detail::find(*attributes_, name);
    return member != nullptr ? std::optional(value_reader(*member)) : std::nullopt;
  }
  dom::element member;
  if (node_as<dom::object>(payload_).at_key(name).get(member) != simdjson::SUCCESS)
    return std::nullopt;
  return read_tagged(member);
}

value value_reader::to_value() const {
  if (tree_ != nullptr) return *tree_;
  switch (type_) {
    case value_type::null: return {};
    case value_type::boolean: return boolean();
    case value_type::string: return string();
    case value_type::number: return number();
    case value_type::binary: return bytes();
    case value_type::map: return to_item();
    default: break;
  }
  list elements;
  for_each_element(type_,
                   [&](const value_reader& element) { elements.push_back(element.to_value()); });
  return type_ == value_type::list ? value(std::move(elements)) : make_set(type_, elements);
}

item value_reader::to_item() const {
  item attributes;
  for_each_member([&](std::string_view name, const value_reader& member) {
    attributes.emplace(name, member.to_value());
  });
  return attributes;
}

}  // namespace monotable::detail
