#include "toolkit/design/keys/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace monotable::toolkit::design {
namespace {

std::string fields_text(std::span<const field_model* const> fields) {
  return in_prose(names_in(fields, &field_model::name));
}

}  // namespace

std::string explain_key(const laid_key& key, const slot_needs& slot, const name_list& gets) {
  std::vector<const key_need*> served;
  std::ranges::copy_if(slot.needs, std::back_inserter(served), [&key](const key_need* need) {
    return need->pattern != nullptr && need->part_of(key.entity) != nullptr;
  });
  std::ranges::stable_sort(served, {}, &key_need::depth);
  const name_list names =
      names_in(served, [](const key_need* need) { return need->pattern->name; });

  std::vector<std::string> sentences;
  if (slot.is_table) {
    sentences.push_back(
        concat("Holds the identity and nothing that can change",
               gets.empty() ? "." : concat(", so ", in_prose(gets), " is a GetItem.")));
  }
  if (!served.empty()) {
    const auto partition = std::span(key.fields).first(key.partition_size);
    const key_need& deepest = *served.back();
    const bool is_ranged = deepest.ranged && deepest.ranged->part_of(key.entity) != nullptr;
    const key_need::member& last = *(is_ranged ? *deepest.ranged : deepest).part_of(key.entity);
    std::string sentence = concat("Serves ", in_prose(names), ": ");
    sentence += partition.empty() ? "all in one partition"
                                  : "a partition for each " + fields_text(partition);
    if (last.by.size() > partition.size()) {
      const auto narrowing = std::span(key.fields).first(last.by.size()).subspan(partition.size());
      sentence += ", which the sort key narrows by ";
      sentence += join(names_in(narrowing, &field_model::name), ", then ");
    }
    if (last.range != nullptr) sentence += concat(", in order of ", last.range->name);
    sentences.push_back(sentence + ".");
  }
  if (!key.neighbours.empty())
    sentences.push_back(
        concat("Shares its item collection with ", in_prose(entity_names(key.neighbours)), "."));
  if (key.is_numbered)
    sentences.emplace_back("The number keeps entities that are read together side by side.");
  if (key.shards > 1) {
    sentences.push_back(
        fmt::format("Spread over {} shards, as its rates are too much for one partition; a Query "
                    "reads them all.",
                    key.shards));
  }
  if (key.turned != nullptr)
    sentences.emplace_back("It sorts in reverse, so that a read can start at its parent.");
  if (key.bucket != format::native) {
    sentences.push_back(
        concat("Each ", traits_of(key.bucket).name,
               " has a partition of its own, which keeps that under 10 GB. A Query "
               "walks them, so it needs both bounds, or the pattern needs `since`."));
  }
  field_sequence optional;
  std::ranges::copy_if(key.fields, std::back_inserter(optional), &field_model::optional);
  if (!optional.empty())
    sentences.push_back(concat("Sparse: only items with ", fields_text(optional), " are in it."));
  return join(sentences, " ");
}

std::string explain_index(const std::vector<laid_key>& keys, const index_form& form) {
  const name_list names = names_in(keys, [](const laid_key& key) { return key.entity->spec.name; });
  std::string text =
      names.size() == 1
          ? concat("Holds ", names.front(), ". Other entities can use it too.")
          : concat("Overloaded: ", in_prose(names), " each have their own keys in it.");
  if (form.projected != projection::all) {
    text +=
        " It projects only what pays. A pattern that needs more fetches its items from the "
        "table.";
  }
  return text;
}

}  // namespace monotable::toolkit::design
