// The service's unit tests. They run on a local engine that lags and fails as DynamoDB may.

#include "service.hpp"

#include <gmock/gmock.h>

#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>

#include "help_desk.hpp"

namespace help_desk {
namespace {

using testing::HasSubstr;

constexpr const char* new_ticket =
    R"({"title": "Help", "contact": {"email": {"address": "ann@example.com"}}})";

struct HelpDesk : testing::Test {
  HelpDesk() { db.run(monotable::create_table(schema)).value(); }

  [[nodiscard]] response send(request asked, const std::string& org = "acme") const {
    asked.headers["x-org"] = org;
    asio::io_context context;
    response reply{};
    asio::co_spawn(context, handle_request(db, std::move(asked)),
                   [&reply](const std::exception_ptr& /*failure*/, response given) {
                     reply = std::move(given);
                   });
    context.run();
    return reply;
  }

  /// Returns the new ticket's path.
  [[nodiscard]] std::string open(const std::string& key) const {
    const response made = send({"POST", "/tickets", {{"idempotency-key", key}}, new_ticket});
    return "/tickets/" + monotable::from_json<Ticket>(made.body).value().ticket_id.text();
  }

  monotable::client db =
      monotable::client::local(
          {}, {.keyring = TEST_KEYRING, .faults = monotable::fault_mode{.lost_replies = 0}})
          .value();
};

TEST_F(HelpDesk, ANewTicketCanBeReadAtOnce) {
  for (int i = 0; i < 20; ++i)
    EXPECT_THAT(send({"GET", open(std::to_string(i))}).body, HasSubstr("ann@example.com"));
}

TEST_F(HelpDesk, ARepeatAfterALostReplyOpensNoSecondTicket) {
  db.fail_next(
      {.code = monotable::errc::outcome_unknown, .label = "open ticket", .is_applied = true});
  EXPECT_EQ(send({"POST", "/tickets", {{"idempotency-key", "k"}}, new_ticket}).status, 503);
  EXPECT_EQ(open("k"), open("k"));
  EXPECT_EQ(db.run(monotable::scan<tickets>().consistent()).value().items.size(), 1);
}

TEST_F(HelpDesk, AnotherTenantFindsNothing) {
  const std::string path = open("k");
  EXPECT_EQ(send({"GET", path}, "globex").status, 404);
  EXPECT_EQ(send({"DELETE", path}, "globex").status, 404);
  EXPECT_EQ(send({"GET", "/tickets/open"}, "globex").body, R"({"items":[]})");
  EXPECT_EQ(send({"GET", path}, "").status, 403);
  EXPECT_EQ(send({"DELETE", path}).status, 204);
}

TEST_F(HelpDesk, APatchChangesOnlyWhatItMay) {
  const std::string path = open("k");
  const response edited =
      send({"PATCH",
            path,
            {},
            R"({"time_spent": 15, "contact": {"email": null, "phone": {"number": "555"}}})"});
  EXPECT_THAT(edited.body, HasSubstr(R"("contact":{"phone":{"number":"555"}},"time_spent":15)"));
  for (const char* patch : {R"({"org": "globex"})", R"({"title": "x"})", R"({"status": "lost"})"})
    EXPECT_EQ(send({"PATCH", path, {}, patch}).status, 400);
}

}  // namespace
}  // namespace help_desk
