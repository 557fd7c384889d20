#include "parquet/read/chunk.h"

#include "base/resources.h"

namespace tailrace::parquet::read {

Chunk::Chunk(const File& file, size_t group, uint32_t leaf, const OffsetIndexes& indexes, PageCache& cache)
    : file_(file),
      group_(group),
      leaf_number_(leaf),
      leaf_(file.leaves()[leaf]),
      rows_(file.footer().group_rows(group).size()),
      indexes_(indexes),
      cache_(cache),
      metadata_(file.chunk(group, leaf)),
      bytes_(file.footer(), metadata_),
      progress_{.offset = metadata_.pages.offset} {}

std::string Chunk::place(uint32_t first_page, uint32_t last_page) const {
  const std::string chunk = file_.place_of(group_, leaf_number_);
  if (first_page == last_page) return format("{}, page {}", chunk, first_page);
  return format("{}, pages {} to {}", chunk, first_page, last_page);
}

std::vector<Piece> Chunk::pieces(const Selection& rows) const {
  const bool rows_may_span_pages = leaf_.max_repetition() > 0 && !is_indexed();
  std::vector<Piece> found;
  for (uint64_t position = 0; position < rows.size();) {
    std::optional<PagePlace> page = place_of_row(rows[position]);
    const uint64_t end = rows.rank(page->rows.end);
    if (found.empty() || found.back().page_number != page->number) found.push_back({cached(*page), page->number});
    found.back().slots = rows.slice(position, end - position).minus(page->rows.begin);
    position = end;

    if (!rows_may_span_pages || rows[end - 1] + 1 != page->rows.end) continue;
    while ((page = place_after(*page)) && page->continues_row) {
      found.push_back({.page = cached(*page), .page_number = page->number, .finishes_row = true});
      if (!page->rows.empty()) break;
    }
  }
  return found;
}

const std::shared_ptr<const DictionaryValues>& Chunk::dictionary() const {
  const auto open_dictionary = [&] {
    const uint64_t start = metadata_.pages.offset;
    const uint64_t indexed_bytes = is_indexed() ? pages_.front().extent.offset - start : 0;
    StoredPage page =
        indexed_bytes > 0 ? bytes_.page_in({start, indexed_bytes}) : bytes_.page_at(start, bytes_.header_at(start));
    if (page.header.type != PageType::kDictionary) fail_corrupt("there is none, though a page refers to it");
    return open_dictionary_page(leaf_, checked(std::move(page)));
  };
  return dictionary_.get([&] {
    const auto place = [&] { return file_.place_of(group_, leaf_number_) + ", dictionary page"; };
    return dictionary_values(at_place(place, open_dictionary), leaf_.is_declared_dictionary);
  });
}

/// Once this is true, pages_ is complete and no longer changes.
bool Chunk::is_indexed() const {
  return is_indexed_.get([&] {
    if (bytes_.is_small()) return false;
    const std::vector<PageLocation> locations =
        at_place([&] { return file_.place_of(group_, leaf_number_); }, [&] { return indexes_.of(metadata_, rows_); });
    std::vector<PagePlace> pages(locations.size());
    for (uint32_t i = 0; i < pages.size(); ++i) {
      // The index also has each page's size, which some writers count without the header.
      const PageLocation next = i + 1 < pages.size() ? locations[i + 1] : PageLocation{metadata_.pages.end(), rows_};
      pages[i] = {
          i, {locations[i].offset, next.offset - locations[i].offset}, {locations[i].first_row, next.first_row}};
    }
    const std::lock_guard lock(mutex_);
    pages_ = std::move(pages);
    return !pages_.empty();
  });
}

/// `find()` gives an iterator into pages_. More pages are found for as long as that is the end.
template <class Find>
std::optional<Chunk::PagePlace> Chunk::find_place(const Find& find) const {
  const auto known = [&]() -> std::optional<PagePlace> {
    const std::lock_guard lock(mutex_);
    const auto found = find();
    return found == pages_.end() ? std::nullopt : std::optional(*found);
  };
  const bool is_complete = is_indexed();
  std::optional<PagePlace> page = known();
  while (!page && !is_complete) {
    // The lock is let go after each page, so that a thread which waits for an earlier one gets it at once.
    const std::lock_guard lock(finding_mutex_);
    page = known();
    if (!page && !find_next_page()) break;
  }
  return page;
}

Chunk::PagePlace Chunk::place_of_row(uint64_t row) const {
  const auto end_of = [](const PagePlace& page) { return page.rows.end; };
  const std::optional<PagePlace> page = find_place([&] { return std::ranges::upper_bound(pages_, row, {}, end_of); });
  if (!page) fail_corrupt("{}: its pages end before its {} rows do", file_.place_of(group_, leaf_number_), rows_);
  return *page;
}

std::optional<Chunk::PagePlace> Chunk::place_after(const PagePlace& page) const {
  return find_place([&] { return pages_.begin() + page.number + 1; });
}

/// Goes on by one page, of any type. Returns false at the chunk's end.
bool Chunk::find_next_page() const {
  Resources::current()->check_cancelled();
  Progress progress = progress_;
  const bool has_all = progress.rows == rows_ && progress.entries >= metadata_.entries;
  if (has_all || progress.offset == metadata_.pages.end()) return false;

  PagePlace page{.number = progress.pages};
  const auto place_of_page = [&] { return place(page.number, page.number); };
  const PageHeader header = at_place(place_of_page, [&] { return bytes_.header_at(progress.offset); });
  page.header = header;
  page.extent = {progress.offset, header.total_bytes()};
  if (header.type == PageType::kDictionary && progress.offset != metadata_.pages.offset) {
    fail_corrupt("{}: a dictionary page is not the chunk's first", place_of_page());
  }
  const bool has_entries = header.has_data() && header.entries > 0;
  if (has_entries) {
    count_rows(page, progress);
    progress = {.rows = page.rows.end, .entries = progress.entries + header.entries, .pages = progress.pages + 1};
  }
  progress.offset = page.extent.end();

  const std::lock_guard lock(mutex_);
  if (has_entries) pages_.push_back(page);
  progress_ = progress;
  return true;
}

void Chunk::count_rows(PagePlace& page, const Progress& before) const {
  DataPagePtr opened = leaf_.max_repetition() > 0 ? open(page) : nullptr;
  const uint64_t count = opened ? opened->levels.slots(0) : page.header->entries;
  page.rows = {before.rows, before.rows + count};
  page.continues_row = opened && opened->levels.continues_row();
  if (page.rows.end > rows_)
    fail_corrupt("{}: it goes on past the row group's {} rows", place(page.number, page.number), rows_);
  if (page.continues_row && before.rows == 0)
    fail_corrupt("{}: it starts within a row", place(page.number, page.number));
  if (opened) cache_.get(leaf_number_, page.extent.offset, page.touched_rows(), [&] { return opened; });
}

DataPagePtr Chunk::cached(const PagePlace& page) const {
  return cache_.get(leaf_number_, page.extent.offset, page.touched_rows(), [&] {
    DataPagePtr opened = open(page);
    const Levels& levels = opened->levels;
    if (levels.slots(0) != page.rows.size() || levels.continues_row() != page.continues_row) {
      fail_corrupt("{}: it does not hold the {} rows that the offset index gives it", place(page.number, page.number),
                   page.rows.size());
    }
    return opened;
  });
}

DataPagePtr Chunk::open(const PagePlace& page) const {
  return at_place([&] { return place(page.number, page.number); },
                  [&] {
                    const StoredPage stored = checked(page.header ? bytes_.page_at(page.extent.offset, *page.header)
                                                                  : bytes_.page_in(page.extent));
                    const uint64_t most = leaf_.max_repetition() == 0 ? page.rows.size() : metadata_.entries;
                    if (!stored.header.has_data() || stored.header.entries == 0) fail_corrupt("it has no data");
                    if (stored.header.entries > most)
                      fail_corrupt("it has {} values, expected at most {}", stored.header.entries, most);
                    return open_data_page(leaf_, stored);
                  });
}

StoredPage Chunk::checked(StoredPage page) const {
  if (file_.verifies_checksums()) page.check_crc();
  return page;
}

void Chunk::add_extents(const Selection& rows, std::vector<Extent>& extents) const {
  const Extent& all = metadata_.pages;
  if (rows.empty() || file_.footer().holds(all)) return;
  if (bytes_.is_small()) return extents.push_back(all);
  if (!is_indexed()) return add_guessed_extents(rows.bounds(), extents);

  const uint64_t dictionary_bytes = pages_.front().extent.offset - all.offset;
  if (dictionary_bytes > 0 && dictionary_.peek() == nullptr) extents.push_back({all.offset, dictionary_bytes});
  for (uint64_t position = 0; position < rows.size();) {
    const PagePlace page = place_of_row(rows[position]);
    extents.push_back(page.extent);
    position = rows.rank(page.rows.end);
  }
}

/// All that lies before the rows has to be read to find them, as far as it has not been yet. Where they end is guessed
/// from the bytes and the rows that are left, with half a block to spare.
void Chunk::add_guessed_extents(RowRange rows, std::vector<Extent>& extents) const {
  const Extent& all = metadata_.pages;
  const std::lock_guard lock(mutex_);
  const auto page_of = [&](uint64_t row) {
    return std::ranges::upper_bound(pages_, row, {}, [](const PagePlace& page) { return page.rows.end; });
  };
  const uint64_t begin = rows.begin < progress_.rows ? page_of(rows.begin)->extent.offset : progress_.offset;
  uint64_t end = 0;
  if (rows.end <= progress_.rows) {
    end = page_of(rows.end - 1)->extent.end();
  } else {
    const Uint128 share =
        Uint128{all.end() - progress_.offset} * (rows.end - progress_.rows) / (rows_ - progress_.rows);
    end = std::min<uint64_t>(all.end(), progress_.offset + share + ChunkBytes::kBlockBytes / 2);
  }
  bytes_.add_blocks({begin, end - begin}, extents);
}

const Chunk& RowGroup::chunk(uint32_t leaf) {
  const std::lock_guard lock(mutex_);
  return chunks_.try_emplace(leaf, *file_, number_, leaf, *indexes_, cache_).first->second;
}

}  // namespace tailrace::parquet::read
