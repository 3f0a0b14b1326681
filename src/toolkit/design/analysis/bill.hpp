#pragma once

#include <string>

#include "toolkit/design/analysis/capacity.hpp"

namespace monotable::toolkit::design {

/// The defaults are for the Standard table class.
struct price_list {
  std::string region = "us-east-1";
  std::string date = "2026-10-13";
  std::string currency = "USD";
  /// On demand, for a million units.
  double million_reads = 0.125;
  double million_writes = 0.625;
  /// Provisioned, for one unit a second.
  double read_unit_hour = 0.00013;
  double write_unit_hour = 0.00065;
  double gigabyte_month = 0.25;
  /// What point-in-time recovery costs, as a share of the price of storage.
  double recovery_share = 0.8;
  /// What a year's reservation takes off the provisioned price, with its upfront part spread out.
  double reserved_discount = 0.54;
  /// The share of provisioned capacity that is in use, on average.
  double utilization = 0.7;
  /// The prices that a file for another region has left out, and that are still those of us-east-1.
  name_list borrowed{};

  /// A month's least provisioned capacity for an index. Designs that differ by less are a tie.
  [[nodiscard]] double tie() const;
  /// The region's name, and which prices are not its own.
  [[nodiscard]] std::string origin() const;

  /// The defaults, with whatever the YAML or JSON file gives. Throws with the place of each fault.
  static price_list load(const std::string& path);
};

inline constexpr double month_hours = 730;
inline constexpr double gigabyte_bytes = 1024.0 * 1024 * 1024;
/// What DynamoDB stores beside each item, and each entry of an index.
inline constexpr double item_overhead = 100;

struct monthly_bill {
  struct requests {
    double reads = 0;
    double writes = 0;
  };

  /// Capacity units a second, over the table and its indexes.
  requests units;
  requests on_demand, provisioned, reserved;
  double gigabytes = 0;
  double storage = 0;
  /// Point-in-time recovery, unless the schema turns it off.
  double recovery = 0;

  [[nodiscard]] double total(const requests& billed) const {
    return billed.reads + billed.writes + storage + recovery;
  }
};

/// What is stored for one entity, with its claims and its entries in indexes.
struct stored_amount {
  /// For one item.
  double overhead_bytes;
  double gigabytes;
  /// Recovery is billed for the table and its local indexes, and not for the global ones.
  double recovered_gigabytes;
};

stored_amount storage_of(const entity_usage& entity);

/// For a gigabyte and a month. It is zero if the schema turns point-in-time recovery off.
double recovery_price(const schema_file& schema, const price_list& prices);

monthly_bill bill_for(const schema_file& schema, const table_usage& usage,
                      const price_list& prices);

/// The whole bill on demand, which is what designs are compared by.
double on_demand_total(const schema_file& schema, const table_usage& usage,
                       const price_list& prices);

/// What this many units a second cost in a month, on demand.
double on_demand_cost(const price_list& prices, double read_units, double write_units);

/// Such as "$1,250.00".
std::string money_text(double amount, const price_list& prices);

/// What DynamoDB stores for one item, or one entry of an index, of this size.
double stored_bytes(double bytes);

}  // namespace monotable::toolkit::design
