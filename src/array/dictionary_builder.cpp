#include "array/dictionary_builder.h"

#include <array>
#include <atomic>

#include "array/dictionary_merger.h"
#include "array/plain.h"

namespace tailrace {
namespace {

/// Whether the entries are distinct and not null. The answer is remembered, since a dictionary serves many batches.
bool is_proper(const Dictionary& dictionary, const Field& entries) {
  static std::array<std::atomic<uint64_t>, 1024> answers;  // Each is (id + 1) * 2 + answer, at its id's slot.
  const Column& values = dictionary.values;
  if (values.null_count != 0) return false;
  std::atomic<uint64_t>& slot = answers[dictionary.id % answers.size()];
  if (const uint64_t known = slot.load(std::memory_order_relaxed); known / 2 == dictionary.id + 1) return known % 2;
  DictionaryMerger merger(working_form(entries));
  Vector<uint32_t> codes(values.size);
  merger.add(*column_array(values, entries), RowRange{0, values.size}, {}, codes.data());
  const bool distinct = merger.size() == values.size;
  slot.store((dictionary.id + 1) * 2 + distinct, std::memory_order_relaxed);
  return distinct;
}

class DictionaryBuilder final : public Builder {
 public:
  DictionaryBuilder(const Field& field, uint64_t expected_rows)
      : Builder(field, expected_rows), entries_(entries_field(field)), wanted_entries_(entries_) {
    wanted_entries_.form.ordered = field.form.ordered;
  }

  void append_values_of(const Array& array, const Selection& rows) override {
    for (uint64_t done = 0; done < rows.size();) {
      const Selection chunk = rows.within({rows[done], array.chunk_end(rows[done])});
      append_chunk(array, chunk);
      done += chunk.size();
    }
  }

  void append_placeholders(uint64_t count) override {
    std::fill_n(extend(count), count, 0);
    advance(count);
  }

  void append_gathered(const Column& source, std::span<const uint32_t> indices) override {
    uint32_t* codes = extend(indices.size());
    std::ranges::copy(indices, codes);
    merge_kept();
    translate(*column_array(source, gather_form()), {codes, indices.size()}, pending_validity(indices.size()));
    advance(indices.size());
  }

 private:
  void append_chunk(const Array& array, const Selection& rows) {
    const std::optional<Coded> coded = array.coded(rows, wanted_entries_);
    if (coded && !merger_ && !kept_ && can_keep(*coded->dictionary)) kept_ = coded->dictionary;
    const bool is_kept = coded && kept_ && kept_->id == coded->dictionary->id;
    if (!is_kept) merge_kept();

    uint32_t* codes = extend(rows.size());
    if (coded) {
      std::ranges::copy(coded->codes, codes);
      if (!is_kept) {
        translate(*column_array(coded->dictionary->values, entries_), {codes, rows.size()},
                  pending_validity(rows.size()));
      }
    } else {
      merger_->add(array, rows, pending_validity(rows.size()), codes);
    }
    advance(rows.size());
  }

  bool can_keep(const Dictionary& dictionary) const {
    return codes_can_index(*field().form.dictionary, dictionary.values.size) && is_proper(dictionary, entries_);
  }

  /// Gives up keeping a dictionary as it is. Its entries are distinct, so they get the codes that they had.
  void merge_kept() {
    if (merger_) return;
    merger_.emplace(entries_);
    if (!kept_) return;
    const Column& values = kept_->values;
    Vector<uint32_t> same_codes(values.size);
    merger_->add(*column_array(values, entries_), RowRange{0, values.size}, {}, same_codes.data());
    kept_ = nullptr;
  }

  /// Turns positions in `source` into the merger's codes. Entries keep their order; unused ones are left out.
  void translate(const Array& source, std::span<uint32_t> codes, BitView valid) {
    Bitmap used(source.size(), false);
    for (size_t row = 0; row < codes.size(); ++row) {
      if (!valid || valid[row]) used.set(codes[row], true);
    }
    const Selection entries = Selection::from_mask(used.view());
    Vector<uint32_t> merged(entries.size());
    merger_->add(source, entries, {}, merged.data());
    Vector<uint32_t> code_of(source.size(), 0);
    for (uint64_t i = 0; i < entries.size(); ++i) code_of[entries[i]] = merged[i];
    for (uint32_t& code : codes) code = code_of[code];
  }

  uint32_t* extend(uint64_t count) {
    codes_.reserve(expected_rows());
    return codes_.extend(count);
  }

  void finish_values(Column& column) override {
    const NumberType codes = *field().form.dictionary;
    column.dictionary = kept_ ? kept_ : merged_dictionary();
    if (const uint64_t count = column.dictionary->values.size; !codes_can_index(codes, count)) {
      throw Overflow(format("a dictionary of {} entries needs wider codes than {}", count, name_of(codes)));
    }
    column.values = narrow_codes(std::move(codes_), codes);
  }

  std::shared_ptr<const Dictionary> merged_dictionary() {
    auto dictionary = std::make_shared<Dictionary>();
    dictionary->id = next_unique_id();
    if (merger_ && merger_->size() > 0) {
      dictionary->values = merger_->finish();
    } else {
      // Rows under a null parent lose their own nulls, unless the field is nullable, and then need an entry.
      const std::unique_ptr<Builder> entries = Builder::make(entries_, 1);
      if (size() > 0 && !field().type->nullable) entries->append_placeholders(1);
      dictionary->values = entries->finish();
    }
    return dictionary;
  }

  Field entries_;
  Field wanted_entries_;  // If ordered, asks an array for its dictionary even where decoding the rows is cheaper.
  Vector<uint32_t> codes_;
  std::shared_ptr<const Dictionary> kept_;  // At most one of these two is present.
  std::optional<DictionaryMerger> merger_;
};

}  // namespace

Field entries_field(const Field& field) {
  Field entries{.type = with_nullable(field.type, true), .form = field.form};
  entries.form.dictionary.reset();
  entries.form.ordered = false;
  return entries;
}

std::unique_ptr<Builder> make_dictionary_builder(const Field& field, uint64_t expected_rows) {
  return std::make_unique<DictionaryBuilder>(field, expected_rows);
}

}  // namespace tailrace
