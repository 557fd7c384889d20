#include <doctest/doctest.h>

#include <cmath>
#include <fstream>
#include <functional>
#include <random>
#include <set>
#include <sstream>

#include "base/resources.h"
#include "codecs/pco_bits.h"
#include "codecs/pco_decoder.h"
#include "codecs/pco_encoder.h"
#include "support/errors.h"
#include "support/simd.h"

namespace tailrace::pco {
namespace {

using enum NumberType;

std::string decode(const ChunkDecoder& chunk, ByteSpan page, uint32_t count) {
  Vector<std::byte> values(size_t{count} * width_of(chunk.type()));
  PageDecoder::open(chunk, page, count)->decode_until(count, values.data());
  return std::string(text_of(values.bytes()));
}

std::string decode(std::span<const Chunk> chunks, NumberType type) {
  std::string values;
  for (const Chunk& chunk : chunks) {
    const ChunkDecoder decoder(bytes_of(kHeader), chunk.metadata.span(), type);
    for (const Page& page : chunk.pages) values += decode(decoder, page.bytes.span(), page.value_count);
  }
  return values;
}

struct ForeignChunk {
  NumberType type;
  std::string values;
  Chunk chunk;
};

/// See make_pco_vectors.py.
std::vector<ForeignChunk> foreign_chunks() {
  std::ostringstream file;
  file << std::ifstream("tests/codecs/pco_vectors.bin", std::ios::binary).rdbuf();
  Bytes rest(bytes_of(file.view()), "the vectors");
  const auto field = [&] { return Buffer::copy_of(rest.take(rest.take<uint32_t>()).span()); };
  std::vector<ForeignChunk> chunks;
  while (!rest.empty()) {
    const auto type = load<NumberType>(field().data());
    const std::string values(text_of(field().span()));
    const auto count = static_cast<uint32_t>(values.size() / width_of(type));
    for (auto left = load<uint8_t>(field().data()); left > 0; --left) {
      chunks.push_back({type, values, {field(), {{field(), count - 2}, {field(), 2}}}});
    }
  }
  return chunks;
}

TEST_CASE("Pco decodes what Pcodec wrote, in every mode with every delta encoding") {
  std::set<std::pair<Mode, Delta>> met;
  const std::vector<ForeignChunk> chunks = foreign_chunks();
  testing::for_each_simd_level([&] {
    for (const auto& [type, values, chunk] : chunks) {
      const Metadata metadata = Metadata::parse(bytes_of(kHeader), chunk.metadata.span(), type);
      INFO(std::string(name_of(type)), ", mode ", metadata.mode, ", delta ", metadata.delta);
      CHECK((decode({&chunk, 1}, type) == values));
      met.emplace(metadata.mode, metadata.delta);
    }
  });
  CHECK(met.size() == 5 * 4);
}

TEST_CASE("Pco survives damage, and notices every truncation") {
  std::mt19937 random(1);
  for (const ForeignChunk& foreign : foreign_chunks()) {
    for (int trial = 0; trial < 40; ++trial) {
      Chunk chunk = foreign.chunk;
      Buffer& target = trial % 2 == 0 ? chunk.metadata : chunk.pages[0].bytes;
      std::string bytes(text_of(target.span()));
      const bool truncates = trial < 6;
      const size_t place = random() % bytes.size();
      if (truncates) {
        bytes.resize(place);
      } else {
        bytes[place] = static_cast<char>(bytes[place] ^ 1 << random() % 8);
      }
      target = Buffer::copy_of(bytes_of(bytes));
      const auto error = testing::error_of([&] { decode({&chunk, 1}, foreign.type); });
      CHECK((error == ErrorCode::kCorrupt || (!truncates && (!error || error == ErrorCode::kUnsupported))));
    }
  }
}

/// Values, each with its count of bits.
using Fields = std::vector<std::pair<uint64_t, unsigned>>;

Fields operator+(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Buffer pack(const Fields& fields) {
  Vector<std::byte> bytes(8 * fields.size());
  BitWriter writer(bytes.data());
  for (const auto& [value, bits] : fields) writer.put(value, bits);
  bytes.resize(writer.align() - bytes.data());
  return bytes.finish();
}

Fields one_bin(unsigned bits, uint64_t lower, unsigned offset_bits) {
  return {{0, 4}, {1, 15}, {lower, bits}, {offset_bits, std::bit_width(bits)}};
}

TEST_CASE("Pco decodes forms that Pcodec allows but does not write") {
  const struct {
    const char* name;
    std::string_view header;
    Fields metadata;
    Fields page;
    std::vector<uint16_t> values;
  } cases[] = {
      {"version 2, whose delta is only an order",
       "\x02",
       Fields{{0, 4}, {1, 3}} + one_bin(16, 0x8003, 0),
       {{7, 16}},
       {7, 10, 13}},
      {"a later minor version", "\x04\x09", Fields{{0, 4}, {0, 4}} + one_bin(16, 5, 0), {}, {5, 5}},
      {"a delta on the secondary too",
       kHeader,
       Fields{{1, 4}, {100, 16}, {1, 4}, {1, 3}, {1, 1}} + one_bin(16, 0x8001, 0) + one_bin(16, 0x8002, 0),
       {{3, 16}, {4, 16}},
       {304, 406, 508}},
      {"lookbacks from two values, to before the page",
       kHeader,
       Fields{{0, 4}, {2, 4}, {2, 5}, {1, 4}, {0, 1}} + one_bin(32, 3, 0) + one_bin(16, 0x8001, 0),
       {{10, 16}, {20, 16}},
       {10, 20, 1, 11, 21, 2}},
  };
  for (const auto& c : cases) {
    INFO(std::string(c.name));
    const ChunkDecoder chunk(bytes_of(c.header), pack(c.metadata).span(), kU16);
    CHECK((decode(chunk, pack(c.page).span(), c.values.size()) == text_of(std::as_bytes(std::span(c.values)))));
  }
}

TEST_CASE("Pco names what is wrong") {
  const Fields plain = {{0, 4}, {0, 4}};
  const Fields lookback = {{0, 4}, {2, 4}, {1, 5}, {0, 4}, {0, 1}};
  const struct {
    const char* message;
    NumberType type;
    Fields metadata;
    Fields page = {};
    std::string_view header = kHeader;
  } cases[] = {
      {"version 5", kU16, plain, {}, "\x05\x01"},
      {"the header", kU16, plain, {}, "\x04"},
      {"mode 9 is unknown", kU16, {{9, 4}}},
      {"IntMult does not suit", kF32, {{1, 4}}},
      {"FloatMult does not suit", kI32, {{2, 4}}},
      {"base of IntMult is 0", kU16, {{1, 4}, {0, 16}}},
      {"zero or not finite", kF32, {{2, 4}, {0xFF800000, 32}}},
      {"24 bits apart", kF32, {{3, 4}, {24, 8}}},
      {"1000000 entries does not fit", kU16, {{4, 4}, {1'000'000, 25}}},
      {"delta encoding 7 is unknown", kU16, {{0, 4}, {7, 4}}},
      {"the order 0", kU16, {{0, 4}, {1, 4}, {0, 4}}},
      {"window of 2^32", kU16, {{0, 4}, {2, 4}, {31, 5}, {0, 5}}},
      {"Conv1 does not suit", kU64, {{0, 4}, {3, 4}}},
      {"can overflow", kU16, {{0, 4}, {3, 4}, {0, 5}, {0, 64}, {0, 5}, {0, 32}}},
      {"32768 states", kU16, plain + Fields{{15, 4}, {2, 15}}},
      {"3 bins cannot", kU16, plain + Fields{{1, 4}, {3, 15}}},
      {"add up to 2, expected 4", kU16, plain + Fields{{2, 4}, {2, 15}, {0, 23}, {0, 23}}},
      {"offsets of 17 bits", kU16, plain + one_bin(16, 0, 17)},
      {"padding", kU32, plain + one_bin(32, 0, 0) + Fields{{1, 1}}},
      {"without bins", kU16, plain + Fields{{0, 19}}},
      {"a page ends after 1 bytes", kU16, plain + one_bin(16, 0, 8), {{0, 8}}},
      {"lookbacks starts at 5", kU16, lookback + one_bin(32, 5, 0) + one_bin(16, 0, 0)},
      {"lookback of 5", kU16, lookback + one_bin(32, 4, 1) + one_bin(16, 0, 0), {{0, 16}, {1, 1}}},
      {"index 1 is outside", kU16, Fields{{4, 4}, {1, 28}, {9, 16}, {0, 4}} + one_bin(32, 1, 0)},
  };
  for (const auto& c : cases) {
    const std::string message = testing::message_of(
        [&] { decode(ChunkDecoder(bytes_of(c.header), pack(c.metadata).span(), c.type), pack(c.page).span(), 2); });
    INFO(message);
    CHECK(message.find(c.message) != std::string::npos);
  }
}

using Random = std::mt19937_64;

/// The bits of the value at an index.
using Generator = std::function<uint64_t(Random&, size_t)>;

Buffer generate(NumberType type, size_t count, const Generator& next) {
  Random random(count);
  Vector<std::byte> bytes(count * width_of(type));
  for (size_t i = 0; i < count; ++i) store(&bytes[i * width_of(type)], next(random, i));  // The excess is overwritten.
  return bytes.finish();
}

uint64_t bits_of(double value) { return std::bit_cast<uint64_t>(value); }
uint64_t bits_of(float value) { return std::bit_cast<uint32_t>(value); }

TEST_CASE("Pco finds the structure in numbers, and any plan is lossless") {
  const struct {
    const char* name;
    NumberType type;
    Mode mode;
    Delta delta;
    double most_bits;
    Generator next;
  } cases[] = {
      {"constant", kI16, Mode::kClassic, Delta::kNone, 0.01, [](Random&, size_t) { return -3; }},
      {"noise", kU64, Mode::kClassic, Delta::kNone, 64.01, [](Random& r, size_t) { return r(); }},
      {"skewed", kI32, Mode::kClassic, Delta::kNone, 2.03, [](Random& r, size_t) { return -std::countr_zero(r()); }},
      {"outliers", kI64, Mode::kClassic, Delta::kNone, 0.2, [](Random& r, size_t) { return r() % 999 ? 5 : r(); }},
      {"rising", kU32, Mode::kClassic, Delta::kConsecutive, 2.8, [](Random& r, size_t i) { return 9 * i + r() % 4; }},
      {"cubes", kI64, Mode::kClassic, Delta::kConsecutive, 0.05, [](Random&, size_t i) { return i * i * i; }},
      {"wrapping", kU16, Mode::kClassic, Delta::kConsecutive, 0.02, [](Random&, size_t i) { return 77 * i; }},
      {"interleaved", kI64, Mode::kClassic, Delta::kLookback, 3.2,
       [](Random& r, size_t i) { return (i % 12 * (i % 12) << 30) + i + r() % 4; }},
      {"seconds as nanoseconds", kI64, Mode::kIntMult, Delta::kNone, 16.1,
       [](Random& r, size_t) { return (r() % 65536 - 9999) * 1'000'000'000; }},
      {"cents", kF64, Mode::kFloatMult, Delta::kNone, 16.8,
       [](Random& r, size_t) { return bits_of(static_cast<int16_t>(r()) / 100.0); }},
      {"quarters", kF32, Mode::kFloatMult, Delta::kNone, 16.1,
       [](Random& r, size_t) { return bits_of(static_cast<float>(r() % 65536) * 2.25F); }},
      {"thirds", kF64, Mode::kFloatMult, Delta::kNone, 11,
       [](Random& r, size_t) { return bits_of(static_cast<double>(r() % 1024) / 3); }},
      {"widened", kF64, Mode::kFloatQuant, Delta::kNone, 30,
       [](Random& r, size_t) { return bits_of(double{1.0F / static_cast<float>(static_cast<int32_t>(r()))}); }},
      {"halves", kF16, Mode::kClassic, Delta::kNone, 10.1, [](Random& r, size_t) { return 0xBC00 + r() % 1024; }},
  };
  constexpr size_t kCount = 2 * kPageValues + 301;
  for (const auto& c : cases) {
    INFO(std::string(c.name));
    const Buffer values = generate(c.type, kCount, c.next);
    const Plan plan = choose_plan(values.span(), c.type);
    CHECK(plan.mode == c.mode);
    CHECK(plan.delta == c.delta);

    const std::vector<Chunk> chunks = compress(values.span(), c.type, plan);
    size_t bytes = chunks[0].metadata.size();
    for (const Page& page : chunks[0].pages) bytes += page.bytes.size();
    CHECK(8.0 * bytes / kCount <= c.most_bits);
    CHECK(std::abs(1.0 * plan.estimated_bytes - bytes) <= 0.1 * bytes + 300);
    testing::for_each_simd_level([&] { CHECK((decode(chunks, c.type) == text_of(values.span()))); });

    for (const size_t count : {0U, 1U, 2U, 7U, 257U, kPageValues + 1}) {
      const Buffer noise = generate(c.type, count, [](Random& r, size_t) { return r() >> r() % 64 << r() % 64; });
      for (const Plan& other : {plan, choose_plan(noise.span(), c.type)}) {
        CHECK((decode(compress(noise.span(), c.type, other), c.type) == text_of(noise.span())));
      }
    }
  }
}

TEST_CASE("Pco's metadata has room for the bins of its lookbacks") {
  constexpr unsigned kStateBits = 10;
  Metadata metadata{.delta = Delta::kLookback, .window = kPageValues};
  metadata.variables[kPrimary] = {.bits = 64, .first_count = 1, .bins = {{.weight = 1}}};
  Variable& lookbacks = metadata.variables[kLookbacks];
  lookbacks = {.bits = kIndexBits, .state_bits = kStateBits};
  for (uint64_t distance = 1; distance <= 1 << kStateBits; ++distance) lookbacks.bins.push_back({1, 0, distance});

  const auto resources = std::make_shared<Resources>();
  const ResourceScope scope(resources);
  const Buffer bytes = metadata.serialize(kU64);
  REQUIRE(bytes.size() <= resources->counters().live_bytes);
  const Metadata parsed = Metadata::parse(bytes_of(kHeader), bytes.span(), kU64);
  CHECK(std::ranges::equal(parsed.variables[kLookbacks].bins, lookbacks.bins, {}, &Bin::lower, &Bin::lower));
}

TEST_CASE("Pco cuts long input into chunks, and decodes no more of a page than is asked for") {
  const Buffer values = generate(kU32, kMaxChunkValues + 1, [](Random& r, size_t i) { return 5 * i + r() % 9; });
  const std::vector<Chunk> chunks = compress(values.span(), kU32, choose_plan(values.span(), kU32));
  CHECK(chunks.size() == 2);
  CHECK((decode(chunks, kU32) == text_of(values.span())));

  const ChunkDecoder chunk(bytes_of(kHeader), chunks[0].metadata.span(), kU32);
  const auto page = PageDecoder::open(chunk, chunks[0].pages[0].bytes.span(), kPageValues);
  std::vector<uint32_t> decoded(kPageValues + 1);
  for (const uint32_t count : {3U, 256U, 1500U, kPageValues}) {
    page->decode_until(count, reinterpret_cast<std::byte*>(decoded.data()));
    CHECK(std::ranges::equal(std::span(decoded).first(count), values.as<uint32_t>().first(count)));
    CHECK(decoded[round_up(count, 256)] == 0);
  }
}

}  // namespace
}  // namespace tailrace::pco
