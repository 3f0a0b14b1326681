#include "toolkit/operate/migrate/migration_file.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "toolkit/operate/migrate/steps.hpp"
#include "toolkit/schema/file/field_options.hpp"
#include "toolkit/support/text/expression_language.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "value/attempt.hpp"
#include "value/crypto.hpp"

namespace monotable::toolkit::operate {
namespace {

namespace fs = std::filesystem;

/// Reads one step at a time, and adds it to a script.
class step_loader {
 public:
  step_loader(problem_list& problems, script& made, const schema_view& current)
      : made_(made), in_(problems), current_(current) {}

  void load(const yaml_node& step) {
    struct kind {
      std::string_view word;
      name_list required, optional;
      void (step_loader::*load)();
    };
    // A step with no options takes just a name.
    static const std::vector<kind> kinds{
        {"add_index", {}, {}, &step_loader::load_add_index},
        {"drop_index", {}, {}, &step_loader::load_drop_index},
        {"rebuild_keys", {}, {}, &step_loader::load_rebuild_keys},
        {"rebuild_links", {}, {}, &step_loader::load_rebuild_links},
        {"reencrypt", {}, {}, &step_loader::load_reencrypt},
        {"drop_keys", {}, {}, &step_loader::load_drop_keys},
        {"change_key", {}, {}, &step_loader::load_change_key},
        {"add_field", {"entity", "field"}, {"value"}, &step_loader::load_add_field},
        {"compute_field", {"entity", "field", "value"}, {}, &step_loader::load_compute_field},
        {"rename_entity", {"entity", "from"}, {}, &step_loader::load_rename_entity},
        {"rename_field", {"entity", "from", "to"}, {"prefer"}, &step_loader::load_rename_field},
        {"convert_field",
         {"entity", "field"},
         {"from", "multiply", "values", "where", "lossy"},
         &step_loader::load_convert_field},
        {"drop_field", {"entity", "field"}, {}, &step_loader::load_drop_field},
        {"make_unique", {"entity", "field"}, {}, &step_loader::load_make_unique},
        {"drop_unique", {"entity", "field"}, {}, &step_loader::load_drop_unique},
        {"delete", {"entity"}, {"where"}, &step_loader::load_delete},
    };
    if (step.kind != yaml_node::shape::map || step.children.size() != 2) {
      in_.problems.add(step,
                       "a step is one word and what it acts on, such as `rebuild_keys: Order`");
      return;
    }
    const std::size_t before = in_.problems.count();
    const kind& chosen = kinds[in_.choice(step.children[0].get(), names_in(kinds, &kind::word))];
    if (in_.problems.count() != before) return;
    const yaml_node& content = *step.children[1];
    name_list allowed = chosen.required;
    allowed.insert(allowed.end(), chosen.optional.begin(), chosen.optional.end());
    options_ = allowed.empty() ? node_reader::options({})
                               : in_.read_options(content, allowed, chosen.required);
    subject_ = in_.text(allowed.empty() ? &content : options_["entity"]);
    if (in_.problems.count() == before)
      in_.problems.check(content, [&] { (this->*chosen.load)(); });
  }

 private:
  [[nodiscard]] static const entity_model* named_in(const schema_view& schema,
                                                    std::string_view name) {
    const auto found = std::ranges::find(schema.entities, name, name_of);
    return found != schema.entities.end() ? *found : nullptr;
  }
  static std::string_view name_of(const entity_model* one) { return one->spec.name; }

  [[noreturn]] static void fail_no_entity(const schema_view& schema, std::string_view name) {
    fail(errc::invalid_schema, concat("there is no entity '", name, "'",
                                      suggestion(name, names_in(schema.entities, name_of))));
  }

  /// The step's entity in the old schema and in the new.
  [[nodiscard]] entity_pair entities() const {
    const entity_model* entity = named_in(made_.to, subject_);
    const entity_model* former = named_in(made_.from, subject_);
    // An earlier step may have renamed it.
    for (const entity_change& change : made_.changes) {
      if (entity != nullptr ? change.of.entity == entity : change.of.former == former)
        return change.of;
    }
    if (entity != nullptr) {
      former = made_.from.counterpart(*entity);
      return {former != nullptr ? former : entity, entity};
    }
    if (former == nullptr) fail_no_entity(made_.to, subject_);
    entity = made_.to.counterpart(*former);
    return {former, entity != nullptr ? entity : former};
  }

  const field_model& new_field(std::string_view option) {
    return field_called(*entities().entity, in_.text(options_[option]));
  }
  const field_model& old_field(std::string_view option) {
    return field_called(*entities().former, in_.text(options_[option]));
  }

