#pragma once

// The whole library, apart from the Asio adapter and the toolkit, which have headers of their own.

// IWYU pragma: begin_exports
// First, so that the error for a broken rule is not buried under a chain of includes.
#include "monotable/detail/schema/rule.hpp"

#include "monotable/bulk.hpp"
#include "monotable/changes.hpp"
#include "monotable/client.hpp"
#include "monotable/dynamodb_json.hpp"
#include "monotable/entity.hpp"
#include "monotable/from_value.hpp"
#include "monotable/get.hpp"
#include "monotable/group.hpp"
#include "monotable/json.hpp"
#include "monotable/pattern.hpp"
#include "monotable/query.hpp"
#include "monotable/schema.hpp"
#include "monotable/strong_id.hpp"
#include "monotable/untyped.hpp"
#include "monotable/update.hpp"
#include "monotable/version.hpp"
#include "monotable/write.hpp"
// IWYU pragma: end_exports
