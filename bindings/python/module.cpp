// The native half of the Python package. It only carries text between Python and the core. The
// client's thread never takes the GIL, so it cannot deadlock with an interpreter that is ending.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <future>
#include <mutex>

#include "toolkit/data/programs/program_client.hpp"

namespace {

namespace py = pybind11;
using monotable::toolkit::data::language;
using monotable::toolkit::data::program_client;

/// Holds the replies for one event loop, and wakes that through a file descriptor.
class mailbox {
 public:
  using letters = std::vector<std::pair<std::int64_t, std::string>>;

  mailbox() {
    if (bell_ < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
  }
  mailbox(const mailbox&) = delete;
  mailbox& operator=(const mailbox&) = delete;
  ~mailbox() { close(bell_); }

  [[nodiscard]] int descriptor() const { return bell_; }

  void post(std::int64_t id, std::string reply) {
    const std::scoped_lock lock(mutex_);
    if (replies_.empty()) eventfd_write(bell_, 1);
    replies_.emplace_back(id, std::move(reply));
  }

  letters take() {
    const std::scoped_lock lock(mutex_);
    eventfd_t rings = 0;
    eventfd_read(bell_, &rings);
    return std::exchange(replies_, {});
  }

 private:
  int bell_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  std::mutex mutex_;
  letters replies_;
};

/// A signal's handler can raise, as Ctrl-C does. The call is then cancelled.
std::string call_and_wait(const program_client& client, std::string_view request) {
  constexpr std::chrono::milliseconds between_signal_checks(50);
  const auto promised = std::make_shared<std::promise<std::string>>();
  std::future<std::string> reply = promised->get_future();
  std::stop_source stopper;
  for (bool is_first = true;; is_first = false) {
    {
      const py::gil_scoped_release others_may_run;
      if (is_first)
        client.start(request, stopper.get_token(),
                     [promised](std::string text) { promised->set_value(std::move(text)); });
      if (reply.wait_for(between_signal_checks) == std::future_status::ready) return reply.get();
    }
    if (PyErr_CheckSignals() != 0) {
      stopper.request_stop();
      throw py::error_already_set();
    }
  }
}

std::stop_source start_call(const program_client& client, std::string_view request,
                            const std::shared_ptr<mailbox>& replies, std::int64_t id) {
  std::stop_source stopper;
  client.start(request, stopper.get_token(),
               [replies, id](std::string text) { replies->post(id, std::move(text)); });
  return stopper;
}

std::pair<std::shared_ptr<program_client>, std::string> open_client(std::string_view options,
                                                                    const std::string& engine) {
  program_client::opening opened = program_client::open(options, language::python, engine);
  return {std::move(opened.client), std::move(opened.reply)};
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  const py::call_guard<py::gil_scoped_release> without_gil;
  py::class_<mailbox, std::shared_ptr<mailbox>>(module, "Mailbox")
      .def(py::init<>())
      .def("fileno", &mailbox::descriptor)
      .def("take", &mailbox::take);
  py::class_<std::stop_source>(module, "Stopper", py::module_local())
      .def("stop", [](std::stop_source& stopper) { stopper.request_stop(); });
  py::class_<program_client, std::shared_ptr<program_client>>(module, "Client")
      .def("call", call_and_wait)
      .def("start", start_call, without_gil);
  module.def("open", open_client, without_gil);
  module.attr("tag_key") = monotable::toolkit::data::tag_key();
}
