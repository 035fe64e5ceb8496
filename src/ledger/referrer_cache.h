// A Referer header is matched once for each origin, and from then on found by its hash.
#pragma once

#include <string>

#include "core/fingerprint_index.h"
#include "ledger/referrers.h"

namespace crawlsight {

class ReferrerCache {
 public:
  static constexpr ReferrerId none = UINT8_MAX;

  // Most often it is the same search engine as the last time.
  ReferrerId identify(std::string_view url) { return url == last_url_ ? last_ : look_up(url); }

 private:
  ReferrerId look_up(std::string_view url);

  FingerprintIndex index_;
  std::string last_url_;
  ReferrerId last_ = none;
};

}  // namespace crawlsight
