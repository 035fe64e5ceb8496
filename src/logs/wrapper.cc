#include "logs/wrapper.h"

#include <list>

#include "logs/line_run.h"
#include "logs/server_messages.h"

namespace crawlsight {
namespace {

// A fresh buffer costs more than all the lines of a small log, so each thread keeps those that it is done with.
class LentBuffer {
 public:
  LentBuffer() {
    if (spares().empty()) spares().emplace_back();
    held_.splice(held_.end(), spares(), spares().begin());
  }
  LentBuffer(const LentBuffer&) = delete;
  LentBuffer& operator=(const LentBuffer&) = delete;
  ~LentBuffer() {
    constexpr size_t most_spares = 4;
    if (spares().size() < most_spares) spares().splice(spares().begin(), held_);
  }

  ChunkBuffer& operator*() { return held_.front(); }

 private:
  static std::list<ChunkBuffer>& spares() {
    thread_local std::list<ChunkBuffer> kept;
    return kept;
  }

  std::list<ChunkBuffer> held_;
};

class RewrittenSource final : public ByteSource {
 public:
  RewrittenSource(Stream text, std::unique_ptr<LineRewriter> rewriter)
      : chunker_(std::move(text)), rewriter_(std::move(rewriter)) {}

  Result<size_t> read(std::span<char> into) override {
    while (used_ == out_.size()) {
      if (finished_) return chunker_.breakage() ? failure("{}", *chunker_.breakage()) : Result<size_t>(0);
      out_.clear();
      used_ = 0;
      rewrite_some();
    }
    const size_t size = out_.copy(into.data(), into.size(), used_);
    used_ += size;
    return size;
  }

 private:
  void rewrite_some() {
    if (next_line_ == index_.size()) {
      const auto chunk = chunker_.next(*buffer_, [](const Chunk&) {});
      if (!chunk) return finish();
      index_.build(chunk->text, rewriter_->delimiters());
      next_line_ = 0;
      lacks_last_line_feed_ = chunk->end != Chunk::End::line_feed;
    }
    // One line may stand for many, so the output is bounded apart from the input.
    while (next_line_ < index_.size() && out_.size() < 2 * ChunkBuffer::block_size) {
      const Line line = bare_line(index_[next_line_++]);
      if (line.text.size() > line_size_limit) {
        out_.append(line.text) += '\n';
      } else {
        rewriter_->rewrite(line, out_);
      }
    }
    if (lacks_last_line_feed_ && next_line_ == index_.size()) finish();
  }

  void finish() {
    rewriter_->finish(out_);
    if (lacks_last_line_feed_ && out_.ends_with('\n') && !out_.ends_with("\n\n")) out_.pop_back();
    finished_ = true;
  }

  Chunker chunker_;
  LentBuffer buffer_;
  LineIndex index_;
  std::unique_ptr<LineRewriter> rewriter_;
  size_t next_line_ = 0;
  bool lacks_last_line_feed_ = false;
  bool finished_ = false;
  std::string out_;
  size_t used_ = 0;
};

class MessageSkipper final : public LineParser {
 public:
  explicit MessageSkipper(std::unique_ptr<LineParser> inner) : inner_(std::move(inner)) {}

  Parsed parse(const Line& line, Request& request, Scratch& scratch) override {
    const Parsed parsed = inner_->parse(line, request, scratch);
    return parsed.kind == Parsed::request ? parsed : reconsider(line, parsed);
  }

  RunOutcome parse_run(const LineRun& run) override {
    RunOutcome outcome = inner_->parse_run(run);
    if (outcome.requests < run.room.size()) outcome.next = reconsider(run.lines[outcome.requests], outcome.next);
    return outcome;
  }

  bool looks_cut(const Line& line, bool others_have_agents) const override {
    return inner_->looks_cut(line, others_have_agents);
  }

 private:
  // Of a line that is no request.
  static Parsed reconsider(Line line, Parsed parsed) {
    if (!trim_line(line) || line.text.size() > line_size_limit) return parsed;
    for (const std::string_view stand_in : {broken_record_line, too_many_repeats_line}) {
      if (line.text == stand_in) return Parsed::reject(&stand_in[1]);
    }
    return parsed.kind == Parsed::rejected && !may_be_request(line.text) ? Parsed{Parsed::skipped} : parsed;
  }

  std::unique_ptr<LineParser> inner_;
};

class FormatAmongMessages final : public Format {
 public:
  explicit FormatAmongMessages(std::shared_ptr<const Format> inner) : inner_(std::move(inner)) {}

  std::string name() const override { return inner_->name(); }
  Delimiters delimiters() const override { return inner_->delimiters(); }

  std::unique_ptr<LineParser> make_parser() const override {
    return std::make_unique<MessageSkipper>(inner_->make_parser());
  }

  std::shared_ptr<const Format> after(std::string_view chunk) const override {
    auto changed = inner_->after(chunk);
    return changed ? among_messages(std::move(changed)) : nullptr;
  }

 private:
  std::shared_ptr<const Format> inner_;
};

}  // namespace

Stream rewrite_lines(Stream text, std::unique_ptr<LineRewriter> rewriter) {
  return make_stream<RewrittenSource>(std::move(text), std::move(rewriter));
}

std::shared_ptr<const Format> among_messages(std::shared_ptr<const Format> format) {
  return std::make_shared<FormatAmongMessages>(std::move(format));
}

}  // namespace crawlsight
