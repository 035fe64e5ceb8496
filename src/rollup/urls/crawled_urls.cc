#include "rollup/urls/crawled_urls.h"

#include <xxhash.h>

#include "core/fingerprint_index.h"
#include "core/parallel.h"
#include "net/parameters.h"
#include "rollup/timeline.h"

namespace crawlsight {
namespace {

// Fewer of Googlebot's requests than this show nothing.
constexpr uint64_t next_to_nothing = 20;

// Googlebot reads 2 MB of a page, script or style, and 64 MB of a PDF.
constexpr int64_t text_limit = 2 << 20;
constexpr int64_t pdf_limit = 64 << 20;

bool is_cut_off(const Url& url, int64_t bytes) {
  const FileType type = url.file_type();
  if (type == FileType::pdf) return bytes > pdf_limit;
  if (type != FileType::html) return type == FileType::javascript || type == FileType::css;
  // An unknown extension counts as a page elsewhere, but a large file with one is a download.
  const std::string name = lower_case(url.path().substr(url.path().rfind('/') + 1));
  const std::string_view extension = std::string_view(name).substr(std::min(name.rfind('.'), name.size()));
  constexpr size_t longest_extension = 6;
  return extension.empty() || extension.size() > longest_extension || extension.contains("htm") ||
         extension.starts_with(".php") || extension.starts_with(".asp") || extension == ".jsp" || extension == ".cfm";
}

bool has_capital(std::string_view text) {
  if (text.size() < 8) return std::ranges::any_of(text, [](char c) { return c != to_lower(c); });
  constexpr uint64_t ones = 0x0101010101010101;
  uint64_t found = 0;
  for (size_t at = 0; at < text.size(); at += 8) {
    const uint64_t word = load_word(text.data() + std::min(at, text.size() - 8));
    found |= (word + ones * (0x80 - 'A')) & ~(word + ones * (0x7F - 'Z'));
  }
  return (found & ones * 0x80) != 0;
}

// Most are a word or two long, and without AVX-512 the general hash is slow on those.
Fingerprint fingerprint_of_name(std::string_view text, uint64_t number) {
  if (has_wide_vectors || text.size() > 16) return fingerprint_of<32>(text, number);
  uint64_t first = 0;
  if (text.size() >= 8) first = load_word(text.data());
  for (size_t at = 0; text.size() < 8 && at < text.size(); ++at) first = first << 8 | static_cast<uint8_t>(text[at]);
  return fingerprint_of_words(first, text.size() > 8 ? load_word(text.end() - 8) : 0, number, text.size());
}

// Numbers rows by their fingerprints.
template <class Row>
struct Numbered {
  uint32_t number_of(Fingerprint key, auto make_row) {
    return index.find_or_add(key, [&] {
      keys.push_back(key);
      rows.push_back(make_row());
      return static_cast<uint32_t>(rows.size() - 1);
    });
  }

  // Calls `visit(own_number, others_row)` for each of the other's rows. A new one starts as `make_row(others_row)`.
  void take_in(const Numbered& other, auto make_row, auto visit) {
    index.for_each_key(
        other.rows.size(), [&](uint32_t at) { return other.keys[at]; },
        [&](uint32_t at, Fingerprint key) {
          visit(number_of(key, [&] { return make_row(other.rows[at]); }), other.rows[at]);
        });
  }

  FingerprintIndex index;
  std::vector<Fingerprint> keys;
  std::vector<Row> rows;
};

struct ParameterSums {
  ParameterTotals totals;
  const char* last_url = nullptr;  // So that a repeated name counts once.
  ParameterKind kind = ParameterKind::content;
};

// One thread's share of the partitions.
class Gatherer {
 public:
  Gatherer(const Selection& selection, const SumPass& pass, const RulingMask& fetches_media)
      : urls_by_host(selection.ledger().hosts.size()),
        requests_by_host(urls_by_host.size()),
        selection_(selection),
        pass_(pass),
        fetches_media_(fetches_media) {}

