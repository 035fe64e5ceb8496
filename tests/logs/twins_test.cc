#include <gtest/gtest.h>

#include <random>

#include "input/chunker.h"
#include "logs/common_log.h"
#include "logs/common_log_margins.h"
#include "logs/line_run.h"
#include "logs/values.h"
#include "logs/w3c_log.h"
#include "net/url.h"

namespace crawlsight {
namespace {

constexpr int rounds = 3000;

std::string random_text(std::mt19937& random, std::string_view alphabet, size_t longest) {
  // A shorter alphabet gives denser delimiters.
  const size_t letters = 1 + random() % alphabet.size();
  std::string text(random() % (longest + 1), '\0');
  for (char& c : text) c = alphabet[random() % letters];
  return text;
}

std::vector<std::pair<std::string_view, std::vector<size_t>>> lines_of(const LineIndex& index) {
  std::vector<std::pair<std::string_view, std::vector<size_t>>> lines;
  for (size_t number = 0; number < index.size(); ++number) {
    const Line line = index[number];
    lines.emplace_back(line.text, line.mark_count());
    for (size_t mark = 0; mark < line.mark_count(); ++mark) lines.back().second[mark] = line.mark(mark);
  }
  return lines;
}

TEST(LineIndex, MarksAreCountedFromTheStartOfTheirLine) {
  const std::string text = "a \"b\" c\nd \"e\"\nrest" + std::string(chunk_padding, '\n');
  LineIndex index;
  index.build(std::string_view(text).substr(0, text.size() - chunk_padding), {'"', '"'});
  EXPECT_EQ(lines_of(index), (decltype(lines_of(index)){{"a \"b\" c", {2, 4}}, {"d \"e\"", {2, 4}}}));
}

TEST(LineIndex, EveryInstructionSetAgreesWithThePlainTwin) {
  for (size_t kernel = 0; kernel < LineIndex::kernels().size(); ++kernel) {
    std::mt19937 random(1);
    LineIndex vectorised;
    LineIndex plain;
    for (int round = 0; round < rounds; ++round) {
      const std::string text =
          random_text(random, "\"\n\\ab\xFF\x80 cdefghijklmnopqrstuvwxyz0123456789", round % 10 == 0 ? 9000 : 700);
      const std::string padded = text + std::string(chunk_padding, round % 2 == 0 ? '\n' : '"');
      const Delimiters delimiters = round % 5 == 0 ? no_delimiters : Delimiters{'"', '\\'};
      vectorised.build({padded.data(), text.size()}, delimiters, LineIndex::kernels()[kernel]);
      plain.build_plainly({padded.data(), text.size()}, delimiters);
      ASSERT_EQ(lines_of(vectorised), lines_of(plain)) << "kernel " << kernel;
    }
  }
}

std::string described(const Request& r) {
  return fmt::format("{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}", format_instant(r.time), r.peer, r.forwarded_for, r.host,
                     r.method, r.uri, r.query, r.status, r.bytes, r.micros, r.referrer, r.agent,
                     r.agent_has_plus_for_blank);
}

// Reads runs of `usual` lines, some of them damaged, and expects what `plain` makes of each line by itself.
void expect_runs_to_agree(const Format& format, LineParser& plain, const std::vector<std::string>& usual) {
  const auto quick = format.make_parser();
  std::mt19937 random(4);
  LineIndex index;
  size_t requests = 0;
  size_t others = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string text;
    for (int line = 0; line < 20; ++line) {
      std::string one = usual[random() % usual.size()];
      for (auto edits = random() % 3; edits > 0; --edits) {
        one.replace(random() % one.size(), random() % 3, random_text(random, "\" \\-0[]9,x2:.?/\t\r\x7F\xC3", 2));
      }
      text += one + '\n';
    }
    const size_t size = text.size();
    text.append(chunk_padding, round % 2 == 0 ? '9' : '"');
    index.build({text.data(), size}, format.delimiters());
    std::vector<Request> room(index.size());
    Scratch scratch;
    for (size_t next = 0; next < index.size(); ++others) {
      const size_t end =
          next + quick->parse_run({index.lines().from(next), std::span(room).subspan(next), scratch}).requests;
      for (; next < std::min(end + 1, index.size()); ++next) {
        Line line = index[next];
        Request expected;
        const bool is_request = trim_line(line) && plain.parse(line, expected, scratch).kind == Parsed::request;
        ASSERT_EQ(next < end ? described(room[next]) : "", is_request ? described(expected) : "") << line.text;
        requests += is_request ? 1 : 0;
      }
    }
  }
  EXPECT_GT(requests, 10U * rounds);
  EXPECT_GT(others, 2U * rounds);
}

TEST(CommonLog, TheShortcutsAgreeWithThePlainTwin) {
  const std::string usual =
      R"(192.0.2.1 - - [10/Mar/2026:23:00:59 +0100] "GET /a?b HTTP/1.1" 200 1234 "https://example.com/" "A b")";
  expect_runs_to_agree(*common_log_format({}), *plain_common_log_parser(),
                       {usual, usual + '\r', usual + R"( "192.0.2.9" rt=0.012)",
                        R"(2001:db8::1 - - [10/Mar/2026:04:59:00 +0100] "GET / HTTP/2.0" 104 98765432 "-" "-")"});
}

void expect_w3c_rows_to_agree(std::string_view software, std::string_view fields,
                              const std::vector<std::string>& usual) {
  W3cHeader header;
  header.read(fmt::format("#Software: {}", software));
  header.read(fmt::format("#Fields: {}", fields));
  const auto format = w3c_format({}, header);
  expect_runs_to_agree(*format, *format->make_parser(), usual);
}

TEST(W3cLog, TheShortcutAgreesWithThePlainTwin) {
  expect_w3c_rows_to_agree(
      "Microsoft IIS",
      "date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs(Referer) cs-host sc-status sc-bytes "
      "time-taken",
      {"2026-03-10 23:00:59 GET /a b=1 192.0.2.1 A+b https://example.com/ example.com 200 1234 98765432",
       "2026-03-10 04:59:00 HEAD / - 2001:db8::1 - - - 104 0 7\r",
       "2026-03-10 04:59:00 GET /a b&X-ARR-LOG-ID=01234567-0123-0123-0123-0123456789ab 192.0.2.1 A - - 200 1 2"});
}

TEST(W3cLog, TheShortcutCopesWithManyColumnsInAnyOrder) {
  for (const int unused : {0, 8, 9, 10, 23, 24}) {
    std::string names, values;
    for (int column = 0; column < unused; ++column) {
      names += " x-unused";
      values += " u";
    }
    expect_w3c_rows_to_agree("Other",
                             "c-ip sc-status time-taken time" + names + " date cs-method cs-uri-stem X-Forwarded-For",
                             {"192.0.2.1 200 12 23:00:59" + values + " 2026-03-10 GET /a 192.0.2.9",
                              "192.0.2.1 404 1 00:00:00" + values + " 2026-03-10 GET /a -\r"});
  }
}

TEST(WordAtATime, AgreesWithAByteAtATime) {
  std::mt19937 random(2);
  for (int round = 0; round < 10 * rounds; ++round) {
    const std::string text = random_text(random, "1234567890.:a/~\x7F\xFF ,%#", 40);
    const std::string padded = text + std::string(chunk_padding, ' ');
    const auto digits = std::min<size_t>(padded.find_first_not_of("0123456789"), 15);
    EXPECT_EQ(leading_count(padded.data()).digits, digits) << text;
    EXPECT_EQ(leading_count(padded.data()).value, parse_count(text.substr(0, digits)).value_or(0)) << text;
    EXPECT_EQ(is_one_word(text), text.find_first_of("\x7F\xFF ,%#") == std::string::npos) << text;
    EXPECT_EQ(is_normal_form(text), text.find_first_of("\x7F\xFF %#") == std::string::npos) << text;
  }
}

}  // namespace
}  // namespace crawlsight
