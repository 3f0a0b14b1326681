// A bare libcurl call with the bytes that monotable sends: nothing is built, signed or parsed.

#include <curl/curl.h>

#include <iostream>

#include "tls_http.hpp"
#include "workload.hpp"

namespace {

std::size_t keep(char* bytes, std::size_t /*one*/, std::size_t size, void* reply) {
  static_cast<std::string*>(reply)->append(bytes, size);
  return size;
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  const run_settings run(argv);
  const std::string body = read_file(run.fixtures + "/" + run.scenario + ".request");
  curl_slist* headers = nullptr;
  for (const std::string& header : {std::string("content-type: application/x-amz-json-1.0"),
                                    std::string("x-amz-date: 20270102T030405Z"),
                                    std::string("x-amz-target: DynamoDB_20120810.GetItem"),
                                    "Authorization: " + std::string(212, 'x')})
    headers = curl_slist_append(headers, header.c_str());

  std::string reply;
  CURL* curl = curl_easy_init();
  curl_easy_setopt(curl, CURLOPT_URL, run.url.c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  curl_easy_setopt(curl, CURLOPT_CAINFO, (run.fixtures + "/server.pem").c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  report_each(run.count, [&] {
    reply.clear();
    expect(curl_easy_perform(curl) == CURLE_OK && !reply.empty(), "reply");
  });
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
