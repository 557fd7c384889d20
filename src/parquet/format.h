// Parquet's own enumerations, with the values that a file stores.
#pragma once

#include <cstdint>

namespace tailrace::parquet {

enum class Physical : uint8_t {
  kBoolean = 0,
  kInt32 = 1,
  kInt64 = 2,
  kFloat = 4,
  kDouble = 5,
  kByteArray = 6,
  kFixed = 7,
};

enum class Repetition : uint8_t { kRequired, kOptional, kRepeated };

enum class Encoding : uint8_t {
  kPlain = 0,
  kRle = 3,
  kDeltaBinaryPacked = 5,
  kDeltaLengthByteArray = 6,
  kDeltaByteArray = 7,
  kDictionary = 8,
  kByteStreamSplit = 9,
};

enum class Codec : uint8_t { kNone = 0, kSnappy = 1, kZstd = 6 };

enum class PageType : uint8_t { kData = 0, kDictionary = 2 };

}  // namespace tailrace::parquet
