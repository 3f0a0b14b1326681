#pragma once

#include <rapidcheck.h>

#include <numeric>
#include <string>
#include <vector>

/// Short texts that often start with one another, out of the characters that keys find hardest.
inline rc::Gen<std::string> awkward_text() {
  const auto piece =
      rc::gen::element<std::string>("a", "a", "b", "A", "1", "0", " ", "!", "\"", "#", "$", "$23",
                                    "%", "~", "\n", "é", "\uFFFF", "😀", "\U0010FFFF");
  return rc::gen::map(
      rc::gen::resize(3, rc::gen::container<std::vector<std::string>>(rc::gen::resize(100, piece))),
      [](const std::vector<std::string>& pieces) {
        return std::accumulate(pieces.begin(), pieces.end(), std::string());
      });
}
