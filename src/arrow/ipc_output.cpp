#include "arrow/ipc_output.h"

#include <unordered_map>

#include "array/dictionary_builder.h"
#include "array/dictionary_merger.h"
#include "array/plain.h"
#include "arrow/arrow_buffers.h"
#include "arrow/extensions.h"
#include "arrow/hidden_bytes.h"
#include "arrow/ipc_flatbuffers.h"
#include "arrow/ipc_schema.h"
#include "base/sinks.h"
#include "codecs/lz4.h"
#include "codecs/zstd.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

namespace fb = ipc::fb;

Field written_form(const Field& schema) {
  return transform_fields(exported_form(schema), [](Field& part) {
    if (!has_extension_entries(part)) return;
    part.form.dictionary.reset();
    part.form.ordered = false;
  });
}

/// Whether entries follow those that a dictionary already has, or take their place.
enum class DictionaryPart : bool { kWhole, kDelta };

/// The nodes and buffers of one record batch.
class Body {
 public:
  void add(const Column& column, const Field& field) {
    const ArrowLayout layout = layout_of(field);
    nodes_.emplace_back(column.size, layout == ArrowLayout::kNull ? column.size : column.null_count);
    for (Buffer& buffer : arrow_buffers(column, field)) add_buffer(std::move(buffer));
    if (layout == ArrowLayout::kStringViews) data_buffer_counts_.push_back(static_cast<int64_t>(column.data.size()));
    if (layout == ArrowLayout::kDictionary) return;
    const std::span<const Field> children = arrow_children(field);
    for (size_t i = 0; i < children.size(); ++i) add(column.children[i], children[i]);
  }

  uint64_t length() const { return length_; }

  /// Each buffer becomes its size and then one frame, unless it is empty.
  void compress(const IpcOptions& options) {
    if (options.codec == IpcOptions::Codec::kNone) return;
    codec_ = options.codec == IpcOptions::Codec::kZstd ? fb::Codec::Zstd : fb::Codec::Lz4Frame;
    extents_.clear();
    length_ = 0;
    for (const Buffer& plain : std::exchange(buffers_, {})) {
      Vector<std::byte> stored;
      if (const uint64_t size = plain.size(); size != 0) {
        stored.append(std::as_bytes(std::span(&size, 1)));
        if (codec_ == fb::Codec::Zstd) {
          zstd_compress(plain.span(), options.zstd_level, stored);
        } else {
          lz4_compress(plain.span(), stored);
        }
      }
      add_buffer(stored.finish());
    }
  }

  fb::Block write_records(uint64_t rows, SinkWriter& out) const {
    flatbuffers::FlatBufferBuilder builder;
    const auto records = describe(rows, builder);
    return write(ipc::frame_message(builder, fb::Header::RecordBatch, records.Union(), length_), out);
  }

  fb::Block write_entries(uint64_t count, int64_t id, DictionaryPart part, SinkWriter& out) const {
    flatbuffers::FlatBufferBuilder builder;
    const auto entries =
        fb::CreateDictionaryBatch(builder, id, describe(count, builder), part == DictionaryPart::kDelta);
    return write(ipc::frame_message(builder, fb::Header::DictionaryBatch, entries.Union(), length_), out);
  }

 private:
  void add_buffer(Buffer buffer) {
    extents_.emplace_back(length_, buffer.size());
    length_ += round_up(buffer.size(), ipc::kAlignment);
    buffers_.push_back(std::move(buffer));
  }

  flatbuffers::Offset<fb::RecordBatch> describe(uint64_t rows, flatbuffers::FlatBufferBuilder& builder) const {
    const auto* counts = data_buffer_counts_.empty() ? nullptr : &data_buffer_counts_;
    const auto compression = codec_ ? fb::CreateCompression(builder, *codec_) : flatbuffers::Offset<fb::Compression>();
    return fb::CreateRecordBatchDirect(builder, static_cast<int64_t>(rows), &nodes_, &extents_, compression, counts);
  }

  fb::Block write(const std::string& header, SinkWriter& out) const {
    const fb::Block block(out.position(), header.size(), length_);
    out.write(bytes_of(header));
    for (const Buffer& buffer : buffers_) {
      out.write(buffer.span());
      out.pad_to(ipc::kAlignment);
    }
    return block;
  }

  std::vector<fb::Node> nodes_;
  std::vector<fb::Extent> extents_;
  std::vector<int64_t> data_buffer_counts_;
  std::vector<Buffer> buffers_;
  uint64_t length_ = 0;
  std::optional<fb::Codec> codec_;
};

