#pragma once

#include <deque>

#include "monotable/detail/request/stream_spec.hpp"
#include "toolkit/data/rows/stored_column.hpp"
#include "toolkit/support/text/field_output.hpp"

namespace monotable::toolkit::data {

/// Turns the stream's changes into lines of text.
class change_text {
 public:
  change_text(std::span<const entity_model* const> entities, encrypted_fields shown);

  /// One JSON object. An image that does not decode is given as stored, with the error.
  std::string json(const change_delivery& found);
  /// For people: an update shows only the fields that differ.
  std::string summary(const change_delivery& found);

 private:
  encrypted_fields shown_;
  std::deque<text_row> before_, after_;
};

}  // namespace monotable::toolkit::data
