#pragma once

#include <optional>

#include "identity/trusted_proxies.h"
#include "ledger/agent_cache.h"
#include "logs/request.h"

namespace crawlsight {

// Who sent the request, as far as the proxies that the user trusts vouch for it.
inline std::optional<Address> client_of(const Request& request, const TrustedProxies& proxies) {
  if (const int64_t quad = parse_dotted_quad(request.peer); quad >= 0 && request.forwarded_for.empty()) {
    return Address::from_v4(static_cast<uint32_t>(quad));
  }
  const std::optional<Address> peer = parse_address(request.peer);
  return peer ? proxies.client_of(*peer, request.forwarded_for) : peer;
}

inline Source::Key source_key(Claimed claimed, std::optional<Address> client, Place place) {
  if (claimed.crawler() == other_bot || !client) return {.product = claimed.product(), .crawler = claimed.crawler()};
  return {*client, ends_in_zero_byte(*client) ? place : Place{}, 0, claimed.crawler(), true};
}

}  // namespace crawlsight