  condition where_on(const entity_model& entity) {
    return options_["where"] != nullptr ? parse_condition(entity, in_.text(options_["where"]))
                                        : condition();
  }

  void change_index(bool adds) {
    const bool is_up = made_.way == direction::up;
    const table& home = *made_.target().home;
    const bool is_declared = home.index_position(subject_) < home.indexes().size();
    if (adds && !is_declared && !is_up) {
      made_.cannot_reverse(concat("delete the index ", subject_), true);
      return;
    }
    if (adds && !is_declared)
      fail(errc::invalid_schema,
           concat("the schema has no index '", subject_, "'",
                  suggestion(subject_, names_in(home.indexes(), &secondary_index::name))));
    require(!adds || !home.index_named(subject_).is_local(), subject_,
            "only a new table can have a new local index");
    require(adds || !is_up || !is_declared, subject_, "the new schema still has this index");
    made_.add({adds ? table_change::kind::add_index : table_change::kind::drop_index,
               std::string(subject_)});
  }

  void load_add_index() { change_index(made_.way == direction::up); }
  void load_drop_index() { change_index(made_.way == direction::down); }
  void load_rebuild_keys() { rebuild_keys(made_, entities()); }
  void load_rebuild_links() { rebuild_links(made_, entities()); }
  void load_reencrypt() { reencrypt(made_, entities()); }
  void load_drop_keys() { drop_keys(made_, entities()); }
  void load_change_key() { change_key(made_, entities()); }

  void load_rename_entity() {
    const std::string_view old_name = in_.text(options_["from"]);
    const entity_pair of{named_in(made_.from, old_name), named_in(made_.to, subject_)};
    if (of.former == nullptr) fail_no_entity(made_.from, old_name);
    if (of.entity == nullptr) fail_no_entity(made_.to, subject_);
    require(made_.to.counterpart(*of.former) == nullptr &&
                made_.from.counterpart(*of.entity) == nullptr,
            subject_, "only the old schema may have the old name, and only the new one the new");
    require(std::ranges::none_of(made_.changes,
                                 [of](const entity_change& change) {
                                   return change.of.entity == of.entity ||
                                          change.of.former == of.former;
                                 }),
            subject_, "rename_entity comes before the entity's other steps");
    rename_entity(made_, of);
  }

  void load_add_field() {
    const field_model& field = new_field("field");
    const yaml_node* given = options_["value"];
    require(given != nullptr || !field.default_value.empty(), field.name,
            "the field has no default, so give a `value`");
    // Code of the newest schema may be running already, with the field under a newer name.
    std::vector<std::string> later_names;
    if (const entity_model* newest = current_.counterpart(*entities().entity)) {
      for (const field_model& later : newest->fields) {
        if (later.alias == field.stored_name) later_names.emplace_back(later.stored_name);
      }
    }
    add_field(made_, entities(), field,
              given != nullptr ? field_value_at(*given, field) : field.default_value.get(),
              std::move(later_names));
  }

  void load_compute_field() {
    compute_field(made_, entities(), new_field("field"), in_.text(options_["value"]));
  }

  void load_rename_field() {
    const entity_pair of = entities();
    rename_field(made_, of, field_at(*of.former, in_.text(options_["from"])),
                 field_at(*of.entity, in_.text(options_["to"])),
                 options_["prefer"] != nullptr && in_.choice(options_["prefer"], {"new"}) == 0);
  }

  void load_convert_field() {
    const entity_pair of = entities();
    const named_field field = field_at(*of.entity, in_.text(options_["field"]));
    std::string old_name =
        options_["from"] != nullptr ? std::string(in_.text(options_["from"])) : "";
    for (const field_rule& rule : made_.change_of(of).steps.rules) {
      if (old_name.empty() && rule.to == field.names) old_name = join(rule.from, ".");
    }
    value_change change{.where = where_on(*of.former)};
    if (options_["multiply"] != nullptr) change.factor = decimal(in_.text(options_["multiply"]));
    for (const auto& [from, to] : in_.entries(options_["values"]))
      change.replacements.emplace(from->text, in_.text(to));
    convert_field(made_, of, field_at(*of.former, old_name.empty() ? field.text() : old_name),
                  field, change, in_.flag(options_["lossy"]));
  }

  void load_drop_field() { drop_field(made_, entities(), old_field("field")); }
  void load_make_unique() { make_unique(made_, entities(), new_field("field")); }
  void load_drop_unique() { drop_unique(made_, entities(), old_field("field")); }

