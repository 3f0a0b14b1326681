#include "support/checks.hpp"

namespace {

using mt::path;

template <class Expression>
std::string text_of(const Expression& expression) {
  mt::placeholders out;
  return expression.render(out);
}

// The first three results are the ones that dynamodb-datamodel documents.

TEST(Expression, NumbersAnUpdatesPlaceholdersInOrderOfUse) {
  mt::placeholders out;
  const auto changes = mt::update_expression()
                           .set(path("name"), "new name")
                           .remove(path("nickName"))
                           .increment(path("revision"), 2);
  EXPECT_EQ(changes.render(out), "SET #n0 = :v0, #n2 = #n2 + :v1 REMOVE #n1");
  EXPECT_THAT(out.names(), ElementsAre("name", "nickName", "revision"));
  EXPECT_EQ(out.values().at(1).literal(), 2);
}

TEST(Expression, RendersAKeyCondition) {
  EXPECT_EQ(text_of(mt::key_condition(path("P") == "p" && between(path("S"), "a", "b"))),
            "#n0 = :v0 AND #n1 BETWEEN :v1 AND :v2");
}

TEST(Expression, RendersNestedConditions) {
  const path interests("interests");
  const auto test =
      path("age") > 21 || (path("region") == "US" && size(interests) > 10 &&
                           (contains(interests, "nodejs") || contains(interests, "dynamodb") ||
                            contains(interests, "serverless")));
  EXPECT_EQ(text_of(test),
            "(#n0 > :v0 OR (#n1 = :v1 AND size(#n2) > :v2 AND (contains(#n2, :v3) OR contains(#n2, "
            ":v4) OR contains(#n2, :v5))))");
}

TEST(Expression, KeepsEachNameOneStep) {
  mt::placeholders out;
  EXPECT_EQ((path("a")["b.c[1]"][2] != path("a")).render(out), "#n0.#n1[2] <> #n0");
  EXPECT_THAT(out.names(), ElementsAre("a", "b.c[1]"));
}

TEST(Expression, NeverDoublesParentheses) {
  const auto custom = [](const char* text) {
    return mt::condition::custom([text](mt::placeholders&) { return text; });
  };
  EXPECT_EQ(text_of(custom("(a OR b)")), "(a OR b)");
  EXPECT_EQ(text_of(!custom("(a) OR (b)")), "(NOT ((a) OR (b)))");
}

TEST(Expression, DropsOverlappingPathsFromAProjection) {
  mt::placeholders out;
  EXPECT_EQ(mt::render_projection({path("a")["b"], path("c"), path("a"), path("c")}, out),
            "#n0, #n1");
  EXPECT_THAT(out.names(), ElementsAre("c", "a"));
}

TEST(Expression, RefusesAKeyConditionThatDynamoDbWould) {
  for (const mt::condition& test :
       {path("a") != 1, path("a") == 1 || path("b") == 2, path("a")["b"] == 1, mt::condition()}) {
    EXPECT_TRUE(
        fails(thrown_by([&] { return text_of(mt::key_condition(test)); }), errc::invalid_command));
  }
}

}  // namespace
