#include "tensor/zip.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>

#include "kernels/runtime/error.h"

namespace wick {
namespace {

constexpr uint64_t kMostEntries = 200'000;
constexpr int64_t kLongestName = 1024;

// From PKWARE's APPNOTE.TXT, sections 4.3.7, 4.3.9, 4.3.12 and 4.4.4.
constexpr int64_t kLocalHeaderBytes = 30;  // before the name and the extra field
constexpr int64_t kChecksumInLocalHeader = 14;
constexpr int64_t kChecksumInDirectory = 16;
constexpr uint32_t kDirectorySignature = 0x02014b50;
constexpr uint32_t kDescriptorSignature = 0x08074b50;
constexpr unsigned kIsEncrypted = 1U << 0;
constexpr unsigned kHasDescriptor = 1U << 3;  // the checksum comes after the entry

void check_intact(bool holds) { check(holds, "it is a zip archive that is cut off or damaged"); }

uint32_t word_at(File& archive, int64_t position) {
  uint32_t word = 0;
  archive.read(position, &word, sizeof(word));
  return word;
}

ZipEntry current_entry(unzFile zip, File& archive) {
  unz_file_info64 info{};
  std::array<char, kLongestName> name{};
  check_intact(unzGetCurrentFileInfo64(zip, &info, name.data(), name.size(), nullptr, 0, nullptr,
                                       0) == UNZ_OK);
  check(info.size_filename <= name.size(), "it has an entry whose name is over {} bytes long",
        kLongestName);

  constexpr int kRaw = 1;  // prepare no decompression
  check_intact(unzOpenCurrentFile2(zip, nullptr, nullptr, kRaw) == UNZ_OK);
  const uint64_t position = unzGetCurrentFileZStreamPos64(zip);
  const int64_t extra_bytes = unzGetLocalExtrafield(zip, nullptr, 0);
  unzCloseCurrentFile(zip);

  const uint64_t size = archive.size();
  const uint64_t record = unzGetOffset64(zip);
  check_intact(record <= size && position <= record && info.compressed_size <= record - position);
  ZipEntry entry{
      .name = {name.data(), info.size_filename},
      .is_plain = info.compression_method == 0 && (info.flag & kIsEncrypted) == 0,
      .position = static_cast<int64_t>(position),
      .bytes = static_cast<int64_t>(info.compressed_size),
      .directory_checksum_position = static_cast<int64_t>(record) + kChecksumInDirectory};
  check_intact(word_at(archive, static_cast<int64_t>(record)) == kDirectorySignature);

  if ((info.flag & kHasDescriptor) != 0) {
    const int64_t end = entry.position + entry.bytes;
    const bool is_signed = word_at(archive, end) == kDescriptorSignature;  // which is optional
    entry.own_checksum_position = is_signed ? end + 4 : end;
  } else {
    const int64_t header =
        entry.position - extra_bytes - std::ssize(entry.name) - kLocalHeaderBytes;
    entry.own_checksum_position = header + kChecksumInLocalHeader;
  }
  return entry;
}

}  // namespace

std::vector<ZipEntry> read_zip_directory(File& archive) {
  const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen64(archive.path().c_str()), unzClose);
  unz_global_info64 info{};
  check_intact(zip != nullptr && unzGetGlobalInfo64(zip.get(), &info) == UNZ_OK);
  check(info.number_entry <= kMostEntries, "it has {} entries, and the limit is {}",
        info.number_entry, kMostEntries);

  std::vector<ZipEntry> entries;
  for (uint64_t i = 0; i < info.number_entry; ++i) {
    check_intact((i == 0 ? unzGoToFirstFile(zip.get()) : unzGoToNextFile(zip.get())) == UNZ_OK);
    entries.push_back(current_entry(zip.get(), archive));
  }
  std::ranges::sort(entries, {}, &ZipEntry::position);
  for (size_t i = 1; i < entries.size(); ++i)
    check_intact(entries[i - 1].position + entries[i - 1].bytes < entries[i].position);
  return entries;
}

void mend_checksum(File& archive, const ZipEntry& entry) {
  std::vector<Bytef> piece(std::min<int64_t>(entry.bytes, 1 << 20));
  uint32_t checksum = 0;
  for (int64_t done = 0; done < entry.bytes; done += std::ssize(piece)) {
    const int64_t bytes = std::min(std::ssize(piece), entry.bytes - done);
    archive.read(entry.position + done, piece.data(), bytes);
    checksum = crc32(checksum, piece.data(), bytes);
  }
  archive.write_at(entry.directory_checksum_position, &checksum, sizeof(checksum));
  archive.write_at(entry.own_checksum_position, &checksum, sizeof(checksum));
}

}  // namespace wick
