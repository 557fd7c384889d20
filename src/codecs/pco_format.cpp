#include "codecs/pco_format.h"

#include "codecs/pco_bits.h"
#include "kernels/float_order.h"

namespace tailrace::pco {
namespace {

constexpr unsigned kMaxStateBits = 14;
constexpr unsigned kMaxWindowBits = 24;

/// Before this version a chunk could have only a consecutive delta, given by its order alone.
constexpr unsigned kFirstVersionWithDeltaKinds = 3;
constexpr unsigned kLatestVersion = 4;

uint64_t top_bit(NumberType type) { return uint64_t{1} << (8 * width_of(type) - 1); }

/// A later minor version is tried: whatever it adds shows as an unknown mode or delta.
unsigned parse_major_version(ByteSpan header) {
  Bytes bytes(header, "the header");
  const unsigned major = bytes.take<uint8_t>();
  if (major == 0 || major > kLatestVersion) {
    fail(ErrorCode::kUnsupported, "format version {} is not one of 1 to {}", major, kLatestVersion);
  }
  if (major == kLatestVersion) bytes.take<uint8_t>();
  return major;
}

class MetadataParser {
 public:
  MetadataParser(ByteSpan bytes, NumberType type)
      : reader_(bytes, "a chunk's metadata"), type_(type), bits_(8 * width_of(type)) {}

  Metadata parse(unsigned version) {
    parse_mode();
    if (version >= kFirstVersionWithDeltaKinds) {
      parse_delta();
    } else if (const uint64_t order = reader_.take(3); order != 0) {
      metadata_.delta = Delta::kConsecutive;
      metadata_.variables[kPrimary].first_count = order;
    }
    for (Variable& variable : metadata_.variables) {
      if (variable.bits != 0) parse_bins(variable);
    }
    for (const Bin& bin : metadata_.variables[kLookbacks].bins) {
      if (bin.lower == 0 || bin.lower > metadata_.window) {
        fail_corrupt("a bin of lookbacks starts at {}, outside 1 to {}", bin.lower, metadata_.window);
      }
    }
    reader_.align();
    return std::move(metadata_);
  }

 private:
  void parse_mode() {
    const uint64_t mode = reader_.take(4);
    metadata_.mode = static_cast<Mode>(mode);
    switch (metadata_.mode) {
      case Mode::kClassic: break;
      case Mode::kIntMult: parse_integer_base(); break;
      case Mode::kFloatMult: parse_float_base(); break;
      case Mode::kFloatQuant: parse_quantum(); break;
      case Mode::kDict: parse_dictionary(); break;
      default: fail(ErrorCode::kUnsupported, "mode {} is unknown", mode);
    }
    metadata_.variables[kPrimary].bits = metadata_.mode == Mode::kDict ? kIndexBits : bits_;
    metadata_.variables[kSecondary].bits = has_secondary(metadata_.mode) ? bits_ : 0;
  }

  void expect_type(bool suits, const char* mode) const {
    if (!suits) fail_corrupt("the mode {} does not suit {}", mode, name_of(type_));
  }

  void parse_integer_base() {
    expect_type(is_integer(type_), "IntMult");
    metadata_.parameter = reader_.take(bits_);
    if (metadata_.parameter == 0) fail_corrupt("the base of IntMult is 0");
  }

  void parse_float_base() {
    expect_type(is_float(type_), "FloatMult");
    metadata_.parameter = from_ordered(reader_.take(bits_), type_);
    const uint64_t magnitude = metadata_.parameter & low_bits(bits_ - 1);
    const uint64_t infinity = low_bits(bits_ - 1) & ~low_bits(fraction_bits(type_));
    if (magnitude == 0 || magnitude >= infinity) fail_corrupt("the base of FloatMult is zero or not finite");
  }

  void parse_quantum() {
    expect_type(is_float(type_), "FloatQuant");
    metadata_.parameter = reader_.take(8);
    if (metadata_.parameter == 0 || metadata_.parameter > fraction_bits(type_)) {
      fail_corrupt("FloatQuant sets {} bits apart, outside 1 to {}", metadata_.parameter, fraction_bits(type_));
    }
  }

  void parse_dictionary() {
    const uint64_t size = reader_.take(25);
    reader_.align();
    if (size > reader_.bits_left() / bits_) {
      fail_corrupt("a dictionary of {} entries does not fit in {} bytes", size, reader_.bits_left() / 8);
    }
    metadata_.dictionary.resize(size);
    for (uint64_t& entry : metadata_.dictionary) entry = reader_.take(bits_);
  }

  void parse_delta() {
    const uint64_t delta = reader_.take(4);
    metadata_.delta = static_cast<Delta>(delta);
    switch (metadata_.delta) {
      case Delta::kNone: break;
      case Delta::kConsecutive: parse_order(); break;
      case Delta::kLookback: parse_window(); break;
      case Delta::kConv1: parse_weights(); break;
      default: fail(ErrorCode::kUnsupported, "delta encoding {} is unknown", delta);
    }
  }

  /// Reads whether the delta also applies to the secondary.
  void apply_delta(uint32_t first_count) {
    metadata_.variables[kPrimary].first_count = first_count;
    if (reader_.take(1) != 0 && has_secondary(metadata_.mode)) {
      metadata_.variables[kSecondary].first_count = first_count;
    }
  }

  void parse_order() {
    const uint64_t order = reader_.take(3);
    if (order == 0) fail_corrupt("a consecutive delta has the order 0");
    apply_delta(order);
  }

