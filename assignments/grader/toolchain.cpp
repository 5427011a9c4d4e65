#include "assignments/grader/toolchain.h"

#include <nlohmann/json.hpp>

namespace wick::classroom {
namespace {

// Under the 768 MB that Gradescope gives by default. An ordinary file needs a third of it.
constexpr Limits kCompilerLimits{.seconds = 40, .memory_bytes = 680 << 20};

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

Toolchain::Toolchain()
    : install_(std::filesystem::canonical("/proc/self/exe").parent_path().parent_path()) {
  const auto json =
      nlohmann::json::parse(read_file(install_ / "share/wick/toolchain.json", 1 << 20));
  compiler_ = json.at("compiler");
  definitions_ = json.at("definitions");
  for (const std::string name : json.at("own_libraries"))
    libraries_.push_back(install_ / "lib/wick" / name);
  append(libraries_, json.at("system_libraries"));
  append(libraries_, {"-Xlinker", "-rpath", "-Xlinker", install_ / "lib/wick"});
}

Toolchain Toolchain::as(std::string user) const {
  Toolchain other = *this;
  other.user_ = std::move(user);
  return other;
}

Ending Toolchain::compile(const Path& source, const Path& object) const {
  std::vector<std::string> arguments = {"bash", install_ / "lib/cmake/wick/compile_for_sim.sh",
                                        compiler_};
  append(arguments, {"-std=c++20", "-g", "-O0", "-Wall", "-Wextra", "-Werror=return-type",
                     "-Wno-missing-field-initializers", "-Wno-sign-compare"});
  // With this, an index past the end of a std::vector stops the program and says so.
  append(arguments, {"-D_GLIBCXX_ASSERTIONS", "-isystem", install_ / "include/wick"});
  append(arguments, definitions_);
  // The checker then names a line without the path of a temporary folder.
  arguments.push_back("-fdebug-prefix-map=" + source.parent_path().string() + "=.");
  if (source.extension() == ".cu") arguments.emplace_back("-DWICK_SIM_KERNELS");
  if (compiler_.find("clang") == std::string::npos) arguments.emplace_back("-fno-var-tracking");
  // Hidden tests find the assignment's headers beside the object.
  append(arguments,
         {"-I", object.parent_path(), "-x", "c++", "-c", source.filename(), "-o", object});
  return run({arguments, source.parent_path(), kCompilerLimits, user_});
}

Ending Toolchain::link(const std::vector<Path>& objects, const Path& program) const {
  std::vector<std::string> arguments = {compiler_, "-o", program};
  append(arguments, {objects.begin(), objects.end()});
  append(arguments, libraries_);
  return run({arguments, program.parent_path(), kCompilerLimits, user_});
}

std::filesystem::file_time_type Toolchain::install_time() const {
  return std::filesystem::last_write_time(install_ / "bin/classroom");
}

}  // namespace wick::classroom
