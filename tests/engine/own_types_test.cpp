#include "support/engine.hpp"

namespace {

struct Money {
  std::int64_t cents = 0;
  bool operator==(const Money&) const = default;
};

/// Never goes down.
struct HighWater {
  int level = 0;
};

/// Counts the updates to its item.
struct Touches {
  int count = 0;
};

struct Audited {
  std::string owner;
};

struct Stamp {
  mt::timestamp when;
  int scratch = 0;
};

class Wallet : public Audited {
 public:
  Wallet() = default;
  Wallet(std::string id, Money held) : Audited{"ann"}, id_(std::move(id)), balance_(held) {}
  [[nodiscard]] Money balance() const { return balance_; }
  static constexpr auto& balance_field();

  HighWater peak;
  Touches touches;
  std::vector<Stamp> stamps;

 private:
  friend struct mt::members<Wallet>;
  std::string id_;
  Money balance_;
};

}  // namespace

template <>
struct mt::codec<Money> {
  using stored = mt::decimal;
  static stored to_stored(Money money) { return money.cents * mt::decimal("0.01"); }
  static mt::result<Money> from_stored(const stored& amount) {
    if (const auto cents = (amount * 100).to_int64()) return Money{*cents};
    return mt::error(errc::invalid_value, "money has whole cents");
  }
};

template <>
struct mt::codec<HighWater> {
  using stored = int;
  static int to_stored(HighWater mark) { return mark.level; }
  static HighWater from_stored(int level) { return {level}; }
  static mt::condition guard(const mt::path& field, HighWater written) {
    return not_exists(field) || field <= written.level;
  }
};

template <>
struct mt::codec<Touches> {
  using stored = int;
  static int to_stored(Touches touches) { return touches.count; }
  static Touches from_stored(int count) { return {count}; }
  static mt::update_expression on_update(const mt::path& field) {
    return mt::update_expression().increment(field, 1);
  }
};

template <>
struct mt::members<Stamp> {
  static constexpr auto list = member_list(member<&Stamp::when>("w", format::epoch_seconds));
};

template <>
struct mt::members<Wallet> {
  static constexpr auto list = member_list(
      member<&Wallet::id_>("id"), member<&Wallet::balance_>("balance"), member<&Wallet::owner>(),
      member<&Wallet::peak>(), member<&Wallet::touches>(), member<&Wallet::stamps>());
};

namespace {

constexpr auto& Wallet::balance_field() { return attr<&Wallet::balance_>; }

constexpr auto bank = mt::table("Bank", "pk");
constexpr auto wallets = mt::entity<Wallet>(bank, "Wallet").key("W#{id_}");
using OwnTypes = on_table<bank>;

TEST_F(OwnTypes, PrivateInheritedAndRenamedMembers) {
  Wallet wallet("w", {1250});
  wallet.stamps = {{at("1970-01-01T00:01:00Z"), 5}};
  run(mt::put<wallets>(wallet));
  EXPECT_EQ(stored("W#w"), (mt::item{{"pk", "W#w"},
                                     {"_type", "Wallet"},
                                     {"id", "w"},
                                     {"balance", 12.5},
                                     {"owner", "ann"},
                                     {"peak", 0},
                                     {"touches", 0},
                                     {"stamps", mt::list{mt::item{{"w", 60}}}}}));
  const auto first_time = attr<&Wallet::stamps>[0][attr<&Stamp::when>];
  const Wallet read =
      run(mt::update<wallets>("w")
              .increment(Wallet::balance_field(), Money{50})
              .set(first_time, at("1970-01-01T00:02:00Z"))
              .when(attr<&Wallet::owner> == "ann" && Wallet::balance_field() > Money{1000} &&
                    first_time < at("1970-01-02")));
  EXPECT_EQ(read.balance(), Money{1300});
  EXPECT_EQ(read.stamps.at(0).when, at("1970-01-01T00:02:00Z"));
}

TEST_F(OwnTypes, ACodecCanRefuseAStoredValue) {
  run(mt::put<wallets>({"w", {}}));
  tamper("W#w", {}, mt::update_expression().set(mt::path("balance"), 0.001));
  EXPECT_TRUE(fails(attempt(mt::get<wallets>("w")), errc::decode_failed,
                    "field balance_: money has whole cents"));
}

TEST_F(OwnTypes, ATypeCanAddAConditionOrAnUpdate) {
  run(mt::put<wallets>({"w", {}}));
  EXPECT_EQ(run(mt::update<wallets>("w").set(attr<&Wallet::peak>, HighWater{5})).touches.count, 1);
  EXPECT_TRUE(fails(attempt(mt::update<wallets>("w").set(attr<&Wallet::peak>, HighWater{4})),
                    errc::condition_failed));
  EXPECT_TRUE(fails(attempt(mt::put<wallets>({"w", {}})), errc::condition_failed));
  EXPECT_TRUE(fails(attempt(mt::put_all<wallets>({Wallet("w", {})})), errc::incomplete,
                    "condition_failed"));
}

TEST_F(OwnTypes, AGuardHoldsForComputedValuesAndInBulk) {
  const auto& peak = attr<&Wallet::peak>;
  run(mt::put<wallets>({"w", {}}));
  EXPECT_EQ(run(mt::update<wallets>("w").increment(peak, HighWater{5})).peak.level, 5);
  EXPECT_TRUE(fails(attempt(mt::update<wallets>("w").decrement(peak, HighWater{1})),
                    errc::condition_failed));
  EXPECT_TRUE(fails(attempt(mt::update_all(mt::scan<wallets>()).set(peak, HighWater{4})),
                    errc::incomplete, "guard"));
}

}  // namespace
