// Runs a copy of `./run download`, with a stand-in for curl that needs no network.
#include <sys/wait.h>

#include "data/labelled_texts.h"
#include "tests/support.h"

namespace wick::test {
namespace {

namespace fs = std::filesystem;

class Checkout : public Scratch {
 public:
  Checkout() {
    for (const char* name : {"run", "cmake/setup.sh", "tools/classroom.sh", "tools/download.sh"})
      script(name, read_file(source_root() / name, 1 << 20));
    file("aclImdb/train/pos/0_9.txt", "good");
    file("aclImdb/test/neg/0_1.txt", "bad");
    REQUIRE(shell("tar -czf served aclImdb") == 0);
    curl_then("true");
  }

  /// Has curl add its address to `asked`, deliver the file `served`, and then run a command, in
  /// which $2 is the file that it wrote.
  void curl_then(const std::string& command) const {
    script("bin/curl",
           "#!/bin/sh\nwhile [ \"$1\" != --output ]; do shift; done\n"
           "echo \"$3\" >>asked\ncp served \"$2\"\n" +
               command);
  }

  /// Gives every file in the copy of the script the size and the checksum of `served`.
  void trust_served() const {
    REQUIRE(shell(R"sh(entry="$(wc -c <served) $(sha256sum served | cut -c 1-64)" && )sh"
                  R"sh(sed -i -E "s/[0-9]+ [0-9a-f]{64}/$entry/" tools/*)sh") == 0);
  }

  int download(const std::string& name, const std::string& endpoint = "") const {
    return shell(fmt::format(R"(PATH="$PWD/bin:$PATH" XDG_CACHE_HOME="$PWD/my cache" )"
                             "HF_ENDPOINT={} ./run download {}",
                             endpoint, name));
  }

  std::string output(const std::string& stream) const { return read_file(*this / stream, 1 << 20); }
  bool said(const std::string& part) const {
    return output("stderr").find(part) != std::string::npos;
  }
  Path cached(const std::string& name) const { return *this / "my cache/wick" / name; }
  Path imdb() const { return cached("imdb"); }
  Path partial() const { return cached(".imdb.partial"); }

 private:
  void script(const std::string& name, const std::string& content) const {
    fs::permissions(file(name, content), fs::perms::owner_all);
  }

  int shell(const std::string& command) const {
    return WEXITSTATUS(std::system(
        fmt::format("cd '{}' && exec >stdout 2>stderr && {}", path().string(), command).c_str()));
  }
};

TEST_CASE("a download is unpacked, credited, and not fetched twice", "[tools][download]") {
  const Checkout checkout;
  checkout.trust_served();
  REQUIRE(checkout.download("imdb --yes") == 0);
  CHECK(checkout.output("stdout") == checkout.imdb().string() + '\n');
  CHECK(checkout.said("Maas"));
  CHECK(fs::is_directory(checkout.imdb() / "train"));
  CHECK(data::load_texts(checkout.imdb(), data::Part::test).texts.at(0) == "bad");
  CHECK(!fs::exists(checkout.partial()));

  checkout.curl_then("false");
  CHECK(checkout.download("imdb") == 0);
  CHECK(checkout.output("stdout") == checkout.imdb().string() + '\n');
}

TEST_CASE("a download that fails leaves nothing", "[tools][download]") {
  const Checkout checkout;
  const auto fails_with = [&](const std::string& cause) {
    CHECK(checkout.download("imdb") == 1);
    CHECK(checkout.said(cause));
    CHECK(checkout.output("stdout").empty());
    CHECK(!fs::exists(checkout.imdb()));
    CHECK(!fs::exists(checkout.partial()));
  };
  SECTION("the file has another size") { fails_with("and should have 84125825"); }
  SECTION("the file has other bytes") {
    checkout.file("served", "right");
    checkout.trust_served();
    checkout.file("served", "wrong");
    fails_with("wrong SHA-256");
  }
  SECTION("curl fails") {
    checkout.curl_then("false");
    fails_with("the download failed");
  }
  SECTION("tar fails") {
    checkout.file("served", "no archive");
    checkout.trust_served();
    fails_with("could not be unpacked");
  }
}

TEST_CASE("a model comes file by file from a fixed revision, with its licence",
          "[tools][download]") {
  const Checkout checkout;
  checkout.trust_served();
  const auto arrives = [&](const std::string& name, const std::string& endpoint,
                           const std::string& address, const std::string& licence) {
    REQUIRE(checkout.download(name, endpoint) == 0);
    CHECK(checkout.output("stdout") == checkout.cached(name).string() + '\n');
    CHECK(checkout.said(licence));
    CHECK(checkout.output("asked").starts_with(address));
    for (const char* file :
         {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"})
      CHECK(read_file(checkout.cached(name) / file, 1 << 20) == checkout.output("served"));
  };
  SECTION("from the hub") {
    arrives("gpt2", "", "https://huggingface.co/openai-community/gpt2/resolve/607a30d7", "MIT");
  }
  SECTION("from HF_ENDPOINT") {
    arrives("smollm2", "https://hub.invalid/",
            "https://hub.invalid/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/12fd25f7", "Apache");
  }
}

TEST_CASE("one bad file is named, and none of its model is kept", "[tools][download]") {
  const Checkout checkout;
  checkout.trust_served();
  checkout.curl_then(R"(case $2 in */model.safetensors) truncate --size=9 "$2" ;; esac)");
  CHECK(checkout.download("gpt2") == 1);
  CHECK(checkout.said("model.safetensors has 9 bytes"));
  CHECK(!fs::exists(checkout.cached("gpt2")));
  CHECK(!fs::exists(checkout.cached(".gpt2.partial")));
}

TEST_CASE("a download that was killed is cleared up by the next", "[tools][download]") {
  const Checkout checkout;
  checkout.trust_served();
  checkout.curl_then("kill -KILL $PPID");
  checkout.download("imdb");
  CHECK(fs::exists(checkout.partial()));
  CHECK(!fs::exists(checkout.imdb()));

  checkout.curl_then("true");
  CHECK(checkout.download("imdb") == 0);
  CHECK(!fs::exists(checkout.partial()));
}

TEST_CASE("without a known name, the downloads are listed", "[tools][download]") {
  const Checkout checkout;
  CHECK(checkout.download("") == 0);
  CHECK(checkout.output("stdout").find("imdb") != std::string::npos);
  CHECK(checkout.output("stdout").find("smollm2   271 MB") != std::string::npos);
  CHECK(checkout.download("other") == 2);
  CHECK(checkout.said("film reviews"));
}

}  // namespace
}  // namespace wick::test
