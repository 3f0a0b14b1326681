#include "transport/keyring_path.hpp"

#include <fstream>

#include "monotable/detail/value/failure.hpp"
#include "value/text.hpp"

namespace monotable::detail {

keyring_file read_keyring_file(const std::string& path) {
  constexpr std::streamsize most_bytes = std::streamsize{1024} * 1024;
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(errc::key_unavailable, concat("cannot read the keyring ", path));
  std::string text(most_bytes, '\0');
  text.resize(static_cast<std::size_t>(file.read(text.data(), most_bytes).gcount()));
  std::optional<keyring_file> keys = keyring_file::parse(text);
  if (!keys)
    fail(errc::key_unavailable, concat(path, " is not a keyring of at most 1 MiB, or is damaged"));
  return std::move(*keys);
}

}  // namespace monotable::detail
