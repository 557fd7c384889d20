#include "arrow/ipc_input.h"

#include <atomic>

#include "arrow/ipc_batches.h"

namespace tailrace {
namespace {

using ipc::Message;
using ipc::Verified;
namespace fb = ipc::fb;

/// A large body in a local file is read only where columns and rows are wanted, by the tasks that want them.
StoredBytes body_at(const FileBytes& file, uint64_t offset, uint64_t length) {
  constexpr uint64_t kSmallBody = 256 * kKiB;
  check_within("the file", file.size(), offset, length);
  if (file.in_memory() || file.is_remote() || length <= kSmallBody) return file.read(offset, length);
  return StoredBytes(std::make_shared<PagedRegion>(file, offset, length));
}

/// The messages of the stream format, one after another.
class MessageStream {
 public:
  MessageStream() = default;
  MessageStream(const MessageStream&) = delete;
  MessageStream& operator=(const MessageStream&) = delete;
  virtual ~MessageStream() = default;

  /// Nothing at the end of the input. Only another stream may follow an end marker, and then its schema comes next.
  std::optional<Message> next() {
    const std::optional<uint32_t> length = take_length();
    if (!length) return std::nullopt;
    if (*length != 0) return take_message(*length);
    return at_place([] { return "the bytes after the end of the Arrow IPC stream are no other stream"; },
                    [&] { return take_following_schema(); });
  }

  std::shared_ptr<const ArrowTable> read_schema() {
    const std::optional<Message> message = next();
    if (!message) fail_corrupt("the Arrow IPC stream is empty");
    return std::make_shared<ArrowTable>(ipc::read_schema(message->header->header_as_Schema(), message->header.size()));
  }

 protected:
  /// Fewer bytes only at the end of the input.
  virtual Buffer take_up_to(uint64_t length) = 0;
  virtual StoredBytes take_body_up_to(uint64_t length) { return take_up_to(length); }

 private:
  static void check_complete(uint64_t found, uint64_t expected) {
    if (found != expected) {
      fail_corrupt("the Arrow IPC stream is cut short: expected {} more bytes, found {}", expected, found);
    }
  }

  /// Of the next header: 0 at an end marker, and nothing at the end of the input.
  std::optional<uint32_t> take_length() {
    const Buffer first = take_up_to(sizeof(uint32_t));
    if (first.empty()) return std::nullopt;
    check_complete(first.size(), sizeof(uint32_t));
    const auto word = load<uint32_t>(first.data());
    return word == ipc::kContinuation ? load<uint32_t>(take(sizeof(word)).data()) : word;
  }

  Message take_message(uint32_t header_length) {
    Verified<fb::Message> header(take(header_length));
    const uint64_t body_length = checked_count(header->body_length(), "body length");
    StoredBytes body = take_body_up_to(body_length);
    check_complete(body.size(), body_length);
    return {std::move(header), std::move(body)};
  }

  std::optional<Message> take_following_schema() {
    const std::optional<uint32_t> length = take_length();
    if (!length) return std::nullopt;
    if (*length == 0) fail_corrupt("expected a schema, found an end marker");
    Message message = take_message(*length);
    if (message.header->header_as_Schema() == nullptr) fail_corrupt("expected a schema, found another kind of message");
    return message;
  }

  Buffer take(uint64_t length) {
    Buffer bytes = take_up_to(length);
    check_complete(bytes.size(), length);
    return bytes;
  }
};

class StoredStream final : public MessageStream {
 public:
  StoredStream(FileBytes file, uint64_t position) : file_(std::move(file)), position_(position) {}

  uint64_t position() const { return position_; }

 private:
  Buffer take_up_to(uint64_t length) override {
    const auto [offset, available] = advance(length);
    return file_.read(offset, available);
  }

  StoredBytes take_body_up_to(uint64_t length) override {
    const auto [offset, available] = advance(length);
    return body_at(file_, offset, available);
  }

  Extent advance(uint64_t length) {
    const uint64_t available = std::min(length, file_.size() - position_);
    return {std::exchange(position_, position_ + available), available};
  }

  FileBytes file_;
  uint64_t position_;
};

class PipedStream final : public MessageStream {
 public:
  explicit PipedStream(ReadSome read) : read_(std::move(read)) {}

  void claim() {
    if (claimed_.exchange(true)) fail(ErrorCode::kInvalidArgument, "Arrow IPC from a pipe can be read only once");
  }

 private:
  Buffer take_up_to(uint64_t length) override {
    // The length is only a claim, so memory grows with the bytes that really come.
    constexpr uint64_t kFirstStep = 16 * kMiB;
    Vector<std::byte> bytes;
    while (bytes.size() < length) {
      if (bytes.size() == bytes.capacity())
        bytes.reserve(std::min(length, std::max<uint64_t>(kFirstStep, 4 * bytes.size())));
      const size_t count = read_({bytes.end(), bytes.capacity() - bytes.size()});
      if (count == 0) break;
      bytes.resize(bytes.size() + count);
    }
    return bytes.finish();
  }