  CrawledPartition gather(size_t partition) {
    const Pile<Url>& urls = selection_.ledger().partitions[partition].urls;
    CrawledPartition part = make_rows(partition, urls);
    answers_.assign(part.urls.size(), {});
    pass_.for_each(partition, [&](const auto& hits, RulingId ruling) {
      if (const uint32_t at = part.positions[hits.url]; at != CrawledPartition::unfetched)
        add_hits(hits, fetches_media_[ruling] == 0, urls, part.urls[at], answers_[at]);
    });
    vectorised([&] {
      read_urls(urls, part);
      number_patterns(part);
    });
    count_visits(partition, part);
    return part;
  }

  Numbered<HostPattern> patterns;
  Numbered<ParameterSums> parameters;
  std::vector<uint64_t> urls_by_host;
  std::vector<uint64_t> requests_by_host;
  bool may_have_twins = false;

 private:
  // Time and then status, so that the greatest is the last. Of two at one time, as a redirect from http and its
  // target are, the lower status is taken for the later.
  struct Answers {
    uint64_t last = 0;
    uint64_t before = 0;
    uint64_t download = 0;  // Time and then size.
    bool as_page = false;
  };
  static uint16_t status_in(uint64_t answer) {
    return static_cast<uint16_t>(Hit::status_limit - 1 - answer % Hit::status_limit);
  }

  CrawledPartition make_rows(size_t partition, const Pile<Url>& urls) {
    CrawledPartition part{.positions = std::vector<uint32_t>(urls.size())};
    pass_.for_each(partition, [&](const auto& hits, RulingId) { part.positions[hits.url] = 1; });
    ids_.resize(urls.size() + 1);
    uint32_t rows = 0;
    for (UrlId id = 0; id < urls.size(); ++id) {
      const uint32_t fetched = part.positions[id] & (urls[id].target().empty() ? 0U : 1U);
      ids_[rows] = id;
      part.positions[id] = rows | (fetched - 1);
      rows += fetched;
    }
    part.urls.reserve(rows);
    for (const UrlId id : std::span(ids_).first(rows)) part.urls.emplace_back().id = id;
    return part;
  }

  static void add_hits(const auto& hits, bool as_page, const Pile<Url>& urls, CrawledUrl& row, Answers& answers) {
    const uint16_t status = hits.status();
    hits.for_last_two_times([&](Instant time) {
      const uint64_t answer =
          (static_cast<uint64_t>(time.time_since_epoch().count()) + 1) * Hit::status_limit - 1 - status;
      answers.before = std::max(answers.before, std::min(answers.last, answer));
      answers.last = std::max(answers.last, answer);
    });
    answers.as_page |= as_page;
    row.requests += hits.requests();
    row.first = std::min(row.first, second_of(hits.period().first));
    row.served |= use_of_status(status) == Use::pages;
    if (hits.bytes() < 0 || hits.method() == Method::head) return;
    const auto size_of = [](int64_t bytes) {
      return static_cast<uint32_t>(std::min<int64_t>(bytes, CrawledUrl::no_size - 1));
    };
    if (status == 404 && row.downloads == 0) row.size = std::min(row.size, size_of(hits.least_bytes()));
    if (status != 200) return;
    const uint32_t size = size_of(hits.bytes());
    row.resized |= (row.downloads > 0 && row.size != size) || size_of(hits.least_bytes()) != size_of(hits.most_bytes());
    row.downloads += hits.requests();
    answers.download = std::max(answers.download, uint64_t{second_of(hits.time())} << 32 | size);
    row.size = static_cast<uint32_t>(answers.download);
    if (hits.most_bytes() > text_limit && as_page && !row.oversized)
      row.oversized = is_cut_off(urls[hits.url], hits.most_bytes());
  }

  void read_urls(const Pile<Url>& urls, CrawledPartition& part) {
    for (size_t at = 0; at < part.urls.size(); ++at) {
      if (at + prefetch_distance < part.urls.size())
        __builtin_prefetch(urls[part.urls[at + prefetch_distance].id].target().data());
      CrawledUrl& row = part.urls[at];
      const Answers& answers = answers_[at];
      row.last = second_of(Instant{Millis{answers.last / Hit::status_limit}});
      row.status = status_in(answers.last);
      row.failed_twice =
          !row.is_served() && answers.before > 0 && use_of_status(status_in(answers.before)) != Use::pages;
      read_text(urls[row.id], row, answers.as_page);
    }
  }

