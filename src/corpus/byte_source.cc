#include "tracemill/corpus/byte_source.h"

#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <vector>

#include "tracemill/core/error.h"

namespace tracemill {
namespace {

class File final : public ByteSource {
 public:
  explicit File(const std::string& path) : path_(path), file_(std::fopen(path.c_str(), "rbe")) {
    struct stat status{};
    if (!file_ || ::fstat(::fileno(file_.get()), &status) != 0) throw unreadable();
    size_ = static_cast<double>(status.st_size);
  }

  std::string first_bytes() {
    std::string bytes(4, '\0');
    bytes.resize(read(bytes));
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) throw unreadable();
    offset_ = 0;
    return bytes;
  }

  std::size_t read(std::span<char> into) override {
    const std::size_t count = std::fread(into.data(), 1, into.size(), file_.get());
    if (std::ferror(file_.get()) != 0) throw unreadable();
    offset_ += static_cast<double>(count);
    return count;
  }

  double share_read() const override { return offset_ < size_ ? offset_ / size_ : 1; }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  Error unreadable() const { return bad_input("cannot read {}: {}", path_, std::strerror(errno)); }

  std::string path_;
  std::unique_ptr<std::FILE, Close> file_;
  double size_ = 0;
  double offset_ = 0;
};

// Turns the bytes of another source into its own.
class Filter : public ByteSource {
 public:
  explicit Filter(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  std::size_t read(std::span<char> into) final {
    std::span<char> out = into;
    while (!out.empty() && !finished_) {
      if (in_.empty()) {
        in_ = std::span(buffer_).first(source_->read(buffer_));
        taken_ += static_cast<double>(in_.size());
      }
      const bool drained = in_.empty();
      const std::size_t room = out.size();
      convert(in_, out);
      finished_ = drained && out.size() == room;
      if (finished_) check_end();
    }
    return into.size() - out.size();
  }

  double share_read() const final {
    return source_->share_read() * (1 - static_cast<double>(in_.size()) / std::max(taken_, 1.0));
  }

 private:
  // Advances both spans past what it used. `in` is empty only at the end of the source.
  virtual void convert(std::span<char>& in, std::span<char>& out) = 0;
  virtual void check_end() const {}

  std::unique_ptr<ByteSource> source_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{64} << 10);
  std::span<char> in_;
  double taken_ = 0;
  bool finished_ = false;
};

Error cut_off(const std::string& path, std::string_view format) {
  return bad_input("{}: the {} data is cut off; download or copy the file again", path, format);
}

class Gzip final : public Filter {
 public:
  Gzip(std::unique_ptr<ByteSource> source, std::string path)
      : Filter(std::move(source)), path_(std::move(path)) {
    constexpr int gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  void convert(std::span<char>& in, std::span<char>& out) override {
    if (between_members_) {
      while (!in.empty() && in.front() == 0) in = in.subspan(1);  // Padding, which gzip allows.
      if (in.empty()) return;
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      throw bad_input("{}: the gzip data is damaged: {}", path_,
                      stream_.msg != nullptr ? stream_.msg : zError(result));
    }
    between_members_ = result == Z_STREAM_END;
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
  }

  void check_end() const override {
    if (!between_members_) throw cut_off(path_, "gzip");
  }

  std::string path_;
  z_stream stream_{};
  bool between_members_ = false;
};

class Zstd final : public Filter {
 public:
  Zstd(std::unique_ptr<ByteSource> source, std::string path)
      : Filter(std::move(source)), path_(std::move(path)) {
    if (!stream_) throw std::bad_alloc();
    // Archives of corpora are often made with --long, beyond the default limit.
    ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

 private:
  void convert(std::span<char>& in, std::span<char>& out) override {
    if (between_frames_ && in.empty()) return;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(stream_.get(), &to, &from);
    if (ZSTD_isError(result) != 0) {
      throw bad_input("{}: the zstd data is damaged: {}", path_, ZSTD_getErrorName(result));
    }
    between_frames_ = result == 0;
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
  }

  void check_end() const override {
    if (!between_frames_) throw cut_off(path_, "zstd");
  }

  std::string path_;
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool between_frames_ = false;
};

class Decoder final : public Filter {
 public:
  Decoder(std::unique_ptr<ByteSource> source, const std::string& encoding)
      : Filter(std::move(source)), from_(open(encoding)), to_(open("utf-8")) {
    UErrorCode status = U_ZERO_ERROR;
    ucnv_setToUCallBack(from_.getAlias(), mark_invalid, nullptr, nullptr, nullptr, &status);
    ucnv_setSubstChars(to_.getAlias(), "\xFF", 1, &status);
  }

 private:
  // Writes a lone surrogate, for which UTF-8 can only give its substitute.
  static void mark_invalid(const void* /*context*/, UConverterToUnicodeArgs* args,
                           const char* /*bytes*/, std::int32_t /*size*/,
                           UConverterCallbackReason reason, UErrorCode* status) {
    if (reason > UCNV_IRREGULAR) return;  // Not a fault, but a reset or the end.
    constexpr UChar lone_surrogate = 0xDC00;
    *status = U_ZERO_ERROR;
    ucnv_cbToUWriteUChars(args, &lone_surrogate, 1, 0, status);
  }

  static UConverter* open(const std::string& encoding) {
    UErrorCode status = U_ZERO_ERROR;
    UConverter* converter = encoding.empty() ? nullptr : ucnv_open(encoding.c_str(), &status);
    if (converter == nullptr) {
      throw bad_input("unknown encoding '{}'; names are like utf-8, gb18030, big5 and utf-16",
                      encoding);
    }
    return converter;
  }

  void convert(std::span<char>& in, std::span<char>& out) override {
    const char* from = in.data();
    char* to = out.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &to, to + out.size(), &from, from + in.size(),
                   pivot_.data(), &pivot_begin_, &pivot_end_, pivot_.data() + pivot_.size(),
                   /*reset=*/false, /*flush=*/static_cast<UBool>(in.empty()), &status);
    if (U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR) {
      throw failure("ICU cannot convert the text: {}", u_errorName(status));
    }
    in = in.subspan(from - in.data());
    out = out.subspan(to - out.data());
  }

  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_begin_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();
};

}  // namespace

std::unique_ptr<ByteSource> open_bytes(const std::string& path) {
  auto file = std::make_unique<File>(path);
  const std::string magic = file->first_bytes();
  if (magic.starts_with("\x1F\x8B")) return std::make_unique<Gzip>(std::move(file), path);
  // The second is a skippable frame, with which pzstd begins.
  if (magic == "\x28\xB5\x2F\xFD" || magic == "\x50\x2A\x4D\x18") {
    return std::make_unique<Zstd>(std::move(file), path);
  }
  return file;
}

std::unique_ptr<ByteSource> decode(std::unique_ptr<ByteSource> source,
                                   const std::string& encoding) {
  if (ucnv_compareNames(encoding.c_str(), "utf-8") == 0) return source;
  return std::make_unique<Decoder>(std::move(source), encoding);
}

}  // namespace tracemill
