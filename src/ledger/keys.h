// How rows are found and added. Their fingerprints are the same in every ledger of a run.
#pragma once

#include "core/hash.h"
#include "ledger/ledger.h"

namespace crawlsight {

inline Fingerprint source_fingerprint(const Source::Key& key) {
  return fingerprint_of_words(key.address.high, key.address.low, uint64_t{key.place.file} << 32 | key.place.member,
                              uint64_t{key.product} << 32 | uint64_t{key.crawler} << 1 | uint64_t{key.has_address});
}

inline Fingerprint url_fingerprint(uint64_t host_hash, std::string_view target) {
  return fingerprint_of<64>(target, host_hash);
}

inline size_t partition_of(Fingerprint url) { return url.low % Partition::count; }

inline UrlId add_url(Partition& partition, HostId host, std::string_view target, Arena& arena) {
  char* const kept = partition.text.room_for(target.size(), arena);
  copy_text(target, kept);
  // The caller's text is in the cache, and the copy is still on its way there.
  return partition.urls.push(Url(host, target, {target.data(), find_byte(target, '?')}).moved_to(kept), arena);
}

}  // namespace crawlsight
