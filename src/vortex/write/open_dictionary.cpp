#include "vortex/write/open_dictionary.h"

#include "array/operators.h"
#include "array/plain.h"
#include "compress/compressor.h"
#include "kernels/gather.h"
#include "kernels/integers.h"

namespace tailrace::vortex {

std::vector<CompressedChunk> compress_codes(const CodedGroup& group, const Recoding& recoding, Schemes schemes) {
  const CodeForm form = recoding.form;
  const unsigned width = width_of(form.type);
  const Vector<uint32_t>& shared = recoding.shared_codes;
  Vector<std::byte> table(shared.size() * width);
  kernels::resize_integers(shared.data(), sizeof(uint32_t), false, shared.size(), table.data(), width);

  const Field field{.type = number_type(form.type, form.nullable)};
  Compressor compressor(field, schemes.without({Scheme::kDictionary}));
  std::vector<CompressedChunk> chunks;
  for (uint64_t begin = 0; begin < group.codes.size; begin += kChunkRows) {
    Column chunk{.size = std::min(kChunkRows, group.codes.size - begin)};
    Vector<std::byte> codes(chunk.size * width);
    const std::span<const uint32_t> own = group.codes.values.as<uint32_t>().subspan(begin, chunk.size);
    if (shared.empty()) {
      kernels::resize_integers(own.data(), sizeof(uint32_t), false, own.size(), codes.data(), width);
    } else {
      kernels::gather(table.data(), shared.size(), width, own, 0, codes.data());
    }
    if (group.codes.null_count != 0) {
      const BitView valid = group.codes.valid_bits().slice(begin, chunk.size);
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
