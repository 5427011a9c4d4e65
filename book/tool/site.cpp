#include "book/tool/site.h"

#include <algorithm>
#include <map>

#include "book/tool/excerpts.h"
#include "kernels/runtime/error.h"

namespace wick::book {
namespace {

namespace fs = std::filesystem;

const Path kContents = "book/SUMMARY.md";

std::string read(const Path& path) { return read_file(path, 1 << 24); }

struct Link {
  Path file;
  std::string anchor;

  Link(const Path& page, const std::string& target) {
    const size_t hash = std::min(target.find('#'), target.size());
    file = hash == 0 ? page : (page.parent_path() / target.substr(0, hash)).lexically_normal();
    anchor = target.substr(hash);
  }
};

bool is_external(const std::string& target) { return target.starts_with("https://"); }

/// Where a file of the repository is in the site. mdBook makes a README its folder's index.
Path staged_path(const Path& file) {
  if (file.extension() == ".svg") return file;
  if (file.extension() != ".md") return "source" / Path(file.string() + ".md").relative_path();
  return file == "README.md"              ? "overview.md"
         : file.filename() == "README.md" ? file.parent_path() / "about.md"
                                          : file;
}

std::string source_page(const Path& root, const Path& file) {
  static const std::map<Path, std::string> languages = {
      {".h", "cpp"}, {".cpp", "cpp"}, {".cu", "cpp"}, {".py", "python"}, {".json", "json"}};
  const auto language = languages.find(file.extension());
  return fmt::format("# {}\n\n````{}\n{}````\n", file.string(),
                     language == languages.end() ? "text" : language->second, read(root / file));
}

}  // namespace

std::vector<Path> find_pages(const Path& root) {
  std::vector<Path> pages;
  for (const Path folder : {"", "book", "docs"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(root / folder)) {
      if (entry.path().extension() == ".md") pages.push_back(folder / entry.path().filename());
    }
  }
  std::ranges::sort(pages);
  return pages;
}

std::vector<std::string> find_problems(const Path& root) {
  std::vector<std::string> problems;
  std::set<Path> listed = {kContents};
  const std::vector<Path> pages = find_pages(root);
  for (const Path& page : pages) {
    const auto report = [&](const std::string& problem) {
      problems.push_back(page.string() + ": " + problem);
    };
    try {
      const std::string text = read(root / page);
      rewrite_links(text, [&](const std::string& target) {
        const Link link(page, target);
        if (page == kContents) listed.insert(link.file);
        const bool works = is_external(target) ||
                           (fs::is_regular_file(root / link.file) &&
                            (link.anchor.empty() ||
                             anchors_of(read(root / link.file)).contains(link.anchor.substr(1))));
        if (!works) report("the link to " + target + " is broken");
        return target;
      });
      if (fill_excerpts(text, root) != text)
        report("a listing or an output is stale: ./run book --refresh");
    } catch (const Error& error) {
      report(error.what());
    }
  }
  for (const Path& page : pages) {
    if (page.has_parent_path() && !listed.contains(page))
      problems.push_back(page.string() + ": book/SUMMARY.md does not list it");
  }
  return problems;
}

void stage_site(const Path& root, const Path& folder) {
  const Path pages = folder / "pages";
  fs::remove_all(pages);
  write_file(folder / "book.toml", read(root / "book/book.toml"));
  write_file(folder / "theme/head.hbs", read(root / "book/theme/head.hbs"));

  // Follow the links from the contents, and then from every page that they lead to.
  std::vector<Path> files;
  const auto relink = [&](const Path& page, const Path& staged_folder) {
    return rewrite_links(read(root / page), [&](const std::string& target) {
      if (is_external(target)) return target;
      const Link link(page, target);
      if (link.file == kContents)
        return Path("index.html").lexically_relative(staged_folder).string();
      if (std::ranges::count(files, link.file) == 0) files.push_back(link.file);
      return staged_path(link.file).lexically_relative(staged_folder).string() + link.anchor;
    });
  };
  std::string contents = relink(kContents, "");
  const size_t listed = files.size();

  std::set<Path> unlisted;
  for (size_t i = 0; i < files.size(); ++i) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the list grows meanwhile
    const Path file = files[i];
    const Path staged = staged_path(file);
    write_file(pages / staged, file.extension() == ".md"
                                   ? formulas_to_html(relink(file, staged.parent_path()))
                               : file.extension() == ".svg" ? read(root / file)
                                                            : source_page(root, file));
    if (i >= listed && file.extension() != ".svg") unlisted.insert(file);
  }

  write_file(pages / "source.md",
             "# Source files\n\nThe files that the book and the manual link to.\n");
  contents += "\n- [Source files](source.md)\n";
  for (const Path& file : unlisted)
    contents += fmt::format("  - [{}]({})\n", file.string(), staged_path(file).string());
  write_file(pages / "SUMMARY.md", contents);
}

}  // namespace wick::book
