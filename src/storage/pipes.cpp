#include "storage/pipes.h"

#include "base/error.h"
#include "storage/descriptors.h"
#include "storage/temporary_file.h"

namespace tailrace {
namespace {

class BorrowedDescriptorSink final : public Sink {
 public:
  BorrowedDescriptorSink(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  void write(ByteSpan bytes) override { write_all(descriptor_, bytes, name_); }

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace

ReadSome read_standard_input(std::stop_token stop) {
  return [stop = std::move(stop)](std::span<std::byte> destination) {
    return read_available(STDIN_FILENO, destination, "standard input", stop);
  };
}

std::shared_ptr<Sink> descriptor_sink(int descriptor, std::string name) {
  return std::make_shared<BorrowedDescriptorSink>(descriptor, std::move(name));
}

FileBytes copy_to_temporary_file(const ReadSome& read, const std::string& name, const std::stop_token& stop) {
  const auto place = [&] { return format("cannot keep a copy of {}", name); };
  TemporaryFile copy = at_place(place, [] { return TemporaryFile(); });
  Vector<std::byte> buffer(kMiB);
  while (const size_t count = read(buffer)) {
    if (stop.stop_requested()) fail(ErrorCode::kCancelled, "reading the input was cancelled");
    at_place(place, [&] { copy.append(buffer.bytes().first(count)); });
  }
  return std::move(copy).finish(name);
}

}  // namespace tailrace
