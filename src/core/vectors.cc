#include "core/vectors.h"

namespace crawlsight {

#ifdef __x86_64__
// The first processors with AVX-512 slow down when it is used. They lack these carry-less products, too.
const bool has_wide_vectors = [] {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("aes") && __builtin_cpu_supports("vpclmulqdq");
}();
#endif

}  // namespace crawlsight
