#include "bench/peer.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "kernels/runtime/error.h"

namespace wick::bench {

bool can_import(const std::string& python, const std::string& modules) {
  return std::system(fmt::format("'{}' -c 'import {}' 2>/dev/null", python, modules).c_str()) == 0;
}

std::vector<Python> find_peers(Device device, const std::vector<std::string>& names) {
  std::vector<Python> peers;
  for (const std::string& name : names) {
    const Path program = source_root() / "build/peers" / name / "bin/python";
    if (device == Device::cpu && std::filesystem::exists(program)) peers.push_back({name, program});
  }
  if (can_import("python3", "torch, safetensors")) peers.push_back({"python3", "python3"});
  return peers;
}

void choose_instructions_of_peers(bool only_avx2) {
  // Where these two are set, they hold OpenBLAS to an older processor's kernels.
  unsetenv("OPENBLAS_CORETYPE");
  unsetenv("OPENBLAS_L2_SIZE");
  if (!only_avx2) return;
  setenv("OPENBLAS_CORETYPE", "Haswell", 1);
  setenv("ATEN_CPU_CAPABILITY", "avx2", 1);
  setenv("MKL_ENABLE_INSTRUCTIONS", "AVX2", 1);
  setenv("ONEDNN_MAX_CPU_ISA", "AVX2", 1);
}

Peer::Peer(const Python& python, const std::string& script,
           const std::vector<std::string>& arguments) {
  std::vector<std::string> words = {"env",
                                    "PYTHONPATH=" + (source_root() / "tests/pytorch").string(),
                                    python.program, source_root() / "bench" / script};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();

  std::array<int, 2> ends{};
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0,
        "cannot connect to a peer");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const int status = posix_spawnp(&process_, "env", &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  check(status == 0, "cannot start {}", python.program);
  socket_ = fdopen(ends[0], "r");
}

Peer::~Peer() {
  kill(process_, SIGCONT);
  std::fclose(socket_);  // the end of its input tells it to stop
  waitpid(process_, nullptr, 0);
}

double Peer::time(int repeats) { return std::stod(ask(std::to_string(repeats))); }

void Peer::freeze() const { kill(process_, SIGSTOP); }

PeakMemory Peer::peak_memory() {
  const std::string both = ask("0");
  return {std::stoll(both), std::stoll(both.substr(both.find(' ')))};
}

std::string Peer::ask(const std::string& question) {
  kill(process_, SIGCONT);
  const std::string request = question + "\n";
  check(send(fileno(socket_), request.data(), request.size(), MSG_NOSIGNAL) > 0,
        "the peer has stopped");
  return read_line();
}

std::string Peer::read_line() {
  std::array<char, 256> buffer{};
  check(std::fgets(buffer.data(), buffer.size(), socket_) != nullptr, "the peer has stopped");
  const std::string line = buffer.data();
  return line.substr(0, line.find('\n'));
}

}  // namespace wick::bench
