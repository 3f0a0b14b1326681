#include <fmt/core.h>

#include <numeric>

#include "toolkit/design/report/views.hpp"

namespace monotable::toolkit::design {
namespace {

/// A zero is left blank, so that the other amounts stand out.
text_table::cell amount_cell(double amount) { return {amount > 0 ? amount_text(amount) : ""}; }

text_table::cell money_cell(double amount, const price_list& prices) {
  return {amount > 0 ? money_text(amount, prices) : ""};
}

text_table bill_table(const design_review& review, const price_list& prices) {
  using enum column_style;
  const monthly_bill bill = bill_for(review.loaded(), review.usage, prices);
  text_table table{"A month's bill",
                   {{"Billing"},
                    {"Reads", number},
                    {"Writes", number},
                    {"Storage", number},
                    {"Recovery", number},
                    {"Total", number}}};
  for (const auto& [name, requests] :
       {std::pair("On demand", bill.on_demand), std::pair("Provisioned", bill.provisioned),
        std::pair("Reserved for a year", bill.reserved)}) {
    auto& row = table.rows.emplace_back(1, text_table::cell{name});
    for (const double amount :
         {requests.reads, requests.writes, bill.storage, bill.recovery, bill.total(requests)})
      row.push_back({money_text(amount, prices)});
  }
  table.note = fmt::format(
      "{} read units and {} write units a second, and {} GB. Prices for {}{}{}; provisioned "
      "capacity is {}% used.",
      amount_text(bill.units.reads), amount_text(bill.units.writes), amount_text(bill.gigabytes),
      prices.region, prices.date.empty() ? "" : " as of ", prices.date,
      amount_text(100 * prices.utilization));
  if (bill.units.writes == 0) table.note += " No entity has write rates; give them with `expect`.";
  if (bill.units.reads == 0) table.note += " No pattern has a rate; give one with `per_second`.";
  return table;
}

text_table read_table(const design_review& review, const price_list& prices) {
  using enum column_style;
  text_table table{"Reads",
                   {{"Pattern", code},
                    {"Items", number},
                    {"Read units", number},
                    {"A second", number},
                    {"A month, on demand", number}}};
  for (const pattern_usage& use : review.usage.patterns) {
    const bool is_guess = use.pattern->items == 0 && use.items > 1;
    table.rows.push_back(
        {{std::string(use.pattern->name)},
         {concat(is_guess ? "~" : "", amount_text(use.items))},
         amount_cell(use.read_units()),
         amount_cell(use.pattern->per_second),
         money_cell(on_demand_cost(prices, use.pattern->per_second * use.read_units(), 0),
                    prices)});
  }
  table.note =
      "Units are for one eventually consistent call. ~ marks an estimate, which `items` replaces.";
  return table;
}

text_table write_table(const design_review& review, const price_list& prices) {
  using enum column_style;
  text_table table{"Writes",
                   {{"Entity", entities},
                    {"Write"},
                    {"Reads first", number},
                    {"Item", number},
                    {"Indexes", number},
                    {"Other items", number},
                    {"Write units", number},
                    {"A second", number},
                    {"A month, on demand", number}}};
  for (const entity_usage& entity : review.usage.entities) {
    for (const write_usage& write : entity.writes) {
      table.rows.push_back(
          {{std::string(entity.entity->spec.name)},
           {write.what},
           amount_cell(write.read_units),
           amount_cell(write.item_units),
           amount_cell(std::reduce(write.index_units.begin(), write.index_units.end())),
           amount_cell(write.upkeep_units),
           amount_cell(write.write_units()),
           amount_cell(write.per_second),
           money_cell(
               write.per_second * on_demand_cost(prices, write.read_units, write.write_units()),
               prices)});
    }
  }
  table.note =
      "A write that takes or frees a unique value, or changes a parent, is a transaction, at twice "
      "the units. Moving an "
      "index entry costs two writes.";
  return table;
}

text_table size_table(const design_review& review) {
  using enum column_style;
  text_table table{
      "Sizes",
      {{"Entity", entities}, {"Items", number}, {"Bytes", number}, {"Bytes in indexes", number}}};
  for (const entity_usage& entity : review.usage.entities) {
    const workload& expected = entity.entity->spec.expected;
    table.rows.push_back(
        {{std::string(entity.entity->spec.name)},
         amount_cell(expected.items),
         {concat(expected.bytes > 0 ? "" : "~", amount_text(entity.bytes))},
         amount_cell(std::reduce(entity.entry_bytes.begin(), entity.entry_bytes.end()))});
  }
  table.note = "~ marks a size estimated from the fields, which `expect: {bytes: N}` replaces.";
  return table;
}

}  // namespace

std::string money_text(double amount, const price_list& prices) {
  const std::string text = with_commas(fmt::format("{:.2f}", amount));
  return prices.currency == "USD" ? "$" + text : concat(text, " ", prices.currency);
}

std::vector<text_table> cost_tables(const design_review& review, const price_list& prices) {
  std::vector tables{bill_table(review, prices), read_table(review, prices),
                     write_table(review, prices), size_table(review)};
  std::erase_if(tables, [](const text_table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace monotable::toolkit::design
