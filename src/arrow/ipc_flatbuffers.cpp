#include "arrow/ipc_flatbuffers.h"

namespace tailrace::ipc {

template <class Root>
Verified<Root>::Verified(Buffer bytes) : bytes_(std::move(bytes)) {
  const char* what = std::is_same_v<Root, fb::Footer> ? "the Arrow IPC footer" : "an Arrow IPC header";
  const fb::Version version = verified_root<Root>(bytes_, what).version();
  // Arrow 0.14 left the version out of its footers. Each message has one too.
  if (std::is_same_v<Root, fb::Message> && version != fb::Version::V4 && version != fb::Version::V5) {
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
