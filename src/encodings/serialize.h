// Makes stored nodes from their parts, for the compressor and for tests. Each function is defined beside the parser of
// its encoding, whose file explains the parts. Nothing is checked here.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codecs/pco_encoder.h"
#include "encodings/node.h"

namespace tailrace {

/// A non-nullable boolean child, or nothing if every row is valid.
using StoredValidity = std::optional<StoredNode>;

/// A child of integers, whose type the parent's metadata records.
struct StoredIntegers {
  NumberType type;
  StoredNode node;

  uint64_t type_code() const { return static_cast<uint64_t>(type); }
};

/// At least one exception, at strictly ascending unsigned positions.
struct StoredPatches {
  uint64_t count;
  StoredIntegers positions;
  StoredNode values;
};

/// A row of a column in the form of `field`, as a Vortex scalar message.
std::string serialize_scalar(const Column& column, uint64_t row, const Field& field);

/// An integer of the given type, from its bits, as a scalar message.
std::string serialize_integer(NumberType type, uint64_t bits);

StoredNode store_null();
StoredNode store_bool(Buffer bits, StoredValidity validity = {});
StoredNode store_primitive(Buffer values, unsigned width, StoredValidity validity = {});
StoredNode store_decimal(Buffer values, unsigned width, StoredValidity validity = {});
StoredNode store_varbin(Buffer bytes, StoredIntegers offsets, StoredValidity validity = {});
StoredNode store_varbinview(std::vector<Buffer> data, Buffer views, StoredValidity validity = {});
StoredNode store_struct(std::vector<StoredNode> fields, StoredValidity validity = {});
StoredNode store_list(StoredNode elements, uint64_t element_count, StoredIntegers offsets,
                      StoredValidity validity = {});
StoredNode store_list_view(StoredNode elements, uint64_t element_count, StoredIntegers offsets, StoredIntegers sizes,
                           StoredValidity validity = {});
StoredNode store_fixed_list(StoredNode elements, StoredValidity validity = {});
StoredNode store_map(StoredNode list_view);
StoredNode store_extension(StoredNode storage);
/// From the two fields of Kind::kVariant.
StoredNode store_variant(std::vector<StoredNode> fields, StoredValidity validity = {});

/// `offsets` has the first row of each chunk, and then the end of the last, in 64 bits.
StoredNode store_chunked(Buffer offsets, std::vector<StoredNode> chunks);
StoredNode store_constant(std::string_view scalar);
StoredNode store_dict(StoredIntegers codes, bool nullable_codes, StoredNode values, uint64_t value_count);
StoredNode store_run_end(StoredIntegers ends, StoredNode values, uint64_t run_count);
StoredNode store_sparse(std::string_view fill_scalar, StoredPatches patches);

StoredNode store_bitpacked(Buffer packed, unsigned width, unsigned bit_width, std::optional<StoredPatches> patches = {},
                           StoredValidity validity = {});
StoredNode store_frame_of_reference(std::string reference_scalar, StoredNode encoded);
StoredNode store_zigzag(StoredNode encoded);
StoredNode store_sequence(std::string_view base_scalar, std::string_view step_scalar);
StoredNode store_rle(StoredNode values, uint64_t value_count, StoredIntegers indices, StoredIntegers offsets,
                     uint64_t block_count);
StoredNode store_decimal_parts(StoredIntegers unscaled);
StoredNode store_datetime_parts(StoredIntegers days, StoredIntegers seconds, StoredIntegers subseconds);

StoredNode store_alp(unsigned exponent, unsigned factor, StoredNode encoded, std::optional<StoredPatches> patches = {});
StoredNode store_alp_rd(unsigned right_bits, std::span<const uint16_t> dictionary, StoredNode left_u16,
                        StoredNode right, std::optional<StoredPatches> patches = {});

StoredNode store_fsst(Buffer symbols, Buffer symbol_lengths, Buffer codes, StoredIntegers lengths,
                      StoredIntegers code_offsets, StoredValidity validity = {});

struct OnPairParts {
  Buffer tokens;  ///< End to end, and reaching 16 bytes past the start of the last.
  uint64_t token_count;
  StoredIntegers token_offsets;
  uint64_t code_count;
  StoredIntegers codes;
  StoredIntegers code_offsets;
  StoredIntegers lengths;
};
StoredNode store_onpair(OnPairParts parts, StoredValidity validity = {});

struct ZstdFrame {
  Buffer compressed;
  uint64_t size;  ///< Once inflated.
  uint64_t value_count;
};
StoredNode store_zstd(std::span<const ZstdFrame> frames, StoredValidity validity = {});

/// The chunks hold the valid rows only.
StoredNode store_pco(std::span<const pco::Chunk> chunks, StoredValidity validity = {});

}  // namespace tailrace
