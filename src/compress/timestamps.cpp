#include "compress/timestamps.h"

#include "base/sampling.h"
#include "values/calendar.h"

namespace tailrace {
namespace {

/// Three arrays take longer to decode than one, so they have to be this much smaller.
constexpr double kLeastTimestampGain = 1.08;

/// Splitting saves nothing unless it brings out a factor that the ticks have in common.
bool is_coarse(const Numbers& ticks, TimeUnit unit) {
  const int64_t factor = unit == TimeUnit::kSecond ? 60 : 1000;
  const uint64_t count = std::min<uint64_t>(ticks.size(), 64);
  uint64_t multiples = 0;
  for (uint64_t i = 0; i < count; ++i) {
    multiples += ticks.values.as<int64_t>()[sample_position(i, count, ticks.size())] % factor == 0;
  }
  return 8 * multiples >= 7 * count;
}

/// The unit is a constant, so that the divisions become multiplications.
template <TimeUnit kUnit>
StoredNode store_parts(const Numbers& ticks, Cascade cascade) {
  const std::span<const int64_t> values = ticks.values.as<int64_t>();
  Vector<int64_t> days(values.size());
  Vector<int32_t> seconds(values.size());
  Vector<int32_t> subseconds(values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    const int64_t whole_seconds = values[row] / ticks_per_second(kUnit);
    subseconds[row] = values[row] % ticks_per_second(kUnit);
    seconds[row] = whole_seconds % kSecondsPerDay;
    days[row] = whole_seconds / kSecondsPerDay;
  }
  const auto part = [&](const Numbers& numbers, uint32_t index) {
    return compress_narrowed(numbers, cascade.below(Scheme::kDateTimeParts, index));
  };
  return store_datetime_parts(part({NumberType::kI64, days.finish(), ticks.valid}, 0),
                              part({NumberType::kI32, seconds.finish()}, 1),
                              part({NumberType::kI32, subseconds.finish()}, 2));
}

StoredNode store_parts(const Numbers& ticks, TimeUnit unit, Cascade cascade) {
  switch (unit) {
    case TimeUnit::kNano: return store_parts<TimeUnit::kNano>(ticks, cascade);
    case TimeUnit::kMicro: return store_parts<TimeUnit::kMicro>(ticks, cascade);
    case TimeUnit::kMilli: return store_parts<TimeUnit::kMilli>(ticks, cascade);
    default: return store_parts<TimeUnit::kSecond>(ticks, cascade);
  }
}

}  // namespace

StoredNode compress_timestamps(const Numbers& ticks, TimeUnit unit, Cascade cascade) {
  std::optional<bool>& splits = cascade.choices().splits_timestamps;
  if (splits == true) return store_parts(ticks, unit, cascade);

  StoredNode whole = store_extension(compress_numbers(ticks, cascade));
  const uint64_t whole_bytes = stored_bytes(whole);
  if (splits == false || whole_bytes < 8 * kNodeBytes) return whole;
  splits = false;
  if (!cascade.allows(Scheme::kDateTimeParts) || !is_coarse(ticks, unit)) return whole;

  StoredNode parts = store_parts(ticks, unit, cascade);
  splits = kLeastTimestampGain * stored_bytes(parts) < whole_bytes;
  return *splits ? std::move(parts) : std::move(whole);
}

}  // namespace tailrace
