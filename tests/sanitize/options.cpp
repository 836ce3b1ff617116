// The sanitizers' settings, linked into each program of a sanitized build. The environment would not reach those that
// ssh and Slurm start.

// Reports go to files, since a child's error output is often read by its parent and dropped.
#define LEEWAY_TO_FILES "log_exe_name=1:handle_abort=1:handle_sigill=1:log_path='" LEEWAY_REPORTS "/report'"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

// LLVM's headers poison memory that its library, which is not instrumented, never unpoisons.
const char* __asan_default_options() {
    return LEEWAY_TO_FILES ":allow_user_poisoning=0:check_initialization_order=1:malloc_context_size=12";
}

const char* __ubsan_default_options() {
    return LEEWAY_TO_FILES ":print_stacktrace=1";
}

const char* __lsan_default_options() {
    return "print_suppressions=0";
}

const char* __tsan_default_options() {
    return LEEWAY_TO_FILES ":atexit_sleep_ms=0:second_deadlock_stack=1";
}

// Blocks run on threads, so a kernel whose blocks race, as some tests' do on purpose, races on the host too.
// Qt is not instrumented, so the locks between its own threads cannot be seen; nor can those of GLib, which it uses.
const char* __tsan_default_suppressions() {
    return "race:emulator/instructions/load_store.cpp\n"
           "called_from_lib:libQt6Core.so\n"
           "called_from_lib:libQt6Gui.so\n"
           "called_from_lib:libQt6Test.so\n"
           "called_from_lib:libglib-2.0.so\n";
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
