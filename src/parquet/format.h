// Parquet's own enumerations, with the values that a file stores. A file that is read may have others.
#pragma once

#include <cstdint>
#include <string_view>

namespace tailrace::parquet {

constexpr std::string_view kMagic = "PAR1";

/// In a file's metadata: the Arrow schema that it was written from, as an IPC message in base64.
constexpr std::string_view kArrowSchemaKey = "ARROW:schema";

enum class Physical : uint8_t { kBoolean, kInt32, kInt64, kInt96, kFloat, kDouble, kByteArray, kFixed };

enum class Repetition : uint8_t { kRequired, kOptional, kRepeated };

/// The members of the union LogicalType, by their ids.
enum class Logical : int16_t {
  kNone = 0,
  kString = 1,
  kMap = 2,
  kList = 3,
  kEnum = 4,
  kDecimal = 5,
  kDate = 6,
  kTime = 7,
  kTimestamp = 8,
  kInteger = 10,
  kNull = 11,
  kJson = 12,
  kBson = 13,
  kUuid = 14,
  kFloat16 = 15,
  kVariant = 16,
  kGeometry = 17,
  kGeography = 18,
};

constexpr bool is_defined(Logical logical) { return logical >= Logical::kNone && logical <= Logical::kGeography; }

/// The annotation that came before LogicalType.
enum class Converted : uint8_t {
  kUtf8 = 0,
  kMap = 1,
  kMapKeyValue = 2,
  kList = 3,
  kEnum = 4,
  kDecimal = 5,
  kDate = 6,
  kTimeMillis = 7,
  kTimeMicros = 8,
  kTimestampMillis = 9,
  kTimestampMicros = 10,
  kUint8 = 11,  ///< The other integers follow, in the order of NumberType.
  kInt64 = 18,
  kJson = 19,
  kBson = 20,
  kInterval = 21,
};

enum class Encoding : uint8_t {
  kPlain = 0,
  kPlainDictionary = 2,  ///< The older id of kDictionary.
  kRle = 3,
  kBitPacked = 4,
  kDeltaBinaryPacked = 5,
  kDeltaLengthByteArray = 6,
  kDeltaByteArray = 7,
  kDictionary = 8,
  kByteStreamSplit = 9,
  kAlp = 10,
};

constexpr bool is_dictionary(Encoding encoding) {
  return encoding == Encoding::kDictionary || encoding == Encoding::kPlainDictionary;
}

enum class Codec : uint8_t { kNone, kSnappy, kGzip, kLzo, kBrotli, kLz4, kZstd, kLz4Raw };

enum class PageType : uint8_t { kData = 0, kDictionary = 2, kDataV2 = 3 };

}  // namespace tailrace::parquet
