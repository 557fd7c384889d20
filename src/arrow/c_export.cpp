#include "array/dictionary_builder.h"
#include "arrow/arrow_buffers.h"
#include "arrow/arrow_field.h"
#include "arrow/c_array.h"
#include "arrow/c_handle.h"

namespace tailrace {
namespace {

/// Stands for an empty buffer, since not every consumer takes a null pointer for one.
alignas(64) constexpr std::byte kNoBytes[64] = {};

struct ExportedArray : CChildren<ArrowArray> {
  using CChildren::CChildren;

  std::vector<Buffer> buffers;
  std::vector<const void*> addresses;
  std::vector<int64_t> data_sizes;
};

}  // namespace

void export_array(const Column& column, const Field& field, ArrowArray* out) {
  const ArrowLayout layout = layout_of(field);
  const bool is_dictionary = layout == ArrowLayout::kDictionary;
  const std::span<const Field> children = is_dictionary ? std::span<const Field>() : arrow_children(field);
  auto node = std::make_unique<ExportedArray>(children.size());
  for (size_t i = 0; i < children.size(); ++i) export_array(column.children[i], children[i], node->pointers[i]);
  if (is_dictionary) export_array(column.dictionary->values, entries_field(field), node->dictionary.get());

  node->buffers = arrow_buffers(column, field);
  node->addresses.reserve(node->buffers.size() + 1);
  for (const Buffer& buffer : node->buffers) node->addresses.push_back(buffer.empty() ? kNoBytes : buffer.data());
  if (!node->buffers.empty() && column.validity.empty()) node->addresses[0] = nullptr;
  if (layout == ArrowLayout::kStringViews) {
    for (const Buffer& data : column.data) node->data_sizes.push_back(static_cast<int64_t>(data.size()));
    node->addresses.push_back(column.data.empty() ? static_cast<const void*>(kNoBytes) : node->data_sizes.data());
  }

  *out = {.length = static_cast<int64_t>(column.size),
          .null_count = static_cast<int64_t>(layout == ArrowLayout::kNull ? column.size : column.null_count),
          .n_buffers = static_cast<int64_t>(node->addresses.size()),
          .buffers = node->addresses.data()};
  hand_over(std::move(node), out);
}

}  // namespace tailrace
