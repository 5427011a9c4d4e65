#pragma once

#include <vector>

#include "tensor/files.h"

// Where things are in a zip archive. An entry that is not compressed is a plain run of bytes, which
// can be mapped or changed like those of any other file.
namespace wick {

struct ZipEntry {
  std::string name;
  bool is_plain;  ///< neither compressed nor encrypted
  int64_t position, bytes;
  /// An archive has each checksum twice: in its directory, and before or after the entry.
  int64_t directory_checksum_position, own_checksum_position;
};

/// The entries in the order of their positions. They lie inside the file and do not overlap. Their
/// checksums are not compared, as that would read them all. At most 200,000 are accepted.
std::vector<ZipEntry> read_zip_directory(File& archive);

/// Makes the checksums fit a plain entry whose bytes were changed.
void mend_checksum(File& archive, const ZipEntry& entry);

}  // namespace wick