/// A stream replaces a dictionary whenever a batch brings another. A file may not, so it merges those of each field.
///
/// A file is also a stream, whose readers need entries before the batch that uses them, so new ones are written as
/// deltas. Not every reader of files takes deltas. So a dictionary that has grown is written once more at the end,
/// whole, and the footer lists only that.
class IpcOutput final : public Output {
 public:
  IpcOutput(const Field& schema, const IpcOptions& options, Sink& sink, Scheduler& scheduler)
      : schema_(written_form(schema)),
        options_(options),
        is_file_(options.format == IpcFormat::kFile),
        out_(sink),
        compressing_(scheduler),
        queue_(scheduler) {
    number_dictionaries(schema_);
  }

  void write(Batch batch) override {
    const uint64_t bytes = batch.bytes;
    pending_bytes_ += bytes;
    queue_.submit(bytes, [this, bytes, batch = std::move(batch)]() -> TaskQueue::Commit {
      auto tables = share_result(decode_batch(batch, schema_));
      for (Column& table : *tables) clear_hidden_bytes(table, schema_);
      return [this, bytes, tables] {
        for (Column& table : *tables) write_batch(table);
        pending_bytes_ -= bytes;
      };
    });
  }

  void flush() override {
    queue_.commit_all();
    compressing_.commit_all();
    begin();
    out_.flush();
  }

  void finish() override {
    queue_.commit_all();
    compressing_.commit_all();
    begin();
    if (is_file_) list_dictionaries(schema_);
    const uint32_t end_marker[] = {ipc::kContinuation, 0};
    out_.write(std::as_bytes(std::span(end_marker)));
    if (is_file_) write_footer();
    out_.flush();
  }

  uint64_t buffered_bytes() const override { return pending_bytes_; }

 private:
  /// The dictionary of one field.
  struct Slot {
    int64_t id;
    std::optional<uint64_t> last_seen = {};  // A Dictionary's id.
    std::unique_ptr<DictionaryMerger> merger = {};
    Vector<uint32_t> merged_codes = {};         // Of the entries last seen.
    std::optional<fb::Block> first_block = {};  // Of a file.
    bool has_grown = false;
  };

  void number_dictionaries(const Field& field) {
    if (field.form.dictionary) slots_.emplace(&field, Slot{static_cast<int64_t>(slots_.size())});
    for (const Field& child : field.type->fields) number_dictionaries(child);
  }

  void begin() {
    if (out_.position() > 0) return;
    if (is_file_) out_.write(bytes_of(kIpcMagic));
    out_.pad_to(ipc::kAlignment);
    out_.write(bytes_of(serialize_ipc_schema(schema_)));
  }

  void write_batch(Column& table) {
    begin();
    prepare_children(table, schema_);
    Body body;
    for (size_t i = 0; i < table.children.size(); ++i) body.add(table.children[i], schema_.type->fields[i]);
    if (options_.codec == IpcOptions::Codec::kNone) return write_records(body, table.size);

    // A file's codes are final only now, so this cannot be part of the task that decodes.
    const uint64_t bytes = body.length();
    pending_bytes_ += bytes;
    compressing_.submit(bytes, [this, bytes, rows = table.size, shared = share_result(std::move(body))] {
      shared->compress(options_);
      return TaskQueue::Commit([this, bytes, rows, shared] {
        write_records(*shared, rows);
        pending_bytes_ -= bytes;
      });
    });
  }

  void write_records(const Body& body, uint64_t rows) {
    const fb::Block block = body.write_records(rows, out_);
    if (is_file_) batch_blocks_.push_back(block);
  }

  /// Sees to the dictionaries that the children of a column refer to.
  void prepare_children(Column& column, const Field& field) {
    for (size_t i = 0; i < column.children.size(); ++i) {
      Column& child = column.children[i];
      const Field& child_field = field.type->fields[i];
      if (!child_field.form.dictionary) {
        prepare_children(child, child_field);
      } else if (is_file_) {
        merge_dictionary(child, child_field);
      } else if (std::exchange(slots_.at(&child_field).last_seen, child.dictionary->id) != child.dictionary->id) {
        write_dictionary(child.dictionary->values, child_field, DictionaryPart::kWhole);
      }
    }
  }

