#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <strings.h>
#include <sys/socket.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

inline std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

inline sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<std::uint16_t>(port)),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/// Whole HTTP messages over TLS, one at a time.
class tls_connection {
 public:
  tls_connection(SSL_CTX* context, int socket) : tls_(SSL_new(context)) {
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    BIO* stream = BIO_new_socket(socket, BIO_CLOSE);
    SSL_set_bio(tls_, stream, stream);
  }
  tls_connection(const tls_connection&) = delete;
  tls_connection& operator=(const tls_connection&) = delete;
  ~tls_connection() { SSL_free(tls_); }

  [[nodiscard]] SSL* get() const { return tls_; }
  void send(std::string_view message) {
    SSL_write(tls_, message.data(), static_cast<int>(message.size()));
  }

  /// Empty when the connection has closed.
  std::string_view receive() {
    std::size_t size = 0;
    for (std::size_t total = 0; total == 0 || size < total;) {
      const int more = SSL_read(tls_, &buffer_[size], static_cast<int>(buffer_.size() - size - 1));
      if (more <= 0) return {};
      size += static_cast<std::size_t>(more);
      buffer_[size] = '\0';
      const char* body = total == 0 ? std::strstr(buffer_.c_str(), "\r\n\r\n") : nullptr;
      if (body == nullptr) continue;
      const char* length = strcasestr(buffer_.c_str(), "content-length:");
      total = static_cast<std::size_t>(body + 4 - buffer_.c_str()) +
              (length != nullptr ? std::strtoul(length + 15, nullptr, 10) : 0);
      if (buffer_.size() <= total) buffer_.resize(total + 2);
    }
    return {buffer_.data(), size};
  }

 private:
  SSL* tls_;
  std::string buffer_ = std::string(65536, '\0');
};
