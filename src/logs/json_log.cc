#include "logs/json_log.h"

#include <deque>

#include "logs/escapes.h"
#include "logs/json_shape.h"
#include "logs/line_run.h"
#include "logs/server_messages.h"

namespace crawlsight {
namespace {

// No layout has a name nearly this long.
constexpr size_t longest_path = 200;

class Surveyor {
 public:
  using Node = Survey::value_type*;

  Node root() { return &root_; }

  Node child(Node parent, std::string_view key) {
    if (parent->first.size() + key.size() > longest_path) return nullptr;
    return &*survey_.try_emplace(parent->first + folded(key)).first;
  }

  static void value(Node node, std::string_view text, bool /*has_escapes*/) { node->second.emplace_back(text); }

  Survey take() { return std::move(survey_); }

 private:
  Survey::value_type root_;
  Survey survey_;
};

// Remembers what each key has proved to mean, so that its name is folded and looked up once a chunk.
class KeyCache {
 public:
  struct Key {
    // All of a name of up to 24 bytes.
    struct Digest {
      uint64_t head = 0, middle = 0, tail = 0;
      size_t size = 0;
      const Key* parent = nullptr;

      bool operator==(const Digest&) const = default;
    };

    Digest digest;
    const Key* if_wanted = nullptr;  // Itself, unless neither it nor anything inside it means anything.
    const Binding* binding = nullptr;
    std::string name;
    std::string path;
  };

  explicit KeyCache(const Layout& layout) : layout_(layout) {}

  // Earlier keys may be forgotten.
  const Key* root() {
    if (keys_.size() >= most_keys) {
      keys_.clear();
      slots_.fill(nullptr);
    }
    return &root_;
  }

  const Key* find(const Key* parent, std::string_view padded_name) {
    const Key::Digest digest = digest_of(parent, padded_name);
    constexpr uint64_t mixer = 0x9E3779B97F4A7C15;
    const uint64_t hash = (digest.head + std::rotl(digest.tail, 29) + reinterpret_cast<uintptr_t>(parent)) * mixer;
    for (size_t slot = hash >> (64 - slot_bits);; slot = (slot + 1) % slots_.size()) {
      const Key* key = slots_[slot];
      if (key == nullptr) return learn(digest, padded_name, slot);
      if (key->digest == digest && (digest.size <= 24 || key->name == padded_name)) return key->if_wanted;
    }
  }

 private:
  static constexpr size_t slot_bits = 10;
  static constexpr size_t most_keys = 1 << (slot_bits - 1);

  static Key::Digest digest_of(const Key* parent, std::string_view name) {
    const size_t size = name.size();
    if (size < 8) return {load_word(name.data()) & ((uint64_t{1} << 8 * size) - 1), 0, 0, size, parent};
    const char* const start = name.data();
    return {load_word(start), load_word(start + size / 2 - 4), load_word(start + size - 8), size, parent};
  }

  [[gnu::noinline]] const Key* learn(const Key::Digest& digest, std::string_view name, size_t slot) {
    if (name.size() > longest_path) return nullptr;
    std::string path = digest.parent->path + folded(name);
    const Binding* binding = layout_.find(path);
    const bool wanted = binding != nullptr || layout_.has_names_under(path);
    const bool has_room = keys_.size() < most_keys;
    if (!wanted && !has_room) return nullptr;
    Key& key = keys_.emplace_back(Key{digest, nullptr, binding, std::string(name), std::move(path)});
    if (has_room) slots_[slot] = &key;
    return key.if_wanted = wanted ? &key : nullptr;
  }

  const Layout& layout_;
  Key root_;
  std::deque<Key> keys_;
  std::array<const Key*, 1 << slot_bits> slots_{};
};

// Lists every value of a line, wanted or not.
class ValueLister {
 public:
  using Node = const KeyCache::Key*;

  explicit ValueLister(KeyCache& keys) : keys_(keys) {}

  Node root() { return keys_.root(); }

  Node child(Node parent, std::string_view key) {
    const Node found = parent == &unwanted_ ? nullptr : keys_.find(parent, key);
    return found != nullptr ? found : &unwanted_;
  }

