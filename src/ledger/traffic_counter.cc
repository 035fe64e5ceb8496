#include "ledger/traffic_counter.h"

namespace crawlsight {

Load& TrafficCounter::row_of(uint32_t status_class) {
  const auto minute = static_cast<uint32_t>(minute_start_.time_since_epoch() / one_minute);
  const auto add_row = [&] {
    return ledger_.traffic.push({minute, host_ & Traffic::host_mask, status_class & 7U}, *ledger_.arena);
  };
  // A minute not seen before needs no look-up, old ones can be forgotten, and a straggler just gets a second row.
  constexpr size_t rows_remembered = 10'000;
  if (minute_is_new_) return ledger_.traffic[add_row()].load;
  if (index_.size() > rows_remembered) index_.clear();
  return ledger_.traffic[index_.find_or_add(fingerprint_of_words(minute, host_, status_class), add_row)].load;
}

void TrafficCounter::flush() {
  for (uint32_t status_class = 0; status_class < Traffic::status_classes; ++status_class) {
    auto& [one, other] = loads_[status_class];
    if (one.counts + other.counts == 0) continue;
    const ShortLoad both{one.counts + other.counts, one.bytes + other.bytes, one.micros + other.micros};
    row_of(status_class).add(both.in_full());
    one = other = {};
  }
}

void TrafficCounter::start_minute(Instant time, HostId host) {
  flush();
  minute_start_ = std::chrono::floor<std::chrono::minutes>(time);
  host_ = host;
  minute_is_new_ = minute_start_ > latest_minute_;
  latest_minute_ = std::max(latest_minute_, minute_start_);
}

}  // namespace crawlsight
