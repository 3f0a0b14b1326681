// The native half of the Node package. It only carries text between JavaScript and the core, and
// does all that could take long on other threads.

#include <node_api.h>

#include <array>
#include <mutex>
#include <unordered_map>

#include "toolkit/data/programs/program_client.hpp"

namespace {

using monotable::toolkit::data::language;
using monotable::toolkit::data::program_client;
using client_handle = std::shared_ptr<program_client>;

/// A longer request is read on one of Node's worker threads.
constexpr std::size_t most_bytes_read_at_once = 32'768;

struct reply {
  std::int64_t id;
  std::string text;
  /// For the reply to `open`.
  client_handle opened{};
};

/// The way back to one JavaScript thread. A client's thread may outlive that.
class channel {
 public:
  void post(reply sent) {
    const std::scoped_lock lock(mutex_);
    if (function_ == nullptr) return;
    auto owned = std::make_unique<reply>(std::move(sent));
    if (napi_call_threadsafe_function(function_, owned.get(), napi_tsfn_nonblocking) == napi_ok) {
      std::ignore = owned.release();
    } else {
      function_ = nullptr;
    }
  }

  void lead_to(napi_threadsafe_function function) {
    const std::scoped_lock lock(mutex_);
    function_ = function;
  }

 private:
  std::mutex mutex_;
  napi_threadsafe_function function_ = nullptr;
};

/// What one JavaScript thread keeps.
struct thread_state {
  std::shared_ptr<channel> replies = std::make_shared<channel>();
  napi_threadsafe_function function = nullptr;
  /// The calls that have had no reply yet. The process stays alive for these alone.
  std::unordered_map<std::int64_t, std::stop_source> pending;
};

template <class T>
void delete_held(napi_env /*env*/, void* held, void* /*hint*/) {
  const std::unique_ptr<T> owned(static_cast<T*>(held));
}

thread_state& state_of(napi_env env) {
  void* state = nullptr;
  napi_get_instance_data(env, &state);
  return *static_cast<thread_state*>(state);
}

template <std::size_t Count>
std::array<napi_value, Count> arguments_of(napi_env env, napi_callback_info info) {
  std::array<napi_value, Count> given{};
  std::size_t count = Count;
  napi_get_cb_info(env, info, &count, given.data(), nullptr, nullptr);
  return given;
}

std::string text_of(napi_env env, napi_value given) {
  std::size_t size = 0;
  napi_get_value_string_utf8(env, given, nullptr, 0, &size);
  std::string text(size, '\0');
  napi_get_value_string_utf8(env, given, text.data(), size + 1, nullptr);
  return text;
}

std::int64_t id_of(napi_env env, napi_value given) {
  std::int64_t id = 0;
  napi_get_value_int64(env, given, &id);
  return id;
}

client_handle& client_of(napi_env env, napi_value given) {
  void* held = nullptr;
  napi_get_value_external(env, given, &held);
  return *static_cast<client_handle*>(held);
}

napi_value string_value(napi_env env, std::string_view text) {
  napi_value made = nullptr;
  napi_create_string_utf8(env, text.data(), text.size(), &made);
  return made;
}

void deliver(napi_env env, napi_value listener, void* /*context*/, void* posted) {
  const std::unique_ptr<reply> received(static_cast<reply*>(posted));
  if (env == nullptr) return;
  thread_state& state = state_of(env);
  state.pending.erase(received->id);
  if (state.pending.empty()) napi_unref_threadsafe_function(env, state.function);
  napi_value id = nullptr;
  napi_value client = nullptr;
  napi_create_int64(env, received->id, &id);
  napi_get_undefined(env, &client);
  if (received->opened) {
    auto held = std::make_unique<client_handle>(std::move(received->opened));
    napi_create_external(env, held.release(), delete_held<client_handle>, nullptr, &client);
  }
  const std::array arguments{id, string_value(env, received->text), client};
  napi_call_function(env, id, listener, arguments.size(), arguments.data(), nullptr);
}

std::stop_token await_reply(napi_env env, std::int64_t id) {
  thread_state& state = state_of(env);
  if (state.pending.empty()) napi_ref_threadsafe_function(env, state.function);
  return state.pending[id].get_token();
}

void run_on_worker(napi_env env, std::function<void()> work) {
  struct job {
    std::function<void()> work;
    napi_async_work handle = nullptr;
  };
  const auto execute = [](napi_env /*env*/, void* held) { static_cast<job*>(held)->work(); };
  const auto finish = [](napi_env own, napi_status /*status*/, void* held) {
    const std::unique_ptr<job> finished(static_cast<job*>(held));
    napi_delete_async_work(own, finished->handle);
  };
  job* const queued = std::make_unique<job>(std::move(work)).release();
  napi_create_async_work(env, nullptr, string_value(env, "monotable"), execute, finish, queued,
                         &queued->handle);
  napi_queue_async_work(env, queued->handle);
}

napi_value listen_for_replies(napi_env env, napi_callback_info info) {
  const auto [listener] = arguments_of<1>(env, info);
  thread_state& state = state_of(env);
  const auto close_channel = [](napi_env /*env*/, void* held, void* /*hint*/) {
    const std::unique_ptr<std::shared_ptr<channel>> replies(
        static_cast<std::shared_ptr<channel>*>(held));
    (*replies)->lead_to(nullptr);
  };
  auto shared = std::make_unique<std::shared_ptr<channel>>(state.replies);
  napi_create_threadsafe_function(env, listener, nullptr, string_value(env, "monotable"), 0, 1,
                                  shared.release(), close_channel, nullptr, deliver,
                                  &state.function);
  napi_unref_threadsafe_function(env, state.function);
  state.replies->lead_to(state.function);
  return nullptr;
}

napi_value open_client(napi_env env, napi_callback_info info) {
  const auto [given_id, options, engine] = arguments_of<3>(env, info);
  const std::int64_t id = id_of(env, given_id);
  await_reply(env, id);
  run_on_worker(env, [id, replies = state_of(env).replies, options = text_of(env, options),
                      engine = text_of(env, engine)] {
    program_client::opening opened = program_client::open(options, language::javascript, engine);
    replies->post({id, std::move(opened.reply), std::move(opened.client)});
  });
  return nullptr;
}

napi_value start_call(napi_env env, napi_callback_info info) {
  const auto [given_id, handle, given_request] = arguments_of<3>(env, info);
  const std::int64_t id = id_of(env, given_id);
  std::string request = text_of(env, given_request);
  const bool is_long = request.size() > most_bytes_read_at_once;
  auto start = [id, client = client_of(env, handle), request = std::move(request),
                stop = await_reply(env, id), replies = state_of(env).replies] {
    client->start(request, stop,
                  [id, replies](std::string text) { replies->post({id, std::move(text)}); });
  };
  if (is_long) {
    run_on_worker(env, std::move(start));
  } else {
    start();
  }
  return nullptr;
}

napi_value cancel_call(napi_env env, napi_callback_info info) {
  const auto [id] = arguments_of<1>(env, info);
  auto& pending = state_of(env).pending;
  if (const auto call = pending.find(id_of(env, id)); call != pending.end())
    call->second.request_stop();
  return nullptr;
}

napi_value close_client(napi_env env, napi_callback_info info) {
  const auto [given_id, handle] = arguments_of<2>(env, info);
  const std::int64_t id = id_of(env, given_id);
  await_reply(env, id);
  run_on_worker(env, [id, client = std::move(client_of(env, handle)),
                      replies = state_of(env).replies]() mutable {
    client.reset();
    replies->post({id, "{}"});
  });
  return nullptr;
}

}  // namespace

NAPI_MODULE_INIT() {
  napi_set_instance_data(env, std::make_unique<thread_state>().release(), delete_held<thread_state>,
                         nullptr);
  const std::array<std::pair<const char*, napi_callback>, 5> functions{
      {{"listen", listen_for_replies},
       {"open", open_client},
       {"start", start_call},
       {"cancel", cancel_call},
       {"close", close_client}}};
  for (const auto& [name, body] : functions) {
    napi_value function = nullptr;
    napi_create_function(env, name, NAPI_AUTO_LENGTH, body, nullptr, &function);
    napi_set_named_property(env, exports, name, function);
  }
  napi_set_named_property(env, exports, "tagKey",
                          string_value(env, monotable::toolkit::data::tag_key()));
  return exports;
}
