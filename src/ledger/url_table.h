// The hosts and URLs of a ledger, while several threads record into it.
//
// Looking up each URL as it comes would touch a table of many megabytes at random, and wait for memory each time. So a
// thread queues hits and landings by partition, and looks up the URLs of some hundreds at once in that partition's own
// small index.
#pragma once

#include <mutex>

#include "core/fingerprint_index.h"
#include "ledger/keys.h"

namespace crawlsight {

class UrlTable {
 public:
  // The indexes start afresh whenever they would outgrow `index_bytes`.
  UrlTable(Ledger& ledger, uint64_t index_bytes);

  // Any thread may ask.
  HostId host(std::string_view normal_name);

  // Call it once every queue is flushed and the ledger has all hits and landings.
  void remove_repeats(size_t threads);

 private:
  friend class UrlQueue;

  struct Shelf {
    std::mutex mutex;
    FingerprintIndex index{FingerprintIndex::Fit::tight};
    bool has_forgotten = false;
  };

  Ledger& ledger_;
  size_t most_in_index_;
  std::mutex naming_;
  std::array<Shelf, Partition::count> shelves_;
};

// One thread's hits and landings on their way into its ledger, and their URLs on theirs into the table.
class UrlQueue {
 public:
  UrlQueue(UrlTable& table, Ledger& own) : table_(table), own_(own) {}

  // `row` is a Hit or a Landing. It reaches the ledger, with its URL's number, by the next `flush`.
  template <class Row>
  void add(Fingerprint key, HostId host, std::string_view target, const Row& row) {
    Lane& lane = lanes_[partition_of(key)];
    const size_t size = size_of(target.size());
    if (size > static_cast<size_t>(lane.end - lane.next)) [[unlikely]]
      make_room(partition_of(key), size);
    Entry& entry = *new (std::exchange(lane.next, lane.next + size)) Entry;
    entry.key_high = key.high;
    entry.key_low = static_cast<uint32_t>(key.low);
    entry.size_and_kind = static_cast<uint32_t>(target.size() << 1) | uint32_t{std::is_same_v<Row, Landing>};
    (new (entry.row.data()) Row(row))->url = host;
    copy_text(target, entry.text());
    // More lanes grow at once than the processor can foresee.
    __builtin_prefetch(entry.text() + 128, 1);
    __builtin_prefetch(entry.text() + 192, 1);
  }

  void flush();

 private:
  struct Entry {
    uint64_t key_high;
    uint32_t key_low;
    uint32_t size_and_kind;
    std::array<std::byte, sizeof(Hit)> row;  // Both kinds open with `url`, which holds the host.

    Fingerprint key() const { return {key_high, key_low}; }
    HostId host() const { return static_cast<HostId>(load_word(reinterpret_cast<const char*>(row.data()))); }
    bool is_landing() const { return (size_and_kind & 1) != 0; }
    template <class Row>
    Row& as() {
      return *std::launder(reinterpret_cast<Row*>(row.data()));
    }
    char* text() { return reinterpret_cast<char*>(this + 1); }
    std::string_view target() { return {text(), size_and_kind >> 1}; }
  };

  struct Lane {
    // Some hundreds of URLs: several for each page of an index, while all lanes together still fit the cache.
    static constexpr size_t usual_size = 16 << 10;
    static constexpr size_t most_entries = usual_size / sizeof(Entry);

    std::byte* next = nullptr;
    std::byte* end = nullptr;
    std::unique_ptr<std::byte[]> start;
  };

  static size_t size_of(size_t text_size) {
    return (sizeof(Entry) + text_size + alignof(Entry) - 1) / alignof(Entry) * alignof(Entry);
  }

  void make_room(size_t partition, size_t size);
  void flush(size_t partition);
  void number_urls(size_t partition, std::span<Entry* const> entries, std::span<UrlId> numbers);

  UrlTable& table_;
  Ledger& own_;
  std::array<Lane, Partition::count> lanes_;
};

}  // namespace crawlsight
