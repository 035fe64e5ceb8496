// Finds every line end and delimiter of a chunk in one pass, so that parsers jump from one to the next.
//
//   text    a "b" c \n d "e" \n          with '"' as the delimiter
//   marks   2 4        11 13
//   ends    {8, 2 marks so far} {15, 4 marks so far}
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace crawlsight {

// The bytes to mark. Repeat one where fewer are wanted. Neither may be a line feed, except in `no_delimiters`.
using Delimiters = std::array<char, 2>;
inline constexpr Delimiters no_delimiters{'\n', '\n'};

class Line {
 public:
  Line(std::string_view line, std::span<const uint32_t> marks, size_t start)
      : text(line), marks_(marks), start_(start) {}

  size_t mark_count() const { return marks_.size(); }
  // Where in `text` that delimiter stands.
  size_t mark(size_t index) const { return marks_[index] - start_; }

  // Neither may drop a delimiter.
  void remove_prefix(size_t size) {
    text.remove_prefix(size);
    start_ += size;
  }
  void remove_suffix(size_t size) { text.remove_suffix(size); }

  std::string_view text;  // Without its line end. `chunk_padding` bytes after it can be read.

 private:
  std::span<const uint32_t> marks_;
  size_t start_;
};

// So many lines are read at a time, at most.
inline constexpr size_t most_lines_in_run = 64;

struct LineEnd {
  uint32_t position;
  uint32_t marks;
};

// Those of an index, or of its end.
struct Lines {
  Lines from(size_t line) const { return {text, marks, ends + line}; }

  Line operator[](size_t line) const {
    const uint32_t start = ends[line].position + 1;
    return {{text + start, size_t{ends[line + 1].position} - start},
            {marks + ends[line].marks, ends[line + 1].marks - ends[line].marks},
            start};
  }

  const char* text;
  const uint32_t* marks;
  const LineEnd* ends;  // The first is that of the line before.
};

class LineIndex {
 public:
  // The vector pass for each instruction set that this processor has, the fastest first.
  using Kernel = size_t (*)(std::string_view text, Delimiters delimiters, uint32_t* marks, LineEnd* ends);
  static const std::vector<Kernel>& kernels();

  // `text` must be followed by `chunk_padding` readable bytes. What follows its last line feed is no line.
  void build(std::string_view text, Delimiters delimiters, Kernel kernel = kernels().front());

  // The same, a byte at a time: the definition that the vector code is tested against.
  void build_plainly(std::string_view text, Delimiters delimiters);

  size_t size() const { return line_count_; }

  Lines lines() const { return {text_, marks_.get(), ends_.get()}; }
  Line operator[](size_t line) const { return lines()[line]; }

 private:
  void prepare(std::string_view text);

  const char* text_ = nullptr;
  size_t capacity_ = 0;
  std::unique_ptr<uint32_t[]> marks_;
  std::unique_ptr<LineEnd[]> ends_;  // The first stands just before the text.
  size_t line_count_ = 0;
};

}  // namespace crawlsight
