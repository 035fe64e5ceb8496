// The verdict of each source on each UTC day. It is joined to hits late, so that DNS can answer after the scan.
#pragma once

#include <unordered_map>
#include <vector>

#include "identity/verifier.h"
#include "ledger/proxy_evidence.h"

namespace crawlsight {

class KeptVerdicts;

using RulingId = uint32_t;

// A source with one judgement. Nearly every source has the same on all its days, and then a ruling of its own number.
struct Ruling {
  CrawlerId crawler = other_bot;
  Judgement judgement;
};

class Verdicts {
 public:
  // Has the verifier fetch the lists and look up the addresses that the ledger needs. Both must outlive this,
  // as must the verdicts that a store `kept` for this ledger.
  Verdicts(const Ledger& ledger, Verifier& verifier, size_t threads, const KeptVerdicts* kept = nullptr);

  RulingId ruling_of(const Hit& hit) const {
    if (daily_rulings_.empty()) [[likely]]
      return hit.source;
    return ruling_on(hit.source, hit.day());
  }

  // If not, each source's number is that of its ruling.
  bool change_by_day() const { return !daily_rulings_.empty(); }

  const Ruling& operator[](RulingId ruling) const { return rulings_[ruling]; }
  RulingId ruling_count() const { return static_cast<RulingId>(rulings_.size()); }
  const Source& source_of(RulingId ruling) const { return ledger_.sources[first_day_of(ruling).first]; }

  // The sentence that says why.
  std::string evidence(RulingId ruling) const;

  RulingId ruling_on(SourceId source, DayNumber day) const;
  Judgement judgement_on(SourceId source, DayNumber day) const;
  std::string evidence_on(SourceId source, DayNumber day) const;

  // For a request read a second time.
  Judgement judge(const Source::Key& key, DayNumber day) const { return verifier_.judge(proxies_.claim(key, day)); }

 private:
  void judge_all(size_t threads);
  void add_daily_rulings(SourceId source);
  bool look_up_doubtful(Verifier& verifier) const;
  bool find_proxies();
  std::pair<SourceId, DayNumber> first_day_of(RulingId ruling) const {
    const SourceId count = ledger_.sources.size();
    return ruling < count ? std::pair(ruling, ledger_.sources[ruling].first_day) : added_[ruling - count];
  }

  const Ledger& ledger_;
  const KeptVerdicts* kept_;
  const Verifier& verifier_;
  ProxyEvidence proxies_;
  std::vector<Ruling> rulings_;
  // For the sources whose judgement changes: the ruling of each day from the first, and where the added ones begin.
  std::unordered_map<SourceId, std::vector<RulingId>> daily_rulings_;
  std::vector<std::pair<SourceId, DayNumber>> added_;
};

}  // namespace crawlsight
