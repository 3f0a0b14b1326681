#pragma once

// A table's stream, as typed changes. See docs/guides/streams.md.

#include <array>

#include "monotable/command.hpp"
#include "monotable/detail/typed/change_sink.hpp"
#include "monotable/detail/typed/sinks.hpp"
#include "monotable/entity.hpp"

namespace monotable {

/// The type of one change: `change<T>` for one entity, and for several a `std::variant` of those.
template <const auto&... Entities>
using change_of = typename detail::one_of_changes<change<detail::value_of<Entities>>...>::type;

/// What `read_changes` makes. Its result is a `change_page`.
template <class Sink>
class stream_command : public command_base<stream_command<Sink>, detail::stream_spec, Sink> {
 public:
  using stream_command::command_base::command_base;
};

/// Returns the entities' changes in the JSON of a Lambda event, of a list of stream records, or of
/// one record. The records of other items are passed over. It needs no client.
///
/// Errors: it gives `decode_failed` if the text is not JSON, or a record is not a stream record. An
/// item that does not fit its entity fails only its own change's `before` or `after`. So does an
/// item whose fields a migration has changed, with `schema_outdated`; `changes_in` reads those too.
template <const auto&... Entities>
result<std::vector<change_of<Entities...>>> decode_changes(const std::string& json) {
  detail::typed_change_sink<Entities...> sink;
  if (auto failure =
          detail::deliver_changes(json, std::array{detail::model_of<Entities>()...}, sink))
    return std::move(*failure);
  return std::move(sink.changes);
}

/// Makes a command that does what `decode_changes` does, and converts each item to this program's
/// version of the schema.
///
/// Errors: these are as for `decode_changes`. It gives `schema_outdated` if the version is retired.
///
/// Cost: it reads the table's schema record once for each lease, and sends nothing else.
template <const auto&... Entities>
auto changes_in(std::string json) {
  return stream_command<detail::event_change_sink<Entities...>>(
      {{detail::model_of<Entities>()...}, stream_position::oldest(), std::move(json)});
}

/// Makes a command that reads the entities' next changes from their table's stream. A stream is
/// divided into shards, and it reads each shard whose parent has been read to its end, so one
/// item's changes come in order. Pass the resulting page's position to the next call.
///
/// Errors: it gives `invalid_command` if the table has no stream. It gives `invalid_cursor` if
/// changes after `from` may be gone, as after 24 hours, or if `from` is in another table's stream
/// or in one that no longer exists. It gives `not_found` once a stream that was turned off has been
/// read to its end.
///
/// Cost: it usually takes one GetRecords request for each open shard, and more to get past empty
/// pages. It lists the shards again every ten seconds and when one ends. A new or parsed position
/// also takes a DescribeTable, and a request to open each shard. None of this uses the table's
/// capacity.
template <const auto&... Entities>
auto read_changes(stream_position from) {
  return stream_command<detail::typed_change_sink<Entities...>>(
      {{detail::model_of<Entities>()...}, std::move(from)});
}

}  // namespace monotable
