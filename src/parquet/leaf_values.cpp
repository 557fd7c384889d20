#include "parquet/leaf_values.h"

#include "array/builder.h"
#include "base/error.h"
#include "kernels/integers.h"
#include "kernels/pages.h"

namespace tailrace::parquet {
namespace {

template <class Visit>
void for_each_present(uint64_t size, BitView present, Visit&& visit) {
  if (present) return present.for_each(true, visit);
  for (uint64_t slot = 0; slot < size; ++slot) visit(slot);
}

Buffer resized(const Buffer& values, uint64_t count, unsigned from_width, bool is_signed, unsigned to_width) {
  if (from_width == to_width) return values;
  Vector<std::byte> result(count * to_width);
  kernels::resize_integers(values.data(), from_width, is_signed, count, result.data(), to_width);
  return result.finish();
}

Buffer widened_bits(BitView bits) {
  Vector<uint32_t> values(round_up(bits.size(), 64));
  for (uint64_t begin = 0; begin < bits.size(); begin += 64) {
    const uint64_t word = bits.word_at(begin);
    for (unsigned i = 0; i < 64; ++i) values[begin + i] = word >> i & 1;
  }
  return values.finish();
}

/// Nothing is rounded, and nothing wraps.
Buffer rescaled(const Leaf& leaf, const Buffer& values, uint64_t count) {
  Vector<int64_t> ticks(count);
  kernels::resize_integers(values.data(), leaf.field.width(), true, count, ticks.data(), sizeof(int64_t));
  const int64_t greatest = leaf.width == 4 ? INT32_MAX : INT64_MAX;
  for (int64_t& tick : ticks) {
    const int64_t given = tick;
    const bool is_whole = leaf.divisor == 1 || given % leaf.divisor == 0;
    const int64_t divided = leaf.divisor == 1 ? given : given / leaf.divisor;
    const bool fits = !__builtin_mul_overflow(divided, leaf.multiplier, &tick) && tick <= greatest && tick >= ~greatest;
    if (!is_whole || !fits) {
      fail(ErrorCode::kUnsupported, "the {} value {} {} the unit that is stored", leaf.field.type->to_string(), given,
           is_whole ? "is out of range in" : "would lose precision in");
    }
  }
  return resized(ticks.finish(), count, sizeof(int64_t), true, leaf.width);
}

Buffer physical_numbers(const Leaf& leaf, const Column& column, BitView present, uint64_t count) {
  const Type& type = *leaf.field.type;
  if (type.kind == Kind::kBool) return without_gaps(widened_bits(column.bits()), column.size, leaf.width, present);
  const unsigned width = leaf.field.width();
  if (leaf.multiplier != leaf.divisor) {
    return rescaled(leaf, without_gaps(column.values, column.size, width, present), count);
  }
  const Buffer widened = resized(column.values, column.size, width, is_signed_integer(type.number), leaf.width);
  return without_gaps(widened, column.size, leaf.width, present);
}

/// The low `width` bytes of each decimal, most significant first.
Buffer big_endian(const Column& column, unsigned from_width, BitView present, uint64_t count, unsigned width) {
  Vector<std::byte> bytes(count * width);
  auto reverse = [from = column.values.data(), from_width, width, out = bytes.data()](uint64_t slot) mutable {
    // More than 8 bytes are kept, so whole words cover them, if the last overlaps the one before.
    const std::byte* value = from + slot * from_width;
    const auto reverse_word = [&](unsigned at) {
      store(out + width - 8 - at, __builtin_bswap64(load<uint64_t>(value + at)));
    };
    reverse_word(0);
    for (unsigned at = 8; at < width - 8; at += 8) reverse_word(at);
    reverse_word(width - 8);
    out += width;
  };
  for_each_present(column.size, present, reverse);
  return bytes.finish();
}

Buffer fixed_bytes(const Leaf& leaf, const Column& column, BitView present, uint64_t count) {
  const Kind kind = leaf.field.type->kind;
  if (kind == Kind::kDecimal) return big_endian(column, leaf.field.width(), present, count, leaf.width);
  const Buffer& values = kind == Kind::kFixedBinary ? column.children[0].values : column.values;
  if (!present) return values;
  Vector<std::byte> kept;
  kept.reserve(count * leaf.width);
  present.for_each(true, [&](uint64_t slot) { kept.append(values.span().subspan(slot * leaf.width, leaf.width)); });
  return kept.finish();
}

}  // namespace

Column to_physical(const Leaf& leaf, const Column& column, BitView present) {
  const uint64_t count = present ? present.count_set() : column.size;
  if (count == 0) return leaf.holds_strings() ? as_strings({}, 0, 0) : Column();
  if (leaf.physical == Physical::kFixed) {
    Buffer bytes = fixed_bytes(leaf, column, present, count);
    if (leaf.holds_strings()) return as_strings(std::move(bytes), count, leaf.width);
    return {.size = count, .values = std::move(bytes)};
  }
  if (!leaf.holds_strings()) return {.size = count, .values = physical_numbers(leaf, column, present, count)};
  Column strings = column;
  strings.null_count = column.size - count;
  strings.validity = strings.null_count == 0 ? Buffer() : Bitmap(present).finish();
  return strings;
}

Column gather_physical(const Leaf& leaf, const Column& column, std::span<const uint32_t> indices) {
  if (indices.empty()) return to_physical(leaf, {}, {});
  const std::unique_ptr<Builder> builder = Builder::make(leaf.field, indices.size());
  builder->append_gathered(column, indices);
  return to_physical(leaf, builder->finish(), {});
}

Buffer without_gaps(const Buffer& values, uint64_t size, unsigned width, BitView present) {
  if (!present) return values.slice(0, size * width);
  Vector<std::byte> kept(present.count_set() * width);
  kernels::compact(values.data(), width, present, kept.data());
  return kept.finish();
}

Column as_strings(Buffer bytes, uint64_t count, uint64_t width) {
  Vector<uint64_t> offsets(count + 1);
  for (uint64_t i = 0; i <= count; ++i) offsets[i] = i * width;
  return {.size = count, .offsets = offsets.finish(), .data = {std::move(bytes)}, .layout = BytesLayout::kOffsets64};
}

Vector<std::string_view> list_strings(const Column& strings) {
  Vector<std::string_view> listed(strings.size - strings.null_count);
  visit_strings(strings, [&](const auto string_at) {
    std::string_view* out = listed.data();
    for_each_present(strings.size, strings.valid_bits(), [&](uint64_t slot) { *out++ = string_at[slot]; });
  });
  return listed;
}

}  // namespace tailrace::parquet
