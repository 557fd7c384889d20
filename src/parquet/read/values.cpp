#include "parquet/read/values.h"

#include "array/builder.h"
#include "array/decimals.h"
#include "array/fixed_array.h"
#include "array/operators.h"
#include "array/plain.h"
#include "encodings/valid_rows.h"
#include "kernels/gather.h"
#include "kernels/integers.h"
#include "parquet/read/conversions.h"
#include "parquet/read/deltas.h"
#include "parquet/read/hybrid.h"
#include "parquet/read/strings.h"

namespace tailrace::parquet::read {
namespace {

/// Values end to end. Unlike fixed_array() it takes them at any alignment, since they follow a page's levels.
class PlainValues final : public FixedArray {
 public:
  PlainValues(TypePtr type, Buffer bytes, unsigned width)
      : FixedArray("PLAIN", std::move(type), bytes.size() / width), bytes_(std::move(bytes)), width_(width) {}

  Bitmap validity(const Selection&) const override { return {}; }

  void append_values(const Selection& rows, Builder& out) const override {
    // Borrowing keeps the whole page alive, which a few rows are not worth.
    if (!rows.is_range() || rows.size() < kBlockRows) return FixedArray::append_values(rows, out);
    auto& builder = out.as<FixedBuilder>();
    Buffer values = bytes_.slice(rows[0] * width_, rows.size() * width_);
    if (builder.size() == 0 && reinterpret_cast<uintptr_t>(values.data()) % width_ == 0) {
      return builder.append_borrowed(std::move(values));
    }
    std::byte* to = builder.extend(rows.size()).data;
    out.store_mode() == StoreMode::kNonTemporal ? kernels::stream_bytes(values.span(), to)
                                                : copy_bytes(to, values.data(), values.size());
  }

 private:
  void read_range(RowRange rows, FixedSpan out) const override {
    std::memcpy(out.data, bytes_.data() + rows.begin * width_, rows.size() * width_);
  }

  void read_list(const Selection& rows, FixedSpan out) const override {
    kernels::gather(bytes_.data() + rows[0] * width_, rows.bounds().size(), width_, rows.offsets(), rows.offsets()[0],
                    out.data);
  }

  Buffer bytes_;
  unsigned width_;
};

/// Integers of 8 or 16 bits, which are stored in 32.
class NarrowIntegers final : public RowwiseArray {
 public:
  NarrowIntegers(TypePtr type, ArrayPtr stored) : RowwiseArray("INT32", std::move(type), std::move(stored)) {}

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    alignas(64) int32_t stored[kBlockRows];
    child().read_fixed(rows, stored);
    // Some writers extend the top bit of an unsigned value, so the negative range is allowed there too.
    const int64_t half = int64_t{1} << (8 * out.width - 1);
    const kernels::Extremes found = kernels::find_extremes(stored, rows.size(), sizeof(int32_t), true);
    for (const auto value : {static_cast<int64_t>(found.min), static_cast<int64_t>(found.max)}) {
      const bool fits = value >= -half && value < (is_unsigned(type()->number) ? 2 * half : half);
      if (!fits) reject("{} does not fit {}", value, type()->to_string());
    }
    kernels::resize_integers(stored, sizeof(int32_t), true, rows.size(), out.data, out.width);
  }
};

/// Decimals whose unscaled values are little-endian integers of `width` bytes.
class Decimals final : public RowwiseArray {
 public:
  Decimals(TypePtr type, ArrayPtr unscaled, unsigned width)
      : RowwiseArray("DECIMAL", std::move(type), std::move(unscaled)), width_(width) {}

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    alignas(64) std::byte unscaled[kBlockRows * sizeof(Int256)];
    child().read_fixed(rows, {unscaled, width_});
    copy_decimals(*this, rows, unscaled, width_, out);
  }

  unsigned width_;
};

class HybridCodes final : public FixedArray {
 public:
  explicit HybridCodes(Hybrid codes)
      : FixedArray("RLE_DICTIONARY", number_type(NumberType::kU32), codes.size()), codes_(std::move(codes)) {}

  Bitmap validity(const Selection&) const override { return {}; }

