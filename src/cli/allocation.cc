// Puts every large table of the program under the memory limit, and on huge pages, so that no roll-up has to know of
// it.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "core/block_pool.h"
#include "core/memory_limit.h"
#include "core/spill.h"

// The sanitisers bring operators of their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {

using namespace crawlsight;

constinit BlockPool pool;

// Only a command that reads logs has a limit. A service is better off with the heap, which gives memory back.
void* from_pool(size_t size) {
  constexpr uint64_t one_part_in = 16;
  return size >= BlockPool::smallest && has_memory_limit() ? pool.take(size, memory_limit() / one_part_in) : nullptr;
}

}  // namespace

void* operator new(size_t size) {
  if (void* const pooled = from_pool(size)) return pooled;
  constexpr size_t worth_a_file = 256 << 10;
  if (size >= worth_a_file && !fits_in_memory(size, Claimant::arrays)) {
    if (void* const spilled = map_spill(size)) return spilled;
  }
  if (void* const block = std::malloc(size == 0 ? 1 : size)) return block;
  throw std::bad_alloc();
}

void* operator new(size_t size, std::align_val_t alignment) {
  const auto unit = std::max(static_cast<size_t>(alignment), sizeof(void*));
  void* block = unit <= BlockPool::unit ? from_pool(size) : nullptr;
  if (block == nullptr && posix_memalign(&block, unit, size == 0 ? 1 : size) != 0) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept {
  if (!pool.give_back(block) && !unmap_spill(block)) std::free(block);
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { operator delete(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { operator delete(block); }

#endif
