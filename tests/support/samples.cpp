#include "support/samples.h"

#include <functional>

#include "base/int256.h"
#include "codecs/zstd.h"
#include "encodings/serialize.h"
#include "kernels/fastlanes.h"
#include "values/print.h"

namespace tailrace::testing {
namespace {

using enum NumberType;
using namespace std::string_literals;
using Numbers = std::function<int64_t(int64_t row)>;
using Texts = std::function<std::string(int64_t row)>;

constexpr int64_t kRows = kSampleRows;
/// Sliced arrays start this far into their first block, and so reach into a fourth.
constexpr int64_t kOffset = 1001;
constexpr int64_t kBlocks = 4;
constexpr int64_t kPatchStep = 100;

int64_t number_at(int64_t row) { return row * 37 % 1000; }
bool is_valid(int64_t row) { return row % 7 != 3; }
std::string text_at(int64_t row) { return std::string(row % 3 * 8, 'a') + (row % 5 == 0 ? "" : "é"); }
int64_t patched_at(int64_t row) { return row % kPatchStep == 0 ? -row : number_at(row); }

Buffer copy(std::string_view bytes) { return Buffer::copy_of(bytes_of(bytes)); }

Buffer buffer(unsigned width, int64_t count, const Numbers& at) {
  Vector<std::byte> bytes;
  for (int64_t i = 0; i < count; ++i) std::memcpy(bytes.extend(width), Int256(at(i)).words.data(), width);
  return bytes.finish();
}

/// Our writer never makes one.
StoredNode masked(StoredNode values, StoredNode validity) {
  return NodeWriter("vortex.masked").child(std::move(values)).child(std::move(validity)).finish();
}

StoredNode plain(unsigned width, int64_t count, const Numbers& at, StoredValidity validity = {}) {
  return store_primitive(buffer(width, count, at), width, std::move(validity));
}

StoredIntegers integers(NumberType type, int64_t count, const Numbers& at, StoredValidity validity = {}) {
  return {type, plain(width_of(type), count, at, std::move(validity))};
}

Buffer bits(int64_t count, const Numbers& at) {
  Bitmap bitmap(count, false);
  for (int64_t i = 0; i < count; ++i) bitmap.set(i, at(i) != 0);
  return bitmap.finish();
}

StoredNode nulls() { return store_bool(bits(kRows, is_valid)); }

/// The running sum of `size_at`, from 0.
Numbers offsets_of(const Numbers& size_at) {
  std::vector<int64_t> offsets{0};
  for (int64_t row = 0; row < kRows; ++row) offsets.push_back(offsets.back() + size_at(row));
  return [offsets](int64_t index) { return offsets[index]; };
}

Numbers sizes_of(const Texts& at) {
  return [at](int64_t row) { return std::ssize(at(row)); };
}

Buffer joined(const Texts& at) {
  std::string bytes;
  for (int64_t row = 0; row < kRows; ++row) bytes += at(row);
  return copy(bytes);
}

StoredNode strings(const Texts& at, StoredValidity validity = {}) {
  return store_varbin(joined(at), integers(kU32, kRows + 1, offsets_of(sizes_of(at))), std::move(validity));
}

Buffer packed(int64_t blocks, unsigned bit_width, const Numbers& at) {
  Vector<std::byte> bytes(blocks * kernels::packed_block_bytes(bit_width));
  kernels::pack_blocks(buffer(4, blocks * 1024, at).data(), blocks, 4, bit_width, bytes.data());
  return bytes.finish();
}

Buffer compressed(ByteSpan bytes) {
  Vector<std::byte> frame;
  zstd_compress(bytes, 1, frame);
  return frame.finish();
}

StoredPatches patches(unsigned width) {
  constexpr int64_t kCount = kRows / kPatchStep;
  return {kCount, integers(kU16, kCount, [](int64_t i) { return i * kPatchStep; }),
          plain(width, kCount, [](int64_t i) { return -i * kPatchStep; })};
}

std::string fields(std::initializer_list<uint64_t> values) {
  ProtoWriter metadata;
  uint64_t number = 0;
  for (const uint64_t value : values) metadata.present_integer(++number, value);
  return metadata.finish();
}

std::string spell(const Int256& value) {
  char digits[kMaxValueBytes];
  return {digits, print_decimal(digits, value, 0)};
}

Texts spelt(const Numbers& at) {
  return [at](int64_t row) { return spell(at(row)); };
}

/// A nullable type has the nulls of nulls().
Sample sample(TypePtr type, StoredNode node, const Texts& at) {
  std::vector<std::string> values(kRows);
  for (int64_t row = 0; row < kRows; ++row) values[row] = type->nullable && !is_valid(row) ? "null" : at(row);
  return {std::move(type), std::move(node), std::move(values)};
}

Sample of_int32(StoredNode node, const Numbers& at = number_at) {
  return sample(number_type(kI32, true), std::move(node), spelt(at));
}

StoredNode int32s(const Numbers& at = number_at) { return plain(4, kRows, at, nulls()); }

Sample rle() {
  const Numbers index_at = [](int64_t row) { return row % 1024 / 300; };
  const auto valid = store_bool(bits(3072, is_valid));
  return of_int32(store_rle(plain(4, 12, number_at), 12, integers(kU16, 3072, index_at, valid),
                            integers(kU8, 3, [](int64_t block) { return 4 * block; }), 3),
                  [=](int64_t row) { return number_at(row / 1024 * 4 + index_at(row)); });
}

Sample delta() {
  const Numbers slot_at = [](int64_t slot) {
    const int64_t j = slot % 1024;
    const int64_t position = slot - j + 64 * (j % 16) + 8 * kernels::kLaneOrder[j / 16 % 8] + j / 128;
    return number_at(position - kOffset) - (position % 32 == 0 ? 5 : number_at(position - 1 - kOffset));
  };
  const StoredNode bases = plain(4, kBlocks * 32, [](int64_t) { return 5; });
  return of_int32({"fastlanes.delta",
                   fields({kBlocks * 1024, kOffset, 1}),
                   {},
                   {bases, plain(4, kBlocks * 1024, slot_at), nulls()}});
}

Sample bitpacked_v2() {
  Vector<std::byte> blocks;
  for (int64_t block = 0; block < kBlocks; ++block) {
    blocks.append(packed(1, 10 + block, [=](int64_t i) { return number_at(block * 1024 + i - kOffset); }).span());
  }
  const StoredPatches exceptions = patches(4);
  const std::string metadata =
      ProtoWriter().integer(1, kOffset).integer(2, 1).bytes(3, fields({exceptions.count, 0, 1})).integer(4, 1).finish();
  const StoredNode starts = plain(2, kBlocks + 1, offsets_of([](int64_t block) { return 128 * (10 + block); }));
  return of_int32({"fastlanes.bitpacked.v2",
                   metadata,
                   {blocks.finish()},
                   {starts, exceptions.positions.node, exceptions.values, nulls()}},
                  patched_at);
}

Sample patched() {
  const StoredPatches exceptions = patches(4);
  const auto count = static_cast<int64_t>(exceptions.count);
  const Numbers start_at = [=](int64_t block) {
    return std::clamp<int64_t>((block * 1024 - kOffset + kPatchStep - 1) / kPatchStep, 0, count);
  };
  const StoredNode positions = plain(2, count, [](int64_t i) { return (i * kPatchStep + kOffset) % 1024; });
  return of_int32({"vortex.patched",
                   fields({exceptions.count, 1, kOffset}),
                   {},
                   {int32s(), plain(4, kBlocks + 1, start_at), positions, exceptions.values}},
                  patched_at);
}

Sample unary() {
  const Numbers end_at = offsets_of([](int64_t row) { return row % 3 + 1; });
  Bitmap ones(3 + end_at(kRows), true);
  for (int64_t row = 1; row <= kRows; ++row) ones.set(3 + end_at(row) - 1, false);
  const auto sum = static_cast<uint64_t>(end_at(kRows) - kRows);
  return sample(number_type(kU8), {"vortex.unary", fields({sum, 3}), {ones.finish()}},
                spelt([](int64_t row) { return row % 3; }));
}

void add_integers(std::vector<Sample>& all) {
  const Numbers identity = [](int64_t row) { return row; };
  const Numbers valid_number_at = [](int64_t rank) { return number_at(rank + (rank + 3) / 6); };
  const Buffer valid_numbers = buffer(4, kRows * 6 / 7, valid_number_at);
  const ZstdFrame frame{compressed(valid_numbers.span()), valid_numbers.size(), kRows * 6 / 7};
  const auto chunks = pco::compress(valid_numbers.span(), kI32, pco::choose_plan(valid_numbers.span(), kI32));
  const std::string inner = ProtoWriter().bytes(1, "vortex.primitive").integer(3, 4 * kRows).integer(4, 4).finish();
  all.insert(
      all.end(),
      {
          of_int32(int32s()),
          of_int32(store_bitpacked(packed(3, 10, number_at), 4, 10, patches(4), nulls()), patched_at),
          of_int32(store_frame_of_reference(serialize_integer(kI32, 9), int32s()),
                   [](int64_t row) { return number_at(row) + 9; }),
          of_int32(store_zigzag(int32s(identity)), [](int64_t row) { return row % 2 == 0 ? row / 2 : -row / 2 - 1; }),
          of_int32(masked(store_sequence(serialize_integer(kI32, 5), serialize_integer(kI32, 3)), nulls()),
                   [](int64_t row) { return 5 + 3 * row; }),
          of_int32(masked(store_constant(serialize_integer(kI32, 4)), nulls()), [](int64_t) { return 4; }),
          of_int32(store_dict(integers(kU16, kRows, number_at, nulls()), true, plain(4, 1000, identity), 1000)),
          of_int32(store_zstd({&frame, 1}, nulls())),
          of_int32(store_pco(chunks, nulls())),
          of_int32({"vortex.zstd_buffers", inner, {compressed(buffer(4, kRows, number_at).span())}, {nulls()}}),
          of_int32({"vortex.widen", fields({1}), {}, {plain(2, kRows, number_at, nulls())}}),
          of_int32({"fastlanes.for.v2", fields({kOffset}), {}, {int32s(), plain(4, kBlocks, identity)}},
                   [](int64_t row) { return number_at(row) + (row + kOffset) / 1024; }),
          sample(number_type(kI32),
                 store_run_end(integers(kU16, 70, [](int64_t run) { return 30 * (run + 1); }), plain(4, 70, number_at),
                               70),
                 spelt([](int64_t row) { return number_at(row / 30); })),
          sample(number_type(kI32), store_sparse(serialize_integer(kI32, 8), patches(4)),
                 spelt([](int64_t row) { return row % kPatchStep == 0 ? -row : 8; })),
          sample(number_type(kI32),
                 {"vortex.chunked",
                  "",
                  {},
                  {plain(8, 3, [](int64_t i) { return i == 2 ? kRows : 1000 * i; }), plain(4, 1000, number_at),
                   plain(4, kRows - 1000, number_at)}},
                 spelt(number_at)),
          sample(
              number_type(kU16),
              {"vortex.elias_fano",
               fields({2, kRows / 4}),
               {},
               {plain(8, kRows / 4, [](int64_t) { return 4; }), plain(2, kRows, [](int64_t row) { return row % 4; })}},
              spelt(identity)),
          rle(),
          delta(),
          bitpacked_v2(),
          patched(),
          unary(),
      });
}

void add_other_numbers(std::vector<Sample>& all) {
  const Numbers is_odd = [](int64_t row) { return number_at(row) % 2; };
  const TypePtr decimal = decimal_type(40, 2, true);
  const TypePtr seconds = temporal_type(Kind::kTimestamp, TimeUnit::kSecond, true);
  const StoredIntegers parts = integers(kI16, kRows, patched_at, nulls());
  const StoredIntegers low = integers(kU16, kRows, number_at);
  const uint16_t high_bits[] = {0x3FF0, 0x4000};
  all.insert(
      all.end(),
      {
          sample(null_type(), store_null(), [](int64_t) { return "null"; }),
          sample(bool_type(true), store_bool(bits(kRows, is_odd), nulls()), spelt(is_odd)),
          sample(bool_type(true), {"vortex.bytebool", "", {buffer(1, kRows, is_odd)}, {nulls()}}, spelt(is_odd)),
          sample(decimal, store_decimal(buffer(16, kRows, patched_at), 16, nulls()), spelt(patched_at)),
          sample(decimal, store_decimal_parts(parts), spelt(patched_at)),
          sample(decimal, {"vortex.decimal_byte_parts.v2", fields({5, 1}), {}, {parts.node, low.node}},
                 [](int64_t row) { return spell(patched_at(row) * (Int128{1} << 64) + number_at(row)); }),
          sample(seconds, store_extension(plain(8, kRows, number_at, nulls())), spelt(number_at)),
          sample(seconds, store_datetime_parts(parts, low, low),
                 spelt([](int64_t row) { return patched_at(row) * 86'400 + 2 * number_at(row); })),
          sample(number_type(kF32, true), store_alp(2, 0, int32s(), patches(4)), spelt([](int64_t row) -> int64_t {
                   return row % kPatchStep == 0 ? -row
                                                : std::bit_cast<int32_t>(static_cast<float>(number_at(row)) * 1e-2F);
                 })),
          sample(number_type(kF32, true),
                 store_alp_rd(16, high_bits, plain(2, kRows, is_odd, nulls()), plain(4, kRows, number_at)),
                 spelt([&](int64_t row) { return high_bits[is_odd(row)] << 16 | number_at(row); })),
      });
}

Sample views() {
  Vector<StringView> views;
  for (int64_t row = 0; row < kRows; ++row) {
    const std::string text = text_at(row);
    views.push_back({static_cast<uint32_t>(text.size())});
    std::memcpy(reinterpret_cast<char*>(&views.back()) + 4, text.data(), text.size() <= 12 ? text.size() : 4);
  }
  return sample(utf8_type(true), store_varbinview({copy(text_at(2))}, views.finish(), nulls()), text_at);
}

void add_strings(std::vector<Sample>& all) {
  // Code 0 stands for eight letters. In FSST an accent is two escapes, and in OnPair code 1.
  const auto codes_with = [](const std::string& accent) -> Texts {
    return [=](int64_t row) { return std::string(row % 3, '\0') + (row % 5 == 0 ? "" : accent); };
  };
  const Texts fsst = codes_with("\xFF\xC3\xFF\xA9");
  const Texts onpair = codes_with("\1");
  const StoredIntegers lengths = integers(kU8, kRows, sizes_of(text_at));
  const OnPairParts parts{copy("aaaaaaaaé" + std::string(14, '\0')),
                          2,
                          integers(kU8, 3, [](int64_t i) { return std::min<int64_t>(8 * i, 10); }),
                          joined(onpair).size(),
                          {kU8, store_primitive(joined(onpair), 1)},
                          integers(kU16, kRows + 1, offsets_of(sizes_of(onpair))),
                          lengths};
  const Buffer prefixed = joined([](int64_t row) {
    return is_valid(row) ? std::string(1, static_cast<char>(text_at(row).size())) + "\0\0\0"s + text_at(row) : "";
  });
  const ZstdFrame frame{compressed(prefixed.span()), prefixed.size(), kRows * 6 / 7};
  const TypePtr text = utf8_type(true);
  all.insert(all.end(),
             {
                 sample(text, strings(text_at, nulls()), text_at),
                 sample(text,
                        store_fsst(copy("aaaaaaaa"), copy("\x08"), joined(fsst), lengths,
                                   integers(kU16, kRows + 1, offsets_of(sizes_of(fsst))), nulls()),
                        text_at),
                 sample(text, store_onpair(parts, nulls()), text_at),
                 sample(text, store_zstd({&frame, 1}, nulls()), text_at),
                 sample(text, store_dict(integers(kU16, kRows, number_at, nulls()), true, strings(text_at), kRows),
                        [](int64_t row) { return text_at(number_at(row)); }),
                 views(),
             });
}

/// Objects whose field `a` is shredded as a list of int8 in some rows, and whose field `b` stays in the value.
void add_variants(std::vector<Sample>& all) {
  const std::string keys = "\1\2\0\1\2ba"s;
  const StoredNode metadata = strings([&](int64_t) { return std::string(keys); });
  const StoredNode rest = strings([](int64_t) { return "\2\1\0\0\1\4"s; });
  const Texts whole = [&](int64_t row) {
    const std::string list = "\3\1\0\2\x0C"s + static_cast<char>(row);
    return "{" + keys + "," + (row % 2 == 0 ? "\2\2\1\0\0\6\7"s + list + "\4" : "\2\1\0\0\1\4"s) + "}";
  };
  const auto message = [](uint64_t number, const std::string& content) {
    return ProtoWriter().bytes(number, content).finish();
  };
  const auto struct_of = [&](const char* name, const std::string& field) {
    return message(7, message(1, name) + message(2, field));
  };
  const auto list_of = [&](const std::string& element) {
    return message(8, ProtoWriter().bytes(1, element).integer(2, 1).finish());
  };
  const auto lists = [](StoredNode elements) {
    return store_list(std::move(elements), kRows, integers(kU16, kRows + 1, std::identity()),
                      store_bool(bits(kRows, [](int64_t row) { return row % 2 == 0; })));
  };
  const std::string int8 = message(3, fields({4}));
  const StoredNode items = plain(1, kRows, std::identity());
  const std::string bare = struct_of("a", list_of(int8));
  const std::string wrapped = struct_of("a", struct_of("typed_value", list_of(struct_of("typed_value", int8))));
  all.insert(all.end(),
             {
                 sample(variant_type(true),
                        {"vortex.variant",
                         message(1, bare),
                         {},
                         {store_variant({metadata, rest}, nulls()), store_struct({lists(items)})}},
                        whole),
                 sample(variant_type(true),
                        {"vortex.parquet.variant",
                         fields({1}) + message(2, wrapped),
                         {},
                         {nulls(), metadata, rest, store_struct({store_struct({lists(store_struct({items}))})})}},
                        whole),
             });
}

void add_nested(std::vector<Sample>& all) {
  const Field item{"item", number_type(kI32)};
  const Field text{"text", utf8_type()};
  const StoredNode items = plain(4, 2 * kRows, std::identity());
  const StoredNode entries = store_struct({plain(4, kRows, number_at), strings(text_at)});
  const Texts entry_at = [](int64_t row) { return "{" + spell(number_at(row)) + "," + text_at(row) + "}"; };
  const auto pair_from = [](int64_t first) { return "[" + spell(first) + "," + spell(first + 1) + "]"; };
  const auto list_views = [](const StoredNode& elements, int64_t count, int64_t size) {
    return store_list_view(elements, count, integers(kU16, kRows, number_at),
                           integers(kU8, kRows, [=](int64_t) { return size; }), nulls());
  };
  all.insert(
      all.end(),
      {
          sample(struct_type({item, text}, true), store_struct(entries.children, nulls()), entry_at),
          sample(list_type(item, true),
                 store_list(items, 2 * kRows, integers(kU16, kRows + 1, [](int64_t row) { return 2 * row; }), nulls()),
                 [&](int64_t row) { return pair_from(2 * row); }),
          sample(fixed_list_type(item, 2, true), store_fixed_list(items, nulls()),
                 [&](int64_t row) { return pair_from(2 * row); }),
          sample(list_type(item, true), list_views(items, 2 * kRows, 2),
                 [&](int64_t row) { return pair_from(number_at(row)); }),
          sample(map_type(item, text, false, true), store_map(list_views(entries, kRows, 1)),
                 [&](int64_t row) { return "[" + entry_at(number_at(row)) + "]"; }),
      });
}

}  // namespace

std::vector<Sample> encoding_samples() {
  std::vector<Sample> all;
  for (const auto add : {add_integers, add_other_numbers, add_strings, add_variants, add_nested}) add(all);
  return all;
}

std::string describe(const Column& column, const Type& type, uint64_t row) {
  if (!column.is_valid(row)) return "null";
  if (type.shape() == Shape::kBits) return column.bits()[row] ? "1" : "0";
  if (type.shape() == Shape::kFixed)
    return spell(Int256::from_bytes(column.values.data() + row * type.width(), type.width()));
  if (type.shape() == Shape::kBytes) return std::string(column.string_at(row));
  std::string text;
  if (type.shape() == Shape::kStruct) {
    for (size_t i = 0; i < type.fields.size(); ++i)
      text += (i == 0 ? "" : ",") + describe(column.children[i], *type.fields[i].type, row);
    return "{" + text + "}";
  }
  const auto start_of = [&](uint64_t list) {
    return type.shape() == Shape::kList ? column.offset_at(list) : list * type.fixed_size;
  };
  for (uint64_t i = start_of(row); i < start_of(row + 1); ++i) {
    text += (i == start_of(row) ? "" : ",") + describe(column.children[0], *type.element().type, i);
  }
  return "[" + text + "]";
}

}  // namespace tailrace::testing