 private:
  void read_range(RowRange rows, FixedSpan out) const override {
    codes_.read(rows.begin, {out.as<uint32_t>(), rows.size()});
  }

  Hybrid codes_;
};

ArrayPtr booleans(const TypePtr& type, Encoding encoding, const Buffer& bytes, const Slots& slots) {
  Buffer bits = bytes;
  if (encoding == Encoding::kRle) {
    const auto length = Bytes(bytes.span(), "the page").read<uint32_t>(0);
    bits = Hybrid(bytes.slice(sizeof(length), length), 1, slots.values).at_least(1).finish();
  } else if (encoding != Encoding::kPlain) {
    fail_encoding(encoding);
  }
  if (bits.size() < ceil_div(slots.values, 8))
    fail_corrupt("{} bytes cannot hold {} booleans", bits.size(), slots.values);
  if (!slots.validity) return bool_array(type, slots.count, bits, 0);

  const BitView values(bits.data(), 0, slots.values);
  Bitmap spread(slots.count, false);
  uint64_t next = 0;
  read_bits(*slots.validity, slots.validity->all_rows()).view().for_each(true, [&](uint64_t slot) {
    spread.set(slot, values[next++]);
  });
  return bool_array(type, slots.count, spread.finish(), 0, slots.validity);
}

/// The strings of an array without nulls, which must all have `width` bytes, end to end.
Buffer joined_strings(const Array& strings, uint64_t width) {
  const uint64_t total = strings.variable_bytes(strings.all_rows(), Measure::kExact);
  if (total > INT32_MAX) fail(ErrorCode::kLimit, "its values take {} bytes, and the limit is 2 GiB", total);
  const Column column = decode(strings, strings.all_rows(), {.type = strings.type()});
  for (uint64_t i = 0; i < column.size; ++i) {
    if (column.string_at(i).size() != width) fail_corrupt("a value does not have the column's {} bytes", width);
  }
  return column.data[0];
}

/// `count` values of a leaf with a fixed width, as the encoding PLAIN has them.
Buffer plain_bytes(const Leaf& leaf, Encoding encoding, const Buffer& bytes, uint64_t count) {
  const uint64_t size = count * leaf.width;
  if (encoding == Encoding::kDeltaBinaryPacked &&
      (leaf.physical == Physical::kInt32 || leaf.physical == Physical::kInt64)) {
    Bytes deltas(bytes.span(), "the page");
    return take_deltas(deltas, count, leaf.width);
  }
  if (encoding == Encoding::kDeltaByteArray && leaf.physical == Physical::kFixed) {
    return joined_strings(*page_strings(binary_type(), encoding, bytes, {count, count}), leaf.width);
  }
  if (encoding != Encoding::kPlain && encoding != Encoding::kByteStreamSplit) fail_encoding(encoding);
  if (encoding == Encoding::kPlain ? bytes.size() < size : bytes.size() != size) {
    fail_corrupt("it has {} bytes for {} values of {} bytes", bytes.size(), count, leaf.width);
  }
  if (encoding == Encoding::kPlain) return bytes.slice(0, size);
  Vector<std::byte> joined(size);
  kernels::join_streams(bytes.data(), count, leaf.width, joined.data());
  return joined.finish();
}

ArrayPtr plain_values(const TypePtr& type, Buffer bytes, unsigned width, const Slots& slots) {
  return slots.spread(std::make_shared<PlainValues>(type, std::move(bytes), width));
}

ArrayPtr decimals(const TypePtr& type, LittleEndian unscaled, const Slots& slots) {
  ArrayPtr values = plain_values(type, std::move(unscaled.bytes), unscaled.width, slots);
  return std::make_shared<Decimals>(type, std::move(values), unscaled.width);
}

