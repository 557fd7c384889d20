#include "vortex/layout.h"

#include "codecs/flatbuffers.h"
#include "codecs/protobuf.h"
#include "vortex/format_generated.h"
#include "vortex/layout_fields.h"
#include "vortex/zone_map.h"

namespace tailrace::vortex {
namespace {

LayoutKind kind_of(std::string_view id) {
  constexpr std::pair<std::string_view, LayoutKind> kKinds[] = {
      {"vortex.flat", LayoutKind::kFlat},     {"vortex.chunked", LayoutKind::kChunked},
      {"vortex.struct", LayoutKind::kStruct}, {"vortex.dict", LayoutKind::kDict},
      {"vortex.zoned", LayoutKind::kZoned},   {"vortex.stats", LayoutKind::kZoned},
      {"vortex.list", LayoutKind::kList},     {"vortex.indexed", LayoutKind::kIndexed}};
  for (const auto& [name, kind] : kKinds) {
    if (id == name) return kind;
  }
  fail(ErrorCode::kUnsupported, "the layout {} is unknown", id);
}

void check_cascade(const fb::Layout& codes, unsigned depth) {
  if (depth > limits::kCascadeDepth) {
    fail(ErrorCode::kLimit, "the layouts of a dictionary's codes nest over {} deep", limits::kCascadeDepth);
  }
  for (size_t i = 0; i < size_of(codes.children()); ++i) check_cascade(*codes.children()->Get(i), depth + 1);
}

}  // namespace

std::unique_ptr<const Layout> Layout::root(const Footer& footer, TypePtr type) {
  Buffer bytes = footer.layout;  // Already aligned, so the tree stays in the footer's bytes.
  return std::make_unique<Layout>(footer, verified_root<fb::Layout>(bytes, "the layout"), std::move(type));
}

Layout::Layout(const Footer& footer, const fb::Layout& stored, TypePtr type)
    : footer_(footer),
      stored_(stored),
      type_(std::move(type)),
      id_(footer.layout_id(stored.encoding())),
      kind_(kind_of(id_)),
      rows_(stored.row_count()),
      children_(size_of(stored.children())) {
  if (rows_ > limits::kRows) fail(ErrorCode::kLimit, "a layout has {} rows, which is over 2^48", rows_);
  at_place([&] { return format("the layout {}", id_); }, [&] { check_shape(); });
}

void Layout::check_shape() {
  switch (kind_) {
    case LayoutKind::kFlat:
      expect_children(0);
      if (size_of(stored_.segments()) != 1) fail_corrupt("expected one segment, found {}", size_of(stored_.segments()));
      segment_ = stored_.segments()->Get(0);
      extent_ = footer_.segment(segment_);
      return;
    case LayoutKind::kChunked: {
      uint64_t end = 0;
      chunk_ends_.reserve(children_.size());
      for (size_t i = 0; i < children_.size(); ++i) chunk_ends_.push_back(end = saturating_add(end, stored_rows_of(i)));
      if (end != rows_) fail_corrupt("its chunks have {} rows, expected {}", end, rows_);
      return;
    }
    case LayoutKind::kStruct:
      if (type_->shape() != Shape::kStruct) fail_corrupt("expected a struct type, found {}", type_->to_string());
      // Release 0.36 wrote nullable structs without their validity.
      if (children_.size() != type_->fields.size()) expect_children(type_->fields.size() + type_->nullable);
      return;
    case LayoutKind::kList:
      if (type_->kind != Kind::kList) fail_corrupt("expected a list type, found {}", type_->to_string());
      return expect_children(2 + type_->nullable);
    case LayoutKind::kDict:
    case LayoutKind::kZoned: return expect_children(2);
    case LayoutKind::kIndexed: return expect_children(std::max<size_t>(1, children_.size()));
  }
}

void Layout::expect_children(size_t count) const {
  if (children_.size() != count) fail_corrupt("expected {} children, found {}", count, children_.size());
}

uint64_t Layout::stored_rows_of(size_t child) const { return stored_.children()->Get(child)->row_count(); }
ByteSpan Layout::metadata() const { return bytes_in(stored_.metadata()); }

size_t Layout::child_count() const {
  if (kind_ != LayoutKind::kZoned) return kind_ == LayoutKind::kIndexed ? 1 : children_.size();
  const std::optional<ZoneTable> table = ZoneTable::describe(*this);
  return table && stored_rows_of(1) == ceil_div(rows_, table->zone_rows()) ? 2 : 1;
}

const Layout* Layout::validity() const {
  if (kind_ == LayoutKind::kList) return type_->nullable ? &child(2) : nullptr;
  return children_.size() > type_->fields.size() ? &child(0) : nullptr;
}

const Layout& Layout::child(size_t index) const {
  return *children_[index].get([&] { return make_child(index); });
}

TypePtr Layout::integer_type(uint64_t field, bool nullable) const {
  const uint64_t number = ProtoReader(metadata()).integer(field);
  if (number > static_cast<uint64_t>(NumberType::kI64)) {
    fail_corrupt("the layout {}: {} is no integer type", id_, number);
  }
  return number_type(static_cast<NumberType>(number), nullable);
}

std::unique_ptr<const Layout> Layout::make_child(size_t index) const {
  TypePtr type = type_;
  std::optional<uint64_t> rows = rows_;
  bool declares_dictionary = declares_dictionary_;
  if (kind_ == LayoutKind::kChunked || (kind_ == LayoutKind::kDict && index == 0)) {
    rows.reset();
  } else if (kind_ == LayoutKind::kStruct) {
    const size_t first_field = children_.size() - type_->fields.size();
    type = index < first_field ? bool_type() : type_->fields[index - first_field].type;
    declares_dictionary = index >= first_field && type_->fields[index - first_field].form.dictionary;
  } else if (kind_ == LayoutKind::kDict) {
    check_cascade(*stored_.children()->Get(index), 1);
    // Before release 0.55, the codes were as nullable as the column.
    const std::optional<uint64_t> nullable = ProtoReader(metadata()).optional_integer(kDictLayoutNullableCodes);
    type = integer_type(kDictLayoutCodeType, nullable ? *nullable != 0 : type_->nullable);
  } else if (kind_ == LayoutKind::kZoned && index == 1) {
    type = ZoneTable::describe(*this).value().type();
    rows.reset();
  } else if (kind_ == LayoutKind::kList && index == 0) {
    type = type_->element().type;
    rows.reset();
  } else if (kind_ == LayoutKind::kList && index == 1) {
    type = integer_type(kListLayoutOffsetType, false);
    rows = rows_ + 1;
  } else if (kind_ == LayoutKind::kList) {
    type = bool_type();  // The validity.
  }
  if (rows && stored_rows_of(index) != *rows) {
    fail_corrupt("the layout {}: child {} has {} rows, expected {}", id_, index, stored_rows_of(index), *rows);
  }
  auto child = std::make_unique<Layout>(footer_, *stored_.children()->Get(index), std::move(type));
  child->declares_dictionary_ = declares_dictionary;
  return child;
}

}  // namespace tailrace::vortex
