#include "arrow/ipc_flatbuffers.h"

#include "base/error.h"
#include "base/limits.h"

namespace tailrace::ipc {

template <class Root>
Verified<Root>::Verified(const Buffer& bytes) : bytes_(bytes.aligned(kAlignment)) {
  flatbuffers::Verifier::Options options;
  options.max_depth = 8 * limits::kTypeDepth;  // Well above the limit on types, which then gives the clearer message.
  options.max_tables = static_cast<uint32_t>(size());  // Shared tables could otherwise make the walk exponential.
  const auto* data = reinterpret_cast<const uint8_t*>(bytes_.data());
  if (size() == 0 || size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      !flatbuffers::Verifier(data, size(), options).VerifyBuffer<Root>()) {
    fail_corrupt("the {} bytes of an Arrow IPC {} are damaged", size(),
                 std::is_same_v<Root, fb::Footer> ? "footer" : "message header");
  }
  const fb::Version version = (*this)->version();
  if (version != fb::Version::V4 && version != fb::Version::V5) {
    fail(ErrorCode::kUnsupported, "Arrow IPC version {} cannot be read, only 4 and 5", static_cast<int>(version) + 1);
  }
}

template class Verified<fb::Message>;
template class Verified<fb::Footer>;

ByteSpan take_framed(Bytes& bytes) {
  const auto first = bytes.take<uint32_t>();
  return bytes.take(first == kContinuation ? bytes.take<uint32_t>() : first).span();
}

std::string frame_message(flatbuffers::FlatBufferBuilder& builder, fb::Header kind, flatbuffers::Offset<void> header,
                          uint64_t body_length) {
  builder.Finish(fb::CreateMessage(builder, fb::Version::V5, kind, header, static_cast<int64_t>(body_length)));
  const auto length = static_cast<uint32_t>(round_up(builder.GetSize(), kAlignment));
  const uint32_t framing[] = {kContinuation, length};
  std::string framed(sizeof(framing) + length, '\0');
  copy_bytes(framed.data(), framing, sizeof(framing));
  copy_bytes(framed.data() + sizeof(framing), builder.GetBufferPointer(), builder.GetSize());
  return framed;
}

}  // namespace tailrace::ipc
