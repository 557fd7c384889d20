// The three encodings of byte arrays:
//
//   PLAIN                    each string after its length, of four bytes
//   DELTA_LENGTH_BYTE_ARRAY  all the lengths as deltas, and then all the bytes
//   DELTA_BYTE_ARRAY         as deltas, how much each string shares with the one before; then the rest of each, as
//   above
#include "parquet/read/strings.h"

#include "array/bytes_builder.h"
#include "array/plain.h"
#include "base/lazy.h"
#include "encodings/valid_rows.h"
#include "kernels/integers.h"
#include "kernels/prefetch.h"
#include "kernels/utf8.h"
#include "parquet/read/deltas.h"

namespace tailrace::parquet::read {
namespace {

/// Strings that have been checked to lie within `bytes`.
struct FoundStrings {
  Buffer bytes;
  Buffer starts;
  Buffer lengths;
  bool has_lengths_between = false;
};

/// Lengths below 128 are ASCII, and so are their zero bytes. Text with such lengths in between is therefore valid as a
/// whole just if each string is, and only a length with a high bit has to be stepped over.
bool is_text_between_lengths(ByteSpan bytes, std::span<const uint32_t> starts, std::span<const uint32_t> lengths) {
  constexpr uint32_t kHighBits = 0x80808080;
  size_t unchecked = 0;
  if (kernels::find_extremes(lengths.data(), lengths.size(), sizeof(uint32_t), false).max >= 0x80) {
    for (size_t i = 0; i < lengths.size(); ++i) {
      if ((lengths[i] & kHighBits) == 0) continue;
      const ByteSpan before = bytes.first(starts[i] - sizeof(uint32_t)).subspan(unchecked);
      if (!kernels::is_ascii(before) && !kernels::is_utf8(text_of(before))) return false;
      unchecked = starts[i];
    }
  }
  return kernels::is_utf8(text_of(bytes.subspan(unchecked)));
}

FoundStrings find_plain_strings(const Buffer& bytes, uint64_t count) {
  const size_t size = bytes.size();
  if (count > size / sizeof(uint32_t)) fail_corrupt("{} bytes cannot hold {} strings", size, count);
  Vector<uint32_t> starts(count);
  Vector<uint32_t> lengths(count);
  const std::byte* data = bytes.data();
  size_t end = 0;
  size_t found = 0;
  for (; found < count && end + sizeof(uint32_t) <= size; ++found) {
    kernels::prefetch(reinterpret_cast<uintptr_t>(data) + end + 1024);  // Each load below waits for the one before.
    const auto length = load<uint32_t>(data + end);
    starts[found] = end + sizeof(length);
    lengths[found] = length;
    end += sizeof(length) + length;
  }
  if (found < count || end > size) fail_corrupt("its {} strings go on past its {} bytes", count, size);
  return {bytes.slice(0, end), starts.finish(), lengths.finish(), true};
}

FoundStrings find_strings_after_lengths(const Buffer& bytes, uint64_t count) {
  Bytes rest(bytes.span(), "the page");
  const Buffer length_bytes = take_deltas(rest, count, sizeof(uint32_t));
  const std::span<const uint32_t> lengths = length_bytes.as<uint32_t>();
  const uint64_t total = kernels::sum(lengths);
  if (total > rest.size()) fail_corrupt("its strings should have {} bytes, but {} are left", total, rest.size());
  Vector<uint32_t> starts(count + 1);
  starts[0] = 0;
  kernels::prefix_sum(lengths, uint32_t{0}, &starts[1]);
  return {bytes.slice(bytes.size() - rest.size(), total), starts.finish(), length_bytes};
}

bool are_all_text(const FoundStrings& found) {
  const std::span<const uint32_t> lengths = found.lengths.as<uint32_t>();
  if (!found.has_lengths_between) return kernels::are_utf8(found.bytes.span(), lengths);
  return is_text_between_lengths(found.bytes.span(), found.starts.as<uint32_t>(), lengths);
}

ArrayPtr number_for_each_slot(const Buffer& numbers, const Slots& slots) {
  return slots.spread(fixed_array(number_type(NumberType::kU32, true), slots.values, numbers, sizeof(uint32_t)));
}

/// The base of the arrays of strings. Null rows are empty.
class PageStrings : public Array {
 public:
  PageStrings(const char* encoding, TypePtr type, const Buffer& lengths, const Slots& slots)
      : Array(encoding, std::move(type), slots.count), lengths_(number_for_each_slot(lengths, slots)) {}

  Bitmap validity(const Selection& rows) const final { return lengths_->validity(rows); }

  uint64_t variable_bytes(const Selection& rows, Measure) const override {
    uint64_t total = 0;
    for_each_block(rows, [&](const Selection&, std::span<const uint32_t> lengths) { total += kernels::sum(lengths); });
    return total;
  }

 protected:
  /// Calls `visit(block, its lengths)`.
  template <class Visit>
  void for_each_block(const Selection& rows, const Visit& visit) const {
    alignas(64) uint32_t lengths[kBlockRows];
    rows.for_each_block(kBlockRows, [&](const Selection& block, uint64_t) {
      lengths_->read_fixed(block, lengths);
      visit(block, std::span<const uint32_t>(lengths, block.size()));
    });
  }

 private:
  ArrayPtr lengths_;
};

/// Strings that lie whole in the page, so that views can point into it.
class WholeStrings final : public PageStrings {
 public:
  WholeStrings(const char* encoding, TypePtr type, const FoundStrings& found, const Slots& slots)
      : PageStrings(encoding, std::move(type), found.lengths, slots),
        found_(found),
        starts_(number_for_each_slot(found.starts, slots)) {}

