#include "data/csv.h"
#include "data/images.h"
#include "data/labelled_texts.h"
#include "data/pictures.h"
#include "data/text.h"
#include "data/tokenizer_file.h"
#include "data/vocabulary.h"
#include "report/characters.h"
#include "tests/support.h"

namespace wick::data {
namespace {

using Strings = std::vector<std::string>;

LabelledTexts read(const std::string& content, const TextOptions& options = {}) {
  const test::Scratch scratch;
  return load_texts(scratch.file("x.csv", content), Part::train, options);
}

TEST_CASE("a table gives the same rows however it was saved", "[data]") {
  const std::string content = GENERATE(
      as<std::string>(), "text,label\n\"a, \"\"b\"\"\",1\nc; d,0\n",
      "\uFEFFText,LABEL\r\n\"a, \"\"b\"\"\",1\r\nc; d,0",
      "text,label\r\"a, \"\"b\"\"\",1\rc; d,0\r",
      "sep=;\nSentiment;Review\n1;\"a, \"\"b\"\"\"\n0;\"c; d\"\n",
      "text\tlabel\na, \"b\"\t1\nc; d\t0\n", "text,label\n\" a, \"\"b\"\"\t \",1\n c; d\t ,0\n",
      "My \"best\" reviews,,\n\n,,\nid, text , label,\n7,\"a, \"\"b\"\"\", "
      "1.0,\n\n,,\n8,c; d,0\n\n",
      "\uFEFFtext,label\n\"a, \"\"b\"\"\",1\n\uFEFFText,Label\nc; d,0\n",
      "text,label,\"long\nname\"\n\"a, \"\"b\"\"\",1,x,\nc; d,0,y,\n",
      "text|label\n\"a, \"\"b\"\"\"|1\ntext|label\nc; d|0\n");
  CAPTURE(content);
  const LabelledTexts table = read(content);
  CHECK(table.texts == Strings{"a, \"b\"", "c; d"});
  CHECK(table.classes() == Strings{"0", "1"});
  CHECK(table.label_ids(table.classes()).to_vector<int>() == std::vector{1, 0});
}

TEST_CASE("texts may span lines, be empty, and have another encoding or column", "[data]") {
  CHECK(read("text,label\n\"a\n\nb\u0085c\",x\n,y\n").texts == Strings{"a\n\nb\u0085c", ""});
  CHECK(read("text,label\n\xBA\xC3,1\n", {.encoding = "GBK"}).texts == Strings{"好"});
  const LabelledTexts reviews =
      read("label,review\r\n1,\xBA\xC3\xA3\xAC\x81\x7C\r\n0,\xB2\xEE\r\n", {.encoding = "GBK"});
  CHECK(reviews.texts == Strings{"好，亅", "差"});  // the last byte of 亅 is that of a bar
  CHECK(reviews.labels == Strings{"1", "0"});
  CHECK(read("stars,Title,text\n5,a,b\n", {"title", "Stars"}).texts == Strings{"a"});
  CHECK(read("stars,words\n5,a\n", {.label_column = "stars"}).texts == Strings{"a"});
}

TEST_CASE("a table that is ambiguous or damaged is refused with its line", "[data]") {
  CHECK_FAILS(read(""), "it is empty");
  CHECK_FAILS(read("text,label\n"), "no rows");
  CHECK_FAILS(read("good,1\nbad,0\n"), "--text-column");
  CHECK_FAILS(read("review,comment,label\na,b,1\n"),
              "'review' and 'comment' could both be the text");
  CHECK_FAILS(read("text,label\n\"a\nb\",1\nwell, no,0\n"), "line 4 has 3 fields");
  CHECK_FAILS(read("text,label\ngood,really,\nbad,0\n"), "line 2 has 3 fields");
  CHECK_FAILS(read("label\ttext\n1\t\"It begins\n0\tbad\n1\tand ends\"\n"), "may be several rows");
  CHECK_FAILS(read("text\tlabel\n\"a\"\t\"1\"\n5\" disk\t1\n"), "line 3: a quote is out of place");
  CHECK_FAILS(read("text\tlabel\n\"\t1\nends\"\t0\n"), "may be several rows");
  CHECK_FAILS(read("text,label\na\n"), "line 2 has 1 fields");
  for (const std::string twin : {"pos.", "ｐｏｓ", "pós", "po\u0301s"}) {
    CHECK_FAILS(read("text,label\na,pos\nb," + twin), "look alike");
  }
  CHECK(read("text,label\na,好\nb,差\n").classes().size() == 2);
  CHECK_FAILS(read("text,label\n,1\n,0\n"), "every text is empty");
  CHECK_FAILS(read("text,label\na,\n"), "line 2 has no label");
  CHECK_FAILS(read("text,label\n\"a,1\nb,0\n"), "line 2: a quoted field is never closed");
  CHECK_FAILS(read("text,label\n\"a,1\n\"b\",0\n"), "line 2: a quote is out of place");
  CHECK_FAILS(read("text,label\na,1\ncaf\xE9,0\n"),
              "line 3: this is not UTF-8 text: name the file's encoding with --encoding");
  CHECK_FAILS(read({'t', 0, 'e', 0}), "--encoding");
  CHECK_FAILS(read("text,label\n", {.encoding = "klingon"}), "unknown --encoding");
}

TEST_CASE("classes are sorted by value or name, whatever their letter case", "[data]") {
  const LabelledTexts table{{}, {"10", "Pos", "9", "neg", "POS", "-1"}};
  CHECK(table.classes() == Strings{"-1", "9", "10", "neg", "Pos"});
  CHECK(table.label_ids(table.classes()).to_vector<int>() == std::vector{2, 4, 1, 3, 4, 0});
  const LabelledTexts codes{{}, {"1", "1.00", "01", "1.1", "1.10", "0.00001"}};
  CHECK(codes.classes() == Strings{"1", "0.00001", "01", "1.1", "1.10"});
  CHECK_FAILS(table.label_ids({"neg", "pos"}),
              "the label '10' is not one of the model's: neg, pos");
}

TEST_CASE("a folder gives the file of the part that is asked for", "[data]") {
  const test::Scratch scratch;
  scratch.file("latest testimonials.csv", "text,label\nalone,1\n");
  CHECK(load_texts(scratch.path(), Part::train).texts == Strings{"alone"});
  scratch.file("myTraining.csv", "text,label\nlearn,1\n");
  CHECK_FAILS(load_texts(scratch.path(), Part::test), "no CSV file for the part 'test'");
  scratch.file("test/rows.tsv", "text\tlabel\nexam\t1\n");
  CHECK(load_texts(scratch.path(), Part::train).texts == Strings{"learn"});
  CHECK(load_texts(scratch.path(), Part::test).texts == Strings{"exam"});
}

TEST_CASE("basic_english follows torchtext's rules", "[data]") {
  CHECK(basic_english("It's \"OK\"<br />8.5/10: so-so!") ==
        Strings{"it", "'", "s", "ok", "8", ".", "5/10", "so-so", "!"});
  CHECK(basic_english("CAFÉ\u00A0ΑΒ\u0085a\"b<BR />(c;d)<br/>") ==
        Strings{"café", "αβ", "ab", "(", "c", "d", ")", "<br/>"});
  CHECK(basic_english(" \t\n").empty());
}

TEST_CASE("a vocabulary keeps the commonest words, and survives a file", "[data]") {
  const test::Scratch scratch;
  Vocabulary::build({"b a c c <unk> <unk>", "C d b a"}, 4).save(scratch / "vocab.txt");
  CHECK(read_file(scratch / "vocab.txt", 100) == "<unk>\nc\na\nb\n");
  const Vocabulary vocabulary = Vocabulary::load(scratch / "vocab.txt");
  const Sequences ids = vocabulary.encode_all({"a d c", "", "B"});
  CHECK(ids.values().to_vector<int>() == std::vector{2, 0, 1, 3});
  CHECK(ids.lengths() == std::vector<int64_t>{3, 0, 1});
  CHECK_FAILS(Vocabulary::load(scratch.file("twice", "<unk>\na\na\n")), "line 3");
  CHECK(vocabulary.decode(vocabulary.encode("A\n d;c")) == "a <unk> c");
  CHECK(vocabulary.piece(3) == "b");
  CHECK_FAILS(vocabulary.decode({4}), "no token 4");
  CHECK_FAILS(vocabulary.encode("caf\xE9"), "not valid UTF-8 at byte 4");
}

TEST_CASE("what only looks like UTF-8 is invalid", "[data]") {
  // Too long a spelling, half of a UTF-16 pair, and two beyond the last character.
  for (const char* bytes :
       {"\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xF8\x88\x80\x80\x80"}) {
    CHECK_FAILS(check_utf8(bytes), "at byte 1");
    CHECK_NOTHROW(check_utf8(report::valid_utf8(bytes)));
  }
}

TEST_CASE("text that arrives byte by byte is released by whole characters", "[data]") {
  const std::string text = "aé好🙂";
  std::vector<size_t> lengths;
  for (size_t bytes = 0; bytes <= text.size(); ++bytes)
    lengths.push_back(whole_characters(text.substr(0, bytes)));
  CHECK(lengths == std::vector<size_t>{0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10});
  CHECK(whole_characters("a\xFF") == 2);  // no later byte could make a character of these
  CHECK(whole_characters("\x80\x80\x80\x80") == 4);
}

TEST_CASE("files beyond the limits are refused before they fill the memory", "[data]") {
  const test::Scratch scratch;
  const auto blank_file = [&](const std::string& name, int64_t bytes) {  // it takes no room on disk
    std::filesystem::resize_file(scratch.file(name, ""), bytes);
    return scratch / name;
  };
  CHECK_FAILS(load_texts(blank_file("x.csv", kMostTextBytes + 1), Part::train),
              "limit of 1024 MiB");
  CHECK_FAILS(Vocabulary::load(blank_file("vocab", kLongestTokenizerFile + 1)), "limit of 64 MiB");
  CHECK_FAILS(read_tokenizer_file(scratch / "vocab"), "the limit is");
  CHECK_FAILS(load_picture(scratch / "x.csv", Framing::whole), "the limit is");
  for (const char* name : {"texts/a/1.txt", "texts/b/1.txt"}) blank_file(name, 600 << 20);
  CHECK_FAILS(load_texts(scratch / "texts", Part::train), "texts hold more than the limit");
  // 1.6 MB that unpack to 7.8
  CHECK_FAILS(Reader(mnist_folder() / "t10k-images-idx3-ubyte.gz").read_all(2 << 20),
              "limit of 2 MiB");

  CHECK_FAILS(read("text,label\na,1\nb,0" + std::string(20'000, ',')),
              "line 3 has more than the limit of 16384 fields");
  CHECK(parse_csv("a,b\n,\nc,d\n", {}, 1, {.columns = 2, .fields = 4}).size() == 2);
  CHECK_FAILS(parse_csv("a,b\nc,d\ne", {}, 1, {.fields = 4}), "limit of 4 fields in all");
}

TEST_CASE("missing values, units and totals do not become classes", "[data]") {
  const std::string names = "a,pos\nb,neg\nc,pos\nd,neg\n";
  const std::string numbers = "a,1\nb,0\nc,1.0\nd,0\n";
  const auto classes = [](const std::string& rows, const Strings& kept = {}) {
    return read("text,label\n" + rows, {.kept_labels = kept}).classes();
  };
  for (const std::string mark :
       {"NaN", "nan", "NA", "N/A", "null", "NULL", "None", "#N/A", "\\N"}) {
    const std::string rows = fmt::format("{0}e,{1}\nf,{1}\n{0}", names, mark);
    CHECK_FAILS(classes(rows), "line 6: the label '" + mark + "' usually marks a missing value");
    CHECK(classes(rows, {mark}).size() == 3);
  }
  CHECK_FAILS(classes("words,(name)\n" + names), "line 2: the label '(name)' is in no other row");
  CHECK_FAILS(classes(",-\n" + numbers + "Total,2\n"), "line 2: the label '-'");
  CHECK_FAILS(classes(numbers + "Total,2\n"), "line 6: the label '2' is in no other row");
  CHECK_FAILS(classes(numbers + "e,about 1\nf,7\n" + numbers), "the classes are whole numbers");

  CHECK(classes("e,rare\n" + names, {"RARE"}).size() == 3);
  CHECK(classes("e,rare\nf,rarer\n" + names).size() == 4);
  CHECK(classes(numbers + "e,7\n" + numbers).size() == 3);
  CHECK(classes("a,none\nb,-\nc,+\nd,none\ne,-\nf,+\n").size() == 3);
}

TEST_CASE("a text is the same with any line ends", "[data]") {
  const test::Scratch scratch;
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const Path file = scratch.file("x/1.txt", fmt::format("a{0}{0}b{0}{0}", end));
    CHECK(read_text(file) == "a\n\nb\n\n");
    CHECK(load_texts(scratch.path(), Part::train).texts == Strings{"a\n\nb"});
    CHECK(read(fmt::format("text,label{0}\"a{0}b\",1{0}", end)).texts == Strings{"a\nb"});
  }
}

}  // namespace
}  // namespace wick::data
