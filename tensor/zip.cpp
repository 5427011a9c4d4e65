#include "tensor/zip.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/runtime/error.h"

namespace wick {
namespace {

constexpr uint64_t kMostEntries = 200'000;
constexpr int64_t kLongestName = 1024;

// The records of PKWARE's APPNOTE.TXT, section 4.3, as the positions of their fields.
struct LocalHeader {
  static constexpr uint32_t kSignature = 0x04034b50;
  static constexpr int64_t kChecksum = 14, kNameBytes = 26, kExtraBytes = 28, kName = 30;
};
struct DirectoryRecord {
  static constexpr uint32_t kSignature = 0x02014b50;
  static constexpr int64_t kChecksum = 16, kPacked = 20, kUnpacked = 24, kHeader = 42, kName = 46;
};
constexpr uint32_t kDescriptorSignature = 0x08074b50;
constexpr uint16_t kZip64Field = 1;
constexpr unsigned kIsEncrypted = 1U << 0;
constexpr unsigned kHasDescriptor = 1U << 3;  // the checksum comes after the entry

void check_intact(bool holds) { check(holds, "it is a zip archive that is cut off or damaged"); }

template <class Number>
Number number_at(File& archive, int64_t position) {
  Number number = 0;
  archive.read(position, &number, sizeof(number));
  return number;
}

struct Place {
  int64_t header, bytes;
};

// A number that needs over 32 bits has all ones in its own field, and comes in an extra one
// (section 4.5.3). The minizip of Debian 12 overlooks that, which loses all that lies past 4 GB.
Place place_of_entry(File& archive, int64_t record, const unz_file_info64& info) {
  int64_t next = record + DirectoryRecord::kName + static_cast<int64_t>(info.size_filename);
  const int64_t end = next + static_cast<int64_t>(info.size_file_extra);
  while (next < end && number_at<uint16_t>(archive, next) != kZip64Field)
    next += 4 + number_at<uint16_t>(archive, next + 2);
  next += 4;  // past the field's id and length

  const auto widened = [&](int64_t field) {
    uint64_t number = number_at<uint32_t>(archive, record + field);
    if (number == UINT32_MAX) {
      check_intact(next + 8 <= end);
      number = number_at<uint64_t>(archive, std::exchange(next, next + 8));
    }
    return static_cast<int64_t>(std::min<uint64_t>(number, INT64_MAX));
  };
  widened(DirectoryRecord::kUnpacked);
  const int64_t bytes = widened(DirectoryRecord::kPacked);
  return {widened(DirectoryRecord::kHeader), bytes};
}

ZipEntry current_entry(unzFile zip, File& archive) {
  unz_file_info64 info{};
  std::array<char, kLongestName> name{};
  check_intact(unzGetCurrentFileInfo64(zip, &info, name.data(), name.size(), nullptr, 0, nullptr,
                                       0) == UNZ_OK);
  check(info.size_filename <= name.size(), "it has an entry whose name is over {} bytes long",
        kLongestName);
  const auto record = static_cast<int64_t>(unzGetOffset64(zip));
  check_intact(number_at<uint32_t>(archive, record) == DirectoryRecord::kSignature);

  const auto [header, bytes] = place_of_entry(archive, record, info);
  check_intact(header < record && number_at<uint32_t>(archive, header) == LocalHeader::kSignature);
  const int64_t position = header + LocalHeader::kName +
                           number_at<uint16_t>(archive, header + LocalHeader::kNameBytes) +
                           number_at<uint16_t>(archive, header + LocalHeader::kExtraBytes);
  check_intact(bytes <= record - position);

  int64_t own_checksum = header + LocalHeader::kChecksum;
  if ((info.flag & kHasDescriptor) != 0) {
    own_checksum = position + bytes;  // or after a signature, which is optional
    if (number_at<uint32_t>(archive, own_checksum) == kDescriptorSignature) own_checksum += 4;
  }
  return {.name = {name.data(), info.size_filename},
          .is_plain = info.compression_method == 0 && (info.flag & kIsEncrypted) == 0,
          .position = position,
          .bytes = bytes,
          .directory_checksum_position = record + DirectoryRecord::kChecksum,
          .own_checksum_position = own_checksum};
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
