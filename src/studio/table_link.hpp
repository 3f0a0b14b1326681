#pragma once

#include <nlohmann/json.hpp>

#include <memory>
#include <stop_token>

#include "monotable/detail/transport/runtime.hpp"
#include "toolkit/operate/live_table/perform.hpp"
#include "toolkit/schema/file/schema_file.hpp"
#include "versions/schema_record.hpp"

namespace monotable::studio {

using namespace toolkit;

/// What the page and the server say to each other.
using message = nlohmann::ordered_json;

/// A member of the page's request that is text. It is empty if it is missing.
std::string text_in(const message& request, const char* name);

/// One request's way to the table. Each method throws if its command fails.
class table_link {
 public:
  /// It borrows the schema.
  table_link(const schema_file& loaded, std::shared_ptr<runtime> through, std::stop_token until)
      : schema(loaded), client(std::move(through)), stop(std::move(until)) {}

  void run(command_ref command, result_sink& sink);
  void execute(const procedure& work);
  template <class Start>
  auto perform(const Start& start) {
    return operate::perform("studio", start, [this](const procedure& work) { execute(work); });
  }
  /// Null if the table has none.
  std::shared_ptr<const schema_record> record();

  const schema_file& schema;
  std::shared_ptr<runtime> client;
  std::stop_token stop;
  usage used;
};

}  // namespace monotable::studio
