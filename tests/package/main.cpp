#include <iostream>
#include <monotable/monotable.hpp>

namespace mt = monotable;

struct Note {
  std::string id, text;
};
inline constexpr auto board = mt::table("Board", "pk");
inline constexpr auto notes = mt::entity<Note>(board, "Note").key("NOTE#{id}");

int main() try {
  const auto db = mt::client::local().value();
  db.run(mt::create_table(board)).value();
  db.run(mt::put<notes>({"1", "stored and read"})).value();
  std::cout << db.run(mt::get<notes>("1")).value().value().text << '\n';
} catch (const std::exception& failure) {
  std::cout << failure.what() << '\n';
}
