// How a roll-up reads the hits. It says which it wants and what it tells apart. A ledger in memory gives it each hit;
// a database gives it one Bundle for all that are alike. So each roll-up is written once.
#pragma once

#include <span>

#include "rollup/bundle.h"
#include "rollup/selection.h"

namespace crawlsight {

// By RulingId: 1 if it is chosen, else 0.
using RulingMask = std::vector<uint8_t>;

RulingMask rulings_where(const Selection& selection, const std::function<bool(CrawlerId, Verdict)>& is_chosen);

// Which of a selection's hits.
struct Wanted {
  RulingMask rulings;  // Empty: all.

  // The rest only spare a database's work. A ledger in memory ignores them.
  std::vector<const Url*> urls;
  std::vector<UrlPattern> patterns;
  std::vector<FileType> file_types;  // Such as go by extension alone.
  bool troubled = false;
  bool changes = false;  // Of a URL's hits in a row with one status, the first. At one time, server errors come first.
};

// What a roll-up tells apart, besides host, crawler and judgement.
struct Grain {
  bool url = false;
  bool file_type = false;  // And whether there is a URL, and a query.
  bool source = false;
  bool answer = false;               // Status, method, and whether the size is known.
  bool duration = false;             // As finely as DurationHistogram does.
  Millis step{};                     // Times in different steps since 1970,
  std::vector<Instant> cuts;         // or one before and one from any of these.
  std::vector<UrlPattern> patterns;  // URLs that match different ones of these,
  std::vector<const Url*> urls;      // and each of these from all others.
};

// A database's answer. The `source` of a hit holds its ruling.
struct Answered {
  Arena arena;
  std::array<Pile<Hit>, Partition::count> hits;
  std::array<Pile<Bundle>, Partition::count> bundles;
};

// Making a pass may add URLs to the ledger. The selection must outlive it.
class Pass {
 public:
  // At least as many as there are rows.
  size_t size(size_t partition) const {
    return hits_of(partition).size() + (answered_ ? answered_->bundles[partition].size() : 0);
  }

 protected:
  Pass(const Selection& selection, const Wanted& wanted, const Grain* grain);

  void visit_hits(size_t partition, auto& visit) const {
    Picker picker(*this, partition);
    for (std::span<const Picked> block; !(block = picker.next()).empty();) {
      // Blocks lie scattered, so the processor cannot see the next one coming. It is fetched amid the work on this one.
      const std::span<const std::byte> coming = picker.coming();
      const size_t step = coming.size() / block.size();
      const std::byte* ahead = coming.data();
      for (const auto [hit, ruling] : block) {
        __builtin_prefetch(std::exchange(ahead, ahead + step), 0, 2);
        visit(*hit, ruling);
      }
    }
  }

  void visit_bundles(size_t partition, auto& visit) const {
    if (answered_) answered_->bundles[partition].for_each([&](const Bundle& bundle) { visit(bundle, bundle.ruling); });
  }

 private:
  struct Picked {
    const Hit* hit;
    RulingId ruling;
  };

  // Whose hit comes next cannot be predicted, so the wanted ones are picked out a block at a time, without a branch.
  class Picker {
   public:
    Picker(const Pass& pass, size_t partition);

    // Empty at the end.
    std::span<const Picked> next();
    std::span<const std::byte> coming() const { return std::as_bytes(hits_.block(block_)); }

   private:
    const Pass& pass_;
    const Pile<Hit>& hits_;
    bool filters_;
    std::vector<bool> urls_;
    size_t block_ = 0;
    bool is_sparse_ = false;
    std::array<Picked, Pile<Hit>::block_rows> picked_;
  };

  const Pile<Hit>& hits_of(size_t partition) const {
    return answered_ ? answered_->hits[partition] : selection_->ledger().partitions[partition].hits;
  }

  const Selection* selection_;
  RulingMask rulings_;
  std::unique_ptr<const Answered> answered_;
};

class HitPass : public Pass {
 public:
  explicit HitPass(const Selection& selection, const Wanted& wanted = {}) : Pass(selection, wanted, nullptr) {}

  // Calls `visit(hit, ruling_id)` for each request.
  void for_each(size_t partition, auto&& visit) const { visit_hits(partition, visit); }
};

class SumPass : public Pass {
 public:
  SumPass(const Selection& selection, const Wanted& wanted, const Grain& grain) : Pass(selection, wanted, &grain) {}

  // Calls `visit(hits, ruling_id)` with a Hit or a Bundle.
  void for_each(size_t partition, auto&& visit) const {
    visit_hits(partition, visit);
    visit_bundles(partition, visit);
  }
};

}  // namespace crawlsight