  void read_text(const Url& url, CrawledUrl& row, bool as_page) {
    ++urls_by_host[url.host];
    requests_by_host[url.host] += row.requests;
    const std::string_view path = url.path();
    const Pattern pattern = pattern_of(path, url.has_query());
    new_patterns_.push_back({url.host, pattern});
    if (!as_page || !is_page(url.file_type())) {
      row.use = Use::resources;
      row.key = url.has_query() ? key_of(url, path) : UINT64_MAX;  // Others are never sampled.
      return;
    }
    row.key = key_of(url, path);
    if (without_session_suffix(path).size() < path.size()) row.twin = Twin::session;
    if (url.has_query()) {
      row.use = Use::parameters;
      for_each_parameter(url.target().substr(path.size() + 1), [&](auto name, auto) { add_parameter(url, name, row); });
    }
    if (row.twin != Twin::none) row.use = Use::duplicates;
  }

  // There may be as many as URLs.
  void number_patterns(CrawledPartition& part) {
    const auto key_of = [&](uint32_t at) {
      const auto& [host, pattern] = new_patterns_[at];
      return fingerprint_of_name(pattern.stem,
                                 uint64_t{host} << 2 | uint64_t{pattern.open} << 1 | uint64_t{pattern.query});
    };
    patterns.index.for_each_key(part.urls.size(), key_of, [&](uint32_t at, Fingerprint key) {
      part.urls[at].pattern = patterns.number_of(key, [&] { return new_patterns_[at]; });
    });
    new_patterns_.clear();
  }

  uint64_t key_of(const Url& url, std::string_view path) {
    std::string_view text = url.target();
    const bool slashed = path.size() > 1 && path.ends_with('/');
    if (slashed || has_capital(path)) {
      may_have_twins = true;
      folded_.assign(path.substr(0, path.size() - (slashed ? 1 : 0)));
      std::ranges::transform(folded_, folded_.begin(), to_lower);
      text = folded_.append(text.substr(path.size()));
    }
    return XXH3_64bits(text.data(), text.size());
  }

  void add_parameter(const Url& url, std::string_view name, CrawledUrl& row) {
    const auto blank = [&] { return ParameterSums{.totals = {url.host, name}, .kind = kind_of_parameter(name)}; };
    const uint32_t number = parameters.number_of(fingerprint_of_name(name, url.host), blank);
    ParameterSums& sums = parameters.rows[number];
    if (std::exchange(sums.last_url, url.target().data()) == url.target().data()) return;
    sums.totals.requests += row.requests;
    ++sums.totals.urls;
    if (sums.kind == ParameterKind::session) row.twin = Twin::session;
    if (sums.kind == ParameterKind::tracking && row.twin == Twin::none) row.twin = Twin::tracking;
  }

  void count_visits(size_t partition, CrawledPartition& part) const {
    const auto known = referrers();
    part.visits.resize(part.positions.size());
    selection_.for_each_landing(partition, [&](const Landing& landing) {
      part.visits[landing.url] += known[landing.referrer].kind == Referrer::Kind::search ? 1U : 0U;
    });
  }

