// Keeps the book true to the code. docs/contributing.md says how to use it.
#include <algorithm>
#include <cstdlib>

#include "book/tool/excerpts.h"
#include "book/tool/site.h"
#include "kernels/runtime/error.h"

namespace wick::book {
namespace {

namespace fs = std::filesystem;

const Path kRoot = source_root();

std::string quoted(const Path& path) {
  std::string text = "'";
  for (const char c : path.string()) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + '\'';
}

void shell(const std::string& command) {
  check(std::system(command.c_str()) == 0, "this failed: {}", command);
}

Path programs() { return fs::canonical("/proc/self/exe").parent_path(); }

Path workshop() { return programs().parent_path() / "book-runs"; }

Path stored_output(const std::string& tutorial) {
  return kRoot / "book/output" / (tutorial + ".txt");
}

std::vector<std::string> tutorials() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(kRoot / "tutorials")) {
    const Path extension = entry.path().extension();
    if ((extension == ".cpp" || extension == ".cu") && entry.path().stem() != "tutorial")
      names.push_back(entry.path().stem());
  }
  return names;
}

/// Runs a tutorial as a reader does who has no GPU and has downloaded nothing, and returns all that
/// it prints.
std::string run_tutorial(const std::string& name) {
  fs::remove_all(workshop());
  fs::create_directories(workshop() / "out" / name);
  shell(fmt::format("cd {} && CUDA_VISIBLE_DEVICES= XDG_CACHE_HOME=$PWD {} >output 2>&1",
                    quoted(workshop()), quoted(programs() / name)));
  return read_file(workshop() / "output", 1 << 24);
}

void fill_pages(const std::vector<Path>& pages) {
  for (const Path& page : pages) {
    const std::string text = read_file(kRoot / page, 1 << 24);
    try {
      if (const std::string filled = fill_excerpts(text, kRoot); filled != text)
        write_file(kRoot / page, filled);
    } catch (const Error& error) {
      fail("{}: {}", page.string(), error.what());
    }
  }
}

void renew(const std::string& tutorial) {
  write_file(stored_output(tutorial), run_tutorial(tutorial));
  const Path figures = kRoot / "book/figures" / tutorial;
  fs::remove_all(figures);
  fs::create_directories(figures);
  for (const fs::directory_entry& entry : fs::directory_iterator(workshop() / "out" / tutorial)) {
    const Path& file = entry.path();
    if (file.extension() == ".svg") fs::copy(file, figures);
    if (file.extension() == ".dot")
      shell(fmt::format("dot -Tsvg {} -o {}.svg", quoted(file), quoted(figures / file.stem())));
  }
}

int check_book(bool with_outputs) {
  std::vector<std::string> problems = find_problems(kRoot);
  for (const std::string& name : with_outputs ? tutorials() : std::vector<std::string>()) {
    if (wording_of(run_tutorial(name)) == wording_of(read_file(stored_output(name), 1 << 24)))
      continue;
    problems.push_back(
        fmt::format("the tutorial {} no longer prints what the book shows: ./run book --refresh {}",
                    name, name));
  }
  for (const std::string& problem : problems) fmt::print(stderr, "{}\n", problem);
  return problems.empty() ? 0 : 1;
}

int run(const std::string& command, const std::vector<std::string>& arguments) {
  if (command == "check") return check_book(arguments == std::vector<std::string>{"--outputs"});
  if (command == "refresh") {
    for (const std::string& name : arguments) {
      check(std::ranges::count(tutorials(), name) == 1, "there is no tutorial '{}'", name);
      renew(name);
    }
    fill_pages(find_pages(kRoot));
  } else if (command == "fill") {
    fill_pages({arguments.begin(), arguments.end()});
  } else {
    check(
        command == "stage" && arguments.size() == 1,
        "usage: book_tool check [--outputs] | refresh [TUTORIAL...] | fill PAGE... | stage FOLDER");
    stage_site(kRoot, arguments[0]);
  }
  return 0;
}

}  // namespace
}  // namespace wick::book

int main(int argc, char** argv) try {
  return wick::book::run(argc > 1 ? argv[1] : "", {argv + std::min(argc, 2), argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "book: %s\n", error.what());
  return 1;
}
