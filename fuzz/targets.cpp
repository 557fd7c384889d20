#include "targets.h"

#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <stdexcept>

#include "api/open.h"
#include "arrays.h"
#include "base/error.h"
#include "base/file_bytes.h"
#include "base/resources.h"
#include "codecs/pco_decoder.h"
#include "codecs/pco_encoder.h"
#include "codecs/snappy.h"
#include "codecs/zstd.h"
#include "codecs/zstd_frame.h"
#include "dataset/type_name.h"
#include "exercise.h"
#include "storage/local.h"
#include "text/json.h"

namespace tailrace::fuzz {
namespace {

std::vector<std::string> seed_files(std::string_view extension) { return read_folder("fuzz/seeds", extension); }

std::vector<std::string> seed_lines(std::string_view extension) {
  std::vector<std::string> lines(1);
  for (const std::string& file : seed_files(extension)) {
    for (const char letter : file) {
      if (letter == '\n') {
        lines.emplace_back();
      } else {
        lines.back().push_back(letter);
      }
    }
  }
  lines.pop_back();
  return lines;
}

/// Bytes behind a Source are read page by page, which those in memory never are.
class CopyingSource final : public Source {
 public:
  explicit CopyingSource(ByteSpan bytes) : bytes_(bytes) {}

  uint64_t size() const override { return bytes_.size(); }

  void read(std::span<const Range> ranges) const override {
    for (const auto& [offset, destination] : ranges) {
      std::ranges::copy(bytes_.subspan(offset, destination.size()), destination.begin());
    }
  }

