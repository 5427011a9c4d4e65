#include "data/labelled_texts.h"
#include "tests/support.h"

namespace wick::data {
namespace {

using Strings = std::vector<std::string>;

/// Files that each hold their own name.
struct Tree : test::Scratch {
  explicit Tree(const Strings& names) {
    for (const std::string& name : names) file(name, Path(name).filename().string());
  }

  LabelledTexts read(const std::string& folder = "", Part part = Part::train) const {
    return load_texts(path() / folder, part);
  }
};

TEST_CASE("the IMDB layout is read from any level, without what is no example", "[data]") {
  const Tree tree(
      {"aclImdb_v1.tar.gz", "__MACOSX/aclImdb/._README", "aclImdb/README", "aclImdb/imdb.vocab",
       "aclImdb/imdbEr.txt", "aclImdb/train/urls_pos.txt", "aclImdb/train/labeledBow.feat",
       "aclImdb/train/unsup/0_0.txt", "aclImdb/train/.ipynb_checkpoints/x.txt",
       "aclImdb/train/pos/2_9.txt", "aclImdb/train/pos/2_9.txt.gz", "aclImdb/train/pos/2_9.txt~",
       "aclImdb/train/pos/10_8.TXT", "aclImdb/train/pos/.DS_Store", "aclImdb/train/pos/Thumbs.db",
       "aclImdb/train/neg/README.md", "aclImdb/train/neg/7", "aclImdb/Test/neg/5_1.txt"});
  for (const std::string folder : {"", "aclImdb", "aclImdb/train/"}) {
    CHECK(tree.read(folder).texts == Strings{"7", "10_8.TXT", "2_9.txt"});
    CHECK(tree.read(folder).labels == Strings{"neg", "pos", "pos"});
  }
  CHECK(tree.read("", Part::test).texts == Strings{"5_1.txt"});
  CHECK(tree.read("aclImdb/Test", Part::test).labels == Strings{"neg"});
}

TEST_CASE("a class's files may be gzipped or in another encoding", "[data]") {
  const test::Scratch scratch;
  scratch.file("差/a.txt", "\xB2\xEE");
  const Path packed = scratch.file("好/a.txt", "\xBA\xC3");
  REQUIRE(std::system(fmt::format("gzip '{}'", packed.string()).c_str()) == 0);
  const LabelledTexts examples = load_texts(scratch.path(), Part::train, {.encoding = "GBK"});
  CHECK(examples.texts == Strings{"好", "差"});
  CHECK(examples.labels == examples.texts);
  CHECK_FAILS(load_texts(scratch.path(), Part::train), "a.txt.gz, line 1: this is not UTF-8");
}

TEST_CASE("a folder that is not laid out by classes is refused with the cause", "[data]") {
  CHECK_FAILS(Tree({"a.txt", "b.txt"}).read(), "no subfolder of texts for each class");
  CHECK_FAILS(Tree({"train/a.txt", "test/b.txt"}).read(),
              "train has no CSV file, and no subfolder");
  CHECK_FAILS(Tree({"train/a/1.txt"}).read("", Part::test), "no folder for the part 'test'");
  CHECK_FAILS(Tree({"a/1.txt", "b/.keep"}).read(), "b has no texts");
  CHECK_FAILS(Tree({"a/1.txt", "b/1.png"}).read(), "1.png is not a .txt file");
  CHECK_FAILS(Tree({"a/1.txt", "b/c/1.txt"}).read(), "c is a folder, where a text should be");
  CHECK_FAILS(Tree({"a/1.txt", "caf\xE9/1.txt"}).read(), "not UTF-8: rename it");
  CHECK_FAILS(Tree({"pos/1.txt", "pós/1.txt"}).read(), "look alike");
}

TEST_CASE("folders and tables hold labelled texts, and other files do not", "[data]") {
  const test::Scratch scratch;
  CHECK(holds_labelled_texts(scratch.path()));
  for (const char* name : {"a.csv", "A.TSV", "a.csv.GZ"}) CHECK(holds_labelled_texts(name));
  for (const char* name : {"a.txt", "a.txt.gz", "csv"}) CHECK(!holds_labelled_texts(name));
}

}  // namespace
}  // namespace wick::data
