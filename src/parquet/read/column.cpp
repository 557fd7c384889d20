// Putting a column together from the pages of its leaves.
//
// Each page is a small column of its own, with offsets and validities. For the rows that are asked for, the pieces of
// those pages are joined into the general arrays of lists, structs and dictionaries, which then do the decoding.
#include "parquet/read/column.h"

#include <numeric>

#include "array/dictionary_values.h"
#include "array/plain.h"
#include "encodings/shredding.h"
#include "kernels/gather.h"

namespace tailrace::parquet::read {
namespace {

/// The part of one leaf that is being put together.
struct LeafPart {
  const Chunk* chunk;
  std::vector<Piece> pieces;

  uint64_t slots() const {
    uint64_t count = 0;
    for (const Piece& piece : pieces) count += piece.slots.size();
    return count;
  }

  std::string place() const { return chunk->place(pieces.front().page_number, pieces.back().page_number); }
};

/// Empty if no slot of the node is null. Any leaf within it can tell.
Bitmap joined_validity(const Node& node, const LeafPart& leaf) {
  Bitmap joined;
  uint64_t position = 0;
  for (const Piece& piece : leaf.pieces) {
    const Selection& slots = piece.slots;
    const Buffer& valid = piece.page->levels.validity(node.depth, node.definition);
    if (!valid.empty() && !slots.empty()) {
      if (joined.empty()) joined.resize(leaf.slots(), true);
      if (slots.is_range()) {
        joined.and_with(BitView(valid.data(), slots[0], slots.size()), position);
      } else {
        Bitmap picked = Bitmap::uninitialized(slots.size());
        kernels::gather_bits(valid.data(), slots.base(), slots.offsets(), picked.words());
        joined.and_with(picked.view(), position);
      }
    }
    position += slots.size();
  }
  return joined;
}

ArrayPtr as_validity_array(Bitmap valid) {
  const uint64_t size = valid.size();
  return size == 0 ? nullptr : bool_array(bool_type(), size, valid.finish(), 0);
}

/// Neighbouring pages of codes become one array, so that its rows can be handed on as codes.
ArrayPtr joined_values(const TypePtr& type, const LeafPart& leaf) {
  std::vector<ArrayPtr> parts;
  for (auto piece = leaf.pieces.begin(); piece != leaf.pieces.end();) {
    const auto first = piece;
    const bool holds_codes = first->page->holds_codes;
    std::vector<ArrayPtr> selected;
    do {
      selected.push_back(select(piece->page->values, piece->slots));
      ++piece;
    } while (piece != leaf.pieces.end() && holds_codes && piece->page->holds_codes);
    ArrayPtr part = selected.front();
    if (holds_codes) {
      ArrayPtr codes = concatenate(number_type(NumberType::kU32), std::move(selected));
      // The dictionary's page is inflated whole, so decoding its entries pays far sooner than that of stored arrays.
      constexpr uint64_t kEntriesWorthARow = 16;
      leaf.chunk->dictionary()->pays_for(kEntriesWorthARow * codes->size());
      part = dictionary_array(type, std::move(codes), leaf.chunk->dictionary());
    }
    parts.push_back(
        with_error_place(std::move(part), leaf.chunk->place(first->page_number, std::prev(piece)->page_number)));
  }
  return concatenate(type, std::move(parts));
}

/// The offsets of the lists at `depth`, into their elements end to end.
Vector<uint32_t> joined_offsets(unsigned depth, const LeafPart& leaf) {
  Vector<uint32_t> joined(leaf.slots() + 1);
  uint32_t* last = joined.data();
  *last = 0;
  uint64_t total = 0;
  for (const Piece& piece : leaf.pieces) {
    const std::span<const uint32_t> offsets = piece.page->levels.offsets(depth);
    const Selection& slots = piece.slots;
    if (piece.finishes_row && offsets[0] > 0) {
      if (last == joined.data()) fail_corrupt("{}: a page adds to a list that is not there", leaf.place());
      *last = total += offsets[0];
    }
    if (slots.is_range()) {
      const uint32_t* from = &offsets[slots.bounds().begin];
      const uint32_t shift = total - from[0];
      for (uint64_t i = 1; i <= slots.size(); ++i) last[i] = from[i] + shift;
      total += from[slots.size()] - from[0];
    } else {
      for (uint64_t i = 0; i < slots.size(); ++i) last[i + 1] = total += offsets[slots[i] + 1] - offsets[slots[i]];
    }
    last += slots.size();
  }
  if (total > UINT32_MAX) fail(ErrorCode::kLimit, "{}: a batch's lists have over 2^32 elements", leaf.place());
  return joined;
}

/// The elements of a piece's lists at `depth`.
Selection elements_of(const Piece& piece, unsigned depth) {
  const std::span<const uint32_t> offsets = piece.page->levels.offsets(depth);
  const Selection& slots = piece.slots;
  const uint32_t leading = piece.finishes_row ? offsets[0] : 0;
  if (slots.empty()) return RowRange{0, leading};
  if (slots.is_range() && (leading == 0 || slots[0] == 0)) {
    return RowRange{offsets[slots[0]] - leading, offsets[slots.bounds().end]};
  }
  Vector<uint32_t> elements;
  const auto add = [&](uint32_t begin, uint32_t end) {
    uint32_t* added = elements.extend(end - begin);
    std::iota(added, added + (end - begin), begin);
  };
  add(0, leading);
  for (uint64_t i = 0; i < slots.size(); ++i) add(offsets[slots[i]], offsets[slots[i] + 1]);
  return Selection::from_offsets(0, std::move(elements));
}

/// Parquet stores no elements for a null list, and Arrow has as many as for any other.
ArrayPtr elements_of_fixed_lists(uint32_t size, std::span<const uint32_t> offsets, const Bitmap& valid,
                                 const ArrayPtr& elements, const LeafPart& leaf) {
  const uint64_t lists = offsets.size() - 1;
  const auto is_valid = [&](uint64_t list) { return valid.empty() || valid[list]; };
  for (uint64_t list = 0; list < lists; ++list) {
    const uint32_t found = offsets[list + 1] - offsets[list];
    if (found != (is_valid(list) ? size : 0)) {
      fail_corrupt("{}: a list has {} elements, but the Arrow schema fixes its size at {}", leaf.place(), found, size);
    }
  }
  if (valid.empty()) return elements;
  const TypePtr type = with_nullable(elements->type(), true);
  std::vector<ArrayPtr> runs;
  for (uint64_t begin = 0, end = 0; begin < lists; begin = end) {
    while (end < lists && valid[end] == valid[begin]) ++end;
    runs.push_back(valid[begin] ? select(elements, RowRange{offsets[begin], offsets[end]})
                                : null_array(type, (end - begin) * size));
  }
  return concatenate(type, std::move(runs));
}

ArrayPtr assemble(const Node& node, const TypePtr& type, std::span<LeafPart> leaves);

ArrayPtr assemble_list(const Node& node, const TypePtr& type, std::span<LeafPart> leaves) {
  const uint64_t size = leaves[0].slots();
  Bitmap valid = joined_validity(node, leaves[0]);
  Vector<uint32_t> offsets = joined_offsets(node.depth, leaves[0]);
  for (LeafPart& leaf : leaves) {
    for (Piece& piece : leaf.pieces) piece.slots = elements_of(piece, node.depth);
  }
  const Node& element = node.children[0];
  ArrayPtr elements = assemble(element, element.field.type, leaves);
  if (type->kind == Kind::kFixedList)
    elements = elements_of_fixed_lists(type->fixed_size, offsets, valid, elements, leaves[0]);
  ArrayPtr validity = as_validity_array(std::move(valid));
  if (type->kind == Kind::kFixedList) return fixed_list_array(type, size, std::move(elements), std::move(validity));
  ArrayPtr offsets_array = fixed_array(number_type(NumberType::kU32), size + 1, offsets.finish(), sizeof(uint32_t));
  return list_array(type, std::move(offsets_array), std::move(elements), std::move(validity));
}

/// A variant's `metadata` and `value`, from its stored parts. What was shredded is put back.
std::vector<ArrayPtr> variant_fields(const Node& node, const std::vector<ArrayPtr>& parts, uint64_t size) {
  const auto named = [&](std::string_view name) -> ArrayPtr {
    const auto found = std::ranges::find(node.children, name, [](const Node& part) { return part.field.name; });
    return found == node.children.end() ? nullptr : parts[found - node.children.begin()];
  };
  ArrayPtr metadata = named("metadata");
  ArrayPtr value = named("value");
  if (!value) value = null_array(binary_type(true), size);
  if (ArrayPtr typed = named("typed_value")) {
    value = unshredded_values(metadata, std::move(value), std::move(typed), Shredding::kWrapped);
  }
  return {std::move(metadata), std::move(value)};
}

ArrayPtr assemble_struct(const Node& node, const TypePtr& type, std::span<LeafPart> leaves) {
  const uint64_t size = leaves[0].slots();
  ArrayPtr validity = as_validity_array(joined_validity(node, leaves[0]));
  std::vector<ArrayPtr> fields;
  fields.reserve(node.children.size());
  for (const Node& child : node.children) {
    const std::span<LeafPart> within = leaves.subspan(child.first_leaf - node.first_leaf, child.leaf_count);
    if (within[0].slots() != size) {
      fail_corrupt("{}: it has {} elements where another field of its struct has {}", within[0].place(),
                   within[0].slots(), size);
    }
    fields.push_back(assemble(child, child.field.type, within));
  }
  if (type->kind == Kind::kVariant) fields = variant_fields(node, fields, size);
  return struct_array(type, size, std::move(fields), std::move(validity));
}

/// The array of a node, from the leaves within it, whose pieces are at its depth. It takes those deeper as it goes.
/// The array is null wherever a struct around it is, even if its own type is not nullable.
ArrayPtr assemble(const Node& node, const TypePtr& type, std::span<LeafPart> leaves) {
  if (node.is_leaf()) return joined_values(type, leaves[0]);
  return type->shape() == Shape::kStruct ? assemble_struct(node, type, leaves) : assemble_list(node, type, leaves);
}

class ColumnArray final : public Array {
 public:
  ColumnArray(std::shared_ptr<const ClaimedRows> rows, const Node& node, TypePtr type)
      : Array("Parquet", std::move(type), rows->rows().size()), claimed_(std::move(rows)), node_(node) {}

