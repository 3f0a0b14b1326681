#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

#include "support/engine.hpp"
#include "support/raw_server.hpp"
#include "support/scratch.hpp"
#include "value/text.hpp"
#include "value/xaes.hpp"

namespace encryption_test {

struct Address {
  std::string street;
};
struct Person {
  std::string id, email, phone;
  std::optional<Address> home;
  int salary = 0;
  std::string team;
};

inline constexpr auto by_phone = mt::global_index("by_phone", "ppk", "psk");
inline constexpr auto staff = mt::table("Staff", "pk", "sk").index(by_phone);
inline constexpr auto people = mt::entity<Person>(staff, "Person")
                                   .key("P#{id}", "P")
                                   .key(by_phone, "TEL#{phone}", "{id}")
                                   .encrypted("email")
                                   .encrypted("phone")
                                   .encrypted("home")
                                   .encrypted("salary")
                                   .unique("email", {.ignore_case = true});

struct Badge {
  std::string id;
};
inline constexpr auto badges = mt::entity<Badge>(staff, "Person").key("P#{id}", "P");

const Person ann{"ann", "secret@example.com", "secret-555", Address{"secret street"}, 987654,
                 "red"};

struct Encryption : on_table<staff> {
  /// Each key is named by one digit, of which its id and its bytes are made.
  mt::client with_keys(const std::string& digits, char hash = 'h',
                       const std::string& endpoint = {}) {
    const auto entry = [](const std::string& id, char fill) {
      return '"' + id + R"(":")" + mt::detail::to_base64(std::string(32, fill)) + '"';
    };
    std::string text = R"({"keyring":1,"current":")" + std::string(8, digits.back()) +
                       R"(","keys":{)" + entry("hash", hash);
    for (const char digit : digits) text += "," + entry(std::string(8, digit), digit);
    mt::client_options keyed = options();
    keyed.keyring = folder.write("keys.json", text + "}}");
    if (!endpoint.empty()) keyed.endpoint = endpoint;
    return mt::client::connect(keyed).value();
  }

  scratch_folder folder;
};

