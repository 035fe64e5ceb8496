#pragma once

#include <array>
#include <cstddef>

namespace crawlsight {

// The items that pass a test whose outcome cannot be predicted. Listing them takes no branch, and neither does a loop
// over the list. At most `Capacity` may be offered.
template <class Item, size_t Capacity>
class Shortlist {
 public:
  void add_if(bool passes, const Item& item) {
    items_[size_] = item;
    size_ += size_t{passes};
  }

  size_t size() const { return size_; }
  const Item& operator[](size_t at) const { return items_[at]; }
  const Item* begin() const { return items_.data(); }
  const Item* end() const { return items_.data() + size_; }

 private:
  std::array<Item, Capacity> items_;
  size_t size_ = 0;
};

}  // namespace crawlsight
