// Numbers that repeat: in runs, as one common value, within blocks, or anywhere. Floats are equal if their bits are.

#include "array/distinct_values.h"
#include "base/sampling.h"
#include "compress/booleans.h"
#include "compress/dictionary.h"
#include "compress/number_profile.h"
#include "kernels/fastlanes.h"
#include "kernels/integers.h"
#include "kernels/value_statistics.h"

namespace tailrace {
namespace {

/// The charge for decoding each run or exception, in bits.
constexpr double kPositionCharge = 8;

constexpr uint64_t kRleBlock = kernels::kPackedBlockValues;
constexpr uint64_t kMostRleEntries = 256;

/// A table of the values' range takes a dictionary's place in finding them, if it is at most this long.
constexpr uint64_t kMostDenseRange = 65'536;

/// Of runs or exceptions, each with a position and a value.
double cost_of_positions(const NumberProfile& profile, double count) {
  return count * (std::bit_width(profile.size) + profile.value_bits + kPositionCharge) + 3 * kNodeBits;
}

StoredNode store_runs(const Numbers& numbers, BitView run_ends, Cascade cascade) {
  Vector<uint32_t> last_rows = positions_of(run_ends);
  Numbers values = numbers.take(last_rows);
  Bitmap valid;
  if (numbers.valid) {
    valid = Bitmap(last_rows.size(), false);
    for (size_t run = 0; run < last_rows.size(); ++run) valid.set(run, numbers.valid[last_rows[run]]);
    values.valid = valid.view();
  }
  return store_run_end(compress_run_ends(std::move(last_rows), cascade),
                       compress_numbers(values, cascade.below(Scheme::kRunEnd, 1).without({Scheme::kRle})),
                       values.size());
}

/// Boyer and Moore's vote, which finds the value that fills over half of the sample if there is one.
uint64_t majority_of(std::span<const uint64_t> sample) {
  uint64_t leader = 0;
  uint64_t lead = 0;
  for (const uint64_t value : sample) {
    leader = lead == 0 ? value : leader;
    lead += value == leader ? 1 : -1;
  }
  return leader;
}

StoredNode store_exceptions(const Numbers& numbers, uint64_t common, Cascade cascade) {
  Bitmap rare = Bitmap::uninitialized(numbers.size());
  kernels::mark_in_range(numbers.values.data(), numbers.size(), numbers.width(), common, 0, rare.words());
  rare.invert();
  uint64_t common_row = 0;
  while (rare[common_row]) ++common_row;
  Vector<uint32_t> positions = positions_of(rare.view());
  const Numbers values = numbers.take(positions);
  const Cascade for_positions = cascade.below(Scheme::kSparse, 0).only(kPositionSchemes);
  return store_sparse(numbers.scalar(common_row), {values.size(), compress_indices(std::move(positions), for_positions),
                                                   compress_numbers(values, cascade.below(Scheme::kSparse, 1))});
}

/// RLE keeps a dictionary for each block. One entry for each distinct value, rather than for each run, makes it suit
/// values that are only nearly sorted.
StoredNode store_block_dictionaries(const Numbers& numbers, Cascade cascade) {
  const unsigned width = numbers.width();
  const uint64_t blocks = ceil_div(numbers.size(), kRleBlock);
  DistinctValues distinct(width);
  Vector<std::byte> entries;
  Vector<uint32_t> starts;
  Vector<uint32_t> codes(blocks * kRleBlock);
  for (uint64_t begin = 0; begin < numbers.size(); begin += kRleBlock) {
    distinct.clear();
    distinct.encode(numbers.values.data() + begin * width, std::min(kRleBlock, numbers.size() - begin), {},
                    &codes[begin]);
    starts.push_back(entries.size() / width);
    entries.append(distinct.bytes());
  }
  std::fill(codes.begin() + numbers.size(), codes.end(), 0);
  Bitmap valid;
  if (numbers.valid) {
    valid.append(numbers.valid);
    valid.resize(codes.size(), true);
  }

  const Numbers values{numbers.type, entries.finish()};
  const Cascade for_indices = cascade.below(Scheme::kRle, 1).only(kPositionSchemes.without({Scheme::kSequence}));
  return store_rle(compress_numbers(values, cascade.below(Scheme::kRle, 0).without({Scheme::kRunEnd})), values.size(),
                   compress_narrowed({NumberType::kU32, codes.finish(), valid.view()}, for_indices),
                   compress_indices(std::move(starts), cascade.below(Scheme::kRle, 2).only({})), blocks);
}

/// `present` has a byte for each integer from `min` on. The entries come out sorted.
StoredNode store_dense_dictionary(const Numbers& numbers, uint64_t min, ByteSpan present, Cascade cascade) {
  Vector<uint16_t> codes(numbers.size());
  const Buffer entries = visit_unsigned(numbers.width(), [&]<class U>() {
    Vector<U> sorted(present.size());
    Vector<uint16_t> ranks(present.size());
    uint64_t count = 0;
    for (uint64_t height = 0; height < present.size(); ++height) {
      ranks[height] = count;
      sorted[count] = static_cast<U>(min + height);
      count += static_cast<uint64_t>(present[height]);
    }
    sorted.resize(count);
    const auto code_of = [rank = ranks.data(), min](U value) { return rank[static_cast<U>(value - min)]; };
    std::ranges::transform(numbers.values.as<U>(), codes.begin(), code_of);
    return sorted.finish();
  });
  const Numbers values{numbers.type, entries};
  return store_dict(compress_narrowed({NumberType::kU16, codes.finish(), numbers.valid}, for_codes(cascade)),
                    static_cast<bool>(numbers.valid), compress_numbers(values, for_entries(cascade)), values.size());
}

double cost_of_dictionary(const NumberProfile& profile, uint64_t entries) {
  const double code_bits = std::bit_width(entries - 1) + kLookupCharge;
  const double entries_cost =
      std::min(8.0 * profile.numbers.width() * entries, profile.value_bits * round_up(entries, kBlockRows));
  return round_up(profile.size, kBlockRows) * code_bits + entries_cost + 3 * kNodeBits;
}

std::optional<Candidate> consider_dense_dictionary(const NumberProfile& profile, Cascade cascade) {
  Vector<std::byte> marks(profile.max - profile.min + 1, std::byte{0});
  visit_unsigned(profile.numbers.width(), [&profile, mark = marks.data(), min = profile.min]<class U>() {
    for (const U value : profile.numbers.values.as<U>()) mark[static_cast<U>(value - min)] = std::byte{1};
  });
  const uint64_t entries = std::ranges::count(marks, std::byte{1});
  return Candidate{cost_of_dictionary(profile, entries), [&profile, present = marks.finish(), cascade] {
                     return store_dense_dictionary(profile.numbers, profile.min, present.span(), cascade);
                   }};
}

std::optional<Candidate> consider_hashed_dictionary(const NumberProfile& profile, Cascade cascade) {
  const Numbers& numbers = profile.numbers;
  const DictionaryCosts costs{.row_bits = profile.cost_to_beat / profile.size - kLookupCharge,
                              .entry_bits = profile.value_bits};
  std::optional<CodedRows> coded = try_dictionary(numbers.column(), numbers.width(), costs, cascade);
  if (!coded) return std::nullopt;
  const Numbers codes{NumberType::kU32, coded->codes, numbers.valid};
  const Numbers entries{numbers.type, coded->entries.values};
  return Candidate{cost_of_dictionary(profile, entries.size()), [codes, entries, cascade] {
                     return store_dict(compress_narrowed(codes, for_codes(cascade)), static_cast<bool>(codes.valid),
                                       compress_numbers(entries, for_entries(cascade)), entries.size());
                   }};
}

}  // namespace

std::optional<Candidate> consider_run_end(const NumberProfile& profile, Cascade cascade) {
  const Numbers& numbers = profile.numbers;
  Bitmap marks = Bitmap::uninitialized(profile.size);
  kernels::mark_run_ends(numbers.values.data(), profile.size, numbers.width(), marks.words());
  if (numbers.valid) marks.or_with(mark_bit_run_ends(numbers.valid).view());
  const double cost = cost_of_positions(profile, marks.view().count_set());
  return Candidate{cost, [&numbers, run_ends = marks.finish(), cascade] {
                     return store_runs(numbers, BitView(run_ends.data(), 0, numbers.size()), cascade);
                   }};
}

std::optional<Candidate> consider_sparse(const NumberProfile& profile, Cascade cascade) {
  // Among nulls, packing at a width of 0 does the same with one list of positions less.
  if (profile.numbers.valid) return std::nullopt;
  const uint64_t common = majority_of(profile.sample);
  const uint64_t others = profile.sample.size() - std::ranges::count(profile.sample, common);
  if (4 * others > profile.sample.size()) return std::nullopt;

  // What packing made of the common value says nothing of the others.
  const double exceptions = static_cast<double>(others) * profile.size / profile.sample.size();
  return Candidate{exceptions * (std::bit_width(profile.size) + kPositionCharge) +
                       cost_of_some_values(profile, exceptions) + 2 * kNodeBits,
                   [&profile, common, cascade] { return store_exceptions(profile.numbers, common, cascade); }};
}

std::optional<Candidate> consider_rle(const NumberProfile& profile, Cascade cascade) {
  constexpr uint64_t kSampledBlocks = 3;
  const uint64_t blocks = profile.size / kRleBlock;
  const double affordable_bits = profile.cost_to_beat / profile.size - 2 * kLookupCharge;
  if (blocks < kSampledBlocks || affordable_bits < 1) return std::nullopt;

  const unsigned width = profile.numbers.width();
  const uint64_t affordable_entries = uint64_t{1} << static_cast<unsigned>(std::min(affordable_bits, 16.0));
  DistinctValues distinct(width, {.entries = std::min(kMostRleEntries, affordable_entries)});
  Vector<uint32_t> codes(kRleBlock);
  double cost = 5 * kNodeBits;
  for (uint64_t i = 0; i < kSampledBlocks; ++i) {
    const std::byte* block =
        profile.numbers.values.data() + sample_position(i, kSampledBlocks, blocks) * kRleBlock * width;
    distinct.clear();
    if (distinct.encode(block, kRleBlock, {}, codes.data()) < kRleBlock) return std::nullopt;
    const double block_cost =
        kRleBlock * (std::bit_width(distinct.size()) + 2 * kLookupCharge) + distinct.size() * profile.value_bits;
    cost += block_cost * ceil_div(profile.size, kRleBlock) / kSampledBlocks;
  }
  return Candidate{cost, [&profile, cascade] { return store_block_dictionaries(profile.numbers, cascade); }};
}

std::optional<Candidate> consider_dictionary(const NumberProfile& profile, Cascade cascade) {
  if (cost_of_dictionary(profile, 2) >= profile.cost_to_beat) return std::nullopt;
  if (profile.max - profile.min < std::min(kMostDenseRange, 8 * profile.size)) {
    return consider_dense_dictionary(profile, cascade);
  }
  return consider_hashed_dictionary(profile, cascade);
}

}  // namespace tailrace
