#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "monotable/detail/request/command_spec.hpp"
#include "monotable/detail/request/delivery.hpp"
#include "monotable/stream_position.hpp"

namespace monotable::detail {

class entity_binding;

struct stream_spec {
  std::vector<const entity_model*> entities;
  stream_position from;
  /// Records that were delivered some other way, to be decoded in place of reading the stream.
  std::optional<std::string> event{};
};

/// A stream record on its way to a result. It borrows its images.
struct change_delivery {
  change_info info;
  std::optional<delivery> before, after;
  /// Which of the entities it is.
  std::size_t source = 0;
};

class change_sink : public result_sink {
 public:
  void accept(const delivery& /*found*/) final {}
  virtual void accept_change(change_delivery found) = 0;

  std::optional<stream_position> position;
  bool is_idle = true;
  /// If it is set, the changes of other tenants are passed over.
  std::optional<std::string> tenant;
  /// Whether it passes on what the table encrypts without decrypting it.
  bool keeps_ciphertexts = false;
};

/// Gives the sink the entities' changes in a Lambda event, a list of records or one record.
std::optional<error> deliver_changes(const std::string& json,
                                     std::span<const entity_model* const> entities,
                                     change_sink& sink,
                                     std::span<const entity_binding* const> bindings = {});

}  // namespace monotable::detail
