#include "value/xaes.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <stdexcept>

#include "value/per_process.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

constexpr std::size_t block_size = 16;
constexpr std::size_t half_nonce = xaes_nonce_size / 2;
constexpr int xaes_tag_size = 16;

void expect_success(int status) {
  if (status != 1) throw std::runtime_error("monotable: an OpenSSL call failed");
}

/// Making OpenSSL's contexts costs more than encrypting a field does, so each thread keeps its own.
class xaes_contexts {
 public:
  xaes_contexts() {
    expect_success(
        EVP_CipherInit_ex2(blocks_.get(), EVP_aes_256_ecb(), nullptr, nullptr, 1, nullptr));
    expect_success(EVP_CipherInit_ex2(gcm_.get(), EVP_aes_256_gcm(), nullptr, nullptr, 1, nullptr));
  }

  /// The context for one message, which has taken its key, its nonce and `context`.
  EVP_CIPHER_CTX* begin(const digest& key, std::string_view nonce, std::string_view context,
                        bool encrypts) {
    if (!key_ || key_->bytes != key.bytes) take_key(key);
    if (!nonce.starts_with(derived_for_) || derived_for_.empty())
      derive_key(nonce.substr(0, half_nonce));
    expect_success(EVP_CipherInit_ex2(gcm_.get(), nullptr, nullptr,
                                      unsigned_data(nonce.substr(half_nonce)), encrypts ? 1 : 0,
                                      nullptr));
    int size = 0;
    expect_success(EVP_CipherUpdate(gcm_.get(), nullptr, &size, unsigned_data(context),
                                    static_cast<int>(context.size())));
    return gcm_.get();
  }

 private:
  using context_handle = std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)>;

  void encrypt_blocks(std::span<char> blocks) {
    int size = 0;
    expect_success(EVP_CipherUpdate(blocks_.get(), writable_data(blocks), &size,
                                    writable_data(blocks), static_cast<int>(blocks.size())));
  }

  void derive_key(std::string_view first_half) {
    std::array<char, 2 * block_size> derived{};
    for (std::size_t half = 0; half < 2; ++half) {
      const std::span block = std::span(derived).subspan(half * block_size, block_size);
      block[1] = static_cast<char>(half + 1);
      block[2] = 'X';
      std::ranges::copy(first_half, block.begin() + 4);
      for (std::size_t i = 0; i < block_size; ++i)
        block[i] = static_cast<char>(block[i] ^ subkey_[i]);
    }
    encrypt_blocks(derived);
    expect_success(
        EVP_CipherInit_ex2(gcm_.get(), nullptr, writable_data(derived), nullptr, 1, nullptr));
    derived_for_ = first_half;
  }

  /// The derivation is CMAC, whose subkey is the encrypted zero block, doubled in its field.
  void take_key(const digest& key) {
    key_ = key;
    derived_for_.clear();
    expect_success(
        EVP_CipherInit_ex2(blocks_.get(), nullptr, unsigned_data(key), nullptr, 1, nullptr));
    subkey_ = {};
    encrypt_blocks(subkey_);
    unsigned carry = 0;
    for (std::size_t i = block_size; i > 0; --i) {
      const unsigned doubled = (unsigned{static_cast<unsigned char>(subkey_[i - 1])} << 1U) | carry;
      subkey_[i - 1] = static_cast<char>(doubled);
      carry = doubled >> 8U;
    }
    subkey_.back() =
        static_cast<char>(static_cast<unsigned char>(subkey_.back()) ^ (carry * 0x87U));
  }

  context_handle blocks_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  context_handle gcm_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  std::optional<digest> key_;
  std::array<char, block_size> subkey_{};
  /// The half of a nonce from which `gcm_` has its key.
  std::string derived_for_;
};

xaes_contexts& contexts_of_thread() {
  thread_local xaes_contexts contexts;
  return contexts;
}

}  // namespace

// Nonces that share their first half share a derived key, which saves setting one up. Their second
// halves are random too, and GCM allows 2^32 of those under one key.
std::string_view new_xaes_nonce() {
  constexpr std::size_t nonces_at_once = 32;
  thread_local std::string supply;
  thread_local std::string nonce;
  thread_local process_mark drawn_in;
  if (supply.size() <= half_nonce || drawn_in.is_inherited()) {
    supply = random_bytes((1 + nonces_at_once) * half_nonce);
    drawn_in = {};
  }
  const std::size_t last_half = supply.size() - half_nonce;
  nonce.assign(supply, 0, half_nonce).append(supply, last_half);
  supply.resize(last_half);
  return nonce;
}

void xaes_seal(const digest& key, std::string_view nonce, std::string_view context,
               std::string_view plain, std::string& out) {
  EVP_CIPHER_CTX* cipher = contexts_of_thread().begin(key, nonce, context, true);
  const std::size_t start = out.size();
  out.resize(start + plain.size() + xaes_tag_size);
  unsigned char* const text = writable_data(out) + start;
  int size = 0;
  expect_success(
      EVP_CipherUpdate(cipher, text, &size, unsigned_data(plain), static_cast<int>(plain.size())));
  expect_success(EVP_CipherFinal_ex(cipher, text, &size));
  expect_success(
      EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, xaes_tag_size, text + plain.size()));
}

std::optional<std::string> xaes_open(const digest& key, std::string_view nonce,
                                     std::string_view context, std::string_view sealed) {
  if (sealed.size() < xaes_tag_size) return std::nullopt;
  EVP_CIPHER_CTX* cipher = contexts_of_thread().begin(key, nonce, context, false);
  std::string text(sealed);
  const std::size_t length = sealed.size() - xaes_tag_size;
  unsigned char* const bytes = writable_data(text);
  int size = 0;
  expect_success(EVP_CipherUpdate(cipher, bytes, &size, bytes, static_cast<int>(length)));
  expect_success(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, xaes_tag_size, bytes + length));
  if (EVP_CipherFinal_ex(cipher, bytes, &size) != 1) return std::nullopt;
  text.resize(length);
  return text;
}

}  // namespace monotable::detail
