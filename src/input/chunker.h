// Cuts a text into chunks of whole lines, for many threads at once.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/pages.h"
#include "core/turnstile.h"
#include "input/stream.h"

namespace crawlsight {

// Servers refuse request lines and headers far shorter than this.
inline constexpr size_t line_size_limit = 1 << 20;

// This many bytes after a chunk can be read, so that vector loads need no bounds check.
inline constexpr size_t chunk_padding = 128;

struct Chunk {
  // How the last line ended in the input. In `text` it always has its line feed.
  enum class End { line_feed, none, broken_off };

  std::string_view text;  // A line over the limit is still over it here, but may have lost its middle.
  uint64_t number = 0;
  uint64_t offset = 0;
  End end = End::line_feed;
};

// One thread's room for a chunk.
class ChunkBuffer {
 public:
  // Leaves room in a core's second-level cache for what the chunk is parsed into.
  static constexpr size_t block_size = 256 << 10;
  // Room before the block for the start of a line that earlier blocks left open.
  static constexpr size_t headroom = line_size_limit + 4096;
  static constexpr size_t largest_chunk = headroom + block_size + 1;

  // Aligned to a page: on some processors the kernel copies into any other address at a third of the speed.
  std::span<char> block() { return {reinterpret_cast<char*>(pages_.data()) + headroom, block_size}; }

 private:
  Pages pages_{largest_chunk + chunk_padding};
};

class Chunker {
 public:
  explicit Chunker(Stream text) : text_(std::move(text)), start_(text_.position()) {}

  // Any thread may call. `in_order` sees each chunk, one at a time and in the text's order.
  // Nothing is returned only after it has seen the last.
  std::optional<Chunk> next(ChunkBuffer& buffer, const std::function<void(const Chunk&)>& in_order);

  // Whether threads must take turns to read, and none has asked for the chunk after that one.
  bool is_idle_after(const Chunk& chunk) const { return !text_.random_access() && tickets_ == chunk.number + 1; }

  // Why the text broke off, if it did. Ask once `next` has returned nothing.
  const std::optional<std::string>& breakage() const { return breakage_; }

 private:
  struct Block {
    size_t size = 0;
    std::optional<std::string> failure;
  };

  Block read_block(uint64_t number, std::span<char> into);
  Chunk stitch(std::span<char> block, bool last);

  Stream text_;
  uint64_t start_;
  std::atomic<uint64_t> tickets_ = 0;
  Turnstile reading_;
  Turnstile stitching_;

  // Touched only while stitching.
  std::string open_line_;
  bool ended_ = false;
  std::optional<std::string> breakage_;
};

}  // namespace crawlsight
