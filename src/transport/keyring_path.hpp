#pragma once

#include <string>

#include "schema/keyring.hpp"

namespace monotable::detail {

inline constexpr const char* keyring_variable = "MONOTABLE_KEYRING";

/// Throws `invalid_configuration`.
keyring_file read_keyring_file(const std::string& path);

}  // namespace monotable::detail
