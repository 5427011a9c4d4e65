// From text to numbers: words, bytes, and byte-pair encoding between them.
#include "data/bpe.h"
#include "data/bpe_words.h"
#include "data/text.h"
#include "data/vocabulary.h"
#include "report/plot.h"
#include "report/table.h"
#include "tutorials/tutorial.h"

using namespace wick;
using Texts = std::vector<std::string>;

/// Few enough words to train on by hand.
const Texts kWords = {"play", "play", "play", "played", "played", "stay", "red", "red"};

void show(const std::string& name, const data::Tokenizer& tokenizer, std::string_view text) {
  std::string pieces;
  std::string ids;
  for (const int64_t id : tokenizer.encode(text)) {
    pieces += fmt::format("[{}]", tokenizer.piece(id));
    ids += fmt::format(" {}", id);
  }
  fmt::print("{:<6} {}  ->{}\n", name, pieces, ids);
}

void merge_by_hand() {
  const data::Bpe bpe = data::Bpe::train(kWords, {.size = 260});
  fmt::print("== Four merges\n");
  int64_t id = data::Bpe::kBytes;
  for (const auto& [left, right] : bpe.merges()) {
    fmt::print("{}: {} + {} = {}\n", id, bpe.piece(left), bpe.piece(right), bpe.piece(id));
    ++id;
  }

  fmt::print("\n== A word that was not in the training text\n");
  show("words", data::Vocabulary::build(kWords), "stayed");
  show("bytes", data::Bpe::train(kWords, {.size = 256}), "stayed");
  show("BPE", bpe, "stayed");

  fmt::print("\n== Splitting comes first\n");
  for (const std::string_view word : data::split_words("It's  played in 2024, isn't it?!"))
    fmt::print("[{}]", word);
  fmt::print("\n");
}

void other_scripts() {
  fmt::print("\n== Chinese and emoji\n");
  const std::string text = "好看🙂";
  const data::Bpe english = data::Bpe::train(kWords);
  const data::Bpe chinese = data::Bpe::train({"好看", "很好看", "不好看", "好🙂", "好😀"});
  show("before", english, text);
  show("after", chinese, text);
  fmt::print("decoded: {} and {}\n", english.decode(english.encode(text)),
             chinese.decode(chinese.encode(text)));
}

struct Corpus {
  Texts seen, unseen;
};

/// The lines of the file that --data names, or else of this book's first chapters.
Corpus read_corpus(const Lesson& lesson) {
  std::string text;
  if (std::filesystem::is_regular_file(lesson.data)) {
    text = data::read_text(lesson.data);
  } else {
    for (const char* page : {"quickstart.md", "tensors.md", "autograd.md", "optimizers.md"})
      text += data::read_text(source_root() / "book" / page);
  }
  Texts lines;
  for (std::string_view rest = text; !rest.empty();) lines.emplace_back(data::take_line(rest));
  check(lines.size() >= 10, "{} has under 10 lines, which is too few", lesson.data.string());
  const auto last_tenth = lines.end() - std::ssize(lines) / 10;
  return {{lines.begin(), last_tenth}, {last_tenth, lines.end()}};
}

double tokens_per_100_bytes(const data::Tokenizer& tokenizer, const Texts& texts) {
  double bytes = 0;
  for (const std::string& text : texts) bytes += static_cast<double>(text.size());
  return 100 * static_cast<double>(tokenizer.encode_all(texts).values().numel()) / bytes;
}

void compare_sizes(const Lesson& lesson, const Corpus& corpus) {
  fmt::print("\n== Tokens per 100 bytes of text\n");
  report::Table table({"pieces", "training text", "unseen text"});
  report::Line seen{"training text", {}};
  report::Line unseen{"unseen text", {}};
  for (int64_t size = 256; size <= lesson.size(16'384, 1024, 512); size *= 2) {
    const data::Bpe bpe = data::Bpe::train(corpus.seen, {.size = size});
    seen.x.push_back(static_cast<double>(bpe.size()));
    seen.y.push_back(tokens_per_100_bytes(bpe, corpus.seen));
    unseen.y.push_back(tokens_per_100_bytes(bpe, corpus.unseen));
    table.add({fmt::format("{}", bpe.size()), fmt::format("{:.1f}", seen.y.back()),
               fmt::format("{:.1f}", unseen.y.back())});
    if (bpe.size() < size) break;  // no pair is left that occurs twice
  }
  unseen.x = seen.x;
  fmt::print("{}", table.text());
  lesson.save("sizes.svg", report::line_plot({"More pieces, fewer tokens",
                                              {"pieces in the vocabulary"},
                                              {.label = "tokens per 100 bytes", .min = 0}},
                                             {seen, unseen}));
}

void save(const data::Bpe& bpe, const Path& file) {
  bpe.save(file);
  fmt::print("wrote {}, with {} pieces\n", file.string(), bpe.size());
}

// A model learns what id 257 means. A tokenizer that was trained again means something else by it.
void train_twice() {
  fmt::print("\n== Training the tokenizer again\n");
  Texts more = kWords;
  more.insert(more.end(), {"red", "red", "red"});
  const data::Bpe first = data::Bpe::train(kWords, {.size = 260});
  const data::Bpe second = data::Bpe::train(more, {.size = 260});
  show("first", first, "played");
  show("second", second, "played");
  fmt::print("to the first, the second's ids say: {}\n", first.decode(second.encode("played")));
}

void run(const Lesson& lesson) {
  const Corpus corpus = read_corpus(lesson);
  merge_by_hand();
  other_scripts();
  compare_sizes(lesson, corpus);
  train_twice();

  fmt::print("\n== Saving\n");
  save(data::Bpe::train(kWords, {.size = 260}), lesson.out / "four_merges.json");
  save(data::Bpe::train(corpus.seen), lesson.out / "tokenizer.json");
}
