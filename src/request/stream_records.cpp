#include "request/stream_records.hpp"

#include <algorithm>

#include "request/tenancy.hpp"
#include "schema/item_reading.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "wire/json_writer.hpp"

namespace monotable {
namespace detail {
namespace {

/// How a checkpoint spells the place of a shard: as a word, or as a sequence number.
std::string_view checkpoint_text_of(const shard_state& shard) {
  switch (shard.at) {
    case shard_state::place::start: return "start";
    case shard_state::place::newest: return "newest";
    case shard_state::place::after_sequence: return shard.sequence;
    case shard_state::place::end: return "end";
  }
  return {};
}

/// The reverse of `checkpoint_text_of`. Nothing for a text that it never gives.
std::optional<shard_state> shard_at(std::string_view text) {
  if (text == "start") return shard_state{.at = shard_state::place::start};
  if (text == "newest") return shard_state{.at = shard_state::place::newest};
  if (text == "end") return shard_state{.at = shard_state::place::end};
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos)
    return std::nullopt;
  return shard_state{.at = shard_state::place::after_sequence, .sequence = std::string(text)};
}

/// Whether DynamoDB itself removed the item, because it had expired.
bool is_removal_by_expiry(json_node record) {
  // Lambda and the Streams API spell it differently.
  const json_node identity = record["userIdentity"];
  return identity["principalId"].text() == "dynamodb.amazonaws.com" ||
         identity["PrincipalId"].text() == "dynamodb.amazonaws.com";
}

change_kind kind_of_record(json_node record) {
  const std::string_view name = record["eventName"].text();
  if (name == "REMOVE")
    return is_removal_by_expiry(record) ? change_kind::expired : change_kind::erased;
  if (name != "INSERT" && name != "MODIFY")
    fail(
        errc::decode_failed,
        "this is not a DynamoDB stream record, which has an eventName of INSERT, MODIFY or REMOVE");
  return name == "INSERT" ? change_kind::created : change_kind::updated;
}

/// One side of a change, in the program's version of the entity.
class stream_image {
 public:
  stream_image(json_node image, const entity_model& entity, const entity_binding* binding)
      : entity_(entity) {
    if (!image.is_object()) return;
    const value_reader stored = image.as_item();
    if (binding != nullptr ? !binding->owns(stored) : !is_own_item(entity, stored)) return;
    stored_ = stored;
    if (binding == nullptr) {
      if (!marks_changed_fields(mark_of(stored))) return;
      view_ = error(errc::schema_outdated,
                    "a migration has changed this item's fields, so it takes the table's schema "
                    "record to read it; pass the event to client::run with `changes_in`");
    } else if (binding->refusal() != nullptr) {
      view_ = *binding->refusal();
    } else if (!binding->reads_as_it_is(stored)) {
      view_ = attempt([&] { return binding->view_of(stored); });
    }
  }

  /// Nothing if there is no image of the entity. It borrows from this object.
  [[nodiscard]] std::optional<delivery> delivered(std::size_t source) const {
    if (!stored_) return std::nullopt;
    delivery found{.source = source, .entity = &entity_, .stored = *stored_};
    if (!view_) return found;
    if (*view_) {
      found.stored = value_reader(**view_);
    } else {
      found.fault = &view_->error();
    }
    return found;
  }

