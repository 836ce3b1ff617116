#include "app/cli/task.h"

namespace leeway::cli {

Result<ExitStatus> showRegisters(Task&) {
    return badInput({}, "this command does nothing");
}

} // namespace leeway::cli
