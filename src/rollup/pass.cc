#include "rollup/pass.h"

#include "rollup/sum_server.h"

namespace crawlsight {

RulingMask rulings_where(const Selection& selection, const std::function<bool(CrawlerId, Verdict)>& is_chosen) {
  const Groups& groups = selection.groups();
  std::vector<uint8_t> of_group;
  for (const auto& [crawler, verdict] : groups.keys) of_group.push_back(is_chosen(crawler, verdict) ? 1 : 0);
  RulingMask mask(groups.of_ruling.size());
  std::ranges::transform(groups.of_ruling, mask.begin(),
                         [chosen = of_group.data()](GroupId group) { return chosen[group]; });
  return mask;
}

Pass::Pass(const Selection& selection, const Wanted& wanted, const Grain* grain) : selection_(&selection) {
  const Filter& filter = selection.filter();
  if (selection.server() != nullptr) {
    answered_ = selection.server()->read(selection, wanted, grain);
  } else if (filter.crawlers.empty() && filter.verdicts.empty()) {
    rulings_ = wanted.rulings;
  } else {
    rulings_ = rulings_where(selection, std::bind_front(&Filter::passes_claim, &filter));
    std::ranges::transform(wanted.rulings, rulings_, rulings_.begin(), std::bit_and<uint8_t>{});
  }
}

Pass::Picker::Picker(const Pass& pass, size_t partition)
    : pass_(pass),
      hits_(pass.hits_of(partition)),
      filters_(!pass.answered_ && !pass.selection_->passes_all_but_claims()),
      urls_(filters_ ? pass.selection_->passing_urls(partition) : std::vector<bool>()) {}

std::span<const Pass::Picked> Pass::Picker::next() {
  const Selection& selection = *pass_.selection_;
  const Verdicts& verdicts = selection.verdicts();
  const uint8_t* const wanted = pass_.rulings_.data();
  const bool takes_all = pass_.rulings_.empty();
  const bool source_is_ruling = pass_.answered_ || !verdicts.change_by_day();
  Picked* end = picked_.data();
  for (std::span<const Hit> block; end == picked_.data() && !(block = hits_.block(block_++)).empty();) {
    if (source_is_ruling && takes_all) {
      for (const Hit& hit : block) *end++ = {&hit, hit.source};
    } else {
      // Where few are wanted, little work is left to hide the wait for the next block behind.
      const Hit* ahead = is_sparse_ && !coming().empty() ? hits_.block(block_).data() : block.data();
      for (const Hit& hit : block) {
        __builtin_prefetch(ahead++, 0, 2);
        const RulingId ruling = source_is_ruling ? hit.source : verdicts.ruling_of(hit);
        *end = {&hit, ruling};
        end += takes_all ? 1 : wanted[ruling];
      }
      is_sparse_ = end - picked_.data() < Pile<Hit>::block_rows / 4;
    }
    if (!filters_) continue;
    end = std::remove_if(picked_.data(), end, [&](Picked each) {
      const Hit& hit = *each.hit;
      return !urls_[hit.url] || !selection.filter().passes_time(hit.time()) || !selection.has_status(hit.status());
    });
  }
  return {picked_.data(), end};
}

}  // namespace crawlsight
