// JSON that is read must be written as text that reads as the same, and no patch may do worse than
// fail.

#include "target.hpp"

struct Point {
  int x = 0;
  std::optional<double> y;
};

struct Label {
  std::string text;
};

struct Shape {
  std::optional<std::string> id;
  std::optional<std::variant<Point, Label>> mark;
  std::vector<Point> points;
  std::map<std::string, mt::value> extras;
  std::set<mt::decimal> sizes;
  std::optional<mt::timestamp> at;
  std::optional<mt::binary> bytes;
};

inline constexpr auto drawings = mt::table("Drawings", "pk");
inline constexpr auto shapes = mt::entity<Shape>(drawings, "Shape").key("SHAPE");

void try_input(std::string_view input) {
  static const mt::client db =
      mt::client::connect({.region = "local", .endpoint = "http://127.0.0.1:9"}).value();
  const auto shown = db.show(mt::update<shapes>().patch(input));
  require(shown || !shown.error().cause().empty());
  const std::string text = mt::to_json(mt::from_json<Shape>(input).value()).value();
  const auto again = mt::from_json<Shape>(text);
  require(again && mt::to_json(*again).value() == text);
}
