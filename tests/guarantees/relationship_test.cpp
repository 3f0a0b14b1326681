// Guarantee 17, case by case.

#include "guarantees/forge.hpp"

namespace forge {
namespace {

using Links = with_forge;
using Counts = with_forge;
using Sequences = with_forge;
using Copies = with_forge;
using ByQuery = with_forge;
using SharedNames = with_forge;

Issue issue_by(std::string author, int hours = 0) {
  return {.owner = "ann", .repo = "app", .author_id = std::move(author), .hours = hours};
}

TEST_F(Links, RefuseAChildWhoseParentIsMissing) {
  EXPECT_TRUE(fails(attempt(mt::create<stars>({"ann", "lost", "bo"})), errc::parent_missing,
                    "field repo: there is no Repo"));
  EXPECT_TRUE(
      fails(attempt(mt::put<stars>({"ann", "app", "cy"})), errc::parent_missing, "field user"));
  EXPECT_TRUE(
      fails(attempt(mt::create<issues>(issue_by("cy"))), errc::parent_missing, "field author"));
  run(mt::create<issues>(issue_by("ann")));
  EXPECT_TRUE(fails(attempt(mt::update<issues>("ann", "app", 1).set(attr<&Issue::assignee>, "cy")),
                    errc::parent_missing, "field assignee"));
  EXPECT_EQ(app().last_number, 1);
  expect_all_kept();
}

TEST_F(Links, FollowTheirRuleWhenTheParentIsErased) {
  Issue assigned = issue_by("ann");
  assigned.assignee = "bo";
  run(mt::create<issues>(assigned));
  run(mt::create<comments>({"ann", "app", 1, "c"}));
  run(mt::create<stars>({"ann", "app", "bo"}));

  EXPECT_TRUE(fails(attempt(mt::erase<users>("ann")), errc::has_children, "the author of 1 Issue"));
  run(mt::erase<users>("bo"));
  const Issue cleared = run(mt::get<issues>("ann", "app", 1)).value();
  EXPECT_EQ(cleared.assignee, std::nullopt);
  EXPECT_EQ(cleared.assignee_name, std::nullopt);
  EXPECT_EQ(app().stars, 1) << "a star keeps its user";

  EXPECT_EQ(run(mt::erase<repos>("ann", "app").return_old()).value().stars, 1);
  EXPECT_EQ(run(mt::scan<issues, comments, stars>().count()), 0);
  run(mt::erase<users>("ann"));
  expect_all_kept();
}

TEST_F(Links, HideAParentAtOnceAndFinishItsCascadeLater) {
  run(mt::create_all<issues>(std::vector(30, issue_by("ann"))));
  run(mt::create<comments>({"ann", "app", 30, "c"}));
  mt::client_options lazy = options();
  lazy.endpoint = db().endpoint();
  lazy.max_fan_out = 3;
  const mt::client other = mt::client::connect(lazy).value();
  mt::usage spent;
  other.run(mt::erase<repos>("ann", "app"), spent).value();
  EXPECT_EQ(spent.unsettled, 1);

  EXPECT_EQ(run(mt::get<repos>("ann", "app")), std::nullopt);
  EXPECT_EQ(run(mt::scan<repos>().count()), 0);
  EXPECT_EQ(run(mt::query<repos, ranks>().count()), 0);
  EXPECT_EQ(run(mt::collection<repos, issues>("ann", "app")).items.size(), 27);
  EXPECT_TRUE(fails(attempt(mt::create<stars>({"ann", "app", "bo"})), errc::parent_missing));
  EXPECT_TRUE(fails(attempt(mt::update<repos>("ann", "app").set(attr<&Repo::about>, "x")),
                    errc::not_found));
  EXPECT_TRUE(fails(other.run(mt::create<repos>({"ann", "app"})), errc::has_children, "settle"));

  EXPECT_EQ(run(mt::settle(home)), 1);
  EXPECT_EQ(run(mt::scan<issues, comments>().count()), 0);
  EXPECT_EQ(run(mt::create<repos>({"ann", "app"})).open_issues, 0);
  expect_all_kept();
}

TEST_F(Links, CascadeThroughAnyDepthAndThroughACycle) {
  std::vector<Folder> chain{{"0"}};
  for (int i = 1; i < 60; ++i) chain.push_back({std::to_string(i), std::to_string(i - 1)});
  run(mt::create_all<folders>(chain));
  run(mt::update<folders>("0").set(attr<&Folder::above>, "59"));
  EXPECT_EQ(run(mt::create<folders>({"own", "own"})).size, 1);
  expect_all_kept();
  run(mt::erase<folders>("30"));
  run(mt::erase<folders>("own"));
  EXPECT_EQ(run(mt::scan<folders>().count()), 0);
  expect_all_kept();
}

TEST_F(Links, HoldWithinOneTransaction) {
  const auto [repo, first, second, comment] = run(mt::transaction(
      mt::create<repos>({"bo", "new"}), mt::create<issues>({"bo", "new", 0, "bo"}),
      mt::create<issues>({"bo", "new", 0, "ann"}), mt::create<stars>({"bo", "new", "ann"})));
  EXPECT_EQ(repo.open_issues, 2);
  EXPECT_EQ(first.number, 1);
  EXPECT_EQ(second.number, 2);
  EXPECT_EQ(second.author_name, "Ann");

  EXPECT_TRUE(fails(attempt(mt::transaction(mt::erase<repos>("ann", "app"),
                                            mt::create<stars>({"ann", "app", "bo"}))),
                    errc::parent_missing));
  run(mt::transaction(mt::update<repos>("ann", "app").set(attr<&Repo::about>, "x"),
                      mt::check<users>("bo"), mt::create<issues>(issue_by("bo"))));
  run(mt::transaction(mt::erase<users>("ann"), mt::erase<issues>("bo", "new", 2)));
  EXPECT_EQ(app().about, "x");
  expect_all_kept();
}

TEST_F(Links, KeepAParentWithChildrenInItsPlace) {
  run(mt::create<stars>({"ann", "app", "bo"}));
  const auto rename = mt::move_item<repos>("ann", "app").set(attr<&Repo::repo>, "next");
  EXPECT_TRUE(fails(attempt(rename), errc::has_children, "cannot be moved"));
  run(mt::erase<stars>("ann", "app", "bo"));
  EXPECT_EQ(run(rename).repo, "next");
  expect_all_kept();
}

TEST_F(Links, AreRefusedByATableThatHasNoRecordOfThem) {
  run(mt::delete_table(home));
  run(mt::create_table(home));
  EXPECT_TRUE(fails(attempt(mt::create<folders>({"a"})), errc::schema_outdated, "migrate up"));
  EXPECT_TRUE(
      fails(attempt(mt::put_all<stars>({{"ann", "app", "bo"}})), errc::incomplete, "migrate up"));
}

TEST_F(Links, GiveEachItemWithItsParent) {
  Issue assigned = issue_by("ann");
  assigned.assignee = "bo";
  run(mt::create_all<issues>({assigned, issue_by("bo"), assigned}));
  const auto read = mt::query<issues>("ann", "app").with_parent<users>("assignee");
  const auto page = run(read.reverse());
  ASSERT_EQ(page.items.size(), 3);
  EXPECT_EQ(page.items[0].child.number, 3);
  EXPECT_EQ(page.items[0].parent.value().name, "Bo");
  EXPECT_FALSE(page.items[1].parent);
  EXPECT_EQ(used.requests, 2);
  EXPECT_EQ(used.items_read, 4);

  strings names;
  for (const auto& [issue, author] : db().items(
           mt::query<issues>("ann", "app").with_parent<users>("author").parameter("Limit", "2")))
    names.push_back(author.value().name);
  EXPECT_THAT(names, ElementsAre("Ann", "Bo", "Ann"));
  EXPECT_TRUE(fails(attempt(mt::scan<issues>().with_parent<users>("repo")), errc::invalid_command,
                    "no link 'repo' to User"));
}

TEST_F(Counts, TakeOneRequestAndNeverGoBelowZero) {
  run(mt::create<stars>({"ann", "app", "bo"}));
  EXPECT_EQ(used.requests, 1);
  EXPECT_TRUE(fails(attempt(mt::create<stars>({"ann", "app", "bo"})), errc::already_exists));
  run(mt::put<stars>({"ann", "app", "bo"}));
  EXPECT_EQ(run(mt::query<repos, ranks>().at_least(1)).items.at(0).stars, 1);
  for (int i = 0; i < 2; ++i) run(mt::erase<stars>("ann", "app", "bo"));
  EXPECT_EQ(app().stars, 0);
  EXPECT_EQ(app().revision, 1);
}

TEST_F(Counts, FollowTheirConditionAndTheirField) {
  run(mt::create_all<issues>({issue_by("ann", 2), issue_by("bo", 3)}));
  run(mt::update<issues>("ann", "app", 1).set(attr<&Issue::state>, "closed"));
  run(mt::update<issues>("ann", "app", 2).increment(attr<&Issue::hours>, mt::decimal("0.1")));
  EXPECT_EQ(app().open_issues, 1);
  EXPECT_EQ(app().hours, mt::decimal("5.1"));
  run(mt::update<repos>("ann", "app").set(attr<&Repo::about>, "plain"));
  EXPECT_EQ(used.requests, 1);
  EXPECT_TRUE(fails(attempt(mt::update<repos>("ann", "app").increment(attr<&Repo::stars>)),
                    errc::invalid_command, "the library keeps"));
}

TEST_F(Counts, OutliveAWriteOfAParentThatWasReadEarlier) {
  Repo stale = app();
  run(mt::create<issues>(issue_by("ann", 4)));
  stale.stars = 99;
  stale = run(mt::put<repos>(stale));
  EXPECT_EQ(stale.open_issues, 1);
  run(mt::create<stars>({"ann", "app", "bo"}));
  stale.last_number = 0;
  run(mt::replace<repos>(stale));
  run(mt::modify<repos>("ann", "app").with([](Repo& repo) { repo.hours = 0; }));
  EXPECT_EQ(app().last_number, 1);
  expect_all_kept();
}

TEST_F(Counts, TakeOneActionForAllTheChildrenOfATransaction) {
  std::vector<Folder> inside;
  inside.reserve(20);
  for (int i = 0; i < 20; ++i) inside.push_back({std::to_string(i), "top"});
  run(mt::create<folders>({"top"}));
  run(mt::create_all<folders>(inside));
  EXPECT_EQ(used.requests, 2) << "the count is in a string key, so the parent is read";
  EXPECT_EQ(run(mt::query<folders, by_author>().at_least(1)).items.at(0).size, 20);

  inside[3].above = "lost";
  const auto failure = attempt(mt::put_all<folders>(inside)).error();
  ASSERT_EQ(failure.unfinished().size(), 1);
  EXPECT_EQ(failure.unfinished()[0].index, 3);
  expect_all_kept();
}

TEST_F(Sequences, AreSharedAndHaveNoGaps) {
  EXPECT_EQ(run(mt::create<issues>(issue_by("ann"))).number, 1);
  EXPECT_EQ(run(mt::create<pulls>({"ann", "app", "p"})).number, 2);
  EXPECT_TRUE(fails(attempt(mt::create<pulls>({"ann", "app", "p"})), errc::already_exists));
  EXPECT_EQ(run(mt::put<pulls>({"ann", "app", "p"})).number, 2);
  const auto made = run(mt::put_all<issues>({issue_by("ann"), issue_by("bo")}).return_stored());
  EXPECT_THAT(each(made, &Issue::number), ElementsAre(3, 4));

  const auto once = mt::create<issues>(issue_by("bo")).idempotency_key("k");
  EXPECT_EQ(run(once).number, 5);
  EXPECT_EQ(run(once).number, 5);
  EXPECT_EQ(app().last_number, 5);
}

TEST_F(Sequences, NeverGiveANumberTwice) {
  run(mt::create<pulls>({"ann", "app", "p", 7}));
  EXPECT_TRUE(fails(attempt(mt::create<issues>({"ann", "app", 7, "ann"})), errc::already_exists,
                    "has passed 7"));
  EXPECT_EQ(run(mt::create<issues>(issue_by("ann"))).number, 8);
  run(mt::create<repos>({"ann", "other"}));
  EXPECT_EQ(run(mt::update<pulls>("p").set(attr<&Pull::repo>, "other")).number, 1);
  expect_all_kept();

  tamper("REPO#ann#app", "REPO",
         mt::update_expression()
             .set(mt::path("last_number"), 7)
             .remove(mt::path("_mt#last#last_number")));
  EXPECT_TRUE(
      fails(attempt(mt::put<issues>(issue_by("bo"))), errc::already_exists, "audit --repair"));
}

TEST_F(Copies, FollowTheirSourceThroughAChain) {
  Issue given = issue_by("ann");
  given.author_name = "Somebody";
  const Issue stale = run(mt::create<issues>(given));
  EXPECT_EQ(stale.author_name, "Ann");
  run(mt::create<comments>({"ann", "app", 1, "c"}));
  run(mt::update<users>("ann").set(attr<&User::name>, "Anna"));
  EXPECT_EQ(used.unsettled, 0);
  EXPECT_EQ(run(mt::get<comments>("ann", "app", 1, "c")).value().issue_author, "Anna");
  EXPECT_EQ(run(mt::put<issues>(stale)).author_name, "Anna");
  EXPECT_EQ(run(mt::update<issues>("ann", "app", 1).set(attr<&Issue::author_id>, "bo")).author_name,
            "Bo");
  expect_all_kept();

  run(mt::put<users>({"ann", "Nobody's author"}));
  EXPECT_EQ(used.requests, 2) << "with no children, there is nothing to note";
}

TEST_F(Copies, TakeASourceThatTheSameTransactionChanges) {
  const Issue read = run(mt::create<issues>(issue_by("ann")));
  const auto results = run(mt::transaction(mt::update<users>("ann").set(attr<&User::name>, "Anna"),
                                           mt::replace<issues>(read)));
  EXPECT_EQ(std::get<1>(results).author_name, "Anna");
  expect_all_kept();
}

TEST_F(Copies, AreFinishedByARepeatOfTheWrite) {
  run(mt::create_all<issues>(std::vector(3, issue_by("ann"))));
  mt::client_options lazy = options();
  lazy.endpoint = db().endpoint();
  lazy.max_fan_out = 1;
  const auto rename = mt::update<users>("ann").set(attr<&User::name>, "Anna");
  mt::client::connect(lazy).value().run(rename).value();
  run(rename);
  expect_all_kept();
}

TEST_F(ByQuery, UpdatesEachMatchOnceAndKeepsTheCounts) {
  run(mt::create_all<issues>(std::vector(40, issue_by("ann", 1))));
  const auto high = mt::query<issues>("ann", "app").filter(attr<&Issue::number> > 10);
  EXPECT_EQ(run(mt::update_all(high).set(attr<&Issue::state>, "closed")), 30);
  EXPECT_EQ(app().open_issues, 10);

  const auto by_ann = mt::query<issues, by_author>("ann");
  EXPECT_EQ(run(mt::update_all(by_ann)
                    .set(attr<&Issue::state>, "waiting")
                    .increment(attr<&Issue::hours>)),
            40);
  EXPECT_EQ(app().hours, 80);
  EXPECT_EQ(run(mt::erase_all(by_ann.limit(5))), 5);
  EXPECT_EQ(run(mt::erase_all(mt::scan<issues>().filter(attr<&Issue::number> <= 20))), 15);
  EXPECT_EQ(run(mt::erase_all(mt::scan<issues>().filter(attr<&Issue::number> <= 20))), 0);
  EXPECT_EQ(app().hours, 40);
  expect_all_kept();
}

TEST_F(SharedNames, BelongToOneItemOfAnyEntityWhileItsConditionHolds) {
  run(mt::update<users>("ann").set(attr<&User::handle>, "acme"));
  EXPECT_TRUE(fails(attempt(mt::create<orgs>({"o", "acme"})), errc::unique_violation));
  run(mt::update<users>("ann").set(attr<&User::deleted>, true));
  run(mt::create<orgs>({"o", "acme"}));
  EXPECT_EQ(run(mt::get_by<users>(attr<&User::handle> = "acme")), std::nullopt);
  EXPECT_EQ(run(mt::get_by<orgs>(attr<&Org::handle> = "acme")).value().id, "o");
  EXPECT_TRUE(fails(attempt(mt::update<users>("ann").set(attr<&User::deleted>, false)),
                    errc::unique_violation));
  run(mt::erase<users>("ann"));
  EXPECT_TRUE(fails(attempt(mt::create<users>({"cy", "Cy", "acme"})), errc::unique_violation));
}

}  // namespace
}  // namespace forge
