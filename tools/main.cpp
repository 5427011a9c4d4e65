// The `wick` command. Exit status: 0 done, 1 failed, 2 wrong usage.
#include "report/characters.h"
#include "tools/verb.h"

int main(int argc, char** argv) try {
  using namespace wick::tools;
  CLI::App app("Train, evaluate and compress models", "wick");
  app.set_version_flag("--version", WICK_VERSION);
  app.require_subcommand(1);
  const std::array verbs = {make_train(app),    make_eval(app),    make_predict(app),
                            make_generate(app), make_chat(app),    make_tokenize(app),
                            make_forward(app),  make_inspect(app), make_prune(app),
                            make_quantize(app), make_export(app)};
  for (const auto& verb : verbs) verb->refuse_empty_values();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0 || !app.get_subcommands().empty())
      return app.exit(error) == 0 ? 0 : 2;
    if (argc > 1)
      std::fprintf(stderr, "wick: '%s' is not a verb\n", wick::report::one_line(argv[1]).c_str());
    std::fputs(app.help().c_str(), stderr);
    return 2;
  }

  for (const auto& verb : verbs) {
    if (verb->was_chosen()) std::fputs(verb->execute().c_str(), stdout);
  }
  wick::check(std::fflush(stdout) == 0, "cannot write to standard output");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "wick: %s\n", wick::report::one_line(error.what()).c_str());
  return 1;
}