ArrayPtr fixed_binaries(const TypePtr& type, const Buffer& bytes, const Slots& slots) {
  const TypePtr dense_type = slots.validity ? with_nullable(type, false) : type;
  ArrayPtr dense =
      fixed_list_array(dense_type, slots.values, fixed_array(type->element().type, bytes.size(), bytes, 1));
  if (!slots.validity) return dense;
  Vector<uint32_t> numbers(slots.values);
  kernels::fill_sequence(numbers.data(), numbers.size(), sizeof(uint32_t), 0, 1);
  ArrayPtr codes = plain_values(number_type(NumberType::kU32, true), numbers.finish(), sizeof(uint32_t), slots);
  return dictionary_array(type, std::move(codes), dictionary_values(std::move(dense)));
}

ArrayPtr fixed_width_values(const Leaf& leaf, const TypePtr& type, Buffer bytes, const Slots& slots) {
  if (leaf.physical == Physical::kInt96) {
    return plain_values(type, int96_to_ticks(bytes.span(), type->unit, leaf.drops_digits), sizeof(int64_t), slots);
  }
  switch (type->kind) {
    case Kind::kFixedBinary: return fixed_binaries(type, bytes, slots);
    case Kind::kInterval: return plain_values(type, widen_intervals(bytes.span()), type->width(), slots);
    case Kind::kDecimal:
      if (leaf.physical == Physical::kFixed) return decimals(type, from_big_endian(bytes.span(), leaf.width), slots);
      return decimals(type, {std::move(bytes), leaf.width}, slots);
    default: break;
  }
  if (type->width() == leaf.width) return plain_values(type, std::move(bytes), leaf.width, slots);
  return std::make_shared<NarrowIntegers>(
      type, plain_values(number_type(NumberType::kI32, true), std::move(bytes), leaf.width, slots));
}

}  // namespace

ArrayPtr Slots::spread(ArrayPtr dense) const {
  if (!validity) return dense;
  TypePtr type = dense->type();
  return spread_over_valid_rows(std::move(type), count, std::move(dense), validity);
}

ArrayPtr page_values(const Leaf& leaf, const TypePtr& type, Encoding encoding, const Buffer& bytes,
                     const Slots& slots) {
  if (slots.values == 0 || type->kind == Kind::kNull) return null_array(type, slots.count);
  if (leaf.physical == Physical::kBoolean) return booleans(type, encoding, bytes, slots);
  if (leaf.physical != Physical::kByteArray) {
    return fixed_width_values(leaf, type, plain_bytes(leaf, encoding, bytes, slots.values), slots);
  }
  if (type->kind != Kind::kDecimal) return page_strings(type, encoding, bytes, slots);
  const ArrayPtr strings = page_strings(binary_type(), encoding, bytes, {slots.values, slots.values});
  return decimals(type, from_big_endian(*strings), slots);
}

ArrayPtr page_codes(const Buffer& bytes, const Slots& slots) {
  if (slots.values == 0) return null_array(number_type(NumberType::kU32, true), slots.count);
  const auto bits = Bytes(bytes.span(), "the page").read<uint8_t>(0);
  return slots.spread(std::make_shared<HybridCodes>(Hybrid(bytes.slice(1, bytes.size() - 1), bits, slots.values)));
}

std::string name_of(Encoding encoding) {
  switch (encoding) {
    case Encoding::kPlain: return "PLAIN";
    case Encoding::kPlainDictionary: return "PLAIN_DICTIONARY";
    case Encoding::kRle: return "RLE";
    case Encoding::kBitPacked: return "BIT_PACKED";
    case Encoding::kDeltaBinaryPacked: return "DELTA_BINARY_PACKED";
    case Encoding::kDeltaLengthByteArray: return "DELTA_LENGTH_BYTE_ARRAY";
    case Encoding::kDeltaByteArray: return "DELTA_BYTE_ARRAY";
    case Encoding::kDictionary: return "RLE_DICTIONARY";
    case Encoding::kByteStreamSplit: return "BYTE_STREAM_SPLIT";
    case Encoding::kAlp: return "ALP";
  }
  return format("number {}", static_cast<int>(encoding));
}

void fail_encoding(Encoding encoding) {
  if (encoding >= Encoding::kAlp) fail(ErrorCode::kUnsupported, "the encoding {} is not supported", name_of(encoding));
  fail_corrupt("the encoding {} does not suit what it holds", name_of(encoding));
}

}  // namespace tailrace::parquet::read
