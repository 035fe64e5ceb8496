#include "core/block_pool.h"

#include <sys/mman.h>

#include <algorithm>

#include "core/pages.h"

namespace crawlsight {

// Where there is none, the free block at the end, which may be empty. Free neighbours are joined on the way.
size_t BlockPool::first_fit(size_t from, size_t units) {
  for (size_t at = from; at < units_; at += blocks_[at].units) {
    Block& block = blocks_[at];
    if (block.is_used) continue;
    while (at + block.units < units_ && !blocks_[at + block.units].is_used) {
      block.units = static_cast<uint16_t>(block.units + blocks_[at + block.units].units);
    }
    if (block.units >= units || at + block.units == units_) return at;
  }
  return units_;
}

bool BlockPool::grow_to(size_t units, uint64_t most_bytes) {
  const size_t size = (units * unit + huge_page_size - 1) / huge_page_size * huge_page_size;
  if (size > std::min<uint64_t>(most_bytes, capacity)) return false;
  if (start_ == nullptr) {
    void* const start = mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return false;
    start_ = static_cast<std::byte*>(start);
  }
  populate({start_ + units_ * unit, start_ + size});
  units_ = size / unit;
  return true;
}

void* BlockPool::take(size_t size, uint64_t most_bytes) {
  if (size < smallest || size > largest) return nullptr;
  const size_t units = (size + unit - 1) / unit;
  const std::scoped_lock lock(mutex_);
  // Most blocks come and go in turn, and need no walk past all those that stay.
  size_t at = first_fit(latest_, units);
  if (at + units > units_) at = first_fit(0, units);
  latest_ = at;
  const bool grows = at + units > units_;
  if (grows && !grow_to(at + units, most_bytes)) return nullptr;
  const size_t free_units = grows ? units_ - at : blocks_[at].units;
  if (free_units > units) blocks_[at + units] = {static_cast<uint16_t>(free_units - units), false};
  blocks_[at] = {static_cast<uint16_t>(units), true};
  return start_ + at * unit;
}

bool BlockPool::give_back(void* block) noexcept {
  const auto start = reinterpret_cast<uintptr_t>(start_.load());
  const uintptr_t offset = reinterpret_cast<uintptr_t>(block) - start;
  if (start == 0 || offset >= capacity) return false;
  const std::scoped_lock lock(mutex_);
  blocks_[offset / unit].is_used = false;
  latest_ = std::min<size_t>(latest_, offset / unit);
  return true;
}

}  // namespace crawlsight
