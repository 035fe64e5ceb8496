// How much memory the process may hold, and what gives way first as it nears that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace crawlsight {

// Until this is called nothing spills, so a service that reads no logs never needs a disk. Without a size, the limit is
// four fifths of what the machine or its container has.
void impose_memory_limit(std::optional<uint64_t> bytes);

uint64_t memory_limit();
bool has_memory_limit();
bool is_memory_limit_chosen();  // By the user.

// The percentage of the limit up to which a kind of data is still kept in memory. The rest is room for the pages of
// spill files that are in use.
enum class Claimant : uint8_t {
  rows = 25,     // Written once, and read a partition at a time.
  arrays = 40,   // The roll-ups' working tables.
  indexes = 55,  // Touched at random, so a file would serve them worst.
};

bool fits_in_memory(size_t size, Claimant claimant);

struct Residence {
  uint64_t all = 0;
  uint64_t own = 0;  // Less the pages of files, which the system can take back at any time.
};

// Zeros where the system does not say.
Residence residence();

}  // namespace crawlsight
