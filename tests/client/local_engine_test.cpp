#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "transport/aws_settings.hpp"

namespace {

using namespace std::chrono_literals;

struct LocalEngine : scratch_test {
  /// An engine that writes its process id to a file first.
  std::string telling_engine() {
    return write("engine", "#!/bin/sh\necho $$ > '" + (folder / "pid").string() +
                               "'\nexec '" MONOTABLE_ENGINE_PATH "' \"$@\"\n");
  }
  bool engine_runs() {
    return kill(std::stoi(mt::detail::read_file(folder / "pid").value()), 0) == 0;
  }
};

TEST_F(LocalEngine, InMemoryEachClientHasAFreshDatabase) {
  const auto first = mt::client::local().value();
  first.run(mt::create_table(shop_schema)).value();
  EXPECT_TRUE(
      fails(mt::client::local().value().run(mt::get<customers>("c1")), errc::table_not_found));
}

TEST_F(LocalEngine, AFileKeepsItsItems) {
  const std::string file = folder / "-my $(shop) 'é'.db";
  for (const int number : {1, 2}) {
    const auto db = mt::client::local(file).value();
    db.run(mt::create_table(shop_schema)).value();
    db.run(mt::create<lines>(line(number))).value();
    EXPECT_EQ(db.run(mt::scan<lines>().count()).value(), number);
  }
  EXPECT_TRUE(std::filesystem::exists(file));
}

TEST_F(LocalEngine, IgnoresHowAwsIsSetUp) {
  set("AWS_PROFILE", "missing");
  set("AWS_USE_FIPS_ENDPOINT", "true");
  set("http_proxy", "http://127.0.0.1:9");
  EXPECT_TRUE(mt::client::local().value().run(mt::create_table(shop)));
}

TEST_F(LocalEngine, OutlivesTheThreadThatStartedItButNotItsClient) {
  std::optional<mt::client> db;
  std::thread([&] { db = mt::client::local({}, {.engine = telling_engine()}).value(); }).join();
  EXPECT_TRUE(db->run(mt::create_table(shop)));
  db.reset();
  EXPECT_FALSE(engine_runs());
}

TEST_F(LocalEngine, StopsWhenItsParentIsKilled) {
  const std::string engine = telling_engine();
  const pid_t parent = fork();
  if (parent == 0) {
    const auto db = mt::client::local({}, {.engine = engine});
    std::raise(db ? SIGKILL : SIGTERM);
  }
  int status = 0;
  waitpid(parent, &status, 0);
  ASSERT_EQ(WTERMSIG(status), SIGKILL);
  for (int i = 0; i < 1000 && engine_runs(); ++i) std::this_thread::sleep_for(10ms);
  EXPECT_FALSE(engine_runs());
}

TEST_F(LocalEngine, SaysWhyItCannotStart) {
  EXPECT_TRUE(
      fails(mt::client::local(folder / "no" / "such.db"), errc::engine_unavailable, "such.db"));
  const std::string text_file = write("notes.txt", std::string(2000, 'x'));
  EXPECT_TRUE(fails(mt::client::local(text_file), errc::engine_unavailable, "notes.txt"));
  EXPECT_EQ(mt::detail::read_file(text_file), std::string(2000, 'x'));
  set("PATH", folder);
  EXPECT_TRUE(fails(mt::detail::start_local({}, {}, ""), errc::engine_unavailable, "install npm"));
  write("dynoxide", "#!/bin/sh\necho from the path\n");
  EXPECT_TRUE(fails(mt::client::local(), errc::engine_unavailable, "from the path"));
  set("MONOTABLE_ENGINE", folder / "missing");
  EXPECT_TRUE(fails(mt::client::local(), errc::engine_unavailable, "missing is not a program"));
}

}  // namespace
