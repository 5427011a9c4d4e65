#include "bench/tokenizer.h"

#include <algorithm>
#include <optional>

#include "bench/turns.h"
#include "data/bpe.h"
#include "data/labelled_texts.h"
#include "report/stopwatch.h"

namespace wick::bench {

void time_tokenizer(const Path& reviews, const std::vector<Python>& pythons, int turns) {
  fmt::print("\ntokenizer: 10,000 lower-cased BPE pieces from IMDB's training reviews\n");
  std::vector<Runner> runners = {{"wick: read, train and encode", [&] {
                                    const report::Stopwatch stopwatch;
                                    const std::vector<std::string> texts =
                                        data::load_texts(reviews, data::Part::train).texts;
                                    data::Bpe::train(texts, {.lowercase = true}).encode_all(texts);
                                    return stopwatch.seconds();
                                  }}};

  std::optional<Peer> peer;
  const auto python = std::ranges::find_if(
      pythons, [](const Python& one) { return can_import(one.program, "sentencepiece"); });
  if (python != pythons.end()) {
    std::string lines;
    for (std::string& text : data::load_texts(reviews, data::Part::train).texts) {
      std::ranges::replace(text, '\n', ' ');
      lines += text + '\n';
    }
    const Handover file;
    write_file(file.path, lines);
    peer.emplace(*python, "sentencepiece_peer.py",
                 std::vector<std::string>{file.path, std::to_string(thread_count())});
    runners.push_back({fmt::format("SentencePiece {}: train", peer->wait_until_ready()),
                       [&] { return peer->time(1); }});
  }
  take_turns(runners, turns);
  print_times(runners, {}, [](const Runner&) { return report::Table::Row(); });
}

}  // namespace wick::bench