  Bitmap validity(const Selection& rows) const override {
    if (type()->kind == Kind::kNull) return {rows.size(), false};
    return type()->nullable && !rows.empty() ? joined_validity(node_, part_of(node_.first_leaf, rows)) : Bitmap();
  }

  void append_values(const Selection& rows, Builder& out) const override {
    assembled(rows)->append_values(all_of(rows), out);
  }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    if (!rows.empty()) assembled(rows)->read_fixed(all_of(rows), out);
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    if (rows.empty() || !has_variable_bytes(*type())) return 0;
    return assembled(rows)->variable_bytes(all_of(rows), measure);
  }

  std::optional<Coded> coded(const Selection& rows, const Field& entries) const override {
    if (rows.empty() || !node_.is_leaf()) return std::nullopt;
    std::optional<Coded> found = assembled(rows)->coded(all_of(rows), entries);
    if (found && !type()->nullable) found->validity = {};
    return found;
  }

  Bitmap test(const ValueTest& test, const Selection& rows) const override {
    return rows.empty() ? Bitmap() : assembled(rows)->test(test, all_of(rows));
  }

  ArrayPtr field(size_t index) const override {
    if (type()->kind != Kind::kStruct) return Array::field(index);
    const Node& child = node_.children[index];
    return column_of(claimed_, child, child.field.type);
  }

 private:
  static Selection all_of(const Selection& rows) { return RowRange{0, rows.size()}; }

  LeafPart part_of(uint32_t leaf, const Selection& rows) const {
    const Chunk& chunk = claimed_->group().chunk(leaf);
    return {&chunk, chunk.pieces(rows.plus(claimed_->rows().begin))};
  }

  /// An array of just these rows, of which there is at least one.
  ArrayPtr assembled(const Selection& rows) const {
    std::vector<LeafPart> leaves;
    leaves.reserve(node_.leaf_count);
    for (uint32_t i = 0; i < node_.leaf_count; ++i) leaves.push_back(part_of(node_.first_leaf + i, rows));
    return assemble(node_, type(), leaves);
  }

  std::shared_ptr<const ClaimedRows> claimed_;  // Keeps the file, and so the node, alive.
  const Node& node_;
};

}  // namespace

ArrayPtr column_of(std::shared_ptr<const ClaimedRows> rows, const Node& node, TypePtr type) {
  if (type->kind == Kind::kUnsupported)
    fail(ErrorCode::kUnsupported, "the type {} is not supported", type->description);
  return std::make_shared<ColumnArray>(std::move(rows), node, std::move(type));
}

}  // namespace tailrace::parquet::read
