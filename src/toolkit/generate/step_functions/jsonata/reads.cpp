#include "embedded/jsonata.hpp"
#include "toolkit/generate/step_functions/jsonata/entity.hpp"
#include "toolkit/generate/step_functions/jsonata/keys.hpp"
#include "toolkit/generate/step_functions/jsonata/machine.hpp"
#include "toolkit/generate/step_functions/jsonata/values.hpp"

namespace monotable::toolkit::generate {
namespace {

/// Fetched items are decoded in a Pass state, which cannot catch the error of too long a page.
constexpr int max_fetched_items = 25;

class query_writer {
 public:
  query_writer(jsonata_machine& machine, const query_shape& shape)
      : machine_(machine), shape_(shape), first_(*shape.entities.front()) {}

  void add_states() {
    const bool fetches = shape_.fetches;
    // A page can be too large for a state, or for the time and memory that an expression has.
    const std::vector<std::pair<ordered_json, std::string>> when_too_large{
        {ordered_json::array({"States.DataLimitExceeded", "States.QueryEvaluationError"}),
         "$smaller_page($states.input)"}};
    const std::string_view arguments =
        "$merge([$states.input.request, "
        "{'Limit': $states.input.size, 'ExclusiveStartKey': $states.input.start}])";
    machine_.add_pass("check input", check_input());
    if (!fetches) {
      machine_.add_task(
          "query", dynamodb_task("query", true), arguments,
          gather("$entries := $states.result.Items;\n$last := $states.result.LastEvaluatedKey;",
                 "$entry"),
          when_too_large);
      machine_.finish({"query"});
      return;
    }

    std::vector<std::string> tests;
    tests.reserve(shape_.entities.size());
    for (const entity_model* entity : shape_.entities)
      tests.push_back(jsonata_entity(machine_.script, *entity).recogniser() + "($entry)");
    machine_.add_task(
        "query", dynamodb_task("query", true), arguments,
        fill(embedded::list_entries_jsonata,
             {{"test", join(tests, " or ")}, {"position", literal_list(shape_.position)}}),
        when_too_large);
    machine_.add_task(
        "fetch", dynamodb_task("batchGetItem", true),
        fill("{'RequestItems': {@table: {'Keys': [$map($states.input.entries, "
             "function($entry) { $among($entry, @key) })]}}}",
             {{"table", machine_.table()},
              {"key",
               literal_list(names_in(first_.home().key().attributes, &key_attribute::name))}}),
        "$exists($states.result.UnprocessedKeys.*) ? $smaller_page($states.input)\n"
        "  : $merge([$states.input, {'step': 'gather', 'fetched': [$states.result.Responses.*]}])",
        when_too_large);
    machine_.add_pass("gather", gather(fill(embedded::match_fetched_jsonata,
                                            {{"position", literal_list(shape_.position)}}),
                                       "$lookup($whole, $place($entry))"));
    machine_.finish({"query", "fetch", "gather"});
  }

 private:
  static std::string given(std::string_view name) { return member_of("$given", name); }

  static std::vector<std::string> values_of(const key_stem& stem) {
    std::vector<std::string> plain;
    for (const std::string_view name : stem.inputs)
      plain.push_back(
          at_stored_precision(*stem.attribute->parts[plain.size()].source, given(name)));
    return plain;
  }

  /// `start`, which ends with the literal `ending`, raised above all keys that begin with it.
  static std::string past(const std::string& start, std::string_view ending,
                          const attribute_model& attribute) {
    return concat("$with_ending(", start, ", ", text_literal(ending), ", ",
                  text_literal(text_past(ending, attribute.name)), ")");
  }

  /// The least and greatest sort keys of one entity, where there are any.
  [[nodiscard]] std::string range_of(const key_stem& stem) const {
    const attribute_model& attribute = *stem.attribute;
    const attribute_model::part* next = stem.next();
    std::string low;
    std::string high;
    if (next == nullptr || !stem.inputs.empty() || !attribute.lead.empty()) {
      low = key_start(attribute, values_of(stem), false);
      high = next == nullptr ? low : past(low, stem_ending(stem), attribute);
    }
    if (shape_.has_range && next != nullptr) {
      const auto bound = [&](std::string_view option, bool is_high, const std::string& open) {
        const std::string limit = given(shape_.option(option));
        std::vector<std::string> plain = values_of(stem);
        plain.push_back(at_stored_precision(*next->source, limit));
        std::string edge = key_start(attribute, plain, false);
        if (is_high && next != &attribute.parts.back())
          edge = past(edge, next->followed_by, attribute);
        return concat("$exists(", limit, ") ? ", edge, open.empty() ? "" : " : ", open);
      };
      low = bound(next->descending ? "to" : "from", false, low);
      high = bound(next->descending ? "from" : "to", true, high);
    }
    jsonata_members ends;
    if (!low.empty()) ends = {{"low", low}, {"high", high}};
    return object_of(ends);
  }