  ReadSome read_;
  std::atomic<bool> claimed_ = false;
};

/// `number` counts from the message after the schema, which is 1.
std::string place_of_message(std::string_view name, uint64_t number) { return format("{}, message {}", name, number); }

class MessageBatches final : public BatchPass {
 public:
  MessageBatches(std::shared_ptr<MessageStream> stream, ipc::BatchDecoder decoder, std::string name)
      : stream_(std::move(stream)), decoder_(std::move(decoder)), name_(std::move(name)) {}

  std::optional<Batch> next() override {
    return at_place([&] { return place_of_message(name_, number_); }, [&] { return decode_next(); });
  }

 private:
  std::optional<Batch> decode_next() {
    while (true) {
      ++number_;
      const std::optional<Message> message = stream_->next();
      if (!message) return std::nullopt;
      if (std::optional<Batch> batch = decoder_.decode(*message)) return batch;
    }
  }

  std::shared_ptr<MessageStream> stream_;
  ipc::BatchDecoder decoder_;
  std::string name_;
  uint64_t number_ = 0;
};

InputPtr open_stream(const FileBytes& file) {
  StoredStream head(file, 0);
  const std::shared_ptr<const ArrowTable> table = head.read_schema();
  const auto start = [file, table, position = head.position()](const std::vector<uint32_t>& columns) {
    return std::make_unique<MessageBatches>(std::make_shared<StoredStream>(file, position),
                                            ipc::BatchDecoder(table, columns, IpcFormat::kStream), file.name());
  };
  return sequential_input(table->schema, std::nullopt, start);
}

/// A message of a file, whose body has not been read.
struct IndexEntry {
  Verified<fb::Message> header;
  Extent body;
};

Verified<fb::Footer> read_footer(const FileBytes& file) {
  constexpr uint64_t kTailBytes = sizeof(uint32_t) + kIpcMagic.size();
  const Buffer tail = file.read(file.size() - std::min(kTailBytes, file.size()), std::min(kTailBytes, file.size()));
  if (tail.size() < kTailBytes || !text_of(tail.span()).ends_with(kIpcMagic)) {
    fail_corrupt("the Arrow IPC file is cut short: it does not end with \"{}\"", kIpcMagic);
  }
  const uint64_t length = load<uint32_t>(tail.data());
  const uint64_t end = file.size() - kTailBytes;
  if (length > end) fail_corrupt("the Arrow IPC footer claims {} of the file's {} bytes", length, file.size());
  return Verified<fb::Footer>(file.read(end - length, length));
}

/// Reads the headers of the dictionaries and then of the batches, which tell the number of rows.
std::vector<IndexEntry> read_index(const FileBytes& file, const Verified<fb::Footer>& footer) {
  std::vector<Extent> extents;
  uint64_t header_bytes = 0;
  for (const auto* blocks : {footer->dictionaries(), footer->batches()}) {
    for (size_t i = 0; i < size_of(blocks); ++i) {
      const auto block = ipc::item_of<fb::Block>(blocks, i);
      extents.push_back(
          {checked_count(block.offset(), "offset"), checked_count(block.header_length(), "header length")});
      header_bytes += extents.back().length;
    }
  }
  if (header_bytes > file.size()) fail_corrupt("the blocks of the Arrow IPC footer overlap");

  std::vector<IndexEntry> index;
  index.reserve(extents.size());
  for (const Buffer& framed : file.read(extents)) {
    Bytes bytes(framed.span(), "an Arrow IPC block");
    const ByteSpan flatbuffer = ipc::take_framed(bytes);
    Verified<fb::Message> header(framed.slice(flatbuffer.data() - framed.data(), flatbuffer.size()));
    const Extent body{extents[index.size()].offset + framed.size(),
                      checked_count(header->body_length(), "body length")};
    check_within("the file", file.size(), body.offset, body.length);
    index.push_back({std::move(header), body});
  }
  return index;
}

/// The footer of the last of several files end to end would lead to the first one's batches, if they are alike.
void check_single_file(const FileBytes& file, const std::vector<IndexEntry>& index, uint64_t footer_bytes) {
  constexpr uint64_t kUsualEnding = 64;  // An end marker and padding before the footer, and its length and magic after.
  constexpr uint64_t kMostSearched = kMiB;
  uint64_t end = 0;
  for (const IndexEntry& entry : index) end = std::max(end, entry.body.offset + entry.body.length);
  if (index.empty() || file.size() - end <= footer_bytes + kUsualEnding) return;
  const Buffer unlisted = file.read(end, std::min(file.size() - end, footer_bytes + kMostSearched));
  if (text_of(unlisted.span()).find(format("{0}{0}", kIpcMagic)) != std::string_view::npos) {
    fail_corrupt(
        "several Arrow IPC files lie end to end, which only streams (arrows) may; open them as a list of files");
  }
}

uint64_t count_rows(const std::vector<IndexEntry>& index) {
  uint64_t rows = 0;
  for (const IndexEntry& entry : index) {
    if (const fb::RecordBatch* batch = entry.header->header_as_RecordBatch()) {
      rows = checked_count(static_cast<int64_t>(rows + checked_count(batch->rows(), "row count")), "row count");
    }
  }
  return rows;
}

class FileBatches final : public BatchPass {
 public:
  FileBatches(FileBytes file, std::shared_ptr<const std::vector<IndexEntry>> index, ipc::BatchDecoder decoder)
      : file_(std::move(file)), index_(std::move(index)), decoder_(std::move(decoder)) {}

