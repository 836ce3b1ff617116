# shellcheck shell=bash
# What the scripts/study-* commands share. A study sources this with its own arguments, which go to `leeway run`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
leeway=${LEEWAY_BUILD_DIR:-$root/build}/bin/leeway
flags=("$@")

if [[ ! -x $leeway ]] || ! command -v jq >/dev/null; then
    echo "$(basename "$0"): this needs jq and $leeway, which scripts/setup provides" >&2
    exit 2
fi

# Usage: study_row WORKLOAD LABEL CHOICE...
# Prints a plan's row of a Markdown table. The first row is preceded by the heading and the baseline's.
study_row() {
    local workload=$1 label=$2 choice result
    local -a applied=()
    shift 2
    for choice in "$@"; do
        applied+=(--apply "$choice")
    done
    result=$(cd "$root" && "$leeway" run "$workload" --json "${applied[@]}" "${flags[@]}")
    jq -r --arg name "$label" --arg started "${study_started:-}" '
        def figure: if . == 0 then "0" else pow(10; 2 - (fabs | log10 | floor)) as $s | . * $s | round / $s | tostring end;
        def small: if . == null then "not finite" elif . == 0 then "0"
                   else (log10 | floor) as $e | "\(. / pow(10; $e) * 10 | round / 10)e\($e)" end;
        def row($what; $speedup; $error; $worst):
            "| \($what) | \(.time.ms | figure) | \($speedup | figure)× | \(.model.bound // "" | gsub("_"; " ")) | \($error | small) | \($worst | small) |";
        (if .backend == "emulator" then "emulated" else "measured" end) as $basis
        | if $started != "" then empty else
            "| On \(.device) | Time, ms (\(.baseline.time.basis)) | Speed-up | Bound by | Error (\($basis)) | Largest error |",
            "|---|--:|--:|---|--:|--:|",
            (.baseline | row("Baseline"; 1; 0; 0))
          end,
          (.variant | row($name; .speedup; .error; [.outputs[].max_abs] | max))' <<<"$result"
    study_started=yes
}
