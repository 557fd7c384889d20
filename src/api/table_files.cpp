#include "api/table_files.h"

#include "api/detect.h"
#include "api/text_options.h"
#include "dataset/widening.h"

namespace tailrace {
namespace {

/// Holds the tails of 2,000 remote files, or the footers of some 10,000 local ones.
constexpr uint64_t kUsualCacheBytes = 128 * kMiB;

/// A remote file that is read from its start is fetched whole up to this size, so that many can be in flight at once.
constexpr uint64_t kWholeFileBytes = kMiB;

/// What detect_format() reads of a larger one.
constexpr uint64_t kDetectionBytes = 64 * kKiB;

/// About what an input takes besides its buffers.
constexpr uint64_t kInputBytes = 2 * kKiB;
constexpr uint64_t kColumnBytes = 256;

/// A mapping takes little memory, but a process may have only so many.
constexpr uint64_t kMappingBytes = 64 * kKiB;

}  // namespace

TableFiles::TableFiles(const TableOrigin& origin, InputOptions options, const MemoryBudget& budget)
    : stored_(origin.file_system, origin.files, options.memory_map()),
      options_(std::move(options)),
      text_(text_input_options(options_)),
      formats_(origin.files.size()),
      inputs_(budget.share(Share::kReadAhead, kUsualCacheBytes)),
      surveyed_text_(budget.share(Share::kReadAhead, kUsualCacheBytes) / 2) {
  for (size_t file = 0; file < stored_.size() && !has_columnar_files_; ++file) {
    has_columnar_files_ = format(file) != nullptr && !format(file)->is_text;
  }
}

const Format* TableFiles::format(size_t file) const {
  if (const Format* known = formats_[file]) return known;
  return options_.format != nullptr ? options_.format : promised_format(stored_[file].info.path);
}

std::vector<Extent> TableFiles::first_reads(size_t file) const {
  const uint64_t size = stored_[file].info.size;
  const Format* expected = format(file);
  const auto tail = [&](uint64_t bytes) { return Extent{size - std::min(size, bytes), std::min(size, bytes)}; };
  if (expected != nullptr && expected->tail_bytes != 0) return {tail(expected->tail_bytes)};
  if (size <= kWholeFileBytes) return {{0, size}};
  return {{0, kDetectionBytes}, tail(kDetectionBytes)};
}

Lease TableFiles::fetch_footer(size_t file, Fetcher& fetcher) const {
  if (!stored_.may_be_remote() || inputs_.find(file) || surveyed_text_.find(file)) return nullptr;
  return stored_.fetch(file, first_reads(file), fetcher);
}

TableFiles::WeighedInput TableFiles::open_anew(size_t file, Scheduler& scheduler) const {
  // What is kept outlives the query that opens it, so it has resources of its own. They also show how large it is.
  Counters& query = current_counters();
  const auto own = std::make_shared<Resources>(nullptr, nullptr, Resources::current()->stop());
  const ResourceScope scope(own);

  const auto surveyed = surveyed_text_.find(file);
  FileBytes bytes = surveyed ? *surveyed : stored_.bytes(file);
  const bool is_remote = bytes.is_remote();
  uint64_t weight = bytes.in_memory() ? kMappingBytes : 0;
  if (is_remote) {
    const Extent first = first_reads(file).front();
    weight += first.length;
    // All of it came with the first request, so nothing need be asked for again.
    if (first.length == bytes.size()) bytes = FileBytes(bytes.read(0, bytes.size()), bytes.name());
  }
  const Format* settled = options_.format != nullptr ? options_.format : formats_[file].load();
  const auto open = [&](const Format& format) { return open_as(format, bytes, file, scheduler); };
  OpenedInput opened = settled != nullptr ? OpenedInput{open(*settled), settled} : open_by_name_first(bytes, open);
  formats_[file] = opened.format;
  if (options_.table.schema) check_no_sidecar(file, *opened.input);

  query.bytes_read += own->counters().bytes_read;
  query.read_requests += own->counters().read_requests;
  if (!opened.input) {
    if (is_remote && bytes.in_memory()) surveyed_text_.insert_if_room(file, std::make_shared<FileBytes>(bytes), weight);
    return {};
  }
  weight += own->counters().live_bytes + kInputBytes + kColumnBytes * opened.input->schema().type->fields.size();
  return {std::move(opened.input), weight};
}

InputPtr TableFiles::open_as(const Format& format, const FileBytes& bytes, size_t file, Scheduler& scheduler) const {
  scheduler.check_cancelled();
  // With a schema, files are opened as a scan reaches them, so each has to be understood by itself.
  if (!format.is_text || options_.table.schema) return format.open(bytes, options_, scheduler);
  if (text_.is_settled()) return text_.open(bytes, file);
  text_.survey(bytes, format.id == FormatId::kCsv ? TextFormat::kCsv : TextFormat::kJson, file, scheduler);
  return nullptr;
}

/// With a schema, the other files' columns are not known, so the schema's stand for them.
void TableFiles::check_no_sidecar(size_t file, const Input& input) const {
  if (!has_columnar_files_ || !format(file)->is_text || stored_[file].is_named || stored_[file].info.size == 0) return;
  const auto matches = match_by_name(input.schema().type->fields, options_.table.schema->type->fields);
  const bool shares_a_column = std::ranges::any_of(matches, [](const auto& match) { return match.has_value(); });
  if (!shares_a_column && input.num_rows() != 0U) fail_sidecar(stored_[file].info.path);
}

InputPtr TableFiles::open(size_t file, Scheduler& scheduler) const {
  if (InputPtr kept = inputs_.find(file)) return kept;
  const auto [input, bytes] = open_anew(file, scheduler);
  inputs_.insert(file, input, bytes);
  return input;
}

InputPtr TableFiles::open_in_turn(size_t file, Scheduler& scheduler) const {
  const auto [input, bytes] = open_anew(file, scheduler);
  if (input) inputs_.insert_if_room(file, input, bytes);
  return input;
}

void fail_sidecar(const std::string& path) {
  fail(ErrorCode::kInvalidArgument,
       "{} shares no column with the table around it, so it seems to be no part of that; move it, or choose the files "
       "with a pattern such as *.parquet",
       path);
}

}  // namespace tailrace
