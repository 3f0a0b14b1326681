#pragma once

#include <monotable/client.hpp>

#include "http_server.hpp"

namespace help_desk {

/// The routes:
///
///     POST   /tickets             with an Idempotency-Key header, if the caller may send it again
///     GET    /tickets/open        and /tickets/open/CURSOR for the next page
///     GET    /tickets/ID
///     PATCH  /tickets/ID          with a JSON merge patch
///     DELETE /tickets/ID
///
/// The header X-Org names the tenant. A gateway in front must set it, once it knows who is calling.
asio::awaitable<response> handle_request(monotable::client all_tenants, request asked);

}  // namespace help_desk
