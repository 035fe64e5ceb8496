// The fingerprints under which rows are found, the same in every ledger of a run.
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

}  // namespace crawlsight
