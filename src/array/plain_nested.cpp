// The plain arrays of lists and structs.
#include "array/builder.h"
#include "array/offsets.h"
#include "array/operators.h"
#include "array/plain.h"
#include "array/validity.h"
#include "base/lazy.h"
#include "base/limits.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

/// Where each of some lists starts among the elements, and its size.
struct Extents {
  Vector<uint64_t> starts;
  Vector<uint32_t> sizes;
};

/// Calls `visit(rows)` with the elements of the lists, in order, in as few selections as is worth it.
/// The lists that are not empty ascend and do not overlap.
template <class Visit>
void for_each_element_selection(const Extents& lists, const Visit& visit) {
  // From this length on, a run of elements costs less as a range of its own than as part of a list of rows.
  constexpr uint64_t kLongRun = 512;
  uint64_t base = 0;
  Vector<uint32_t> short_runs;
  const auto flush = [&] {
    if (!short_runs.empty()) visit(Selection::from_offsets(base, std::exchange(short_runs, {})));
  };
  for (size_t i = 0; i < lists.sizes.size();) {
    RowRange run{lists.starts[i], lists.starts[i]};
    for (; i < lists.sizes.size() && (lists.sizes[i] == 0 || lists.starts[i] == run.end); ++i) {
      run.end += lists.sizes[i];
    }
    if (run.empty()) continue;
    if (run.size() >= kLongRun || run.end - base > Selection::kMaxSpan) flush();
    if (run.size() >= kLongRun) {
      visit(run);
      continue;
    }
    if (short_runs.empty()) base = run.begin;
    uint32_t* offsets = short_runs.extend(run.size());
    for (uint64_t k = 0; k < run.size(); ++k) offsets[k] = run.begin - base + k;
  }
  flush();
}

bool ascend(const Extents& lists) {
  uint64_t end = 0;
  for (size_t i = 0; i < lists.sizes.size(); ++i) {
    if (lists.sizes[i] == 0) continue;
    if (lists.starts[i] < end) return false;
    end = lists.starts[i] + lists.sizes[i];
  }
  return true;
}

/// What lists with offsets and list views share: all but where their rows lie.
class ListsArray : public Array {
 public:
  ListsArray(const char* encoding, TypePtr type, uint64_t size, ArrayPtr elements, ArrayPtr validity)
      : Array(encoding, std::move(type), size), elements_(std::move(elements)), validity_(std::move(validity)) {}

  Bitmap validity(const Selection& rows) const final { return read_validity(validity_, rows); }

  void append_values(const Selection& rows, Builder& out) const override {
    const Extents lists = extents(rows, both_valid(validity(rows), out.pending_validity(rows.size())).view());
    Builder& element_builder = out.as<ListBuilder>().append_sizes(lists.sizes);
    for_each_part(lists,
                  [&](const Array& elements, const Selection& part) { elements.append_to(part, element_builder); });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    const Extents lists = extents(rows, validity(rows).view());
    const Type& element_type = *elements_->type();
    uint64_t bytes = saturating_multiply(kernels::sum(lists.sizes), fixed_bytes_per_row(element_type));
    // Beyond the limit of a value, the caller takes fewer rows or gives up, so the elements need not be looked at.
    if (!has_variable_bytes(element_type) || bytes > limits::kValueBytes) return bytes;
    for_each_part(lists, [&](const Array& elements, const Selection& part) {
      bytes = saturating_add(bytes, elements.variable_bytes(part, measure));
    });
    return bytes;
  }

 protected:
  /// Checked to lie inside the elements. Null rows are empty.
  virtual Extents extents(const Selection& rows, BitView valid) const = 0;

  const Array& elements() const { return *elements_; }

 private:
  /// Calls `visit(array, rows)` with all the lists' elements, in order.
  template <class Visit>
  void for_each_part(const Extents& lists, const Visit& visit) const {
    if (ascend(lists)) {
      return for_each_element_selection(lists, [&](const Selection& part) { visit(*elements_, part); });
    }
    // Views that overlap or go back make a dictionary of the elements.
    constexpr uint64_t kPartElements = 65'536;
    const auto& shared = shared_elements_.get([&] { return dictionary_values(elements_); });
    Vector<uint64_t> indices;
    const auto flush = [&] {
      const uint64_t count = indices.size();
      const ArrayPtr codes = fixed_array(number_type(NumberType::kU64), count, indices.finish(), sizeof(uint64_t));
      visit(*dictionary_array(elements_->type(), codes, shared), RowRange{0, count});
    };
    for (size_t i = 0; i < lists.sizes.size(); ++i) {
      for (uint64_t k = 0; k < lists.sizes[i]; ++k) {
        if (indices.size() == kPartElements) flush();
        indices.push_back(lists.starts[i] + k);
      }
    }
    flush();
  }

