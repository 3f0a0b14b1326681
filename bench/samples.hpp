#pragma once

// The data that every C++ client of the benchmark reads and writes.

#include <chrono>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

struct Address {
  std::string street, city, postcode;
};

struct Line {
  std::string sku;
  int quantity = 0;
  std::int64_t cents = 0;
};

struct Order {
  std::string customer_id, order_id, status;
  std::chrono::sys_time<std::chrono::milliseconds> placed_at;
  std::int64_t total_cents = 0;
  bool gift = false;
  std::string currency, note;
  Address address;
  std::vector<Line> lines;
  std::set<std::string> tags;
  std::map<std::string, std::string> labels;
};

struct Customer {
  std::string customer_id, name;
};

/// Unlike an order, it is mostly doubles, in nested lists, and sets.
struct Track {
  std::string device_id, track_id;
  double length_km = 0;
  std::vector<std::vector<double>> points;
  std::set<std::int64_t> cells;
  std::set<std::string> sensors;
};

inline std::vector<Track> make_tracks(int count) {
  std::vector<Track> tracks;
  for (int i = 0; i < count; ++i) {
    Track& track =
        tracks.emplace_back("device-0042", "track-" + std::to_string(1000 + i), 12.5 + (i / 7.0));
    for (int point = 0; point < 8; ++point) {
      track.points.push_back({63.4305 + (point / 1024.0), 10.3951 - (i / 333.0), 17.25 * point});
      track.cells.insert(4'000'000 + (point * 7919) + i);
    }
    track.sensors = {"gps", "baro", "gyro"};
  }
  return tracks;
}

/// About 500 bytes, unless `scenario` names another shape.
inline Order make_order(std::string_view scenario, int number) {
  Order order{"customer-000042",
              "order-" + std::to_string(1'000'000 + number),
              "open",
              std::chrono::sys_days(std::chrono::year(2027) / 1 / 2) +
                  std::chrono::milliseconds(number * 61'001LL),
              12'345 + number,
              false,
              "EUR",
              "Leave it with the neighbour",
              {"12 Harbour Street", "Trondheim", "7010"},
              {{"kettle-01", 1, 3490}, {"mug-0412", 4, 725}, {"lamp-desk", 1, 5955}},
              {"express", "fragile", "member"}};
  const auto repeat = [&order](std::string_view text, std::size_t bytes) {
    while (order.note.size() < bytes) order.note += text;
  };
  if (scenario.ends_with("300kb")) repeat("The quick brown fox jumps over the lazy dog. ", 300'000);
  if (scenario.ends_with("unicode")) repeat("Größe 漢字 ελληνικά 😀 ", 20'000);
  if (scenario.ends_with("escaped")) repeat("{\"a\":\"b\\\\c\"}\n\t\x01", 20'000);
  for (int i = 0; scenario.ends_with("wide") && i < 200; ++i)
    order.labels["label" + std::to_string(i)] = "value " + std::to_string(i);
  return order;
}

inline std::vector<Order> make_orders(int count) {
  std::vector<Order> orders;
  orders.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) orders.push_back(make_order({}, i));
  return orders;
}
