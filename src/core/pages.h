// Memory straight from the system, on huge pages where it offers them. Tables of many megabytes that are touched at
// random would otherwise spend more time on page faults and TLB misses than on their work.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace crawlsight {

inline constexpr size_t huge_page_size = 2 << 20;

// Has the system back whole huge pages of a fresh mapping now, which is quicker than a fault for each small one.
void populate(std::span<std::byte> fresh);

// Zero-filled. Past the memory limit, a spill file stands in.
class Pages {
 public:
  enum class Use { from_the_front, at_random };

  Pages() = default;
  explicit Pages(size_t size, Use use = Use::from_the_front);

  std::byte* data() const { return bytes_.get(); }

 private:
  struct Unmap {
    size_t size;
    void operator()(std::byte* bytes) const;
  };

  std::unique_ptr<std::byte, Unmap> bytes_;
};

// Hands out blocks that all live as long as it does. Any thread may ask.
class Arena {
 public:
  std::byte* allocate(size_t size);

  // Takes over the other's blocks.
  void adopt(Arena& other);

 private:
  std::mutex mutex_;
  std::vector<Pages> pages_;
  std::byte* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace crawlsight
