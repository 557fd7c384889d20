#include "arrow/ipc_output.h"

#include <unordered_map>

#include "array/dictionary_builder.h"
#include "array/dictionary_merger.h"
#include "array/plain.h"
#include "arrow/arrow_buffers.h"
#include "arrow/ipc_flatbuffers.h"
#include "arrow/ipc_schema.h"
#include "base/sinks.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

namespace fb = ipc::fb;

/// Makes offsets start at 0, and drops the bytes outside the rows.
void trim_offset_strings(Column& strings) {
  const unsigned width = strings.layout == BytesLayout::kOffsets32 ? sizeof(int32_t) : sizeof(int64_t);
  const auto offset_at = [&](uint64_t row) -> uint64_t {
    return width == sizeof(int32_t) ? strings.offsets.as<int32_t>()[row] : strings.offsets.as<int64_t>()[row];
  };
  const uint64_t first = offset_at(0);
  strings.data[0] = strings.data[0].slice(first, offset_at(strings.size) - first);
  if (first == 0) return;
  Vector<std::byte> offsets;
  offsets.append(strings.offsets.span());
  kernels::add_constant(offsets.data(), strings.size + 1, width, 0 - first);
  strings.offsets = offsets.finish();
}

/// Copies the strings that views refer to, unless they are all that the data buffers hold.
void trim_view_strings(Column& strings) {
  uint64_t needed = 0;
  for (const StringView& view : strings.values.as<StringView>()) {
    if (view.length > StringView::kInlineBytes) needed += view.length;
  }
  uint64_t held = 0;
  for (const Buffer& buffer : strings.data) held += buffer.size();
  if (held == needed) return;

  Vector<StringView> views;
  views.append(strings.values.as<StringView>());
  std::vector<Buffer> data;
  Vector<std::byte> bytes;
  for (StringView& view : views) {
    if (view.length <= StringView::kInlineBytes) continue;
    if (bytes.size() + view.length > INT32_MAX) data.push_back(bytes.finish());
    if (bytes.empty()) bytes.reserve(std::min<uint64_t>(needed, INT32_MAX));
    const ByteSpan string = strings.data[view.buffer].span().subspan(view.offset, view.length);
    view.buffer = data.size();
    view.offset = bytes.size();
    bytes.append(string);
    needed -= view.length;
  }
  if (!bytes.empty()) data.push_back(bytes.finish());
  strings.values = views.finish();
  strings.data = std::move(data);
}

/// Borrowed strings can lie in buffers that hold far more, such as the rows that a filter left out.
void trim_strings(Column& column, const Field& field) {
  const ArrowLayout layout = layout_of(field);
  if (layout == ArrowLayout::kStrings) trim_offset_strings(column);
  if (layout == ArrowLayout::kStringViews) trim_view_strings(column);
  for (size_t i = 0; i < column.children.size(); ++i) trim_strings(column.children[i], field.type->fields[i]);
}

/// The nodes and buffers of one record batch.
class Body {
 public:
  void add(const Column& column, const Field& field) {
    const ArrowLayout layout = layout_of(field);
    nodes_.emplace_back(column.size, layout == ArrowLayout::kNull ? column.size : column.null_count);
    for (Buffer& buffer : arrow_buffers(column, field)) {
      extents_.emplace_back(length_, buffer.size());
      length_ += round_up(buffer.size(), ipc::kAlignment);
      buffers_.push_back(std::move(buffer));
    }
    if (layout == ArrowLayout::kStringViews) data_buffer_counts_.push_back(static_cast<int64_t>(column.data.size()));
    if (layout == ArrowLayout::kDictionary) return;
    const std::span<const Field> children = arrow_children(field);
    for (size_t i = 0; i < children.size(); ++i) add(column.children[i], children[i]);
  }

  /// Writes a dictionary batch if there is a `dictionary_id`, and otherwise a record batch.
  fb::Block write(uint64_t rows, std::optional<int64_t> dictionary_id, SinkWriter& out) const {
    flatbuffers::FlatBufferBuilder builder;
    const auto* counts = data_buffer_counts_.empty() ? nullptr : &data_buffer_counts_;
    const auto batch = fb::CreateRecordBatchDirect(builder, static_cast<int64_t>(rows), &nodes_, &extents_, 0, counts);
    const std::string header =
        dictionary_id ? ipc::frame_message(builder, fb::Header::DictionaryBatch,
                                           fb::CreateDictionaryBatch(builder, *dictionary_id, batch).Union(), length_)
                      : ipc::frame_message(builder, fb::Header::RecordBatch, batch.Union(), length_);
    const fb::Block block(out.position(), header.size(), length_);
    out.write(bytes_of(header));
    for (const Buffer& buffer : buffers_) {
      out.write(buffer.span());
      out.pad_to(ipc::kAlignment);
    }
    return block;
  }

