#include "core/pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <new>
#include <span>
#include <utility>

#include "core/memory_limit.h"
#include "core/spill.h"

namespace crawlsight {
namespace {

constexpr size_t cache_line = 64;
constexpr std::align_val_t alignment{cache_line};

constexpr size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

#if defined(MADV_HUGEPAGE) && defined(MADV_POPULATE_WRITE)
// A huge page is mostly far quicker to get than its 512 small ones. But the kernel may have to compact memory for it,
// and a virtual machine to get it back from its host, while small ones lie ready. After a slow one, some are done
// without.
namespace {
constexpr std::chrono::microseconds slow_huge_page{1500};
std::atomic<int> pause_after_slow_page = 64;
std::atomic<int> huge_pages_to_skip = 2;  // A small log needs no more.

void start_pause() {
  constexpr int longest_pause = 512;
  huge_pages_to_skip = pause_after_slow_page.exchange(std::min(8 * pause_after_slow_page, longest_pause));
}
}  // namespace

// It also spares the tables that are read first: such a page is mapped twice, and the second time interrupts every
// other core.
void populate(std::span<std::byte> fresh) {
  if (huge_pages_to_skip <= 0) {
    madvise(fresh.data(), fresh.size(), MADV_HUGEPAGE);
    while (!fresh.empty() && huge_pages_to_skip <= 0) {
      const auto start = std::chrono::steady_clock::now();
      // Unlike the call below, a fault leaves other threads free to map memory.
      *static_cast<volatile std::byte*>(fresh.data()) = {};
      if (std::chrono::steady_clock::now() - start > slow_huge_page) start_pause();
      madvise(fresh.data(), huge_page_size, MADV_POPULATE_WRITE);
      fresh = fresh.subspan(huge_page_size);
    }
  }
  if (!fresh.empty()) madvise(fresh.data(), fresh.size(), MADV_NOHUGEPAGE);
  huge_pages_to_skip -= static_cast<int>(fresh.size() / huge_page_size);
  // In steps, since no other thread can map memory meanwhile.
  constexpr size_t step = 256 << 10;
  for (size_t at = 0; at < fresh.size(); at += step)
    madvise(&fresh[at], std::min(step, fresh.size() - at), MADV_POPULATE_WRITE);
}
#else
void populate(std::span<std::byte> /*fresh*/) {}
#endif

Pages::Pages(size_t size, Use use) {
  if (size >= huge_page_size && !fits_in_memory(size, use == Use::at_random ? Claimant::indexes : Claimant::rows)) {
    bytes_ = {static_cast<std::byte*>(map_spill(size)), Unmap{size}};
    if (bytes_) return;
  }
  if (use == Use::at_random && size <= 2 * huge_page_size) {
    // Such tables come and go as they grow, and the heap can use their memory again.
    bytes_ = {static_cast<std::byte*>(::operator new(size, alignment)), Unmap{0}};
    std::fill_n(data(), size, std::byte{});
    return;
  }
  // Linux aligns a mapping to huge pages only if its size is a multiple of one.
  if (size >= huge_page_size) size = round_up(size, huge_page_size);
  void* bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (bytes == MAP_FAILED) throw std::bad_alloc();
  bytes_ = {static_cast<std::byte*>(bytes), Unmap{size}};
  if (size >= huge_page_size) populate({data(), size});
}

void Pages::Unmap::operator()(std::byte* bytes) const {
  if (size == 0) return ::operator delete(bytes, alignment);
  if (!unmap_spill(bytes)) munmap(bytes, size);
}

std::byte* Arena::allocate(size_t size) {
  size = round_up(size, cache_line);
  const std::scoped_lock lock(mutex_);
  if (size > left_) {
    // Larger steps later on keep the number of mappings far below the system's limit.
    left_ = std::max(size, huge_page_size * (1 + pages_.size() / 32));
    next_ = pages_.emplace_back(left_).data();
  }
  left_ -= size;
  return std::exchange(next_, next_ + size);
}

void Arena::adopt(Arena& other) {
  const std::scoped_lock lock(mutex_, other.mutex_);
  std::ranges::move(other.pages_, std::back_inserter(pages_));
  other.pages_.clear();
  other.left_ = 0;
}

}  // namespace crawlsight