  void parse_window() {
    const uint64_t window_bits = reader_.take(5) + 1;
    const uint64_t first_bits = reader_.take(4);
    if (window_bits > kMaxWindowBits || first_bits > window_bits) {
      fail_corrupt(
          "a lookback has a window of 2^{} and starts from 2^{} values; expected a window of at most 2^{} that "
          "holds them",
          window_bits, first_bits, kMaxWindowBits);
    }
    metadata_.window = uint32_t{1} << window_bits;
    metadata_.variables[kLookbacks].bits = kIndexBits;
    apply_delta(uint32_t{1} << first_bits);
  }

  void parse_weights() {
    Variable& primary = metadata_.variables[kPrimary];
    if (primary.bits > 32) fail_corrupt("the delta encoding Conv1 does not suit {}", name_of(type_));
    metadata_.shift = reader_.take(5);
    metadata_.bias = static_cast<int64_t>(reader_.take(64) ^ kernels::kSignBit<uint64_t>);
    primary.first_count = reader_.take(5) + 1;

    const auto magnitude = [](Int128 value) { return value < 0 ? -value : value; };
    Int128 greatest_sum = magnitude(metadata_.bias);
    for (uint32_t i = 0; i < primary.first_count; ++i) {
      metadata_.weights.push_back(static_cast<int32_t>(reader_.take(32) ^ kernels::kSignBit<uint32_t>));
      greatest_sum += magnitude(metadata_.weights.back()) << primary.bits;
    }
    if (greatest_sum >> (2 * primary.bits - 1) != 0) {
      fail_corrupt("the weights of Conv1 can overflow {} bits", 2 * primary.bits);
    }
  }

  void parse_bins(Variable& variable) {
    variable.state_bits = reader_.take(4);
    const uint64_t count = reader_.take(15);
    const uint64_t states = uint64_t{1} << variable.state_bits;
    if (variable.state_bits > kMaxStateBits || count > states || (count <= 1 && states > 1)) {
      fail_corrupt("{} bins cannot have a table of {} states", count, states);
    }
    variable.bins.resize(count);
    uint64_t total_weight = 0;
    for (Bin& bin : variable.bins) {
      bin.weight = reader_.take(variable.state_bits) + 1;
      bin.lower = reader_.take(variable.bits);
      bin.offset_bits = reader_.take(std::bit_width(variable.bits));
      if (bin.offset_bits > variable.bits) {
        fail_corrupt("a bin has offsets of {} bits, for latents of {}", bin.offset_bits, variable.bits);
      }
      total_weight += bin.weight;
    }
    if (count > 0 && total_weight != states) {
      fail_corrupt("the weights of the bins add up to {}, expected {}", total_weight, states);
    }
  }

  BitReader reader_;
  NumberType type_;
  unsigned bits_;
  Metadata metadata_;
};

}  // namespace

Vector<uint16_t> Variable::spread_bins() const {
  const uint32_t states = uint32_t{1} << state_bits;
  const uint32_t stride = 3 * states / 5 | 1;
  Vector<uint16_t> bin_of(states, 0);
  uint32_t state = 0;
  for (size_t bin = 0; bin < bins.size(); ++bin) {
    for (uint32_t left = bins[bin].weight; left > 0; --left, state = (state + stride) & (states - 1)) {
      bin_of[state] = static_cast<uint16_t>(bin);
    }
  }
  return bin_of;
}

Metadata Metadata::parse(ByteSpan header, ByteSpan bytes, NumberType type) {
  return MetadataParser(bytes, type).parse(parse_major_version(header));
}

Buffer Metadata::serialize(NumberType type) const {
  // No field takes more room than it does here.
  size_t room = sizeof(Metadata);
  for (const Variable& variable : variables) room += sizeof(Bin) * variable.bins.size();
  Vector<std::byte> bytes(room);
  BitWriter writer(bytes.data());
  writer.put(static_cast<uint64_t>(mode), 4);
  if (mode == Mode::kIntMult) writer.put(parameter, 8 * width_of(type));
  if (mode == Mode::kFloatMult) writer.put(to_ordered(parameter, type), 8 * width_of(type));
  if (mode == Mode::kFloatQuant) writer.put(parameter, 8);

  writer.put(static_cast<uint64_t>(delta), 4);
  if (delta == Delta::kConsecutive) writer.put(variables[kPrimary].first_count, 3);
  if (delta == Delta::kLookback) {
    writer.put(std::countr_zero(window) - 1, 5);
    writer.put(std::countr_zero(variables[kPrimary].first_count), 4);
  }
  if (delta != Delta::kNone) writer.put(variables[kSecondary].first_count != 0, 1);

  for (const Variable& variable : variables) {
    if (variable.bits == 0) continue;
    writer.put(variable.state_bits, 4);
    writer.put(variable.bins.size(), 15);
    for (const Bin& bin : variable.bins) {
      writer.put(bin.weight - 1, variable.state_bits);
      writer.put(bin.lower, variable.bits);
      writer.put(bin.offset_bits, std::bit_width(variable.bits));
    }
  }
  bytes.resize(writer.align() - bytes.data());
  return bytes.finish();
}

uint64_t to_ordered(uint64_t bits, NumberType type) {
  if (is_integer(type)) return is_unsigned(type) ? bits : bits ^ top_bit(type);
  return visit_unsigned(width_of(type), [&]<class U>() -> uint64_t { return kernels::order_of_float<U>(bits); });
}

uint64_t from_ordered(uint64_t latent, NumberType type) {
  if (is_integer(type)) return to_ordered(latent, type);
  return visit_unsigned(width_of(type), [&]<class U>() -> uint64_t { return kernels::float_of_order<U>(latent); });
}

}  // namespace tailrace::pco
