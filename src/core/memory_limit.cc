// `operator new` asks these, so they must not allocate.
#include "core/memory_limit.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

namespace crawlsight {
namespace {

constinit std::atomic<bool> imposed = false;
constinit std::atomic<uint64_t> chosen_limit = 0;
constinit std::atomic<uint64_t> ever_asked = 0;

// The numbers that open one of the kernel's small files; zeros for any that it lacks.
std::array<uint64_t, 3> numbers_in(const char* path) {
  std::array<uint64_t, 3> numbers{};
  std::array<char, 128> text{};
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return numbers;
  if (char* next = text.data(); read(file, next, text.size() - 1) > 0) {
    for (uint64_t& number : numbers) number = std::strtoull(next, &next, 10);
  }
  close(file);
  return numbers;
}

uint64_t page_size() { return static_cast<uint64_t>(sysconf(_SC_PAGESIZE)); }

uint64_t machine_memory() {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_size();
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (const uint64_t allowed = numbers_in(path)[0]; allowed > 0) bytes = std::min(bytes, allowed);
  }
  return bytes;
}

}  // namespace

uint64_t memory_limit() {
  static const uint64_t by_default = machine_memory() / 5 * 4;
  return chosen_limit > 0 ? chosen_limit.load() : by_default;
}

void impose_memory_limit(std::optional<uint64_t> bytes) {
  chosen_limit = bytes.value_or(0);
  imposed = true;
}

bool has_memory_limit() { return imposed; }
bool is_memory_limit_chosen() { return chosen_limit > 0; }

bool fits_in_memory(size_t size, Claimant claimant) {
  if (!imposed) return true;
  const uint64_t allowed = memory_limit() / 100 * static_cast<uint64_t>(claimant);
  // Most runs never ask for that much in all, and need not measure.
  return (ever_asked += size) <= allowed || residence().own + size <= allowed;
}

Residence residence() {
  const auto [mapped, resident, of_files] = numbers_in("/proc/self/statm");
  return {resident * page_size(), (resident - of_files) * page_size()};
}

}  // namespace crawlsight
