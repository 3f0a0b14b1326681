#include "toolkit/design/analysis/bill.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cmath>

namespace monotable::toolkit::design {
namespace {

constexpr double reserved_block = 100;

/// Reserves whole blocks, and the last one only if that is cheaper than provisioning the rest.
double reserved_cost(double units, double unit_hour, double discount) {
  const double block = reserved_block * (1 - discount);
  return month_hours * unit_hour *
         ((std::floor(units / reserved_block) * block) +
          std::min(std::fmod(units, reserved_block), block));
}

}  // namespace

price_list price_list::load(const std::string& path) {
  using amount = std::pair<std::string_view, double price_list::*>;
  static constexpr auto amounts = std::to_array<amount>({
      {"million_reads", &price_list::million_reads},
      {"million_writes", &price_list::million_writes},
      {"read_unit_hour", &price_list::read_unit_hour},
      {"write_unit_hour", &price_list::write_unit_hour},
      {"gigabyte_month", &price_list::gigabyte_month},
      {"recovery_share", &price_list::recovery_share},
      {"reserved_discount", &price_list::reserved_discount},
      {"utilization", &price_list::utilization},
  });
  problem_list problems(path, "price list");
  const auto root = parse_yaml(read_yaml_text(path, problems.noun()), problems);
  node_reader in(problems);
  name_list words = names_in(amounts, &amount::first);
  words.insert(words.end(), {"region", "date", "currency"});
  const auto options = in.read_options(*root, words);

  price_list prices;
  prices.region = options["region"] != nullptr ? in.text(options["region"]) : path;
  prices.date = in.text(options["date"]);
  if (options["currency"] != nullptr) prices.currency = in.text(options["currency"]);
  for (const auto& [word, member] : amounts) {
    const bool is_share = member == &price_list::recovery_share ||
                          member == &price_list::reserved_discount ||
                          member == &price_list::utilization;
    if (options[word] != nullptr) {
      prices.*member = in.amount(options[word]);
    } else if (!is_share && prices.currency != price_list().currency) {
      problems.add(*options["currency"],
                   concat("'", word, "' is missing, and its default is in US dollars"));
    } else if (!is_share && prices.region != price_list().region) {
      prices.borrowed.push_back(word);
    }
  }
  if (prices.reserved_discount > 1)
    problems.add(*options["reserved_discount"], "expected a share from 0 to 1, such as 0.54");
  if (prices.utilization < 0.01 || prices.utilization > 1)
    problems.add(*options["utilization"], "expected a share from 0.01 to 1, such as 0.7");
  problems.fail_if_any();
  return prices;
}

double price_list::tie() const { return (read_unit_hour + write_unit_hour) * month_hours; }

std::string price_list::origin() const {
  if (borrowed.empty()) return region;
  return concat(region, ", but ", price_list().region, " for ", in_prose(borrowed));
}

double on_demand_total(const schema_file& schema, const table_usage& usage,
                       const price_list& prices) {
  const monthly_bill bill = bill_for(schema, usage, prices);
  return bill.total(bill.on_demand);
}

double on_demand_cost(const price_list& prices, double read_units, double write_units) {
  return ((read_units * prices.million_reads) + (write_units * prices.million_writes)) *
         month_hours * 3600 / 1e6;
}

std::string money_text(double amount, const price_list& prices) {
  const std::string text = with_commas(fmt::format("{:.2f}", amount));
  return prices.currency == "USD" ? "$" + text : concat(text, " ", prices.currency);
}

double stored_bytes(double bytes) { return bytes > 0 ? bytes + item_overhead : 0; }

stored_amount storage_of(const entity_usage& entity) {
  const auto& indexes = entity.entity->home().indexes();
  double in_table = stored_bytes(entity.bytes);
  double in_global_indexes = 0;
  double entries = 1;
  for (const double claim : entity.claim_bytes) {
    in_table += stored_bytes(claim);
    ++entries;
  }
  for (std::size_t i = 0; i < entity.entry_bytes.size(); ++i) {
    double& place = indexes[i].is_local() ? in_table : in_global_indexes;
    place += entity.index_shares[i] * stored_bytes(entity.entry_bytes[i]);
    if (entity.entry_bytes[i] > 0) entries += entity.index_shares[i];
  }
  const double items = entity.entity->spec.expected.items;
  return {entries * item_overhead, items * (in_table + in_global_indexes) / gigabyte_bytes,
          items * in_table / gigabyte_bytes};
}

double recovery_price(const schema_file& schema, const price_list& prices) {
  const bool is_on = schema.deployed.point_in_time_recovery.in_template.value_or(false);
  return is_on ? prices.gigabyte_month * prices.recovery_share : 0;
}

monthly_bill bill_for(const schema_file& schema, const table_usage& usage,
                      const price_list& prices) {
  // Each global index has its own capacity. The table's is last, and serves local indexes too.
  const auto& indexes = schema.home->indexes();
  std::vector<monthly_bill::requests> demand(indexes.size() + 1);
  const auto payer = [&](std::size_t position) -> monthly_bill::requests& {
    return position < indexes.size() && !indexes[position].is_local() ? demand[position]
                                                                      : demand.back();
  };
  monthly_bill bill;
  double recovered_gigabytes = 0;
  for (const entity_usage& entity : usage.entities) {
    const stored_amount stored = storage_of(entity);
    bill.gigabytes += stored.gigabytes;
    recovered_gigabytes += stored.recovered_gigabytes;
    for (const write_usage& write : entity.writes) {
      demand.back().reads += write.per_second * write.read_units;
      demand.back().writes += write.per_second * (write.item_units + write.upkeep_units);
      for (std::size_t i = 0; i < indexes.size(); ++i)
        payer(i).writes += write.per_second * write.index_units[i];
    }
  }
  for (const pattern_usage& read : usage.patterns) {
    payer(schema.home->index_position(read.route.index)).reads +=
        read.pattern->per_second * read.query_units();
    demand.back().reads += read.pattern->per_second * read.fetch_units;
  }

  monthly_bill::requests provisioned;
  for (std::size_t i = 0; i < demand.size(); ++i) {
    if (i < indexes.size() && indexes[i].is_local()) continue;
    bill.units.reads += demand[i].reads;
    bill.units.writes += demand[i].writes;
    // The small margin keeps 70 / 0.7 at 100.
    provisioned.reads += std::max(1.0, std::ceil((demand[i].reads / prices.utilization) - 1e-9));
    provisioned.writes += std::max(1.0, std::ceil((demand[i].writes / prices.utilization) - 1e-9));
  }
  bill.on_demand = {on_demand_cost(prices, bill.units.reads, 0),
                    on_demand_cost(prices, 0, bill.units.writes)};
  bill.provisioned = {provisioned.reads * prices.read_unit_hour * month_hours,
                      provisioned.writes * prices.write_unit_hour * month_hours};
  bill.reserved = {
      reserved_cost(provisioned.reads, prices.read_unit_hour, prices.reserved_discount),
      reserved_cost(provisioned.writes, prices.write_unit_hour, prices.reserved_discount)};
  bill.storage = bill.gigabytes * prices.gigabyte_month;
  bill.recovery = recovered_gigabytes * recovery_price(schema, prices);
  return bill;
}

}  // namespace monotable::toolkit::design