  ArrayPtr elements_;
  ArrayPtr validity_;
  Lazy<std::shared_ptr<const DictionaryValues>> shared_elements_;
};

class OffsetListsArray final : public ListsArray {
 public:
  OffsetListsArray(TypePtr type, const ArrayPtr& offsets, const ArrayPtr& elements, ArrayPtr validity)
      : ListsArray("list", std::move(type), offsets->size() - 1, elements, std::move(validity)),
        offsets_(*this, offsets, elements->size()) {}

  /// The elements of a range of rows are one range too, unless a null row has some.
  void append_values(const Selection& rows, Builder& out) const override {
    if (!rows.is_range()) return ListsArray::append_values(rows, out);
    Vector<uint32_t> sizes(rows.size());
    offsets_.for_each_block(
        rows, [&](const Offsets::Block& block) { std::ranges::copy(block.size_span(), &sizes[block.position]); });
    clear_null_rows(both_valid(validity(rows), out.pending_validity(rows.size())).view(), sizes.data());
    const RowRange span = offsets_.span(rows.bounds());
    if (kernels::sum(sizes) != span.size()) return ListsArray::append_values(rows, out);
    elements().append_to(span, out.as<ListBuilder>().append_sizes(sizes));
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    if (!rows.is_range() || measure == Measure::kExact) return ListsArray::variable_bytes(rows, measure);
    const RowRange span = offsets_.span(rows.bounds());
    const uint64_t fixed = saturating_multiply(span.size(), fixed_bytes_per_row(*elements().type()));
    return fixed > limits::kValueBytes ? fixed : decoded_bytes(elements(), span, measure);
  }

 private:
  Extents extents(const Selection& rows, BitView valid) const override {
    Extents lists{Vector<uint64_t>(rows.size()), Vector<uint32_t>(rows.size())};
    offsets_.for_each_block(rows, [&](const Offsets::Block& block) {
      uint64_t* starts = &lists.starts[block.position];
      kernels::resize_integers(block.starts, sizeof(uint32_t), false, block.count, starts, sizeof(uint64_t));
      kernels::add_constant(starts, block.count, sizeof(uint64_t), block.span.begin);
      std::ranges::copy(block.size_span(), &lists.sizes[block.position]);
    });
    clear_null_rows(valid, lists.sizes.data());
    return lists;
  }

  Offsets offsets_;
};

class ListViewsArray final : public ListsArray {
 public:
  ListViewsArray(TypePtr type, const ArrayPtr& offsets, ArrayPtr sizes, ArrayPtr elements, ArrayPtr validity)
      : ListsArray("list views", std::move(type), offsets->size(), std::move(elements), std::move(validity)),
        offsets_(offsets),
        sizes_(std::move(sizes)) {
    if (sizes_->size() != size()) reject("found {} sizes for {} offsets", sizes_->size(), size());
  }

 private:
  Extents extents(const Selection& rows, BitView valid) const override {
    Extents lists{Vector<uint64_t>(rows.size()), Vector<uint32_t>(rows.size())};
    read_indices(*offsets_, rows, lists.starts.data());
    read_indices(*sizes_, rows, lists.sizes.data());
    clear_null_rows(valid, lists.sizes.data());
    for (uint64_t i = 0; i < rows.size(); ++i) {
      const uint32_t size = lists.sizes[i];
      if (size == 0 || (size != UINT32_MAX && saturating_add(lists.starts[i], size) <= elements().size())) continue;
      reject("row {} is {} elements from {} on, but there are {}", rows[i], size, lists.starts[i], elements().size());
    }
    return lists;
  }

  ArrayPtr offsets_;
  ArrayPtr sizes_;
};

class FixedListsArray final : public Array {
 public:
  FixedListsArray(TypePtr type, uint64_t size, ArrayPtr elements, ArrayPtr validity)
      : Array("fixed-size list", std::move(type), size),
        elements_(std::move(elements)),
        validity_(std::move(validity)) {
    if (elements_->size() < saturating_multiply(size, list_size())) {
      reject("{} elements cannot fill {} lists of {}", elements_->size(), size, list_size());
    }
  }

