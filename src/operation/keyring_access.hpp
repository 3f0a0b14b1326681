#pragma once

#include "monotable/table.hpp"
#include "operation/session.hpp"
#include "operation/task.hpp"

namespace monotable::detail {

/// Has KMS unwrap the keys of the client's keyring.
task<> open_keyring(session& call);

/// Has KMS make a key for this id.
task<std::string> make_wrapped_key(session& call, std::string kms_key, std::string id);

/// Throws `key_unavailable` unless the client has the keyring that the table goes by. A table that
/// has none takes this one. Under any other, a unique value could be claimed twice, and the table's
/// other clients could not read what was written.
task<> confirm_keyring(session& call, const table& home);

}  // namespace monotable::detail
