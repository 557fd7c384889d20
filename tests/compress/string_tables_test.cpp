// FSST and OnPair must parse exactly as the reference's filters do, so both are held against the plainest greedy parse.
#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "compress/fsst.h"
#include "compress/onpair.h"
#include "support/simd.h"
#include "support/utf8.h"

namespace tailrace {
namespace {

using Rows = std::vector<std::optional<std::string>>;
using Table = std::vector<std::string>;

/// Null rows get text too, which must be ignored.
Column column_of(const Rows& rows, BytesLayout layout = BytesLayout::kOffsets32) {
  std::string text = "unused";
  Vector<int32_t> offsets(1, static_cast<int32_t>(text.size()));
  Vector<StringView> views;
  Bitmap validity(rows.size(), true);
  Column column{.size = rows.size(), .layout = layout};
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::string value = rows[row].value_or("under a null");
    validity.set(row, rows[row].has_value());
    column.null_count += !rows[row];
    StringView view{.length = static_cast<uint32_t>(value.size())};
    const bool is_inline = value.size() <= StringView::kInlineBytes;
    value.copy(reinterpret_cast<char*>(&view) + sizeof(view.length), is_inline ? value.size() : sizeof(view.prefix));
    if (!is_inline) view.offset = offsets.back();
    views.push_back(view);
    text += value;
    offsets.push_back(static_cast<int32_t>(text.size()));
  }
  if (column.null_count > 0) column.validity = validity.finish();
  if (layout == BytesLayout::kViews) {
    column.values = views.finish();
  } else {
    column.offsets = offsets.finish();
  }
  // Without slack, so that AddressSanitizer sees a read past the end.
  const auto bytes = std::make_shared<std::vector<char>>(text.begin(), text.end());
  column.data = {Buffer(std::as_bytes(std::span(*bytes)), bytes)};
  return column;
}

Rows sentences(size_t count, size_t max_words, const std::vector<std::string>& words) {
  std::mt19937 random(7);
  Rows rows(count, "");
  for (auto& row : rows) {
    for (size_t left = random() % (max_words + 1); left > 0; --left) *row += words[random() % words.size()];
    if (random() % 9 == 0) row.reset();
  }
  return rows;
}

/// Rows that start alike, the shortest being all prefix.
Rows with_prefix(const std::string& prefix, Rows rows) {
  for (auto& row : rows) row = prefix + row.value_or("");
  return rows;
}

struct Sample {
  const char* name;
  Rows rows;
  double least_ratio = 0;
};

std::vector<Sample> samples() {
  const std::vector<std::string> english = {"the ",   "then ", "mill ",  "miller ",
                                            "water ", "runs ", "under ", "wheel, "};
  std::vector<std::string> bytes(256);
  for (size_t byte = 0; byte < bytes.size(); ++byte) bytes[byte] = std::string(1, static_cast<char>(byte));
  return {
      {"no rows", {}},
      {"only nulls and empty rows", {std::nullopt, "", std::nullopt}},
      {"one byte", {"x"}},
      {"English", sentences(3000, 12, english), 3},
      {"Russian", sentences(2000, 12, {"вода ", "водой ", "колесо ", "мельница ", "течёт ", "под "}), 3},
      {"Chinese", sentences(2000, 20, {"水", "水车", "磨坊", "流过", "下面", "。"}), 2.5},
      {"rows longer than a block", sentences(5, 40'000, english), 3},
      {"a common prefix", with_prefix("https://mill.example/weirs/and/wheels/?q=", sentences(2000, 3, english)), 4},
      {"common zeros", with_prefix(std::string(37, 0), sentences(600, 1, {std::string(3, 0)}))},
      {"runs of zeros", sentences(2000, 9, {std::string(1, 0), std::string(5, 0), "a", "\xff\xff"})},
      {"noise", sentences(1000, 60, bytes)},
  };
}

/// A byte that starts no entry is escaped, as in FSST.
template <class Code>
void check_greedy(const Rows& rows, const Table& table, const CodedStrings<Code>& coded) {
  std::map<std::string, Code, std::less<>> codes_of;
  for (size_t code = 0; code < table.size(); ++code) codes_of[table[code]] = static_cast<Code>(code);
  REQUIRE(codes_of.size() == table.size());

  std::vector<Code> codes;
  std::vector<uint32_t> offsets = {0};
  std::vector<uint32_t> lengths;
  for (const auto& row : rows) {
    std::string_view rest = row ? *row : std::string_view();
    lengths.push_back(rest.size());
    while (!rest.empty()) {
      std::string_view head = rest.substr(0, 16);
      while (head.size() > 1 && !codes_of.contains(head)) head.remove_suffix(1);
      if (const auto found = codes_of.find(head); found != codes_of.end()) {
        codes.push_back(found->second);
      } else {
        codes.insert(codes.end(), {255, static_cast<uint8_t>(head[0])});
      }
      rest.remove_prefix(head.size());
    }
    offsets.push_back(codes.size());
  }
  CHECK(std::ranges::equal(coded.codes, codes));
  CHECK(std::ranges::equal(coded.code_offsets, offsets));
  CHECK(std::ranges::equal(coded.lengths, lengths));
}

Table entries_of(const FsstTable& table) {
  Table symbols;
  for (const uint8_t length : table.symbol_lengths().as<uint8_t>()) {
    const std::string_view padded = text_of(table.symbols().span()).substr(8 * symbols.size(), 8);
    CHECK(padded.find_first_not_of('\0', length) == std::string_view::npos);
    symbols.emplace_back(padded.substr(0, length));
  }
  return symbols;
}

Table entries_of(const OnPairTable& table) {
  const auto offsets = table.token_offsets();
  Table tokens;
  for (size_t code = 0; code < table.token_count(); ++code) {
    tokens.emplace_back(text_of(table.tokens().span()).substr(offsets[code], offsets[code + 1] - offsets[code]));
  }
  CHECK(table.tokens().size() >= offsets[table.token_count() - 1] + 16);
  return tokens;
}

template <class Kind>
Kind train(const Column& column) {
  if constexpr (std::is_same_v<Kind, OnPairTable>) {
    return Kind::train(column, true);
  } else {
    return Kind::train(column);
  }
}

/// Checks what both kinds of table promise, and returns the entries.
template <class Kind>
Table check_table(const Sample& sample) {
  const Column column = column_of(sample.rows);
  const Kind table = train<Kind>(column);
  Table entries = entries_of(table);
  const auto coded = table.compress(column);
  check_greedy(sample.rows, entries, coded);

  const Column views = column_of(sample.rows, BytesLayout::kViews);
  CHECK(entries_of(train<Kind>(views)) == entries);
  testing::for_each_simd_level([&] { CHECK(std::ranges::equal(table.compress(views).codes, coded.codes)); });

  const Rows unseen = {"nothing like the training text", std::string("\0\xff\0", 3), "", "the wheel"};
  check_greedy(unseen, entries, table.compress(column_of(unseen)));

  double bytes = 0;
  for (const uint32_t length : coded.lengths) bytes += length;
  CHECK(bytes >= sample.least_ratio * table.estimate_bytes(column));
  CHECK(bytes >= sample.least_ratio * coded.codes.size());
  return entries;
}

TEST_CASE("FSST parses greedily, with a table that the reference can compress with") {
  for (const Sample& sample : samples()) {
    INFO(std::string(sample.name));
    const Table symbols = check_table<FsstTable>(sample);
    CHECK(symbols.size() <= 255);

    const auto place = [&](const std::string& symbol) -> size_t {
      const auto extends = [&](const std::string& other) { return other.size() > 2 && other.starts_with(symbol); };
      if (symbol.size() == 2 && std::ranges::none_of(symbols, extends)) return 0;
      return symbol.size() == 1 ? 9 : symbol.size();
    };
    CHECK(std::ranges::is_sorted(symbols, {}, place));

    std::set<uint64_t> slots;
    for (const std::string& symbol : symbols) {
      if (symbol.size() > 1) CHECK(symbol.back() != '\0');
      if (symbol.size() < 3) continue;
      const uint64_t prefix = load<uint32_t>(symbol.c_str()) & 0xFFFFFF;
      CHECK(slots.insert(((prefix * 2971215073) ^ (prefix >> 15)) % 2048).second);
    }
  }
}

TEST_CASE("OnPair parses greedily, with a sorted table that holds every byte") {
  for (const Sample& sample : samples()) {
    INFO(std::string(sample.name));
    const Table tokens = check_table<OnPairTable>(sample);
    CHECK(std::ranges::is_sorted(tokens));
    CHECK(std::ranges::count(tokens, 1U, &std::string::size) == 256);
  }
}

TEST_CASE("OnPair's tokens for text keep to characters, which makes other scripts smaller") {
  for (const char* alphabet : {"абвгдежзиклмнопрстуфхцчшэюя", "水车磨坊流过下面山川田中村林"}) {
    const size_t letter_bytes = std::countl_one(static_cast<uint8_t>(alphabet[0]));
    const std::string letters = alphabet;
    std::mt19937 random(3);
    std::vector<std::string> words(300, " ");
    for (std::string& word : words) {
      for (size_t left = 2 + random() % 3; left > 0; --left) {
        word += letters.substr(random() % (letters.size() / letter_bytes) * letter_bytes, letter_bytes);
      }
    }
    const Column text = column_of(sentences(20'000, 12, words));
    const OnPairTable table = OnPairTable::train(text, true);
    const std::span<const uint32_t> offsets = table.token_offsets();
    for (size_t code = 0; code < table.token_count(); ++code) {
      const auto token = text_of(table.tokens().span().subspan(offsets[code], offsets[code + 1] - offsets[code]));
      CHECK((token.size() < letter_bytes || testing::is_utf8(token)));
    }
    CHECK(table.estimate_bytes(text) < OnPairTable::train(text, false).estimate_bytes(text));
  }
}

}  // namespace
}  // namespace tailrace