 private:
  std::vector<fb::Node> nodes_;
  std::vector<fb::Extent> extents_;
  std::vector<int64_t> data_buffer_counts_;
  std::vector<Buffer> buffers_;
  uint64_t length_ = 0;
};

/// A stream replaces a dictionary whenever a batch brings another. A file may not, and not every reader takes deltas,
/// so it merges the dictionaries of each field and writes the results last.
class IpcOutput final : public Output {
 public:
  IpcOutput(const Field& schema, IpcFormat container, Sink& sink, Scheduler& scheduler)
      : schema_(exported_form(schema)), is_file_(container == IpcFormat::kFile), out_(sink), queue_(scheduler) {
    number_dictionaries(schema_);
  }

  void write(Batch batch) override {
    const uint64_t bytes = batch.bytes;
    pending_bytes_ += bytes;
    queue_.submit(bytes, [this, bytes, batch = std::move(batch)]() -> TaskQueue::Commit {
      auto tables = share_result(decode_batch(batch, schema_));
      for (Column& table : *tables) trim_strings(table, schema_);
      return [this, bytes, tables] {
        for (Column& table : *tables) write_batch(table);
        pending_bytes_ -= bytes;
      };
    });
  }

  void flush() override {
    queue_.commit_all();
    begin();
    out_.flush();
  }

  void finish() override {
    queue_.commit_all();
    begin();
    if (is_file_) write_merged_dictionaries(schema_);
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
    Vector<uint32_t> merged_codes = {};  // Of the entries last seen.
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
    const fb::Block block = body.write(table.size, std::nullopt, out_);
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
        Column entries = child.dictionary->values;
        prepare_children(entries, child_field);
        write_dictionary(std::move(entries), child_field);
      }
    }
  }

  void merge_dictionary(Column& column, const Field& field) {
    Slot& slot = slots_.at(&field);
    const Column& entries = column.dictionary->values;
    const NumberType code_type = *field.form.dictionary;
    if (std::exchange(slot.last_seen, column.dictionary->id) != column.dictionary->id) {
      slot.merged_codes.resize(entries.size);
      merger_of(field).add(*column_array(entries, entries_field(field)), RowRange{0, entries.size}, {},
                           slot.merged_codes.data());
      if (!codes_can_index(code_type, slot.merger->size())) {
        fail(ErrorCode::kLimit,
             "an Arrow IPC file has one dictionary for \"{}\", and its {} entries need wider codes than {}; "
             "the stream format (arrows) can have one for each batch",
             field.name, slot.merger->size(), name_of(code_type));
      }
    }
    if (entries.size == 0) return;
    Vector<uint32_t> codes(column.size);
    kernels::resize_integers(column.values.data(), width_of(code_type), false, column.size, codes.data(),
                             sizeof(uint32_t));
    for (uint32_t& code : codes) code = slot.merged_codes[code];
    column.values = narrow_codes(std::move(codes), code_type);
  }

  DictionaryMerger& merger_of(const Field& field) {
    std::unique_ptr<DictionaryMerger>& merger = slots_.at(&field).merger;
    if (!merger) merger = std::make_unique<DictionaryMerger>(entries_field(field));
    return *merger;
  }

  /// Entries may hold dictionaries themselves, which are merged from them and written before them.
  void write_merged_dictionaries(const Field& field) {
    std::optional<Column> entries;
    if (field.form.dictionary) {
      entries = merger_of(field).finish();
      prepare_children(*entries, field);
    }
    for (const Field& child : field.type->fields) write_merged_dictionaries(child);
    if (entries) dictionary_blocks_.push_back(write_dictionary(std::move(*entries), field));
  }

  fb::Block write_dictionary(Column entries, const Field& field) {
    const Field described = entries_field(field);
    trim_strings(entries, described);
    Body body;
    body.add(entries, described);
    return body.write(entries.size, slots_.at(&field).id, out_);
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
  const bool is_file_;
  SinkWriter out_;
  std::unordered_map<const Field*, Slot> slots_;  // By address: exported_form() copies every level of a type.
  std::vector<fb::Block> dictionary_blocks_;
  std::vector<fb::Block> batch_blocks_;
  uint64_t pending_bytes_ = 0;
  TaskQueue queue_;
};

}  // namespace

std::unique_ptr<Output> make_ipc_output(const Field& schema, IpcFormat format, Sink& sink, Scheduler& scheduler) {
  return std::make_unique<IpcOutput>(schema, format, sink, scheduler);
}

}  // namespace tailrace
