// find_package(wick) adds this file to a program, which then finds the install's bundled digits. It
// replaces a weak function in tensor/files.cpp.
namespace wick {
const char* root_at_build_time() { return WICK_ROOT; }
}  // namespace wick
