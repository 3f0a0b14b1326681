#include "toolkit/support/files/byte_reader.hpp"

#include <cerrno>
#include <new>
#include <system_error>
#include <utility>

#include "toolkit/support/files/files.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::support {
namespace {

constexpr unsigned chunk_bytes = 256U * 1024U;

void end_inflating(z_stream* stream) {
  const std::unique_ptr<z_stream> owned(stream);
  inflateEnd(stream);
}

}  // namespace

byte_reader::byte_reader(const std::string& path)
    : file_(nullptr, std::fclose), input_(chunk_bytes), stream_(new z_stream{}, end_inflating) {
  require_local_path(path);
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_)
    fail(errc::file_failed,
         concat("cannot read ", path, ": ", std::generic_category().message(errno)));
  constexpr int gzip_window = MAX_WBITS + 16;
  if (inflateInit2(stream_.get(), gzip_window) != Z_OK) throw std::bad_alloc();
}

bool byte_reader::refill() {
  if (stream_->avail_in > 0) return true;
  const std::size_t size = std::fread(input_.data(), 1, input_.size(), file_.get());
  if (std::ferror(file_.get()) != 0)
    fail(errc::invalid_value, std::generic_category().message(errno));
  stream_->next_in = input_.data();
  stream_->avail_in = static_cast<uInt>(size);
  if (!std::exchange(has_begun_, true))
    is_gzip_ = size > 1 && input_[0] == 0x1F && input_[1] == 0x8B;
  return size > 0;
}

std::size_t byte_reader::inflate_into(std::string& out) {
  const std::size_t before = out.size();
  out.resize(before + chunk_bytes);
  stream_->next_out = reinterpret_cast<Bytef*>(&out[before]);
  stream_->avail_out = chunk_bytes;
  while (stream_->avail_out > 0 && (refill() || is_within_member_)) {
    const int status = inflate(stream_.get(), Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END)
      fail(errc::invalid_value, "the gzip data is damaged, cut short, or followed by other data");
    is_within_member_ = status == Z_OK;
    if (!is_within_member_) inflateReset(stream_.get());
  }
  out.resize(out.size() - stream_->avail_out);
  return out.size() - before;
}

std::size_t byte_reader::read(std::string& out) {
  refill();
  if (is_gzip_) return inflate_into(out);
  out.append(reinterpret_cast<const char*>(stream_->next_in), stream_->avail_in);
  return std::exchange(stream_->avail_in, 0);
}

}  // namespace monotable::toolkit::support
