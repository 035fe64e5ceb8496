// A shortcut for JSON lines that differ from an earlier one only in their values, as most of a log's do.
//
//   learnt from   {"ip":"192.0.2.1","status":200}
//   steps         {"ip":" STRING     ","status": SCALAR     }
//
// Whatever it accepts, JsonScanner reads the same. It declines everything else, and any line with an escape.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/text.h"
#include "logs/binding.h"
#include "logs/json_scanner.h"
#include "logs/values.h"

namespace crawlsight {

class JsonShape {
 public:
  struct Value {
    std::string_view text;  // Within the line.
    const Binding* binding;
  };

  // `values` are all those of a line that the scanner has accepted, in order.
  void learn(const Line& line, const std::vector<Value>& values) {
    steps_.clear();
    if (line.text.contains('\\')) return;
    mark_count_ = line.mark_count();
    size_t at = 0;
    size_t marks = 0;
    for (const auto& [text, binding] : values) {
      const std::string_view fixed(line.text.data() + at, text.data());
      marks += static_cast<size_t>(std::ranges::count(fixed, '"'));
      steps_.push_back({Fixed(fixed), binding, marks});
      at += fixed.size() + text.size();
    }
    ending_ = Fixed(line.text.substr(at));
  }

  // Calls `take(binding, text)` for each value that has a binding, also for some of a line that it then declines.
  bool read(const Line& line, auto take) const {
    if (steps_.empty() || line.mark_count() != mark_count_) return false;
    const char* const text = line.text.data();
    size_t at = 0;
    for (const Step& step : steps_) {
      if (!step.before.stands_at(line.text, at)) return false;
      const size_t start = at += step.before.size;
      if (step.marks_before % 2 == 1) {
        at = line.mark(step.marks_before);
      } else {
        at += leading_count(text + at).digits;
        while (text[at] > ' ' && !ends_json_scalar(text[at])) ++at;
      }
      if (step.binding != nullptr) take(*step.binding, std::string_view(text + start, at - start));
    }
    return at + ending_.size == line.text.size() && ending_.stands_at(line.text, at);
  }

 private:
  // Text that is compared as two masked vectors, which is all of most keys.
  struct Fixed {
    static constexpr size_t head_size = 32;
    using Words [[gnu::vector_size(16)]] = uint64_t;

    explicit Fixed(std::string_view text) : size(text.size()), rest(text.substr(std::min(size, head_size))) {
      std::memset(masks.data(), 0xFF, text.copy(reinterpret_cast<char*>(words.data()), head_size));
    }

    bool stands_at(std::string_view padded, size_t at) const {
      const auto difference = [&](size_t half) {
        Words found;
        std::memcpy(&found, padded.data() + at + half * sizeof found, sizeof found);
        return (found ^ words[half]) & masks[half];
      };
      const Words either = difference(0) | difference(1);
      return (either[0] | either[1]) == 0 && (size <= head_size || padded.substr(at + head_size).starts_with(rest));
    }

    std::array<Words, 2> words{};
    std::array<Words, 2> masks{};
    size_t size;
    std::string rest;
  };

  struct Step {
    Fixed before;
    const Binding* binding;
    size_t marks_before;  // Odd where the value is a string.
  };

  std::vector<Step> steps_;
  Fixed ending_{""};
  size_t mark_count_ = 0;
};

}  // namespace crawlsight
