#include "toolkit/generate/step_functions/jsonpath/input.hpp"
#include "toolkit/generate/step_functions/marks.hpp"

namespace monotable::toolkit::generate {

namespace {

class query_states {
 public:
  query_states(state_list& states, const task_settings& settings, const query_shape& shape)
      : states_(states),
        settings_(settings),
        shape_(shape),
        entity_(*shape.entities.front()),
        mark_(mark_for(settings, entity_, shape)),
        check_(states, "check input"),
        recheck_(states, "check again"),
        input_(check_, recheck_, settings) {
    if (shape.entities.size() > 1) refuse_in_jsonpath("query several entities at once");
    if (shape.fetches) refuse_in_jsonpath("fetch what an index does not project");
    if (entity_.spec.marker_attribute.empty())
      refuse_in_jsonpath("query a table with no type marker");
    check_jsonpath_fields(entity_, false);
  }

  void add() {
    read_input();
    check_cursor();
    // A request cannot leave a member out, so there is one for each set of options that it needs.
    for (const name_list& bounds : combinations_of(input_.omissible())) {
      for (const bool resumes : {false, true}) add_request(bounds, resumes);
    }

    if (mark_)
      recheck_.reject(page_has_other_mark(*mark_), error_name(errc::schema_outdated),
                      mark_->mismatch());
    const ordered_json cursor{{"query", plain_literal(shape_.name)},
                              {"input.$", "$monotable.input"},
                              {"start.$", "$.LastEvaluatedKey"}};
    recheck_.go_on(negated(is_present("$.LastEvaluatedKey")), "decode the last page");
    recheck_.otherwise("decode a page", {{"monotable_cursor", cursor}});
    add_decoding("decode a page", {{"items.$", "$"}, {"cursor.$", "$monotable_cursor"}});
    add_decoding("decode the last page", {{"items.$", "$"}});
  }

 private:
  void read_input() {
    for (const auto& [name, field] : shape_.by)
      input_.read(name, *field, jsonpath_input::need::required);
    for (const auto* stems : {&shape_.fixed, &shape_.sorted}) {
      for (const key_stem& stem : *stems) {
        for (std::size_t i = 0; i < stem.inputs.size(); ++i) {
          const attribute_model::part& part = stem.attribute->parts[i];
          input_.use_in_key(stem.inputs[i], *stem.attribute, part);
          if (part.field == stem.inputs[i] && is_lossless(part, *part.source))
            known_.push_back(part.field);
        }
      }
    }
    if (shape_.has_range) {
      const key_stem& stem = shape_.sorted.front();
      for (const std::string* bound : {&from_, &to_}) {
        input_.read(*bound, *stem.next()->source, jsonpath_input::need::optional);
        input_.use_in_key(*bound, *stem.attribute, *stem.next());
      }
    }
    const std::vector<std::string> names = shape_.input_names();
    input_.allow_only({names.begin(), names.end()});

    const std::string invalid = error_name(errc::invalid_value);
    const std::string limit = child_path("$", limit_);
    const std::string reverse = child_path("$", reverse_);
    check_.reject(all_rules({is_present(limit),
                             negated(all_rules({rule(limit, "IsNumeric"),
                                                rule(limit, "NumericGreaterThanEquals", 1)}))}),
                  invalid, concat(limit_, ": expected a number from 1 up"));
    check_.reject(all_rules({is_present(reverse), rule(reverse, "IsBoolean", false)}), invalid,
                  concat(reverse_, ": expected true or false"));
  }

