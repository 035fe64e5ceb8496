// What each family of formats provides. To add one, implement these and list it in recognise.cc.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/zone.h"
#include "logs/binding.h"
#include "logs/line_index.h"
#include "logs/loose_stamp.h"
#include "logs/request.h"

namespace crawlsight {

class Format;
struct LineRun;

// What the user has said about the logs.
struct FormatOptions {
  Zone log_zone;  // Of stamps that carry none.
  DateOrder date_order = DateOrder::unknown;
  std::vector<FieldChoice> fields;
  std::shared_ptr<const Format> declared;  // By --log-format. A file that it does not fit is recognised as usual.
};

// Room for text that had to be unescaped. It is reused, so nothing is allocated per line.
class Scratch {
 public:
  // Empty, and good until `clear`.
  std::string& next() {
    if (used_ == strings_.size()) strings_.push_back(std::make_unique<std::string>());
    std::string& text = *strings_[used_++];
    text.clear();
    return text;
  }

  void clear() { used_ = 0; }

 private:
  std::vector<std::unique_ptr<std::string>> strings_;
  size_t used_ = 0;
};

// What a line proved to be.
struct Parsed {
  enum Kind : uint8_t { request, skipped, rejected };

  Kind kind = request;
  const char* cause = nullptr;  // Of a rejection; good until the parser's next line.

  static constexpr Parsed reject(const char* cause) { return {rejected, cause}; }
};

struct RunOutcome {
  size_t requests = 0;
  Parsed next;  // Unless all lines were requests: what the one after those was.
};

// Reads the lines of one chunk, in order.
class LineParser {
 public:
  virtual ~LineParser() = default;

  // `request` comes in blank. The line is neither empty nor over the size limit.
  virtual Parsed parse(const Line& line, Request& request, Scratch& scratch) = 0;

  // The same for many lines. A busy format overrides it, so that `parse` is inlined.
  virtual RunOutcome parse_run(const LineRun& run);

  // Asked of a last line that has no line end, which may pass for a whole line of a shorter layout.
  virtual bool looks_cut(const Line& /*line*/, bool /*others_have_agents*/) const { return false; }

  // Of the last line, where the format repeats requests.
  virtual std::string_view request_id() const { return ""; }
};

// A format together with what earlier lines have said, such as the latest header. It never changes.
class Format {
 public:
  virtual ~Format() = default;

  virtual std::string name() const = 0;
  virtual Delimiters delimiters() const = 0;
  virtual std::unique_ptr<LineParser> make_parser() const = 0;

  // The format for the lines after this chunk, or null if it is the same. Chunks queue for this, so it must be quick.
  virtual std::shared_ptr<const Format> after(std::string_view /*chunk*/) const { return nullptr; }

  // The sample that it was learnt from is of this format, even if no line of it is a request.
  virtual bool is_proven() const { return false; }
  // One request may have several lines.
  virtual bool repeats_requests() const { return false; }
  // What the user should know of how the log is read, if anything.
  virtual std::string caveat() const { return ""; }
};

}  // namespace crawlsight
