#include "kernels/cells.h"

#include <algorithm>
#include <array>

#include "base/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cells.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Most cells are short, so wider vectors would only cross more cache lines.
constexpr hn::CappedTag<uint8_t, kCellStep> kBytes;
constexpr size_t kLanes = hn::MaxLanes(kBytes);
using Chars = hn::Vec<decltype(kBytes)>;

HWY_INLINE Chars load_chars(const char* from) { return hn::LoadU(kBytes, reinterpret_cast<const uint8_t*>(from)); }
HWY_INLINE void store_chars(Chars chars, char* to) { hn::StoreU(chars, kBytes, reinterpret_cast<uint8_t*>(to)); }
HWY_INLINE auto equals(Chars chars, char wanted) { return chars == hn::Set(kBytes, wanted); }

/// The first step is taken whatever the size, so that a short cell costs no branch that could be mispredicted.
HWY_INLINE char* copy_cell(Cell cell, char* out) {
  for (size_t i = 0; i < kCellStep; i += kLanes) store_chars(load_chars(cell.data + i), out + i);
  if (HWY_UNLIKELY(cell.size > kCellStep)) {
    for (size_t i = kCellStep; i < cell.size; i += kLanes) store_chars(load_chars(cell.data + i), out + i);
  }
  return out + cell.size;
}

char* weave(std::span<const Strand> strands, Cell after, size_t count, char* out, Cell* rows) {
  for (size_t row = 0; row < count; ++row) {
    const char* start = out;
    for (const Strand& strand : strands) {
      const Cell cell = strand.cells[row];
      out = copy_cell(cell, copy_cell(strand.before, out));
    }
    out = copy_cell(after, out);
    if (rows != nullptr) rows[row] = {start, static_cast<size_t>(out - start)};
  }
  return out;
}

struct JsonSpecials {
  static auto find(Chars chars) {
    return hn::Or(hn::Or(equals(chars, '"'), equals(chars, '\\')), chars < hn::Set(kBytes, 0x20));
  }

  static char* escape(char special, char* out) {
    static constexpr auto kLetterOf = [] {
      std::array<char, 128> letters{};
      for (const char* pair : {"\"\"", "\\\\", "\bb", "\ff", "\nn", "\rr", "\tt"}) letters[pair[0]] = pair[1];
      return letters;
    }();
    *out++ = '\\';
    if (const char letter = kLetterOf[special]) return std::fill_n(out, 1, letter);
    out = std::copy_n(special < 16 ? "u000" : "u001", 4, out);
    return std::fill_n(out, 1, "0123456789abcdef"[special % 16]);
  }
};

struct CsvSpecials {
  static auto find(Chars chars) {
    return hn::Or(hn::Or(equals(chars, '"'), equals(chars, ',')), hn::Or(equals(chars, '\n'), equals(chars, '\r')));
  }
};

/// Within a CSV field in quotes, only a quote is special.
struct CsvQuotes {
  static auto find(Chars chars) { return equals(chars, '"'); }
  static char* escape(char, char* out) { return std::fill_n(out, 2, '"'); }
};

template <class Specials>
HWY_INLINE uint64_t count_in(Cell text) {
  uint64_t count = 0;
  size_t i = 0;
  for (; i + kLanes < text.size; i += kLanes) count += hn::CountTrue(kBytes, Specials::find(load_chars(text.data + i)));
  const auto last = hn::And(Specials::find(load_chars(text.data + i)), hn::FirstN(kBytes, text.size - i));
  return count + hn::CountTrue(kBytes, last);
}

/// Copies a vector at a time, and starts again after each special byte.
template <class Specials>
HWY_INLINE char* quote(Cell& cell, char* out) {
  const char* start = out;
  *out++ = '"';
  const char* end = cell.data + cell.size;
  for (const char* next = cell.data; next < end;) {
    const Chars chars = load_chars(next);
    store_chars(chars, out);
    const size_t available = std::min<size_t>(kLanes, end - next);
    const size_t plain = std::countr_zero(hn::BitsFromMask(kBytes, Specials::find(chars)) | uint64_t{1} << kLanes);
    if (plain >= available) {
      next += available;
      out += available;
    } else {
      out = Specials::escape(next[plain], out + plain);
      next += plain + 1;
    }
  }
  *out++ = '"';
  cell = {start, static_cast<size_t>(out - start)};
  return out;
}

uint64_t count_json_escapes(Cell text) { return count_in<JsonSpecials>(text); }
uint64_t count_csv_specials(Cell text) { return count_in<CsvSpecials>(text); }

char* quote_as_json(std::span<Cell> cells, char* out) {
  for (Cell& cell : cells) out = quote<JsonSpecials>(cell, out);
  return out;
}

char* quote_as_csv(std::span<Cell> cells, char* out) {
  for (Cell& cell : cells) {
    if (cell.size == 0 || count_in<CsvSpecials>(cell) != 0) out = quote<CsvQuotes>(cell, out);
  }
  return out;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

char* weave(std::span<const Strand> strands, Cell after, size_t count, char* out, Cell* rows) {
  return TAILRACE_CALL(weave, strands, after, count, out, rows);
}

uint64_t count_json_escapes(Cell text) { return TAILRACE_CALL(count_json_escapes, text); }
char* quote_as_json(std::span<Cell> cells, char* out) { return TAILRACE_CALL(quote_as_json, cells, out); }
uint64_t count_csv_specials(Cell text) { return TAILRACE_CALL(count_csv_specials, text); }
char* quote_as_csv(std::span<Cell> cells, char* out) { return TAILRACE_CALL(quote_as_csv, cells, out); }

}  // namespace tailrace::kernels
#endif
