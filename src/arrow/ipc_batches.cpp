#include "arrow/ipc_batches.h"

#include "array/deferred.h"
#include "codecs/lz4.h"
#include "codecs/zstd.h"

namespace tailrace::ipc {
namespace {

/// A compressed buffer starts with its inflated size, or with this if it is stored as it is.
constexpr int64_t kStoredAsIs = -1;

StoredBytes inflate(const StoredBytes& stored, fb::Codec codec) {
  if (stored.size() == 0) return stored;
  const auto size = load<int64_t>(stored.read(0, sizeof(int64_t)).data());
  StoredBytes frame = stored.slice(sizeof(size), stored.size() - sizeof(size));
  if (size == kStoredAsIs) return frame;
  if (checked_count(size, "inflated size") == 0) return {};
  const ByteSpan bytes = frame.read(0, frame.size());
  return (codec == fb::Codec::Zstd ? zstd_decompress(bytes, size) : lz4_decompress(bytes, size)).finish();
}

ArrowData inflate(ArrowData data, fb::Codec codec) {
  for (StoredBytes& buffer : data.buffers) buffer = inflate(buffer, codec);
  for (ArrowData& child : data.children) child = inflate(std::move(child), codec);
  return data;
}

}  // namespace

/// Takes the nodes and buffers of one record batch, in the order of the fields.
class BatchDecoder::BodyReader {
 public:
  BodyReader(BatchDecoder& decoder, const fb::RecordBatch& batch, const Message& message)
      : decoder_(decoder), batch_(batch), message_(message), rows_(checked_count(batch.rows(), "row count")) {
    const fb::Compression* compression = batch.compression();
    if (compression == nullptr) return;
    codec_ = compression->codec();
    if ((codec_ != fb::Codec::Lz4Frame && codec_ != fb::Codec::Zstd) || compression->method() != 0) {
      fail(ErrorCode::kUnsupported, "the Arrow IPC compression {} with method {} is unknown", static_cast<int>(*codec_),
           int{compression->method()});
    }
  }

  uint64_t rows() const { return rows_; }

  void skip_column(const ArrowField& field) { take_node(field); }

  ArrayPtr take_column(const ArrowField& field) {
    ArrowData data = take_node(field);
    if (data.length != rows_) fail_corrupt("the Arrow array has {} values in a batch of {} rows", data.length, rows_);
    if (!codec_) return borrow_array(field, data, {0, rows_});
    // Inflating waits for the task that first needs the column, so that it happens in parallel, or not at all.
    const std::shared_ptr<const ArrowField> held(decoder_.table_, &field);
    return deferred_array(field.field.type, rows_, [held, data = std::move(data), codec = *codec_] {
      return borrow_array(*held, inflate(data, codec), {0, data.length});
    });
  }

  void expect_end() const {
    if (next_node_ == size_of(batch_.nodes()) && next_buffer_ == size_of(batch_.buffers())) return;
    fail_corrupt("an Arrow IPC batch has {} arrays and {} buffers, but its schema calls for {} and {}",
                 size_of(batch_.nodes()), size_of(batch_.buffers()), next_node_, next_buffer_);
  }

 private:
  template <class Item, class Vector>
  static Item take(const Vector* items, size_t& next, const char* what) {
    if (next == size_of(items)) fail_corrupt("an Arrow IPC batch has {} {}, too few for its schema", next, what);
    return item_of<Item>(items, next++);
  }

  ArrowData take_node(const ArrowField& field) {
    const auto node = take<fb::Node>(batch_.nodes(), next_node_, "arrays");
    ArrowData data{checked_count(node.length(), "length")};
    const uint64_t buffers = buffer_count(field.layout) + extra_buffers(field.layout);
    data.has_validity = buffers > 0 && checked_count(node.null_count(), "null count") > 0;
    data.buffers.reserve(buffer_count(field.layout));
    while (data.buffers.size() < buffers) {
      const auto extent = take<fb::Extent>(batch_.buffers(), next_buffer_, "buffers");
      data.buffers.push_back(extent.length() == 0 ? StoredBytes()
                                                  : message_.body.slice(extent.offset(), extent.length()));
    }
    if (field.layout == ArrowLayout::kDictionary) {
      data.dictionary = decoder_.dictionary(field.dictionary_id);
    } else {
      for (const ArrowField& child : field.children) data.children.push_back(take_node(child));
    }
    return data;
  }

