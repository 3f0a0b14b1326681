// A Lambda function for a custom runtime: name the program `bootstrap`. It counts visits to a
// page, given an event such as {"page": "home"}.

#include <curl/curl.h>
#include <simdjson.h>

#include <cstdlib>
#include <iostream>
#include <monotable/monotable.hpp>
#include <stdexcept>

namespace mt = monotable;
using mt::attr;

struct Page {
  std::string name;
  std::int64_t visits = 0;
};

inline constexpr auto site = mt::table("Site", "pk").time_to_live("ttl");
inline constexpr auto pages = mt::entity<Page>(site, "Page").key("PAGE#{name}");

namespace {

struct invocation {
  std::string id, event;
  mt::timestamp deadline;
};

std::string handle(const mt::client& db, const invocation& call) {
  simdjson::dom::parser parser;
  const std::string_view name = parser.parse(call.event)["page"];

  // Lambda can deliver an event twice, and both times it has the same request id.
  const auto visit =
      mt::upsert<pages>(name).increment(attr<&Page::visits>).idempotency_key(call.id);
  const auto time_left = call.deadline - mt::now() - std::chrono::milliseconds(100);
  const Page page = db.run(visit, mt::call_options().timeout(time_left)).value();
  return R"({"visits":)" + std::to_string(page.visits) + "}";
}

std::string environment(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  if (text == nullptr) throw std::runtime_error(std::string(name) + " is not set");
  return text;
}

/// The part of Lambda's runtime API that a function needs.
class runtime_api {
 public:
  invocation next() {
    const std::string event = request("next", nullptr);
    return {
        header("Lambda-Runtime-Aws-Request-Id"), event,
        mt::timestamp(std::chrono::milliseconds(std::stoll(header("Lambda-Runtime-Deadline-Ms"))))};
  }

  void post(const std::string& path, const std::string& body) { request(path, body.c_str()); }

 private:
  std::string request(const std::string& path, const char* body) {
    std::string reply;
    curl_easy_reset(curl_.get());
    curl_easy_setopt(curl_.get(), CURLOPT_URL, (base_ + path).c_str());
    curl_easy_setopt(curl_.get(), CURLOPT_PROXY, "");
    curl_easy_setopt(curl_.get(), CURLOPT_FAILONERROR, 1L);
    if (body != nullptr) curl_easy_setopt(curl_.get(), CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl_.get(), CURLOPT_WRITEDATA, &reply);
    curl_easy_setopt(
        curl_.get(), CURLOPT_WRITEFUNCTION,
        +[](char* bytes, std::size_t, std::size_t size, void* to) {
          static_cast<std::string*>(to)->append(bytes, size);
          return size;
        });
    if (const CURLcode code = curl_easy_perform(curl_.get()); code != CURLE_OK)
      throw std::runtime_error(curl_easy_strerror(code));
    return reply;
  }

  std::string header(const char* name) {
    curl_header* found = nullptr;
    if (curl_easy_header(curl_.get(), name, 0, CURLH_HEADER, -1, &found) != CURLHE_OK)
      throw std::runtime_error(name);
    return found->value;
  }

  std::string base_ =
      "http://" + environment("AWS_LAMBDA_RUNTIME_API") + "/2018-06-01/runtime/invocation/";
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

int main() try {
  // One client serves every invocation, so its connection stays warm.
  const auto db = mt::client::connect({.table_names = {{"Site", environment("TABLE_NAME")}},
                                       .on_call = mt::embedded_metrics(std::cout, "Site")})
                      .value();
  for (runtime_api lambda;;) {
    const invocation call = lambda.next();
    try {
      lambda.post(call.id + "/response", handle(db, call));
    } catch (const std::exception& failure) {
      std::cerr << failure.what() << '\n';
      lambda.post(call.id + "/error",
                  R"({"errorType":"VisitFailed","errorMessage":"see the log"})");
    }
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
