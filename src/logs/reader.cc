#include "logs/reader.h"

#include <mutex>

#include "core/parallel.h"
#include "logs/recognise.h"

namespace crawlsight {
namespace {

// What one thread reads with.
struct Desk {
  std::vector<ChunkBuffer> buffers;
  ChunkParser parser;
};

// A log that threads are reading.
class OpenLog {
 public:
  OpenLog(Stream text, std::shared_ptr<const Format> format, Input& input, uint64_t known_lines)
      : chunker_(std::move(text)), format_(std::move(format)), input_(input), known_lines_(known_lines) {}
  OpenLog(const OpenLog&) = delete;
  OpenLog& operator=(const OpenLog&) = delete;

  ~OpenLog() {
    input_.format = format_->name();
    if (!chunker_.breakage()) return;
    input_.state = Input::State::broken_off;
    input_.problem = *chunker_.breakage();
  }

  // Any number of threads may join in.
  void read(Desk& desk, RequestSink& sink, std::atomic<uint64_t>& tickets) {
    ++readers_;
    for (bool ended = false; !ended;) {
      // Inflating sets the pace, and must not pause while the other threads are held up.
      std::vector<Piece> pieces;
      do {
        if (pieces.size() == desk.buffers.size()) desk.buffers.emplace_back();
        auto piece = next_piece(desk.buffers[pieces.size()], tickets);
        ended = !piece;
        if (piece) pieces.push_back(std::move(*piece));
      } while (!ended && readers_ > 1 && pieces.size() < most_held && chunker_.is_idle_after(pieces.back().chunk));
      for (const auto& [chunk, format, ticket] : pieces) {
        count(chunk.number,
              desk.parser.parse(chunk, *format, [&](const Batch& batch) { sink.take(batch, input_.place); }));
        sink.end_chunk(ticket);
      }
    }
  }

 private:
  static constexpr size_t most_held = 8;

  struct Piece {
    Chunk chunk;
    std::shared_ptr<const Format> format;
    uint64_t ticket = 0;
  };

  std::optional<Piece> next_piece(ChunkBuffer& buffer, std::atomic<uint64_t>& tickets) {
    Piece piece;
    size_t known_size = 0;
    const auto chunk = chunker_.next(buffer, [&](const Chunk& next) {
      piece.ticket = tickets++;
      if (known_lines_ > 0) known_size = pass_known_lines(next.text);
      piece.format = format_;
      if (auto changed = format_->after(next.text.substr(known_size))) format_ = std::move(changed);
    });
    if (!chunk) return std::nullopt;
    piece.chunk = *chunk;
    piece.chunk.text.remove_prefix(known_size);
    piece.chunk.offset += known_size;
    return piece;
  }

  size_t pass_known_lines(std::string_view text) {
    size_t size = 0;
    for (; known_lines_ > 0 && size < text.size(); --known_lines_) size = text.find('\n', size) + 1;
    if (auto changed = format_->after(text.substr(0, size))) format_ = std::move(changed);
    return size;
  }

  // Line numbers need the chunks in order, so one that is early waits here.
  void count(uint64_t chunk_number, LineTally tally) {
    const std::scoped_lock lock(counting_);
    early_.emplace(chunk_number, std::move(tally));
    while (const auto next = early_.extract(chunks_counted_)) {
      input_.tally.append(next.mapped());
      ++chunks_counted_;
    }
  }

  Chunker chunker_;
  std::shared_ptr<const Format> format_;
  Input& input_;
  uint64_t known_lines_;
  std::atomic<uint32_t> readers_ = 0;
  std::mutex counting_;
  std::map<uint64_t, LineTally> early_;
  uint64_t chunks_counted_ = 0;
};

// The logs of one file, opened one after another by whichever thread gets there first.
class FileLogs {
 public:
  // The log to read once `finished` is used up, or null if the file is.
  std::shared_ptr<OpenLog> after(const std::shared_ptr<OpenLog>& finished, const ReadPlan& plan, uint32_t file) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(started_, true)) {
      const InputFile& input = plan.files[file];
      unpacker_ = std::make_unique<Unpacker>(input.name(), open_input(input, plan.bytes_read));
    }
    if (current_ == finished) current_ = nullptr;
    while (!current_ && unpacker_) {
      auto member = unpacker_->next();
      if (!member) {
        unpacker_ = nullptr;
      } else if (const Place place{file, member->number}; !plan.copies.contains(place)) {
        open(std::move(*member), place, plan);
      }
    }
    return current_;
  }

  void move_inputs_to(std::vector<Input>& all) {
    for (auto& input : inputs_) all.push_back(std::move(*input));
  }

 private:
  void open(Member member, Place place, const ReadPlan& plan) {
    Input& input = *inputs_.emplace_back(std::make_unique<Input>(Input{place, member.name}));
    auto log = member.text ? recognise(std::move(*member.text), plan.format) : failure(member.text);
    if (log) {
      input.caveat = std::move(log->caveat);
      current_ = std::make_shared<OpenLog>(std::move(log->lines), std::move(log->format), input, plan.known_lines);
    } else {
      input.state = !member.text && member.broken_off ? Input::State::broken_off : Input::State::unusable;
      input.problem = log.error();
    }
  }

  std::mutex mutex_;
  bool started_ = false;
  std::unique_ptr<Unpacker> unpacker_;
  std::vector<std::unique_ptr<Input>> inputs_;
  std::shared_ptr<OpenLog> current_;
};

}  // namespace

std::vector<Input> read_logs(const ReadPlan& plan, std::span<const std::unique_ptr<RequestSink>> sinks) {
  std::vector<FileLogs> files(plan.files.size());
  std::atomic<uint32_t> next_file = 0;
  std::atomic<uint64_t> tickets = 0;
  run_workers(sinks.size(), [&](size_t worker) {
    Desk desk;
    const auto read_file = [&](uint32_t file) {
      for (std::shared_ptr<OpenLog> log; (log = files[file].after(log, plan, file));) {
        log->read(desk, *sinks[worker], tickets);
      }
    };
    // Each thread takes files of its own while there are any, and then joins in on the rest.
    for (uint32_t file = 0; !plan.in_order && (file = next_file++) < files.size();) read_file(file);
    for (uint32_t file = 0; file < files.size(); ++file) {
      // Opening is most of the work on a small packed file, and need not wait its turn.
      const size_t horizon = std::min(file + 2 * sinks.size(), files.size());
      for (uint32_t ahead = 0; next_file < horizon && (ahead = next_file++) < files.size();) {
        if (plan.files[ahead].size) files[ahead].after(nullptr, plan, ahead);
      }
      read_file(file);
    }
  });
  std::vector<Input> inputs;
  for (FileLogs& file : files) file.move_inputs_to(inputs);
  return inputs;
}

}  // namespace crawlsight
