// Room for tables of middling size, too small for huge pages of their own. From the heap, each 4 KB of them costs a
// page fault, and again when the next table comes; here they share huge pages, which are used again and again.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace crawlsight {

// It allocates nothing, so `operator new` may ask. Any thread may. It never gives memory back to the system.
class BlockPool {
 public:
  static constexpr size_t unit = 4 << 10;  // Blocks are aligned to it.
  static constexpr size_t smallest = 16 << 10;
  static constexpr size_t largest = 4 << 20;
  static constexpr size_t capacity = 96 << 20;

  // Null for a size outside those, or if the pool would have to grow past `most_bytes`.
  void* take(size_t size, uint64_t most_bytes);

  // False for any address that `take` did not return.
  bool give_back(void* block) noexcept;

 private:
  // Blocks, used or free, lie end to end.
  struct Block {
    uint16_t units = 0;
    bool is_used = false;
  };

  size_t first_fit(size_t from, size_t units);
  bool grow_to(size_t units, uint64_t most_bytes);

  std::mutex mutex_;
  std::atomic<std::byte*> start_ = nullptr;
  size_t units_ = 0;
  size_t latest_ = 0;  // The block that was last taken, or the first that has been given back since.
  std::array<Block, capacity / unit> blocks_{};  // By their first unit.
};

}  // namespace crawlsight