 private:
  ByteSpan bytes_;
};

void exercise_file(ByteSpan input, const Options& options) {
  const uint64_t choice = choice_for(input);
  const FileBytes bytes = choice % 2 == 0 ? FileBytes(Buffer(input, nullptr), "input")
                                          : FileBytes(std::make_shared<CopyingSource>(input), "input");
  exercise(open_bytes(bytes, options), choice / 2);
}

/// Opens text under a few options that the input's hash picks. The types are for the columns of the seeds.
void exercise_text(ByteSpan input, const std::string& format) {
  static const Options kForAnyText = {
      {"bad_rows", "skip"},
      {"bad_rows", "skip"},
      {"date_format", "%s"},
      {"date_format", "%d/%m/%y %I:%M %p"},
      {"encoding", "latin1"},
      {"types.id", "int8"},
      {"types.id", "uint64"},
      {"types.price", "decimal128(9, 2)"},
      {"types.price", "float"},
      {"types.at", "timestamp[ms, tz=+01:00]"},
      {"types.at", "date32"},
      {"types.ok", "bool"},
      {"types.tags", "list<string>"},
      {"types.tags", "fixed_size_list<string>[2]"},
      {"types.trip", "struct<fare: double, at: timestamp[s], stops: list<list<int8>>>"},
      {"types.trip", "map<string, string>"},
  };
  static const Options kForCsv = {
      {"delimiter", " "},    {"delimiter", ";"}, {"quote", ""},       {"quote", "'"},     {"escape", "\\"},
      {"comment", "#"},      {"header", "true"}, {"header", "false"}, {"skip_rows", "1"}, {"null_values", ""},
      {"null_values", "-1"}, {"decimal", ","},   {"decimal", "."},
  };
  std::mt19937_64 random(choice_for(input));
  Options options{{"format", format}};
  for (uint64_t count = random() % 4; count > 0; --count) {
    const Options& choices = format == "csv" && random() % 2 == 0 ? kForCsv : kForAnyText;
    options.push_back(choices[random() % choices.size()]);
  }
  const File file = open_bytes(FileBytes(Buffer(input, nullptr), "input"), options);
  const std::string kept = dump(file.scan({}, capped_context()), "ndjson");
  if (dump(file.scan({}, capped_context()), "ndjson") != kept) {
    throw std::logic_error("what the survey kept differs from what the text gives");
  }
  exercise(file, random());
}

/// A table of many types, for filters and requests to refer to.
const File& sample_table() {
  static const File table = File::open("fuzz/seeds/table.vortex");
  return table;
}

void parse_filter(ByteSpan input) {
  const Expr filter = Expr::parse(text_of(input));
  const Scan scan = sample_table().scan({.columns = {{"id"}}, .where = filter}, capped_context());
  if (read_all(scan) != scan.count()) throw std::logic_error("a filter counts other rows than it gives");
}

/// The input is a request, and then perhaps a tab and an envelope.
void parse_cube(ByteSpan input) {
  const std::string_view text = text_of(input);
  const size_t tab = text.find('\t');
  Options options{{"request", std::string(text.substr(0, tab))}};
  if (tab != std::string_view::npos) options.emplace_back("envelope", text.substr(tab + 1));
  const Scan scan = sample_table().scan({.columns = {{"id", "city", "at", "price"}}, .limit = 3});
  for (const char* format : {"cube-default", "cube-compact", "cube-columnar"}) {
    const std::string response = dump(scan, format, options);
    try {
      text::Json::parse(response, "the response");
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kLimit) throw std::logic_error(error.what());
    }
  }
}

/// An input of the Pco target starts with this, and goes on with a chunk's metadata and one page.
struct PcoPrefix {
  uint8_t type;
  uint8_t version;
  uint16_t value_count;
  uint16_t metadata_bytes;
};

constexpr NumberType kPcoTypes[] = {NumberType::kU16, NumberType::kI32, NumberType::kU64,
                                    NumberType::kF16, NumberType::kF32, NumberType::kF64};

void parse_pco(ByteSpan input) {
  Bytes rest(input, "the input");
  const auto prefix = rest.take<PcoPrefix>();
  const NumberType type = kPcoTypes[prefix.type % std::size(kPcoTypes)];
  const std::string_view header = prefix.version % 2 == 0 ? pco::kHeader : "\x03";
  const pco::ChunkDecoder chunk(bytes_of(header), rest.take(prefix.metadata_bytes).span(), type);
  if (prefix.value_count == 0) return;
  const auto page = pco::PageDecoder::open(chunk, rest.span(), prefix.value_count);
  std::vector<uint64_t> values(prefix.value_count);
  page->decode_until(prefix.value_count, reinterpret_cast<std::byte*>(values.data()));
}

/// Numbers of several shapes, for which the encoder picks several modes and deltas.
std::vector<std::string> pco_seeds() {
  constexpr uint16_t kCount = 600;
  std::vector<std::string> seeds;
  for (size_t type = 0; type < std::size(kPcoTypes); ++type) {
    for (const double step : {0.0, 0.01, 1.0, 1000.0}) {
      const NumberType number = kPcoTypes[type];
      Vector<std::byte> values;
      for (uint64_t i = 0; i < kCount; ++i) {
        const double value = step * static_cast<double>(step == 1.0 ? i * i : i * 7919 % 61);
        const uint64_t bits = number == NumberType::kF64   ? std::bit_cast<uint64_t>(value)
                              : number == NumberType::kF32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                                           : static_cast<uint64_t>(value);
        std::memcpy(values.extend(width_of(number)), &bits, width_of(number));
      }
      const pco::Chunk chunk = pco::compress(values.bytes(), number, pco::choose_plan(values.bytes(), number))[0];
      const PcoPrefix prefix{static_cast<uint8_t>(type), 0, kCount, static_cast<uint16_t>(chunk.metadata.size())};
      std::string& seed = seeds.emplace_back(reinterpret_cast<const char*>(&prefix), sizeof(prefix));
      seed.append(text_of(chunk.metadata.span())).append(text_of(chunk.pages[0].bytes.span()));
    }
  }
  return seeds;
}

/// Our decoder has to agree with Google's on every block: on whether it is sound, and on what it holds.
void parse_snappy(ByteSpan input) {
  const std::string_view block = text_of(input);
  size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) || size > kMiB)
    fail_corrupt("it has no fair size");
  std::string expected;
  const bool is_sound = snappy::Uncompress(block.data(), block.size(), &expected);
  try {
    const Vector<std::byte> found = snappy_decompress(input, size);
    if (!is_sound || text_of(found.bytes()) != expected) throw std::logic_error("a Snappy block is misread");
  } catch (const Error&) {
    if (is_sound) throw std::logic_error("a sound Snappy block is refused");
    throw;
  }
}