TEST_F(Encryption, PlainTextReachesNoRequestCursorOrError) {
  if (!is_local_engine()) GTEST_SKIP() << "the proxy would break the signatures";
  const raw_server proxy(
      [this](const http_request& request) {
        const auto [status, body] = forward(db().endpoint(), request);
        return answer(body, status);
      },
      raw_server::record_reads::handled);
  const mt::client keyed = with_keys("1", 'h', proxy.url());
  const auto email = attr<&Person::email>;
  keyed.run(mt::create<people>(ann).idempotency_key("k")).value();
  keyed.run(mt::create<people>(ann).idempotency_key("k")).value();
  Person twin = ann;
  twin.id = "twin";
  twin.email = "SECRET@example.com";
  const auto taken = keyed.run(mt::create<people>(twin));
  EXPECT_TRUE(fails(taken, errc::unique_violation));
  EXPECT_EQ(keyed.run(mt::get_by<people>(email = "Secret@Example.com")).value()->home->street,
            "secret street");
  EXPECT_EQ(keyed.run(mt::query<people, by_phone>("secret-555")).value().items.size(), 1);
  EXPECT_EQ(keyed.run(mt::scan<people>().filter(email.begins_with("secret"))).value().items.size(),
            1);
  EXPECT_EQ(keyed
                .run(mt::update<people>("ann")
                         .increment(attr<&Person::salary>, 1)
                         .when(email == ann.email))
                .value()
                .salary,
            987655);
  keyed.run(mt::modify<people>("ann").with([](Person& one) { one.email = "secret2"; })).value();
  EXPECT_TRUE(keyed.run(mt::create<people>(twin)));

  const auto too_large =
      keyed.run(mt::update<people>("ann").increment(attr<&Person::salary>, 2'147'000'000));
  const auto misfit = keyed.run(mt::update<people>("ann").patch(R"({"salary": "secret"})"));
  EXPECT_TRUE(fails(too_large, errc::invalid_value, "not shown"));
  EXPECT_TRUE(fails(misfit, errc::invalid_value, "field salary"));
  std::string seen =
      taken.error().message() + too_large.error().message() + misfit.error().message();
  for (const http_request& request : proxy.requests()) seen += request.body;
  for (const char* text : {"secret", "SECRET", "98765"}) EXPECT_THAT(seen, Not(HasSubstr(text)));
  EXPECT_THAT(seen, HasSubstr(R"("_request":{"S":"keyed:)"));
}

TEST_F(Encryption, AValueThatIsCopiedOrForgedDoesNotDecode) {
  const mt::client keyed = with_keys("1");
  keyed.run(mt::create<people>(ann)).value();
  keyed.run(mt::create<people>({"bo", "b", "b"})).value();
  const mt::item original = stored("P#ann", "P");
  mt::binary flipped = stored("P#bo", "P").at("phone").as_binary();
  flipped.back() ^= std::byte{1};
  for (const mt::value& forged : {original.at("phone"), stored("P#bo", "P").at("email"),
                                  mt::value("plain"), mt::value(flipped)}) {
    tamper("P#bo", "P", mt::update_expression().set(mt::path("phone"), forged));
    EXPECT_TRUE(fails(keyed.run(mt::get<people>("bo")), errc::decode_failed, "field phone"));
  }
}

TEST_F(Encryption, AMoveEncryptsAgain) {
  const mt::client keyed = with_keys("1");
  keyed.run(mt::create<people>(ann)).value();
  keyed.run(mt::move_item<people>("ann").set(attr<&Person::id>, "anna")).value();
  const Person moved =
      keyed.run(mt::get_by<people>(attr<&Person::email> = ann.email)).value().value();
  EXPECT_EQ(std::tie(moved.id, moved.phone, moved.home->street),
            std::tuple("anna", ann.phone, ann.home->street));
}

TEST_F(Encryption, AMoveByCodeThatLacksTheFieldEncryptsItAgain) {
  const mt::client keyed = with_keys("1");
  keyed.run(mt::create_table(mt::schema(staff, people))).value();
  keyed.run(mt::create<people>(ann)).value();
  keyed.run(mt::move_item<badges>("ann").set(attr<&Badge::id>, "anna")).value();
  EXPECT_EQ(keyed.run(mt::get<people>("anna")).value()->salary, ann.salary);
}

TEST_F(Encryption, RotationKeepsLookupsAndOldValues) {
  with_keys("1").run(mt::create<people>(ann)).value();
  const mt::client rotated = with_keys("12");
  EXPECT_EQ(rotated.run(mt::query<people, by_phone>(ann.phone)).value().items.at(0).email,
            ann.email);
  EXPECT_TRUE(
      fails(rotated.run(mt::create<people>({"bo", ann.email, "b"})), errc::unique_violation));
  rotated.run(mt::put<people>(ann)).value();
  EXPECT_TRUE(with_keys("2").run(mt::get<people>("ann")));
  EXPECT_TRUE(fails(with_keys("1").run(mt::scan<people>().list_undecodable()),
                    errc::key_unavailable, "22222222"));
}

TEST_F(Encryption, WithNoKeyOrAnotherKeyringNothingIsWritten) {
  with_keys("1").run(mt::create<people>(ann)).value();
  const std::vector<mt::item> before = all_stored();
  for (const mt::client& other : {db(), with_keys("1", 'x')}) {
    EXPECT_TRUE(
        fails(other.run(mt::create<people>({"bo", ann.email, "b"})), errc::key_unavailable));
    EXPECT_TRUE(fails(other.run(mt::update<people>("ann").set(attr<&Person::team>, "x")),
                      errc::key_unavailable));
    EXPECT_TRUE(fails(other.run(mt::erase<people>("ann")), errc::key_unavailable));
    EXPECT_TRUE(fails(other.start(mt::get<people>("ann")).get(), errc::key_unavailable));
  }
  EXPECT_EQ(std::get<0>(*run(mt::get<people>("ann").select(attr<&Person::team>))), "red");
  EXPECT_THAT(all_stored(), testing::UnorderedElementsAreArray(before));
}

// The two vectors of c2sp.org/XAES-256-GCM.
TEST(Xaes, GivesTheSpecificationsVectors) {
  const auto sealed = [](char fill, std::string_view context) {
    mt::detail::digest key;
    key.bytes.fill(fill);
    std::string out;
    mt::detail::xaes_seal(key, "ABCDEFGHIJKLMNOPQRSTUVWX", context, "XAES-256-GCM", out);
    return mt::detail::to_hex(out);
  };
  EXPECT_EQ(sealed(1, ""), "ce546ef63c9cc60765923609b33a9a1974e96e52daf2fcf7075e2271");
  EXPECT_EQ(sealed(3, "c2sp.org/XAES-256-GCM"),
            "986ec1832593df5443a179437fd083bf3fdb41abd740a21f71eb769d");
}

TEST(Xaes, AForkedChildHasOtherNonces) {
  const scratch_folder folder;
  const std::string path = folder.write("nonce", "");
  mt::detail::new_xaes_nonce();
  const pid_t child = fork();
  const std::string nonce = mt::detail::to_hex(mt::detail::new_xaes_nonce());
  if (child == 0) {
    std::ofstream(path) << nonce;
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  std::string childs;
  std::ifstream(path) >> childs;
  EXPECT_EQ(childs.size(), nonce.size());
  EXPECT_NE(childs, nonce);
}

}  // namespace encryption_test