  uint64_t extra_buffers(ArrowLayout layout) {
    if (layout == ArrowLayout::kStringViews) {
      return checked_count(take<int64_t>(batch_.data_buffer_counts(), next_count_, "view counts"), "buffer count");
    }
    const bool is_union = layout == ArrowLayout::kSparseUnion || layout == ArrowLayout::kDenseUnion;
    return is_union && message_.header->version() == fb::Version::V4 ? 1 : 0;  // Unions then had a validity.
  }

  BatchDecoder& decoder_;
  const fb::RecordBatch& batch_;
  const Message& message_;
  uint64_t rows_;
  std::optional<fb::Codec> codec_;
  size_t next_node_ = 0;
  size_t next_buffer_ = 0;
  size_t next_count_ = 0;
};

BatchDecoder::BatchDecoder(std::shared_ptr<const ArrowTable> table, std::vector<uint32_t> columns, IpcFormat container)
    : table_(std::move(table)), columns_(std::move(columns)), container_(container) {
  std::ranges::sort(columns_);
  for (const ArrowField& column : table_->columns) declare_dictionaries(column);
}

// Children come first, so entries only ever refer to dictionaries declared before theirs, and never in a circle.
void BatchDecoder::declare_dictionaries(const ArrowField& field) {
  for (const ArrowField& child : field.children) declare_dictionaries(child);
  if (field.layout != ArrowLayout::kDictionary) return;
  const ArrowField& entries = field.children[0];
  const ArrowField& declared = *dictionaries_.try_emplace(field.dictionary_id, Entries{&entries}).first->second.field;
  if (!same_type(*declared.field.type, *entries.field.type)) {
    fail_corrupt("the Arrow IPC dictionary {} is declared as both {} and {}", field.dictionary_id,
                 declared.field.type->to_string(), entries.field.type->to_string());
  }
}

std::optional<Batch> BatchDecoder::decode(const Message& message) {
  if (const fb::DictionaryBatch* entries = message.header->header_as_DictionaryBatch()) {
    decode_dictionary(*entries, message);
    return std::nullopt;
  }
  if (const fb::Schema* schema = message.header->header_as_Schema(); schema && container_ == IpcFormat::kStream) {
    begin_next_stream(read_schema(schema, message.header.size()));
    return std::nullopt;
  }
  const fb::RecordBatch* records = message.header->header_as_RecordBatch();
  if (records == nullptr) fail_corrupt("expected an Arrow IPC batch, found another kind of message");
  BodyReader body(*this, *records, message);
  Batch batch{std::vector<ArrayPtr>(table_->columns.size()), body.rows()};
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    const ArrowField& column = table_->columns[i];
    at_column(column.field.name, [&] {
      if (!std::ranges::binary_search(columns_, i)) return body.skip_column(column);
      batch.columns[i] = body.take_column(column);
    });
  }
  body.expect_end();
  return batch;
}

void BatchDecoder::begin_next_stream(ArrowTable table) {
  const Type& before = *table_->schema.type;
  const Type& after = *table.schema.type;
  if (!same_type(before, after)) {
    fail(ErrorCode::kInvalidArgument,
         "a second Arrow IPC stream has other columns than the first: {:.300} after {:.300}", after.to_string(),
         before.to_string());
  }
  *this = BatchDecoder(std::make_shared<const ArrowTable>(std::move(table)), std::move(columns_), container_);
}

void BatchDecoder::decode_dictionary(const fb::DictionaryBatch& batch, const Message& message) {
  const auto found = dictionaries_.find(batch.id());
  if (found == dictionaries_.end()) fail_corrupt("no field uses the Arrow IPC dictionary {}", batch.id());
  if (batch.entries() == nullptr) fail_corrupt("the Arrow IPC dictionary {} has no entries", batch.id());
  Entries& entries = found->second;
  if (!batch.is_delta() && !entries.chunks.empty()) {
    if (container_ == IpcFormat::kFile) fail_corrupt("an Arrow IPC file has the dictionary {} twice", batch.id());
    entries.chunks.clear();
  }
  BodyReader body(*this, *batch.entries(), message);
  entries.chunks.push_back(body.take_column(*entries.field));
  entries.values = nullptr;
  body.expect_end();
}

// A dictionary that has not come yet is empty, which suits a column whose rows so far are all null.
std::shared_ptr<const DictionaryValues> BatchDecoder::dictionary(int64_t id) {
  Entries& entries = dictionaries_.at(id);
  if (!entries.values) {
    entries.values = dictionary_values(concatenate(entries.field->field.type, entries.chunks), /*declared=*/true);
  }
  return entries.values;
}

}  // namespace tailrace::ipc