 private:
  const entity_model& entity_;
  std::optional<value_reader> stored_;
  /// Nothing if the image is right as it is.
  std::optional<result<item>> view_;
};

stream_state state_in(const std::string& text) {
  const json_document json(text);
  stream_state state{.arn = std::string(json["stream"].text()),
                     .starts_at_newest = json["from"].text() == "newest"};
  const auto since = parse_iso8601(json["since"].text());
  bool valid = json["checkpoint"].number() == 1 && since && json["shards"].is_object();
  for (const auto& [id, node] : json["shards"].members()) {
    std::optional<shard_state> shard = shard_at(node.text());
    if (shard) {
      state.shards[std::string(id)] = std::move(*shard);
    } else {
      valid = false;
    }
  }
  for (const auto& [id, node] : json["read_to"].members()) {
    const auto shard = state.shards.find(id);
    const auto read_to = parse_iso8601(node.text());
    valid = valid && read_to && shard != state.shards.end();
    if (valid) shard->second.read_to = *read_to;
  }
  if (!valid)
    fail(errc::invalid_cursor, "this is not the checkpoint of a stream, or it is damaged");
  state.since = *since;
  return state;
}

}  // namespace

timestamp time_of_record(json_node record) {
  constexpr double end_of_year_9999 = 253'402'300'799;
  const double seconds =
      std::clamp(record["dynamodb"]["ApproximateCreationDateTime"].number().value_or(0), 0.0,
                 end_of_year_9999);
  return timestamp(std::chrono::seconds(static_cast<std::int64_t>(seconds)));
}

void deliver_change(json_node record, std::span<const entity_model* const> entities,
                    std::span<const entity_binding* const> bindings, change_sink& sink) {
  const change_kind kind = kind_of_record(record);
  const json_node body = record["dynamodb"];
  if (!body["Keys"].is_object())
    fail(errc::decode_failed, "the stream record has no dynamodb.Keys");
  const value_reader key = body["Keys"].as_item();
  // With old images alone, a parent that leaves a remnant looks updated. Its erasure shows only
  // when the remnant goes, in a record that then counts as one of keys alone.
  const bool ends_remnant = kind == change_kind::erased &&
                            body["StreamViewType"].text() == "OLD_IMAGE" &&
                            body["OldImage"].is_object() && is_remnant(body["OldImage"].as_item());
  const json_node old_image = ends_remnant ? json_node() : body["OldImage"];
  const json_node new_image = body["NewImage"];
  for (std::size_t source = 0; source < entities.size(); ++source) {
    const entity_model& entity = *entities[source];
    if (sink.tenant && !is_visible_to(*sink.tenant, entity, key)) continue;
    const entity_binding* binding = bindings.empty() ? nullptr : bindings[source];
    if (sink.keeps_ciphertexts && binding != nullptr) binding->check_declares_encryption();
    const stream_image before(old_image, entity, binding);
    const stream_image after(new_image, entity, binding);
    change_delivery found{{}, before.delivered(source), after.delivered(source), source};
    // A stream of keys alone has no images, and then the key must show the entity.
    const bool has_image = old_image.is_object() || new_image.is_object();
    const auto has_key = [&] {
      return binding != nullptr ? binding->owns(key) : belongs_to(entity, key);
    };
    const bool is_of_entity = has_image ? found.before || found.after : has_key();
    if (!is_of_entity) continue;
    found.info = {kind, key.to_item(), std::string(record["eventID"].text()),
                  std::string(body["SequenceNumber"].text()), time_of_record(record)};
    // An item of one entity can take the place of another's.
    if (old_image.is_object() && !found.before) found.info.kind = change_kind::created;
    if (new_image.is_object() && !found.after) found.info.kind = change_kind::erased;
    sink.accept_change(std::move(found));
  }
}

std::optional<error> deliver_changes(const std::string& json,
                                     std::span<const entity_model* const> entities,
                                     change_sink& sink,
                                     std::span<const entity_binding* const> bindings) {
  try {
    const json_document event(json);
    if (!event.root()) fail(errc::decode_failed, "the event is not JSON");
    const json_node records = event["Records"] ? event["Records"] : event.root();
    if (records.is_object()) {
      deliver_change(records, entities, bindings, sink);
    } else {
      for (const json_node record : records.elements())
        deliver_change(record, entities, bindings, sink);
    }
    return std::nullopt;
  } catch (const exception& failure) {
    return failure.error();
  }
}

}  // namespace detail

std::string_view to_string(change_kind kind) {
  switch (kind) {
    case change_kind::created: return "created";
    case change_kind::updated: return "updated";
    case change_kind::erased: return "erased";
    case change_kind::expired: return "expired";
  }
  return "unknown";
}

stream_position::stream_position(detail::stream_state state)
    : state_(std::make_shared<const detail::stream_state>(std::move(state))) {}

stream_position stream_position::oldest() { return stream_position({}); }

stream_position stream_position::newest() {
  return stream_position(detail::stream_state{.starts_at_newest = true});
}

result<stream_position> stream_position::parse(const std::string& text) {
  return detail::attempt([&text] { return stream_position(detail::state_in(text)); });
}

std::string stream_position::text() const {
  detail::json_writer out;
  out.open_object().key("checkpoint").raw("1").key("stream").text(state_->arn);
  out.key("from")
      .text(state_->starts_at_newest ? "newest" : "oldest")
      .key("since")
      .text(to_iso8601(state_->since));
  out.key("read_to").open_object();
  for (const auto& [id, shard] : state_->shards) {
    if (shard.read_to) out.key(id).text(to_iso8601(*shard.read_to));
  }
  out.close_object().key("shards").open_object();
  for (const auto& [id, shard] : state_->shards) {
    out.key(id).text(detail::checkpoint_text_of(shard));
  }
  return out.close_object().close_object().take();
}

}  // namespace monotable
