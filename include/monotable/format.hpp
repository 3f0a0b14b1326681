#pragma once

// The other forms in which a field can be stored.

#include <cstdint>

namespace monotable {

/// How a field is stored, where that is not its type's usual way. The time formats serve key
/// templates too, under the same names. A time is cut down to its format's precision.
enum class format : std::uint8_t {
  /// The usual way for the field's type.
  native,
  /// "2027"
  year,
  /// "2027-01"
  month,
  /// "2027-01-02"
  date,
  /// "2027-01-02T03"
  hour,
  /// "2027-01-02T03:04:05", in UTC with no zone.
  seconds,
  /// "2027-01-02T03:04:05.123456Z"
  micros,
  /// "2027-01-02T03:04:05.123456789Z"
  nanos,
  /// A time as the number of seconds since 1970 began in UTC.
  epoch_seconds,
  /// The same in milliseconds.
  epoch_millis,
  /// A string stored in lower case. Its own case is not kept.
  lower,
  /// The same in upper case.
  upper,
  /// A number stored as a string.
  string,
  /// A binary stored as a string.
  base64,
  /// Compressed, in a binary attribute.
  gzip,
  /// Encrypted, in a binary attribute. Only an entity's own field can be.
  encrypted,
};

}  // namespace monotable
