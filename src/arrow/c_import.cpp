#include <mutex>
#include <unordered_map>

#include "arrow/arrow_data.h"
#include "arrow/c_array.h"
#include "arrow/c_handle.h"
#include "arrow/c_schema.h"

namespace tailrace {
namespace {

using Owner = std::shared_ptr<const CHandle<ArrowArray>>;

void check_counts(const ArrowArray* array, size_t buffers, size_t children) {
  if (array == nullptr) fail_corrupt("a child or the dictionary of an Arrow array is missing");
  // Views have more buffers, and some producers give the null type one.
  if (std::cmp_less(array->n_buffers, buffers) || (array->n_buffers > 0 && array->buffers == nullptr)) {
    fail_corrupt("an Arrow array has {} buffers, expected {}", array->n_buffers, buffers);
  }
  if (std::cmp_not_equal(array->n_children, children) || (children > 0 && array->children == nullptr)) {
    fail_corrupt("an Arrow array has {} children, expected {}", array->n_children, children);
  }
}

/// The buffers of one node. The interface gives no sizes, so they are those that the counts and offsets imply.
class BufferFinder {
 public:
  BufferFinder(const ArrowArray& array, const Owner& owner, ArrowData& data)
      : array_(array), owner_(owner), data_(data), slots_(data.length == 0 ? 0 : data.offset + data.length) {}

  void find(const ArrowField& field) {
    if (buffer_count(field.layout) == 0 || slots_ == 0) return;
    data_.buffers.reserve(array_.n_buffers);
    data_.has_validity = array_.null_count > 0 || (array_.null_count < 0 && array_.buffers[0] != nullptr);
    add(data_.has_validity ? ceil_div(slots_, 8) : 0);
    const unsigned offset_width = width_of(offset_type(field.field));
    switch (field.layout) {
      case ArrowLayout::kBits: return add(ceil_div(slots_, 8));
      case ArrowLayout::kFixed: return add(slots_ * field.field.width());
      case ArrowLayout::kFixedBinary: return add(saturating_multiply(slots_, field.field.type->fixed_size));
      case ArrowLayout::kStrings: add((slots_ + 1) * offset_width); return add(last_offset(offset_width));
      case ArrowLayout::kStringViews: add(slots_ * sizeof(StringView)); return add_view_data();
      case ArrowLayout::kList: return add((slots_ + 1) * offset_width);
      case ArrowLayout::kListView: add(slots_ * offset_width); return add(slots_ * offset_width);
      case ArrowLayout::kDictionary: return add(slots_ * width_of(*field.field.form.dictionary));
      default: return;
    }
  }

 private:
  void add(uint64_t size) {
    const auto* bytes = static_cast<const std::byte*>(array_.buffers[data_.buffers.size()]);
    if (bytes == nullptr && size > 0) fail_corrupt("buffer {} of an Arrow array is missing", data_.buffers.size());
    data_.buffers.emplace_back(size == 0 ? Buffer() : Buffer({bytes, size}, owner_));
  }

  uint64_t last_offset(unsigned width) const {
    const std::byte* last = data_.buffers[1].read(slots_ * width, width).data();
    return checked_count(width == sizeof(int32_t) ? load<int32_t>(last) : load<int64_t>(last), "last offset");
  }

  /// The last buffer holds the sizes of the data buffers before it.
  void add_view_data() {
    const auto* sizes = static_cast<const std::byte*>(array_.buffers[array_.n_buffers - 1]);
    for (int64_t i = 0; i < array_.n_buffers - 3; ++i) {
      if (sizes == nullptr) fail_corrupt("the sizes of an Arrow array's data buffers are missing");
      add(checked_count(load<int64_t>(sizes + i * sizeof(int64_t)), "data size"));
    }
  }