  void append_values(const Selection& rows, Builder& builder) const override {
    auto& out = builder.as<BytesBuilder>();
    // For many rows, the whole page is validated at once. If that fails, each string is validated as it is written.
    const bool has_many = rows.size() >= std::min(kBlockRows, size() / 8);
    const bool is_valid = !out.checks_utf8() || (has_many && are_all_text_.get([&] { return are_all_text(found_); }));
    const bool shares = is_valid && has_many && worth_sharing(rows) && out.can_share(found_.bytes.size());
    if (!shares) out.expect_bytes(variable_bytes(rows, Measure::kExact), rows.size());
    alignas(64) uint32_t starts[kBlockRows];
    for_each_block(rows, [&](const Selection& block, std::span<const uint32_t> lengths) {
      starts_->read_fixed(block, starts);
      if (shares) return out.append_shared(found_.bytes, starts, lengths);
      out.write_scattered(found_.bytes.span(), starts, lengths, is_valid);
      out.commit(lengths, is_valid);
    });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    if (measure == Measure::kAtMost && rows.size() == size()) return found_.bytes.size();
    return PageStrings::variable_bytes(rows, measure);
  }

 private:
  FoundStrings found_;
  ArrayPtr starts_;
  Lazy<bool> are_all_text_;
};

/// Strings that start with a part of the one before. A small page can stand for gigabytes, so only the strings that
/// are asked for are put together.
class PrefixedStrings final : public PageStrings {
 public:
  PrefixedStrings(TypePtr type, Buffer prefixes, FoundStrings suffixes, const Slots& slots)
      : PageStrings("DELTA_BYTE_ARRAY", std::move(type), whole_lengths(prefixes.as<uint32_t>(), suffixes), slots),
        prefixes_(std::move(prefixes)),
        suffixes_(std::move(suffixes)),
        valid_rows_(encoding(), slots.validity, slots.count, slots.values) {}

  void append_values(const Selection& rows, Builder& builder) const override {
    auto& out = builder.as<BytesBuilder>();
    out.expect_bytes(variable_bytes(rows, Measure::kExact), rows.size());
    Vector<std::byte> last_of_block;
    Written last;
    for_each_block(rows, [&](const Selection& block, std::span<const uint32_t> lengths) {
      const Selection values = valid_rows_.values_of(block);
      std::byte* to = out.room_for(kernels::sum(lengths));
      size_t length = 0;
      for (uint64_t i = 0; i < values.size(); ++i, to += length) {
        length = write(values[i], last, to);
        last = {values[i], to};
      }
      if (!values.empty()) {
        // The builder's bytes may move before the next block.
        last_of_block.clear();
        last_of_block.append({last.bytes, length});
        last.bytes = last_of_block.data();
      }
      out.commit(lengths, false);
    });
  }

 private:
  struct Written {
    uint64_t index = UINT64_MAX;
    const std::byte* bytes = nullptr;
  };

  static Buffer whole_lengths(std::span<const uint32_t> prefixes, const FoundStrings& suffixes) {
    Vector<uint32_t> lengths(prefixes.size());
    uint32_t previous = 0;
    for (size_t i = 0; i < prefixes.size(); ++i) {
      if (prefixes[i] > previous) fail_corrupt("a string shares {} bytes with one of {}", prefixes[i], previous);
      lengths[i] = previous = prefixes[i] + suffixes.lengths.as<uint32_t>()[i];
    }
    return lengths.finish();
  }

  /// Writes a string from its end backwards, and returns its length. Each earlier string gives the bytes that it does
  /// not itself share, until `last` is reached, which has all that is still missing.
  size_t write(uint64_t index, const Written& last, std::byte* to) const {
    const std::span<const uint32_t> prefixes = prefixes_.as<uint32_t>();
    const std::span<const uint32_t> starts = suffixes_.starts.as<uint32_t>();
    const size_t length = prefixes[index] + suffixes_.lengths.as<uint32_t>()[index];
    size_t missing = length;
    for (; missing > 0 && index != last.index; --index) {
      if (prefixes[index] >= missing) continue;
      std::memcpy(to + prefixes[index], suffixes_.bytes.data() + starts[index], missing - prefixes[index]);
      missing = prefixes[index];
    }
    copy_bytes(to, last.bytes, missing);
    return length;
  }

  Buffer prefixes_;
  FoundStrings suffixes_;
  ValidRows valid_rows_;
};

}  // namespace

ArrayPtr page_strings(const TypePtr& type, Encoding encoding, const Buffer& bytes, const Slots& slots) {
  if (encoding == Encoding::kPlain) {
    return std::make_shared<WholeStrings>("PLAIN", type, find_plain_strings(bytes, slots.values), slots);
  }
  if (encoding == Encoding::kDeltaLengthByteArray) {
    return std::make_shared<WholeStrings>("DELTA_LENGTH_BYTE_ARRAY", type,
                                          find_strings_after_lengths(bytes, slots.values), slots);
  }
  if (encoding != Encoding::kDeltaByteArray) fail_encoding(encoding);
  Bytes rest(bytes.span(), "the page");
  Buffer prefixes = take_deltas(rest, slots.values, sizeof(uint32_t));
  const Buffer suffixes = bytes.slice(bytes.size() - rest.size(), rest.size());
  return std::make_shared<PrefixedStrings>(type, std::move(prefixes),
                                           find_strings_after_lengths(suffixes, slots.values), slots);
}

}  // namespace tailrace::parquet::read
