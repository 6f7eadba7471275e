#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>

#include "cli/commands.hpp"
#include "cli/interruption.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace cugrade::cli {
namespace {

struct Command {
  const char* name;
  const char* summary;
  Action (*declare)(CLI::App&);
  bool runs_a_program = false;
};

struct Application : CLI::App {
  using CLI::App::App;
  std::vector<std::string> program_arguments;
};

constexpr Command commands[] = {
    {"grade", "Grade one submission", grade_command},
    {"watch", "Grade on every save, and show the next step", watch_command},
    {"test", "Show one public test: its values, and which thread went wrong", test_command, true},
    {"trace", "List what one thread did in a test, or what happened to one element", trace_command},
    {"handout", "Make the students' template repository", handout_command},
    {"class", "Grade a whole class", class_command},
    {"export", "Write a class's grades for a gradebook", export_command},
    {"gradescope", "Grade one submission inside Gradescope", gradescope_command},
    {"inspect", "Find the faults and slow patterns of any CUDA program", inspect_command, true},
    {"list", "List the course's assignments", list_command},
    {"new", "Start an assignment, and a course if there is none", new_command},
    {"import", "Make an assignment of a homework that you already have", import_command},
    {"profile", "Show where an answer or any CUDA program spends its time", profile_command, true},
    {"run", "Build and run any CUDA program", run_command, true},
    {"validate", "Prove that assignments grade as they should", validate_command},
    {"doctor", "Say whether this machine can grade, and how to mend it", doctor_command},
};

int dispatch(int argc, char** argv) {
  Application app("Grades CUDA assignments by what they do, with or without a GPU.", "cugrade");
  app.set_version_flag("--version", "cugrade " CUGRADE_VERSION);
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, Action> actions;
  for (const Command& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    actions[subcommand] = command.declare(*subcommand);
    if (!command.runs_a_program || argc < 2 || std::string_view(argv[1]) != command.name) continue;
    // CLI11 would not say where a list of files ends and the program's arguments begin.
    char** const mark = std::find(argv, argv + argc, std::string_view("--"));
    app.program_arguments.assign(std::min(mark + 1, argv + argc), argv + argc);
    argc = static_cast<int>(mark - argv);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_done : exit_wrong_call;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return exit_wrong_call;
  }
  return actions.at(app.get_subcommands().front())();
}

/// Undoes what a shell or a batch system may have done to this process.
void put_process_in_order() {
  // A worker can close its socket at any moment; that must be an error code, not our death.
  std::signal(SIGPIPE, SIG_IGN);
  // Likewise a write beyond `ulimit -f`.
  std::signal(SIGXFSZ, SIG_IGN);
  // Otherwise the first file that we open would take a closed stream's number, and be printed into.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) checked(open("/dev/null", O_RDWR), "open /dev/null");
  }
  for (const auto resource : {RLIMIT_NOFILE, RLIMIT_FSIZE, RLIMIT_NPROC}) {
    rlimit limit{};
    checked(getrlimit(resource, &limit), "read a limit");
    limit.rlim_cur = limit.rlim_max;
    // It may be refused, and then the limit that we have may still do.
    setrlimit(resource, &limit);
  }
}

int complain(const std::exception& error, int status) {
  std::fprintf(stderr, "cugrade: %s\n", printable(error.what()).c_str());
  return status;
}

}  // namespace

const std::vector<std::string>& program_arguments(const CLI::App& command) {
  return static_cast<const Application*>(command.get_parent())->program_arguments;
}

}  // namespace cugrade::cli

int main(int argc, char** argv) {
  using namespace cugrade::cli;
  try {
    put_process_in_order();
    clean_up_when_interrupted(argc, argv);
    const int status = dispatch(argc, argv);
    // A reader that has had enough, as in `| head`, is no failure.
    if (std::fflush(stdout) != 0 && errno != EPIPE) cugrade::throw_system_error("write to standard output");
    return status;
  } catch (const cugrade::InputError& error) {
    return complain(error, exit_wrong_call);
  } catch (const std::exception& error) {
    return complain(error, exit_grader_failed);
  }
}