std::vector<std::string> snappy_seeds() {
  std::vector<std::string> seeds = seed_files(".arrow");
  for (std::string& seed : seeds) {
    Vector<std::byte> block;
    snappy_compress(bytes_of(seed), block);
    seed = text_of(block.bytes());
  }
  return seeds;
}

/// Whatever our decoder takes, libzstd must take too, and read alike.
void parse_zstd(ByteSpan input) {
  const uint64_t size = ZSTD_getFrameContentSize(input.data(), input.size());
  if (size > kMiB) fail_corrupt("it has no fair size");
  std::vector<std::byte> found(size);
  if (!zstd::decode_frame(input, found)) fail_corrupt("it is left to libzstd");
  std::vector<std::byte> expected(size);
  if (ZSTD_decompress(expected.data(), size, input.data(), input.size()) != size || found != expected) {
    throw std::logic_error("a Zstandard frame is misread");
  }
}

/// The last has several blocks, whose literals are decoded in pairs.
std::vector<std::string> zstd_seeds() {
  std::vector<std::string> contents = seed_files(".arrow");
  for (const char* extension : {".csv", ".json", ".parquet"}) {
    std::ranges::move(seed_files(extension), std::back_inserter(contents));
  }
  std::string numbers;
  for (unsigned i = 0; numbers.size() < 300 * kKiB; ++i)
    numbers += std::to_string(i * i % 9973) + std::string(200, ' ');
  contents.push_back(numbers);
  std::vector<std::string> seeds;
  for (const std::string& content : contents) {
    Vector<std::byte> frame;
    zstd_compress(bytes_of(content), seeds.size() % 2 == 0 ? 1 : 9, frame);
    seeds.emplace_back(text_of(frame.bytes()));
  }
  return seeds;
}

constexpr Target kTargets[] = {
    // Checksums would keep nearly all damage from reaching the decoders.
    {"vortex", [] { return seed_files(".vortex"); },
     [](ByteSpan input) { exercise_file(input, {{"format", "vortex"}, {"verify_checksums", "false"}}); }},
    {"arrays", array_seeds, parse_stored_array},
    {"pco", pco_seeds, parse_pco},
    {"parquet", [] { return seed_files(".parquet"); },
     [](ByteSpan input) { exercise_file(input, {{"format", "parquet"}, {"verify_checksums", "false"}}); }},
    {"snappy", snappy_seeds, parse_snappy},
    {"zstd", zstd_seeds, parse_zstd},
    {"ipc", [] { return seed_files(".arrow"); }, [](ByteSpan input) { exercise_file(input, {{"format", "arrow"}}); }},
    {"csv", [] { return seed_files(".csv"); }, [](ByteSpan input) { exercise_text(input, "csv"); }},
    {"json", [] { return seed_files(".json"); }, [](ByteSpan input) { exercise_text(input, "json"); }},
    {"filter", [] { return seed_lines(".sql"); }, parse_filter},
    {"cube", [] { return seed_lines(".requests"); }, parse_cube},
    {"type", [] { return seed_lines(".types"); }, [](ByteSpan input) { parse_type_name(text_of(input)); }},
};

}  // namespace

bool Target::run(ByteSpan input) const {
  // A copy of the exact size lets a sanitizer see a read past the end.
  const std::vector<std::byte> copy(input.begin(), input.end());
  const ResourceScope scope(std::make_shared<Resources>(capped_context().allocator));
  try {
    parse(copy);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::span<const Target> targets() { return kTargets; }

std::vector<std::string> read_folder(const std::string& folder, std::string_view extension) {
  std::vector<std::string> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    if (entry.path().native().ends_with(extension)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  for (std::string& file : files) {
    const FileBytes bytes = open_local_file(file);
    file = text_of(bytes.read(0, bytes.size()).span());
  }
  return files;
}

}  // namespace tailrace::fuzz
