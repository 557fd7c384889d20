#include "vortex/kept_segment.h"

#include "array/builder.h"
#include "array/gathering.h"
#include "kernels/integers.h"

namespace tailrace::vortex {
namespace {

/// Up to this size, a segment is kept however many of its rows are wanted. So are most dictionaries and zone maps.
constexpr uint64_t kSmallSegmentBytes = 64 * kKiB;

/// About what the array of one encoding takes. FSST's takes 2 KiB more for its symbols, and most others far less.
constexpr uint64_t kParsedNodeBytes = 768;

uint64_t count_nodes(const StoredNode& node) {
  uint64_t count = 1;
  for (const StoredNode& child : node.children) count += count_nodes(child);
  return count;
}

template <class Predicate>
bool any_form(const Field& field, const Predicate& holds) {
  const auto within = [&](const Field& child) { return any_form(child, holds); };
  return holds(field.form) || std::ranges::any_of(field.type->fields, within);
}

/// Appends a column in gathering_form() so that `out` shares none of its buffers.
void append_copy(Column column, const Field& form, Builder& out) {
  Vector<uint32_t> positions(column.size);
  kernels::fill_sequence(positions.data(), positions.size(), sizeof(uint32_t), 0, 1);
  if (any_form(out.field(), [](const Form& part) { return part.bytes == BytesLayout::kViews; })) {
    column = gather_rows(column, positions, form);  // Views would refer to the bytes where they are.
  }
  out.append_gathered(column, positions);
}

class KeptArray final : public Array {
 public:
  /// `unkept` is the field at `path` within the segment.
  KeptArray(std::shared_ptr<const SegmentArray> segment, std::shared_ptr<LookupCache> cache, ArrayPtr unkept,
            ColumnPath path)
      : Array("vortex.flat", unkept->type(), unkept->size()),
        segment_(std::move(segment)),
        cache_(std::move(cache)),
        unkept_(std::move(unkept)),
        path_(std::move(path)) {}

  Bitmap validity(const Selection& rows) const override {
    // Validity is small, and a dictionary asks for that of all its entries however few of them it will read.
    if (segment_->is_open()) return unkept_->validity(rows);
    return ask(rows, [&](const Array& array, const Visit& visit) { return for_query(array.validity(rows), visit); });
  }

  void append_values(const Selection& rows, Builder& out) const override {
    if (bypasses_cache(rows) || any_form(out.field(), [](const Form& part) { return part.ordered; })) {
      return unkept_->append_values(rows, out);
    }
    if (type()->shape() == Shape::kFixed && type()->kind != Kind::kDecimal) return Array::append_values(rows, out);
    const Field form = gathering_form(out.field());
    const BitView valid = out.pending_validity(rows.size());
    ask(rows, [&](const Array& array, const Visit& visit) {
      const std::unique_ptr<Builder> decoded = Builder::make(form, rows.size());
      decoded->mark_nulls(valid);
      array.append_values(rows, *decoded);
      Column column = decoded->finish();
      const ResourceScope scope(visit.query_resources());
      append_copy(std::move(column), form, out);
    });
  }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    if (bypasses_cache(rows)) return unkept_->read_fixed(rows, out);
    ask(rows, [&](const Array& array, const Visit&) { array.read_fixed(rows, out); });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    if (bypasses_cache(rows)) return unkept_->variable_bytes(rows, measure);
    return ask(rows, [&](const Array& array, const Visit&) { return array.variable_bytes(rows, measure); });
  }

  /// A dictionary is shared with whoever asks for it, so none is given from the cache.
  std::optional<Coded> coded(const Selection& rows, const Field& entries) const override {
    return entries.form.ordered || bypasses_cache(rows) ? unkept_->coded(rows, entries) : std::nullopt;
  }

  Bitmap test(const ValueTest& test, const Selection& rows) const override {
    if (bypasses_cache(rows)) return unkept_->test(test, rows);
    return ask(rows, [&](const Array& array, const Visit& visit) { return for_query(array.test(test, rows), visit); });
  }

  ArrayPtr field(size_t index) const override {
    ColumnPath path = path_;
    path.push_back(index);
    return std::make_shared<KeptArray>(segment_, cache_, unkept_->field(index), std::move(path));
  }

 private:
  using Visit = LookupCache::Visit;

  static Bitmap for_query(const Bitmap& bits, const Visit& visit) {
    if (bits.empty()) return {};
    const ResourceScope scope(visit.query_resources());
    return Bitmap(bits.view());
  }

  /// Reading most of a large segment is a scan's work. It would gain little from the cache, and push much out of it.
  /// A remote file's requests cost enough to make up for that.
  bool is_for_a_scan(const Selection& rows) const {
    return rows.size() > size() / 4 && segment_->layout().extent().length > kSmallSegmentBytes &&
           !segment_->file().footer().file.is_remote();
  }

  bool bypasses_cache(const Selection& rows) const { return segment_->is_open() || is_for_a_scan(rows); }

  /// Returns `question(the kept array, the visit)`.
  template <class Question>
  std::invoke_result_t<Question, const Array&, const Visit&> ask(const Selection& rows,
                                                                 const Question& question) const {
    const File& file = segment_->file();
    const Layout& flat = segment_->layout();
    const Visit visit(slot_.get([&] { return LookupCache::Slot(cache_, key_of_array(file, flat)); }));
    // A range of rows reads ranges of pages, so only scattered rows can make it cheaper to read them all.
    const bool whole = !is_for_a_scan(rows) && segment_->is_worth_reading_whole(rows.is_range() ? 1 : rows.size());
    const auto answer = [&] {
      const auto& parsed = visit.part<ParsedSegment>([&] {
        StoredBytes bytes = open_kept_segment(file, flat.segment(), whole, visit);
        const StoredNode tree = parse_segment(file.footer(), flat, bytes);
        ParsedSegment made(tree, flat, std::move(bytes));
        visit.add_heap_bytes(count_nodes(tree) * kParsedNodeBytes);
        return made;
      });
      if (whole) parsed.read_whole();
      if (path_.empty()) return question(*parsed.array, visit);
      ArrayPtr array = parsed.array;
      for (const uint32_t index : path_) array = array->field(index);
      return question(*array, visit);
    };
    return at_place([&] { return segment_->place(); }, answer);
  }

  std::shared_ptr<const SegmentArray> segment_;
  std::shared_ptr<LookupCache> cache_;
  ArrayPtr unkept_;
  ColumnPath path_;
  Lazy<LookupCache::Slot> slot_;
};

}  // namespace

LookupCache::Key key_of_array(const File& file, const Layout& flat) {
  // Layouts of different types may share a segment, so its number would not do.
  return {file.id(), reinterpret_cast<uintptr_t>(&flat)};
}

StoredBytes open_kept_segment(const File& file, uint32_t id, bool whole, const LookupCache::Visit& visit) {
  if (!file.footer().file.is_remote()) return file.open_segment(id, whole ? Reading::kWhole : Reading::kKeptPages);
  // The bytes may be part of a larger request, which the query has made and may want to stop.
  const Buffer fetched = [&] {
    const ResourceScope scope(visit.query_resources());
    return file.open_segment(id, Reading::kWhole).all();
  }();
  return StoredBytes::transient(Buffer::copy_of(fetched.span()));
}

ArrayPtr kept_array(std::shared_ptr<const SegmentArray> segment, std::shared_ptr<LookupCache> cache) {
  ArrayPtr unkept = segment;
  return std::make_shared<KeptArray>(std::move(segment), std::move(cache), std::move(unkept), ColumnPath());
}

}  // namespace tailrace::vortex