  /// A cursor holds the input that it was made for, which must be given again apart from the limit.
  void check_cursor() {
    const std::string cursor = child_path("$", cursor_);
    const auto holds = [](const std::string& path, const ordered_json& test) {
      return all_rules({is_present(path), test});
    };
    const auto agree = [](const ordered_json& left, const ordered_json& right,
                          const ordered_json& if_both) {
      return any_rule(
          {all_rules({negated(left), negated(right)}), all_rules({left, right, if_both})});
    };
    std::vector<ordered_json> tests{is_present(cursor + ".start"),
                                    holds(cursor + ".query", rule(cursor + ".query", "StringEquals",
                                                                  plain_literal(shape_.name)))};
    name_list values = names_in(shape_.by, [](const auto& given) { return given.first; });
    if (shape_.has_range) values.insert(values.end(), {from_, to_});
    for (const std::string_view name : values) {
      const std::string given = child_path("$", name);
      const std::string earlier = child_path(cursor + ".input", name);
      std::vector<ordered_json> alike;
      for (const std::string_view type : {"String", "Numeric", "Boolean"}) {
        const std::string is_type = concat("Is", type);
        alike.push_back(all_rules({rule(given, is_type), rule(earlier, is_type),
                                   rule(given, concat(type, "EqualsPath"), earlier)}));
      }
      tests.push_back(agree(jsonpath_input::is_given(name),
                            holds(earlier, rule(earlier, "IsNull", false)), any_rule(alike)));
    }
    const auto reverses = [&](const std::string& input) {
      return holds(child_path(input, reverse_), rule(child_path(input, reverse_), "BooleanEquals"));
    };
    tests.push_back(agree(reverses("$"), reverses(cursor + ".input"), all_rules({})));
    check_.reject(all_rules({jsonpath_input::is_given(cursor_), negated(all_rules(tests))}),
                  error_name(errc::invalid_cursor), "the cursor is not one that this query gave");
  }

  static std::vector<std::string> paths_of(const key_stem& stem) {
    std::vector<std::string> paths;
    std::ranges::transform(stem.inputs, std::back_inserter(paths), jsonpath_input::field);
    return paths;
  }

  /// The least or greatest sort key to read. Null if there is no such bound.
  [[nodiscard]] ordered_json edge(const name_list& bounds, bool is_high) const {
    const key_stem& stem = shape_.sorted.front();
    const attribute_model& attribute = *stem.attribute;
    std::vector<std::string> paths = paths_of(stem);
    const std::string& bound = is_high ? to_ : from_;
    if (has(bounds, bound)) paths.push_back(jsonpath_input::field(bound));
    const bool is_whole_key = paths.size() == attribute.parts.size();
    if (!is_whole_key && paths.empty() && attribute.lead.empty()) return nullptr;
    return key_value(attribute, paths, is_high && !is_whole_key);
  }

  [[nodiscard]] ordered_json request(const name_list& bounds) const {
    ordered_json names{{"#type", plain_literal(entity_.spec.marker_attribute)}};
    ordered_json values{{":type", stored_constant(entity_.spec.marker_value)}};
    std::vector<std::string> tests;
    for (const key_stem& stem : shape_.fixed) {
      const std::string number = std::to_string(tests.size());
      tests.push_back(concat("#k", number, " = :k", number));
      names["#k" + number] = plain_literal(stem.attribute->name);
      values[":k" + number] = key_value(*stem.attribute, paths_of(stem));
    }
    const ordered_json low = shape_.sorted.empty() ? ordered_json() : edge(bounds, false);
    const ordered_json high = shape_.sorted.empty() ? ordered_json() : edge(bounds, true);
    if (!low.is_null()) values[":low"] = low;
    if (!high.is_null()) values[":high"] = high;
    if (!low.is_null() || !high.is_null()) {
      names["#sort"] = plain_literal(shape_.sorted.front().attribute->name);
      std::string_view test = "#sort BETWEEN :low AND :high";
      if (low.is_null()) test = "#sort <= :high";
      if (high.is_null()) test = "#sort >= :low";
      tests.emplace_back(test);
    }

    ordered_json made{{"TableName", settings_.table}};
    if (shape_.index != nullptr) made["IndexName"] = shape_.index->name();
    if (shape_.selects_all) made["Select"] = "ALL_ATTRIBUTES";
    if (settings_.consistent) made["ConsistentRead"] = true;
    made["KeyConditionExpression"] = join(tests, " AND ");
    // An item with no marker may be the entity's. It is let through, and fails when it is decoded.
    made["FilterExpression"] = "#type = :type OR attribute_not_exists(#type)";
    made["ExpressionAttributeNames"] = names;
    made["ExpressionAttributeValues"] = values;
    made["Limit.$"] = child_path("$monotable.input", limit_);
    made["ScanIndexForward.$"] =
        intrinsic("ArrayContains", {intrinsic("Array", {child_path("$monotable.input", reverse_)}),
                                    shape_.starts_at_end ? "true" : "false"});
    return made;
  }

