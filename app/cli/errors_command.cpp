#include "app/cli/task.h"

namespace leeway::cli {

Result<ExitStatus> showErrors(Task&) {
    return badInput({}, "this command does nothing");
}

} // namespace leeway::cli