  const Selection& selection_;
  const SumPass& pass_;
  const RulingMask& fetches_media_;
  std::vector<UrlId> ids_;
  std::vector<Answers> answers_;
  std::vector<HostPattern> new_patterns_;  // In step with the partition's rows.
  std::string folded_;
};

CrawlerId choose_crawler(const Catalogue& catalogue, const std::vector<CrawlerId>& heads, const Summary& summary,
                         const Subjects& subjects) {
  std::vector<uint64_t> requests(heads.size());
  for (const CrawlerTotals& totals : summary.crawlers) {
    if (subjects.counts(totals.crawler, totals.verdict)) requests[heads[totals.crawler]] += totals.load.requests;
  }
  const CrawlerId google = heads[*catalogue.find("googlebot-smartphone")];
  const CrawlerId bing = heads[*catalogue.find("bingbot")];
  return requests[google] < next_to_nothing && requests[bing] >= next_to_nothing ? bing : google;
}

void add_parameters(CrawledUrls& crawled, std::vector<Gatherer>& gatherers, const Names& hosts) {
  auto& all = gatherers[0].parameters;
  for (const Gatherer& other : std::span(gatherers).subspan(1)) {
    const auto blank = [](const ParameterSums& sums) { return ParameterSums{{sums.totals.host, sums.totals.name}}; };
    all.take_in(other.parameters, blank, [&](uint32_t number, const ParameterSums& sums) {
      all.rows[number].totals.requests += sums.totals.requests;
      all.rows[number].totals.urls += sums.totals.urls;
    });
  }
  for (const ParameterSums& sums : all.rows) crawled.parameters.push_back(sums.totals);
  std::ranges::sort(crawled.parameters, [&](const ParameterTotals& a, const ParameterTotals& b) {
    return std::tie(b.requests, a.name, hosts[a.host]) < std::tie(a.requests, b.name, hosts[b.host]);
  });
}

}  // namespace

CrawledUrls gather_crawled_urls(const Selection& selection, const Catalogue& catalogue, const Summary& summary,
                                const Subjects& subjects) {
  const std::vector<CrawlerId> heads = family_heads(catalogue);
  const CrawlerId head = choose_crawler(catalogue, heads, summary, subjects);
  CrawledUrls crawled{family_name(catalogue[head]), head, catalogue[head].family == "googlebot",
                      subjects.is_verified(head)};
  const std::array media{catalogue.find("googlebot-image"), catalogue.find("googlebot-video")};
  const RulingMask fetches_media =
      rulings_where(selection, [&](CrawlerId crawler, Verdict) { return crawler == media[0] || crawler == media[1]; });
  crawled.rulings = rulings_where(selection, [&](CrawlerId crawler, Verdict verdict) {
    return heads[crawler] == head && subjects.counts(crawler, verdict);
  });
  crawled.pass =
      SumPass(selection, {crawled.rulings}, {.url = true, .answer = true, .cuts = selection.days().starts()});

  std::vector<Gatherer> gatherers;
  gatherers.reserve(selection.threads());
  while (gatherers.size() < selection.threads()) gatherers.emplace_back(selection, *crawled.pass, fetches_media);
  std::array<size_t, Partition::count> gathered_by{};
  parallel_for(Partition::count, gatherers.size(), [&](size_t partition, size_t worker) {
    crawled.partitions[partition] = gatherers[worker].gather(partition);
    gathered_by[partition] = worker;
  });

  Gatherer& all = gatherers[0];
  std::vector<std::vector<uint32_t>> numbers(gatherers.size());
  for (size_t worker = 1; worker < gatherers.size(); ++worker) {
    const Gatherer& other = gatherers[worker];
    all.patterns.take_in(other.patterns, std::identity{},
                         [&](uint32_t number, const HostPattern&) { numbers[worker].push_back(number); });
    for (const auto sums : {&Gatherer::urls_by_host, &Gatherer::requests_by_host})
      std::ranges::transform(all.*sums, other.*sums, (all.*sums).begin(), std::plus{});
    all.may_have_twins |= other.may_have_twins;
  }
  parallel_for(Partition::count, gatherers.size(), [&](size_t partition, size_t) {
    if (gathered_by[partition] == 0) return;
    for (CrawledUrl& url : crawled.partitions[partition].urls)
      url.pattern = numbers[gathered_by[partition]][url.pattern];
  });
  add_parameters(crawled, gatherers, selection.ledger().hosts);
  crawled.patterns = std::move(all.patterns.rows);
  crawled.urls_by_host = std::move(all.urls_by_host);
  crawled.requests_by_host = std::move(all.requests_by_host);
  crawled.may_have_twins = all.may_have_twins;
  return crawled;
}

}  // namespace crawlsight
