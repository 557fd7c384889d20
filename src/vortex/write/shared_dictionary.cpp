#include "vortex/write/shared_dictionary.h"

#include "array/operators.h"
#include "array/plain.h"
#include "compress/booleans.h"
#include "compress/compressor.h"
#include "kernels/gather.h"
#include "kernels/integers.h"

namespace tailrace::vortex {
namespace {

/// Leaves room in 16 bits for the null entry.
constexpr uint64_t kMostShortCodes = UINT16_MAX;

/// A reader decodes a whole dictionary for any one row, so it stops growing here.
constexpr uint64_t kMostGrownBytes = 4 * kMiB;

/// A null entry takes no bits, but a reader has to look up every row to find the nulls. That pays where they are
/// too many and too scattered for a validity to be small.
bool wants_null_entry(const Column& codes) {
  constexpr uint64_t kRowsPerRun = 64;
  return codes.null_count != 0 && kRowsPerRun * mark_bit_run_ends(codes.valid_bits()).view().count_set() > codes.size;
}

CodeForm form_for(const Leaf& leaf, const CodedWindow& window) {
  const bool nullable = leaf.field.type->nullable;
  const bool has_null_entry = nullable && !leaf.keeps_entries && wants_null_entry(window.codes);
  return {window.entries.size <= kMostShortCodes ? NumberType::kU16 : NumberType::kU32, has_null_entry,
          nullable && !has_null_entry};
}

bool is_identity(std::span<const uint32_t> codes) {
  for (size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] != i) return false;
  }
  return true;
}

}  // namespace

SharedDictionary::SharedDictionary(const Leaf& leaf, const CodedWindow& first)
    : leaf_(leaf), form_(form_for(leaf, first)), entries_(*distinct_width(leaf.field)) {}

std::optional<Recoding> SharedDictionary::try_join(const CodedWindow& window) {
  Vector<uint32_t> codes(window.entries.size);
  entries_.encode(window.entries, {0, window.entries.size}, codes.data());
  if (size_ > 0) {
    if (form_.type == NumberType::kU16 && entries_.size() > kMostShortCodes) return std::nullopt;
    // Declared entries keep their order only if those of each window begin as the others' do.
    if (leaf_.keeps_entries ? !is_identity(codes) : !pays_to_share(window, codes)) return std::nullopt;
  }
  size_ = entries_.size();
  if (form_.has_null_entry) kernels::add_constant(codes.data(), codes.size(), sizeof(uint32_t), 1);
  return Recoding{form_, std::move(codes)};
}

/// Sharing saves the entries that are there already, and may widen the window's codes.
bool SharedDictionary::pays_to_share(const CodedWindow& window, std::span<const uint32_t> shared_codes) const {
  const uint64_t added = entries_.size() - size_;
  if (added > 0 && entries_.bytes().size() > kMostGrownBytes) return false;
  const auto [least, greatest] = std::ranges::minmax(shared_codes);
  const uint64_t more_code_bits = std::bit_width(greatest - least) - std::bit_width(shared_codes.size() - 1);
  constexpr uint64_t kOffsetBits = 16;
  constexpr uint64_t kCompressedBitsPerByte = 4;
  const uint64_t entry_bits = kOffsetBits + kCompressedBitsPerByte * entries_.bytes().size() / entries_.size();
  return more_code_bits * window.codes.size <= (shared_codes.size() - added) * entry_bits;
}

uint64_t SharedDictionary::held_bytes() const {
  constexpr uint64_t kTableBytesPerEntry = 64;
  return entries_.bytes().size() + kTableBytesPerEntry * entries_.size();
}

ClosedDictionary SharedDictionary::close() const {
  Column entries = entries_.entries();
  entries.size = size_;
  return {form_, std::move(entries)};
}

std::vector<CompressedChunk> compress_codes(const CodedWindow& window, const Recoding& recoding, Schemes schemes) {
  const CodeForm form = recoding.form;
  const unsigned width = width_of(form.type);
  const Vector<uint32_t>& shared = recoding.shared_codes;
  Vector<std::byte> table(shared.size() * width);
  kernels::resize_integers(shared.data(), sizeof(uint32_t), false, shared.size(), table.data(), width);

  const Field field{.type = number_type(form.type, form.nullable)};
  Compressor compressor(field, schemes.without({Scheme::kDictionary}));
  std::vector<CompressedChunk> chunks;
  for (uint64_t begin = 0; begin < window.codes.size; begin += kChunkRows) {
    Column chunk{.size = std::min(kChunkRows, window.codes.size - begin)};
    Vector<std::byte> codes(chunk.size * width);
    kernels::gather(table.data(), shared.size(), width, window.codes.values.as<uint32_t>().subspan(begin, chunk.size),
                    0, codes.data());
    if (window.codes.null_count != 0) {
      const BitView valid = window.codes.valid_bits().slice(begin, chunk.size);
      if (form.has_null_entry) {
        valid.for_each(false, [&](uint64_t row) { std::memset(&codes[row * width], 0, width); });
      } else if (chunk.null_count = chunk.size - valid.count_set(); chunk.null_count != 0) {
        chunk.validity = Bitmap(valid).finish();
      }
    }
    chunk.values = codes.finish();
    chunks.push_back({chunk.size, compressor.compress(chunk)});
  }
  return chunks;
}

CompressedChunk compress_entries(const Leaf& leaf, const ClosedDictionary& dictionary, Schemes schemes) {
  const Field& field = leaf.field;
  Column entries = dictionary.entries;
  if (dictionary.form.has_null_entry) {
    const ArrayPtr all = concatenate(field.type, {null_array(field.type, 1), column_array(entries, field)});
    entries = decode(*all, all->all_rows(), field);
  }
  Compressor compressor(field, schemes.without({Scheme::kDictionary, Scheme::kRunEnd, Scheme::kRle, Scheme::kSparse}));
  return {entries.size, compressor.compress(entries)};
}

}  // namespace tailrace::vortex