  std::optional<Batch> next() override {
    while (next_ < index_->size()) {
      if (std::optional<Batch> batch = decode_next()) return batch;
    }
    return std::nullopt;
  }

  uint64_t skip(uint64_t rows) override {
    uint64_t skipped = 0;
    while (next_ < index_->size() && skipped < rows) {
      const fb::RecordBatch* batch = (*index_)[next_].header->header_as_RecordBatch();
      if (batch == nullptr) {
        decode_next();  // A dictionary, which later batches need.
      } else if (std::cmp_less_equal(batch->rows(), rows - skipped)) {
        skipped += batch->rows();
        ++next_;
      } else {
        break;
      }
    }
    return skipped;
  }

 private:
  std::optional<Batch> decode_next() {
    const IndexEntry& entry = (*index_)[next_++];
    return at_place(
        [&] { return place_of_message(file_.name(), next_); },
        [&] { return decoder_.decode({entry.header, body_at(file_, entry.body.offset, entry.body.length)}); });
  }

  FileBytes file_;
  std::shared_ptr<const std::vector<IndexEntry>> index_;
  ipc::BatchDecoder decoder_;
  size_t next_ = 0;
};

InputPtr open_file(const FileBytes& file) {
  const Verified<fb::Footer> footer = read_footer(file);
  const auto table = std::make_shared<const ArrowTable>(ipc::read_schema(footer->schema(), footer.size()));
  const auto index = std::make_shared<const std::vector<IndexEntry>>(read_index(file, footer));
  check_single_file(file, *index, footer.size());
  return sequential_input(
      table->schema, count_rows(*index), [file, index, table](const std::vector<uint32_t>& columns) {
        return std::make_unique<FileBatches>(file, index, ipc::BatchDecoder(table, columns, IpcFormat::kFile));
      });
}

/// Whether `head` starts as the FlatBuffer of a schema message does, in a message of `length` bytes.
bool starts_schema_message(Bytes head, uint32_t length) {
  constexpr uint32_t kFarthestRoot = 32;  // Writers put the root table and its vtable first.
  if (head.size() < kFarthestRoot + sizeof(int32_t) || length > INT32_MAX || length % 4 != 0) return false;
  const auto root = head.read<uint32_t>(0);
  if (root < sizeof(root) || root > kFarthestRoot || root % 4 != 0 || root >= length) return false;
  const int64_t vtable = int64_t{root} - head.read<int32_t>(root);
  return vtable >= 4 && vtable < length && vtable % 2 == 0 && vtable != root;
}

}  // namespace

std::optional<IpcFormat> detect_ipc(ByteSpan head) {
  if (text_of(head).starts_with(kIpcMagic) && head.size() > kIpcMagic.size() &&
      head[kIpcMagic.size()] == std::byte{0}) {
    return IpcFormat::kFile;
  }
  if (head.size() < sizeof(uint32_t)) return std::nullopt;
  Bytes bytes(head, "the head");
  const auto first = bytes.take<uint32_t>();
  if (first == ipc::kContinuation || starts_schema_message(bytes, first)) return IpcFormat::kStream;
  return std::nullopt;
}

InputPtr open_ipc(const FileBytes& bytes) {
  const Buffer head = bytes.read(0, std::min<uint64_t>(kIpcMagic.size(), bytes.size()));
  const bool is_file = text_of(head.span()) == kIpcMagic;
  return at_place([&] { return bytes.name(); }, [&] { return is_file ? open_file(bytes) : open_stream(bytes); });
}

InputPtr open_ipc_pipe(ReadSome read, std::string name) {
  const auto stream = std::make_shared<PipedStream>(std::move(read));
  const std::shared_ptr<const ArrowTable> table = at_place([&] { return name; }, [&] { return stream->read_schema(); });
  const auto start = [stream, table, name = std::move(name)](const std::vector<uint32_t>& columns) {
    stream->claim();
    return std::make_unique<MessageBatches>(stream, ipc::BatchDecoder(table, columns, IpcFormat::kStream), name);
  };
  return sequential_input(table->schema, std::nullopt, start);
}

}  // namespace tailrace
