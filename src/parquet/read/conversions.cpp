#include "parquet/read/conversions.h"

#include "base/int256.h"

namespace tailrace::parquet::read {
namespace {

constexpr size_t kInt96Bytes = 12;
constexpr size_t kIntervalBytes = 12;

/// Of any length, as long as the bytes before the last 32 only repeat the sign.
Int256 big_endian_value(ByteSpan bytes) {
  const std::byte sign = !bytes.empty() && bytes[0] >= std::byte{0x80} ? std::byte{0xFF} : std::byte{0};
  std::array<std::byte, sizeof(Int256)> reversed{};
  reversed.fill(sign);
  const size_t kept = std::min(bytes.size(), reversed.size());
  std::reverse_copy(bytes.end() - kept, bytes.end(), reversed.begin());
  const auto value = load<Int256>(reversed.data());
  const bool fits = std::all_of(bytes.begin(), bytes.end() - kept, [&](std::byte byte) { return byte == sign; });
  if (!fits || value.is_negative() != (sign != std::byte{0})) fail_corrupt("a decimal has over 256 bits");
  return value;
}

int64_t swapped(uint64_t word) { return static_cast<int64_t>(__builtin_bswap64(word)); }

Int128 swapped(Uint128 word) {
  return static_cast<Int128>(Uint128{__builtin_bswap64(word)} << 64 | __builtin_bswap64(word >> 64));
}

/// A whole word is loaded and reversed, which puts the value in its top bytes. A shift then drops the bytes of the next
/// values and extends the sign: at a width of 2, FF FE 12 34 becomes FFFE1234, and then FFFFFFFE.
template <class Word>
LittleEndian reverse_in_words(ByteSpan bytes, unsigned width) {
  const size_t count = bytes.size() / width;
  const unsigned shift = 8 * (sizeof(Word) - width);
  Vector<Word> values(count);
  Word* out = values.data();
  const size_t whole = count - std::min<size_t>(count, sizeof(Word) / width);
  for (size_t i = 0; i < whole; ++i) out[i] = swapped(load<Word>(&bytes[i * width])) >> shift;
  for (size_t i = whole; i < count; ++i) out[i] = big_endian_value(bytes.subspan(i * width, width)).low();
  return {values.finish(), sizeof(Word)};
}

const char* plural_of(TimeUnit unit) {
  constexpr const char* kNames[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
  return kNames[static_cast<size_t>(unit)];
}

/// `kDivisor` is the nanoseconds in a tick. It is a constant so that no value takes a division.
template <int64_t kDivisor>
Buffer ticks_of_int96(ByteSpan bytes, TimeUnit unit, bool drops_digits) {
  constexpr int64_t kJulianDayOf1970 = 2'440'588;
  constexpr int64_t kTicksPerDay = 86'400'000'000'000 / kDivisor;
  const auto fits = [](Int128 value) { return value == static_cast<int64_t>(value); };
  Vector<int64_t> ticks(bytes.size() / kInt96Bytes);
  for (size_t i = 0; i < ticks.size(); ++i) {
    const auto nanoseconds = load<int64_t>(&bytes[i * kInt96Bytes]);
    const auto day = load<int32_t>(&bytes[i * kInt96Bytes + sizeof(nanoseconds)]);
    if (nanoseconds % kDivisor != 0 && !drops_digits) {
      fail(ErrorCode::kUnsupported,
           "an INT96 timestamp has finer digits than {}, which the table is read in; choose its unit with types, as "
           "timestamp[ns] to keep those digits or timestamp[us] to drop them",
           plural_of(unit));
    }
    const Int128 julian = Int128{day} * kTicksPerDay + nanoseconds / kDivisor;
    const Int128 value = julian - Int128{kJulianDayOf1970} * kTicksPerDay;
    // Spark lets its microseconds wrap round on the way to the Julian count, and so they may on the way back.
    if (!fits(value) && !(unit == TimeUnit::kMicro && fits(julian))) {
      fail(ErrorCode::kUnsupported,
           "an INT96 timestamp lies outside the years that {} reach; choose a coarser unit with types",
           plural_of(unit));
    }
    ticks[i] = static_cast<int64_t>(value);
  }
  return ticks.finish();
}

}  // namespace

LittleEndian from_big_endian(ByteSpan bytes, unsigned width) {
  if (width <= sizeof(uint64_t)) return reverse_in_words<uint64_t>(bytes, width);
  if (width <= sizeof(Uint128)) return reverse_in_words<Uint128>(bytes, width);
  Vector<Int256> values(bytes.size() / width);
  for (size_t i = 0; i < values.size(); ++i) values[i] = big_endian_value(bytes.subspan(i * width, width));
  return {values.finish(), sizeof(Int256)};
}

LittleEndian from_big_endian(const Array& strings) {
  const Field form = working_form({.type = strings.type()});
  Vector<Int256> values;
  Selection(strings.all_rows()).for_each_block(kBlockRows, [&](const Selection& block, uint64_t) {
    const Column column = decode(strings, block, form);
    for (uint64_t i = 0; i < column.size; ++i) values.push_back(big_endian_value(bytes_of(column.string_at(i))));
  });
  return {values.finish(), sizeof(Int256)};
}

Buffer widen_intervals(ByteSpan bytes) {
  struct Interval {
    uint32_t months;
    uint32_t days;
    uint64_t nanoseconds;
  };
  Vector<Interval> intervals(bytes.size() / kIntervalBytes);
  for (size_t i = 0; i < intervals.size(); ++i) {
    const auto [months, days, milliseconds] = load<std::array<uint32_t, 3>>(&bytes[i * kIntervalBytes]);
    if (months > INT32_MAX || days > INT32_MAX) {
      fail(ErrorCode::kUnsupported, "an interval of {} months and {} days is more than Arrow's can hold", months, days);
    }
    intervals[i] = {months, days, milliseconds * uint64_t{1'000'000}};
  }
  return intervals.finish();
}

Buffer int96_to_ticks(ByteSpan bytes, TimeUnit unit, bool drops_digits) {
  switch (unit) {
    case TimeUnit::kNano: return ticks_of_int96<1>(bytes, unit, drops_digits);
    case TimeUnit::kMicro: return ticks_of_int96<1'000>(bytes, unit, drops_digits);
    case TimeUnit::kMilli: return ticks_of_int96<1'000'000>(bytes, unit, drops_digits);
    default: return ticks_of_int96<1'000'000'000>(bytes, unit, drops_digits);
  }
}

}  // namespace tailrace::parquet::read
