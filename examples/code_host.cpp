// A code host in the manner of GitHub. Its counts, numbers, copied names and deletes are declared
// with the entities, and none of the code below them keeps any of that by hand.

#include <cstdint>
#include <iostream>
#include <monotable/monotable.hpp>

namespace mt = monotable;
using mt::attr;

enum class State : std::uint8_t { open, closed };

struct User {
  std::string id, handle, name;
  bool deleted = false;
};

struct Org {
  std::string id, handle;
};

struct Repo {
  std::string owner, repo;
  int last_number = 0;
  int open_issues = 0;
  int stars = 0;
};

struct Issue {
  std::string owner, repo, title, author_id;
  int number = 0;
  State state = State::open;
  std::string author_name{};
};

struct Pull {
  std::string owner, repo, title;
  int number = 0;
};

struct Comment {
  std::string owner, repo;
  int number = 0;
  std::string text;
  std::string id{};
};

struct Star {
  std::string owner, repo, user_id;
};

constexpr auto by_user = mt::global_index("by_user", "user_pk", "user_sk");
constexpr auto by_stars = mt::global_index("by_stars", "owner", mt::number_key("stars"));
constexpr auto hub = mt::table("Hub", "pk", "sk").index(by_user).index(by_stars);

// A user and an organisation cannot have one handle, and a deleted user's is free again.
constexpr auto users =
    mt::entity<User>(hub, "User")
        .key("USER#{id}", "USER")
        .unique("handle", {.name_space = "handles"}, [] { return attr<&User::deleted> == false; });
constexpr auto orgs =
    mt::entity<Org>(hub, "Org").key("ORG#{id}", "ORG").unique("handle", {.name_space = "handles"});

constexpr auto repos =
    mt::entity<Repo>(hub, "Repo")
        .key("REPO#{owner}#{repo}", "REPO")
        .count("open_issues", "Issue.repo", [] { return attr<&Issue::state> == State::open; })
        .count("stars", "Star.repo");

// Issues and pull requests take their numbers from one sequence.
constexpr auto issues =
    mt::entity<Issue>(hub, "Issue")
        .key("REPO#{owner}#{repo}", "ISSUE#{number:08}")
        .key(by_user, "USER#{author_id}", "ISSUE#{owner}#{repo}")
        .link("repo", {.to = "Repo", .by = {"owner", "repo"}, .on_delete = mt::on_delete::cascade})
        .link("author", {.to = "User", .by = {"author_id"}, .on_delete = mt::on_delete::refuse})
        .sequence("number", "repo.last_number")
        .copy("author_name", "author.name");
constexpr auto pulls =
    mt::entity<Pull>(hub, "Pull")
        .key("REPO#{owner}#{repo}", "PULL#{number:08}")
        .link("repo", {.to = "Repo", .by = {"owner", "repo"}, .on_delete = mt::on_delete::cascade})
        .sequence("number", "repo.last_number");

constexpr auto comments = mt::entity<Comment>(hub, "Comment")
                              .key("ISSUE#{owner}#{repo}#{number:08}", "COMMENT#{id}")
                              .generate("id", mt::id_kind::ulid)
                              .link("issue", {.to = "Issue",
                                              .by = {"owner", "repo", "number"},
                                              .on_delete = mt::on_delete::cascade});
constexpr auto stars =
    mt::entity<Star>(hub, "Star")
        .key("REPO#{owner}#{repo}", "STAR#{user_id}")
        .key(by_user, "USER#{user_id}", "STAR#{owner}#{repo}")
        .link("repo", {.to = "Repo", .by = {"owner", "repo"}, .on_delete = mt::on_delete::cascade})
        .link("user", {.to = "User", .by = {"user_id"}, .on_delete = mt::on_delete::cascade});

constexpr auto schema = mt::schema(hub, users, orgs, repos, issues, pulls, comments, stars);

int main() try {
  const auto db = mt::client::local().value();
  db.run(mt::create_table(schema)).value();
  db.run(mt::create_all<users>({{"u1", "ann", "Ann"}, {"u2", "bo", "Bo"}})).value();
  std::cout << "An organisation called ann: "
            << to_string(db.run(mt::create<orgs>({"o1", "ann"})).error().code()) << '\n';

  db.run(mt::create_all<repos>({{"ann", "app"}, {"ann", "site"}})).value();
  const Issue crash = db.run(mt::create<issues>({"ann", "app", "It crashes", "u2"})).value();
  const Pull fix = db.run(mt::create<pulls>({"ann", "app", "Do not crash"})).value();
  db.run(mt::create<issues>({"ann", "app", "It is slow", "u2"})).value();
  db.run(mt::create<comments>({"ann", "app", crash.number, "See the pull request"})).value();
  db.run(mt::update<issues>("ann", "app", crash.number).set(attr<&Issue::state>, State::closed))
      .value();
  std::cout << "Issue " << crash.number << " was fixed by pull request " << fix.number << '\n';

  // Starring twice counts once, and so does unstarring twice.
  for (const char* user : {"u1", "u2", "u2"}) db.run(mt::put<stars>({"ann", "app", user})).value();
  for (int i = 0; i < 2; ++i) db.run(mt::erase<stars>("ann", "app", "u1")).value();
  for (const Repo& repo : db.items(mt::query<repos, by_stars>("ann").reverse()))
    std::cout << repo.repo << ": " << repo.stars << " stars, " << repo.open_issues << " open\n";

  db.run(mt::update<users>("u2").set(attr<&User::name>, "Bo Li")).value();
  for (const auto& [issue, author] :
       db.items(mt::query<issues>("ann", "app").with_parent<users>("author"))) {
    if (author)
      std::cout << '#' << issue.number << " by " << issue.author_name << " (" << author->handle
                << ")\n";
  }
  std::cout << "Erasing an author: " << to_string(db.run(mt::erase<users>("u2")).error().code())
            << '\n';

  db.run(mt::erase<repos>("ann", "app")).value();
  std::cout << "Left of the repository: "
            << db.run(mt::scan<issues, pulls, comments, stars>().count()).value() << " items\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
