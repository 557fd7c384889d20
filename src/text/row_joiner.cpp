#include "text/row_joiner.h"

#include <array>

namespace tailrace::text {

RowJoiner::RowJoiner(std::span<const std::string> fixed) : row_parts_(fixed.size() - 1) {
  size_t bytes = 0;
  for (const std::string& text : fixed) bytes += text.size() + 2;
  char* out = fixed_.extend(bytes);
  gaps_.reserve(fixed.size());
  for (const std::string& text : fixed) {
    gaps_.push_back({out + 1, text.size()});
    out = std::ranges::copy(text, out + 1).out + 1;
  }
}

Cell RowJoiner::Gap::with_brackets() const {
  text[-1] = close_before;
  text[size] = open_after;
  const size_t before = close_before != 0;
  return {text - before, before + size + (open_after != 0)};
}

void RowJoiner::set(size_t position, const Cells& cells) {
  row_parts_[position] = cells.row_part();
  gaps_[position].open_after = cells.brackets.open;
  gaps_[position + 1].close_before = cells.brackets.close;
  cell_bytes_ += cells.bytes;
}

void RowJoiner::append_rows(uint64_t count, Vector<char>& out, Cell* rows) {
  for (size_t i = 0; i < row_parts_.size(); ++i) row_parts_[i].before = gaps_[i].with_brackets();
  char* room = out.room_for(std::exchange(cell_bytes_, 0) + count * fixed_.size());
  out.resize(kernels::join_rows(row_parts_, gaps_.back().with_brackets(), count, room, rows) - out.data());
}

JoinedCells::JoinedCells(const std::string& separator) : joiner_(std::array{separator, std::string()}) {}

void JoinedCells::print(Printer& printer, const Column& column, RowRange rows) {
  reuse(text_, 0);
  uint64_t* start = reuse(starts_, rows.size() + 1);
  for_each_block(rows, [&](RowRange block) {
    Cell joined[kBlockCells];
    joiner_.set(0, printer.print(column, block));
    joiner_.append_rows(block.size(), text_, joined);
    for (uint64_t i = 0; i < block.size(); ++i) *start++ = joined[i].data - text_.data();
  });
  *start = text_.size();
}

}  // namespace tailrace::text
