// The record batches and dictionaries of Arrow IPC, as lazy arrays.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "arrow/arrow_data.h"
#include "arrow/ipc_flatbuffers.h"
#include "arrow/ipc_format.h"
#include "scan/input.h"

namespace tailrace::ipc {

struct Message {
  Verified<fb::Message> header;
  StoredBytes body;
};

/// Turns the messages that follow a schema into batches, and keeps the dictionaries that they refer to.
class BatchDecoder {
 public:
  /// Only `columns` are made into arrays.
  BatchDecoder(std::shared_ptr<const ArrowTable> table, std::vector<uint32_t> columns, IpcFormat container);

  /// Returns a record batch. A dictionary batch is kept and gives nothing, as does the schema of a stream that follows
  /// another, which must have the same names and types.
  std::optional<Batch> decode(const Message& message);

 private:
  struct Entries {
    const ArrowField* field;
    std::vector<ArrayPtr> chunks = {};                    // The dictionary and its deltas.
    std::shared_ptr<const DictionaryValues> values = {};  // Made of the chunks when a batch first needs them.
  };
  class BodyReader;

  void declare_dictionaries(const ArrowField& field);
  void begin_next_stream(ArrowTable table);
  void decode_dictionary(const fb::DictionaryBatch& batch, const Message& message);
  std::shared_ptr<const DictionaryValues> dictionary(int64_t id);

  std::shared_ptr<const ArrowTable> table_;
  std::vector<uint32_t> columns_;
  IpcFormat container_;
  std::unordered_map<int64_t, Entries> dictionaries_;
};

}  // namespace tailrace::ipc
