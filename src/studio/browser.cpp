#include "studio/browser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "request/pattern_commands.hpp"
#include "toolkit/data/commands/item_commands.hpp"
#include "toolkit/design/report/markup.hpp"
#include "toolkit/design/report/views.hpp"
#include "toolkit/support/text/field_output.hpp"

namespace monotable::studio {
namespace {

using namespace toolkit;

constexpr std::string_view by_prefix = "by.";
constexpr std::int64_t most_page_items = 1000;

/// An input with a list of its choices. `lists` counts those lists, so that each has its own id.
std::string input_html(std::string_view name, std::string_view label, const field_spec& field,
                       std::size_t& lists) {
  const std::size_t list_number = lists;
  ++lists;
  std::string choices;
  for (const std::string_view choice : field.type->allowed_strings())
    choices += concat(R"(<option value=")", design::html_text(choice), R"(">)");
  return fmt::format(
      R"(<label>{0}<input name="{1}" placeholder="{2}" list="choices{3}" autocomplete="off"></label><datalist id="choices{3}">{4}</datalist>)",
      design::html_text(label), design::html_text(name),
      field.kind == field_kind::timestamp ? "2027-01-02"
                                          : design::html_text(design::type_word(field)),
      list_number, choices);
}

std::string value_in(const form_values& form, const std::string& name) {
  const auto found = form.find(name);
  return found != form.end() ? found->second : "";
}

std::variant<get_spec, read_spec> command_for(const schema_file& schema, const form_values& form) {
  data::query_arguments query;
  query.name = value_in(form, "pattern");
  for (const auto& [name, text] : form) {
    if (name.starts_with(by_prefix))
      query.key.push_back(concat(name.substr(by_prefix.size()), "=", text));
    if (name == "from" && !text.empty()) query.from = text;
    if (name == "to" && !text.empty()) query.to = text;
    if (name == "prefix" && !text.empty()) query.prefix = text;
  }
  auto command = query.name.empty() ? data::scan_from(schema, {}, {}) : query_from(schema, query);
  if (auto* read = std::get_if<read_spec>(&command)) {
    const std::int64_t limit =
        decimal::parse(value_in(form, "limit")).value_or(0).to_int64().value_or(0);
    if (limit < 1 || limit > most_page_items)
      fail(errc::invalid_command, "a page has 1 to 1000 items");
    // A count has no pages.
    if (!read->count_only)
      read->limit = std::min(static_cast<std::size_t>(limit), read->limit.value_or(SIZE_MAX));
    read->cursor = value_in(form, "cursor");
    read->reverse = !read->is_scan && value_in(form, "order") == "reversed";
  }
  return command;
}

class item_lister final : public result_sink {
 public:
  item_lister(const schema_file& schema, json_writer& out) : schema_(schema), out_(out) {}

  void accept(const delivery& found) override {
    text_row row(*found.entity);
    found.fill(row);
    const auto position =
        std::ranges::find(schema_.entities, found.entity) - schema_.entities.begin();
    out_.open_object().key("entity").text(found.entity->spec.name);
    out_.key("hue").raw(std::to_string(design::hue_of(static_cast<std::size_t>(position))));
    out_.key("fields").open_array();
    for (const text_row::cell& cell : row.cells()) {
      out_.open_array().text(cell.field->name);
      if (cell.present) {
        out_.text(cell.text);
      } else {
        out_.raw("null");
      }
      out_.close_array();
    }
    out_.close_array().key("stored").attributes(found.stored.to_item());
    out_.close_object();
  }

 private:
  const schema_file& schema_;
  json_writer& out_;
};

}  // namespace

std::string browser_html(const design::design_review& review, std::string_view version) {
  std::string options;
  std::string fields;
  std::size_t lists = 0;
  for (const design::pattern_usage& use : review.usage.patterns) {
    const access_pattern& pattern = *use.pattern;
    const auto field = [&](std::string_view name) -> const field_spec& {
      return term_field(pattern, *pattern.entities[first_ranged(pattern)], name);
    };
    options += fmt::format(R"(<option value="{0}">{0}</option>)", design::html_text(pattern.name));
    fields +=
        concat(R"(<fieldset hidden disabled name=")", design::html_text(pattern.name), R"(">)");
    for (const std::string_view name : pattern.by)
      fields += input_html(concat(by_prefix, name), name, field(name), lists);
    if (pattern.is_prefix) {
      fields +=
          input_html("prefix", concat(pattern.range, " begins with"), field(pattern.range), lists);
    } else if (!pattern.range.empty()) {
      for (const std::string_view end : {"from", "to"})
        fields += input_html(end, concat(pattern.range, " ", end), field(pattern.range), lists);
    }
    if (!use.route.is_get) {
      const bool is_descending = pattern.order == range_order::descending;
      fields += fmt::format(
          R"(<label>Order<select name="order"><option value="own">{}<option value="reversed">{}</select></label>)",
          is_descending ? "descending" : "ascending", is_descending ? "ascending" : "descending");
    }
    fields += "</fieldset>";
  }
  return fmt::format(R"(<form id="query" class="panel" data-version="{}"{}>
<label>Pattern<select id="pattern" name="pattern">{}<option value="">every item (a scan)</option></select></label>
{}
<label>Page size<input name="limit" type="number" min="1" max="1000" value="25" required></label>
<button type="submit">Run</button>
</form>
<div id="summary" hidden><span id="status" role="status"></span><button id="previous">Previous</button><button id="next">Next</button></div>
<div id="results" hidden><div id="items" class="panel"></div><aside>
<div id="inspector" hidden>
<details class="panel" open><summary>Item</summary><pre id="fields"></pre></details>
<details class="panel"><summary>As stored</summary><pre id="stored"></pre></details>
</div>
<details class="panel" open><summary id="operation"></summary><pre id="request"></pre></details>
</aside></div>)",
                     version, review.schema ? "" : " inert", options, fields);
}

std::string browse(runtime& client, const schema_file& schema, const form_values& form,
                   const std::stop_token& stop) {
  const auto command = command_for(schema, form);
  const command_ref reference =
      std::visit([](const auto& spec) { return command_ref(&spec); }, command);
  const request first = show(&client, reference).value();
  json_writer out;
  out.open_object().key("operation").text(first.operation).key("request").raw(first.body);
  out.key("items").open_array();
  item_lister lister(schema, out);
  usage used;
  if (const auto failure = run(client, reference, lister, call_options(used).cancel_on(stop)))
    fail(*failure);
  out.close_array().key("cursor").text(lister.cursor);
  out.key("count").raw(std::to_string(lister.count));
  out.key("used").raw(fmt::format(R"({{"requests":{},"read_units":{},"items_read":{}}})",
                                  used.requests, used.read_units, used.items_read));
  return out.close_object().take();
}

}  // namespace monotable::studio
