// Arrays whose rows are entries of a dictionary: by codes, or one entry throughout.
#include "array/builder.h"
#include "array/dictionary_values.h"
#include "array/fixed_array.h"
#include "array/operators.h"
#include "array/plain.h"
#include "base/search.h"
#include "kernels/gather.h"
#include "kernels/integers.h"
#include "kernels/stream_gather.h"

namespace tailrace {
namespace {

/// The form in which entries are decoded for Array::read_fixed().
Field fixed_form(const TypePtr& type, unsigned width) {
  return {.type = type, .form = {.decimal_width = static_cast<uint8_t>(type->kind == Kind::kDecimal ? width : 0)}};
}

bool ascend(std::span<const uint32_t> codes) {
  // A block has no early exit, so that it becomes a vector loop.
  for (size_t begin = 1; begin < codes.size(); begin += 256) {
    const size_t end = std::min(begin + 256, codes.size());
    uint32_t wrong = 0;
    for (size_t i = begin; i < end; ++i) wrong |= codes[i - 1] >= codes[i];
    if (wrong != 0) return false;
  }
  return true;
}

/// Returns the distinct entries among the codes, and turns each code into a position among those.
Selection renumber(Vector<uint32_t>& codes) {
  Vector<uint32_t> used;
  used.append(codes);
  if (ascend(codes)) {
    kernels::fill_sequence(codes.data(), codes.size(), sizeof(uint32_t), 0, 1);
  } else {
    std::ranges::sort(used);
    used.resize(std::unique(used.begin(), used.end()) - used.begin());
    for (uint32_t& code : codes) code = count_below<uint32_t>(used, code);
  }
  return Selection::from_offsets(0, std::move(used));
}

/// Looks codes up in a bitmap that has a bit for each entry.
class BitLookup {
 public:
  BitLookup(const Bitmap& bits, uint64_t rows) : bits_(bits) {
    // One entry that stands out, such as the null or the one that equals a literal, is found by comparing codes.
    const uint64_t set = bits.view().count_set();
    inverted_ = set != 1;
    if (set == 1 || set + 1 == bits.size()) bits.view().for_each(!inverted_, [&](uint64_t entry) { odd_one_ = entry; });
    if (odd_one_ || rows < bits.size()) return;
    // Otherwise, for many rows, gathering bytes is about three times as quick as gathering bits.
    bytes_ = Vector<uint8_t>(bits.size(), 0);
    bits.view().for_each(true, [&](uint64_t entry) { bytes_[entry] = 1; });
  }

  /// For at most kBlockRows codes.
  void look_up(std::span<const uint32_t> codes, uint64_t* words) const {
    if (!bytes_.empty()) {
      uint8_t found[kBlockRows];
      kernels::gather(bytes_.data(), bytes_.size(), 1, codes, 0, found);
      return kernels::mark_in_range(found, codes.size(), 1, 1, 0, words);
    }
    if (!odd_one_) return kernels::gather_bits(bits_.words(), 0, codes, words);
    const uint64_t low = inverted_ ? *odd_one_ + 1 : *odd_one_;
    kernels::mark_in_range(codes.data(), codes.size(), sizeof(uint32_t), low, inverted_ ? UINT32_MAX - 1 : 0, words);
  }

 private:
  const Bitmap& bits_;
  std::optional<uint64_t> odd_one_;
  bool inverted_;
  Vector<uint8_t> bytes_;
};

class DictionaryArray final : public Array {
 public:
  DictionaryArray(TypePtr type, ArrayPtr codes, std::shared_ptr<const DictionaryValues> values)
      : Array("dictionary", std::move(type), codes->size()),
        codes_(std::move(codes)),
        entry_count_(values->array().size()),
        // Null rows are given code 0, so there has to be such an entry.
        values_(entry_count_ > 0 ? std::move(values)
                                 : dictionary_values(null_array(with_nullable(this->type(), true), 1))) {}

  Bitmap validity(const Selection& rows) const override {
    constexpr uint64_t kCheapBits = 4'194'304;
    Bitmap valid = codes_->validity(rows);
    if (!entries().type()->nullable || rows.empty()) return valid;
    if (entries().size() <= kCheapBits) {
      if (values_->validity().empty()) return valid;
      return both_valid(look_up(values_->validity(), rows), valid.view());
    }
    return both_valid(look_up_in_use(rows, [&](const Selection& used) { return entries().validity(used); }),
                      valid.view());
  }

