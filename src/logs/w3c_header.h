// What the directives of a W3C extended log say about the rows that follow them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "logs/values.h"

namespace crawlsight {

// The directive that a line holds, from its '#', or nothing. Joined files leave byte-order marks before some.
std::string_view w3c_directive(std::string_view line);

struct W3cHeader {
  enum class Writer : uint8_t { unnamed, iis, asp_net_core, cloudfront };

  // Column numbers.
  static constexpr uint32_t absent = ~uint32_t{0};
  struct Columns {
    uint32_t date = absent, time = absent, peer = absent, forwarded_for = absent, host = absent, method = absent,
             uri = absent, query = absent, status = absent, bytes = absent, duration = absent, referrer = absent,
             agent = absent;
  };

  void read(std::string_view directive);

  // Why no row can be read under this header, or null.
  const char* flaw() const;

  // The draft standard says seconds and Microsoft writes milliseconds, so an unnamed writer's unit is unknown.
  bool knows_unit_of_duration() const { return writer != Writer::unnamed || duration_in_millis; }

  Writer writer = Writer::unnamed;
  bool microsoft = false;  // The latest #Software line says so.
  uint32_t column_count = 0;
  Columns columns;
  bool local_clock = false;
  bool duration_in_millis = false;  // By the column's own name.
  std::string start_date;           // For rows that hold only a time.

 private:
  void read_fields(std::string_view names);
};

}  // namespace crawlsight
