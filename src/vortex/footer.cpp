#include "vortex/footer.h"

#include "array/scalar.h"
#include "base/resources.h"
#include "codecs/flatbuffers.h"
#include "encodings/scalar.h"
#include "vortex/format_generated.h"

namespace tailrace::vortex {
namespace {

constexpr uint64_t kEndMarkerBytes = 8;

/// Always holds the postscript, and usually all of the footer.
constexpr uint64_t kFirstReadBytes = 65'535;

/// Holds the footer of a small file. Another local read costs less than copying and keeping more that is not needed.
constexpr uint64_t kFirstLocalReadBytes = 8 * kKiB;

/// User metadata that lies this near the footer is read with it.
constexpr uint64_t kMostEagerMetadataBytes = 4 * kMiB;

Extent locate(const fb::Locator* locator, const char* what, uint64_t file_size) {
  if (!locator) fail_corrupt("the postscript does not say where {} is", what);
  if ((locator->compression() && locator->compression()->scheme() != 0) || locator->encryption()) {
    fail(ErrorCode::kUnsupported, "{} is compressed or encrypted", what);
  }
  if (locator->offset() > file_size || locator->length() > file_size - locator->offset()) {
    fail_corrupt("{} should be {} bytes at {}, but the file has only {}", what, locator->length(), locator->offset(),
                 file_size);
  }
  return {locator->offset(), locator->length()};
}

/// The file's last bytes, which hold the postscript if there is a whole one.
Buffer read_tail(const FileBytes& file) {
  const auto last = [&](uint64_t bytes) {
    return file.read(file.size() - std::min(file.size(), bytes), std::min(file.size(), bytes));
  };
  if (file.is_remote()) return last(kFirstReadBytes);
  Buffer tail = last(kFirstLocalReadBytes);
  if (tail.size() < kFirstLocalReadBytes) return tail;
  const auto postscript_bytes = load<uint16_t>(tail.data() + tail.size() - kMagic.size() - sizeof(uint16_t));
  return postscript_bytes + kEndMarkerBytes <= tail.size() ? tail : last(kFirstReadBytes);
}

Buffer find_postscript(const Buffer& tail, uint64_t file_size) {
  if (tail.size() < kEndMarkerBytes + kMagic.size() || !text_of(tail.span()).ends_with(kMagic)) {
    fail_corrupt("its {} bytes do not end with \"{}\", so it is cut short or is no Vortex file", file_size, kMagic);
  }
  const uint64_t marker = tail.size() - kEndMarkerBytes;
  const auto version = load<uint16_t>(tail.data() + marker);
  const auto length = load<uint16_t>(tail.data() + marker + sizeof(version));
  if (version != kFormatVersion) {
    fail(ErrorCode::kUnsupported, "expected version {} of the format, found {}", kFormatVersion, version);
  }
  if (length > marker) {
    fail_corrupt("the postscript should be {} bytes, but only {} precede the end marker", length, marker);
  }
  return tail.slice(marker - length, length);
}

const fb::Footer& specs_of(const Footer& footer) { return *flatbuffers::GetRoot<fb::Footer>(footer.specs.data()); }

std::string_view id_at(const flatbuffers::Vector<flatbuffers::Offset<fb::Spec>>* specs, uint16_t index,
                       const char* kind) {
  if (index >= size_of(specs)) fail_corrupt("found {} number {}, but the footer lists {}", kind, index, size_of(specs));
  return specs->Get(index)->id()->string_view();
}

Scalar parse_bound(const flatbuffers::Vector<uint8_t>* message, const TypePtr& type) {
  if (!message) return {};
  // A bound on text need not be text.
  const Field as = working_form({.type = type->kind == Kind::kUtf8 ? binary_type(true) : with_nullable(type, true)});
  return scalar_at(decode(*parse_scalar(bytes_in(message), as.type), RowRange{0, 1}, as), 0, as);
}

}  // namespace

Footer::Footer(FileBytes bytes) : file(std::move(bytes)) {
  const uint64_t size = file.size();
  tail_ = read_tail(file);
  postscript = find_postscript(tail_, size);
  const auto& stored = verified_root<fb::Postscript>(postscript, "the postscript");
  if (!stored.dtype()) fail(ErrorCode::kUnsupported, "the file was written without its schema");
  const Extent parts[] = {locate(stored.dtype(), "the schema", size), locate(stored.layout(), "the layout", size),
                          stored.statistics() ? locate(stored.statistics(), "the statistics", size) : Extent{size, 0},
                          locate(stored.footer(), "the footer", size)};
  const uint64_t first_part = std::ranges::min(parts, {}, &Extent::offset).offset;
  uint64_t start = first_part;
  for (size_t i = 0; i < size_of(stored.metadata()); ++i) {
    const fb::MetadataEntry& entry = *stored.metadata()->Get(i);
    const Extent extent = locate(entry.segment(), "user metadata", size);
    user_metadata_.emplace_back(entry.key()->str(), extent);
    if (extent.offset + kMostEagerMetadataBytes >= first_part) start = std::min(start, extent.offset);
  }

  // Parts that lie far apart, as only in a damaged file, are read one by one.
  uint64_t wanted_bytes = kMostEagerMetadataBytes + 2 * kFirstReadBytes;
  for (const Extent& part : parts) wanted_bytes += part.length;
  if (size - start > tail_.size() && size - start <= wanted_bytes) tail_ = file.read(start, size - start);
  dtype = read(parts[0]);
  layout = read(parts[1]).aligned(sizeof(uint64_t));
  file_statistics = read(parts[2]);
  specs = read(parts[3]);
  if (!verified_root<fb::Footer>(specs, "the footer").segment_specs()) {
    fail_corrupt("the footer has no list of segments");
  }
}

Buffer Footer::read(Extent extent) const {
  const uint64_t tail_start = file.size() - tail_.size();
  return extent.offset >= tail_start ? tail_.slice(extent.offset - tail_start, extent.length)
                                     : file.read(extent.offset, extent.length);
}

size_t Footer::segment_count() const { return specs_of(*this).segment_specs()->size(); }

Extent Footer::segment(uint32_t id) const {
  if (id >= segment_count()) fail_corrupt("found segment number {}, but the footer lists {}", id, segment_count());
  // The verifier aligns a vector only for its length, and not for its elements.
  const auto spec =
      load<fb::SegmentSpec>(specs_of(*this).segment_specs()->Data() + size_t{id} * sizeof(fb::SegmentSpec));
  if (spec.compression() != 0 || spec.encryption() != 0) {
    fail(ErrorCode::kUnsupported, "segment {} is compressed or encrypted", id);
  }
  if (spec.offset() > file.size() || spec.length() > file.size() - spec.offset()) {
    fail_corrupt("segment {} should be {} bytes at {}, but the file has only {}", id, spec.length(), spec.offset(),
                 file.size());
  }
  return {spec.offset(), spec.length()};
}

std::string_view Footer::array_id(uint16_t index) const {
  return id_at(specs_of(*this).array_specs(), index, "encoding");
}
std::string_view Footer::layout_id(uint16_t index) const {
  return id_at(specs_of(*this).layout_specs(), index, "layout");
}

uint64_t Footer::postscript_offset() const { return file.size() - kEndMarkerBytes - postscript.size(); }

std::optional<Extent> Footer::find_user_metadata(std::string_view key) const {
  for (const auto& [name, extent] : user_metadata_) {
    if (name == key) return extent;
  }
  return std::nullopt;
}

std::optional<Buffer> Footer::user_metadata(std::string_view key) const {
  const std::optional<Extent> extent = find_user_metadata(key);
  return extent ? std::optional(read(*extent)) : std::nullopt;
}

/// A file does not name its writer, but ours always have checksums.
bool Footer::is_written_by_tailrace() const {
  return std::ranges::any_of(user_metadata_,
                             [](const auto& entry) { return entry.first.starts_with("tailrace.checksums."); });
}

Statistics Footer::statistics(size_t index, const TypePtr& type) const {
  if (file_statistics.empty()) return {};
  const Buffer& verified = verified_statistics_.get([&] {
    // An aligned copy lives as long as the file, so it is not charged to the query that first needs it.
    const ResourceScope scope(std::make_shared<Resources>());
    Buffer bytes = file_statistics;
    verified_root<fb::FileStatistics>(bytes, "the statistics", limits::kFields);
    return bytes;
  });
  const auto* fields = flatbuffers::GetRoot<fb::FileStatistics>(verified.data())->fields();
  if (index >= size_of(fields)) return {};
  const fb::ArrayStats& stored = *fields->Get(index);
  Statistics found;
  found.null_count = stored.null_count();
  found.nan_count = stored.nan_count();
  if (!has_order(*type)) return found;
  // For strings, the reference's releases 0.36 and 0.64 could store a maximum that is too low, and 0.36 called bounds
  // exact that it had cut.
  const bool is_reliable = type->shape() != Shape::kBytes || is_written_by_tailrace();
  found.min = parse_bound(stored.min(), type);
  if (!is_reliable) return found;
  found.max = parse_bound(stored.max(), type);
  found.min_is_exact = is_known(found.min) && stored.min_is_exact() == 1;
  found.max_is_exact = is_known(found.max) && stored.max_is_exact() == 1;
  return found;
}

}  // namespace tailrace::vortex