  /// An item has no state to spare for testing its mark, so the request's own state gathers the
  /// marks of the whole page. The path passes over the items that have none.
  static ordered_json marks_of_page(const required_mark& mark) {
    const std::string marks = concat("$.Items[*].", mark_attribute);
    if (mark.text.empty()) return {{"all.$", marks}};
    return {{"count.$", intrinsic("ArrayLength", {marks + ".S"})},
            {"distinct.$", intrinsic("ArrayUnique", {marks + ".S"})}};
  }

  static ordered_json page_has_other_mark(const required_mark& mark) {
    if (mark.text.empty()) return is_present("$monotable_marks.all[0]");
    const std::string first = "$monotable_marks.distinct[0]";
    return any_rule(
        {negated(rule("$monotable_marks.count", "NumericEqualsPath", "$.Count")),
         is_present("$monotable_marks.distinct[1]"),
         all_rules({is_present(first), negated(rule(first, "StringEquals", mark.text))})});
  }

  void add_request(const name_list& bounds, bool resumes) {
    const std::string step =
        concat(resumes ? "resume" : "query", bounds.empty() ? "" : " ", join(bounds, " "));
    const ordered_json has_cursor = jsonpath_input::is_given(cursor_);
    const std::string with_defaults = intrinsic(
        "JsonMerge", {json_constant({{limit_, shape_.limit > 0 ? shape_.limit : max_page_items},
                                     {reverse_, false}}),
                      input_.source(), "false"});
    ordered_json variable = input_.variable(bounds);
    variable["input.$"] =
        intrinsic("JsonMerge", {with_defaults, json_constant({{cursor_, false}}), "false"});
    check_.go_on(all_rules({input_.has_just(bounds), resumes ? has_cursor : negated(has_cursor)}),
                 step, {{"monotable", variable}});

    ordered_json task = dynamodb_task("query", true);
    task["Parameters"] = request(bounds);
    if (resumes) task["Parameters"]["ExclusiveStartKey.$"] = child_path("$", cursor_) + ".start";
    if (mark_) task["Assign"] = {{"monotable_marks", marks_of_page(*mark_)}};
    task["Next"] = states_.name(recheck_.step());
    states_.add(step, std::move(task));
  }

  void add_decoding(const std::string& step, const ordered_json& result) {
    const std::string element = "$$.Map.Item.Value";
    ordered_json defaults = ordered_json::object();
    for (const field_model& field : entity_.fields) {
      // The library reads a missing part of the key from the key, and not as its default.
      if (!field.has_attribute() || !field.may_be_absent() || field.known_from_key) continue;
      if (field.default_value.empty())
        refuse_in_jsonpath("query an entity with an optional field", field.name);
      defaults[field.stored_name] = stored_constant(field.default_value.get());
    }
    const ordered_json selector{
        {"marker.$", child_path(element, entity_.spec.marker_attribute) + ".S"},
        {"item.$", defaults.empty()
                       ? element
                       : intrinsic("JsonMerge", {json_constant(defaults), element, "false"})}};
    const std::string each = states_.name(step + ", one item");
    const ordered_json decode{
        {"Type", "Pass"}, {"Parameters", plain_item(entity_, "$.item", {}, known_)}, {"End", true}};
    states_.add(step, {{"Type", "Map"},
                       {"ItemsPath", "$.Items"},
                       {"ItemSelector", selector},
                       {"ItemProcessor", {{"StartAt", each}, {"States", {{each, decode}}}}},
                       {"ResultSelector", result},
                       {"End", true}});
  }

  state_list& states_;
  const task_settings& settings_;
  const query_shape& shape_;
  const entity_model& entity_;
  std::optional<required_mark> mark_;
  /// What the input calls each option.
  std::string from_ = shape_.option("from"), to_ = shape_.option("to"),
              limit_ = shape_.option("limit"), reverse_ = shape_.option("reverse"),
              cursor_ = shape_.option("cursor");
  choice_state check_, recheck_;
  jsonpath_input input_;
  /// The fields whose values the input gives exactly.
  name_list known_;
};

}  // namespace

void add_jsonpath_query(state_list& states, const task_settings& settings,
                        const query_shape& shape) {
  query_states(states, settings, shape).add();
}

}  // namespace monotable::toolkit::generate
