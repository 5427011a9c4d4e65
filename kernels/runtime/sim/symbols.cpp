#include "kernels/runtime/sim/symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include WICK_BACKTRACE_HEADER

namespace wick::kernels::sim {
namespace {

constexpr uintptr_t kSharedAlignment = 65536;  // as __shared__ has it

void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

backtrace_state* program() {
  static backtrace_state* const state = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
  return state;
}

struct Symbol {
  std::string_view name;
  uintptr_t begin = 0;
  size_t bytes = 0;
};

Symbol symbol_at(uintptr_t address) {
  Symbol symbol;
  const auto keep = [](void* result, uintptr_t /*address*/, const char* name, uintptr_t begin,
                       uintptr_t bytes) {
    if (name != nullptr) *static_cast<Symbol*>(result) = {name, begin, bytes};
  };
  backtrace_syminfo(program(), address, keep, ignore_error, &symbol);
  return symbol;
}

/// "void wick::f<int>(float*)" gives "f", and "wick::f(float*)::tile" gives "tile".
std::string last_name(std::string_view symbol) {
  const std::string mangled(symbol.substr(0, symbol.find('.')));
  const std::unique_ptr<char, void (*)(void*)> full(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  std::string name;
  int depth = 0;
  for (const char c : std::string_view(full ? full.get() : mangled.c_str())) {
    if (c == '(' || c == '<') ++depth;
    if (depth == 0) c == ':' || c == ' ' ? name.clear() : name.push_back(c);
    if (c == ')' || c == '>') --depth;
  }
  return name;
}

}  // namespace

std::string SourceLine::text() const {
  return line > 0 ? fmt::format("{}:{}", file, line) : "an unknown line";
}

SourceLine source_line(uintptr_t pc) {
  SourceLine found;
  // Called for each function that was inlined there, from the inside out, until it returns 1.
  const auto keep = [](void* result, uintptr_t /*pc*/, const char* file, int line,
                       const char* /*function*/) {
    if (file == nullptr) return 0;
    *static_cast<SourceLine*>(result) = {std::filesystem::path(file).lexically_normal(), line};
    return std::string_view(file).find("kernels/runtime/") == std::string_view::npos ? 1 : 0;
  };
  backtrace_pcinfo(program(), pc - 1, keep, ignore_error, &found);
  constexpr std::string_view kRoot = WICK_ROOT "/";
  if (found.file.starts_with(kRoot)) found.file.erase(0, kRoot.size());
  return found;
}

std::string function_name(const void* function) {
  const Symbol symbol = symbol_at(reinterpret_cast<uintptr_t>(function));
  return symbol.name.empty() ? "a kernel with no symbol (is the program stripped?)"
                             : last_name(symbol.name);
}

bool is_in_standard_library(uintptr_t pc) {
  const std::string_view name = symbol_at(pc).name;
  return name.starts_with("_ZSt") || name.starts_with("_ZNSt") || name.starts_with("_ZNKSt");
}

std::optional<SharedArray> shared_array_near(uintptr_t address) {
  Dl_info module{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (dladdr(reinterpret_cast<void*>(address), &module) == 0) return {};
  // The linker aligned it within its module. A little before an array counts as near it too.
  const auto base = reinterpret_cast<uintptr_t>(module.dli_fbase);
  const uintptr_t begin =
      base + (address + kSharedAlignment / 16 - base) / kSharedAlignment * kSharedAlignment;
  const Symbol symbol = symbol_at(begin);
  if (symbol.begin != begin || is_constant(begin)) return {};  // a constant lies there by chance
  // Well inside a variable of another name, it is the host's, which just happens to lie close by.
  const uintptr_t owner = symbol_at(address).begin;
  if (owner != 0 && owner != begin && address - (begin - 256) >= symbol.bytes + 512) return {};
  return SharedArray{last_name(symbol.name), begin, symbol.bytes};
}

bool is_constant(uintptr_t address) {
  const auto holds = [](dl_phdr_info* module, size_t /*size*/, void* wanted) {
    for (int i = 0; i < module->dlpi_phnum; ++i) {
      const auto& segment = module->dlpi_phdr[i];
      const bool read_only = segment.p_type == PT_GNU_RELRO ||
                             (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0);
      if (read_only &&
          *static_cast<uintptr_t*>(wanted) - module->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(holds, &address) != 0;
}

}  // namespace wick::kernels::sim
