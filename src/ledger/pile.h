#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/pages.h"

namespace crawlsight {

// The blocks of one pile. A large pile takes them in runs, so that reading it back from a spill file seldom seeks.
class BlockSupply {
 public:
  std::byte* take(size_t size, Arena& arena) {
    constexpr size_t longest_run = 1 << 20;
    constexpr size_t spare_one_in = 16;
    if (size > left_) {
      left_ = std::max<size_t>(std::min(taken_ / spare_one_in, longest_run) / size, 1) * size;
      next_ = arena.allocate(left_);
    }
    taken_ += size;
    left_ -= size;
    return std::exchange(next_, next_ + size);
  }

 private:
  std::byte* next_ = nullptr;
  size_t left_ = 0;
  size_t taken_ = 0;
};

// A table that only grows. Rows never move, and growing copies nothing.
template <class Row>
class Pile {
  static_assert(std::is_trivially_copyable_v<Row>);

 public:
  static constexpr uint32_t block_rows = 512;

  uint32_t size() const { return size_; }
  Row& operator[](uint32_t index) { return blocks_[index / block_rows][index % block_rows]; }
  const Row& operator[](uint32_t index) const { return blocks_[index / block_rows][index % block_rows]; }

  // Returns the row's index.
  uint32_t push(const Row& row, Arena& arena) {
    add(row, arena);
    return size_ - 1;
  }

  Row& add(const Row& row, Arena& arena) {
    if (size_ % block_rows == 0) [[unlikely]] {
      blocks_.push_back(last_ = reinterpret_cast<Row*>(supply_.take(block_rows * sizeof(Row), arena)));
    }
    Row* const place = new (last_ + size_ % block_rows) Row(row);
    // More piles grow at once than the processor can foresee.
    __builtin_prefetch(reinterpret_cast<const char*>(place) + 128, 1);
    ++size_;
    return *place;
  }

  void shrink_to(uint32_t size) {
    size_ = size;
    blocks_.resize((size + block_rows - 1) / block_rows);
    last_ = blocks_.empty() ? nullptr : blocks_.back();
  }

  // Rows that lie together. Empty past the last.
  std::span<const Row> block(size_t number) const {
    if (number >= blocks_.size()) return {};
    return {blocks_[number], std::min<size_t>(size_ - number * block_rows, block_rows)};
  }

  void for_each(auto&& visit) { visit_rows<Row>(visit); }
  void for_each(auto&& visit) const { visit_rows<const Row>(visit); }

  // Takes over the other's rows, whose memory must stay. No row keeps its index.
  void absorb(Pile& other, Arena& arena) {
    const uint32_t full_blocks = other.size_ / block_rows;
    blocks_.insert(blocks_.begin(), other.blocks_.begin(), other.blocks_.begin() + full_blocks);
    size_ += full_blocks * block_rows;
    for (uint32_t index = full_blocks * block_rows; index < other.size_; ++index) push(other[index], arena);
    other = {};
  }

 private:
  template <class Visited>
  void visit_rows(auto& visit) const {
    for (size_t number = 0; number < blocks_.size(); ++number) {
      Visited* const block = blocks_[number];
      // Blocks lie scattered, so the processor cannot see the next one coming.
      const Row* const next = blocks_[std::min(number + 1, blocks_.size() - 1)];
      const size_t rows = std::min<size_t>(size_ - number * block_rows, block_rows);
      for (size_t row = 0; row < rows; ++row) {
        __builtin_prefetch(next + row);
        visit(block[row]);
      }
    }
  }

  std::vector<Row*> blocks_;
  Row* last_ = nullptr;
  uint32_t size_ = 0;
  BlockSupply supply_;
};

// The same for text.
class TextPile {
 public:
  std::string_view keep(std::string_view text, Arena& arena) {
    char* const kept = room_for(text.size(), arena);
    return {kept, text.copy(kept, text.size())};
  }

  char* room_for(size_t size, Arena& arena) {
    constexpr size_t block_size = 8 << 10;
    if (size > left_) {
      left_ = std::max(size, block_size);
      next_ = reinterpret_cast<char*>(supply_.take(left_, arena));
    }
    __builtin_prefetch(next_ + size + 128, 1);
    left_ -= size;
    return std::exchange(next_, next_ + size);
  }

 private:
  char* next_ = nullptr;
  size_t left_ = 0;
  BlockSupply supply_;
};

}  // namespace crawlsight
