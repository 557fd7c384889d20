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

constexpr hn::CappedTag<uint8_t, kCellSlack> kBytes;
constexpr size_t kLanes = hn::MaxLanes(kBytes);
using Chars = hn::Vec<decltype(kBytes)>;

HWY_INLINE Chars load_chars(const char* from) { return hn::LoadU(kBytes, reinterpret_cast<const uint8_t*>(from)); }
HWY_INLINE auto equals(Chars chars, char wanted) { return chars == hn::Set(kBytes, wanted); }

template <size_t kSize>
HWY_INLINE void copy_fixed(const char* from, char* to) {
  const hn::CappedTag<uint8_t, kSize> d;
  HWY_UNROLL(4)
  for (size_t i = 0; i < kSize; i += hn::Lanes(d)) {
    hn::StoreU(hn::LoadU(d, reinterpret_cast<const uint8_t*>(from + i)), d, reinterpret_cast<uint8_t*>(to + i));
  }
}

/// A mispredicted branch on a cell's size costs more than several copies. So a short cell takes one whatever its size,
/// and a long one takes several at a time, repeating the last rather than reading on.
HWY_INLINE char* copy_cell(Cell cell, char* out, size_t short_below = kShortCell + 1) {
  constexpr size_t kBytesAtATime = 128;
  if (HWY_LIKELY(cell.size < short_below)) {
    copy_fixed<kShortCell>(cell.data, out);
    return out + cell.size;
  }
  size_t done = 0;
  do {
    HWY_UNROLL(4)
    for (size_t step = 0; step < kBytesAtATime / kLanes; ++step, done = std::min(done + kLanes, cell.size)) {
      copy_fixed<kLanes>(cell.data + done, out + done);
    }
  } while (done < cell.size);
  return out + cell.size;
}

char* join_rows(std::span<const RowPart> row_parts, Cell after, size_t count, char* out, Cell* rows) {
  for (size_t row = 0; row < count; ++row) {
    const char* start = out;
    for (const RowPart& row_part : row_parts) {
      const Cell cell = row_part.cells[row];
      out = copy_cell(cell, copy_cell(row_part.before, out), row_part.short_below);
    }
    out = copy_cell(after, out);
    if (rows != nullptr) rows[row] = {start, static_cast<size_t>(out - start)};
  }
  return out;
}

struct Escape {
  char text[7];
  uint8_t size;
};

constexpr auto kJsonEscapes = [] {
  std::array<Escape, '\\' + 1> escapes{};
  for (size_t i = 0; i < 0x20; ++i) escapes[i] = {{'\\', 'u', '0', '0', "01"[i / 16], "0123456789abcdef"[i % 16]}, 6};
  for (const char* pair : {"\"\"", "\\\\", "\bb", "\ff", "\nn", "\rr", "\tt"}) escapes[pair[0]] = {{'\\', pair[1]}, 2};
  return escapes;
}();

struct JsonSpecials {
  static auto find(Chars chars) {
    return hn::Or(hn::Or(equals(chars, '"'), equals(chars, '\\')), chars < hn::Set(kBytes, 0x20));
  }

  static char* escape(char special, char* out) {
    store(out, kJsonEscapes[special]);
    return out + kJsonEscapes[special].size;
  }
};

struct CsvSpecials {
  char delimiter;

  auto find(Chars chars) const {
    return hn::Or(hn::Or(equals(chars, '"'), equals(chars, delimiter)),
                  hn::Or(equals(chars, '\n'), equals(chars, '\r')));
  }
};

/// Within a CSV field in quotes, only a quote is special.
struct CsvQuotes {
  static auto find(Chars chars) { return equals(chars, '"'); }
  static char* escape(char, char* out) { return std::fill_n(out, 2, '"'); }
};

template <class Specials>
HWY_INLINE uint64_t count_in(Cell text, Specials specials) {
  uint64_t count = 0;
  size_t i = 0;
  for (; i + kLanes < text.size; i += kLanes) count += hn::CountTrue(kBytes, specials.find(load_chars(text.data + i)));
  const auto last = hn::And(specials.find(load_chars(text.data + i)), hn::FirstN(kBytes, text.size - i));
  return count + hn::CountTrue(kBytes, last);
}

/// Copies a vector at a time, and its rest again after each special byte.
template <class Specials>
HWY_INLINE char* quote(Cell& cell, char* out) {
  const char* start = out;
  *out++ = '"';
  for (Cell rest = cell; rest.size != 0;) {
    const size_t size = std::min(kLanes, rest.size);
    const auto found = hn::And(Specials::find(load_chars(rest.data)), hn::FirstN(kBytes, size));
    size_t done = 0;
    for (uint64_t specials = hn::BitsFromMask(kBytes, found); specials != 0; specials &= specials - 1) {
      const size_t at = std::countr_zero(specials);
      copy_fixed<kLanes>(rest.data + done, out);
      out = Specials::escape(rest.data[at], out + (at - done));
      done = at + 1;
    }
    copy_fixed<kLanes>(rest.data + done, out);
    out += size - done;
    rest = {rest.data + size, rest.size - size};
  }
  *out++ = '"';
  cell = {start, static_cast<size_t>(out - start)};
  return out;
}

uint64_t count_json_escapes(Cell text) { return count_in(text, JsonSpecials{}); }
uint64_t count_csv_specials(Cell text, char delimiter) { return count_in(text, CsvSpecials{delimiter}); }

char* quote_as_json(std::span<Cell> cells, char* out) {
  for (Cell& cell : cells) out = quote<JsonSpecials>(cell, out);
  return out;
}

char* quote_as_csv(std::span<Cell> cells, char delimiter, char* out) {
  for (Cell& cell : cells) {
    if (cell.size == 0 || count_in(cell, CsvSpecials{delimiter}) != 0) out = quote<CsvQuotes>(cell, out);
  }
  return out;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

char* join_rows(std::span<const RowPart> row_parts, Cell after, size_t count, char* out, Cell* rows) {
  return TAILRACE_CALL(join_rows, row_parts, after, count, out, rows);
}

uint64_t count_json_escapes(Cell text) { return TAILRACE_CALL(count_json_escapes, text); }
char* quote_as_json(std::span<Cell> cells, char* out) { return TAILRACE_CALL(quote_as_json, cells, out); }
uint64_t count_csv_specials(Cell text, char delimiter) { return TAILRACE_CALL(count_csv_specials, text, delimiter); }
char* quote_as_csv(std::span<Cell> cells, char delimiter, char* out) {
  return TAILRACE_CALL(quote_as_csv, cells, delimiter, out);
}

}  // namespace tailrace::kernels
#endif