  /// A delete that comes before its entity's other steps tests the items as they were.
  void load_delete() {
    const entity_pair of = entities();
    const bool is_first = !made_.change_of(of).makes;
    const result<condition> on_former = attempt([&] { return where_on(*of.former); });
    if (is_first && on_former) {
      delete_items(made_, {of, *on_former, true});
    } else {
      delete_items(made_, {of, where_on(*of.entity), false});
    }
  }

  script& made_;
  node_reader in_;
  const schema_view& current_;
  node_reader::options options_{{}};
  std::string_view subject_;
};

node_reader::options top_of(const yaml_node& root, problem_list& problems) {
  node_reader in(problems);
  auto top = in.read_options(root, {"migration", "from", "to", "steps"}, {"migration", "steps"});
  if (in.whole_number(top["migration"], 1) != 1)
    problems.add(*top["migration"], "this release reads version 1 of the migration file");
  problems.fail_if_any();
  return top;
}

class migration_file {
 public:
  migration_file(const fs::path& path, schema_view current)
      : file_(path, "migration"), current_(std::move(current)) {
    problem_list problems(file_.path, "migration");
    const auto top = top_of(*file_.root, problems);
    for (const auto& [option, snapshot] : {std::pair("from", &from_), std::pair("to", &to_)}) {
      if (top[option] != nullptr)
        snapshot->emplace(path.parent_path() / top[option]->text, "schema");
    }
  }

  [[nodiscard]] std::string checksum() const {
    const std::string from = from_ ? from_->meaning() : "null";
    const std::string to = to_ ? to_->meaning() : "null";
    return to_hex(sha256(concat("[", file_.meaning(), ",", from, ",", to, "]")));
  }

  [[nodiscard]] std::string from_path() const { return from_ ? from_->path : ""; }
  [[nodiscard]] std::string to_path() const { return to_ ? to_->path : ""; }

  schema_view start() { return view_of(from_.value(), from_view_); }
  schema_view end() { return view_of(to_.value(), to_view_); }

  script compile(direction way, const schema_view& assumed) {
    const schema_view to = to_ ? end() : assumed;
    return compile_steps(*file_.root, file_.path,
                         {from_ ? start() : to, to, way, from_.has_value()}, current_);
  }

 private:
  schema_view view_of(const yaml_file& snapshot, schema_view& view) {
    if (view.home != nullptr) return view;
    const schema_file& schema = storage_.keep(schema_file::parse(snapshot.text, snapshot.path));
    if (schema.home == nullptr || schema.home->name() != current_.home->name() ||
        !schema.home->key().same_as(current_.home->key()))
      fail(errc::invalid_schema,
           concat(snapshot.path,
                  " gives the table another name or key than the current schema does"));
    view = {schema.home, schema.entities};
    return view;
  }

  yaml_file file_;
  schema_view current_;
  std::optional<yaml_file> from_, to_;
  schema_view from_view_, to_view_;
  schema_storage storage_;
};

}  // namespace

yaml_file::yaml_file(std::string place, std::string_view noun)
    : path(std::move(place)), text(read_yaml_text(path, noun)) {
  problem_list problems(path, noun);
  root = parse_yaml(text, problems);
}

std::string meaning_of(const yaml_node& root) { return plain_json(nullptr, to_value(root)); }

script compile_steps(const yaml_node& root, const std::string& file, script made,
                     const schema_view& current) {
  problem_list problems(file, "migration");
  step_loader loader(problems, made, current);
  for (const yaml_node* step : node_reader(problems).elements(top_of(root, problems)["steps"]))
    loader.load(*step);
  problems.fail_if_any();
  if (made.way == direction::down) std::ranges::reverse(made.lines);
  return made;
}

std::vector<known_migration> load_migrations(const std::string& folder,
                                             const schema_view& current) {
  std::vector<known_migration> found;
  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    const fs::path& path = entry.path();
    const std::string name = path.stem();
    if ((path.extension() != ".yaml" && path.extension() != ".yml") || name.starts_with('.'))
      continue;
    const auto file = std::make_shared<migration_file>(path, current);
    known_migration& known = found.emplace_back(known_migration{
        .name = name,
        .checksum = file->checksum(),
        .compile = [file](direction way,
                          const schema_view& assumed) { return file->compile(way, assumed); },
        .from_path = file->from_path(),
        .to_path = file->to_path()});
    if (!known.from_path.empty()) known.start = [file] { return file->start(); };
    if (!known.to_path.empty()) known.end = [file] { return file->end(); };
  }
  if (failure)
    fail(errc::file_failed,
         concat("cannot read the folder of migrations ", folder, ": ", failure.message()));
  return found;
}

std::uint64_t migration_number(std::string_view name) {
  std::uint64_t number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

}  // namespace monotable::toolkit::operate