  void merge_dictionary(Column& column, const Field& field) {
    Slot& slot = slots_.at(&field);
    const Column& entries = column.dictionary->values;
    const NumberType code_type = *field.form.dictionary;
    if (std::exchange(slot.last_seen, column.dictionary->id) != column.dictionary->id) {
      slot.merged_codes.resize(entries.size);
      const ArrayPtr values = column_array(entries, entries_field(field));
      const uint64_t known = merger_of(field).size();
      slot.merger->add(*values, values->all_rows(), {}, slot.merged_codes.data());
      if (!codes_can_index(code_type, slot.merger->size())) {
        fail(ErrorCode::kLimit,
             "an Arrow IPC file has one dictionary for \"{}\", and its {} entries need wider codes than {}; "
             "the stream format (arrows) can have one for each batch",
             field.name, slot.merger->size(), name_of(code_type));
      }
      write_new_entries(*values, known, field);
    }
    if (entries.size == 0) return;
    Vector<uint32_t> codes(column.size);
    kernels::resize_integers(column.values.data(), width_of(code_type), false, column.size, codes.data(),
                             sizeof(uint32_t));
    for (uint32_t& code : codes) code = slot.merged_codes[code];
    column.values = narrow_codes(std::move(codes), code_type);
  }

  /// Writes those of the entries last seen that the merged dictionary lacked when it had `known`.
  void write_new_entries(const Array& entries, uint64_t known, const Field& field) {
    Slot& slot = slots_.at(&field);
    if (slot.first_block && slot.merger->size() == known) return;
    Vector<uint32_t> positions;
    for (uint64_t i = 0; i < entries.size(); ++i) {
      if (slot.merged_codes[i] == known + positions.size()) positions.push_back(i);
    }
    const Selection chosen = positions.empty() ? Selection() : Selection::from_offsets(0, std::move(positions));
    Column added = decode(entries, chosen, entries_field(field));
    if (slot.first_block) {
      write_dictionary(std::move(added), field, DictionaryPart::kDelta);
      slot.has_grown = true;
    } else {
      slot.first_block = write_dictionary(std::move(added), field, DictionaryPart::kWhole);
    }
  }

  DictionaryMerger& merger_of(const Field& field) {
    std::unique_ptr<DictionaryMerger>& merger = slots_.at(&field).merger;
    if (!merger) merger = std::make_unique<DictionaryMerger>(entries_field(field));
    return *merger;
  }

  /// Settles which block of each dictionary the footer lists. Those within entries come before the entries' own.
  void list_dictionaries(const Field& field) {
    std::optional<Column> entries;
    if (field.form.dictionary && (!slots_.at(&field).first_block || slots_.at(&field).has_grown)) {
      entries = merger_of(field).finish();
      prepare_entries(*entries, field);
    }
    for (const Field& child : field.type->fields) list_dictionaries(child);
    if (!field.form.dictionary) return;
    dictionary_blocks_.push_back(entries ? write_entries(*entries, field, DictionaryPart::kWhole)
                                         : *slots_.at(&field).first_block);
  }

  fb::Block write_dictionary(Column entries, const Field& field, DictionaryPart part) {
    prepare_entries(entries, field);
    return write_entries(entries, field, part);
  }

  void prepare_entries(Column& entries, const Field& field) {
    clear_hidden_bytes(entries, entries_field(field));
    prepare_children(entries, field);
  }

  fb::Block write_entries(const Column& entries, const Field& field, DictionaryPart part) {
    Body body;
    body.add(entries, entries_field(field));
    body.compress(options_);
    compressing_.commit_all();  // Earlier batches may refer to the entries that these replace.
    return body.write_entries(entries.size, slots_.at(&field).id, part, out_);
  }

  void write_footer() {
    flatbuffers::FlatBufferBuilder builder;
    const auto schema = ipc::write_schema(builder, schema_);
    builder.Finish(fb::CreateFooterDirect(builder, fb::Version::V5, schema, &dictionary_blocks_, &batch_blocks_));
    const uint32_t length = builder.GetSize();
    out_.write(std::as_bytes(std::span(builder.GetBufferPointer(), length)));
    out_.write(std::as_bytes(std::span(&length, 1)));
    out_.write(bytes_of(kIpcMagic));
  }

  const Field schema_;
  const IpcOptions options_;
  const bool is_file_;
  SinkWriter out_;
  std::unordered_map<const Field*, Slot> slots_;  // By address: exported_form() copies every level of a type.
  std::vector<fb::Block> dictionary_blocks_;
  std::vector<fb::Block> batch_blocks_;
  uint64_t pending_bytes_ = 0;
  TaskQueue compressing_;
  TaskQueue queue_;
};

}  // namespace

std::unique_ptr<Output> make_ipc_output(const Field& schema, const IpcOptions& options, Sink& sink,
                                        Scheduler& scheduler) {
  return std::make_unique<IpcOutput>(schema, options, sink, scheduler);
}

}  // namespace tailrace
