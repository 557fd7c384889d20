#include "parquet/levels.h"

#include "base/error.h"
#include "kernels/pages.h"

namespace tailrace::parquet {
namespace {

using VisitLeaf = std::function<void(const Entries&, const Column&)>;

/// The position of the level that equals `wanted` after `skipped` others, or `end` if there is none.
uint64_t find_level(const uint8_t* levels, uint64_t begin, uint64_t end, uint8_t wanted, uint64_t skipped) {
  // It lies at least `skipped` further on, so that stretch can be counted at vector speed.
  while (skipped >= 64 && begin < end) {
    const uint64_t stretch = std::min(skipped, end - begin);
    skipped -= kernels::count_equal({levels + begin, stretch}, wanted);
    begin += stretch;
  }
  for (; begin < end; ++begin) {
    if (levels[begin] == wanted && skipped-- == 0) break;
  }
  return begin;
}

/// Calls `visit(entry, slot)` for the entries that reach the current node, and `pass(entry)` for the others.
template <class Visit, class Pass>
void walk(const Entries& entries, Visit&& visit, Pass&& pass) {
  uint64_t slot = 0;
  for (uint64_t entry = 0; entry < entries.count; ++entry) {
    if (entries.definition && entries.definition[entry] != entries.max_definition) {
      pass(entry);
      continue;
    }
    while (entries.present && !entries.present[slot]) ++slot;
    visit(entry, slot++);
  }
}

/// Most lists are short, and for them one store of a fixed size beats a call. It uses the slack of a Vector.
void fill_levels(uint8_t* levels, uint64_t count, uint8_t level) {
  constexpr size_t kShort = 32;
  std::memset(levels, level, kShort);
  if (count > kShort) std::memset(levels, level, count);
}

void descend(const Field& field, const Column& column, const Entries& entries, const VisitLeaf& visit);

/// `start_of(slot)` is where a list's elements start, and where those of the one before end.
template <class StartOf>
void descend_lists(const Field& element, const Column& elements, const Entries& lists, StartOf start_of,
                   const VisitLeaf& visit) {
  Entries inner{.max_repetition = static_cast<uint8_t>(lists.max_repetition + 1),
                .max_definition = static_cast<uint8_t>(lists.max_definition + 1)};
  Vector<uint8_t> repetition(lists.count + elements.size);
  Vector<uint8_t> definition(lists.count + elements.size);
  uint8_t* const repetitions = repetition.data();
  uint8_t* const definitions = definition.data();
  uint64_t count = 0;
  const auto keep = [&](uint64_t entry) {
    repetitions[count] = lists.repetition ? lists.repetition[entry] : 0;
    definitions[count++] = lists.definition ? lists.definition[entry] : 0;
  };
  const auto expand = [&, deeper = inner](uint64_t entry, uint64_t slot) {
    const uint64_t size = start_of(slot + 1) - start_of(slot);
    fill_levels(repetitions + count, size, deeper.max_repetition);
    fill_levels(definitions + count, size, deeper.max_definition - (size == 0));
    repetitions[count] = lists.repetition ? lists.repetition[entry] : 0;
    count += std::max<uint64_t>(size, 1);
  };
  walk(lists, expand, keep);

  // Whatever lies under a null is skipped.
  Bitmap present;
  lists.present.for_each(false, [&](uint64_t slot) {
    if (start_of(slot) == start_of(slot + 1)) return;
    if (present.empty()) present = Bitmap(elements.size, true);
    present.fill(start_of(slot), start_of(slot + 1), false);
  });

  inner.count = count;
  inner.repetition = repetitions;
  inner.definition = definitions;
  inner.present = present.view();
  descend(element, elements, inner, visit);
}

bool has_null_at(BitView present, const Column& column) {
  if (column.null_count == 0 || !present) return column.null_count != 0;
  return both_valid(Bitmap(present), column.valid_bits()).view().count_set() != present.count_set();
}

/// For entries that already tell of the node's own nulls.
void descend_children(const Field& field, const Column& column, const Entries& entries, const VisitLeaf& visit) {
  const Type& type = *field.type;
  if (type.kind == Kind::kVariant) {
    for (const Column& part : column.children) {
      if (has_null_at(entries.present, part)) fail(ErrorCode::kUnsupported, "a variant that is not null has no value");
      visit(entries, part);
    }
  } else if (type.shape() == Shape::kStruct) {
    for (size_t i = 0; i < type.fields.size(); ++i) descend(type.fields[i], column.children[i], entries, visit);
  } else if (type.shape() == Shape::kList) {
    const auto start_of = [offsets = column.offsets.as<uint64_t>().data()](uint64_t slot) { return offsets[slot]; };
    descend_lists(type.element(), column.children[0], entries, start_of, visit);
  } else if (type.kind == Kind::kFixedList) {
    const auto start_of = [size = type.fixed_size](uint64_t slot) { return slot * size; };
    descend_lists(type.element(), column.children[0], entries, start_of, visit);
  } else {
    visit(entries, column);
  }
}

void descend(const Field& field, const Column& column, const Entries& entries, const VisitLeaf& visit) {
  if (!field.type->nullable) return descend_children(field, column, entries, visit);

  // Every entry that reaches this node goes a level deeper, and then its nulls step back.
  const uint8_t reached = entries.max_definition;
  Vector<uint8_t> definition(entries.count);
  uint8_t* const levels = definition.data();
  if (const uint8_t* outer = entries.definition) {
    for (uint64_t i = 0, count = entries.count; i < count; ++i) levels[i] = outer[i] + (outer[i] == reached);
  } else {
    std::fill_n(levels, entries.count, 1);
  }

  Entries inner = entries;
  inner.max_definition = reached + 1;
  inner.definition = levels;
  if (column.null_count == 0) return descend_children(field, column, inner, visit);

  Bitmap valid = column.validity.empty() ? Bitmap(column.size, false) : Bitmap(column.valid_bits());
  if (entries.max_repetition == 0) {  // Outside lists, each slot is one entry.
    valid.view().for_each(false, [&](uint64_t slot) { levels[slot] = std::min(levels[slot], reached); });
  } else {
    walk(entries, [&](uint64_t entry, uint64_t slot) { levels[entry] -= !valid[slot]; }, [](uint64_t) {});
  }
  valid = both_valid(std::move(valid), entries.present);
  inner.present = valid.view();
  descend_children(field, column, inner, visit);
}

}  // namespace

uint64_t Entries::rows_in(uint64_t begin, uint64_t end) const {
  return repetition ? kernels::count_equal({repetition + begin, end - begin}, 0) : end - begin;
}

uint64_t Entries::values_in(uint64_t begin, uint64_t end) const {
  return definition ? kernels::count_equal({definition + begin, end - begin}, max_definition) : end - begin;
}

uint64_t Entries::end_of_rows(uint64_t begin, uint64_t rows) const {
  return repetition ? find_level(repetition, begin, count, 0, rows) : std::min(count, begin + rows);
}

uint64_t Entries::entry_of_value(uint64_t begin, uint64_t skipped) const {
  return definition ? find_level(definition, begin, count, max_definition, skipped) : begin + skipped;
}

uint64_t Entries::row_start(uint64_t entry) const {
  while (repetition && repetition[entry] != 0) --entry;
  return entry;
}

void for_each_leaf(const Field& field, const Column& column, const VisitLeaf& visit) {
  descend(field, column, {.count = column.size}, visit);
}

}  // namespace tailrace::parquet