  void append_values(const Selection& rows, Builder& out) const override {
    if (type()->shape() != Shape::kFixed || !values_->pays_for(rows.size())) {
      return append_by_codes(read_codes(rows), out);
    }
    // The entries are fetched once, since taking their lock waits for all streamed stores.
    const auto dictionary = values_->decoded(fixed_form(type(), out.as<FixedBuilder>().width()));
    const FixedSpan added = out.as<FixedBuilder>().extend(rows.size());
    if (out.store_mode() == StoreMode::kNonTemporal && kernels::suits_stream_gather(added.width, rows.size())) {
      return for_each_block_of_codes(rows, [&](std::span<const uint32_t> codes, uint64_t position) {
        kernels::stream_gather(dictionary->values.values.data(), added.width, codes, added.from(position).data);
      });
    }
    fill_for(out.store_mode(), added, rows.size(), rows[0], [&](uint64_t position, uint64_t count, FixedSpan to) {
      gather(dictionary->values, rows.slice(position, count), to);
    });
  }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    if (rows.empty()) return;
    const Field as = fixed_form(type(), out.width);
    if (values_->pays_for(rows.size())) return gather(values_->decoded(as)->values, rows, out);
    FixedBuilder builder(as, out);
    append_by_codes(read_codes(rows), builder);
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    const bool whole = values_->pays_for(rows.size());
    if (whole && measure == Measure::kAtMost) return saturating_multiply(rows.size(), values_->sizes().greatest);
    const Bitmap valid = codes_->validity(rows);
    const Vector<uint32_t> codes = read_codes(valid.empty() ? rows : rows.filter(valid.view()));
    uint64_t bytes = 0;
    if (whole) {
      const Vector<uint64_t>& sizes = values_->sizes().bytes;
      for (const uint32_t code : codes) bytes = saturating_add(bytes, sizes[code]);
      return bytes;
    }
    for (size_t i = 0; i < codes.size() && bytes != UINT64_MAX; ++i) {
      bytes = saturating_add(bytes, entries().variable_bytes(RowRange{codes[i], codes[i] + uint64_t{1}}, measure));
      if (bytes > UINT32_MAX) bytes = UINT64_MAX;  // Too much for any batch; going on could take very long.
    }
    return bytes;
  }

  std::optional<Coded> coded(const Selection& rows, const Field& as) const override {
    if (!values_->is_declared() && !as.form.ordered && !values_->pays_for(rows.size())) return std::nullopt;
    return Coded{values_->decoded(as), read_codes(rows), validity(rows)};
  }

  Bitmap test(const ValueTest& test, const Selection& rows) const override {
    if (rows.empty()) return {};
    if (values_->pays_for(rows.size())) return look_up(*values_->passes(test), rows);
    return look_up_in_use(rows, [&](const Selection& used) { return entries().test(test, used); });
  }

  ArrayPtr field(size_t index) const override { return take(entries().field(index), codes_); }

 private:
  const Array& entries() const { return values_->array(); }

  /// Every code that it gives is an entry's.
  void read_codes(const Selection& rows, uint32_t* codes) const {
    if (entry_count_ >= UINT32_MAX) {
      fail(ErrorCode::kLimit, "a dictionary has {} entries, which is over 2^32 - 2", entry_count_);
    }
    if (read_indices(*codes_, rows, codes) < entry_count_) return;
    if (kernels::find_extremes(codes, rows.size(), sizeof(uint32_t), false).max < entry_count_) return;
    const Bitmap valid = codes_->validity(rows);
    for (uint64_t i = 0; i < rows.size(); ++i) {
      if (codes[i] < entry_count_) continue;
      if (valid.empty() || valid[i]) {
        reject("row {} has the code {}, but there are {} entries", rows[i], codes[i], entry_count_);
      }
      codes[i] = 0;
    }
  }

  Vector<uint32_t> read_codes(const Selection& rows) const {
    Vector<uint32_t> codes(rows.size());
    for_each_aligned_block(rows,
                           [&](const Selection& block, uint64_t position) { read_codes(block, &codes[position]); });
    return codes;
  }

