#include "vortex/write/leaf_writer.h"

#include "array/summarize.h"
#include "vortex/layout_fields.h"
#include "vortex/write/bloom_filters.h"
#include "vortex/write/declared_dictionary.h"
#include "vortex/write/merged_dictionary.h"

namespace tailrace::vortex {
namespace {

LayoutNode dict_layout(LayoutNode entries, LayoutNode codes, CodeForm form) {
  const uint64_t rows = codes.rows;
  ProtoWriter metadata;
  metadata.integer(kDictLayoutCodeType, static_cast<uint64_t>(form.type));
  metadata.present_integer(kDictLayoutNullableCodes, form.nullable);
  return pair_layout("vortex.dict", rows, metadata.finish(), std::move(entries), std::move(codes));
}

std::unique_ptr<OpenDictionary> open_dictionary(const Leaf& leaf, const CodedGroup& first) {
  if (leaf.keeps_entries) return std::make_unique<DeclaredDictionary>(leaf, first);
  return std::make_unique<MergedDictionary>(leaf, first);
}

}  // namespace

LeafWriter::LeafWriter(Leaf leaf, Schemes schemes, Edition edition, std::optional<size_t> most_zones)
    : leaf_(std::move(leaf)), schemes_(schemes) {
  if (most_zones) zone_map_.emplace(leaf_.field, edition, *most_zones);
}

LeafWork LeafWriter::compress(const Array& array, uint64_t first_row) const {
  LeafWork work{compress_group(leaf_, array, first_row, schemes_), {first_row, first_row + array.size()}};
  if (leaf_.bloom_type) work.bloom_filters = build_bloom_filters(array, leaf_.bloom_type);
  return work;
}

void LeafWriter::assign_dictionary(LeafWork& work, bool may_grow) {
  const std::optional<CodedGroup>& coded = work.group.coded;
  if (dictionary_) {
    if (coded) work.recoding = dictionary_->try_join(*coded, may_grow);
    if (work.recoding) return;
    work.closed = dictionary_->close();
    dictionary_.reset();
  }
  if (!coded) return;
  dictionary_ = open_dictionary(leaf_, *coded);
  work.recoding = dictionary_->try_join(*coded, may_grow);
}

void LeafWriter::compress_dictionary(LeafWork& work) const {
  if (work.closed) work.closed_entries = compress_entries(leaf_, *work.closed, schemes_);
  if (work.recoding) work.group.chunks = compress_codes(*work.group.coded, *work.recoding, schemes_);
  work.group.coded.reset();
}

void LeafWriter::write(const LeafWork& work, ContainerWriter& file) {
  if (work.closed) {
    LayoutNode entries = file.write_segment(work.closed_entries->array, work.closed_entries->rows);
    chunks_.push_back(dict_layout(std::move(entries), chunked_layout(std::exchange(codes_, {})), work.closed->form));
  }
  for (const CompressedChunk& chunk : work.group.chunks) {
    (work.recoding ? codes_ : chunks_).push_back(file.write_segment(chunk.array, chunk.rows));
  }
  for (const Zone& part : work.group.zones) {
    merge_summary(total_, part.statistics);
    if (zone_map_) zone_map_->add(part, file);
  }
  if (!work.bloom_filters.empty())
    bloom_groups_.push_back({work.rows, file.write_raw_segment(work.bloom_filters.span())});
}

LayoutNode LeafWriter::finish(ContainerWriter& file) {
  LayoutNode data = chunked_layout(std::move(chunks_));
  if (!zone_map_) return data;
  return zone_map_->finish(std::move(data), file);
}

}  // namespace tailrace::vortex
