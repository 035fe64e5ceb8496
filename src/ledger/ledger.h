// What one pass over the logs records. Every summary and finding is worked out from it.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "ledger/pile.h"
#include "ledger/rows.h"
#include "logs/reader.h"

namespace crawlsight {

class FingerprintIndex;

// Numbers texts in the order in which they come. Number 0 is the empty text.
class Names {
 public:
  Names() { add(""); }

  uint32_t add(std::string_view name);
  std::optional<uint32_t> find(std::string_view name) const;
  const std::string& operator[](uint32_t number) const { return names_[number]; }
  uint32_t size() const { return static_cast<uint32_t>(names_.size()); }

 private:
  std::vector<std::string> names_;
  std::map<std::string, uint32_t, std::less<>> numbers_;
};

// The URLs that share the low bits of a hash, with their hits and landings. Each can be worked on by itself.
struct Partition {
  static constexpr size_t count = 64;

  Pile<Url> urls;
  Pile<Hit> hits;  // In no order.
  Pile<Landing> landings;
  TextPile text;
};

// Where a ledger keeps the URL of this normal host and target. It differs from run to run.
size_t partition_of(std::string_view host, std::string_view target);

// The public client addresses of one log, as far as they show whether it hides their last byte.
struct AddressMasking {
  bool any_unmasked = false;
  std::set<Address> zero_ended;  // Gathered only until there are enough.

  // By chance, one address in 256 ends in zero; this many and no other is no chance.
  static constexpr size_t enough = 5;
  bool is_masked() const { return !any_unmasked && zero_ended.size() >= enough; }
};

struct Ledger {
  std::unique_ptr<Arena> arena = std::make_unique<Arena>();  // Holds every pile's rows.

  Names hosts;     // 0: the log names none.
  Names products;  // Of `other-bot` sources.
  Names firewall_rules;
  std::array<Partition, Partition::count> partitions;
  Pile<Source> sources;
  Pile<Relay> relays;
  Pile<FirewallBlock> blocks;
  Pile<Traffic> traffic;
  Pile<NetworkDay> networks;
  std::map<Place, AddressMasking> masking;
  std::vector<Input> inputs;
};

// Takes over the rows of ledgers that were recorded with the same UrlTable, which is that of `into`. Any order gives
// the same content; the numbers of sources, and the order of rows, may differ. `sources` is the index of those of
// `into`.
void merge(Ledger& into, FingerprintIndex sources, std::span<Ledger> others, size_t threads);

}  // namespace crawlsight
