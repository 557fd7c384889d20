#include "scan/bloom_filter.h"

#include "array/scalar.h"
#include "base/error.h"

namespace tailrace {

void DistinctHashes::drop_repeats() {
  // Giving up on a long run keeps crafted values from taking quadratic time. It only makes the filter larger.
  constexpr size_t kMostProbes = 64;
  // 0 marks a free slot, so that hash is remembered apart.
  Vector<uint64_t> seen(std::bit_ceil(2 * hashes_.size()), 0);
  bool has_zero = false;
  const auto is_new = [&](uint64_t hash) {
    if (hash == 0) return !std::exchange(has_zero, true);
    for (size_t probe = 0; probe < kMostProbes; ++probe) {
      uint64_t& slot = seen[(hash + probe) & (seen.size() - 1)];
      if (slot == hash) return false;
      if (slot != 0) continue;
      slot = hash;
      break;
    }
    return true;
  };
  size_t kept = 0;
  for (const uint64_t hash : hashes_) {
    if (is_new(hash)) hashes_[kept++] = hash;
  }
  hashes_.resize(kept);
  next_sweep_ = std::max(next_sweep_, 4 * kept);
}

std::vector<ColumnPath> find_bloom_columns(const Field& schema, std::span<const std::string> names) {
  const ColumnFinder finder(schema);
  std::vector<ColumnPath> paths;
  paths.reserve(names.size());
  for (const std::string& name : names) {
    paths.push_back(at_place([] { return "bloom_filters"; }, [&] { return finder.find(name); }));
    const TypePtr type = field_at(schema, paths.back()).type;
    if (has_order(*type) && type->kind != Kind::kBool) continue;
    fail(ErrorCode::kInvalidArgument,
         "bloom_filters: column \"{}\" is {}, but a filter needs numbers, decimals, times, text or binary values", name,
         type->to_string());
  }
  return paths;
}

}  // namespace tailrace
