#include "parquet/dictionary_encoder.h"

#include "base/int256.h"
#include "kernels/gather.h"
#include "kernels/integers.h"
#include "kernels/pages.h"
#include "parquet/integer_encodings.h"
#include "parquet/leaf_values.h"

namespace tailrace::parquet {
namespace {

constexpr DistinctValues::Limits kLimits{.entries = 131'072, .bytes = kMiB};

/// Readers rebuild a declared dictionary from ours, so it may grow as far as a page safely can.
constexpr DistinctValues::Limits kDeclaredLimits{.entries = 67'108'864, .bytes = 1024 * kMiB};

/// With this many values to an entry, a dictionary is kept without a trial: readers filter by it, too.
constexpr uint64_t kClearlyRepetitive = 16;

constexpr uint32_t kUnmapped = UINT32_MAX;
constexpr uint32_t kListed = UINT32_MAX - 1;

/// Such values are hashed and gathered whole, which is several times faster than as strings.
bool has_machine_width(const Leaf& leaf) { return std::has_single_bit(leaf.width) && leaf.width <= sizeof(Int256); }

uint32_t greatest_of(std::span<const uint32_t> codes) {
  return codes.empty() ? 0 : kernels::find_extremes(codes.data(), codes.size(), sizeof(uint32_t), false).max;
}

uint64_t bytes_without_dictionary(const Leaf& leaf, const Column& values) {
  if (leaf.holds_integers()) {
    Vector<std::byte> deltas;
    encode_deltas(values.values.data(), values.size, leaf.width, deltas);
    return std::min<uint64_t>(deltas.size(), values.size * leaf.width);
  }
  if (leaf.width != 0) return values.size * leaf.width;
  uint64_t bytes = 0;
  for (const std::string_view value : list_strings(values)) bytes += sizeof(uint32_t) + value.size();
  return bytes;
}

}  // namespace

DictionaryEncoder::DictionaryEncoder(const Leaf& leaf)
    : leaf_(leaf),
      entries_(has_machine_width(leaf) ? leaf.width : DistinctValues::kStrings,
               leaf.declared_dictionary ? kDeclaredLimits : kLimits) {}

uint64_t DictionaryEncoder::start_mini_batch(const Column& values) {
  next_ = 0;
  mini_batch_.resize(values.size);
  const uint64_t slots = find_codes(values, mini_batch_.data());
  mini_batch_.resize(slots);
  if (values.null_count != 0) {
    const BitView present = values.valid_bits().slice(0, slots);
    Vector<uint32_t> codes(present.count_set());
    kernels::compact(mini_batch_.data(), sizeof(uint32_t), present, codes.data());
    mini_batch_ = std::move(codes);
  }
  return mini_batch_.size();
}

uint64_t DictionaryEncoder::start_mini_batch(const Dictionary& source, std::span<const uint32_t> source_codes) {
  if (source_id_ != source.id) start_source(source);
  next_ = 0;
  mini_batch_.resize(source_codes.size());
  const auto look_up = [&] {
    kernels::gather(source_map_.data(), source_map_.size(), sizeof(uint32_t), source_codes, 0, mini_batch_.data());
    return greatest_of(mini_batch_) < kListed;
  };
  if (look_up()) return mini_batch_.size();

  Vector<uint32_t> unmapped;
  for (const uint32_t code : source_codes) {
    if (source_map_[code] != kUnmapped) continue;
    source_map_[code] = kListed;
    unmapped.push_back(code);
  }
  map_entries(source, unmapped);
  if (!look_up()) mini_batch_.resize(std::ranges::find(mini_batch_, kListed) - mini_batch_.begin());
  return mini_batch_.size();
}

/// Like DistinctValues::encode(), for a column from to_physical().
uint64_t DictionaryEncoder::find_codes(const Column& values, uint32_t* codes) {
  const RowRange all{0, values.size};
  if (leaf_.holds_strings()) return entries_.encode(values, all, codes);
  if (!has_machine_width(leaf_))
    return entries_.encode(as_strings(values.values, values.size, leaf_.width), all, codes);
  const Buffer aligned = values.values.aligned(std::min<size_t>(leaf_.width, sizeof(uint64_t)));
  return entries_.encode({.size = values.size, .values = aligned}, all, codes);
}

void DictionaryEncoder::start_source(const Dictionary& source) {
  source_id_ = source.id;
  source_map_ = Vector<uint32_t>(source.values.size, kUnmapped);
  // The categories of a declared dictionary are data, used or not, and so is their order. An unordered one that is
  // larger than ours would normally grow is not worth repeating in every row group.
  if (!leaf_.declared_dictionary) return;
  if (!leaf_.declared_dictionary->ordered && source.values.size > kLimits.entries) return;
  Vector<uint32_t> all;
  for (uint32_t index = 0; index < source.values.size; ++index) {
    if (source.values.is_valid(index)) all.push_back(index);
  }
  map_entries(source, all);
}

void DictionaryEncoder::map_entries(const Dictionary& source, std::span<const uint32_t> indices) {
  Vector<uint32_t> codes(indices.size());
  const Column values = gather_physical(leaf_, source.values, indices);
  const uint64_t mapped = find_codes(values, codes.data());
  kernels::scatter(codes.data(), sizeof(uint32_t), indices.first(mapped), 0, source_map_.data());
}

bool DictionaryEncoder::pays_for(uint64_t count, const std::function<Column()>& values) const {
  if (mini_batch_.size() < count) return false;
  if (size() * kClearlyRepetitive <= count) return true;
  // The rest of the chunk shares these entries, so only a part of their bytes is charged to this sample. That part is
  // estimated as entries / values, which is 1 if no value has repeated, and falls as more of them do.
  const uint64_t entry_bytes = plain_bytes() * size() / count;
  return entry_bytes + count * std::bit_width(size()) / 8 < bytes_without_dictionary(leaf_, values());
}

uint64_t DictionaryEncoder::fitting(uint64_t count, uint64_t page_bytes) const {
  const uint64_t capacity = page_bytes / sizeof(uint32_t);
  return std::min<uint64_t>(count, capacity - std::min<uint64_t>(capacity, page_.size()));
}

void DictionaryEncoder::take(uint64_t count) {
  page_.append({mini_batch_.data() + next_, count});
  next_ += count;
}

Encoding DictionaryEncoder::finish_page(PageBody& body, Bounds& bounds) {
  // A page of nulls must not call for a dictionary that may stay empty.
  if (page_.empty() && !is_used_) return Encoding::kPlain;
  is_used_ = true;

  const uint32_t greatest_code = greatest_of(page_);
  const unsigned bits = std::bit_width(greatest_code | 1);
  body.tail().push_back(static_cast<std::byte>(bits));
  encode_hybrid(std::span<const uint32_t>(page_), bits, body.tail());
  find_page_bounds(greatest_code, bounds);
  page_.clear();
  return Encoding::kDictionary;
}

/// Looks at each entry in use once, unless the entries outnumber the codes.
void DictionaryEncoder::find_page_bounds(uint32_t greatest_code, Bounds& bounds) const {
  if (greatest_code >= page_.size()) return bounds.add(bounds_of(page_));
  Vector<uint8_t> marks(greatest_code + 1, 0);
  uint8_t* const is_in_use = marks.data();
  for (const uint32_t code : page_) is_in_use[code] = 1;
  Vector<uint32_t> in_use(marks.size());
  size_t count = 0;
  for (uint32_t code = 0; code <= greatest_code; ++code) {
    in_use[count] = code;
    count += is_in_use[code];
  }
  const Bounds of_entries = bounds_of({in_use.data(), count});
  bounds.add(of_entries.nan_count() == 0 ? of_entries : bounds_of(page_));  // NaNs are counted by the row.
}

Bounds DictionaryEncoder::bounds_of(std::span<const uint32_t> codes) const {
  Bounds bounds(leaf_);
  if (!has_machine_width(leaf_)) {
    Vector<std::string_view> values(codes.size());
    std::ranges::transform(codes, values.begin(), [&](uint32_t code) { return entries_.entry(code); });
    bounds.add_strings(values);
  } else {
    Vector<std::byte> values(codes.size() * leaf_.width);
    kernels::gather(entries_.bytes().data(), size(), leaf_.width, codes, 0, values.data());
    bounds.add_fixed(values.data(), codes.size());
  }
  return bounds;
}

uint64_t DictionaryEncoder::plain_bytes() const {
  return entries_.bytes().size() + (leaf_.physical == Physical::kByteArray ? size() * sizeof(uint32_t) : 0);
}

void DictionaryEncoder::write_entries(PageBody& body) const {
  Vector<std::byte>& out = body.tail();
  if (leaf_.physical != Physical::kByteArray) return out.append(entries_.bytes());
  out.room_for(plain_bytes());
  for (uint32_t code = 0; code < size(); ++code) {
    const std::string_view entry = entries_.entry(code);
    store<uint32_t>(out.extend(sizeof(uint32_t)), entry.size());
    out.append(bytes_of(entry));
  }
}

}  // namespace tailrace::parquet
