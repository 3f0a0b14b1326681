#pragma once

// A code host, whose entities have every kind of relationship.

#include "support/engine.hpp"

namespace forge {

struct User {
  std::string id, name;
  std::optional<std::string> handle;
  bool deleted = false;
};

struct Org {
  std::string id, handle;
};

struct Repo {
  std::string owner, repo, about;
  int last_number = 0;
  int open_issues = 0;
  mt::decimal hours;
  int stars = 0;
  int revision = 0;
};

struct Issue {
  std::string owner, repo;
  int number = 0;
  std::string author_id;
  std::string state = "open";
  mt::decimal hours;
  std::optional<std::string> assignee;
  std::string author_name;
  std::optional<std::string> assignee_name;
};

struct Pull {
  std::string owner, repo, id;
  int number = 0;
};

struct Comment {
  std::string owner, repo;
  int number = 0;
  std::string id, issue_author;
};

struct Star {
  std::string owner, repo, user;
};

struct Folder {
  std::string id;
  std::optional<std::string> above;
  int size = 0;
};

inline constexpr auto by_author = mt::global_index("by_author", "author_pk", "author_sk");
inline constexpr auto others = mt::global_index("others", "other_pk", "other_sk").keys_only();
inline constexpr auto ranks = mt::global_index("ranks", "rank_pk", mt::number_key("rank"));
inline constexpr auto home =
    mt::table("Forge", "pk", "sk").index(by_author).index(others).index(ranks);

inline constexpr auto users =
    mt::entity<User>(home, "User")
        .key("USER#{id}", "USER")
        .unique("handle", {.name_space = "handles"}, [] { return attr<&User::deleted> == false; });
inline constexpr auto orgs =
    mt::entity<Org>(home, "Org").key("ORG#{id}", "ORG").unique("handle", {.name_space = "handles"});
inline constexpr auto repos =
    mt::entity<Repo>(home, "Repo")
        .key("REPO#{owner}#{repo}", "REPO")
        .key(ranks, "REPOS", "{stars}")
        .revision("revision")
        .count("open_issues", "Issue.repo", [] { return attr<&Issue::state> == "open"; })
        .sum("hours", "Issue.repo.hours")
        .count("stars", "Star.repo");
inline constexpr auto issues =
    mt::entity<Issue>(home, "Issue")
        .key("REPO#{owner}#{repo}", "ISSUE#{number:06}")
        .key(by_author, "AUTHOR#{author_id}", "{state}#{number:06}")
        .key(others, "ASSIGNEE#{assignee}", "ISSUE")
        .link("repo", {.to = "Repo", .by = {"repo", "owner"}, .on_delete = mt::on_delete::cascade})
        .link("author", {.to = "User", .by = {"author_id"}})
        .link("assignee", {.to = "User", .by = {"assignee"}, .on_delete = mt::on_delete::clear})
        .sequence("number", "repo.last_number")
        .copy("author_name", "author.name")
        .copy("assignee_name", "assignee.name");
inline constexpr auto pulls =
    mt::entity<Pull>(home, "Pull")
        .key("PULL#{id}", "PULL")
        .key(others, "PULLS#{owner}#{repo}", "{number:06}")
        .link("repo", {.to = "Repo", .by = {"owner", "repo"}, .on_delete = mt::on_delete::cascade})
        .sequence("number", "repo.last_number");
inline constexpr auto comments = mt::entity<Comment>(home, "Comment")
                                     .key("THREAD#{owner}#{repo}#{number:06}", "COMMENT#{id}")
                                     .link("issue", {.to = "Issue",
                                                     .by = {"owner", "repo", "number"},
                                                     .on_delete = mt::on_delete::cascade})
                                     .copy("issue_author", "issue.author_name");
inline constexpr auto stars =
    mt::entity<Star>(home, "Star")
        .key("REPO#{owner}#{repo}", "STAR#{user}")
        .link("repo", {.to = "Repo", .by = {"owner", "repo"}, .on_delete = mt::on_delete::cascade})
        .link("user", {.to = "User", .by = {"user"}, .on_delete = mt::on_delete::keep});
inline constexpr auto folders =
    mt::entity<Folder>(home, "Folder")
        .key("FOLDER#{id}", "FOLDER")
        .key(by_author, "FOLDERS", "{size:06}")
        .key(others, "IN#{above}", "{id}")
        .link("above", {.to = "Folder", .by = {"above"}, .on_delete = mt::on_delete::cascade})
        .count("size", "Folder.above");

/// A table that has the schema, the users ann and bo, and the repository ann/app.
class with_forge : public engine_test {
 protected:
  with_forge() : engine_test(forge::home) {}
  void SetUp() override;

  Repo app();
  /// Works out every count, copy and link from the stored items, and compares. No work may be left.
  void expect_all_kept();
};

}  // namespace forge
