#include "assignments/grader/process.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "kernels/runtime/error.h"
#include "report/characters.h"
#include "report/stopwatch.h"
#include "report/units.h"

namespace wick::classroom {
namespace {

constexpr int64_t kShownBytes = 4000;

const passwd& account_of(const std::string& user) {
  const passwd* account = getpwnam(user.c_str());
  check(account != nullptr, "there is no user {}", user);
  return *account;
}

void must(bool worked, std::string_view action) {
  check(worked, "cannot {}: {}", action, std::strerror(errno));
}

void limit(int resource, rlim_t soft, rlim_t hard) {
  rlimit now{};
  getrlimit(resource, &now);
  const rlimit wanted{std::min(soft, now.rlim_max), std::min(hard, now.rlim_max)};
  must(setrlimit(resource, &wanted) == 0, "set a limit");
}

[[noreturn]] void become(const Command& command, const Path& output) try {
  setpgid(0, 0);
  const int printed = open(output.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  must(dup2(printed, STDOUT_FILENO) >= 0 && dup2(printed, STDERR_FILENO) >= 0 &&
           dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0,
       "redirect");
  must(chdir(command.folder.c_str()) == 0, "enter the folder");
  umask(022);

  const Limits& limits = command.limits;
  limit(RLIMIT_CPU, limits.seconds, limits.seconds + 1);
  limit(RLIMIT_AS, limits.memory_bytes, limits.memory_bytes);
  limit(RLIMIT_FSIZE, limits.file_bytes, limits.file_bytes);
  limit(RLIMIT_CORE, 0, 0);
  if (!command.user.empty()) {
    const passwd& account = account_of(command.user);
    must(setgroups(0, nullptr) == 0 && setgid(account.pw_gid) == 0 && setuid(account.pw_uid) == 0,
         "become " + command.user);
    limit(RLIMIT_NPROC, 256, 256);
  }
  // Ctrl-C no longer reaches it, so it has to end when the grader does.
  prctl(PR_SET_PDEATHSIG, SIGKILL);

  const char* search = std::getenv("PATH");
  std::string path = fmt::format("PATH={}", search != nullptr ? search : "/usr/bin:/bin");
  std::string one_thread = "OMP_NUM_THREADS=1";
  const std::array<char*, 3> environment = {path.data(), one_thread.data(), nullptr};
  std::vector<char*> arguments(command.arguments.size() + 1);  // the last stays null
  for (size_t i = 0; i < command.arguments.size(); ++i)
    arguments[i] = const_cast<char*>(command.arguments[i].c_str());
  execvpe(arguments[0], arguments.data(), environment.data());
  fail("cannot start {}: {}", command.arguments[0], std::strerror(errno));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  _exit(127);
}

std::string reason_for(int signal, const rusage& usage, const Limits& limits) {
  if (signal == SIGXCPU || (signal == SIGKILL && usage.ru_utime.tv_sec >= limits.seconds))
    return fmt::format("it was stopped after {} s of work. Does a loop never end?", limits.seconds);
  if (signal == SIGXFSZ)
    return fmt::format("it printed or wrote over {}", report::bytes(limits.file_bytes));
  if (usage.ru_maxrss * 1024 > limits.memory_bytes / 4 * 3)
    return fmt::format("it ran out of memory: it has {}", report::bytes(limits.memory_bytes));
  return fmt::format("it crashed ({}){}", strsignal(signal),
                     signal == SIGSEGV ? ": a bad pointer, or a recursion that is too deep?" : "");
}

}  // namespace

Ending run(const Command& command) {
  const TemporaryFolder folder;
  const Path output = folder.path() / "output";
  std::fflush(nullptr);
  const pid_t child = fork();
  must(child >= 0, "start a process");
  if (child == 0) become(command, output);

  // It is not collected before its group is killed, so that no other process can get its number.
  const report::Stopwatch clock;
  const int patience = 3 * command.limits.seconds;
  siginfo_t ended{};
  while (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0 &&
         clock.seconds() < patience) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  int status = 0;
  rusage usage{};
  must(wait4(child, &status, 0, &usage) == child, "wait for a process");

  Ending ending{.output = start_of(output)};
  if (ended.si_pid == 0) {
    ending.reason = fmt::format("it was stopped after {} s. Does it wait for something?", patience);
  } else if (WIFEXITED(status)) {
    ending.status = WEXITSTATUS(status);
    ending.reason = fmt::format("it exited with status {}", *ending.status);
  } else {
    ending.reason = reason_for(WTERMSIG(status), usage, command.limits);
  }
  return ending;
}

TemporaryFolder::TemporaryFolder(const std::string& user) {
  std::string name = std::filesystem::temp_directory_path() / "wick-XXXXXX";
  const passwd* owner = user.empty() ? nullptr : &account_of(user);
  must(mkdtemp(name.data()) != nullptr, "make a temporary folder");
  path_ = name;
  must(chmod(name.c_str(), 0711) == 0, "open up a temporary folder");
  if (owner != nullptr)
    must(chown(name.c_str(), owner->pw_uid, owner->pw_gid) == 0, "give a folder to " + user);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string start_of(const Path& file) {
  // A link could lead to what only the grader may read, and a pipe would make it wait.
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file))) return "";
  File in(file, "rb");
  std::string text(std::min(in.size(), kShownBytes), '\0');
  in.read(0, text.data(), std::ssize(text));
  text = report::printable(text);
  while (text.ends_with('\n')) text.pop_back();
  return in.size() > kShownBytes ? text + "\n[and more]" : text;
}

}  // namespace wick::classroom
