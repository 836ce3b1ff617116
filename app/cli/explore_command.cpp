#include "app/cli/task.h"

namespace leeway::cli {

Result<ExitStatus> explore(Task&) {
    return badInput({}, "this command does nothing");
}

} // namespace leeway::cli
