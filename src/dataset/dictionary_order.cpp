#include "dataset/dictionary_order.h"

#include <map>

#include "array/deferred.h"
#include "array/dictionary_builder.h"
#include "array/dictionary_merger.h"
#include "array/plain.h"
#include "dataset/files_ahead.h"

namespace tailrace {
namespace {

/// One file's entries in order, each as its number among those of all the files.
using EntryOrder = std::vector<uint32_t>;

constexpr RowRange kFirstRow{0, 1};

ArrayPtr codes_array(Vector<uint32_t> codes, ArrayPtr validity = nullptr) {
  const uint64_t size = codes.size();
  const TypePtr type = number_type(NumberType::kU32, validity != nullptr);
  return fixed_array(type, size, codes.finish(), sizeof(uint32_t), std::move(validity));
}

/// Empty if the file has no rows, or has stored the column without its dictionary.
EntryOrder read_entry_order(const Input& input, uint32_t position, const Field& entries, DictionaryMerger& all) {
  const std::shared_ptr<const InputScan> scan = input.scan({.columns = {{position}}});
  const std::optional<InputSplit> split = input.num_rows() == 0U ? std::nullopt : scan->cursor()->next(kFirstRow);
  Field wanted = entries;
  wanted.form.ordered = true;
  const std::optional<Coded> coded = split ? split->columns.front()->coded(kFirstRow, wanted) : std::nullopt;
  if (!coded) return {};
  const Column& values = coded->dictionary->values;
  EntryOrder numbers(values.size);
  all.add(*column_array(values, entries), RowRange{0, values.size}, values.valid_bits(), numbers.data());
  EntryOrder order;
  for (uint64_t entry = 0; entry < values.size; ++entry) {
    if (values.is_valid(entry)) order.push_back(numbers[entry]);
  }
  return order;
}

Lease fetch_first_row(const Input& input, uint32_t position, Fetcher& fetcher) {
  const std::shared_ptr<const InputScan> scan = input.scan({.columns = {{position}}});
  if (scan->file() == nullptr || !scan->file()->is_remote() || input.num_rows() == 0U) return nullptr;
  std::vector<Extent> extents;
  scan->add_extents(0, kFirstRow, extents);
  return fetcher.fetch(*scan->file(), std::move(extents));
}

/// The one order of `count` entries that agrees with all of `orders`, or nothing if there are none or several. This is
/// Kahn's topological sort, whose result is unique just if it never has two entries to choose from.
std::optional<EntryOrder> only_order(const std::map<EntryOrder, std::vector<size_t>>& orders, size_t count) {
  std::vector<std::vector<uint32_t>> successors(count);
  std::vector<uint32_t> predecessors(count);
  for (const auto& [order, fragments] : orders) {
    for (size_t i = 1; i < order.size(); ++i) {
      successors[order[i - 1]].push_back(order[i]);
      ++predecessors[order[i]];
    }
  }
  std::vector<uint32_t> ready;
  for (uint32_t entry = 0; entry < count; ++entry) {
    if (predecessors[entry] == 0) ready.push_back(entry);
  }
  EntryOrder sorted;
  while (ready.size() == 1) {
    sorted.push_back(ready.back());
    ready.clear();
    for (const uint32_t next : successors[sorted.back()]) {
      if (--predecessors[next] == 0) ready.push_back(next);
    }
  }
  return sorted.size() == count ? std::optional(sorted) : std::nullopt;
}

}  // namespace

DictionaryOrder::DictionaryOrder(ArrayPtr entries)
    : entries_(std::move(entries)), dictionary_(dictionary_values(entries_, /*declared=*/true)) {}

ArrayPtr DictionaryOrder::recode(ArrayPtr values, std::string place) const {
  const TypePtr type = values->type();
  const uint64_t size = values->size();
  return deferred_array(type, size, [self = shared_from_this(), values = std::move(values), place = std::move(place)] {
    const Array& entries = *self->entries_;
    DictionaryMerger merger(working_form({.type = with_nullable(entries.type(), true)}));
    Vector<uint32_t> codes(entries.size());
    merger.add(entries, entries.all_rows(), {}, codes.data());
    codes.resize(values->size());
    merger.add(*values, values->all_rows(), values->validity(values->all_rows()).view(), codes.data());
    if (merger.size() != entries.size()) {
      fail(ErrorCode::kInvalidArgument, "{}: its ordered dictionary changes within the file", place);
    }
    const ArrayPtr validity = values->type()->nullable ? validity_of(values) : nullptr;
    return dictionary_array(values->type(), codes_array(std::move(codes), validity), self->dictionary_);
  });
}

void reconcile_order(uint32_t column, Field& field, std::span<const Fragment> fragments, std::span<FragmentPlan> plans,
                     const FileOpener& files, Scheduler& scheduler) {
  const Field entries = working_form(entries_field(field));
  DictionaryMerger all_entries(entries);
  std::map<EntryOrder, std::vector<size_t>> fragments_by_order;
  const auto position_in = [&](size_t i) { return (*plans[i].positions)[column]; };
  Fetcher& fetcher = scheduler.run().fetcher();
  FilesAhead ahead(fragments.size(), fetcher, [&](size_t i) {
    return position_in(i) ? fetch_first_row(*files.open(fragments[i].file, scheduler), *position_in(i), fetcher)
                          : nullptr;
  });
  for (size_t i = 0; i < fragments.size(); ++i) {
    scheduler.check_cancelled();
    const Lease lease = ahead.next();
    if (!position_in(i)) continue;
    const InputPtr input = files.open(fragments[i].file, scheduler);
    EntryOrder order = at_place([&] { return fragments[i].path; },
                                [&] { return read_entry_order(*input, *position_in(i), entries, all_entries); });
    if (!order.empty()) fragments_by_order[std::move(order)].push_back(i);
  }
  if (fragments_by_order.size() < 2) return;

  if (!codes_can_index(*field.form.dictionary, all_entries.size())) field.form.dictionary = NumberType::kI32;
  const std::optional<EntryOrder> order = only_order(fragments_by_order, all_entries.size());
  if (!order) {
    field.form.ordered = false;
    const auto example = [&](size_t i) { return fragments[std::next(fragments_by_order.begin(), i)->second[0]].path; };
    scheduler.run().warn(
        format("column \"{}\" is read as unordered, since its files, such as {} and {}, settle no one "
               "order of its categories",
               field.name, example(0), example(1)));
    return;
  }
  Vector<uint32_t> numbers;
  numbers.append(*order);
  const ArrayPtr sorted = take(column_array(all_entries.finish(), entries), codes_array(std::move(numbers)));
  const Field form = working_form({.type = with_nullable(field.type, false)});
  const auto shared =
      std::make_shared<const DictionaryOrder>(column_array(decode(*sorted, sorted->all_rows(), form), form));
  for (const auto& [own_order, its_fragments] : fragments_by_order) {
    if (own_order == *order) continue;
    for (const size_t i : its_fragments) plans[i].reordered.emplace_back(column, shared);
  }
}

}  // namespace tailrace
