#include "store/recording.h"

#include "ledger/recorder.h"

namespace crawlsight {
namespace {

// The only thread's sink, so that logs come one after another.
class StretchRecorder final : public RequestSink {
 public:
  StretchRecorder(Ledger& ledger, UrlTable& urls, std::span<Stretch> stretches, const IngestSettings& settings)
      : ledger_(ledger),
        stretches_(stretches),
        recorder_(ledger, urls, settings.matcher, settings.proxies, settings.default_host) {}

  // The files that are read next are the stretches from this one on.
  void start_at(uint32_t stretch) {
    first_ = stretch;
    end_those_before(stretch);
  }

  void take(const Batch& batch, Place place) override {
    end_those_before(first_ + place.file);
    recorder_.take(batch, {current_, 0});
  }

  void end_chunk(uint64_t ticket) override { recorder_.end_chunk(ticket); }
  void finish() { recorder_.finish(); }

 private:
  void end_those_before(uint32_t stretch) {
    for (; current_ < stretch; ++current_) {
      recorder_.close_rows();
      stretches_[current_].rows_end = RowCounts::of(ledger_);
    }
  }

  Ledger& ledger_;
  std::span<Stretch> stretches_;
  Recorder recorder_;
  uint32_t first_ = 0;
  uint32_t current_ = 0;
};

uint64_t known_lines(const Stretch& stretch) { return stretch.log.input.tally.lines(); }

ReadPlan plan_for(std::span<const InputFile> texts, const Stretch& first, const IngestSettings& settings) {
  return {.files = {texts.begin(), texts.end()}, .format = settings.format, .known_lines = known_lines(first)};
}

Ledger record_in_turn(std::span<Stretch> stretches, std::span<const InputFile> texts, const IngestSettings& settings) {
  Ledger ledger;
  UrlTable urls(ledger, room_for_url_indexes());
  auto owned = std::make_unique<StretchRecorder>(ledger, urls, stretches, settings);
  StretchRecorder& recorder = *owned;
  const std::array<std::unique_ptr<RequestSink>, 1> sinks{std::move(owned)};
  for (uint32_t first = 0, end = 0; first < stretches.size(); first = end) {
    while (end < stretches.size() && known_lines(stretches[end]) == known_lines(stretches[first])) ++end;
    for (Input& input : read_logs(plan_for(texts.subspan(first, end - first), stretches[first], settings), sinks)) {
      input.place.file += first;
      ledger.inputs.push_back(std::move(input));
    }
    recorder.start_at(end);
  }
  recorder.finish();
  urls.remove_repeats(settings.threads);
  return ledger;
}

void take_in(AddressMasking& kept, const AddressMasking& seen) {
  kept.any_unmasked |= seen.any_unmasked;
  for (const Address address : seen.zero_ended) kept.zero_ended.insert(stand_in_for(address));
  // Two may share a stand-in, which must not hide that there were enough.
  for (uint64_t spare = 0; kept.zero_ended.size() < seen.zero_ended.size(); ++spare) kept.zero_ended.insert({0, spare});
}

void take_in(Stretch& stretch, const Input& read) {
  stretch.read = read;
  for (Reject& reject : stretch.read.tally.rejects) reject.line += known_lines(stretch);
  stretch.log.input.name = read.name;
  stretch.log.input.format = read.format;
  stretch.log.input.tally.append(read.tally);
}

}  // namespace

Ledger record_stretches(std::span<Stretch> stretches, std::span<const InputFile> texts,
                        const IngestSettings& settings) {
  Ledger ledger = stretches.size() > 1 ? record_in_turn(stretches, texts, settings)
                                       : record_logs(plan_for(texts, stretches.front(), settings), settings.matcher,
                                                     settings.proxies, settings.default_host, settings.threads);
  stretches.back().rows_end = RowCounts::of(ledger);
  for (const auto& [place, masking] : ledger.masking) take_in(stretches[place.file].log.masking, masking);
  // Bytes that follow a hole or a byte-order mark may prove to be an archive, with any number of logs.
  const Input archive{.state = Input::State::unusable, .problem = "it holds an archive after other bytes"};
  for (Stretch& stretch : stretches) stretch.read = archive;
  for (const Input& read : ledger.inputs) take_in(stretches[read.place.file], read.place.member == 0 ? read : archive);
  return ledger;
}

}  // namespace crawlsight