  void value(Node node, std::string_view text, bool /*has_escapes*/) { values.push_back({text, node->binding}); }

  std::vector<JsonShape::Value> values;

 private:
  KeyCache& keys_;
  KeyCache::Key unwanted_;
};

class JsonParser final : public LineParser {
 public:
  using Node = const KeyCache::Key*;

  JsonParser(const Layout& layout, const Zone& zone) : keys_(layout), record_(layout.habits, zone) {}

  Parsed parse(const Line& line, Request& request, Scratch& scratch) override {
    record_.clear();
    if (!read_by_shape(line, scratch)) [[unlikely]] {
      if (const char* cause = scan(line, scratch)) return Parsed::reject(cause);
    }
    if (record_.names_a_request()) return record_.finish(request, scratch);
    if (record_.names_nothing() && may_be_request(line.text)) {
      return Parsed::reject("its keys are not those of the records before it");
    }
    return {Parsed::skipped};
  }

  RunOutcome parse_run(const LineRun& run) override { return run.read_with(*this); }

  std::string_view request_id() const override { return record_[Role::id]; }

  Node root() { return keys_.root(); }
  Node child(Node parent, std::string_view key) { return keys_.find(parent, key); }

  void value(Node node, std::string_view text, bool has_escapes) {
    if (node->binding == nullptr) return;
    if (has_escapes) [[unlikely]] {
      std::string& plain = scratch_->next();
      append_json_unescaped(plain, text);
      text = plain;
    }
    record_.set(*node->binding, text, *scratch_);
  }

 private:
  // Learning costs several lines' time, and the lines of some logs are seldom alike.
  static constexpr size_t misses_per_lesson = 64;

  [[gnu::noinline]] const char* scan(Line line, Scratch& scratch) {
    record_.clear();
    scratch_ = &scratch;
    const char* const cause = scan_json(line, *this);
    if (cause == nullptr && misses_++ % misses_per_lesson == 0) learn_shape(line);
    return cause;
  }

  [[gnu::flatten]] bool read_by_shape(const Line& line, Scratch& scratch) {
    return shape_.read(line,
                       [&](const Binding& binding, std::string_view text) { record_.set(binding, text, scratch); });
  }

  [[gnu::noinline]] void learn_shape(const Line& line) {
    ValueLister lister(keys_);
    scan_json(line, lister);
    shape_.learn(line, lister.values);
  }

  JsonShape shape_;
  size_t misses_ = 0;
  KeyCache keys_;
  Record record_;
  Scratch* scratch_ = nullptr;
};

class JsonFormat final : public Format {
 public:
  JsonFormat(std::shared_ptr<const Layout> layout, Zone zone) : layout_(std::move(layout)), zone_(std::move(zone)) {}

  std::string name() const override { return layout_->name.empty() ? "json" : layout_->name; }
  Delimiters delimiters() const override { return json_delimiters; }
  std::unique_ptr<LineParser> make_parser() const override { return std::make_unique<JsonParser>(*layout_, zone_); }
  bool is_proven() const override { return !layout_->name.empty() || layout_->names_time_and_request(); }
  bool repeats_requests() const override { return (layout_->roles_seen & bit_of(Role::id)) != 0; }
  std::string caveat() const override { return layout_->caveat; }

 private:
  std::shared_ptr<const Layout> layout_;
  Zone zone_;
};

}  // namespace

Survey survey_json(const Sample& sample) {
  if (!sample.has_line([](std::string_view line) { return trim(line).starts_with('{'); })) return {};
  Surveyor surveyor;
  for (const Line& line : sample.lines(json_delimiters)) scan_json(line, surveyor);
  return surveyor.take();
}

std::shared_ptr<const Format> json_format(const Sample& sample, const FormatOptions& options) {
  const Survey survey = survey_json(sample);
  return survey.empty() ? nullptr : std::make_shared<JsonFormat>(choose_layout(survey, options), options.log_zone);
}

}  // namespace crawlsight
