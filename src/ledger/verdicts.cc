#include "ledger/verdicts.h"

#include <algorithm>

#include "core/parallel.h"
#include "ledger/kept_verdicts.h"

namespace crawlsight {
namespace {

const Verifier& with_lists_for(const Ledger& ledger, Verifier& verifier, const KeptVerdicts* kept) {
  std::vector<bool> seen(UINT16_MAX + 1);
  std::vector<CrawlerId> claimed;
  const auto note = [&](const Source& source) {
    if (!source.key.has_address || seen[source.key.crawler]) return;
    seen[source.key.crawler] = true;
    claimed.push_back(source.key.crawler);
  };
  if (kept == nullptr) {
    ledger.sources.for_each(note);
  } else {
    for (const KeptClaim& claim : kept->claims()) {
      if (!claim.is_settled(verifier.today())) note(ledger.sources[claim.source]);
    }
    ledger.relays.for_each([&](const Relay& relay) { note({{.crawler = relay.crawler, .has_address = true}}); });
  }
  std::ranges::sort(claimed);
  verifier.fetch_lists(claimed);
  return verifier;
}

}  // namespace

Verdicts::Verdicts(const Ledger& ledger, Verifier& verifier, size_t threads, const KeptVerdicts* kept)
    : ledger_(ledger), kept_(kept), verifier_(with_lists_for(ledger, verifier, kept)), proxies_(ledger, verifier) {
  judge_all(threads);
  if (look_up_doubtful(verifier)) judge_all(threads);
  if (!verifier.direct() && find_proxies()) judge_all(threads);
}

void Verdicts::judge_all(size_t threads) {
  constexpr SourceId per_job = 4096;
  const SourceId count = ledger_.sources.size();
  rulings_.assign(count, {});
  daily_rulings_.clear();
  added_.clear();
  std::vector<std::vector<SourceId>> changing(threads);
  parallel_for((count + per_job - 1) / per_job, threads, [&](size_t job, size_t worker) {
    const SourceId first = static_cast<SourceId>(job) * per_job;
    for (SourceId id = first; id < std::min(first + per_job, count); ++id) {
      const Source& source = ledger_.sources[id];
      rulings_[id] = {source.key.crawler, judgement_on(id, source.first_day)};
      bool changes = false;
      source.for_each_day([&](DayNumber day) {
        changes = changes || (day != source.first_day && judgement_on(id, day) != rulings_[id].judgement);
      });
      if (changes) changing[worker].push_back(id);
    }
  });
  for (const auto& sources : changing) {
    for (const SourceId id : sources) add_daily_rulings(id);
  }
}

void Verdicts::add_daily_rulings(SourceId source) {
  const Source& row = ledger_.sources[source];
  std::vector<RulingId>& daily = daily_rulings_[source];
  daily.assign(row.last_day - row.first_day + 1U, source);
  std::vector<RulingId> own{source};
  row.for_each_day([&](DayNumber day) {
    const Judgement judgement = judgement_on(source, day);
    auto same = std::ranges::find(own, judgement, [&](RulingId id) { return rulings_[id].judgement; });
    if (same == own.end()) {
      same = own.insert(own.end(), ruling_count());
      rulings_.push_back({row.key.crawler, judgement});
      added_.emplace_back(source, day);
    }
    daily[day - row.first_day] = *same;
  });
}

bool Verdicts::look_up_doubtful(Verifier& verifier) const {
  std::vector<std::pair<uint32_t, Claim>> doubtful;
  for (RulingId id = 0; id < ruling_count(); ++id) {
    if (rulings_[id].judgement.verdict == Verdict::verified) continue;
    const auto [source, day] = first_day_of(id);
    const KeptClaim* kept = kept_ != nullptr ? kept_->find(source, ledger_.sources[source].last_day) : nullptr;
    if (kept != nullptr && rulings_[id].judgement.verdict == Verdict::fake && kept->is_settled(verifier.today()))
      continue;
    const Claim claim = proxies_.claim(ledger_.sources[source].key, day);
    if (verifier.wants_dns(claim)) doubtful.emplace_back(ledger_.sources[source].requests, claim);
  }
  std::ranges::sort(doubtful, std::greater{},
                    [](const auto& entry) { return std::tie(entry.first, entry.second.address); });
  std::vector<Claim> busiest_first;
  busiest_first.reserve(doubtful.size());
  for (const auto& [requests, claim] : doubtful) busiest_first.push_back(claim);
  verifier.look_up(busiest_first);
  return !busiest_first.empty();
}

bool Verdicts::find_proxies() {
  DaySet verified_on;
  DayNumber first_failure = UINT16_MAX;
  DayNumber last_failure = 0;
  std::vector<SourceId> failed;
  for (RulingId id = 0; id < ruling_count(); ++id) {
    const Verdict verdict = rulings_[id].judgement.verdict;
    if (verdict == Verdict::unverifiable) continue;
    const SourceId number = first_day_of(id).first;
    const Source& source = ledger_.sources[number];
    if (verdict == Verdict::fake) {
      failed.push_back(number);
      first_failure = std::min(first_failure, source.first_day);
      last_failure = std::max(last_failure, source.last_day);
      continue;
    }
    source.for_each_day([&](DayNumber own) {
      if (ruling_on(number, own) == id) verified_on.set(own);
    });
  }
  // As in most logs: crawlers got through with their own addresses on every day in question.
  size_t day = first_failure;
  while (day <= last_failure && verified_on[day]) ++day;
  if (day > last_failure) return false;
  return proxies_.weigh_browsers(ledger_, verified_on, failed);
}

RulingId Verdicts::ruling_on(SourceId source, DayNumber day) const {
  const auto daily = daily_rulings_.find(source);
  return daily == daily_rulings_.end() ? source : daily->second[day - ledger_.sources[source].first_day];
}

std::string Verdicts::evidence(RulingId ruling) const {
  const auto [source, day] = first_day_of(ruling);
  return evidence_on(source, day);
}

Judgement Verdicts::judgement_on(SourceId source, DayNumber day) const {
  const Source::Key& key = ledger_.sources[source].key;
  const KeptClaim* kept = kept_ != nullptr ? kept_->find(source, day) : nullptr;
  if (kept == nullptr) return judge(key, day);
  const Judgement fresh = judge(key, kept->day);
  return kept->outranks(fresh, key, verifier_.today(), verifier_.direct()) ? *kept->judgement : fresh;
}

std::string Verdicts::evidence_on(SourceId source, DayNumber day) const {
  const KeptClaim* kept = kept_ != nullptr ? kept_->find(source, day) : nullptr;
  if (kept != nullptr && kept->judgement == judgement_on(source, day)) return kept_->sentence(*kept);
  return verifier_.evidence(proxies_.claim(ledger_.sources[source].key, day));
}

}  // namespace crawlsight
