import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

test("calls become OpenTelemetry spans under the caller's", () => {
  const spans = execFileSync(process.env.TRACED_PROGRAM, { encoding: "utf8" }).split(/^\}$/m);
  const id = spans.find((span) => span.includes(": sign up")).match(/ span_id +: (\w+)/)[1];
  const [first, second] = spans.filter((span) => span.includes(": create Shop"));
  for (const span of [first, second]) {
    assert.match(span, new RegExp(`parent_span_id: ${id}`));
    for (const line of [
      "db.system.name: aws.dynamodb",
      "db.collection.name: Shop",
      ": Client",
      ": PutItem",
    ])
      assert.ok(span.includes(line), line);
  }
  assert.doesNotMatch(first, /error.type/);
  assert.match(second, /error.type: already_exists/);
});
