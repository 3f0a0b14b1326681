#include "service.hpp"

#include <asio/this_coro.hpp>
#include <asio/use_awaitable.hpp>
#include <monotable/asio.hpp>

#include "help_desk.hpp"

namespace help_desk {
namespace {

namespace mt = monotable;
using mt::attr;

/// What a caller may say of a new ticket.
struct NewTicket {
  std::string title;
  std::variant<Email, Phone> contact;
};

struct Problem {
  std::string error, field, detail;
};

response response_to(const mt::error& failure) {
  const mt::errc code = failure.code();
  const bool is_callers = code == mt::errc::invalid_value || code == mt::errc::invalid_key ||
                          code == mt::errc::invalid_cursor ||
                          code == mt::errc::idempotency_key_reused;
  int status = failure.is_retryable() || code == mt::errc::outcome_unknown ? 503 : 500;
  if (is_callers) status = 400;
  if (code == mt::errc::wrong_tenant) status = 403;
  if (code == mt::errc::not_found) status = 404;
  const Problem problem{std::string(to_string(code)), failure.field(),
                        is_callers ? failure.cause() : ""};
  return {status, mt::to_json(problem).value_or("{}")};
}

class tenant_session {
 public:
  tenant_session(const mt::client& all_tenants, request asked)
      : asked_(std::move(asked)),
        org_(asked_.headers["x-org"]),
        db_(all_tenants.for_tenant(org_.text())) {}

  /// Throws `monotable::exception`.
  asio::awaitable<response> route() {
    constexpr std::string_view prefix = "/tickets/";
    constexpr std::string_view listing = "/tickets/open";
    const std::string& path = asked_.path;
    if (asked_.method == "POST" && path == "/tickets") co_return co_await open_ticket();
    if (!path.starts_with(prefix)) co_return response{404};
    if (asked_.method == "GET" && path.starts_with(listing))
      co_return co_await list_open(path.substr(std::min(path.size(), listing.size() + 1)));
    const TicketId id(path.substr(prefix.size()));
    if (asked_.method == "GET") co_return co_await show(id);
    if (asked_.method == "PATCH") co_return co_await edit(id);
    if (asked_.method != "DELETE") co_return response{405};
    (co_await run("close ticket", mt::erase<tickets>(org_, id).must_exist())).value();
    co_return response{204};
  }

 private:
  template <mt::command Command>
  asio::awaitable<mt::result_of<Command>> run(const char* label, Command wanted) {
    const auto executor = co_await asio::this_coro::executor;
    const auto options = mt::call_options().label(label).timeout(std::chrono::seconds(5));
    co_return co_await mt::async_run(executor, db_, std::move(wanted), asio::use_awaitable,
                                     options);
  }

  asio::awaitable<response> open_ticket() {
    const NewTicket given = mt::from_json<NewTicket>(asked_.body).value();
    auto create =
        mt::create<tickets>({.org = org_, .title = given.title, .contact = given.contact});
    if (const std::string& key = asked_.headers["idempotency-key"]; !key.empty())
      create = create.idempotency_key(key);
    const Ticket made = (co_await run("open ticket", create)).value();
    co_return response{201, mt::to_json(made).value()};
  }

  asio::awaitable<response> list_open(std::string cursor) {
    const auto read = mt::read<tickets_by_status>(org_, TicketStatus::open).after(cursor);
    const mt::page<Ticket> found = (co_await run("list tickets", read)).value();
    co_return response{200, mt::to_json(found).value()};
  }

  asio::awaitable<response> show(TicketId id) {
    // Without `consistent`, a caller might not find the ticket that it has just opened.
    const auto found =
        (co_await run("show ticket", mt::get<tickets>(org_, id).consistent())).value();
    if (!found) co_return response{404};
    co_return response{200, mt::to_json(*found).value()};
  }

  asio::awaitable<response> edit(TicketId id) {
    const auto update = mt::update<tickets>(org_, id).patch(
        asked_.body, attr<&Ticket::status>, attr<&Ticket::contact>, attr<&Ticket::time_spent>);
    const Ticket edited = (co_await run("edit ticket", update)).value();
    co_return response{200, mt::to_json(edited).value()};
  }

  request asked_;
  OrgId org_;
  mt::client db_;
};

}  // namespace

asio::awaitable<response> handle_request(mt::client all_tenants, request asked) {
  tenant_session session(all_tenants, std::move(asked));
  try {
    co_return co_await session.route();
  } catch (const mt::exception& failure) {
    co_return response_to(failure.error());
  }
}

}  // namespace help_desk