  const ArrowArray& array_;
  const Owner& owner_;
  ArrowData& data_;
  uint64_t slots_;  // The values in each buffer, counting those before the offset.
};

/// While the buffers of an array are held, another with the same fingerprint has the same values.
void add_fingerprint(const ArrowData& data, std::vector<uint64_t>& out) {
  out.insert(out.end(), {data.length, data.offset, reinterpret_cast<uintptr_t>(data.dictionary.get())});
  for (const StoredBytes& buffer : data.buffers) {
    out.insert(out.end(), {reinterpret_cast<uintptr_t>(buffer.base_unchecked()), buffer.size()});
  }
  for (const ArrowData& child : data.children) add_fingerprint(child, out);
}

}  // namespace

class BatchImporter::State {
 public:
  explicit State(const ArrowSchema& schema) : table_(import_table(schema)), struct_root_(has_struct_root(schema)) {}

  const Field& schema() const { return table_.schema; }

  Batch import(const Owner& owner) {
    const ArrowArray& root = **owner;
    Batch batch{.rows = checked_count(root.length, "length")};
    if (struct_root_) check_root(root);
    const uint64_t first = struct_root_ ? checked_count(root.offset, "offset") : 0;
    batch.columns.reserve(table_.columns.size());
    for (const ArrowField& column : table_.columns) {
      const ArrowArray* array = struct_root_ ? root.children[batch.columns.size()] : &root;
      batch.columns.push_back(at_column(column.field.name, [&] {
        return borrow_array(column, describe(column, array, owner), {first, first + batch.rows});
      }));
    }
    return batch;
  }

 private:
  struct LastDictionary {
    std::vector<uint64_t> fingerprint;
    ArrowData data;  // Holds all that the fingerprint has addresses of.
    std::shared_ptr<const DictionaryValues> values;
  };

  void check_root(const ArrowArray& root) const {
    check_counts(&root, 1, table_.columns.size());
    if (root.null_count == 0 || root.buffers[0] == nullptr) return;
    const BitView valid(root.buffers[0], checked_count(root.offset, "offset"), root.length);
    if (valid.count_set() != valid.size()) fail(ErrorCode::kUnsupported, "whole rows of an Arrow batch are null");
  }

  ArrowData describe(const ArrowField& field, const ArrowArray* array, const Owner& owner) {
    if (array != nullptr && field.field.type->kind == Kind::kUnsupported) {
      return {checked_count(array->length, "length")};
    }
    const bool is_dictionary = field.layout == ArrowLayout::kDictionary;
    check_counts(array, buffer_count(field.layout), is_dictionary ? 0 : field.children.size());
    ArrowData data{checked_count(array->length, "length"), checked_count(array->offset, "offset")};
    BufferFinder(*array, owner, data).find(field);
    if (is_dictionary) {
      data.dictionary = share(field.children[0], describe(field.children[0], array->dictionary, owner));
    }
    data.children.reserve(array->n_children);
    for (int64_t i = 0; i < array->n_children; ++i) {
      data.children.push_back(describe(field.children[i], array->children[i], owner));
    }
    return data;
  }

  std::shared_ptr<const DictionaryValues> share(const ArrowField& field, ArrowData data) {
    LastDictionary current;  // Declared first, so that the batch it ends up with is released outside the lock.
    add_fingerprint(data, current.fingerprint);
    const std::lock_guard lock(mutex_);
    LastDictionary& last = dictionaries_[&field];
    if (last.fingerprint != current.fingerprint) {
      current.values = dictionary_values(borrow_array(field, data, {0, data.length}), /*declared=*/true);
      current.data = std::move(data);
      std::swap(last, current);
    }
    return last.values;
  }

  const ArrowTable table_;
  const bool struct_root_;
  std::mutex mutex_;
  std::unordered_map<const ArrowField*, LastDictionary> dictionaries_;
};

BatchImporter::BatchImporter(const ArrowSchema& schema) : state_(std::make_shared<State>(schema)) {}

const Field& BatchImporter::schema() const { return state_->schema(); }

Batch BatchImporter::import(ArrowArray* batch) const {
  if (batch == nullptr || batch->release == nullptr) {
    fail(ErrorCode::kInvalidArgument, "an Arrow batch is missing or has been released");
  }
  CHandle<ArrowArray> owned(batch);
  return state_->import(std::make_shared<const CHandle<ArrowArray>>(std::move(owned)));
}

}  // namespace tailrace
