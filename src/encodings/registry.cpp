#include "encodings/node.h"

namespace tailrace {

// One row for each encoding: the name of its Encoding, which its own file defines.
#define TAILRACE_ENCODINGS(ROW)    \
  ROW(kBitPackedEncoding)          \
  ROW(kPrimitiveEncoding)          \
  ROW(kFrameOfReferenceEncoding)   \
  ROW(kConstantEncoding)           \
  ROW(kAlpEncoding)                \
  ROW(kAlpRdEncoding)              \
  ROW(kBoolEncoding)               \
  ROW(kByteBoolEncoding)           \
  ROW(kChunkedEncoding)            \
  ROW(kDateTimePartsEncoding)      \
  ROW(kDecimalEncoding)            \
  ROW(kDecimalPartsEncoding)       \
  ROW(kDictEncoding)               \
  ROW(kExtensionEncoding)          \
  ROW(kFixedListEncoding)          \
  ROW(kFsstEncoding)               \
  ROW(kListEncoding)               \
  ROW(kListViewEncoding)           \
  ROW(kMapEncoding)                \
  ROW(kMaskedEncoding)             \
  ROW(kNullEncoding)               \
  ROW(kOnPairEncoding)             \
  ROW(kPcoEncoding)                \
  ROW(kRleEncoding)                \
  ROW(kRunEndEncoding)             \
  ROW(kSequenceEncoding)           \
  ROW(kSparseEncoding)             \
  ROW(kStructEncoding)             \
  ROW(kVarBinEncoding)             \
  ROW(kVarBinViewEncoding)         \
  ROW(kDecimalPartsV2Encoding)     \
  ROW(kDeltaEncoding)              \
  ROW(kEliasFanoEncoding)          \
  ROW(kFrameOfReferenceV2Encoding) \
  ROW(kPatchedEncoding)            \
  ROW(kUnaryEncoding)              \
  ROW(kBitPackedV2Encoding)        \
  ROW(kParquetVariantEncoding)     \
  ROW(kVariantEncoding)            \
  ROW(kWidenEncoding)              \
  ROW(kZstdBuffersEncoding)        \
  ROW(kZigZagEncoding)             \
  ROW(kZstdEncoding)

#define TAILRACE_DECLARE(NAME) extern const Encoding NAME;
TAILRACE_ENCODINGS(TAILRACE_DECLARE)

std::span<const Encoding* const> registered_encodings() {
#define TAILRACE_ADDRESS(NAME) &(NAME),
  static constexpr const Encoding* kAll[] = {TAILRACE_ENCODINGS(TAILRACE_ADDRESS)};
  return kAll;
}

}  // namespace tailrace
