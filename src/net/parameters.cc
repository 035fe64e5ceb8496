#include "net/parameters.h"

#include <array>
#include <cstdint>

#include "core/text.h"

namespace crawlsight {
namespace {

struct KnownParameter {
  std::string_view name;  // A final '*' stands for any ending.
  ParameterKind kind = ParameterKind::tracking;
};

constexpr auto session = ParameterKind::session;

// "sid" and "ref" are left out: many sites select content with them.
constexpr auto known_parameters = std::to_array<KnownParameter>({
    {"utm_*"},
    {"gclid"},
    {"gclsrc"},
    {"gbraid"},
    {"wbraid"},
    {"dclid"},
    {"gad_*"},
    {"srsltid"},
    {"fbclid"},
    {"msclkid"},
    {"yclid"},
    {"ysclid"},
    {"ttclid"},
    {"twclid"},
    {"igshid"},
    {"li_fat_id"},
    {"mc_cid"},
    {"mc_eid"},
    {"mkt_tok"},
    {"_ga"},
    {"_gl"},
    {"_hsenc"},
    {"_hsmi"},
    {"hsa_*"},
    {"mtm_*"},
    {"pk_campaign"},
    {"pk_kwd"},
    {"pk_source"},
    {"pk_medium"},
    {"_openstat"},
    {"phpsessid", session},
    {"jsessionid", session},
    {"aspsessionid*", session},
    {"sessionid", session},
    {"session_id", session},
    {"sessid", session},
    {"oscsid", session},
    {"zenid", session},
    {"cfid", session},
    {"cftoken", session},
});

constexpr size_t opening_of(std::string_view name) {
  return (static_cast<size_t>(name[0] & 31) << 10 | static_cast<size_t>(name[1] & 31) << 5 | (name[2] & 31));
}

// Three letters rule out nearly every ordinary name, and this runs for each parameter of a log.
constexpr auto known_openings = [] {
  std::array<uint64_t, (1 << 15) / 64> bits{};
  for (const auto& known : known_parameters)
    bits[opening_of(known.name) / 64] |= uint64_t{1} << opening_of(known.name) % 64;
  return bits;
}();

// The name may be followed by anything.
bool may_be_known(std::string_view name) {
  return name.size() >= 3 && (known_openings[opening_of(name) / 64] >> opening_of(name) % 64 & 1) != 0;
}

}  // namespace

ParameterKind kind_of_parameter(std::string_view name) {
  if (!may_be_known(name)) return ParameterKind::content;
  for (const auto& [known, kind] : known_parameters) {
    if (known.ends_with('*') ? starts_with_ignoring_case(name, known.substr(0, known.size() - 1))
                             : equals_ignoring_case(name, known)) {
      return kind;
    }
  }
  return ParameterKind::content;
}

std::string_view content_parameters(std::string_view query, std::string& room) {
  bool is_doubtful = may_be_known(query);
  for_each_place_of('&', query, [&](size_t at) { is_doubtful |= may_be_known(query.substr(at + 1)); });
  if (!is_doubtful) return query;
  bool all_content = true;
  for_each_parameter(query, [&](std::string_view name, std::string_view /*whole*/) {
    all_content &= kind_of_parameter(name) == ParameterKind::content;
  });
  if (all_content) return query;
  room.clear();
  for_each_parameter(query, [&](std::string_view name, std::string_view whole) {
    if (kind_of_parameter(name) == ParameterKind::content) room.append(room.empty() ? "" : "&").append(whole);
  });
  return room;
}

}  // namespace crawlsight
