#include "toolkit/operate/live_table/stack_owner.hpp"

#include "operation/retry_policy.hpp"

namespace monotable::toolkit::operate {

namespace {

/// The name of the stack that owns the table, or empty. The reply lists a stack's first 100
/// resources, so the table may not be among them. One with its name does not count if it has been
/// deleted, or is not a table.
std::string owning_stack(std::string_view xml, std::string_view table_name) {
  const std::string mention = concat("<PhysicalResourceId>", table_name, "<");
  const std::size_t named = xml.find(mention);
  const std::size_t start = named == std::string_view::npos ? named : xml.rfind("<member>", named);
  if (start == std::string_view::npos) return xml_text(xml, "StackName");
  const std::string_view resource = xml.substr(start);
  const std::string status = xml_text(resource, "ResourceStatus");
  if (status != "DELETE_SKIPPED" && status != "DELETE_COMPLETE" &&
      xml_text(resource, "ResourceType").starts_with("AWS::DynamoDB::"))
    return xml_text(resource, "StackName");
  const std::string_view rest = xml.substr(named + 1);
  return rest.contains(mention) ? owning_stack(rest, table_name) : "";
}

/// Whether an emulator has the table. Those put it in an account of zeros, or outside AWS's
/// partitions. The ARN shows that even where a tunnel or a proxy hides the server's host.
bool is_emulated(std::string_view table_arn) {
  return table_arn.contains(":000000000000:table/") ||
         (!table_arn.empty() && !table_arn.starts_with("arn:aws"));
}

}  // namespace

task<> check_no_stack_owns(session& call, json_node described) {
  const std::string table_name(described["TableName"].text());
  // A table's name has nothing that a form would escape.
  const std::string form =
      "Action=DescribeStackResources&Version=2010-05-15&PhysicalResourceId=" + table_name;
  std::string obstacle;
  for (int retry = 0; retry < call.settings.max_attempts; ++retry) {
    const auto delay =
        retry == 0 ? std::chrono::milliseconds() : backoff(call.world, transient_base, retry);
    const reply answer = co_await call.post("DescribeStackResources", form, delay);
    if (answer.failure) {
      if (answer.failure->code() == errc::cancelled) fail(*answer.failure);
      obstacle = answer.failure->cause();
      continue;
    }
    if (const std::string stack = owning_stack(*answer.body, table_name); !stack.empty()) {
      fail(errc::rejected,
           concat("nothing was changed: the CloudFormation stack ", stack, " owns the table ",
                  table_name,
                  " and would drift.\nDeploy the output of `monotable generate cloudformation` to "
                  "the stack instead, with one index added or deleted each time."));
    }
    // A name that no stack has is a ValidationError.
    obstacle = xml_text(*answer.body, "Code");
    const bool lists_resources = answer.status == 200 && answer.body->contains("<StackResources");
    if (lists_resources || obstacle == "ValidationError") co_return;
    if (!obstacle.empty()) continue;
    // An emulator that does not know the question has no stacks.
    if (answer.status < 500 && is_emulated(described["TableArn"].text())) co_return;
    obstacle = concat("the reply, with HTTP status ", std::to_string(answer.status),
                      ", is not CloudFormation's");
  }
  fail(errc::rejected,
       concat("nothing was changed, as CloudFormation did not say whether a stack owns the table: ",
              obstacle,
              "\nAllow cloudformation:DescribeStackResources and check "
              "AWS_ENDPOINT_URL_CLOUDFORMATION, or give --ignore-stack."));
}

}  // namespace monotable::toolkit::operate