  Bitmap validity(const Selection& rows) const override { return read_validity(validity_, rows); }

  void append_values(const Selection& rows, Builder& out) const override {
    auto& builder = out.as<ChildrenBuilder>();
    builder.begin_rows(rows.size());
    for_each_part(rows, [&](const Selection& part) { elements_->append_to(part, builder.child(0)); });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    // As with other lists, there is no need to look further beyond the limit of a value.
    if (saturating_multiply(rows.size(), fixed_bytes_per_row(*type())) > limits::kValueBytes) return 0;
    const Bitmap valid = measure == Measure::kExact ? validity(rows) : Bitmap();
    uint64_t bytes = 0;
    for_each_part(valid.empty() ? rows : rows.filter(valid.view()), [&](const Selection& part) {
      bytes = saturating_add(bytes, elements_->variable_bytes(part, measure));
    });
    return bytes;
  }

 private:
  uint32_t list_size() const { return type()->fixed_size; }

  template <class Visit>
  void for_each_part(const Selection& rows, const Visit& visit) const {
    if (rows.empty() || list_size() == 0) return;
    if (rows.is_range()) return visit(RowRange{rows[0] * list_size(), rows.bounds().end * list_size()});
    Extents lists{Vector<uint64_t>(rows.size()), Vector<uint32_t>(rows.size(), list_size())};
    for (uint64_t i = 0; i < rows.size(); ++i) lists.starts[i] = rows[i] * list_size();
    for_each_element_selection(lists, visit);
  }

  ArrayPtr elements_;
  ArrayPtr validity_;
};

class StructArray final : public Array {
 public:
  StructArray(TypePtr type, uint64_t size, std::vector<ArrayPtr> fields, ArrayPtr validity)
      : Array("struct", std::move(type), size), fields_(std::move(fields)), validity_(std::move(validity)) {
    for (const ArrayPtr& field : fields_) {
      if (field->size() < size) reject("a field has {} rows, expected {}", field->size(), size);
    }
  }

  Bitmap validity(const Selection& rows) const override { return read_validity(validity_, rows); }

  void append_values(const Selection& rows, Builder& out) const override {
    auto& builder = out.as<ChildrenBuilder>();
    builder.begin_rows(rows.size());
    for (size_t i = 0; i < fields_.size(); ++i) {
      at_place([&] { return format("field \"{}\"", type()->fields[i].name); },
               [&] { fields_[i]->append_to(rows, builder.child(i)); });
    }
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    const Bitmap valid = measure == Measure::kExact ? validity(rows) : Bitmap();
    const Selection counted = valid.empty() ? rows : rows.filter(valid.view());
    uint64_t bytes = 0;
    for (const ArrayPtr& field : fields_) {
      if (counted.empty() || !has_variable_bytes(*field->type())) continue;
      bytes = saturating_add(bytes, field->variable_bytes(counted, measure));
    }
    return bytes;
  }

  ArrayPtr field(size_t index) const override { return select(fields_[index], all_rows()); }

 private:
  std::vector<ArrayPtr> fields_;
  ArrayPtr validity_;
};

}  // namespace

ArrayPtr list_array(TypePtr type, ArrayPtr offsets, ArrayPtr elements, ArrayPtr validity) {
  if (offsets->size() == 0) fail_corrupt("lists need at least one offset");
  return std::make_shared<OffsetListsArray>(std::move(type), offsets, elements, std::move(validity));
}

ArrayPtr list_view_array(TypePtr type, ArrayPtr offsets, ArrayPtr sizes, ArrayPtr elements, ArrayPtr validity) {
  return std::make_shared<ListViewsArray>(std::move(type), offsets, std::move(sizes), std::move(elements),
                                          std::move(validity));
}

ArrayPtr fixed_list_array(TypePtr type, uint64_t size, ArrayPtr elements, ArrayPtr validity) {
  return std::make_shared<FixedListsArray>(std::move(type), size, std::move(elements), std::move(validity));
}

ArrayPtr struct_array(TypePtr type, uint64_t size, std::vector<ArrayPtr> fields, ArrayPtr validity) {
  return std::make_shared<StructArray>(std::move(type), size, std::move(fields), std::move(validity));
}

}  // namespace tailrace
