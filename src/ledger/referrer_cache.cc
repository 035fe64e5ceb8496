#include "ledger/referrer_cache.h"

namespace crawlsight {
namespace {

// The start of a URL up to the end of its host.
std::string_view origin_of(std::string_view url) {
  constexpr size_t past_scheme = 13;  // "android-app://" is the longest, and no search engine's host ends sooner.
  return url.substr(0, url.find('/', past_scheme + 1));
}

}  // namespace

ReferrerId ReferrerCache::look_up(std::string_view url) {
  constexpr size_t most_origins = 100'000;
  if (index_.size() > most_origins) index_.clear();
  // Search engines send their origin alone, which then need not be looked for.
  constexpr size_t usual_size = 32;
  const std::string_view origin = url.size() <= usual_size ? url : origin_of(url);
  const auto found = static_cast<ReferrerId>(
      index_.find_or_add(fingerprint_of<usual_size>(origin), [&] { return referrer_of(origin).value_or(none); }));
  if (found != none) {
    last_url_ = url;
    last_ = found;
  }
  return found;
}

}  // namespace crawlsight