  std::string read_input() {
    const std::vector<std::string> names = shape_.input_names();
    jsonata_members members;
    const auto add = [&](std::string_view how, std::string_view encoder,
                         std::string_view shown = {}) {
      const std::string& name = names[members.size()];
      const std::string raw = member_of("$in", name);
      members.emplace_back(
          name, concat(how, "(", shown.empty() ? raw : concat(shown, "(", raw, ")"), ", ",
                       text_literal(name), ", ", encoder, ")"));
    };
    for (const auto& one : shape_.by) add("$required", encoder_of(machine_.script, *one.second));
    if (shape_.has_range) {
      const field_spec& field = *shape_.sorted.front().next()->source;
      add("$optional", encoder_of(machine_.script, field));
      add("$optional", encoder_of(machine_.script, field),
          field.kind == field_kind::timestamp ? "$end_of_day" : "");
    }
    add("$optional", "$integer('1', '1000000')");
    add("$optional", "$flag");
    return concat("$members($in, ", text_literal(shape_.name), ", ",
                  literal_list({names.begin(), names.end()}), ", ", object_of(members), ")");
  }

  std::string check_input() {
    std::vector<std::string> terms;
    terms.reserve(shape_.fixed.size() + 1);
    for (const key_stem& stem : shape_.fixed) {
      terms.push_back(
          fill("{'key': '#k@n = :k@n', 'names': {'#k@n': @name}, 'values': {':k@n': @value}}",
               {{"n", std::to_string(terms.size())},
                {"name", text_literal(stem.attribute->name)},
                {"value", key_start(*stem.attribute, values_of(stem), false)}}));
    }
    std::vector<std::string> ranges;
    ranges.reserve(shape_.sorted.size());
    for (const key_stem& stem : shape_.sorted) ranges.push_back(range_of(stem));
    if (!ranges.empty())
      terms.push_back(
          concat("$covering(", text_literal(shape_.sorted[0].attribute->name), ", $ranges)"));

    const std::string reverse = given(shape_.option("reverse"));
    jsonata_members request{{"TableName", machine_.table()}};
    if (shape_.index != nullptr)
      request.emplace_back("IndexName", text_literal(shape_.index->name()));
    if (shape_.selects_all) request.emplace_back("Select", "'ALL_ATTRIBUTES'");
    if (machine_.settings.consistent) request.emplace_back("ConsistentRead", "true");
    request.emplace_back("ScanIndexForward",
                         concat(shape_.starts_at_end ? "(" : "$not(", reverse, ".BOOL = true)"));
    return fill(embedded::check_query_jsonata,
                {{"input", read_input()},
                 {"ranges", array_of(ranges)},
                 {"terms", array_of(terms)},
                 {"request", object_of(request)},
                 {"name", text_literal(shape_.name)},
                 {"cursor", member_of("$in", shape_.option("cursor"))},
                 {"limit", given(shape_.option("limit"))},
                 {"usual_limit", std::to_string(shape_.limit > 0 ? shape_.limit : 1'000'000)},
                 {"most", std::to_string(shape_.fetches ? max_fetched_items : max_page_items)}});
  }

  std::string gather(std::string_view page, std::string_view item) {
    std::vector<std::string> choices;
    for (const entity_model* model : shape_.entities) {
      jsonata_entity entity(machine_.script, *model);
      std::string test = concat(entity.unexpired("$item"), " and ", entity.recogniser(), "($item)");
      // The request covers every entity's range, so each needs its own again.
      if (shape_.sorted.size() > 1) {
        test += concat(" and $is_within(", member_of("$item", shape_.sorted[0].attribute->name),
                       ", $s.ranges[", std::to_string(choices.size()), "])");
      }
      const std::optional<required_mark> mark = mark_for(machine_.settings, *model, shape_);
      choices.push_back(concat(test, " ? ", entity.decoded_if_marked("$item", mark)));
    }
    return fill(embedded::gather_page_jsonata, {{"page", page},
                                                {"item", item},
                                                {"decoded", join(choices, "\n  : ")},
                                                {"position", literal_list(shape_.position)}});
  }

  jsonata_machine& machine_;
  const query_shape& shape_;
  const entity_model& first_;
};

}  // namespace

void add_jsonata_get(jsonata_machine& machine, const entity_model& model) {
  jsonata_entity entity(machine.script, model);
  machine.add_pass("check input", fill(embedded::check_get_jsonata,
                                       {{"input", entity.input_reader(item_operation::get)},
                                        {"key", entity.key_builder()}}));
  jsonata_members request{{"TableName", machine.table()}, {"Key", "$states.input.key"}};
  if (machine.settings.consistent) request.emplace_back("ConsistentRead", "true");
  const std::string json = entity.decoded_if_marked("$found", mark_for(machine.settings, model));
  machine.add_task("read", dynamodb_task("getItem", true), object_of(request),
                   fill(embedded::decode_found_jsonata, {{"unexpired", entity.unexpired("$found")},
                                                         {"is", entity.recogniser()},
                                                         {"json", json}}));
  machine.finish({"read"});
}

void add_jsonata_query(jsonata_machine& machine, const query_shape& shape) {
  query_writer(machine, shape).add_states();
}

}  // namespace monotable::toolkit::generate
