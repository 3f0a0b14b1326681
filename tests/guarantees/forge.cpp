#include "guarantees/forge.hpp"

#include <format>
#include <map>
#include <set>

namespace forge {

void with_forge::SetUp() {
  engine_test::SetUp();
  run(mt::create_table(
      mt::schema(forge::home, users, orgs, repos, issues, pulls, comments, stars, folders)));
  run(mt::create<users>({"ann", "Ann"}));
  run(mt::create<users>({"bo", "Bo"}));
  run(mt::create<repos>({"ann", "app"}));
}

Repo with_forge::app() { return run(mt::get<repos>("ann", "app").consistent()).value(); }

void with_forge::expect_all_kept() {
  std::map<std::string, std::vector<mt::item>> by_type;
  for (mt::item& one : all_stored()) {
    const std::string& key = one.at("pk").as_string();
    if (one.contains("_type")) {
      by_type[one.at("_type").as_string()].push_back(std::move(one));
    } else {
      EXPECT_TRUE(key.starts_with("$mt#") && !key.starts_with("$mt#work"))
          << "left over: " << mt::value(one);
    }
  }
  const auto matching = [&](const std::string& type, const mt::item& wanted) {
    std::vector<mt::item> found;
    for (mt::item& one : by_type[type]) {
      if (std::ranges::all_of(wanted,
                              [&](const auto& field) { return one[field.first] == field.second; }))
        found.push_back(one);
    }
    return found;
  };
  const auto repo_of = [](mt::item& one) {
    return mt::item{{"owner", one["owner"]}, {"repo", one["repo"]}};
  };
  const auto parent = [&](const std::string& type, const mt::item& key) {
    const std::vector<mt::item> found = matching(type, key);
    EXPECT_EQ(found.size(), 1) << "there is no " << type << " " << mt::value(key);
    return found.empty() ? mt::item() : found.front();
  };

  for (mt::item repo : by_type["Repo"]) {
    int open = 0;
    mt::decimal hours;
    std::set<mt::decimal> numbers;
    for (const char* type : {"Issue", "Pull"}) {
      for (mt::item& one : matching(type, repo_of(repo))) {
        EXPECT_TRUE(numbers.insert(one["number"].as_number()).second);
        EXPECT_LE(one["number"].as_number(), repo["last_number"].as_number());
        open += one["state"] == "open" ? 1 : 0;
        if (one.contains("hours")) hours += one["hours"].as_number();
      }
    }
    EXPECT_EQ(repo["open_issues"], open);
    EXPECT_EQ(repo["hours"], hours);
    EXPECT_EQ(repo["stars"], matching("Star", repo_of(repo)).size());
    EXPECT_EQ(repo["rank"], repo["stars"]);
  }
  for (const char* type : {"Issue", "Pull", "Star"}) {
    for (mt::item one : by_type[type]) parent("Repo", repo_of(one));
  }
  for (mt::item issue : by_type["Issue"]) {
    EXPECT_EQ(issue["author_name"], parent("User", {{"id", issue["author_id"]}})["name"]);
    EXPECT_EQ(issue["assignee_name"], issue["assignee"].is_null()
                                          ? mt::value()
                                          : parent("User", {{"id", issue["assignee"]}})["name"]);
  }
  for (mt::item comment : by_type["Comment"]) {
    mt::item key = repo_of(comment);
    key["number"] = comment["number"];
    EXPECT_EQ(comment["issue_author"], parent("Issue", key)["author_name"]);
  }
  for (mt::item folder : by_type["Folder"]) {
    const std::size_t size = matching("Folder", {{"above", folder["id"]}}).size();
    EXPECT_EQ(folder["size"], size);
    EXPECT_EQ(folder["author_sk"], std::format("{:06}", size));
    if (!folder["above"].is_null()) parent("Folder", {{"id", folder["above"]}});
  }
}

}  // namespace forge
