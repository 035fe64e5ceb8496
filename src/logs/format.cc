#include "logs/format.h"

#include "logs/line_run.h"

namespace crawlsight {

RunOutcome LineParser::parse_run(const LineRun& run) { return run.read_with(*this); }

}  // namespace crawlsight