  /// Calls `visit(codes, position)` for at most kBlockRows rows at a time.
  template <class Visit>
  void for_each_block_of_codes(const Selection& rows, const Visit& visit) const {
    alignas(64) uint32_t codes[kBlockRows];
    for_each_aligned_block(rows, [&](const Selection& block, uint64_t position) {
      read_codes(block, codes);
      visit(std::span<const uint32_t>(codes, block.size()), position);
    });
  }

  void gather(const Column& values, const Selection& rows, FixedSpan out) const {
    for_each_block_of_codes(rows, [&](std::span<const uint32_t> codes, uint64_t position) {
      kernels::gather(values.values.data(), values.size, out.width, codes, 0, out.from(position).data);
    });
  }

  void append_by_codes(Vector<uint32_t> codes, Builder& out) const {
    // A take in ascending order is a selection, and needs nothing in between.
    if (!values_->has_been_decoded() && ascend(codes)) {
      return entries().append_values(Selection::from_offsets(0, std::move(codes)), out);
    }
    if (values_->pays_for(codes.size())) return out.append_gathered(values_->decoded(out.gather_form())->values, codes);
    const Selection used = renumber(codes);
    out.append_gathered(decode(entries(), used, out.gather_form()), codes);
  }

  Bitmap look_up(const Bitmap& entry_bits, const Selection& rows) const {
    const BitLookup lookup(entry_bits, rows.size());
    Bitmap bits = Bitmap::uninitialized(rows.size());
    uint32_t codes[kBlockRows];
    rows.for_each_block(kBlockRows, [&](const Selection& block, uint64_t position) {
      read_codes(block, codes);
      lookup.look_up({codes, block.size()}, bits.words() + position / 64);
    });
    return bits;
  }

  /// `ask(entries)` gives a bit for each of the entries in use, or no bits, which are passed on as they are.
  template <class Ask>
  Bitmap look_up_in_use(const Selection& rows, const Ask& ask) const {
    Vector<uint32_t> codes = read_codes(rows);
    const Bitmap answers = ask(renumber(codes));
    if (answers.empty()) return {};
    Bitmap bits = Bitmap::uninitialized(rows.size());
    kernels::gather_bits(answers.words(), 0, codes, bits.words());
    return bits;
  }

  ArrayPtr codes_;
  uint64_t entry_count_;
  std::shared_ptr<const DictionaryValues> values_;
};

class RepeatedArray final : public Array {
 public:
  RepeatedArray(const ArrayPtr& value, uint64_t size) : Array("constant", value->type(), size), value_(value, false) {}

  Bitmap validity(const Selection& rows) const override {
    return value_.validity().empty() ? Bitmap() : Bitmap(rows.size(), false);
  }

  void append_values(const Selection& rows, Builder& out) const override {
    switch (type()->shape()) {
      case Shape::kFixed: return Array::append_values(rows, out);
      case Shape::kBits:
        return out.as<BitsBuilder>().append(Bitmap(rows.size(), read_bits(value_.array(), kOnlyRow)[0]));
      default: out.append_gathered(value_.decoded(out.gather_form())->values, Vector<uint32_t>(rows.size(), 0));
    }
  }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    uint64_t value[4];
    value_.array().read_fixed(kOnlyRow, {reinterpret_cast<std::byte*>(value), out.width});
    kernels::fill(value, out.width, rows.size(), out.data);
  }

  uint64_t variable_bytes(const Selection& rows, Measure) const override {
    return saturating_multiply(rows.size(), value_.sizes().greatest);
  }

  std::optional<Coded> coded(const Selection& rows, const Field& as) const override {
    return Coded{value_.decoded(as), Vector<uint32_t>(rows.size(), 0), validity(rows)};
  }

  Bitmap test(const ValueTest& test, const Selection& rows) const override {
    return {rows.size(), (*value_.passes(test))[0]};
  }
  ArrayPtr field(size_t index) const override { return repeat(value_.array().field(index), size()); }

 private:
  static constexpr RowRange kOnlyRow{0, 1};

  DictionaryValues value_;
};

}  // namespace

ArrayPtr dictionary_array(TypePtr type, ArrayPtr codes, std::shared_ptr<const DictionaryValues> values) {
  return std::make_shared<DictionaryArray>(std::move(type), std::move(codes), std::move(values));
}

ArrayPtr repeat(ArrayPtr value, uint64_t size) { return std::make_shared<RepeatedArray>(value, size); }

}  // namespace tailrace
